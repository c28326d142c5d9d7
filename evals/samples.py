"""Files made up for tests and measurements."""

import io
from collections.abc import Iterable, Sequence

import openpyxl
import pypdfium2

PICTURE = "q 500 0 0 700 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"


def pdf(pages: list[list[str]]) -> bytes:
    """A PDF with the given lines of Latin text on each page. A page with no lines holds an image."""
    return drawn_pdf(
        [
            " ".join(put(line, 40, 60 + 12 * row) for row, line in enumerate(lines)) or PICTURE
            for lines in pages
        ]
    )


def put(text: str, x: float, y: float, size: float = 10) -> str:
    """Text in Helvetica whose baseline starts there, measured from the page's top left."""
    return f"BT /F {size} Tf {x} {842 - y} Td <{text.encode('cp1252').hex()}> Tj ET"


def rule(x: float, y: float, to_x: float, to_y: float) -> str:
    return f"{x} {842 - y} m {to_x} {842 - to_y} l S"


def scanned(data: bytes, keep: Sequence[int] = ()) -> bytes:
    """The PDF with a picture of each page in its place, but for the pages at the indexes in `keep`."""
    source, copy = pypdfium2.PdfDocument(data), pypdfium2.PdfDocument.new()
    for index, page in enumerate(source):
        if index in keep:
            copy.import_pages(source, [index])
            continue
        image, blank = pypdfium2.PdfImage.new(copy), copy.new_page(*page.get_size())
        image.set_bitmap(page.render(scale=2.5, grayscale=True))
        image.set_matrix(pypdfium2.PdfMatrix().scale(*page.get_size()))
        blank.insert_obj(image)
        blank.gen_content()
    copy.save(saved := io.BytesIO())
    return saved.getvalue()


def workbook(sheets: dict[str, Iterable[Sequence[object]]]) -> bytes:
    book = openpyxl.Workbook(write_only=True)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def drawn_pdf(streams: list[str]) -> bytes:
    """A PDF with a page for each stream of drawing commands."""
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(streams)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Count {len(streams)} /Kids [{kids}] >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
    ]
    for number, stream in enumerate(streams):
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents {5 + 2 * number} 0 R"
            " /Resources << /Font << /F 3 0 R >> >> >>",
            f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        ]
    body, index = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        index += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    size = len(objects) + 1
    trailer = f"trailer << /Size {size} /Root 1 0 R >>\nstartxref\n{len(body)}\n%%EOF"
    return f"{body}xref\n0 {size}\n{index}{trailer}".encode()
