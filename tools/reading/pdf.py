"""PDF files, page by page."""

import re
import unicodedata
from itertools import accumulate, pairwise

import pypdfium2
import regex

from tools.errors import ToolError
from tools.limits import MAX_PDF_PAGES
from tools.reading.parsed import Parsed, clean

_PAGE_BREAK = "\n\n"
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_ITEM = re.compile(r"[•●▪◦‣–*-] |\(?\w{1,2}[.)] ")
_LOWER_CASE_WORD = regex.compile(r"(?<!\S)[\p{Ll}\p{Lo}]")
_SENTENCE_END = re.compile(r"[.!?:।。][\"”’)]?$")
_FILE_NAME = re.compile(r"^untitled|^microsoft \w+ - |\.\w{3,4}$", re.IGNORECASE)
_NOISE = regex.compile(r"[\p{Co}\p{Cn}\x00\x01\x03-\x08\x0e-\x1f\x80-\x9f\ufffd]")
_WORD = regex.compile(r"\p{N}+|\p{Latin}*[aeiouyAEIOUY]\p{Latin}*|[^\p{Latin}\P{L}][\p{L}\p{M}]*")


def read_pdf(data: bytes) -> Parsed:
    try:
        with pypdfium2.PdfDocument(data) as pdf:
            if len(pdf) > MAX_PDF_PAGES:
                raise ToolError(
                    "too_large", f"The PDF has {len(pdf):,} pages; the limit is {MAX_PDF_PAGES:,}."
                )
            raw = [_page_text(page) for page in pdf]
            title = pdf.get_metadata_value("Title")
            _refuse_if_unreadable(raw, pdf)
    except pypdfium2.PdfiumError as error:
        why = "needs a password" if "password" in str(error).lower() else "is damaged or incomplete"
        raise ToolError("unreadable", f"The PDF {why}.") from error
    pages = [_reflow(page) for page in raw]
    text = _PAGE_BREAK.join(pages)
    if not title.strip() or _FILE_NAME.search(title):
        title = next((line for line in text[:2000].split("\n") if len(line.split()) > 1), "")[:120]
    starts = accumulate((len(page) + len(_PAGE_BREAK) for page in pages[:-1]), initial=0)
    # The file's own dates say when it was saved, not when it was published.
    return Parsed(text, title=title, page_starts=tuple(starts))


def _page_text(page: pypdfium2.PdfPage) -> str:
    text = str(page.get_textpage().get_text_range())
    page.close()
    # PDFium marks a hyphen that only broke a line with either of these.
    return text.replace("\ufffe", "").replace("\x02", "")


def _refuse_if_unreadable(pages: list[str], pdf: pypdfium2.PdfDocument) -> None:
    text = "".join({line.strip() for page in pages for line in page.splitlines()})
    # A scan often carries a stamp or a page number as real text.
    if len(text) < 25 * len(pages) and (not text or _has_image(pdf)):
        raise ToolError("unreadable", "The PDF is a scan: its pages are images, with no text to read.")
    sample = " ".join(pages)
    sample = sample[:5000] + sample[len(sample) // 2 :][:5000]
    visible = len("".join(sample.split()))
    if len(_NOISE.findall(sample)) > 0.2 * visible or sum(map(len, _WORD.findall(sample))) < 0.4 * visible:
        raise ToolError("unreadable", "The PDF's text layer is noise: its fonts do not map to real letters.")


def _has_image(pdf: pypdfium2.PdfDocument) -> bool:
    images = [pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]
    return any(any(pdf[number].get_objects(filter=images)) for number in range(min(3, len(pdf))))


def _reflow(page: str) -> str:
    """Join the lines that only the page's width broke, so that sentences are whole again."""
    page = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), clean(page))
    lines = [" ".join(line.split()) for line in page.split("\n") if line.strip()]
    if not lines:
        return ""
    full = 0.75 * sorted(map(len, lines))[len(lines) * 3 // 4]
    return lines[0] + "".join(_joint(line, after, full) + after for line, after in pairwise(lines))


def _joint(line: str, after: str, full: float) -> str:
    if _is_row(line) or _ITEM.match(after):
        return "\n"
    if _SENTENCE_END.search(line) and not after[0].islower():
        return "\n" if len(line) >= full else "\n\n"
    # Headings, and rows of names, fill a line too, but with few words in lower case.
    is_prose = len(line) >= max(full, 30) and len(_LOWER_CASE_WORD.findall(line)) > line.count(" ") / 4
    return " " if after[0].islower() or (is_prose and not _is_row(after)) else "\n"


def _is_row(line: str) -> bool:
    cells = line.split()
    figures = [any(map(str.isdigit, cell)) for cell in cells]
    return figures[-1] and 2 * sum(figures) >= len(cells)
