import shutil
import struct
import zlib
from pathlib import Path

import pypdfium2
import pytest

from evals.samples import drawn_pdf, pdf, put, scanned
from tools.reading.stages import OcrOptions

pytestmark = pytest.mark.skipif(not shutil.which("tesseract"), reason="Tesseract is not installed")

TYPED = "The harbour board met in the spring."
BUDGET = "The board approved a dredging budget of $2.4 million."


def png(data):
    image = pypdfium2.PdfDocument(data)[0].render(scale=2.5, grayscale=True, crop=(0, 650, 0, 0))
    dots = bytes(image.buffer)
    rows = b"".join(b"\0" + dots[row * image.stride :][: image.width] for row in range(image.height))
    chunks = [
        b"IHDR" + struct.pack(">IIB4x", image.width, image.height, 8),
        b"IDAT" + zlib.compress(rows),
        b"IEND",
    ]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )


async def test_scanned_pages_are_read_labelled_and_reported(open_web):
    rows = [("Port", "Staff", "Ships"), ("Alder", "412", "37"), ("Brenn", "", "14"), ("Corve", "96", "81")]
    table = " ".join(
        put(text, 60 + 140 * x, 100 + 18 * y, 12) for y, row in enumerate(rows) for x, text in enumerate(row)
    )
    data, steps = scanned(drawn_pdf([put(TYPED, 40, 60), put(BUDGET, 40, 60, 12), table, ""]), keep=[0]), []

    async def progress(*step):
        steps.append(step)

    minutes = await (await open_web()).read_file("minutes.pdf", data, ocr=OcrOptions(progress=progress))
    assert [minutes.place_at(minutes.text.index(text)) for text in (TYPED, BUDGET)] == [
        "page 1",
        "page 2, OCR",
    ]
    assert (
        "| Port | Staff | Ships |\n| --- | --- | --- |\n| Alder | 412 | 37 |\n| Brenn |  | 14 |"
        in minutes.text
    )
    assert minutes.warnings == (
        "Page 4 could not be read (a scan, with no text layer). OCR found no legible text.",
    )
    assert steps == [(0, 3), (1, 3), (2, 3), (3, 3)]


async def test_when_the_time_for_ocr_ends_the_rest_is_kept_and_not_cached(open_web, site):
    url = site.add("/a.pdf", scanned(pdf([[TYPED], [BUDGET]]), keep=[0]), "application/pdf")
    web = await open_web(fetch_allow=(site.address,))
    hurried = await web.read(url, ocr=OcrOptions(seconds=0))
    assert hurried.text.strip() == TYPED
    assert "Page 2 could not be read" in hurried.warnings[0]
    assert "time for OCR" in hurried.warnings[0]
    assert BUDGET in (await web.read(url)).text


async def test_an_image_is_read_and_a_damaged_one_is_refused(open_web, site):
    web, image = await open_web(fetch_allow=(site.address,)), png(pdf([[BUDGET]]))
    photo = await web.read(site.add("/a.png", image, "image/png"))
    assert (photo.text, photo.place_at(0)) == (BUDGET, "OCR")
    assert "damaged" in (await web.read_file("a.png", image[:60])).message


async def test_devanagari_is_read_with_its_figures(open_web, chromium_path):
    from playwright.async_api import async_playwright

    [font] = (Path(__file__).parents[2] / "agent").rglob("*Devanagari*Regular*.ttf")
    async with async_playwright() as playwright:
        page = await (await playwright.chromium.launch(executable_path=chromium_path)).new_page()
        await page.set_content(
            "<meta charset=utf-8><p style='font: 36px F, sans-serif'>बंदरगाह में कुल 315 कर्मचारी काम करते हैं"
        )
        await page.evaluate(
            "async (bytes) => document.fonts.add(await new FontFace('F', new Uint8Array(bytes)).load())",
            list(font.read_bytes()),
        )
        image = await page.screenshot()
    assert "कुल 315 कर्मचारी" in (await (await open_web()).read_file("a.png", image)).text
