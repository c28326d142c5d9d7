"""Finds links in Markdown, in every spelling, with their places in the text."""

import html
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple
from urllib.parse import unquote

import regex

from tools.types import OWN_DOCUMENT_SCHEME
from tools.urls import host

_LABEL = r"(?:[^\[\]\\\n]|\\.|\n(?!\n)|\[[^\[\]\n]{0,200}+\]){0,500}+"
_TARGET = r"(?:[^()\n]|\([^()\n]{0,200}+\)){0,4000}+"
_ADDRESS = r"(?:(?:https?|ftp|doc)://|(?<![\w@/.-])www\.)(?:[^\s<>()\[\]|`\"“”।，。]|\([^\s()]{0,200}+\))++"
_NOTE = r"\^[\w-]{1,20}|\d{1,3}(?:\s?[,–-]\s?\d{1,3}){0,20}"
_LINK = regex.compile(
    rf"""(?P<code>(?<!`)(?P<ticks>`{{1,3}}+)[^`\n]{{1,500}}+(?P=ticks)(?!`))|\\[\[\]!`\\]
    |(?P<bang>!)?\[(?P<label>{_LABEL})\]\(\s*+(?P<target>{_TARGET})\s*+\)
    |(?P<note>\[(?:{_NOTE})\](?!\[[^\W\d])|【[^【】\n]{{1,40}}】)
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


def definitions(markdown: str) -> dict[str, str]:
    """What `[key]: url` lines, and numbered lists of references, define."""
    return {found["key"].lower(): _trimmed(found["url"]) for found in _DEFINITION.finditer(markdown)}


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


def link_to(url: str, label: str = "") -> str:
    """A Markdown link that no character of the address can break out of."""
    own = unquote(url.removeprefix(OWN_DOCUMENT_SCHEME))
    label = label or escaped(own if url.startswith(OWN_DOCUMENT_SCHEME) else host(url).removeprefix("www."))
    unsafe = r"[\s<>|\"`\\\[\]]" if regex.fullmatch(r"(?:[^()]|\([^()]*\))*+", url) else r"[\s<>|\"`\\\[\]()]"
    target = regex.sub(unsafe, lambda found: "".join(f"%{byte:02X}" for byte in found[0].encode()), url)
    return f"[{label or 'source'}]({target})"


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
        return Link("note", start, end, defined.get(found["note"][1:-1].lower(), ""))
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


def _trimmed(url: str) -> str:
    return url.rstrip(".,;:!?*_'’")
