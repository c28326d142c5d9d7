"""A stand-in for the model of a deep report. It reads its place from the prompt alone."""

import json
import re

from tests.servers.model import fetch, search

# Each section's page, and what is written of it.
SECTIONS = {
    "Bridge": (
        "/bridge",
        "The Karsund Bridge opened in 1994 ({link}). Its maintenance crew has 40 staff ({link}).",
    ),
    "Tunnel": ("/tunnel", "The Velmar Tunnel opened in 2008 ({link})."),
    "Ferry": ("/ferry", "A crossing on the ferry takes 35 minutes ({link})."),
}
_OPENINGS = {
    "plan": "You plan",
    "review": "You edit",
    "closing": "The sections of",
    "repair": "You are correcting sentences",
}


def place_of(body):
    """The name of a call that is made once, or a section's title with the turns that it has had."""
    system = body["messages"][0]["content"]
    for name, opening in _OPENINGS.items():
        if system.startswith(opening):
            return name
    title = re.search(r"Your section: (.*)", body["messages"][1]["content"])[1]
    again = " again" * ("Your section already says" in body["messages"][1]["content"])
    return title + again, sum("tool_calls" in message for message in body["messages"])


class Reporter:
    """A step for `always`. `steps` replaces its reply at any place."""

    def __init__(self, web_url):
        self.web_url = web_url
        self.sections = dict(SECTIONS)
        self.steps = {}
        self.asked = []

    def link(self, path):
        return f"[source]({self.web_url}{path})"

    def __call__(self, body):
        self.asked.append(place := place_of(body))
        return self.steps.get(place) or self.usual(place, may_search=len(body.get("tools", ())) > 2)

    def usual(self, place, may_search=True):
        if place == "plan":
            planned = [{"title": title, "questions": [f"What of the {title}?"]} for title in self.sections]
            return json.dumps({"sections": planned, "questions": ["Which strait?"]})
        if place in ("review", "repair"):
            return "{}"
        if place == "closing":
            return f"# Crossings\n\n## Summary\nThe bridge is 1,280 metres long ({self.link('/bridge')})."
        path, text = self.sections[place[0]]
        if place[1] >= 2 or not may_search:
            return text.format(link=self.link(path))
        return fetch(self.web_url + path) if place[1] else search(path[1:])
