"""A download as a Word document."""

from io import BytesIO

import docx
from docx.document import Document
from docx.enum.text import WD_COLOR_INDEX
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn
from docx.oxml.parser import OxmlElement
from docx.shared import Pt, RGBColor
from docx.text.paragraph import Paragraph as WordParagraph
from docx.text.run import Run

from agent.export.blocks import Code, Heading, Leaf, Paragraph, Place, Rule, Span, Table, leaves
from agent.export.document import Download

_INDENT_POINTS = 18
_MAX_PROPERTY_LENGTH = 255
_LINK = RGBColor(0x0B, 0x5D, 0x8F)
_NOTE = RGBColor(0x56, 0x60, 0x66)


def to_docx(download: Download) -> bytes:
    document = docx.Document()
    properties = document.core_properties
    properties.title = download.title[:_MAX_PROPERTY_LENGTH]
    properties.author, properties.comments = "Groundwire", ""
    _set_styles(document)
    for leaf, place in leaves(download.blocks):
        _add(document, leaf, place)
    written = BytesIO()
    document.save(written)
    return written.getvalue()


def _set_styles(document: Document) -> None:
    normal = document.styles["Normal"]
    normal.font.name = "Calibri"
    # Word takes Devanagari from the complex-script font, which has settings of its own.
    normal.element.rPr.rFonts.set(qn("w:cs"), "Nirmala UI")
    note = document.styles.add_style("Note", normal.type)
    note.base_style = normal
    note.font.size, note.font.color.rgb = Pt(9), _NOTE


def _add(document: Document, leaf: Leaf, place: Place) -> None:
    match leaf:
        case Heading():
            _write(document.add_heading(level=leaf.level), leaf.spans)
        case Paragraph():
            _write(_paragraph(document, place, is_note=leaf.role == "note"), leaf.spans)
        case Code():
            _write(_paragraph(document, place), [Span(leaf.text, code=True)])
        case Rule():
            document.add_paragraph()
        case Table():
            table = document.add_table(len(leaf.rows), len(leaf.rows[0]), "Table Grid")
            for number, (row, cells) in enumerate(zip(table.rows, leaf.rows, strict=True)):
                for cell, spans in zip(row.cells, cells, strict=True):
                    _write(cell.paragraphs[0], spans, bold=number == 0)
            document.add_paragraph()


def _paragraph(document: Document, place: Place, *, is_note: bool = False) -> WordParagraph:
    is_bullet = place.marker == "•"
    style = "List Bullet" if is_bullet else "Quote" if place.quoted else "Note" if is_note else None
    paragraph = document.add_paragraph(style=style)
    if place.opens_card:
        paragraph.paragraph_format.space_before = Pt(_INDENT_POINTS)
    if place.indent or place.quoted:
        paragraph.paragraph_format.left_indent = Pt(_INDENT_POINTS * (place.indent + place.quoted))
    if place.marker and not is_bullet:
        # Written out, because Word would go on counting from the list before.
        paragraph.paragraph_format.first_line_indent = Pt(-_INDENT_POINTS)
        paragraph.add_run(f"{place.marker}\t")
    return paragraph


def _write(paragraph: WordParagraph, spans: list[Span], *, bold: bool = False) -> None:
    for span in spans:
        run = paragraph.add_run(span.text)
        if bold or span.bold or span.flag:
            run.font.bold = run.font.cs_bold = True
        if span.italic:
            run.font.italic = run.font.cs_italic = True
        if span.code:
            run.font.name = "Consolas"
        if span.flag:
            run.font.highlight_color = WD_COLOR_INDEX.YELLOW
        if span.href:
            _link(paragraph, run, span.href)


def _link(paragraph: WordParagraph, run: Run, href: str) -> None:
    run.font.underline, run.font.color.rgb = True, _LINK
    relation = paragraph.part.relate_to(href, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
    link = OxmlElement("w:hyperlink", {qn("r:id"): relation})
    run.element.addprevious(link)
    link.append(run.element)
