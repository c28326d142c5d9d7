"""Which reader gets the bytes. Content decides, since names and content types are often wrong."""

import re
from dataclasses import replace
from urllib.parse import urlsplit

from w3lib.encoding import html_to_unicode

from tools.errors import ToolError
from tools.limits import MAX_TEXT_CHARS
from tools.reading.html import read_html
from tools.reading.office.kinds import read_archive, read_compound_file
from tools.reading.parsed import Parsed, Recognised, one_line
from tools.reading.plain import read_csv, read_json, read_text
from tools.reading.signatures import READABLE, signature_of

_HTML_START = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*)?(?:<!--.{0,2000}?-->\s*)?<(?:!doctype html|html|head|body)\b", re.I | re.S
)
_BINARY = re.compile("[\x00-\x08\x0e-\x19]")
# A browser takes the likely encoding from a site's country. A file has none, so it is given an English one.
_COUNTRY_OF_FILES = "https://example.us/"


def parse(
    data: bytes,
    url: str,
    content_type: str = "",
    *,
    keep_links: bool = False,
    is_community: bool = False,
    recognise: int | None = None,
    recognised: Recognised | None = None,
) -> Parsed:
    """On a community's page the comments are content. Elsewhere they are not the publisher's words.

    A result with `scans` is not final. Each of those pages is then asked for with `recognise`, and a last
    call gets their texts as `recognised`.
    """
    if recognise is not None:
        return Parsed(_recognise(data, recognise))
    parsed = _read(data, url, content_type.lower(), keep_links, is_community, recognised)
    if not parsed.text.strip() and not parsed.scans:
        raise ToolError("unreadable", " ".join(["It holds no text.", *parsed.warnings]))
    if len(parsed.text) > MAX_TEXT_CHARS:
        raise ToolError("too_large", f"Its text is over the limit of {MAX_TEXT_CHARS:,} characters.")
    return replace(parsed, title=one_line(parsed.title)[:300], publisher=one_line(parsed.publisher)[:100])


def _read(
    data: bytes,
    url: str,
    content_type: str,
    keep_links: bool,
    is_community: bool,
    recognised: Recognised | None,
) -> Parsed:
    # The PDF libraries are slow to import, and most workers never need them.
    match signature_of(data):
        case "pdf":
            from tools.reading.pdf.document import read_pdf

            return read_pdf(data, keep_links, recognised)
        case "image":
            from tools.reading.pdf.ocr import read_image

            return read_image(recognised)
        case "archive":
            return read_archive(data, keep_links)
        case "compound":
            return read_compound_file(data)
    text = html_to_unicode(content_type, data, url=url if content_type else _COUNTRY_OF_FILES)[1]
    sample = text[:4000]
    if len(_BINARY.findall(sample)) > 3 + len(sample) / 20 or sample.startswith("{\\rtf"):
        raise ToolError("unreadable", f"This kind of file cannot be read. {READABLE} can.")
    name = urlsplit(url).path if content_type else url
    kind = f"{content_type.partition(';')[0]} {name.rpartition('.')[2].lower()}"
    if _HTML_START.match(text) or re.search(r"html|\bhtm$|\bxml\b", kind):
        return read_html(text, url, keep_links, is_community)
    if re.search(r"\b(?:csv|tsv|tab-separated-values)\b", kind):
        return read_csv(text)
    return read_json(text) if re.search(r"\bjson\b", kind) else read_text(text)


def _recognise(data: bytes, page: int) -> str:
    from tools.reading.pdf import document, ocr

    return ocr.recognise(data) if signature_of(data) == "image" else document.recognise_page(data, page)
