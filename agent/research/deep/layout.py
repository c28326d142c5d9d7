"""Cutting checked texts at their headings, and joining them into one report."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from agent.annotations.edits import Edit
from agent.annotations.text import CheckedText, joined
from agent.research.context import Run
from agent.research.finish.references import references
from agent.schema.evidence import Evidence
from agent.schema.outline import Section
from agent.schema.result import CONFIRMED
from tools.text.links import find_links
from tools.text.plaintext import escape_markdown, one_line

SUMMARY, DISAGREEMENTS = "Summary", "Where the sources disagree"
NOT_FOUND, REFERENCES = "What could not be found", "References"
FIXED_HEADINGS = (SUMMARY, DISAGREEMENTS, NOT_FOUND, REFERENCES)

_TITLE_CHARS = 200
_SECOND_LEVEL = re.compile(r"(?m)^## +(.*?) *$")
_UPPER_LEVELS = re.compile(r"(?m)^ {0,3}#{1,2}(?= )")


class Trouble(NamedTuple):
    """Why a part of the report is unwritten or cut short."""

    stop_reason: str
    sentence: str


@dataclass
class Chapter:
    """A section of the outline, as far as it has got."""

    number: int
    section: Section
    # Its title is the user's own words until the checker has passed one that the model chose.
    heading: CheckedText
    body: CheckedText | None = None
    # What its writer could not establish. Unchecked, so only ever shown to the model.
    unanswered: list[str] = field(default_factory=list)
    is_not_found: bool = False
    trouble: Trouble | None = None

    @property
    def text(self) -> CheckedText:
        return joined([self.heading, self.body or ""], "\n\n")

    @property
    def words(self) -> int:
        return sum(len(claim.text.split()) for claim in self.body.claims) if self.body else 0


@dataclass
class Closing:
    """What is written about the sections, once they all stand."""

    title: CheckedText | None = None
    parts: dict[str, CheckedText] = field(default_factory=dict)


class Part(NamedTuple):
    title: str
    heading: CheckedText
    body: CheckedText


def split(text: CheckedText) -> tuple[CheckedText, list[Part]]:
    """What comes before the first second-level heading, and what stands under each."""
    headings = list(_SECOND_LEVEL.finditer(text.text))
    ends = [*(heading.start() for heading in headings), len(text.text)]
    parts = [
        Part(heading[1], text[heading.start() : heading.end()], text[heading.end() : end].stripped())
        for heading, end in zip(headings, ends[1:], strict=True)
    ]
    return text[: ends[0]].stripped(), parts


def as_subsections(text: CheckedText) -> CheckedText:
    return text.edited(Edit(*found.span(), "###") for found in _UPPER_LEVELS.finditer(text.text))


def with_ids(text: CheckedText, prefix: str) -> CheckedText:
    """Each check numbers its claims from nought, and a revision finds its claim by that number."""
    return replace(
        text,
        claims=tuple(claim.model_copy(update={"id": f"{prefix}.{claim.id}"}) for claim in text.claims),
        revisions=tuple(
            each.model_copy(update={"claim_id": f"{prefix}.{each.claim_id}"}) for each in text.revisions
        ),
    )


def cited_in(text: CheckedText, evidence: Evidence) -> tuple[str, ...]:
    """The retrieved documents that a text links to or rests on, whatever it was cut from."""
    linked = [url for link in find_links(text.marked, {}) for url in link.urls]
    confirming = [
        each.source_url for claim in text.claims if claim.verdict in CONFIRMED for each in claim.evidence
    ]
    urls = dict.fromkeys([*linked, *confirming])
    return tuple(dict.fromkeys(held.url for url in urls for held in evidence.at(url)[:1]))


def whole_report(run: Run, chapters: Sequence[Chapter], closing: Closing, label: str) -> CheckedText:
    """`label` is code's own notice, which stands under the title."""
    absent = [
        f"- I could not find anything on “{escape_markdown(each.section.title)}” in the sources."
        for each in chapters
        if each.is_not_found and each.body is None
    ]
    parts = dict(closing.parts)
    if absent:
        parts[NOT_FOUND] = joined([*absent, *filter(None, [parts.get(NOT_FOUND)])], "\n")

    def fixed(*names: str) -> list[CheckedText]:
        return [joined([f"## {name}\n\n", parts[name]]) for name in names if name in parts]

    pieces = [
        closing.title or f"# {escape_markdown(one_line(run.subject)[:_TITLE_CHARS])}",
        *filter(None, [label]),
        *fixed(SUMMARY),
        *(each.text for each in chapters if each.body),
        *fixed(DISAGREEMENTS, NOT_FOUND),
    ]
    report = joined(pieces, "\n\n")
    sources = cited_in(report, run.evidence)
    ending = [f"## {REFERENCES}", references(run.evidence, sources) or "None.", f"*Report date: {run.today}*"]
    return replace(joined([report, *ending], "\n\n"), sources=sources)
