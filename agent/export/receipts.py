"""Links that open a source at the passage a claim rests on."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from urllib.parse import unquote

from agent.export.blocks import Block, Span, Table, leaves, plain, spans_in, web_address
from agent.export.fragments import text_directive
from agent.export.parse import parse
from agent.plaintext import one_line
from agent.result import Claim
from tools.sentences import sentence_spans
from tools.types import OWN_DOCUMENT_SCHEME
from tools.urls import canonical
from tools.words import words

# The share of a sentence's words that a claim must hold to be taken for that sentence.
_SAME_SENTENCE = 0.8
_DISAGREEMENT = re.compile(r"\[SOURCES DIFFER:[^\[\]]*\]")


def receipt_url(claim: Claim) -> str | None:
    """The claim's source, opened at its passage when it has one. None if no browser could open it."""
    return passage_url(claim.source_url or "", claim.passage, claim.page, is_snippet=claim.from_snippet)


def passage_url(
    url: str, passage: str | None, page: int | None = None, *, is_snippet: bool = False
) -> str | None:
    address = web_address(url)
    if address is None:
        return None
    base, _, fragment = address.partition("#")
    if page:
        return f"{base}#page={page}"
    directive = text_directive(passage or "", is_snippet=is_snippet)
    return f"{base}#{fragment.partition(':~:')[0]}:~:{directive}" if directive else address


def own_document_name(url: str, page: int | None = None) -> str:
    name = one_line(unquote(url.removeprefix(OWN_DOCUMENT_SCHEME).partition("#")[0]))
    return f"{name}, page {page}" if page else name


def blocks_with_receipts(markdown: str, claims: Sequence[Claim]) -> list[Block]:
    """The text, with each claim's link pointing at that claim's own passage."""
    blocks = parse(markdown)
    known = [(claim, words(claim.text)) for claim in claims]
    for leaf, _ in leaves(blocks):
        for sentences in _rows(leaf) if isinstance(leaf, Table) else [_sentences(spans_in(leaf))]:
            if any(sentence.links for sentence in sentences):
                _point_at_passages(sentences, known)
    return blocks


@dataclass
class _Sentence:
    # Outside links and flags: a link's label may or may not be part of the claim.
    words: list[str]
    links: list[list[Span]] = field(default_factory=list)
    # How many of the links stand before the first word.
    leading: int = 0


def _links(spans: list[Span]) -> Iterator[tuple[int, list[Span]]]:
    offset = 0
    for url, run in groupby(spans, lambda span: span.url):
        link = list(run)
        if url:
            yield offset, link
        offset += len(plain(link))


def _prose(spans: list[Span]) -> str:
    """The text with its links and marks blanked out, at the same offsets."""
    text = "".join("_" * len(span.text) if span.url or span.flag else span.text for span in spans)
    return _DISAGREEMENT.sub(lambda mark: "_" * len(mark[0]), text)


def _rows(table: Table) -> Iterator[list[_Sentence]]:
    for row in table.rows:
        links = [link for cell in row for _, link in _links(cell)]
        yield [_Sentence(words(" ".join(map(_prose, row))), links)]


def _sentences(spans: list[Span]) -> list[_Sentence]:
    prose, links = _prose(spans), list(_links(spans))
    sentences = []
    for start, end in sentence_spans(prose):
        inside = [(offset, link) for offset, link in links if start <= offset < end]
        leading = sum(not words(prose[start:offset]) for offset, _ in inside)
        sentences.append(_Sentence(words(prose[start:end]), [link for _, link in inside], leading))
    return sentences


def _point_at_passages(sentences: list[_Sentence], known: list[tuple[Claim, list[str]]]) -> None:
    # The claims that a link here would cover, nearest first.
    covered: list[Claim] = []
    is_cited = False
    for sentence in sentences:
        own = _claims_of(sentence, known)
        before = 0 if _opens_with_link(sentence, own) else sentence.leading
        for link in sentence.links[:before]:
            _point(link, covered or own)
        covered = own if before or is_cited else own + covered
        for link in sentence.links[before:]:
            _point(link, covered)
        is_cited = before < len(sentence.links)


def _claims_of(sentence: _Sentence, known: list[tuple[Claim, list[str]]]) -> list[Claim]:
    """The claims closest to the sentence: several, if it was written more than once."""
    said = set(sentence.words)
    scored = [
        ((len(shared), -len(held)), claim)
        for claim, held in known
        if (shared := said.intersection(held)) and len(shared) >= _SAME_SENTENCE * len(said)
    ]
    best = max((score for score, _ in scored), default=None)
    return [claim for score, claim in scored if score == best]


def _opens_with_link(sentence: _Sentence, own: list[Claim]) -> bool:
    """Whether a link before the first word is the sentence's subject, not the last one's citation."""
    label = words(plain(sentence.links[0])) if sentence.leading else []
    return any(words(claim.text)[: len(label)] == label != sentence.words[: len(label)] for claim in own)


def _point(link: list[Span], claims: list[Claim]) -> None:
    url = link[0].url or ""
    citing = [claim for claim in claims if _same_page(claim.source_url or "", url)]
    claim = next((claim for claim in citing if claim.passage), None)
    if url.startswith(OWN_DOCUMENT_SCHEME):
        _name_own_document(link, url, claim.page if claim else None)
        return
    others = (other for claim in claims for other in claim.disagreements if _same_page(other.source_url, url))
    receipt = receipt_url(claim) if claim else next((passage_url(url, one.passage) for one in others), None)
    for span in link:
        span.url = receipt or url


def _same_page(one: str, other: str) -> bool:
    return canonical(unquote(one)) == canonical(unquote(other))


def _name_own_document(link: list[Span], url: str, page: int | None) -> None:
    name = own_document_name(url, page)
    if plain(link) in (url, own_document_name(url), name):
        for span in link:
            span.text = ""
        link[0].text, link[0].italic = name, True
    else:
        link[-1].text += f" ({name})"
