"""Finds links in Markdown, in every spelling, with their places in the text."""

import html
import unicodedata
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple
from urllib.parse import unquote

import regex

from tools.text.plaintext import escape_markdown
from tools.types import OWN_DOCUMENT_SCHEME, Document
from tools.urls import host, site

_LABEL = r"(?:[^\[\]\\\n]|\\.|\n(?!\n)|\[[^\[\]\n]{0,200}+\]){0,500}+"
_TARGET = r"(?:\\.|[^()\n]|\([^()\n]{0,200}+\)){0,4000}+"
_ADDRESS = r"(?:(?:https?|ftp|doc)://|(?<![\w@/.-])www\.)(?:[^\s<>()\[\]|`\"“”।॥，。]|\([^\s()]{0,200}+\))++"
_TITLE_CHARS = 200
_BARE = regex.compile(_ADDRESS, regex.IGNORECASE)
_NOTE = r"\^[\w-]{1,20}|\d{1,3}(?:\s?[,–-]\s?\d{1,3}){0,20}"
_RAISED = r"(?<=[.,;:!?)”\"]|\p{L}{3})[⁰¹²³⁴⁵⁶⁷⁸⁹]{1,3}"
_LINK = regex.compile(
    rf"""(?P<code>(?<!`)(?P<ticks>`{{1,3}}+)[^`\n]{{1,500}}+(?P=ticks)(?!`))|\\[\[\]!`\\]
    |(?P<bang>!)?\[(?P<label>{_LABEL})\]\(\s*+(?P<target>{_TARGET})\s*+\)
    |(?P<note>\[(?:{_NOTE})\](?!\[[^\W\d])|【[^【】\n]{{1,40}}】|{_RAISED})
    |(?P<bang>!)?\[(?P<label>(?![^\]\n]{{0,500}}://){_LABEL})\](?:\[(?P<key>[^\[\]\n]{{0,100}})\])?
    |(?P<tag></?(?:a|img)\b[^<>]{{0,2000}}+>)
    |<(?P<address>[a-z][\w+.-]{{1,20}}:[^\s<>]++)>|(?P<bare>{_ADDRESS})""",
    regex.VERBOSE | regex.IGNORECASE,
)
_DEFINITION = regex.compile(
    rf"(?im)^[ >]{{0,3}}(?:[-*] )?\[(?P<key>\^?\d{{1,3}}|\^[\w-]{{1,20}})\]:?"
    rf"[^\n]{{0,300}}?(?P<url>{_ADDRESS})[^\n]*\n?"
    r"|^[ >]{0,3}\[(?P<key>[^\[\]\n]{1,100})\]:\s{0,9}<?(?P<url>[^\s<>]*[:/.][^\s<>]+)>?"
    r"(?: +[\"'(][^\n]*)? *(?:\n|\Z)"
)
_LISTED = regex.compile(rf"(?im)^ {{0,3}}(?P<key>\d{{1,3}})[.)] [^\n]{{0,400}}?(?P<url>{_ADDRESS})")
_CITES_BY_NUMBER = regex.compile(rf"\[(?:{_NOTE})\](?![(:])|{_RAISED}")
_TITLE = regex.compile(r"""\s+["'].*""")
_HREF = regex.compile(r"""(?i)href\s*=\s*["']?([^\s"'>]+)""")
_SPECIAL = regex.compile(r"[\\`*_\[\]<>|$~&]")

Kind = Literal["inline", "reference", "bare", "note", "image", "tag", "code"]


class Link(NamedTuple):
    kind: Kind
    start: int
    end: int
    url: str = ""
    label: str = ""
    # The rest of a citation such as [1, 2].
    more: tuple[str, ...] = ()

    @property
    def urls(self) -> tuple[str, ...]:
        return (self.url, *self.more) if self.url else ()


def definitions(markdown: str) -> dict[str, str]:
    """What `[key]: url` lines, and numbered lists of references, define."""
    # A numbered list is one of references only if the text cites by number.
    listed = _LISTED.finditer(markdown) if _CITES_BY_NUMBER.search(markdown) else ()
    found = (*listed, *_DEFINITION.finditer(markdown))
    return {each["key"].lower().removeprefix("^"): _trimmed(each["url"]) for each in found}


