"""Drawing verdicts into a text, for readers who get nothing but the text."""

from collections.abc import Callable, Iterable

import regex

from agent.annotations.edits import Edit, apply
from agent.schema.result import Claim
from tools.text.links import link_to

_LABELS = {"unsupported": "UNVERIFIED", "contradicted": "CONTRADICTED"}
# A reason quotes pages and models, so it may hold nothing that Markdown would act on.
_MARKUP = regex.compile(r"[\[\]<>|`*\\\x00-\x1f]|(?<=:)//|(?<=www)\.")


def mark_of(claim: Claim) -> str:
    """Empty for a claim that has none."""
    if claim.dismissed is not None:
        return ""
    if claim.verdict in _LABELS:
        return f"[{_LABELS[claim.verdict]}: {' '.join(_MARKUP.sub(' ', claim.reason).split())}]"
    others = [f"{link_to(other.source_url)} says {other.figure}" for other in claim.disagreements]
    return f"[SOURCES DIFFER: {'; '.join(others)}]" if others else ""


def marked(text: str, claims: Iterable[Claim], draw: Callable[[Claim], str] = mark_of) -> str:
    """The text with each claim's mark after it."""
    return apply(text, (Edit(claim.end, claim.end, f" {mark}") for claim in claims if (mark := draw(claim))))
