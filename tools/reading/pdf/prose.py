"""Joining the lines that only a page's width broke, so that sentences are whole again."""

import re
from itertools import pairwise

import regex

from tools.reading.pdf.glyphs import BROKEN

_ITEM = re.compile(r"[•●▪◦‣–*-] |\(?\w{1,2}[.)] |\[\^\w+\]:")
_LOWER_CASE_WORD = regex.compile(r"(?<!\S)[\p{Ll}\p{Lo}]")
_OPEN_END = re.compile(r"(?:,| (?:a|an|and|at|by|for|from|in|is|of|on|or|than|the|to|was|with))$")
_SENTENCE_END = re.compile(r"[.!?:।。][\"”’)]?(?:\[\^\w+\])*$")


def reflow(lines: list[str]) -> str:
    if not lines:
        return ""
    full = 0.75 * sorted(map(len, lines))[len(lines) * 3 // 4]
    return lines[0] + "".join(_joint(line, after, full) + after for line, after in pairwise(lines))


def _joint(line: str, after: str, full: float) -> str:
    if line.endswith(BROKEN) or (re.search(r"\w[-–]$", line) and after[0].isalnum()):
        return ""
    if len(line) >= full and (_OPEN_END.search(line) or re.match(r"\d+, ", after)) and not _ITEM.match(after):
        return " "
    if _is_row(line) or _ITEM.match(after):
        return "\n"
    if _SENTENCE_END.search(line) and not after[0].islower():
        return "\n" if len(line) >= full else "\n\n"
    # Headings, and rows of names, fill a line too, but with few words in lower case.
    is_prose = len(line) >= max(full, 30) and len(_LOWER_CASE_WORD.findall(line)) > line.count(" ") / 4
    return " " if after[0].islower() or (is_prose and not _is_row(after)) else "\n"


def _is_row(line: str) -> bool:
    cells = line.split() or [""]
    figures = [any(map(str.isdigit, cell)) for cell in cells]
    return figures[-1] and 2 * sum(figures) >= len(cells)
