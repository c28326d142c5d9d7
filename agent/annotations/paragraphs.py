"""Cutting Markdown into the pieces that are shown one at a time: paragraphs, tables and list items."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from agent.annotations.text import CheckedText

_LINE = re.compile(r".*\n|.+")
_ITEM = re.compile(r"(?:[-*+]|\d{1,9}[.)]) ")
_ENDS_LINE = re.compile(r"[^\S\n]*(?:\n|\Z)")
_FENCE = re.compile(r"\s*(`{3,}(?!.*`)|~{3,})")


def paragraphs_of(checked: CheckedText) -> list[CheckedText]:
    text = checked.text
    pieces = ((start, text[start:end].rstrip()) for start, end in pairwise([0, *_starts(text), len(text)]))
    return [checked[start : start + len(piece)] for start, piece in pieces if piece]


def extends(text: str, beginning: str) -> bool:
    """Whether it has all the paragraphs of `beginning`, whole."""
    return not beginning or (text.startswith(beginning) and bool(_ENDS_LINE.match(text, len(beginning))))


def is_item(paragraph: str) -> bool:
    return _ITEM.match(paragraph) is not None


def finished_part(markdown: str) -> str:
    """Of a text that is still being written."""
    return markdown[: max(_starts(markdown), default=0)].rstrip()


def gap_between(before: str, after: str) -> str:
    return "\n" if is_item(before) and is_item(after) else "\n\n"


def rejoined(paragraphs: Sequence[str]) -> str:
    text, before = "", ""
    for paragraph in filter(None, paragraphs):
        text += gap_between(before, paragraph) * bool(before) + paragraph
        before = paragraph
    return text


def _starts(markdown: str) -> Iterator[int]:
    fence, in_item, follows_blank = "", False, False
    for found in _LINE.finditer(markdown):
        line = found[0]
        is_blank = line.isspace() and line.endswith("\n")
        if not fence and is_blank and not in_item:
            yield found.end()
        elif not fence and (is_item(line) or (follows_blank and in_item and not line[0].isspace())):
            # An item goes on, even after a blank line, for as long as its lines are indented.
            in_item = is_item(line)
            yield found.start()
        if marks := _FENCE.match(line):
            fence = "" if fence and marks[1].startswith(fence) else fence or marks[1]
        follows_blank = is_blank
