"""A download as a PDF, set by Typst."""

import json
from functools import cache
from pathlib import Path
from typing import Any

import typst

from agent.export.blocks import Chart, Code, Heading, Leaf, Paragraph, Rule, Span, Table, leaves
from agent.export.document import Download

_HERE = Path(__file__).parent
# Typst refuses a longer address, and with it the whole document.
_MAX_LINK_LENGTH = 8000


def to_pdf(download: Download) -> bytes:
    blocks = [_leaf(leaf) | vars(place) for leaf, place in leaves(download.blocks)]
    # The text goes in as data, so nothing in it is ever read as Typst markup.
    inputs = {"download": json.dumps({"title": download.title, "blocks": blocks})}
    return typst.compile((_HERE / "page.typ").read_bytes(), font_paths=_fonts(), sys_inputs=inputs)


@cache
def _fonts() -> typst.Fonts:
    """Typst's own fonts, our Devanagari, and the system's for every other script."""
    return typst.Fonts(font_paths=[_HERE / "fonts"])


def _leaf(leaf: Leaf) -> dict[str, Any]:
    match leaf:
        case Paragraph():
            return {"kind": leaf.role, "spans": _spans(leaf.spans)}
        case Heading():
            return {"kind": "heading", "level": leaf.level, "spans": _spans(leaf.spans)}
        case Code():
            return {"kind": "code", "text": leaf.text}
        case Rule():
            return {"kind": "rule"}
        case Chart():
            return {"kind": "chart", "title": leaf.title, "bars": list(map(vars, leaf.bars))}
        case Table():
            return {"kind": "table", "rows": [[_spans(cell) for cell in row] for row in leaf.rows]}


def _spans(spans: list[Span]) -> list[dict[str, Any]]:
    return [vars(span) | {"url": _target(span.href)} for span in spans]


def _target(href: str | None) -> str | None:
    spellings = (href, href.partition("#")[0]) if href else ()
    return next((address for address in spellings if len(address) <= _MAX_LINK_LENGTH), None)
