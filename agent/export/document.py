"""What every download for people contains, in order."""

from dataclasses import dataclass
from datetime import UTC

from agent.evidence import Evidence
from agent.export.blocks import Block, Card, Heading, Paragraph, Quote, Rule, Span, plain
from agent.export.reading import VERDICT_WORDS, flagged_first, footer, reading_blocks, tally
from agent.export.receipts import own_document_name, passage_url, receipt_url
from agent.plaintext import one_line, printable
from agent.result import FLAGGED, Claim, Disagreement, DocumentInfo, Result, Status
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


def compose(result: Result, evidence: Evidence) -> Download:
    text = reading_blocks(result)
    subject = _subject(result)
    heading = Heading([Span(subject)], 1)
    byline = f"Groundwire · {result.created_at.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
    if text and isinstance(first := text[0], Heading) and first.level == 1:
        heading, text = first, text[1:]
        byline = byline if subject in plain(heading.spans) else f"{subject} · {byline}"
    warnings = filter(None, [_NOT_ANSWERED.get(result.status), *map(one_line, result.warnings)])
    blocks: list[Block] = [
        heading,
        _note(byline),
        Paragraph([Span(tally(result.claims), bold=True)], "tally"),
        *(Paragraph([Span("Warning:", bold=True), Span(f" {warning}")], "warning") for warning in warnings),
        *text,
        *_evidence_section(result, evidence),
        Rule(),
        _note(footer(result)),
    ]
    return Download(one_line(plain(heading.spans)), blocks)


def _subject(result: Result) -> str:
    # A draft's first line would repeat its first claim without that claim's flag.
    subject = one_line(result.title or ("Draft check" if result.mode == "check" else result.question))
    return subject if len(subject) <= _TITLE_LENGTH else f"{subject[:_TITLE_LENGTH].rsplit(' ', 1)[0]}…"


def _note(text: str) -> Paragraph:
    return Paragraph([Span(one_line(text))], "note")


def _evidence_section(result: Result, evidence: Evidence) -> list[Block]:
    if not result.claims:
        return []
    return [
        Heading([Span("Evidence")], 2),
        _note("Flagged claims come first. A verdict says what a source says, not what is true."),
        *(_card(claim, result, evidence) for claim in flagged_first(result.claims)),
    ]


def _card(claim: Claim, result: Result, evidence: Evidence) -> Card:
    verdict = Span(f"{VERDICT_WORDS[claim.verdict]}:", bold=True, flag=claim.verdict in FLAGGED)
    blocks: list[Block] = [Paragraph([verdict, Span(f" {one_line(claim.text)}")])]
    if claim.reason:
        blocks.append(_note(claim.reason))
    if claim.passage:
        blocks.append(_quotation(claim.passage))
    if claim.source_url:
        source = _source(claim.source_url, result, evidence)
        details = "".join(f" · {detail}" for detail in _details(claim, source))
        name = Span(_name(claim.source_url, source), url=receipt_url(claim))
        blocks.append(Paragraph([Span("Source: "), name, Span(details)], "note"))
    for other in claim.disagreements:
        blocks += _disagreement(other, _source(other.source_url, result, evidence))
    return Card(blocks, claim.verdict)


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
    details = [
        one_line(site),
        f"page {claim.page}" if claim.page else "",
        source.kind if source and source.kind != "unknown" else "",
        source.published.isoformat() if source and source.published else "undated",
        "search snippet, not the page itself" if claim.from_snippet else "",
        f"{count} independent source{'s' * (count > 1)}" if count else "",
    ]
    return list(filter(None, details))


def _disagreement(other: Disagreement, source: Document | DocumentInfo | None) -> list[Block]:
    name = Span(_name(other.source_url, source), url=passage_url(other.source_url, other.passage))
    spans = [Span("Sources disagree:", bold=True), Span(" "), name, Span(f" gives {one_line(other.figure)}")]
    return [Paragraph(spans, "note"), _quotation(other.passage)]
