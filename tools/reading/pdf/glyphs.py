"""A page's words and drawn lines, from PDFium."""

import ctypes
import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import pypdfium2
from pypdfium2 import raw

from tools.reading.parsed import raised
from tools.reading.pdf.shapes import Rule, Rules, Word

# PDFium marks a hyphen that only broke a line with either of these.
BROKEN = "\ufffe"
_TOKEN = re.compile(r"\n|[^\s\ufffe\x02]+[\ufffe\x02]?")
_PLAIN = re.compile(r"[^\W\d]+[.,;:]?")
# A map or a chart can have far more; a table does not.
_MAX_OBJECTS = 20_000
_MAX_SEGMENTS = 20_000
_THIN = 2.5


@dataclass
class Drawing:
    rules: Rules = field(default_factory=Rules)
    # The share of the page that pictures cover.
    pictured: float = 0
    shapes: int = 0
    # Its text is invisible, and so was put over a scan by someone's OCR.
    has_hidden_text: bool = False


class Glyphs:
    """Asking PDFium about each character is slow, so a plain word is measured by its two ends."""

    def __init__(self, page: pypdfium2.PdfPage) -> None:
        self._page, self._text_page = page, page.get_textpage()
        self._handle = self._text_page.raw
        count = self._text_page.count_chars()
        self.text: str = self._text_page.get_text_range()
        if len(self.text) != count:
            codes = (raw.FPDFText_GetUnicode(self._handle, index) for index in range(count))
            self.text = "".join(chr(code) if code < 0x110000 else "\ufffd" for code in codes)
        self._box, self._matrix = raw.FS_RECTF(), raw.FS_MATRIX()
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        self._sizes: dict[float, float] = {}
        # Most of the text runs this way, and the page is turned to match.
        sample = list(re.finditer(r"\S", self.text[:6000]))[::20]
        turns = Counter(self._quarter_turns(found.start()) for found in sample)
        self._turns = max(turns, key=turns.__getitem__, default=0)
        self._cos, self._sin = [(1, 0), (0, 1), (-1, 0), (0, -1)][self._turns]

    def lines(self) -> list[list[Word]]:
        """In the order that the file draws them, which keeps columns of prose apart."""
        lines: list[list[Word]] = []
        is_broken = True
        for token in _TOKEN.finditer(self.text):
            if token[0] == "\n":
                is_broken = True
                continue
            if self._quarter_turns(token.start()) != self._turns:
                if is_broken or not lines[-1][-1].is_sideways:
                    lines.append([])
                lines[-1].append(Word(token[0], 0, 0, 0, 1, is_sideways=True))
                is_broken = False
                continue
            for word in self._words(token):
                last = lines[-1][-1] if lines and not lines[-1][-1].is_sideways else None
                if last and _is_superscript(word, last):
                    last.text += raised(last.text, word.text)
                    last.right = word.right
                elif last and (_follows(word, last) or not (is_broken or _is_elsewhere(word, last))):
                    _extend(lines[-1], word)
                else:
                    lines.append([word])
                is_broken = False
        return lines

    def drawing(self) -> Drawing:
        drawing, segments_left = Drawing(), _MAX_SEGMENTS
        width, height = self._page.get_size()
        modes: Counter[bool] = Counter()
        for item, kind, outer in objects_of(self._page):
            if kind == raw.FPDF_PAGEOBJ_TEXT and modes.total() < 20:
                modes[raw.FPDFTextObj_GetTextRenderMode(item) == raw.FPDF_TEXTRENDERMODE_INVISIBLE] += 1
            elif kind == raw.FPDF_PAGEOBJ_IMAGE:
                a, b, c, d, _, _ = _matrix_of(item, outer).get()
                drawing.pictured += abs(a * d - b * c) / max(1, width * height)
            elif kind == raw.FPDF_PAGEOBJ_PATH:
                drawing.shapes += (count := raw.FPDFPath_CountSegments(item))
                if count <= segments_left:
                    segments_left -= count
                    self._add_rules(item, count, _matrix_of(item, outer), drawing.rules)
        drawing.has_hidden_text = modes[True] > modes[False]
        return drawing

    def words_in(self, box: tuple[float, float, float, float]) -> str:
        return str(self._text_page.get_text_bounded(*box))

    def _words(self, token: re.Match[str]) -> Iterator[Word]:
        text, start = token[0].replace("\x02", BROKEN), token.start()
        first = self._character(start, text[0])
        if len(text) == 1 or _PLAIN.fullmatch(text) or text.startswith("....."):
            last = self._character(token.end() - 1, text[-1])
            is_level = abs(last.baseline - first.baseline) < 0.15 * first.size
            if is_level and abs(last.right - first.left) < 1.1 * first.size * len(text):
                yield Word(
                    text, min(first.left, last.left), max(first.right, last.right), first.baseline, first.size
                )
                return
        for index, character in enumerate(text[1:], start + 1):
            after = self._character(index, character)
            rise, size = abs(after.baseline - first.baseline), max(first.size, after.size)
            is_raised = _is_superscript(after, first) or _is_superscript(first, after, ahead=True)
            # PDFium can leave out the space between two cells, even on different lines.
            if is_raised or rise > 0.7 * size or after.left - first.right > 0.5 * size:
                yield first
                first = after
            else:
                first.text += character
                first.left, first.right = min(first.left, after.left), max(first.right, after.right)
        yield first

    def _character(self, index: int, text: str) -> Word:
        box = self._box
        raw.FPDFText_GetLooseCharBox(self._handle, index, box)
        raw.FPDFText_GetCharOrigin(self._handle, index, self._x, self._y)
        (left, top), (right, bottom) = self._turned(box.left, box.top), self._turned(box.right, box.bottom)
        height = round(abs(top - bottom), 2)
        if height not in self._sizes:
            # The font's size can be 1 throughout, with the real one in the matrix.
            raw.FPDFText_GetMatrix(self._handle, index, self._matrix)
            size = raw.FPDFText_GetFontSize(self._handle, index) * math.hypot(self._matrix.c, self._matrix.d)
            self._sizes[height] = max(1.0, size if height / 3 < size < 2 * height else height)
        baseline = self._turned(self._x.value, self._y.value)[1]
        return Word(text, min(left, right), max(left, right), baseline, self._sizes[height])

    def _quarter_turns(self, index: int) -> int:
        raw.FPDFText_GetMatrix(self._handle, index, self._matrix)
        return round(math.atan2(self._matrix.b, self._matrix.a) / (math.pi / 2)) % 4

    def _turned(self, x: float, y: float) -> tuple[float, float]:
        return x * self._cos + y * self._sin, x * self._sin - y * self._cos

    def _add_rules(self, path: Any, count: int, matrix: pypdfium2.PdfMatrix, rules: Rules) -> None:
        fill, stroke, x, y = ctypes.c_int(), ctypes.c_int(), ctypes.c_float(), ctypes.c_float()
        raw.FPDFPath_GetDrawMode(path, fill, stroke)
        outlines: list[list[tuple[float, float]]] = []
        for index in range(count):
            segment = raw.FPDFPath_GetPathSegment(path, index)
            raw.FPDFPathSegment_GetPoint(segment, x, y)
            if not outlines or raw.FPDFPathSegment_GetType(segment) != raw.FPDF_SEGMENT_LINETO:
                outlines.append([])
            outlines[-1].append(self._turned(*matrix.on_point(x.value, y.value)))
        # A filled shape is a line only if it is thin. A wider one is shading.
        for points in [pair for each in outlines for pair in pairwise(each)] if stroke.value else outlines:
            xs, ys = sorted(point[0] for point in points), sorted(point[1] for point in points)
            if ys[-1] - ys[0] < _THIN < xs[-1] - xs[0]:
                rules.across.append(Rule((ys[0] + ys[-1]) / 2, xs[0], xs[-1]))
            elif xs[-1] - xs[0] < _THIN < ys[-1] - ys[0]:
                rules.down.append(Rule((xs[0] + xs[-1]) / 2, ys[0], ys[-1]))


