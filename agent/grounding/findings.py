"""A statement with its verdict: as a `Claim`, and as links and marks in the text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import regex

from agent.grounding.attribution import BACKED, Attribution
from agent.grounding.cleaning import GAP, tidy
from agent.grounding.links import link_to
from agent.grounding.sources import Sentence, Source
from agent.grounding.statements import Statement, is_citation
from agent.result import Claim, Disagreement
from tools.urls import canonical

_MARKS = {"unsupported": "UNVERIFIED", "contradicted": "CONTRADICTED"}

_Edit = tuple[int, int, str]


@dataclass(frozen=True)
class Finding:
    statement: Statement
    claim: Claim
    attribution: Attribution
    cited: Sequence[Source]
    # For an answer that means nothing alone, the question that it answers.
    asked: str = ""


def to_claim(text: str, attribution: Attribution, cited: Sequence[Source]) -> Claim:
    assessment = attribution.assessment
    claim = Claim(
        text=text,
        verdict=assessment.verdict,
        source_url=cited[0].document.url if cited else None,
        reason=assessment.reason,
        score=round(assessment.score, 3),
        independent_sources=attribution.independent_sources,
        disagreements=[
            Disagreement(figure=figure.text, source_url=sentence.source.document.url, passage=sentence.text)
            for figure, sentence in attribution.disagreements
        ],
    )
    if not assessment.passages:
        return claim
    return at_passage(claim, assessment.passages[0].source, *_extent(assessment.passages))


def at_passage(claim: Claim, source: Source, start: int, end: int) -> Claim:
    document = source.document
    place = {"source_url": document.url, "page": document.page_at(start), "from_snippet": document.is_snippet}
    return claim.model_copy(update={"passage": document.text[start:end], **place})


def marked(text: str, findings: Sequence[Finding], *, draft: bool, with_marks: bool = True) -> str:
    edits = [edit for finding in findings for edit in _link_edits(text, finding, draft)]
    if with_marks:
        edits += [(each.statement.end, each.statement.end, _mark(each.claim)) for each in findings]
    pieces, position = [], 0
    for start, end, replacement in sorted(edits, key=lambda edit: edit[:2]):
        pieces += [text[position:start], replacement]
        position = max(position, end)
    shown = tidy("".join([*pieces, text[position:]]))
    return shown if draft else shown.strip("\n").rstrip()


def rests_on(finding: Finding) -> list[Source]:
    """The sources that a reader is sent to for this claim."""
    assessment = finding.attribution.assessment
    is_found = finding.claim.verdict in BACKED or finding.attribution.is_corrected
    return list(assessment.needs) if is_found else []


def _extent(passages: Sequence[Sentence]) -> tuple[int, int]:
    """The best sentence, with those next to it that the claim also draws on."""
    run = [each for each in passages if each in passages[0].neighbours(1)]
    return min(each.start for each in run), max(each.start + len(each.text) for each in run)


def _link_edits(text: str, finding: Finding, draft: bool) -> Iterator[_Edit]:
    statement, needed = finding.statement, rests_on(finding)
    cited = {source.document.url for source in finding.cited}
    urls = list(dict.fromkeys(source.document.url for source in needed))
    if set(urls) <= cited:
        return
    # A link of its own ends the cover that a sentence had from its paragraph's.
    added = [url for url in urls if url not in cited or not statement.links]
    yield statement.link_at, statement.link_at, f" ({', '.join(map(link_to, added))})"
    if finding.attribution.is_corrected and not draft:
        kept = set(map(canonical, urls))
        for link in statement.links:
            if canonical(link.url) not in kept and finding.attribution.assessment.verdict in BACKED:
                yield link.start, link.end, GAP if is_citation(link, text) else link.label


def _mark(claim: Claim) -> str:
    if claim.verdict in _MARKS:
        # A reason quotes pages and models, so it may hold nothing that Markdown would act on.
        reason = regex.sub(r"[\[\]<>|`*\\\x00-\x1f]|(?<=:)//|(?<=www)\.", " ", claim.reason)
        return f" [{_MARKS[claim.verdict]}: {' '.join(reason.split())}]"
    others = [f"{link_to(other.source_url)} says {other.figure}" for other in claim.disagreements]
    return f" [SOURCES DIFFER: {'; '.join(others)}]" if others else ""
