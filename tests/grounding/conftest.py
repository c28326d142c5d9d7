from datetime import UTC, date, datetime

import pytest

from agent.grounding.annotate import annotate
from agent.grounding.cases import Setting
from agent.grounding.check import examine
from agent.llm.client import ModelClient
from agent.llm.endpoint import endpoint_for
from agent.research.budget import Budget
from agent.research.judging import Judging
from agent.research.model_calls import ModelCalls
from agent.research.modes import MODES
from agent.schema.evidence import Evidence
from agent.settings import load_settings
from tools.types import Document

TODAY = date(2026, 3, 10)


def _page(name, text, **fields):
    url = name if "://" in name else f"https://{name}.example/"
    return Document(url=url, text=text, fetched_at=datetime(2026, 3, 10, tzinfo=UTC), **fields)


def _examine(markdown, *documents, calculations=(), failures=None, draft=False, **options):
    evidence = Evidence(documents=list(documents), calculations=list(calculations), failures=failures or {})
    return examine(markdown, evidence, Setting(TODAY, is_draft=draft, **options))


def _annotated(examination):
    """Every check in these tests also proves that passages are verbatim, and spans inside their claims."""
    checked = annotate(examination)
    for claim in checked.claims:
        for each in claim.evidence:
            assert any(each.passage in held.text for held in examination.evidence.at(each.source_url))
        for start, end in filter(None, (claim.fault, claim.added)):
            assert claim.start <= start < end <= claim.end
    return checked


def _check(markdown, *documents, **options):
    return _annotated(_examine(markdown, *documents, **options))


@pytest.fixture(scope="session")
def page():
    return _page


@pytest.fixture(scope="session", name="examine")
def examine_fixture():
    return _examine


@pytest.fixture(scope="session")
def check():
    """With no judge."""
    return _check


@pytest.fixture(scope="session")
def rule_on():
    def rule(claim, source, **fields):
        (found,) = _check(f"{claim} https://a.example/", _page("a", source, **fields)).claims
        return found

    return rule


@pytest.fixture
async def judged(model):
    """With the stand-in model as judge, which replies by `judge`. Capitalised arguments are settings."""
    client = ModelClient()

    async def run(markdown, *documents, judge=None, **options):
        given = {name: str(options.pop(name)) for name in list(options) if name.isupper()}
        settings, run.warnings = load_settings(model.env | given), []
        model.judge = judge or model.judge
        run.budget = Budget(options.pop("limits", MODES["ask"].limits))
        judging = Judging(
            ModelCalls("test", settings, client, run.budget), endpoint_for(settings), run.warnings.append
        )
        return _annotated(await judging.rule(_examine(markdown, *documents, **options)))

    yield run
    await client.close()
