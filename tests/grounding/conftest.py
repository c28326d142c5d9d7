from datetime import UTC, date, datetime

import pytest

from agent.evidence import Evidence
from agent.grounding.checker import check_text
from tools.types import Document

TODAY = date(2026, 3, 10)


def _page(name, text, **fields):
    url = name if "://" in name else f"https://{name}.example/"
    return Document(url=url, text=text, fetched_at=datetime(2026, 3, 10, tzinfo=UTC), **fields)


def _check(markdown, *documents, calculations=(), failures=None, **options):
    """Every check in these tests also proves that checking its own output changes nothing."""
    evidence = Evidence(documents=list(documents), calculations=list(calculations), failures=failures or {})
    checked = check_text(markdown, evidence, today=TODAY, **options)
    again = check_text(checked.markdown, evidence, today=TODAY, **options)
    assert again.markdown == checked.markdown
    assert again.claims == checked.claims
    for claim in checked.claims:
        assert claim.passage is None or any(
            claim.passage in held.text for held in evidence.at(claim.source_url)
        )
    return checked


@pytest.fixture(scope="session")
def page():
    return _page


@pytest.fixture(scope="session")
def check():
    return _check


@pytest.fixture(scope="session")
def rule_on():
    def rule(claim, source, **fields):
        (found,) = _check(f"{claim} https://a.example/", _page("a", source, **fields)).claims
        return found

    return rule
