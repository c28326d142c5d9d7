"""A checked text as blocks: its marks drawn, and each link pointing at its claim's own passage."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, groupby

from agent.annotations.edits import Edit
from agent.annotations.marks import mark_of, marked
from agent.annotations.text import CheckedText
from agent.export.blocks import Block, Code, Heading, Paragraph, Span, Table, leaves, spans_in
from agent.export.parse import parse
from agent.export.receipts import point_at_passage
from agent.schema.result import FLAGGED, Claim

# Markdown keeps no offsets, so a pin carries each claim's end through the parser. These are non-characters.
_OPEN, _CLOSE = "\ufdd0", "\ufdd1"
_PIN = re.compile(rf" ?{_OPEN}(\d+){_CLOSE}")
# Each of these switches a style of a span on, and then off again.
_OURS, DELETED, INSERTED = "\ufdd2", "\ufdd3", "\ufdd4"
_SWITCH = re.compile(f"( ?{_OURS}|[{DELETED}{INSERTED}])")


def between(switch: str, markdown: str) -> str:
    return f"{switch}{markdown}{switch}" if markdown else ""


def blocks_of(checked: CheckedText, *, has_changes: bool = False) -> list[Block]:
    reserved = _OPEN + _OURS + ("" if has_changes else DELETED + INSERTED)
    checked = replace(checked, text=re.sub(f"[{reserved}]", "\ufffd", checked.text))
    # An added link begins with a space, which stays next to the emphasis that may close before it.
    added = [claim.added for claim in checked.claims if claim.added]
    checked = checked.edited(Edit(at, at, _OURS) for start, end in added for at in (start + 1, end))
    text, claims, numbers = checked.text, [claim for claim in checked.claims if claim.end], count()
    blocks = parse(marked(text, claims, lambda _: f"{_OPEN}{next(numbers)}{_CLOSE}"))
    for leaf, _ in leaves(blocks):
        match leaf:
            case Code():
                leaf.text = _PIN.sub(lambda pin: f" {mark_of(claims[int(pin[1])])}".rstrip(), leaf.text)
                leaf.text = _SWITCH.sub(lambda switch: switch[0][:-1], leaf.text)
            case Paragraph() | Heading():
                _resolve([leaf.spans], claims)
            case Table():
                for row in leaf.rows:
                    _resolve(row, claims)
    return blocks


def _resolve(cells: list[list[Span]], claims: Sequence[Claim]) -> None:
    """Replace the pins of one paragraph or row. A link also covers the uncited claims before it."""
    links: list[list[Span]] = []
    uncited: list[Claim] = []
    for cell in cells:
        cell[:] = _switched(cell)
        resolved: list[Span] = []
        for url, group in groupby(cell, lambda span: span.url):
            spans = list(group)
            if url:
                links.append(spans)
            for span in spans:
                span.text, *rest = _PIN.split(span.text)
                resolved.append(span)
                for number, following in zip(rest[::2], rest[1::2], strict=True):
                    claim = claims[int(number)]
                    resolved += [*_mark(claim, span), replace(span, text=following)]
                    uncited.insert(0, claim)
                    for link in links:
                        point_at_passage(link, uncited)
                    links, uncited = [], [] if links else uncited
        cell[:] = [span for span in resolved if span.text]
    for link in links:
        point_at_passage(link, uncited)


def _switched(spans: list[Span]) -> Iterator[Span]:
    on: set[str] = set()
    for span in spans:
        for piece in _SWITCH.split(span.text):
            if _SWITCH.fullmatch(piece):
                on ^= {piece[-1]}
                piece = piece[:-1]
            if piece:
                yield replace(
                    span, text=piece, ours=_OURS in on, deleted=DELETED in on, inserted=INSERTED in on
                )


def _mark(claim: Claim, beside: Span) -> list[Span]:
    if not (mark := mark_of(claim)):
        return []
    space = replace(beside, text=" ", url=None)
    if claim.verdict in FLAGGED:
        return [space, replace(space, text=mark, flag=True)]
    spans = [span for leaf, _ in leaves(parse(mark)) for span in spans_in(leaf)]
    for span in spans:
        if span.url:
            point_at_passage([span], [claim])
    return [space, *spans]
