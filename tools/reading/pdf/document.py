"""PDF files, page by page."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Literal

import pypdfium2
import regex

from tools.errors import ToolError
from tools.limits import MAX_PDF_PAGES
from tools.reading.parsed import Anchor, Parsed, Place, Recognised, markdown_link, numbered, one_line
from tools.reading.pdf import ocr
from tools.reading.pdf.catalogue import Box, Catalogue, read_catalogue
from tools.reading.pdf.glyphs import Drawing, Glyphs
from tools.reading.pdf.layout import page_text
from tools.reading.pdf.regions import UNIT_LINE

_PAGE_BREAK = "\n\n"
_FILE_NAME = re.compile(r"^\(?(?:untitled|anonymous)|^microsoft \w+ - |\.\w{3,4}$", re.IGNORECASE)
_NOISE = regex.compile(r"[\p{Co}\p{Cn}\x00\x01\x03-\x08\x0e-\x1f\x80-\x9f\ufffd]")
_WORD = regex.compile(r"\p{N}+|\p{Latin}*[aeiouyAEIOUY]\p{Latin}*|[^\p{Latin}\P{L}][\p{L}\p{M}]*")
_HEADER = re.compile(r"^(?:([^|\n].*)\n)?(\|.*\|)\n\| --- \|", re.MULTILINE)
# A scan often carries a stamp, a running head or a page number as real text.
_STAMP_CHARS = 400
_PICTURE_SHARE = 0.1
_SCAN_SHARE = 0.7
# Pictures beside real text are mostly photographs, so only so many are worth the time.
_MAX_PICTURES_READ = 12

_Lack = Literal["scan", "noise", "picture"]


@dataclass
class _Page:
    text: str
    # What the text layer fails to give.
    lack: _Lack | None
    links: list[tuple[str, str]]
    # Where in `text` the part read by OCR starts.
    ocr_start: int | None = None


def read_pdf(data: bytes, keep_links: bool, recognised: Recognised | None) -> Parsed:
    with _opened(data) as pdf:
        about = read_catalogue(data)
        pages = [
            _read_page(pdf[index], [link[1:] for link in about.links if link[0] == index])
            for index in range(len(pdf))
        ]
    wanted = (
        _numbers(pages, "scan") + _numbers(pages, "noise") + _numbers(pages, "picture")[:_MAX_PICTURES_READ]
    )
    if wanted and recognised is None and ocr.is_installed():
        return Parsed("", scans=tuple(wanted))
    warnings = _add_ocr(pages, recognised or {})
    if warnings and sum(len(page.text) for page in pages if page.lack in (None, "picture")) < 10:
        raise ToolError("unreadable", " ".join(warnings))
    _repeat_headers(pages)
    for page in pages if keep_links else ():
        for label, url in page.links:
            page.text = page.text.replace(label, markdown_link(label, url), 1) if label else page.text
    return _assembled(pages, about, warnings)


def recognise_page(data: bytes, number: int) -> str:
    with _opened(data) as pdf:
        page = pdf[number - 1]
        return ocr.recognise(ocr.bitmap(page, without_text=not _is_noise(Glyphs(page).text)))


@contextmanager
def _opened(data: bytes) -> Iterator[pypdfium2.PdfDocument]:
    try:
        with pypdfium2.PdfDocument(data) as pdf:
            if len(pdf) > MAX_PDF_PAGES:
                raise ToolError(
                    "too_large", f"The PDF has {len(pdf):,} pages; the limit is {MAX_PDF_PAGES:,}."
                )
            yield pdf
    except pypdfium2.PdfiumError as error:
        why = "needs a password" if "password" in str(error).lower() else "is damaged or incomplete"
        raise ToolError("unreadable", f"The PDF {why}.") from error


def _read_page(page: pypdfium2.PdfPage, links: list[tuple[Box, str]]) -> _Page:
    glyphs = Glyphs(page)
    drawing = glyphs.drawing()
    if _is_noise(glyphs.text):
        read = _Page("", "noise", [])
    else:
        text = page_text(glyphs.lines(), drawing.rules)
        labelled = [(one_line(glyphs.words_in(box)), url) for box, url in links]
        read = _Page(text, _lack(text, drawing), labelled)
        if drawing.has_hidden_text and drawing.pictured > _SCAN_SHARE:
            read.lack, read.ocr_start = None, 0
    page.close()
    return read


def _lack(text: str, drawing: Drawing) -> _Lack | None:
    # Letters can also be drawn as outlines.
    if len(text) < 25 and (drawing.pictured > _PICTURE_SHARE or drawing.shapes > 2_000):
        return "scan"
    if drawing.pictured > _SCAN_SHARE:
        # Under a full page of text, it is a background.
        return "scan" if len(text) < 25 else "picture" if len(text) < _STAMP_CHARS else None
    return "picture" if drawing.pictured > _PICTURE_SHARE else None


def _is_noise(text: str) -> bool:
    sample = text[:3000].replace("..", "").replace(". .", "").replace("__", "").replace("\ufffe", "")
    visible = len("".join(sample.split()))
    if visible < 25:
        return False
    return len(_NOISE.findall(sample)) > 0.3 * visible or sum(map(len, _WORD.findall(sample))) < 0.2 * visible


def _numbers(pages: list[_Page], lack: _Lack) -> list[int]:
    return [number for number, page in enumerate(pages, 1) if page.lack == lack]


def _add_ocr(pages: list[_Page], recognised: Recognised) -> list[str]:
    """Returns the warnings about what is still unread."""
    for number, page in enumerate(pages, 1):
        if text := recognised.get(str(number)):
            page.text += _PAGE_BREAK * bool(page.text)
            page.text, page.lack, page.ocr_start = page.text + text, None, len(page.text)
    warnings = []
    reasons: dict[_Lack, str] = {"scan": "a scan, with no text layer", "noise": "its text layer is noise"}
    for lack, reason in reasons.items():
        for was_tried in (False, True):
            if numbers := [n for n in _numbers(pages, lack) if (recognised.get(str(n)) == "") == was_tried]:
                why = "OCR found no legible text." if was_tried else "The time for OCR ran out."
                why = why if ocr.is_installed() else ocr.INSTALL
                warnings.append(f"{numbered('Page', numbers)} could not be read ({reason}). {why}")
    if numbers := _numbers(pages, "picture"):
        advice = "" if ocr.is_installed() else f" {ocr.INSTALL}"
        warnings.append(f"Pictures or charts on {numbered('page', numbers)} were not read.{advice}")
    if numbers := [number for number, page in enumerate(pages, 1) if ocr.ILLEGIBLE in page.text]:
        warnings.append(
            f"Some figures on {numbered('page', numbers)} are illegible, and stand as {ocr.ILLEGIBLE}."
        )
    return warnings


def _repeat_headers(pages: list[_Page]) -> None:
    """A table that opens a page with no header goes on from the page before."""
    for before, page in pairwise(pages):
        earlier, first = list(_HEADER.finditer(before.text)), _HEADER.search(page.text)
        if (
            earlier
            and first
            and not first[2].strip("| ")
            and first[2].count("|") == earlier[-1][2].count("|")
        ):
            caption, header = earlier[-1].groups("")
            if first.start() < _STAMP_CHARS:
                unit = f"{caption}\n" if UNIT_LINE.search(caption) else ""
                page.text = page.text[: first.start(2)] + unit + header + page.text[first.end(2) :]


def _assembled(pages: list[_Page], about: Catalogue, warnings: list[str]) -> Parsed:
    text = _PAGE_BREAK.join(page.text for page in pages)
    starts = tuple(accumulate((len(page.text) + len(_PAGE_BREAK) for page in pages[:-1]), initial=0))
    places = []
    for number, (page, start) in enumerate(zip(pages, starts, strict=True), 1):
        label = one_line(about.labels[number - 1])[:20] if number <= len(about.labels) else ""
        name = f"page {number}" + (f" (printed {label})" if label not in ("", str(number)) else "")
        places += [Place(start, name)] if page.ocr_start != 0 else []
        places += [Place(start + page.ocr_start, f"{name}, OCR")] if page.ocr_start is not None else []

    def anchor(index: int, label: str, url: str = "") -> Anchor:
        return Anchor(starts[index] + max(0, pages[index].text.find(label)), label, url)

    title = about.title
    if not title.strip() or _FILE_NAME.search(title):
        lines = text[:2000].split("\n")
        title = next((line for line in lines if " " in line and len(line) < 120 and line[0] != "|"), "")
    return Parsed(
        text,
        title=title,
        published=about.created,
        page_starts=starts,
        places=tuple(places),
        outline=tuple(anchor(index, one_line(name)) for index, name in about.bookmarks if index < len(pages)),
        links=tuple(anchor(index, *link) for index, page in enumerate(pages) for link in page.links),
        warnings=tuple(warnings),
    )
