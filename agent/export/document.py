"""What every download for people contains, in order."""

from dataclasses import dataclass
from datetime import UTC

from agent.annotations.clean import has_label
from agent.export.blocks import Block, Card, Heading, Paragraph, Quote, Rule, Span, leaves, plain, spans_in
from agent.export.charts import with_charts
from agent.export.reading import (
    CHECKED_BY,
    VERDICT_WORDS,
    change_blocks,
    dismissal,
    flagged_first,
    footer,
    reading_blocks,
    repairs,
    tally,
)
from agent.export.receipts import own_document_name, passage_url, place_of, receipt_url
from agent.schema.evidence import Evidence
from agent.schema.request import INPUT_NAMES
from agent.schema.result import Claim, Disagreement, DocumentInfo, Result, Status
from tools.scholar.labels import byline
from tools.text.plaintext import one_line, printable
from tools.types import OWN_DOCUMENT_SCHEME, Document

_TITLE_LENGTH = 200
_NOT_ANSWERED: dict[Status, str] = {
    "queued": "This run has not started.",
    "running": "This run has not finished.",
    "partial": "This answer is partial.",
    "search_unavailable": "Search was unavailable.",
    "failed": "This run failed.",
    "cancelled": "This run was stopped.",
}


@dataclass(frozen=True)
class Download:
    title: str
    blocks: list[Block]


def compose(result: Result, evidence: Evidence, *, is_shared: bool = False) -> Download:
    text = list(with_charts(reading_blocks(result), result))
    subject = subject_of(result)
    heading = Heading([Span(subject, ours=True)], 1)
    dateline = f"Groundwire · {result.created_at.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
    if text and isinstance(first := text[0], Heading) and first.level == 1:
        heading, text = first, text[1:]
        dateline = dateline if subject in plain(heading.spans) else f"{subject} · {dateline}"
    warnings = filter(None, [_NOT_ANSWERED.get(result.status), *map(one_line, result.warnings)])
    above: list[Block] = [
        _note(dateline),
        Paragraph([Span(tally(result.claims), bold=True)], "tally"),
        *([_note(summary)] if (summary := repairs(result)) else []),
        *(Paragraph([Span("Warning:", bold=True), Span(f" {warning}")], "warning") for warning in warnings),
    ]
    below: list[Block] = [
        *([Heading([Span("Corrections")], 2), *changes] if (changes := change_blocks(result)) else []),
        *_evidence_section(result, evidence),
        Rule(),
        _note("A read-only snapshot, shared from Groundwire." if is_shared else footer(result)),
    ]
    for leaf, _ in leaves([*above, *text[: has_label(result)], *below]):
        for span in spans_in(leaf):
            span.ours = True
    return Download(one_line(plain(heading.spans)), [heading, *above, *text, *below])


def subject_of(result: Result) -> str:
    # A draft's first line would repeat its first claim without that claim's flag.
    is_draft = INPUT_NAMES[result.mode] == "draft"
    subject = one_line(result.title or ("Draft check" if is_draft else result.question))
    return subject if len(subject) <= _TITLE_LENGTH else f"{subject[:_TITLE_LENGTH].rsplit(' ', 1)[0]}…"


def _note(text: str) -> Paragraph:
    return Paragraph([Span(one_line(text))], "note")


def _evidence_section(result: Result, evidence: Evidence) -> list[Block]:
    if not result.claims:
        return []
    return [
        Heading([Span("Evidence")], 2),
        _note(
            "Flagged and unconfirmed claims come first. A verdict says what a source says, not what is true."
        ),
        *(_card(claim, result, evidence) for claim in flagged_first(result.claims)),
    ]


def _card(claim: Claim, result: Result, evidence: Evidence) -> Card:
    verdict = Span(f"{VERDICT_WORDS[claim.verdict]}:", bold=True, flag=claim.is_flagged)
    blocks: list[Block] = [Paragraph([verdict, Span(f" {one_line(claim.text)}")])]
    if claim.reason:
        blocks.append(_note(claim.reason))
    if claim.dismissed is not None:
        blocks.append(Paragraph([Span(dismissal(claim), italic=True)]))
    if claim.passage:
        blocks.append(_quotation(claim.passage))
    if claim.source_url:
        source = _source(claim.source_url, result, evidence)
        details = "".join(f" · {detail}" for detail in _details(claim, source))
        name = Span(_name(claim.source_url, source), url=receipt_url(claim))
        blocks.append(Paragraph([Span("Source: "), name, Span(details)], "note"))
    for more in claim.evidence[1:]:
        name = Span(
            _name(more.source_url, _source(more.source_url, result, evidence)),
            url=passage_url(more.source_url, more.passage, more.page),
        )
        place = Span(f" · {more.place}" if more.place else "")
        blocks += [_quotation(more.passage), Paragraph([Span("Source: "), name, place], "note")]
    if remarks := " ".join([*claim.notes, CHECKED_BY[claim.checked_by]]).strip():
        blocks.append(_note(remarks))
    for other in claim.disagreements:
        blocks += _disagreement(other, _source(other.source_url, result, evidence))
    return Card(blocks, claim.verdict if claim.dismissed is None else "dismissed")


def _quotation(passage: str) -> Quote:
    lines = filter(None, map(one_line, printable(passage).splitlines()))
    return Quote([Paragraph([Span("\n".join(lines))])])


def _source(url: str, result: Result, evidence: Evidence) -> Document | DocumentInfo | None:
    listed = next((info for info in result.documents if info.url == url), None)
    return listed or next(iter(evidence.at(url)), None)


def _name(url: str, source: Document | DocumentInfo | None) -> str:
    if url.startswith(OWN_DOCUMENT_SCHEME):
        return own_document_name(url)
    return one_line(source.title if source else "") or one_line(url)


def _details(claim: Claim, source: Document | DocumentInfo | None) -> list[str]:
    url = claim.source_url or ""
    # On paper a link shows no address, so the site is named too.
    site = "your document" if url.startswith(OWN_DOCUMENT_SCHEME) else url.partition("//")[2].split("/")[0]
    count = claim.independent_sources
    paper = source.paper if isinstance(source, Document) else source
    details = [
        "RETRACTED" if paper and paper.retracted else "",
        one_line(byline(paper)),
        one_line(site),
        place_of(claim),
        source.kind if source and source.kind != "unknown" else "",
        source.published.isoformat()
        if source and source.published
        else ""
        if paper and paper.year
        else "undated",
        "search snippet, not the page itself" if claim.from_snippet else "",
        f"{count} independent source{'s' * (count > 1)}" if count else "",
    ]
    return list(filter(None, details))


def _disagreement(other: Disagreement, source: Document | DocumentInfo | None) -> list[Block]:
    name = Span(_name(other.source_url, source), url=passage_url(other.source_url, other.passage))
    spans = [Span("Sources disagree:", bold=True), Span(" "), name, Span(f" gives {one_line(other.figure)}")]
    return [Paragraph(spans, "note"), _quotation(other.passage)]
