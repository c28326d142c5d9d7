"""Between checked texts and the fields of a result."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal

from agent.annotations.text import CheckedText
from agent.schema.result import FLAGGED, Claim, Result, TextField


def as_fields(texts: Mapping[TextField, CheckedText], *, with_answer: bool) -> dict[str, Any]:
    """`answer` is the report under another name, and shares its claims."""
    claims = [
        claim.model_copy(update={"id": f"{field}-{number}", "field": field})
        for field, checked in texts.items()
        for number, claim in enumerate(checked.claims, 1)
    ]
    revisions = []
    for field, checked in texts.items():
        ids = {claim.id: f"{field}-{number}" for number, claim in enumerate(checked.claims, 1)}
        for number, revision in enumerate(checked.revisions, 1):
            claim_id = ids.get(revision.claim_id, f"{field}-removed-{number}")
            revisions.append(revision.model_copy(update={"claim_id": claim_id}))
    return {**text_fields(texts, claims, with_answer=with_answer), "revisions": revisions}


def text_fields(
    texts: Mapping[TextField, CheckedText], claims: list[Claim], *, with_answer: bool
) -> dict[str, Any]:
    shown = {**texts, "answer": texts["report"]} if with_answer else {**texts}
    return {
        **{field: checked.marked for field, checked in shown.items()},
        "texts": {field: checked.text for field, checked in shown.items()},
        "claims": claims,
        "flagged_claims": [claim.text for claim in open_flags(claims)],
    }


def open_flags(claims: Iterable[Claim]) -> list[Claim]:
    return [claim for claim in distinct(c for c in claims if c.dismissed is None) if claim.is_flagged]


def text_of(result: Result, field: TextField | Literal["data"]) -> CheckedText:
    if field == "data":
        return CheckedText("")
    owner = "report" if field == "answer" and field in result.texts else field
    claims = tuple(claim for claim in result.claims if claim.field == owner)
    return CheckedText(result.texts.get(field, ""), claims)


def distinct(claims: Iterable[Claim]) -> list[Claim]:
    """Without those of a later text that repeat an earlier one's: the same words, or the same fault."""
    first_in: dict[tuple[str, str], str] = {}
    kept = []
    for claim in claims:
        keys = [("text", claim.text), *([("fault", claim.reason)] if claim.verdict in FLAGGED else [])]
        if all(first_in.setdefault(key, claim.field) == claim.field for key in keys):
            kept.append(claim)
    return kept