def objects_of(page: pypdfium2.PdfPage) -> Iterator[tuple[Any, int, pypdfium2.PdfMatrix]]:
    """Each object with its kind and the matrix of the forms that it stands in."""
    count, identity = min(_MAX_OBJECTS, raw.FPDFPage_CountObjects(page.raw)), pypdfium2.PdfMatrix()
    waiting = [(raw.FPDFPage_GetObject(page.raw, index), identity) for index in range(count)]
    for item, outer in waiting:
        kind = raw.FPDFPageObj_GetType(item)
        if kind == raw.FPDF_PAGEOBJ_FORM:
            inner = _matrix_of(item, outer)
            count = min(raw.FPDFFormObj_CountObjects(item), _MAX_OBJECTS - len(waiting))
            waiting += [(raw.FPDFFormObj_GetObject(item, index), inner) for index in range(count)]
        yield item, kind, outer


def _matrix_of(item: Any, outer: pypdfium2.PdfMatrix) -> pypdfium2.PdfMatrix:
    matrix = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(item, matrix)
    return pypdfium2.PdfMatrix.from_raw(matrix).multiply(outer)


def _is_superscript(word: Word, base: Word, *, ahead: bool = False) -> bool:
    gap = base.left - word.right if ahead else word.left - base.right
    rise = (base.baseline - word.baseline) / base.size
    return word.size < 0.9 * base.size and 0.15 < rise < 0.75 and -0.3 < gap / base.size < 0.5


def _follows(word: Word, last: Word) -> bool:
    size = max(word.size, last.size)
    is_level = abs(word.baseline - last.baseline) < 0.5 * size or _is_superscript(last, word, ahead=True)
    return is_level and word.left > last.right - 0.5 * size


def _is_elsewhere(word: Word, last: Word) -> bool:
    return abs(word.baseline - last.baseline) > 0.7 * max(word.size, last.size)


def _extend(line: list[Word], word: Word) -> None:
    last = line[-1]
    if (
        len(line) == 1
        and _is_superscript(last, word, ahead=True)
        and (mark := raised("", last.text))[:1] == "["
    ):
        line[0] = Word(f"{mark}:", last.left, word.left - 0.2 * word.size, word.baseline, word.size)
    elif last.text.endswith("]") and word.text[0] in ".,;:)" and word.left - last.right < 0.2 * word.size:
        last.text, last.right = last.text + word.text, word.right
        return
    line.append(word)
