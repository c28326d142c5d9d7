"""Telling "it is not there" from "we could not look", and saying which."""

import regex

from agent.finish.answer import Answer
from agent.languages import language_tag, tag_by_script
from agent.plaintext import escape_markdown
from agent.run import Run
from tools.types import Document
from tools.words import fold

# A product or model number, such as Zephyr-Q9: unlike a plain name it has no other spelling or translation.
_DESIGNATION = regex.compile(r"\b(?=[\w-]{1,40}\d)(\p{Lu}\p{L}+)(?:-[\p{L}\d]+)+\b")
# These make a phrase, as in "Top-10" or "Mid-2024", which a source may well word differently.
_PLAIN_WORD = regex.compile(
    "(?i)top|mid|pre|post|early|late|under|over|tier|phase|stage|type|class|grade|level|covid|fy"
    "|jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec"
)
_SEPARATORS = regex.compile(r"[\s\p{Pd}]+")
_LISTED_QUERIES = 8


def unseen_designations(question: str, documents: list[Document]) -> list[str]:
    """The question's designations, if no document has any of them."""
    wanted = [found[0] for found in _DESIGNATION.finditer(question) if not _PLAIN_WORD.fullmatch(found[1])]
    seen = wanted and any(mentions(f"{held.url} {held.title} {held.text}", wanted) for held in documents)
    return [] if seen else wanted


def mentions(text: str, designations: list[str]) -> bool:
    squeezed = _squeezed(text)
    return any(_squeezed(name) in squeezed for name in designations)


def nothing_found(run: Run) -> Answer:
    failure = run.search_failure
    if failure and (not run.evidence.documents or all(run.searches.values())):
        report = (
            "Search is unavailable, so this could not be researched. That says nothing about the subject. "
            f"{escape_markdown(failure.message)}\n\n"
            "Try again in a few minutes, or add a back end to `GROUNDWIRE_SEARCH`."
        )
        return Answer("search_unavailable", "search_unavailable", report)
    lines = ["I could not find this in the sources. Check the spelling, add context, or loosen any filters."]
    if (language_tag(run.request.language or "") or tag_by_script(run.subject) or "").startswith("hi"):
        lines.insert(0, "खोजे गए स्रोतों में इसकी जानकारी नहीं मिली।")
    if queries := list(run.searches)[:_LISTED_QUERIES]:
        # As code, so that an address in a query cannot become a link.
        lines.append("Searched for: " + ", ".join(f"`{query[:120].replace('`', ' ')}`" for query in queries))
    return Answer("not_found", "not_found", "\n\n".join(lines))


def _squeezed(text: str) -> str:
    return "".join(_SEPARATORS.split(fold(text)))
