"""Finding a claim's words among the runs of a Word file, and cutting the runs to fit."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any

from docx.oxml.ns import qn

from tools.reading.office.package import tag_of
from tools.reading.office.word import CHARACTERS, SKIPPED, is_unseen

XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"


@dataclass(frozen=True)
class Place:
    start: int
    end: int
    # From a position in the words that were sought to one in the file.
    position: Callable[[int], int]


class FileText:
    """All the text that a reader sees, in order, with a newline after each paragraph."""

    def __init__(self, roots: Iterable[Any]) -> None:
        # Each piece is a run's child, or None for the end of a paragraph.
        self._pieces: list[tuple[Any, str]] = []
        for root in roots:
            self._read(root)
        self.text = "".join(text for _, text in self._pieces)
        self._letters, self._at = _letters(self.text)
        self._cursor = 0
        self._starts: list[int] = []
        self._runs: list[Any] = []

    def find(self, words: str) -> Place | None:
        """The next place with these letters and digits, since markup and spacing were lost in reading."""
        wanted, at = _letters(words)
        found = self._next(wanted, self._cursor) if wanted else -1
        found = self._next(wanted, 0) if found < 0 and wanted else found
        if found < 0:
            return None
        self._cursor = found + len(wanted)
        start, end = self._at[found], self._at[self._cursor - 1] + 1
        for character in reversed(words[: at[0]]):
            start -= self.text[start - 1 : start] == character
        for character in words[at[-1] + 1 :]:
            end += self.text[end : end + 1].replace("\xa0", " ") == character
        return Place(start, end, _alignment(words, self.text[start:end], start))

    def cut(self, spans: Sequence[tuple[int, int]]) -> None:
        """Make each span a series of whole runs that hold nothing else. Call it once."""
        cuts, start = sorted({position for span in spans for position in span}), 0
        for element, text in self._pieces:
            end = start + len(text)
            if element is not None:
                inner = cuts[bisect_right(cuts, start) : bisect_left(cuts, end)]
                is_touched = any(first <= end and start <= last for first, last in spans)
                run = _alone(element) if is_touched else element.getparent()
                for first, last in zip([start, *inner], [*inner, end], strict=True):
                    if first > start:
                        run.addnext(run := deepcopy(run))
                    if inner:
                        set_text(run.find(qn("w:t")), text[first - start : last - start])
                    self._starts.append(first)
                    self._runs.append(run)
            start = end

    def runs(self, start: int, end: int) -> Sequence[Any]:
        return self._runs[bisect_left(self._starts, start) : bisect_left(self._starts, end)]

    def run_before(self, position: int) -> Any:
        return self._runs[max(0, bisect_left(self._starts, position) - 1)]

    def _next(self, wanted: str, start: int) -> int:
        """Not within a longer word or number, unless its script has no spaces."""
        found = first = self._letters.find(wanted, start)
        while found >= 0:
            begins, ends = self._at[found], self._at[found + len(wanted) - 1] + 1
            if not (self.text[begins - 1 : begins].isalnum() or self.text[ends : ends + 1].isalnum()):
                return found
            found = self._letters.find(wanted, found + 1)
        return first

    def _read(self, element: Any, floating: list[Any] | None = None) -> None:
        for child in element:
            tag = tag_of(child)
            if tag in SKIPPED or (tag == "r" and is_unseen(child)):
                continue
            if tag == "txbxContent" and floating is not None:
                floating.append(child)
            elif tag == "p":
                boxes: list[Any] = []
                self._read(child, boxes)
                self._pieces.append((None, "\n"))
                for box in boxes:
                    self._read(box)
            elif element.tag == qn("w:r") and (tag == "t" or tag in CHARACTERS):
                if text := CHARACTERS.get(tag, child.text):
                    self._pieces.append((child, text))
            else:
                self._read(child, floating)


def set_text(element: Any, text: str) -> None:
    element.text = text
    element.set(XML_SPACE, "preserve")


def emptied(element: Any) -> Any:
    """A copy of a run or a revision with its formatting, and nothing else."""
    copy = element.makeelement(element.tag, element.attrib)
    copy.extend(map(deepcopy, element.findall(qn("w:rPr"))))
    return copy


def _alone(child: Any) -> Any:
    """The child's run, after its siblings have gone to runs of their own: one may be a footnote's mark."""
    run = child.getparent()
    earlier = [each for each in child.itersiblings(preceding=True) if each.tag != qn("w:rPr")][::-1]
    for others, add in ((earlier, run.addprevious), (list(child.itersiblings()), run.addnext)):
        if others:
            add(new := emptied(run))
            new.extend(others)
    return run


def _letters(text: str) -> tuple[str, list[int]]:
    """Its letters, digits and their marks, and where each stands."""
    found = [
        (letter, position)
        for position, character in enumerate(text)
        for letter in unicodedata.normalize("NFKD", character)
        if unicodedata.category(letter)[0] in "LNM"
    ]
    return "".join(letter for letter, _ in found), [position for _, position in found]


def _alignment(words: str, written: str, offset: int) -> Callable[[int], int]:
    if words == written:
        return offset.__add__
    blocks = SequenceMatcher(None, words, written, autojunk=False).get_matching_blocks()

    def position(index: int) -> int:
        block = next(block for block in blocks if index <= block.a + block.size)
        following = next((later for later in blocks if later.a == index and later.size), None)
        # At a seam, a word's end stays with the word, and a word's start with the next.
        block = following if following and words[index : index + 1].strip() else block
        return offset + block.b + max(0, index - block.a)

    return position
