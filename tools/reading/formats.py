"""Which reader gets the bytes. Content decides, since names and content types are often wrong."""

import re
from dataclasses import replace
from urllib.parse import urlsplit

from w3lib.encoding import html_to_unicode

from tools.errors import ToolError
from tools.limits import MAX_TEXT_CHARS
from tools.reading.html import read_html
from tools.reading.parsed import Parsed, one_line
from tools.reading.plain import read_csv, read_json, read_text

_HTML_START = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*)?(?:<!--.{0,2000}?-->\s*)?<(?:!doctype html|html|head|body)\b", re.I | re.S
)
_BINARY = re.compile("[\x00-\x08\x0e-\x19]")
_UNKNOWN = "This kind of file cannot be read. HTML, PDF, DOCX, Markdown, CSV, JSON and UTF-8 text can."


def parse(
    data: bytes, url: str, content_type: str = "", *, keep_links: bool = False, is_community: bool = False
) -> Parsed:
    """On a community's page the comments are content. Elsewhere they are not the publisher's words."""
    parsed = _read(data, url, content_type.lower(), keep_links, is_community)
    if not parsed.text.strip():
        raise ToolError("unreadable", "It holds no text.")
    if len(parsed.text) > MAX_TEXT_CHARS:
        raise ToolError("too_large", f"Its text is over the limit of {MAX_TEXT_CHARS:,} characters.")
    return replace(parsed, title=one_line(parsed.title)[:300], publisher=one_line(parsed.publisher)[:100])


def _read(data: bytes, url: str, content_type: str, keep_links: bool, is_community: bool) -> Parsed:
    # These two libraries are slow to import, and most workers never meet their formats.
    if re.search(rb"(?:^|[\r\n])\W{0,8}%PDF-\d", data[:1024]):
        from tools.reading.pdf import read_pdf

        return read_pdf(data)
    if data.startswith(b"PK\x03\x04"):
        from tools.reading.docx import read_docx

        return read_docx(data, keep_links)
    text = html_to_unicode(content_type, data)[1]
    sample = text[:4000]
    if len(_BINARY.findall(sample)) > 3 + len(sample) / 20 or sample.startswith("{\\rtf"):
        raise ToolError("unreadable", _UNKNOWN)
    name = urlsplit(url).path if content_type else url
    kind = f"{content_type.partition(';')[0]} {name.rpartition('.')[2].lower()}"
    if _HTML_START.match(text) or re.search(r"html|\bhtm$|\bxml\b", kind):
        return read_html(text, url, keep_links, is_community)
    if re.search(r"\b(?:csv|tsv|tab-separated-values)\b", kind):
        return read_csv(text)
    return read_json(text) if re.search(r"\bjson\b", kind) else read_text(text)
