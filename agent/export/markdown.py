"""Blocks as Markdown that is safe in any renderer."""

import re
from collections.abc import Callable
from itertools import groupby

from agent.export.blocks import (
    Bar,
    Block,
    Card,
    Chart,
    Code,
    Heading,
    Listing,
    Paragraph,
    Quote,
    Rule,
    Span,
    Table,
)
from tools.text.plaintext import escape_inline, escape_line_start

_CHART_CHARS = 30
_ENTITY = re.compile(r"&(?=#?\w{1,32};)")


def to_markdown(blocks: list[Block]) -> str:
    return "\n\n".join(filter(None, map(_block, blocks)))


def _block(block: Block) -> str:
    match block:
        case Paragraph():
            lines = filter(None, map(str.strip, _inline(block.spans).split("\n")))
            return "  \n".join(map(escape_line_start, lines))
        case Heading():
            return f"{'#' * block.level} {_unbroken(block.spans)}"
        case Code():
            fence = _fence(block.text, 3)
            return f"{fence}\n{block.text}\n{fence}"
        case Rule():
            return "***"
        case Table():
            rows = [[_unbroken(cell) for cell in row] for row in block.rows]
            rows.insert(1, ["---"] * len(rows[0]))
            return "\n".join(f"| {' | '.join(row)} |" for row in rows)
        case Chart():
            width = max(len(bar.label) for bar in block.bars)
            drawn = [f"{bar.label:{width}}  {_bar(bar)} {bar.shown}" for bar in block.bars]
            return _block(Code("\n".join([block.title, *drawn])))
        case Quote():
            return _prefixed(to_markdown(block.blocks), "> ", "> ")
        case Card():
            return to_markdown(block.blocks)
        case Listing():
            return "\n".join(_item(block, position) for position in range(len(block.items)))


def _bar(bar: Bar) -> str:
    length = max(bar.length > 0, round(bar.length * _CHART_CHARS))
    return "\u00a0" * round(bar.start * _CHART_CHARS) + "█" * length


def _item(listing: Listing, position: int) -> str:
    marker = "- " if listing.start is None else f"{listing.start + position}. "
    return _prefixed(to_markdown(listing.items[position]), marker, " " * len(marker))


def _prefixed(text: str, first: str, rest: str) -> str:
    return first + text.replace("\n", f"\n{rest}")


def _fence(code: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", code))])


def _unbroken(spans: list[Span]) -> str:
    return _inline(spans).replace("\n", " ").strip()


def _inline(spans: list[Span]) -> str:
    return _emphasised(spans, "~~", lambda span: span.deleted, _bold)


def _bold(spans: list[Span]) -> str:
    return _emphasised(spans, "**", lambda span: span.bold or span.flag or span.inserted, _italics)


def _italics(spans: list[Span]) -> str:
    return _emphasised(spans, "*", lambda span: span.italic, _links)


def _emphasised(
    spans: list[Span], mark: str, applies: Callable[[Span], bool], write: Callable[[list[Span]], str]
) -> str:
    written = ""
    for emphasised, run in groupby(spans, applies):
        text = write(list(run))
        core = text.strip()
        written += text.replace(core, f"{mark}{core}{mark}", 1) if emphasised and core else text
    return written


def _links(spans: list[Span]) -> str:
    written = ""
    for href, run in groupby(spans, lambda span: span.href):
        text = "".join(map(_text, run))
        if href:
            # "!" before a link would make it an image.
            written = f"{written[:-1]}\\!" if written.endswith("!") else written
            target = _ENTITY.sub("&amp;", href).replace("(", "\\(").replace(")", "\\)")
            text = f"[{text}]({target})"
        written += text
    return written


def _text(span: Span) -> str:
    # Renderers disagree about a pipe in a code span, and markup must not depend on who is right.
    if span.code and not re.search(r"[`|<\[\]\n]", span.text):
        return f"`{span.text}`"
    if span.flag and not span.href and span.text.startswith("[") and span.text.endswith("]"):
        return f"[{escape_inline(span.text[1:-1])}]"
    return escape_inline(span.text)
