"""Word documents."""

import io
import zipfile
from typing import Any

import docx
from docx.oxml.ns import qn
from docx.table import Table

from tools.errors import ToolError
from tools.limits import MAX_UNZIPPED_BYTES
from tools.reading.parsed import Parsed, clean, markdown_link, pipe_table


def read_docx(data: bytes, keep_links: bool) -> Parsed:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "word/document.xml" not in archive.namelist():
            raise ToolError(
                "unreadable", "This is an archive or an office file other than DOCX. Save it as PDF or CSV."
            )
        if sum(member.file_size for member in archive.infolist()) > MAX_UNZIPPED_BYTES:
            raise ToolError(
                "too_large", f"Unpacked, it is over the limit of {MAX_UNZIPPED_BYTES // 10**6} MB."
            )
    document = docx.Document(io.BytesIO(data))
    styles = {style.style_id: (style.name or "").lower() for style in document.styles}
    links = {
        key: link.target_ref for key, link in document.part.rels.items() if keep_links and link.is_external
    }
    blocks = []
    # Found by path, because the library's own walk skips content controls and tracked insertions.
    for element in document.element.body.xpath("(.//w:p | .//w:tbl)[not(ancestor::w:tbl or ancestor::w:p)]"):
        if element.tag.endswith("}tbl"):
            rows = Table(element, document).rows
            blocks.append(pipe_table([[_cell(cell._tc, links) for cell in row.cells] for row in rows]))
        elif text := _paragraph(element, links):
            blocks.append(_marker(element, styles.get(element.style, "")) + text)
    heading = blocks[0].lstrip("# ") if blocks and blocks[0].startswith("#") else ""
    return Parsed("\n\n".join(filter(None, blocks)), title=heading or document.core_properties.title)


def _cell(cell: Any, links: dict[str, str]) -> str:
    return "; ".join(filter(None, (_paragraph(each, links) for each in cell.xpath(".//w:p"))))


def _paragraph(paragraph: Any, links: dict[str, str]) -> str:
    pieces = []
    for child in paragraph.xpath("w:r | w:hyperlink | w:ins | w:moveTo | w:sdt | w:smartTag | w:fldSimple"):
        runs = [child] if child.tag.endswith("}r") else child.iter(qn("w:r"))
        text = "".join(run.text for run in runs)
        url = links.get(child.get(qn("r:id")), "")
        pieces.append(markdown_link(text, url) if url.startswith(("http://", "https://")) else text)
    return clean("".join(pieces)).strip()


def _marker(paragraph: Any, style: str) -> str:
    if style == "title":
        return "# "
    if style.startswith("heading ") and style[-1].isdigit():
        return "#" * min(6, int(style[-1])) + " "
    return "- " if style.startswith("list") or paragraph.xpath("w:pPr/w:numPr") else ""
