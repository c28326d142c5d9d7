"""What kind of file some bytes start as. Light to import."""

import re

READABLE = "PDF, DOCX, XLSX, XLS, ODS, PPTX, images, HTML, Markdown, CSV, JSON and UTF-8 text"

_SIGNATURES = {
    "archive": re.compile(rb"\APK\x03\x04"),
    "compound": re.compile(rb"\A\xd0\xcf\x11\xe0"),
    "image": re.compile(
        rb"\A(?:\x89PNG\r\n\x1a\n|\xff\xd8\xff|II\*\x00|MM\x00\*|GIF8[79]a|RIFF....WEBP)", re.DOTALL
    ),
    "pdf": re.compile(rb"(?:^|[\r\n])\W{0,8}%PDF-\d"),
}


def signature_of(data: bytes | bytearray) -> str | None:
    """None for any kind of text."""
    return next((kind for kind, signature in _SIGNATURES.items() if signature.search(data[:1024])), None)
