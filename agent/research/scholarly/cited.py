"""Which papers a result cites, and which claim cites which."""

import re
from dataclasses import dataclass, field

from agent.schema.evidence import Evidence
from agent.schema.result import Claim, Result
from tools.scholar.dois import ARXIV_PREFIX, doi_in_url, doi_of_page, mentions
from tools.scholar.papers import Standing, combined
from tools.scholar.references import Reference, references
from tools.text.links import definitions, find_links, web_links
from tools.types import Document, Paper
from tools.urls import canonical

_OPENING_CHARS = 1_000
_LEAST_TITLE_LETTERS = 15
_NUMBERS = re.compile(r"\[\^?(\d{1,3}(?:\s?[,–-]\s?\d{1,3}){0,20})\]")
_RANGE = re.compile(r"(\d+)(?:\s?[–-]\s?(\d+))?")


@dataclass(frozen=True)
class Cited:
    doi: str | None
    # What the run's own documents say of it, best first.
    known: tuple[Paper, ...] = ()
    # Where a draft gives the DOI itself.
    reference: Reference | None = None
    # The start of a PDF whose DOI is only a guess, until the DOI's title is found there.
    opening: str | None = None


@dataclass
class CitedPapers:
    result: Result
    evidence: Evidence
    original: Document | None
    is_draft: bool
    standings: dict[str, Standing] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._at: dict[str, Cited | None] = {}
        self._held: dict[str, list[Document]] = {}
        self._full_texts: dict[str, Paper] = {}
        for held in sorted(self.evidence.documents, key=lambda held: held.is_snippet):
            for key in {canonical(url) for url in (held.url, *held.aliases)}:
                self._held.setdefault(key, []).append(held)
            if held.paper and held.paper.full_text_url:
                self._full_texts[canonical(held.paper.full_text_url)] = held.paper
        self._defined = {name: definitions(text) for name, text in self.result.texts.items()}
        draft = self.original.text if self.original and self.is_draft else ""
        self._references = [Cited(each.doi, reference=each) for each in references(draft)]
        linked = filter(None, map(self.at, [*self.result.sources, *web_links(draft)]))
        by_claims = (cited for claim in self.result.claims for cited in self.of_claim(claim))
        self.cited = list(dict.fromkeys([*by_claims, *linked, *self._references]))
        self.dois = list(dict.fromkeys(cited.doi for cited in self.cited if cited.doi))

    def documents_at(self, url: str) -> list[Document]:
        """Whole pages first."""
        return self._held.get(canonical(url), [])

    def at(self, url: str) -> Cited | None:
        """The paper at an address, even one that could not be read."""
        if url not in self._at:
            held = self.documents_at(url)
            keys = map(canonical, (url, *(alias for each in held for alias in each.aliases)))
            # A search gave this address as a paper's full text, and a PDF has no metadata to say so.
            known = [self._full_texts[key] for key in keys if key in self._full_texts]
            known += [each.paper for each in held if each.paper]
            dois = [*map(doi_of_page, held), *(paper.doi for paper in known), doi_in_url(url)]
            doi = next(filter(None, dois), None)
            self._at[url] = Cited(doi, tuple(known)) if doi or known else _by_first_page(held)
        return self._at[url]

    def of_claim(self, claim: Claim) -> list[Cited]:
        field = "report" if claim.field == "data" else claim.field
        written = self.result.texts.get(field, "")[claim.start : claim.end]
        urls = [url for url, _ in passages_of(claim)]
        urls += [link.url for link in find_links(written, self._defined.get(field, {}))]
        dois, numbers = {mention.doi for mention in mentions(written)}, _numbers(written)
        linked = list(filter(None, map(self.at, filter(None, urls))))
        dois |= {cited.doi for cited in linked if cited.doi}
        listed = [
            cited
            for cited in self._references
            if (entry := cited.reference)
            and (entry.doi in dois or entry.number in numbers or entry.is_cited_by_name_in(written))
        ]
        return list(dict.fromkeys([*linked, *listed]))

    def standing(self, cited: Cited) -> Standing:
        found = self.standings.get(cited.doi or "", Standing())
        is_sure = cited.opening is None or (found.paper and _has_title(cited.opening, found.paper.title))
        return found if is_sure else Standing()

    def paper(self, cited: Cited) -> Paper:
        standing = self.standing(cited)
        if cited.opening is not None and standing.paper is None:
            return Paper()
        bare = Paper(doi=cited.doi, is_preprint=(cited.doi or "").startswith(ARXIV_PREFIX))
        paper = combined(*filter(None, [standing.paper]), *cited.known, bare)
        # A search result can show a retraction, but only a look-up can clear a paper.
        retracted = paper.retracted or (standing.paper.retracted if standing.paper else None)
        return paper.model_copy(update={"doi": cited.doi, "retracted": retracted})


def _by_first_page(held: list[Document]) -> Cited | None:
    """A paper's PDF prints its DOI on its first page, where another PDF may print one that it cites."""
    for page in (each for each in held if each.page_starts):
        first = page.text[: (*page.page_starts[1:], len(page.text))[0]]
        if mention := next(mentions(first), None):
            return Cited(mention.doi, opening=first[:_OPENING_CHARS])
    return None


def _has_title(text: str, title: str) -> bool:
    """Without spaces or case, as a PDF breaks lines anywhere; and without a prefix or a subtitle."""
    longest = max(title.split(": "), key=len)
    letters, wanted = ("".join(filter(str.isalnum, each.casefold())) for each in (text, longest))
    return len(wanted) >= _LEAST_TITLE_LETTERS and wanted in letters


def passages_of(claim: Claim) -> list[tuple[str | None, str | None]]:
    """Each source that a claim rests on, with its passage."""
    return [(claim.source_url, claim.passage), *((each.source_url, each.passage) for each in claim.evidence)]


def _numbers(written: str) -> set[str]:
    """Such as 2, 4, 5 and 6 for "[2, 4-6]"."""
    return {
        str(number)
        for citation in _NUMBERS.findall(written)
        for first, last in _RANGE.findall(citation)
        for number in range(int(first), int(last or first) + 1)
    }
