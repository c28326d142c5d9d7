"""A result as a person reads it, in the chat, the terminal or a download."""

from collections import Counter
from collections.abc import Iterable
from datetime import UTC, datetime

from agent.annotations.clean import wording
from agent.annotations.fields import distinct, text_of
from agent.export.annotated import blocks_of
from agent.export.blocks import Block, Heading, Listing, Paragraph, Rule, Span, leaves, plain, spans_in
from agent.export.markdown import to_markdown
from agent.export.parse import parse
from agent.schema.result import FLAGGED, Claim, Result, Verdict
from agent.store.earlier_results import with_annotations
from tools.text.plaintext import counted, one_line

VERDICT_WORDS: dict[Verdict, str] = {
    "contradicted": "Contradicted",
    "unsupported": "Unverified",
    "unchecked": "Unchecked",
    "weak": "Not confirmed",
    "supported": "Supported",
    "derived": "Derived from sources",
    "analysis": "Analysis",
}
CHECKED_BY = {"rules": "", "nli": "Checked by the local judge.", "model": "Checked by the model judge."}


def tally(claims: Iterable[Claim]) -> str:
    """The line above an answer. A derived figure counts as supported; analysis is not counted."""
    claims = list(claims)
    counts = Counter(claim.verdict for claim in distinct(c for c in claims if c.dismissed is None))
    dismissed = len(distinct(claim for claim in claims if claim.dismissed is not None))
    if not counts and not dismissed:
        return "No claims were checked"
    flagged = sum(counts[verdict] for verdict in FLAGGED)
    supported = counts["supported"] + counts["derived"]
    line = f"Claims: {supported} supported, {counts['weak']} not confirmed, {flagged} flagged"
    line += f", {counts['unchecked']} unchecked" * bool(counts["unchecked"])
    return line + f", {dismissed} dismissed by the editor" * bool(dismissed)


def dismissal(claim: Claim) -> str:
    return (
        f"Dismissed by the editor: {one_line(claim.dismissed)}"
        if claim.dismissed
        else "Dismissed by the editor."
    )


def repairs(result: Result) -> str:
    """What repair did to the text, as a sentence. Empty if it did nothing."""
    made = [revision for revision in result.revisions if revision.by == "repair"]
    removed = sum(not revision.after for revision in made)
    parts = [
        f"{verb} {counted(count, 'claim')}"
        for verb, count in (("corrected", len(made) - removed), ("removed", removed))
        if count
    ]
    return f"The check {' and '.join(parts)}." if parts else ""


def plain_words(markdown: str) -> str:
    """A span of a text, without its markup."""
    return one_line(" ".join(plain(spans_in(leaf)) for leaf, _ in leaves(parse(markdown))))


def change_blocks(result: Result) -> list[Block]:
    """Each change to the text, and each correction that is offered for a draft."""
    changes = [
        (
            f"{'Corrected' if each.after else 'Removed'}{' by the editor' * (each.by == 'editor')}:",
            f"“{plain_words(each.before)}”"
            + f" is now “{plain_words(each.after)}”" * bool(each.after)
            + f" ({one_line(each.reason)})" * bool(each.reason),
        )
        for each in result.revisions
    ]
    changes += [
        ("Suggested:", f"“{plain_words(claim.suggestion)}” for “{plain_words(wording(result, claim))}”")
        for claim in result.claims
        if claim.suggestion and claim.dismissed is None
    ]
    return (
        [Listing([[Paragraph([Span(label, bold=True), Span(f" {text}")])] for label, text in changes])]
        if changes
        else []
    )


def flagged_first(claims: Iterable[Claim]) -> list[Claim]:
    """Flagged claims, dismissed ones, unconfirmed ones and then the rest, each in the order of the text."""

    def rank(claim: Claim) -> tuple[bool, ...]:
        return claim.is_flagged, claim.dismissed is not None, claim.verdict in ("weak", "unchecked")

    return sorted(claims, key=rank, reverse=True)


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
    result = with_annotations(result)
    report = blocks_of(text_of(result, "report"))
    if result.hindi_article:
        article = with_headline(blocks_of(text_of(result, "hindi_article")))
        return [*article, Rule(), Heading([Span("Research findings")], 2), *report]
    if result.research_report and result.research_report != result.report:
        research = blocks_of(text_of(result, "research_report"))
        return [*report, Rule(), Heading([Span("Full report")], 2), *research]
    return report


def with_headline(article: list[Block]) -> list[Block]:
    if len(article) > 1 and isinstance(article[0], Paragraph):
        return [Heading(article[0].spans, 1), *article[1:]]
    return article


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
