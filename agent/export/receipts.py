"""Links that open a source at the passage a claim rests on."""

from collections.abc import Sequence
from urllib.parse import unquote

from agent.export.blocks import Span, plain, web_address
from agent.export.fragments import text_directive
from agent.schema.result import Claim
from tools.text.plaintext import one_line
from tools.types import OWN_DOCUMENT_SCHEME
from tools.urls import canonical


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


def place_of(claim: Claim) -> str | None:
    return claim.place or (f"page {claim.page}" if claim.page else None)


def own_document_name(url: str, place: str | None = None) -> str:
    name = one_line(unquote(url.removeprefix(OWN_DOCUMENT_SCHEME).partition("#")[0]))
    return f"{name}, {place}" if place else name


def point_at_passage(link: list[Span], claims: Sequence[Claim]) -> None:
    """Send a link to the passage of the nearest claim that rests on its page."""
    url = link[0].url or ""
    citing = [claim for claim in claims if _same_page(claim.source_url or "", url)]
    claim = next((claim for claim in citing if claim.passage), None)
    if url.startswith(OWN_DOCUMENT_SCHEME):
        _name_own_document(link, url, place_of(claim) if claim else None)
        return
    others = [
        passage_url(url, each.passage, each.page)
        for claim in claims
        for each in claim.evidence
        if _same_page(each.source_url, url)
    ]
    others += [
        passage_url(url, each.passage)
        for claim in claims
        for each in claim.disagreements
        if _same_page(each.source_url, url)
    ]
    receipt = receipt_url(claim) if claim else next(iter(others), None)
    for span in link:
        span.url = receipt or url


def _same_page(one: str, other: str) -> bool:
    return canonical(unquote(one)) == canonical(unquote(other))


def _name_own_document(link: list[Span], url: str, place: str | None) -> None:
    name = own_document_name(url, place)
    if plain(link) in (url, own_document_name(url), name):
        for span in link:
            span.text = ""
        link[0].text, link[0].italic = name, True
    else:
        link[-1].text += f" ({name})"
