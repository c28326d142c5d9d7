"""A text as its writer has it, without the links that the checker added."""

from agent.annotations.edits import Edit
from agent.annotations.fields import text_of
from agent.annotations.text import CheckedText, joined
from agent.schema.result import Claim, Result


def without_added_links(checked: CheckedText) -> CheckedText:
    return checked.edited(Edit(*claim.added, "") for claim in checked.claims if claim.added)


def has_label(result: Result) -> bool:
    """Whether code has put a paragraph above a draft, to say why its check is incomplete."""
    return result.mode == "check" and result.status in ("partial", "search_unavailable")


def copy_of(result: Result) -> CheckedText:
    """What a writer takes away: an article without its findings, a draft without code's label."""
    if result.hindi_article:
        return text_of(result, "hindi_article")
    report = text_of(result, "report")
    if has_label(result):
        return report[report.text.find("\n\n") + 2 :]
    if result.research_report and result.research_report != result.report:
        return joined([report, text_of(result, "research_report")], "\n\n")
    return report


def wording(result: Result, claim: Claim) -> str:
    """The claim's Markdown."""
    if claim.field == "data":
        return claim.text
    text, (first, last) = result.texts[claim.field], claim.added or (claim.end, claim.end)
    return text[claim.start : first] + text[last : claim.end]
