import uuid

import pytest

from agent.export.bundle import verify_bundle
from tests.server.ledger import PUBLIC
from tests.servers.app import App
from tests.servers.judge import honest_judge, lines, read_prompt
from tests.servers.model import FakeModel, researcher
from tests.servers.web import FakeWeb


@pytest.fixture(scope="package")
def stand_ins():
    with FakeWeb() as web, FakeModel() as model:
        yield web, model


@pytest.fixture(scope="package")
def app(stand_ins, tmp_path_factory):
    web, model = stand_ins
    limits = {"GROUNDWIRE_DAILY_CAP_USD": 5}
    with App(tmp_path_factory.mktemp("app"), {**web.env, **model.env, **PUBLIC, **limits}) as running:
        yield running
        assert "Traceback" not in running.log, running.log


@pytest.fixture
def fake_web(stand_ins):
    stand_ins[0].__init__()
    return stand_ins[0]


@pytest.fixture
def model(stand_ins, fake_web):
    """It corrects one wrong figure, and keeps every other claim that it is asked to repair."""
    model = stand_ins[1]
    model.__init__()
    model.judge, model.answer = honest_judge, None

    def step(body):
        if not body["messages"][0]["content"].startswith("You are correcting"):
            return researcher(fake_web.url, model.answer)(body)
        wrong = [each for each in read_prompt(body)[1] if "1,820" in each["sentence"]]
        fixed = ((each["id"], each["sentence"].replace("1,820", "1,280")) for each in wrong)
        return (
            lines(*({"id": number, "action": "correct", "text": text} for number, text in fixed)) or "None."
        )

    model.always = step
    yield model
    assert not model.faults


class Desk:
    """One run, as its editor sees it through the routes."""

    def __init__(self, app, result):
        self.app, self.result, self.path = app, result, f"/api/runs/{result['id']}"

    def claim(self, words):
        return next(claim for claim in self.result["claims"] if words in claim["text"])

    def ask(self, claim_id, action, headers=None, **fields):
        body = {"action": action, **fields}
        return self.app.http.post(f"{self.path}/claims/{claim_id}", json=body, headers=headers)

    def decide(self, claim_id, action, **fields):
        reply = self.ask(claim_id, action, version=self.result["version"], **fields)
        assert reply.status_code == 200, reply.text
        self.result = reply.json()
        return self.result

    def export(self, format="md", **options):
        reply = self.app.http.get(f"{self.path}/export", params={"format": format, **options})
        assert reply.status_code == 200, reply.text
        return reply

    def problems(self):
        return verify_bundle(self.export("json").content).problems


@pytest.fixture
def desk(app, model):
    def start(route="check", **body):
        reply = app.http.post(f"/api/{route}", json={"context": f"Secret brief {uuid.uuid4()}", **body})
        assert reply.status_code == 200, reply.text
        return Desk(app, reply.json())

    return start
