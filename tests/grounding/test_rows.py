import pytest
from pydantic import ValidationError

from agent.grounding.rows import MAX_EVIDENCE_CHARS, ClaimRow
from agent.llm.client import ModelClient
from agent.research.budget import Budget, Limits
from agent.research.verifier import Verifier
from agent.settings import load_settings
from tests.servers.judge import ruling

SOURCE = "Acme makes pumps. Acme has 40 staff."


@pytest.fixture
async def verifier(model):
    made = Verifier(load_settings(model.env), ModelClient(), Budget(Limits(0, 0, 100_000, 0.5, 120)))
    yield made
    await made.models.close()


async def test_rows_come_back_in_order_with_their_worst_verdict(verifier, model):
    claims = ["Acme has 40 staff.", "Acme makes pumps. Acme has 41 staff.", "Acme's bosses took bribes."]
    rows = [
        ClaimRow(id=number, claim=claim, evidence=["Globex sells valves.", SOURCE])
        for number, claim in enumerate(claims)
    ]
    said = await verifier.verify([*rows, ClaimRow(id="none", claim=claims[0], evidence=[])])
    assert [(each.id, each.verdict, each.checked_by) for each in said] == [
        (0, "supported", "model"),
        (1, "contradicted", "model"),
        (2, "unsupported", "model"),
        ("none", "unsupported", "rules"),
    ]
    assert (said[0].passage, len(model.judge_requests)) == ("Acme has 40 staff.", 1)


async def test_row_never_rests_on_another_rows_evidence(verifier, model):
    model.judge = ruling(verdict="supported", quotes=["Acme makes pumps"])
    rows = [
        ClaimRow(id=text, claim="Pumps are made by Acme.", evidence=[text])
        for text in (SOURCE, "Acme sells.")
    ]
    assert [each.verdict for each in await verifier.verify(rows)] == ["supported", "weak"]


async def test_rejected_key_confirms_nothing_and_is_reported(verifier, model):
    verifier.settings = load_settings(model.env | {"DEEPSEEK_API_KEY": "another-key"})
    (said,) = await verifier.verify([ClaimRow(id=1, claim="Pumps are made by Acme.", evidence=[SOURCE])])
    assert said.verdict == "weak" and "rejected the API key" in verifier.warnings[0]


def test_oversized_row_is_refused():
    with pytest.raises(ValidationError, match="at most"):
        ClaimRow(id=1, claim="x", evidence=["x" * (MAX_EVIDENCE_CHARS + 1)])
