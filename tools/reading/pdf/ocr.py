"""Scans and images, through Tesseract if it is installed."""

import os
import re
import shutil
import subprocess
from itertools import groupby, pairwise
from statistics import mean, median
from typing import NamedTuple

import pypdfium2

from tools.errors import ToolError
from tools.limits import OCR_SECONDS
from tools.reading.parsed import Parsed, Recognised, Writer, numbered
from tools.reading.pdf.glyphs import objects_of
from tools.reading.pdf.layout import page_text
from tools.reading.pdf.prose import reflow
from tools.reading.pdf.shapes import Rules, Word

INSTALL = "To read scans, install Tesseract (on Debian, tesseract-ocr and tesseract-ocr-script-deva)."
# Stands for a number that Tesseract was unsure of. A wrong digit would be worse than none.
ILLEGIBLE = "[illegible]"

_DOTS_PER_POINT = 200 / 72
_MAX_SIDE_DOTS = 4_000
# Tesseract's confidence, out of 100.
_LEGIBLE_PAGE = 60
_LEGIBLE_FIGURE = 40


class _Found(NamedTuple):
    line: tuple[str, ...]
    word: Word
    confidence: float


def is_installed() -> bool:
    return shutil.which("tesseract") is not None


def read_image(recognised: Recognised | None) -> Parsed:
    if not is_installed():
        raise ToolError("unreadable", f"This is an image. {INSTALL}")
    if recognised is None:
        return Parsed("", scans=(1,))
    if (whole := recognised.get("1")) is None:
        raise ToolError("timeout", "The image could not be read by OCR in the time allowed.")
    if not whole:
        raise ToolError("unreadable", "The image is damaged, or has no legible English or Devanagari.")
    writer, frames = Writer(), whole.split("\f")
    for number, text in enumerate(frames, 1):
        writer.add(text, f"page {number}, OCR" if len(frames) > 1 else "OCR")
    warnings = [f"Some figures are illegible, and stand as {ILLEGIBLE}."] * (ILLEGIBLE in writer.text)
    if blank := [number for number, text in enumerate(frames, 1) if not text]:
        warnings.append(f"No legible text was found on {numbered('page', blank)}.")
    return Parsed(writer.text, places=tuple(writer.places), warnings=tuple(warnings))


def bitmap(page: pypdfium2.PdfPage, *, without_text: bool) -> bytes:
    """The page as a PGM image. Real text that was read already is left out of it."""
    for item, kind, _ in objects_of(page) if without_text else ():
        if kind == pypdfium2.raw.FPDF_PAGEOBJ_TEXT:
            pypdfium2.raw.FPDFTextObj_SetTextRenderMode(item, pypdfium2.raw.FPDF_TEXTRENDERMODE_INVISIBLE)
    image = page.render(scale=min(_DOTS_PER_POINT, _MAX_SIDE_DOTS / max(page.get_size())), grayscale=True)
    dots = bytes(image.buffer)
    rows = (
        dots[start : start + image.width] for start in range(0, image.stride * image.height, image.stride)
    )
    return b"P5 %d %d 255\n" % (image.width, image.height) + b"".join(rows)


def recognise(image: bytes) -> str:
    """Its text, with a form feed between the pages of a TIFF. `image` must have an image's signature:
    Tesseract takes anything else for a list of files to open."""
    # As one block, a table keeps its rows.
    pages = _run(image, "6")
    texts = [page_text(_lines(page), Rules()) if _is_legible(page) else "" for page in pages]
    if any(page and (not _is_legible(page) or _has_columns(page)) for page in pages):
        # This finds columns of prose, and turns a page that lies on its side.
        for number, page in enumerate(_run(image, "1")[: len(pages)]):
            if _is_legible(page) and (not texts[number] or _has_columns(pages[number])):
                texts[number] = reflow([" ".join(word.text for word in line) for line in _lines(page)])
    return "\f".join(texts) if any(texts) else ""


def _run(image: bytes, segmentation: str) -> list[list[_Found]]:
    # The script's model, because the one for Hindi loses the digit 1.
    command = ["tesseract", "stdin", "stdout", "-l", "eng+Devanagari", "--psm", segmentation, "tsv"]
    environment = {**os.environ, "OMP_THREAD_LIMIT": "1"}
    done = subprocess.run(command, input=image, capture_output=True, env=environment, timeout=OCR_SECONDS)
    if done.returncode and segmentation == "6":
        raise ToolError("unreadable", "The image is damaged, or too large for OCR.")
    pages: list[list[_Found]] = []
    for row in done.stdout.decode(errors="replace").split("\n")[1:]:
        level, *fields = row.split("\t")
        if level == "1":
            pages.append([])
        # A table's lines are read as bars.
        elif level == "5" and (text := fields[10].strip("| ")):
            left, top, width, height, confidence = map(float, fields[5:10])
            if confidence < _LEGIBLE_FIGURE and re.search(r"\d", text):
                text = ILLEGIBLE
            word = Word(text, left, left + width, top + height, height)
            pages[-1].append(_Found(tuple(fields[:4]), word, confidence))
    return pages


def _is_legible(page: list[_Found]) -> bool:
    has_words = sum(len(found.word.text) for found in page if len(found.word.text) > 2) > 8
    return has_words and mean(found.confidence for found in page) >= _LEGIBLE_PAGE


def _lines(page: list[_Found]) -> list[list[Word]]:
    lines = [[found.word for found in line] for _, line in groupby(page, key=lambda found: found.line)]
    for line in lines:
        # A word's box follows its letters up and down, and capitals are about 0.7 em high.
        baseline, size = (
            median(word.baseline for word in line),
            max(1.0, median(word.size for word in line)) / 0.7,
        )
        for word in line:
            word.baseline, word.size = baseline, size
    return lines


def _has_columns(page: list[_Found]) -> bool:
    """Whether many lines have a wide gap with several words on either side."""
    lines = _lines(page)
    parted = sum(
        any(after.left - word.right > word.size for word, after in pairwise(line[2:-2]))
        and sum(word.text.isalpha() for word in line) > 0.7 * len(line)
        for line in lines
    )
    return parted > max(2, 0.3 * len(lines))
