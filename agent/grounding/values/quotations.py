"""Quoted words, and finding them in a text."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise

import regex

from tools.text.negation import NEGATION
from tools.text.words import fold, words

QUOTATION = regex.compile(
    r"""(?x)„([^„“”]{1,900})[“”]|“([^“”]{1,900})”|«([^«»]{1,900})»|»(\w[^«»]{0,900})«|「([^「」]{1,900})」
    |(?<!\d)"([^"]{1,900})"
    |(?<![\w'’])['‘](?=[\p{L}\[])((?:[^'‘’]|\b['’]\b){1,900}+)(?<!\s)['’]"""
)
_OMISSION = regex.compile(r"\.(?:\s?\.){2,}|…|\[[^\]]*\]")
# A source's own footnote marks are no part of its wording. Where no spaces part words, any letter may.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
_RUN = regex.compile(
    rf"\[\^?\d{{1,3}}\](*SKIP)(*FAIL)|[{_UNSPACED}]|\p{{N}}+|(?:[^\P{{L}}{_UNSPACED}]\p{{M}}*)+"
)
_INSIDE_A_WORD = regex.compile(r"\w\[|\]\w")
_MOST_TRIES = 200
_SHORT_GAP = 30


def quotations(text: str) -> list[str]:
    return [
        quoted for found in QUOTATION.finditer(text) if words(quoted := next(filter(None, found.groups())))
    ]


def is_speech(quoted: str) -> bool:
    """A word or two in quotation marks is more often a term or a nickname."""
    return len(words(quoted)) >= 3


def drops_a_denial(quoted: str, text: str, spans: Sequence[tuple[int, int]]) -> bool:
    """Whether an omission leaves out a "not", and little else."""
    gaps = (text[end:start] for (_, end), (start, _) in pairwise(spans))
    return any(len(gap) < _SHORT_GAP and NEGATION.search(gap) for gap in gaps) and not NEGATION.search(quoted)


class Letters:
    """A text's letters and digits alone, so that case, punctuation, markup and line ends hide no match."""

    def __init__(self, text: str) -> None:
        self._starts, self._ends, self._offsets = array("l"), array("l"), array("l")
        pieces, length = [], 0
        for run in _RUN.finditer(text):
            pieces.append(fold(run[0]))
            self._starts.append(run.start())
            self._ends.append(run.end())
            self._offsets.append(length)
            length += len(pieces[-1])
        self._letters = "".join(pieces)

    def find(self, quoted: str, start: int = 0) -> list[tuple[int, int]]:
        """Where each piece between the omissions stands, from `start` on. Empty unless all do, in order."""
        # Square brackets may be the source's own, or mark what the quoter changed.
        whole_words = _INSIDE_A_WORD.search(quoted) is None
        return self._find([quoted], start, True) or self._find(_OMISSION.split(quoted), start, whole_words)

    def _find(self, pieces: list[str], start: int, whole_words: bool) -> list[tuple[int, int]]:
        first = bisect_left(self._starts, start)
        position = self._offsets[first] if first < len(self._offsets) else len(self._letters)
        spans = []
        for piece in pieces:
            if wanted := "".join(map(fold, _RUN.findall(piece))):
                if (found := self._place(wanted, position, whole_words)) < 0:
                    return []
                position = found + len(wanted)
                first, last = (bisect_right(self._offsets, at) - 1 for at in (found, position - 1))
                spans.append((self._starts[first], self._ends[last]))
        return spans

    def _place(self, wanted: str, position: int, whole_words: bool) -> int:
        """ "Fair to all" is not found in "unfair to all"."""
        for _ in range(_MOST_TRIES):
            found = self._letters.find(wanted, position)
            if found < 0 or not whole_words or (self._is_edge(found) and self._is_edge(found + len(wanted))):
                return found
            position = found + 1
        return -1

    def _is_edge(self, position: int) -> bool:
        return position in (self._offsets[bisect_right(self._offsets, position) - 1], len(self._letters))
