"""What a person picks from: the modes, the starters and the settings panel."""

from collections.abc import Mapping
from typing import Any

import chainlit as cl
from chainlit.input_widget import InputWidget, Select, Switch, TextInput

from agent.briefing.latest import latest_briefing
from agent.frontends.chat.identity import login_name
from agent.frontends.server.state import Server
from agent.llm.endpoint import configured_providers
from agent.modes import MODES
from agent.providers import NO_PROVIDER
from agent.result import ModeName
from agent.settings import Settings

ANY_TIME = "any"
BRIEFING = "Latest briefing"
PANEL_LABELS = {
    "provider": "Model provider",
    "recency": "Sources from",
    "include_domains": "Only these sites",
    "exclude_domains": "Never these sites",
    "language": "Answer language",
    "max_cost_usd": "Budget in dollars",
    "max_tool_calls": "Most searches and pages",
    "fresh": "Research afresh",
}

_PICKER = "mode"
# An icon from Lucide, and what to give the mode.
_ABOUT: dict[ModeName, tuple[str, str]] = {
    "ask": ("search", "A full write-up, with a source beside each claim"),
    "quick": ("zap", "A short answer to a short question"),
    "topic": ("book-open", "Name a topic and get a report in five sections"),
    "article": ("newspaper", "Paste, link or attach an article to fill its gaps"),
    "write": ("pen-line", "The same research, woven into a new Hindi article"),
    "check": ("list-checks", "Paste, link or attach a draft for a verdict on each claim"),
}
_MOON_LANDING = (
    "India lands near the Moon's south pole\n\n"
    "Chandrayaan-3 touched down on 23 August 2023. Its rover studied the soil around the landing site."
)
_STARTERS: dict[ModeName, dict[str, str]] = {
    "ask": {
        "Heat pumps in the cold": "How well do heat pumps work in very cold weather, and at what cost?",
        "UPI and Pix compared": "How do India's UPI and Brazil's Pix compare in volume and fees?",
    },
    "quick": {
        "India's repo rate": "What is the Reserve Bank of India's repo rate now?",
        "गंगा कितनी लंबी है?": "गंगा नदी कितनी लंबी है?",
    },
    "topic": {"Sodium-ion batteries": "Sodium-ion batteries", "Deep-sea mining": "Deep-sea mining"},
    "article": {"Fill the gaps in a Moon story": _MOON_LANDING},
    "write": {"Retell a Moon story in Hindi": _MOON_LANDING},
    "check": {
        "A draft with one mistake": "The Eiffel Tower opened in 1889. It is 530 metres tall. "
        "It was built for that year's World's Fair in Paris."
    },
}
_RECENCY = {
    "Any time": ANY_TIME,
    "The past day": "day",
    "The past week": "week",
    "The past month": "month",
    "The past year": "year",
}


def mode_picker(chosen: ModeName) -> list[dict[str, Any]]:
    options = [
        cl.ModeOption(name, MODES[name].label, about, icon, default=name == chosen)
        for name, (icon, about) in _ABOUT.items()
    ]
    return [cl.Mode(_PICKER, "Mode", options).to_dict()]


def chosen_mode(message: Mapping[str, Any]) -> ModeName:
    """A starter names its mode as its command, whatever the picker shows."""
    modes = message.get("modes")
    picked = modes.get(_PICKER) if isinstance(modes, dict) else None
    by_starter = (mode.name for mode in MODES.values() if mode.label == message.get("command"))
    return next(by_starter, None) or next((name for name in MODES if name == picked), "ask")


async def starters(server: Server, user: cl.User | None) -> list[cl.StarterCategory]:
    categories = [
        cl.StarterCategory(
            MODES[mode].label,
            starters=[cl.Starter(label, text, command=MODES[mode].label) for label, text in examples.items()],
        )
        for mode, examples in _STARTERS.items()
    ]
    if await briefing_for(server, user):
        categories.append(
            cl.StarterCategory("Briefing", starters=[cl.Starter(BRIEFING, "What changed?", BRIEFING)])
        )
    return categories


async def briefing_for(server: Server, user: cl.User | None) -> str | None:
    return await latest_briefing(
        server.runs.services, login_name(user) if user else None, public=server.public
    )


def settings_panel(settings: Settings, values: Mapping[str, Any]) -> list[dict[str, Any]]:
    def widget(kind: type[InputWidget], name: str, **fields: Any) -> dict[str, Any]:
        made = kind(id=name, label=PANEL_LABELS[name], **fields).to_dict()
        return made | {"initial": values.get(name, made["initial"])}

    names = configured_providers(settings)
    providers = {"No model: quote the sources" if name == NO_PROVIDER else name: name for name in names}
    return [
        widget(Select, "provider", items=providers, initial_value=names[0]),
        widget(Select, "recency", items=_RECENCY, initial_value=ANY_TIME),
        widget(TextInput, "include_domains", placeholder="who.int, gov.in"),
        widget(TextInput, "exclude_domains", placeholder="example.com"),
        widget(TextInput, "language", placeholder="The question's own; Hindi for a written article"),
        # Chainlit's number box shows an empty value as 0, which would read as no budget at all.
        widget(TextInput, "max_cost_usd", placeholder="For each answer, within the server's limit"),
        widget(TextInput, "max_tool_calls", placeholder="For each answer, within the server's limit"),
        widget(Switch, "fresh", description="Do not reuse a recent answer to the same question."),
    ]
