"""A briefing as its reader sees it: what changed, then each topic in full, then what it cost."""

from dataclasses import replace
from datetime import datetime
from urllib.parse import urlsplit

from agent.briefing.shapes import Briefing, Change, Changes, TopicReport
from agent.export.blocks import Block, Heading, Listing, Paragraph, Span, Table, leaves, plain, spans_in
from agent.export.markdown import to_markdown
from agent.export.parse import parse
from agent.export.reading import footer, reading_blocks, tally
from agent.export.receipts import passage_url, receipt_url
from agent.research.modes import MODES
from agent.schema.result import FLAGGED, Claim, Result
from tools.text.plaintext import counted, one_line

_TOPIC_LEVEL = 2


def to_text(briefing: Briefing) -> str:
    """Markdown with no image, raw HTML or non-web link."""
    blocks: list[Block] = [_heading(title_of(briefing), 1)]
    blocks += map(_warning, briefing.warnings)
    blocks.append(_heading("What changed", _TOPIC_LEVEL))
    blocks += _lead(briefing)
    for topic in briefing.topics:
        if not topic.has_failed:
            blocks += _in_full(topic)
    return to_markdown([*blocks, *_costs(briefing)])


def title_of(briefing: Briefing) -> str:
    made = briefing.local(briefing.created_at)
    return f"{briefing.title}: {made.day} {made:%B %Y}"


def lead_text(briefing: Briefing) -> str:
    headings: list[Block] = [_heading(title_of(briefing), 1), _heading("What changed", _TOPIC_LEVEL)]
    return to_markdown([*headings, *_lead(briefing)])


def claim_markdown(claim: Claim) -> str:
    """As it stands in the lead."""
    # After another word, since Markdown escapes more at the start of a line.
    return to_markdown([Paragraph([Span("x"), *_cited(claim)])]).removeprefix("x")


def _lead(briefing: Briefing) -> list[Block]:
    """A section for each topic with news, then one line for each of the others."""
    blocks: list[Block] = []
    quiet: list[list[Block]] = []
    for topic in briefing.topics:
        changes, name = topic.changes, Span(one_line(topic.title), bold=True)
        if changes and (changes.new or changes.changed):
            news = Listing([*map(_new, changes.new), *map(_change, changes.changed)])
            blocks += [_heading(topic.title, _TOPIC_LEVEL + 1), news, Paragraph(_notes(topic, briefing))]
        else:
            quiet.append([Paragraph([name, Span(": "), *_notes(topic, briefing)])])
    if blocks and quiet:
        blocks.append(_heading("Other topics", _TOPIC_LEVEL + 1))
    return [*blocks, Listing(quiet)]


def _notes(topic: TopicReport, briefing: Briefing) -> list[Span]:
    result, changes = topic.result, topic.changes
    if topic.has_failed:
        why = [plain(spans_in(leaf)) for leaf, _ in leaves(parse(result.report))]
        return [Span("Failed.", bold=True), Span(f" {one_line(' '.join([*why, *result.warnings]))}")]
    notes = [_outcome(result, changes, briefing)]
    if changes and changes.repeated:
        notes.append(f"{counted(changes.repeated, 'repeated claim')} folded away.")
    if result.cached_at:
        notes.append(f"From the cache, as researched on {_when(result.cached_at, briefing)}.")
    spans = [Span(" ".join(notes))]
    if flagged := sum(claim.verdict in FLAGGED for claim in result.claims):
        spans += [
            Span(" "),
            Span(f"{counted(flagged, 'claim')} flagged below, not counted as news.", bold=True),
        ]
    return spans


def _outcome(result: Result, changes: Changes | None, briefing: Briefing) -> str:
    caveat = {
        "partial": "The research was cut short, so there may be more. ",
        "not_found": "The sources do not cover this. ",
    }.get(result.status, "")
    if changes is None:
        return f"{caveat}Not compared, because its earlier runs could not be read."
    if changes.since is None:
        return f"{caveat}First run, so there is nothing to compare it with yet."
    verdict = "Compared with" if changes.new or changes.changed else "Nothing new since"
    return f"{caveat}{verdict} the run of {_when(changes.since, briefing)}."


