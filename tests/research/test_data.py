import json

import pytest
from pydantic import ValidationError

from agent.export.audit import broken_references, recheck
from agent.research.data.shape import faults, fitted
from agent.schema.request import Request
from tests.servers.model import fetch

CROSSING = {
    "type": "object",
    "properties": {
        "name": {"type": "string"},
        "opened": {"type": "integer"},
        "toll": {"anyOf": [{"type": "number"}, {"type": "null"}]},
        "page": {"type": "string"},
    },
    "required": ["name", "opened", "toll"],
    "additionalProperties": False,
}
SCHEMA = {
    "$schema": "https://json-schema.org/draft/2020-12/schema",
    "type": "object",
    "properties": {"in/on": {"type": "array", "items": {"$ref": "#/$defs/crossing"}}},
    "required": ["in/on"],
    "$defs": {"crossing": CROSSING},
}


@pytest.fixture
def researched(model, fake_web):
    model.script += [
        fetch(f"{fake_web.url}/bridge", f"{fake_web.url}/tunnel"),
        f"The Karsund Bridge opened in 1994 ([source]({fake_web.url}/bridge)).",
    ]


async def test_every_value_is_a_claim_and_one_that_is_flagged_or_missing_is_null(
    ask, model, fake_web, researched
):
    bridge = {"name": "Karsund Bridge", "opened": 1994, "toll": 77.5, "page": "https://invented.example/"}
    tunnel = {"name": "Velmar Tunnel", "opened": 2008, "colour": "red"}
    model.script += ["I cannot.", f"Here it is:\n```json\n{json.dumps({'in/on': [bridge, tunnel]})}\n```"]
    result = await ask("When did the crossings open?", output_schema=SCHEMA)
    assert '"opened"' in model.prompt(0)
    assert result.data == {
        "in/on": [
            {"name": "Karsund Bridge", "opened": 1994, "toll": None, "page": None},
            {"name": "Velmar Tunnel", "opened": 2008, "toll": None},
        ]
    }
    claims = {claim.path: claim for claim in result.claims if claim.field == "data"}
    assert [path for path, claim in claims.items() if claim.is_flagged] == [
        "/in~1on/0/toll",
        "/in~1on/0/page",
    ]
    assert len(claims) == 6
    opened = claims["/in~1on/1/opened"]
    assert (opened.text, opened.verdict) == ("Velmar Tunnel, opened: 2008", "supported")
    assert "opened in 2008" in opened.passage
    assert f"{fake_web.url}/tunnel" in result.sources
    assert "Karsund Bridge, toll: 77.5" in result.flagged_claims
    assert "invented.example" not in result.model_dump_json()
    assert broken_references(result, ask.record.evidence) == recheck(result, ask.record.evidence)[1] == []


async def test_answer_stands_when_the_model_gives_no_data(ask, model, researched):
    model.script += ["No.", "Still no."]
    result = await ask(output_schema=SCHEMA)
    assert (result.status, result.data) == ("partial", {"in/on": []})
    assert "opened in 1994" in result.report
    assert "not JSON" in result.warnings[0]


@pytest.mark.parametrize(
    ("schema", "said", "kept"),
    [
        (
            CROSSING,
            {"name": 5, "opened": "1994", "toll": "free"},
            {"name": None, "opened": None, "toll": None},
        ),
        ({"anyOf": [CROSSING, {"type": "null"}]}, {"name": "A"}, {"name": "A", "opened": None, "toll": None}),
        ({"type": "array", "items": {"enum": ["a"]}, "maxItems": 2}, ["a", "b", "a"], ["a", None]),
        (
            {"type": "object", "properties": {"up": {"$ref": "#"}}, "required": ["up"]},
            {"up": 1},
            {"up": None},
        ),
        ({"type": "object", "properties": {"up": {"$ref": "#"}}, "required": ["up"]}, {}, {"up": None}),
        ({"type": "number"}, [1], None),
    ],
)
def test_what_does_not_fit_becomes_null_and_the_rest_is_kept(schema, said, kept):
    assert fitted(schema, said) == kept
    assert faults(schema, kept) == []


@pytest.mark.parametrize(
    ("schema", "why"),
    [
        ({"type": "thing"}, "not a valid JSON Schema"),
        ({"pattern": "("}, "not a valid JSON Schema"),
        ({"$schema": []}, "not a valid JSON Schema"),
        ({"items": {"$ref": "http://127.0.0.1:9/other.json"}}, "only to its own parts"),
        ({"$ref": "#/$defs/absent"}, "only to its own parts"),
        ({"allOf": [{"$ref": "#"}]}, "circle"),
        ({"description": "x" * 20_001}, "limit of 20,000"),
        (json.loads('{"items":' * 30 + "{}" + "}" * 30), "nested deeper"),
    ],
)
def test_unusable_schema_is_refused_with_the_request(schema, why):
    with pytest.raises(ValidationError, match=why):
        Request(question="When?", output_schema=schema)
