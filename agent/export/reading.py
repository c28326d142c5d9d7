"""A result as a person reads it, in the chat, the terminal or a download."""

from collections import Counter
from collections.abc import Iterable
from datetime import UTC, datetime

from agent.export.blocks import Block, Heading, Paragraph, Rule, Span
from agent.export.markdown import to_markdown
from agent.export.receipts import blocks_with_receipts
from agent.plaintext import escape_markdown, one_line
from agent.result import FLAGGED, Claim, Result, Verdict

__all__ = [
    "VERDICT_WORDS",
    "escape_markdown",
    "flagged_first",
    "footer",
    "reading_blocks",
    "reading_text",
    "tally",
]

VERDICT_WORDS: dict[Verdict, str] = {
    "contradicted": "Contradicted",
    "unsupported": "Unverified",
    "unchecked": "Unchecked",
    "weak": "Weakly supported",
    "supported": "Supported",
    "derived": "Derived from sources",
    "analysis": "Analysis",
}


def tally(claims: Iterable[Claim]) -> str:
    """The line above an answer. A derived figure counts as supported; analysis is not counted."""
    counts = Counter(claim.verdict for claim in claims)
    if not counts:
        return "No claims were checked"
    flagged = sum(counts[verdict] for verdict in FLAGGED)
    supported = counts["supported"] + counts["derived"]
    line = f"Claims: {supported} supported, {counts['weak']} weak, {flagged} flagged"
    return f"{line}, {counts['unchecked']} unchecked" if counts["unchecked"] else line


def flagged_first(claims: Iterable[Claim]) -> list[Claim]:
    """Flagged claims, then the rest, each in the order of the text."""
    return sorted(claims, key=lambda claim: claim.verdict not in FLAGGED)


def footer(result: Result) -> str:
    """The line below an answer, as plain text."""
    parts = [one_line(result.model or "no model"), _duration(result.usage.seconds)]
    parts.append(_cost(result.usage.cost_usd))
    if result.cached_at:
        parts.append(f"cached {_age(result.cached_at)}")
    return " · ".join(parts)


def reading_text(result: Result) -> str:
    """The mode's texts with their receipts, as Markdown with no image, raw HTML or non-web link."""
    return to_markdown(reading_blocks(result))


def reading_blocks(result: Result) -> list[Block]:
    report = blocks_with_receipts(result.report, result.claims)
    if result.hindi_article:
        article = blocks_with_receipts(result.hindi_article, result.claims)
        if len(article) > 1 and isinstance(article[0], Paragraph):
            article[0] = Heading(article[0].spans, 1)
        return [*article, Rule(), Heading([Span("Research findings")], 2), *report]
    if result.research_report and result.research_report != result.report:
        research = blocks_with_receipts(result.research_report, result.claims)
        return [*report, Rule(), Heading([Span("Full report")], 2), *research]
    return report


def _duration(seconds: float) -> str:
    if seconds < 10:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"


def _cost(dollars: float | None) -> str:
    if dollars is None:
        return "cost unknown"
    if 0 < dollars < 0.0001:
        return "under $0.0001"
    return f"${dollars:.4f}" if 0 < dollars < 0.1 else f"${dollars:.2f}"


def _age(made: datetime) -> str:
    seconds = (datetime.now(UTC) - made.astimezone(UTC)).total_seconds()
    for unit, length in (("day", 86_400), ("hour", 3_600), ("minute", 60)):
        if (count := int(seconds // length)) > 0:
            return f"{count} {unit}{'s' * (count > 1)} ago"
    return "just now"
