"""Takes out of a text what must not reach the reader, and what an earlier check put in."""

import html
from collections.abc import Callable, Iterator, Mapping

import regex

from agent.grounding.claims.blocks import is_reference_heading, parse_blocks
from agent.grounding.claims.statements import is_citation
from tools.text.links import Link, definitions, find_links, link_to, without_definitions

# The address to show for a link, or None if it has to go.
Resolver = Callable[[str], str | None]

_MARK = regex.compile(
    r"(?i) ?\\?\[(?:UNVERIFIED|CONTRADICTED|SOURCES DIFFER)\b"
    r"(?:[^\[\]\\\n]|\\[^\]\n]|\[(?:[^\[\]\\\n]|\\.)*+\]){0,2000}+\\?\]"
)
# Markdown takes any "[x]: y" for a link's definition, even inside a list or a quotation.
_ODD_DEFINITION = regex.compile(r"(?m)^[ \t>*+\d.)-]{0,80}+\[(?:[^\[\]\\]|\\.){1,999}+\]\K:")
_CONTROLS = regex.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufeff\ud800-\udfff]|(?<=\d)[\u200b\u2060]")
# Stands where something was removed, until the punctuation around it has been tidied.
GAP = "\x00"
_LEAD = r"(?:(?i:sources?|see|via|स्रोत):? ?)?"
_TIDYING = [
    (regex.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\x00(?:[ ,;]{0,3}\x00)++", GAP),
        (rf"\({_LEAD} ?\x00 ?\)|\[{_LEAD}\x00\]|\*\*\x00\*\*|(?i:sources?): ?\x00(?:\.(?=\s|$))?", GAP),
        (r"(?<=\()\x00[,;] ?|[,;] ?\x00(?=\)|\.?$|\.?\n)", ""),
        (r"(?m)^ {0,8}(?:[-*+]|\d{1,3}[.)])? ?\x00[ .]*+(?:\n|\Z)", ""),
        (r"(?m)(?<=^|\()\x00 ?| ?\x00(?=[\s.,;:!?)।]|$)|\x00", ""),
    )
]
_NEEDS_AN_OBJECT = regex.compile(r"(?i)\b(?:at|in|on|from|to|and|or|is|visit|open) $")
# A line break is how Markdown puts two lines in a cell.
_TAG = regex.compile(r"(?i)<(?!br ?/?>)(?=[a-z/!?])")
_ANCHOR = regex.compile(r"""(?i)<a\b[^<>]{0,200}?href=["']([^"'<>]++)[^<>]*+>([^<>\[\]]{1,500}+)</a>""")
_MOST_ROUNDS = 5


def clean(markdown: str, resolve: Resolver, *, draft: bool) -> str:
    text: str = _CONTROLS.sub("", markdown.replace("\r\n", "\n").replace("\r", "\n"))
    defined = definitions(text)
    # Taking one thing out can join its neighbours into another link or image.
    for _ in range(_MOST_ROUNDS):
        cleaned = "".join(
            part if is_code else _clean_prose(part, defined, resolve, draft) for part, is_code in _parts(text)
        )
        if cleaned == text:
            return text if draft else text.strip("\n").rstrip()
        text = cleaned
    return text.replace("[", "(").replace("://", ": ")


def tidy(text: str) -> str:
    if GAP in text:
        for pattern, replacement in _TIDYING:
            text = pattern.sub(replacement, text)
    return text


def _parts(text: str) -> Iterator[tuple[str, bool]]:
    position = 0
    for block in parse_blocks(text) if "```" in text or "~~~" in text else ():
        if block.kind == "code":
            yield text[position : block.start], False
            yield text[block.start : block.end], True
            position = block.end
    yield text[position:], False


def _clean_prose(text: str, defined: Mapping[str, str], resolve: Resolver, draft: bool) -> str:
    text = _ANCHOR.sub(lambda found: link_to(html.unescape(found[1]), found[2]), text) if draft else text
    text = _MARK.sub("", text if draft else _ODD_DEFINITION.sub(r"\\:", without_definitions(text)))
    pieces, position = [], 0
    for link in find_links(text, defined):
        written = text[link.start : link.end]
        kept = written if draft and _may_stay_in_draft(link) else _rewritten(link, text, resolve)
        pieces += [text[position : link.start], kept]
        position = link.end
    text = "".join([*pieces, text[position:]])
    # Whatever still looks like an image or a link is too odd to have been read, and must not render.
    return tidy(_defused(_without_dead_references(text) if GAP in text else text, defined))


def _may_stay_in_draft(link: Link) -> bool:
    is_script = link.url.lower().startswith(("javascript:", "data:", "vbscript:"))
    return link.kind not in ("image", "tag") and "![" not in link.label and not is_script


def _rewritten(link: Link, text: str, resolve: Resolver) -> str:
    written = text[link.start : link.end]
    if link.kind == "code":
        addresses = [inner.url for inner in find_links(link.label, {}) if inner.kind == "bare"]
        return written if all(map(resolve, addresses)) else _removed(link, text)
    if link.kind in ("image", "tag"):
        return GAP
    url = resolve(link.url) if link.url else None
    if link.kind == "note":
        kept = ", ".join(map(link_to, filter(None, map(resolve, link.urls))))
        return f"{GAP} ({kept})" if kept else GAP
    if link.kind == "bare":
        return _removed(link, text) if url is None else written if url == written else link_to(url)
    # A label can hold an image, or show an address other than the one it leads to.
    is_plain = not any(inner.kind != "code" for inner in find_links(link.label, {}))
    if url is None:
        return GAP if is_citation(link, text) else link.label + GAP
    is_note = link.label.strip("^ ").isdigit() and is_citation(link, text)
    return link_to(url, link.label if is_plain and not is_note else "")


def _removed(link: Link, text: str) -> str:
    """An address that is part of the sentence leaves a word in its place."""
    return "(link removed)" if _NEEDS_AN_OBJECT.search(text, max(0, link.start - 12), link.start) else GAP


def _without_dead_references(text: str) -> str:
    """In a list of sources, a title whose link has gone is an invented source, so its line goes too."""
    kept, in_references = [], False
    for line in text.split("\n"):
        if is_reference_heading(line) or line.startswith("#"):
            in_references = is_reference_heading(line)
        is_item = regex.match(r" *(?:[-*+]|\d+[.)]) ", line)
        if not (in_references and is_item and GAP in line and "://" not in line):
            kept.append(line)
    return "\n".join(kept)


def _defused(text: str, defined: Mapping[str, str]) -> str:
    pieces, position = [], 0
    for link in (*find_links(text, defined), Link("code", len(text), len(text))):
        between = text[position : link.start].replace("](", "] (").replace("![", "! [")
        between = _TAG.sub("&lt;", between)
        between += " " * (between.endswith("!") and link.kind in ("inline", "reference"))
        written = text[link.start : link.end]
        pieces += [
            between,
            written.replace(link.label, _TAG.sub("&lt;", link.label), 1) if link.kind != "code" else written,
        ]
        position = link.end
    return "".join(pieces)
