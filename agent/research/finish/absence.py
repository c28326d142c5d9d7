"""Telling "it is not there" from "we could not look", and saying which."""

from collections.abc import Collection
from dataclasses import replace

import regex

from agent.annotations.text import CheckedText, joined
from agent.research.context import Run
from agent.research.finish.answer import Answer
from agent.schema.result import CONFIRMED, Verdict
from tools.text.languages import language_tag, tag_by_script
from tools.text.links import link_to, source_link, web_links
from tools.text.plaintext import escape_markdown
from tools.text.words import fold
from tools.types import Document

# A product or model number, such as Zephyr-Q9: unlike a plain name it has no other spelling or translation.
_DESIGNATION = regex.compile(r"\b(?=[\w-]{1,40}\d)(\p{Lu}\p{L}+)(?:-[\p{L}\d]+)+\b")
# These make a phrase, as in "Top-10" or "Mid-2024", which a source may well word differently.
_PLAIN_WORD = regex.compile(
    "(?i)top|mid|pre|post|early|late|under|over|tier|phase|stage|type|class|grade|level|covid|fy"
    "|jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec"
)
_SEPARATORS = regex.compile(r"[\s\p{Pd}]+")
_LISTED_QUERIES = 8
_LEADS = 5


def unseen_designations(question: str, documents: list[Document]) -> list[str]:
    """The question's designations, if no document has any of them."""
    wanted = [found[0] for found in _DESIGNATION.finditer(question) if not _PLAIN_WORD.fullmatch(found[1])]
    seen = wanted and any(mentions(f"{held.url} {held.title} {held.text}", wanted) for held in documents)
    return [] if seen else wanted


def mentions(text: str, designations: list[str]) -> bool:
    squeezed = _squeezed(text)
    return any(_squeezed(name) in squeezed for name in designations)


def nothing_found(run: Run, written: CheckedText | None = None) -> Answer:
    """`written` is what the model said after NOT_FOUND. Only what was confirmed of it is shown."""
    failure = run.search_failure
    if failure and (not run.evidence.documents or all(run.searches.values())):
        report = (
            "Search is unavailable, so this could not be researched. That says nothing about the subject. "
            f"{escape_markdown(failure.message)}\n\n"
            "Try again in a few minutes, or add a back end to `GROUNDWIRE_SEARCH`."
        )
        return Answer.notice("search_unavailable", "search_unavailable", report)
    facts = _items(written, CONFIRMED) if written else []
    advice = "" if facts else " Check the spelling, add context, or loosen any filters."
    lines: list[CheckedText | str] = [f"I could not find this in the sources.{advice}"]
    lines += ["**What I did find**", joined(facts, "\n")] if facts else []
    leads: list[CheckedText | str] = [
        *(_items(written, {"analysis"}) if written else []),
        *_leads(run, written, facts),
    ]
    if leads:
        lines += ["**Where to look next**", joined(leads, "\n")]
    if (language_tag(run.request.language or "") or tag_by_script(run.subject) or "").startswith("hi"):
        lines.insert(0, "खोजे गए स्रोतों में इसकी जानकारी नहीं मिली।")
    if queries := list(run.searches)[:_LISTED_QUERIES]:
        # As code, so that an address in a query cannot become a link.
        lines.append("Searched for: " + ", ".join(f"`{query[:120].replace('`', ' ')}`" for query in queries))
    return Answer("not_found", "not_found", joined(lines, "\n\n"))


def _items(written: CheckedText, verdicts: Collection[Verdict]) -> list[CheckedText]:
    """A table's row or a heading would not stand alone in a list."""
    items = []
    for claim in written.claims:
        line_start = written.text[written.text.rfind("\n", 0, claim.start) + 1 :][:1]
        if claim.verdict in verdicts and line_start not in "|#":
            item = written[claim.start : claim.end]
            urls = tuple(each.source_url for each in claim.evidence)
            cited = (
                [f" ({link_to(urls[0])})"]
                if urls and not web_links(item.text) and "doc://" not in item.text
                else []
            )
            items.append(joined(["- ", replace(item, sources=urls), *cited]))
    return items


def _leads(run: Run, written: CheckedText | None, facts: list[CheckedText]) -> list[str]:
    """Pages that the model pointed to, and hits that could not be read."""
    # A claim's citation is no lead, and advice is listed with its own links.
    used = {claim.source_url for claim in written.claims} if written else set()
    used |= {url for fact in facts for url in fact.sources}
    pointed = [
        held
        for url in (written.sources if written else ())
        if url not in used
        for held in run.evidence.at(url)[:1]
    ]
    unread = [held for url in run.evidence.failures for held in run.evidence.at(url)[:1]]
    lines = {held.url: f"- {source_link(held)}" for held in pointed}
    lines |= {held.url: f"- {source_link(held)}, which could not be read" for held in unread}
    return list(lines.values())[:_LEADS]


def _squeezed(text: str) -> str:
    return "".join(_SEPARATORS.split(fold(text)))
