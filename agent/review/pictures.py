"""A PDF's page as a picture, with a passage highlighted. It runs in a worker process."""

import struct
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher

import pypdfium2
import regex

_WIDTH, _MAX_HEIGHT = 1200, 3000
_MAX_CHARACTERS = 50_000
_WORD = regex.compile(r"\d++(?:[.,]\d++)*+|[\p{Han}\p{Hiragana}\p{Katakana}]|[\p{L}\p{M}]++")
# The share of a passage's words that must be on the page, in order.
_LEAST_MATCH = 0.5
# Multiplying green and blue leaves the ink black and turns the paper yellow.
_TINTS = {
    1: bytes(value * 236 // 255 for value in range(256)),
    2: bytes(value * 130 // 255 for value in range(256)),
}
_PADDING = 3

_Box = tuple[int, int, int, int]


@dataclass(frozen=True)
class Picture:
    png: bytes
    # How far down the highlight starts, from 0 to 1. None if the passage was not found, as in a scan.
    top: float | None


def page_picture(data: bytes, number: int, passage: str) -> Picture | None:
    """None if the file has no such page."""
    try:
        with pypdfium2.PdfDocument(data) as pdf:
            return _picture(pdf[number - 1], passage) if 1 <= number <= len(pdf) else None
    except pypdfium2.PdfiumError:
        return None


def _picture(page: pypdfium2.PdfPage, passage: str) -> Picture:
    width, height = page.get_size()
    bitmap = page.render(
        scale=min(_WIDTH / width, _MAX_HEIGHT / height),
        rev_byteorder=True,
        force_bitmap_format=pypdfium2.raw.FPDFBitmap_BGR,
    )
    pixels, size = bytes(bitmap.buffer), 3 * bitmap.width
    plain = [pixels[row * bitmap.stride : row * bitmap.stride + size] for row in range(bitmap.height)]
    rows, boxes = list(map(bytearray, plain)), list(_boxes(page, bitmap, passage))
    for left, top, right, bottom in boxes:
        for row in range(top, bottom):
            for channel, tint in _TINTS.items():
                part = slice(3 * left + channel, 3 * right, 3)
                rows[row][part] = plain[row][part].translate(tint)
    first = min((box[1] for box in boxes), default=None)
    return Picture(_png(rows, bitmap.width), None if first is None else round(first / bitmap.height, 4))


def _boxes(page: pypdfium2.PdfPage, bitmap: pypdfium2.PdfBitmap, passage: str) -> Iterator[_Box]:
    text = page.get_textpage()
    count = min(text.count_chars(), _MAX_CHARACTERS)
    codes = (pypdfium2.raw.FPDFText_GetUnicode(text.raw, index) for index in range(count))
    to_pixels = bitmap.get_posconv(page).to_bitmap
    for start, end in _stretches("".join(chr(min(code, 0x10FFFF)) for code in codes), passage):
        for index in range(text.count_rects(start, end - start)):
            left, bottom, right, top = text.get_rect(index)
            across, down = map(sorted, zip(to_pixels(left, top), to_pixels(right, bottom), strict=True))
            box = (
                max(0, across[0] - _PADDING),
                max(0, down[0] - _PADDING),
                min(bitmap.width, across[1] + _PADDING),
                min(bitmap.height, down[1] + _PADDING),
            )
            yield from [box] if box[0] < box[2] and box[1] < box[3] else []


def _stretches(text: str, passage: str) -> list[tuple[int, int]]:
    """By words, since reading joins hyphenated lines, sets tables in rows and takes out footnote marks."""
    found, wanted = list(_WORD.finditer(text)), _WORD.findall(passage.casefold())
    words = [each[0].casefold() for each in found]
    longest = SequenceMatcher(None, words, wanted, autojunk=False).find_longest_match()
    slack = len(wanted) // 4 + 1
    first = max(0, longest.a - longest.b - slack)
    near = words[first : longest.a - longest.b + len(wanted) + slack]
    blocks = SequenceMatcher(None, near, wanted, autojunk=False).get_matching_blocks()[:-1]
    if not blocks or sum(block.size for block in blocks) < _LEAST_MATCH * len(wanted):
        return []
    return [(found[first + at].start(), found[first + at + size - 1].end()) for at, _, size in blocks]


def _png(rows: list[bytearray], width: int) -> bytes:
    def chunk(kind: bytes, body: bytes) -> bytes:
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    header = struct.pack(">IIBBBBB", width, len(rows), 8, 2, 0, 0, 0)
    pixels = zlib.compress(b"".join(b"\0" + row for row in rows), 3)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")
