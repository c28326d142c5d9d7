"""Telling "it is not there" from "we could not look", and saying which."""

import regex

from agent.finish.answer import Answer
from agent.languages import language_tag, tag_by_script
from agent.plaintext import escape_markdown
from agent.run import Run
from tools.types import Document
from tools.words import fold

# A product or model number, such as Zephyr-Q9: unlike a plain name it has no other spelling or translation.
_DESIGNATION = regex.compile(r"\b(?=[\w-]*\d)\p{Lu}[\p{L}\d]*(?:-[\p{L}\d]+)+\b")
_SEPARATORS = regex.compile(r"[\s\p{Pd}]+")
_LISTED_QUERIES = 8


def names_something_unseen(question: str, documents: list[Document]) -> bool:
    """Whether the question's only designations are in none of the documents."""
    wanted = [_squeezed(found) for found in _DESIGNATION.findall(question)]
    texts = (_squeezed(f"{document.title} {document.text}") for document in documents)
    return bool(wanted) and not any(name in text for text in texts for name in wanted)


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
