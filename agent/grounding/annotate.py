"""From examined cases to a checked text: claims with their evidence, and links to what confirmed them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta

import regex

from agent.annotations.edits import Edit
from agent.annotations.text import CheckedText
from agent.grounding.cases import Case, Examination, Excerpt
from agent.grounding.claims.statement import Statement
from agent.grounding.claims.statements import is_citation
from agent.grounding.values.quotations import Letters
from agent.grounding.verdict import Decision, decide, scored
from agent.schema.evidence import ORIGINAL_URL
from agent.schema.result import CONFIRMED, Claim, Disagreement, Passage
from tools.text.links import Link, definitions, find_links, link_to
from tools.text.reprints import is_reprint
from tools.types import Document
from tools.urls import canonical, site

_OLD = timedelta(days=730)
_PRESENT = regex.compile(r"(?i)\b(?:is|are|has|have|now|currently|today|remains?|still)\b|\b(?:है|हैं)\b")
_PAST = regex.compile(r"(?i)\b(?:was|were|had|did|said|\w{3,}ed|(?:in|of) (?:\w+ )?\d{4}|थ[ाीे])\b")
_PAGES = regex.compile(r"(?i)\b(?:pp?\.|pages?) ?(\d+(?: ?[-–,] ?\d+)*)")


def annotate(examination: Examination) -> CheckedText:
    decisions = [decide(case, examination) for case in examination.cases]
    claims = [
        _claim(number, *pair, examination)
        for number, pair in enumerate(zip(examination.cases, decisions, strict=True))
    ]
    edits = [
        list(_link_edits(case.statement, claim, examination))
        for case, claim in zip(examination.cases, claims, strict=True)
    ]
    checked = CheckedText(examination.text, tuple(claims)).edited(edit for own in edits for edit in own)
    with_links = tuple(
        _with_added(claim, own, checked.text) for claim, own in zip(checked.claims, edits, strict=True)
    )
    return replace(checked, claims=with_links, sources=tuple(_sources(checked, examination)))


def _claim(number: int, case: Case, decision: Decision, examination: Examination) -> Claim:
    statement, signals, documents = case.statement, case.signals, examination.documents
    is_confirmed = decision.verdict in CONFIRMED
    evidence = [_passage(excerpt, examination) for excerpt in decision.evidence]
    rests_on = [documents[excerpt.document] for excerpt in decision.evidence]
    independent = _independent(case, decision, documents) if is_confirmed else 0
    rivals = [*signals.rivals, *(case.ruling.rivals if case.ruling else ())] if is_confirmed else []
    others = {documents[rival.passage.document].url: rival for rival in rivals}
    cited_url = documents[signals.cited[0]].url if signals.cited else None
    return Claim(
        id=str(number),
        start=statement.start,
        end=statement.end,
        text=statement.text,
        verdict=decision.verdict,
        checked_by=decision.by,
        reason=decision.reason,
        fault=_fault(decision.words, statement, examination.text),
        score=scored(case, decision),
        evidence=evidence,
        **(evidence[0].model_dump() if evidence else {"source_url": cited_url}),
        from_snippet=bool(rests_on) and rests_on[0].is_snippet,
        independent_sources=independent,
        disagreements=[
            Disagreement(figure=rival.figure, source_url=url, passage=examination.quoted(rival.passage))
            for url, rival in others.items()
            if url not in (each.source_url for each in evidence)
        ],
        notes=list(_notes(statement, rests_on, independent, evidence, examination)) if is_confirmed else [],
    )


def _passage(excerpt: Excerpt, examination: Examination) -> Passage:
    document = examination.documents[excerpt.document]
    return Passage(
        source_url=document.url,
        passage=examination.quoted(excerpt),
        page=document.page_at(excerpt.start),
        place=document.place_at(excerpt.start),
    )


def _fault(words: str, statement: Statement, text: str) -> tuple[int, int] | None:
    if not words:
        return None
    written = text[statement.start : statement.end]
    for link in statement.links:
        # An address may happen to hold the same digits.
        start, end = (
            link.start - statement.start + (len(link.label) + 1 if link.label else 0),
            link.end - statement.start,
        )
        written = written[: max(0, start)] + " " * len(written[max(0, start) : end]) + written[max(0, end) :]
    exact = re.search(rf"(?<![\w.,]){re.escape(words)}(?!\w|[.,]\d)", written)
    spans = [exact.span()] if exact else Letters(written).find(words)
    return (statement.start + spans[0][0], statement.start + spans[-1][1]) if spans else None


def _independent(case: Case, decision: Decision, documents: Sequence[Document]) -> int:
    """Pages of one site, and reprints, count once. The article being worked on does not count."""
    backers = [
        *(case.ruling.backers if case.ruling else ()),
        *(each.document for each in case.signals.verbatim),
    ]
    quoted = [each.document for each in decision.evidence if documents[each.document].url != ORIGINAL_URL]
    counted: list[Document] = []
    for document in (documents[number] for number in dict.fromkeys([*quoted[:1], *backers])):
        is_new = not any(
            site(document.url) == site(other.url) or is_reprint(document.text, other.text)
            for other in counted
        )
        counted += [document] if is_new and document.url != ORIGINAL_URL else []
    return len(counted)


def _notes(
    statement: Statement,
    rests_on: Sequence[Document],
    independent: int,
    evidence: Sequence[Passage],
    examination: Examination,
) -> Iterator[str]:
    if all(document.url == ORIGINAL_URL for document in rests_on):
        yield "Rests on the original article alone."
    elif independent == 1 and len({site(document.url) for document in rests_on}) == 1:
        yield "Rests on one source."
    if all(document.is_snippet and not document.is_abstract for document in rests_on):
        yield "Rests on a search snippet alone."
    published = [document.published for document in rests_on if document.published]
    is_old = (
        len(published) == len(rests_on) and published and examination.setting.today - max(published) > _OLD
    )
    if is_old and (_PRESENT.search(statement.text) or not (statement.cells or _PAST.search(statement.text))):
        yield f"Speaks of the present, but its source dates from {max(published).year}."
    if examination.setting.is_draft:
        for _, pages in _wrong_pages(statement, evidence):
            yield f"The passage is on {pages}, not on the page cited."
        if statement.links and {canonical(each.source_url) for each in evidence}.isdisjoint(
            _addresses(statement, examination)
        ):
            yield "Its own link does not say this; another source does."


def _wrong_pages(statement: Statement, evidence: Sequence[Passage]) -> Iterator[tuple[Link, str]]:
    """Links whose label, such as "p. 11", names none of the pages that the passages are on."""
    for link in statement.links:
        named = _PAGES.search(link.label)
        places = [
            each for each in evidence if each.page and canonical(each.source_url) == canonical(link.url)
        ]
        if named and places:
            ranges = [[int(end) for end in regex.findall(r"\d{1,6}", part)] for part in named[1].split(",")]
            # A journal's printed page numbers are right too.
            numbers = {
                int(number)
                for each in places
                for number in regex.findall(r"\d+", f"{each.page} {each.place}")
            }
            if not any(ends[0] <= number <= ends[-1] for ends in ranges for number in numbers):
                pages = sorted({each.page or 0 for each in places})
                yield link, f"{'pp.' if len(pages) > 1 else 'p.'} {', '.join(map(str, pages))}"


def _addresses(statement: Statement, examination: Examination) -> set[str]:
    return {canonical(held.url) for url in statement.urls for held in examination.evidence.at(url)}


def _link_edits(statement: Statement, claim: Claim, examination: Examination) -> Iterator[Edit]:
    """A link is added only to a passage that was confirmed, and never to a heading."""
    if claim.verdict not in CONFIRMED or statement.is_heading:
        return
    urls = list(dict.fromkeys(each.source_url for each in claim.evidence))
    cited = _addresses(statement, examination)
    # A link of its own ends the cover that a sentence had from its paragraph's.
    added = [url for url in urls if canonical(url) not in cited or not statement.links]
    if cited.issuperset(map(canonical, urls)):
        added = []
    if not examination.setting.is_draft:
        for link, pages in _wrong_pages(statement, claim.evidence):
            yield Edit(link.start, link.end, link_to(link.url, _PAGES.sub(pages, link.label, 1)))
        if statement.links and cited.isdisjoint(map(canonical, urls)):
            # The writer named the wrong page, so its link gives way to the right one.
            for link in statement.links:
                label = "" if is_citation(link, examination.text) else link.label
                yield Edit(link.start, link.end, link_to(urls[0], label))
            added = urls[1:]
    if added:
        yield Edit(statement.link_at, statement.link_at, f" ({', '.join(map(link_to, added))})")


def _with_added(claim: Claim, edits: Sequence[Edit], text: str) -> Claim:
    if not edits or edits[-1].start != edits[-1].end:
        return claim
    start = text.rfind(edits[-1].text, claim.start, claim.end)
    return claim.model_copy(update={"added": (start, start + len(edits[-1].text))})


def _sources(checked: CheckedText, examination: Examination) -> list[str]:
    """The retrieved documents that the text cites or rests on, in order."""
    linked = [url for link in find_links(checked.marked, definitions(checked.text)) for url in link.urls]
    confirming = [
        each.source_url for claim in checked.claims if claim.verdict in CONFIRMED for each in claim.evidence
    ]
    copies = {examination.documents[number].url for number in examination.excluded}
    held = (
        document.url
        for url in dict.fromkeys([*linked, *confirming])
        for document in examination.evidence.at(url)[:1]
    )
    return [url for url in dict.fromkeys(held) if url not in copies]
