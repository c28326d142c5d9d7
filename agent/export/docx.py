"""A download as a Word document."""

from io import BytesIO

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_COLOR_INDEX
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn
from docx.oxml.parser import OxmlElement
from docx.shared import Pt, RGBColor
from docx.text.paragraph import Paragraph as WordParagraph
from docx.text.run import Run

from agent.export.blocks import Chart, Code, Heading, Leaf, Paragraph, Place, Rule, Span, Table, leaves
from agent.export.document import Download
from tools.reading.office.word import BRACKETS, OUR_BRACKETS, OUR_WORDS

_INDENT_POINTS = 18
_MAX_PROPERTY_LENGTH = 255
# A chart's labels, bars and figures, in points. A cell keeps a margin on each side of its bar.
_CHART_COLUMNS, _BAR_POINTS = (125, 222, 85), 210
_BAR_COLOUR = "3F87B5"
_LINK = RGBColor(0x0B, 0x5D, 0x8F)
_NOTE = RGBColor(0x56, 0x60, 0x66)


def to_docx(download: Download) -> bytes:
    document = docx.Document()
    properties = document.core_properties
    properties.title = download.title[:_MAX_PROPERTY_LENGTH]
    properties.author, properties.comments = "Groundwire", ""
    _set_styles(document)
    # python-docx searches the whole body for its end each time, so all is added before a last paragraph.
    end = document.add_paragraph()
    for leaf, place in leaves(download.blocks):
        _add(document, end, leaf, place)
    document.element.body.remove(end._p)
    written = BytesIO()
    document.save(written)
    return written.getvalue()


def _set_styles(document: Document) -> None:
    normal = document.styles["Normal"]
    normal.font.name = "Calibri"
    # Word takes Devanagari from the complex-script font, which has settings of its own.
    normal.element.rPr.rFonts.set(qn("w:cs"), "Nirmala UI")
    for name in (OUR_WORDS, OUR_BRACKETS):
        document.styles.add_style(name, WD_STYLE_TYPE.CHARACTER)
    note = document.styles.add_style("Note", normal.type)
    note.base_style = normal
    note.font.size, note.font.color.rgb = Pt(9), _NOTE


def _add(document: Document, end: WordParagraph, leaf: Leaf, place: Place) -> None:
    match leaf:
        case Heading():
            _write(_styled(end, f"Heading{leaf.level}"), leaf.spans)
        case Paragraph():
            _write(_paragraph(end, place, is_note=leaf.role == "note"), leaf.spans)
        case Code():
            _write(_paragraph(end, place), [Span(leaf.text, code=True)])
        case Rule():
            end.insert_paragraph_before()
        case Chart():
            _chart(document, end, leaf)
        case Table():
            table = document.add_table(len(leaf.rows), len(leaf.rows[0]), "Table Grid")
            end._p.addprevious(table._tbl)
            for number, (row, cells) in enumerate(zip(table.rows, leaf.rows, strict=True)):
                for cell, spans in zip(row.cells, cells, strict=True):
                    _write(cell.paragraphs[0], spans, bold=number == 0)
            end.insert_paragraph_before()


def _chart(document: Document, end: WordParagraph, chart: Chart) -> None:
    """Each bar is an empty, shaded paragraph, indented to its length."""
    title = end.insert_paragraph_before()
    title.paragraph_format.keep_with_next = True
    _write(title, [Span(chart.title, bold=True, ours=True)])
    table = document.add_table(0, len(_CHART_COLUMNS))
    end._p.addprevious(table._tbl)
    table.autofit = False
    for column, points in zip(table.columns, _CHART_COLUMNS, strict=True):
        column.width = Pt(points)
    for bar in chart.bars:
        label, drawn, shown = (cell.paragraphs[0] for cell in table.add_row().cells)
        _write(label, [Span(bar.label, ours=True)])
        _write(shown, [Span(bar.shown, ours=True)])
        if bar.length:
            shading = OxmlElement("w:shd", {qn("w:val"): "clear", qn("w:fill"): _BAR_COLOUR})
            drawn._p.get_or_add_pPr().append(shading)
            drawn.paragraph_format.left_indent = Pt(_BAR_POINTS * bar.start)
            drawn.paragraph_format.right_indent = Pt(_BAR_POINTS * (1 - bar.start - bar.length))
        for each in (label, drawn, shown):
            each.paragraph_format.space_after, each.paragraph_format.line_spacing = Pt(4), 1
    end.insert_paragraph_before()


def _styled(end: WordParagraph, style_id: str | None) -> WordParagraph:
    """By its id, since finding a style by its name takes longer than all the rest."""
    paragraph = end.insert_paragraph_before()
    if style_id:
        paragraph._p.style = style_id
    return paragraph


def _paragraph(end: WordParagraph, place: Place, *, is_note: bool = False) -> WordParagraph:
    is_bullet = place.marker == "•"
    style = "ListBullet" if is_bullet else "Quote" if place.quoted else "Note" if is_note else None
    paragraph = _styled(end, style)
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
        if span.ours:
            run.element.style = OUR_WORDS if span.text.strip(BRACKETS) else OUR_BRACKETS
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
    relations = paragraph.part.rels
    relation = f"rIdLink{len(relations)}"
    relations.add_relationship(RELATIONSHIP_TYPE.HYPERLINK, href, relation, is_external=True)
    link = OxmlElement("w:hyperlink", {qn("r:id"): relation})
    run.element.addprevious(link)
    link.append(run.element)