def _new(claim: Claim) -> list[Block]:
    return [Paragraph([Span("New:", bold=True), Span(" "), *_cited(claim)])]


def _change(change: Change) -> list[Block]:
    moves = "; ".join(f"{figure.old} → {figure.new}" for figure in change.figures)
    lines = [Span(one_line(f"Changed: {moves}"), bold=True), Span("\nNow: "), *_cited(change.new)]
    return [Paragraph([*lines, Span("\nWas: "), *_cited(change.old)])]


def _cited(claim: Claim) -> list[Span]:
    spans = [Span(one_line(claim.text))]
    if url := receipt_url(claim):
        spans += [Span(" ("), _link(url), Span(", search snippet)" if claim.from_snippet else ")")]
    elif claim.verdict == "derived":
        spans.append(Span(f" ({one_line(claim.reason)})"))
    for other in claim.disagreements:
        if url := passage_url(other.source_url, other.passage):
            spans += [Span(" [SOURCES DIFFER: "), _link(url), Span(f" says {one_line(other.figure)}]")]
    return spans


def _link(url: str) -> Span:
    return Span((urlsplit(url).hostname or "source").removeprefix("www."), url=url)


def _in_full(topic: TopicReport) -> list[Block]:
    result = topic.result
    body = reading_blocks(result)
    if MODES[result.mode].is_framed and isinstance(body[0], Heading) and body[0].level == 1:
        # The report's own title and date give way to the briefing's.
        body = body[1:-1]
    top = min((block.level for block in body if isinstance(block, Heading)), default=0)
    body = [
        replace(block, level=min(6, block.level - top + _TOPIC_LEVEL + 1))
        if isinstance(block, Heading)
        else block
        for block in body
    ]
    about = f"{tally(result.claims)} · {footer(result)} · run {result.id[:8]}"
    opening: list[Block] = [_heading(topic.title, _TOPIC_LEVEL), Paragraph([Span(about, italic=True)])]
    return [*opening, *map(_warning, result.warnings), *body]


def _costs(briefing: Briefing) -> list[Block]:
    rows = [["Topic", "Status", "Cost"]]
    for topic in briefing.topics:
        status = topic.result.status.replace("_", " ") + ", cached" * bool(topic.result.cached_at)
        rows.append([topic.title, status, _dollars(topic.result.usage.cost_usd)])
    if briefing.comparison_cost_usd:
        rows.append(["Telling news from repeats", "", _dollars(briefing.comparison_cost_usd)])
    total = _dollars(briefing.cost_usd)
    if briefing.cost_usd is None and (known := sum(t.result.usage.cost_usd or 0 for t in briefing.topics)):
        total += f", at least {_dollars(known)}"
    cap = "" if briefing.max_cost_usd is None else f" (cap {_dollars(briefing.max_cost_usd)})"
    cells = [[[Span(one_line(text))] for text in row] for row in rows]
    cells.append([[Span(text, bold=True)] for text in (f"Total{cap}", "", total)])
    made = Span(
        f"Made {_when(briefing.created_at, briefing)}. A verdict is on what a source says, not on truth."
    )
    return [_heading("Cost", _TOPIC_LEVEL), Table(cells), Paragraph([made])]


def _heading(text: str, level: int) -> Heading:
    return Heading([Span(one_line(text))], level)


def _warning(text: str) -> Paragraph:
    return Paragraph([Span("Warning:", bold=True), Span(f" {one_line(text)}")], "warning")


def _dollars(amount: float | None) -> str:
    # Always four decimals, so that the column adds up.
    if amount is None:
        return "unknown"
    return "under $0.0001" if 0 < amount < 0.00005 else f"${amount:.4f}"


def _when(moment: datetime, briefing: Briefing) -> str:
    local = briefing.local(moment)
    return f"{local.day} {local:%b %Y, %H:%M %Z}"