def without_definitions(markdown: str) -> str:
    return str(_DEFINITION.sub("", markdown))


def is_definition(line: str) -> bool:
    return _DEFINITION.match(line) is not None


def find_links(text: str, defined: Mapping[str, str]) -> Iterator[Link]:
    position = 0
    while found := _LINK.search(text, position):
        link = _link(found, defined)
        # Brackets that make no link may still hold one.
        position = link.end if link else found.start() + 1 if found["label"] is not None else found.end()
        if link:
            yield link


def address_at(text: str, start: int, end: int) -> str:
    """The bare address that starts there, or nothing."""
    found = _BARE.match(text, start, end)
    return _trimmed(found[0]) if found else ""


def link_to(url: str, label: str = "") -> str:
    """A Markdown link that no character of the address can break out of."""
    label = label or escaped(source_name(url))
    unsafe = r"[\s<>|\"`\\\[\]]" if regex.fullmatch(r"(?:[^()]|\([^()]*\))*+", url) else r"[\s<>|\"`\\\[\]()]"
    target = regex.sub(unsafe, lambda found: "".join(f"%{byte:02X}" for byte in found[0].encode()), url)
    return f"[{label or 'source'}]({target})"


def source_name(url: str) -> str:
    """A site's host, or a file's name."""
    is_own = url.startswith(OWN_DOCUMENT_SCHEME)
    return unquote(url.removeprefix(OWN_DOCUMENT_SCHEME)) if is_own else host(url).removeprefix("www.")


def source_link(document: Document) -> str:
    """A link under the document's title. An address inside a title would read as a second link."""
    title = _BARE.sub("", document.title)
    if len(title) > _TITLE_CHARS:
        title = title[:_TITLE_CHARS].rsplit(" ", 1)[0] + "…"
    return link_to(document.url, escape_markdown(title) or escape_markdown(site(document.url)))


def web_links(markdown: str) -> list[str]:
    """The web addresses that a text links to, spells out or lists as references, in order."""
    links = find_links(markdown, definitions(markdown))
    return list(
        dict.fromkeys(url for link in links if link.kind != "image" for url in link.urls if host(url))
    )


def is_one_address(typed: str) -> bool:
    return regex.fullmatch(r"(?i)https?://\S+", typed) is not None


def escaped(text: str) -> str:
    return str(_SPECIAL.sub(r"\\\g<0>", " ".join(text.split())))


def _link(found: "regex.Match[str]", defined: Mapping[str, str]) -> Link | None:
    start, end = found.span()
    if found["code"]:
        return Link("code", start, end, label=found["code"].strip("`"))
    if found["target"] is not None:
        url = html.unescape(regex.sub(r"\\(?=\p{P})", "", _TITLE.sub("", found["target"]).strip("<> ")))
        return Link("image" if found["bang"] else "inline", start, end, url, found["label"])
    if found["note"]:
        url, *more = [defined[key] for key in _note_keys(found["note"]) if key in defined] or [""]
        # Raised digits are a citation only where a reference has that number.
        return Link("note", start, end, url, more=tuple(more)) if url or found["note"][0] in "[【" else None
    if found["label"] is not None:
        if url := defined.get((found["key"] or found["label"]).lower(), ""):
            return Link("image" if found["bang"] else "reference", start, end, url, found["label"])
        return None
    if found["tag"]:
        href = _HREF.search(found["tag"])
        return Link("image" if found["tag"][1] in "iI" else "tag", start, end, href[1] if href else "")
    if found["address"]:
        return Link("bare", start, end, found["address"])
    if found["bare"]:
        url = _trimmed(found["bare"])
        return Link("bare", start, start + len(url), f"https://{url}" if url[:4].lower() == "www." else url)
    return None


def _note_keys(note: str) -> Iterator[str]:
    for key in unicodedata.normalize("NFKC", note).strip("[]^【】").lower().split(","):
        span = regex.fullmatch(r" ?(\d{1,3}) ?[–-] ?(\d{1,3})", key)
        yield from map(str, range(int(span[1]), int(span[2]) + 1)[:20]) if span else [key.strip()]


def _trimmed(url: str) -> str:
    return url.rstrip(".,;:!?*_'’")
