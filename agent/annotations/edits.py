"""Replacing spans of a text, and following a position through the change."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def apply(text: str, edits: Iterable[Edit]) -> str:
    """The edits may not overlap. Insertions at one place keep their order."""
    pieces, position = [], 0
    for edit in sorted(edits, key=lambda edit: edit[:2]):
        pieces += [text[position : edit.start], edit.text]
        position = edit.end
    return "".join([*pieces, text[position:]])


class Shift:
    """Where the spans of a text stand after some edits. What is inserted at a span's end joins it."""

    def __init__(self, edits: Iterable[Edit]) -> None:
        self._edits = sorted(edits, key=lambda edit: edit[:2])
        self._growth = [0, *accumulate(len(edit.text) - (edit.end - edit.start) for edit in self._edits)]

    def start(self, position: int) -> int:
        before = bisect_right(self._edits, position, key=lambda edit: edit.end)
        if before < len(self._edits):
            position = min(position, self._edits[before].start)
        return position + self._growth[before]

    def end(self, position: int) -> int:
        before = bisect_left(self._edits, (position, position + 1), key=lambda edit: edit[:2])
        return max(position, self._edits[before - 1].end if before else 0) + self._growth[before]
