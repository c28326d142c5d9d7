import time
from datetime import timedelta

import pytest

from agent.briefing.compose import compose
from agent.briefing.plan import file_key, read_plan
from agent.research.pipeline import research
from agent.research.services import open_services
from agent.settings import load_settings
from tests.servers.model import search
from tests.servers.web import Page


class Newsroom:
    """The web's pages on each subject, and a model that searches once and reports them."""

    def __init__(self, web, model):
        self.web, self.answers = web, {}
        model.always = self._step

    def publish(self, subject, *sentences, written=None):
        """Each sentence on a page of its own. `written` is how the model words them."""
        self.web.pages = {path: page for path, page in self.web.pages.items() if page.title != subject}
        paths = [f"/{subject.lower()}/{number}" for number in range(len(sentences))]
        self.web.pages |= {path: Page(subject, text) for path, text in zip(paths, sentences, strict=True)}
        self.answers[subject] = "\n\n".join(
            f"{text[:-1]} ([source]({self.web.url}{path}))."
            for path, text in zip(paths, written or sentences, strict=True)
        )

    def _step(self, body):
        asked = " ".join(message["content"] for message in body["messages"] if message["role"] == "user")
        subject = next(subject for subject in self.answers if subject in asked)
        has_searched = any("tool_calls" in message for message in body["messages"])
        return self.answers[subject] if has_searched or not body.get("tools") else search(subject)


@pytest.fixture
def news(fake_web, model):
    fake_web.pages = {}
    room = Newsroom(fake_web, model)
    room.publish("Karsund", "The Karsund Bridge carries 42,000 vehicles a day.")
    room.publish("Velmar", "The Velmar Tunnel employs 400 staff.")
    return room


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "roads.toml"
    path.write_text('[[topics]]\nquestion = "Karsund Bridge"\n\n[[topics]]\nquestion = "Velmar Tunnel"\n')
    return path


@pytest.fixture
def brief(env, file, news, monkeypatch):
    """Make a briefing as the command does, `hours_ago`. Capitalised arguments are settings."""

    async def run(hours_ago=0, fresh=False, **settings):
        real_time = time.time

        async def researcher(job):
            job = job.model_copy(update={"created_at": job.created_at - timedelta(hours=hours_ago)})
            with monkeypatch.context() as patch:
                patch.setattr("agent.store.runs.time", Clock)
                return (await research(job, services)).result

        class Clock:
            time = staticmethod(lambda: real_time() - hours_ago * 3600)

        async with open_services(load_settings(env | settings)) as services:
            return await compose(read_plan(file), file_key(file), services, researcher, fresh=fresh)

    return run
