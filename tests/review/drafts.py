"""A Word draft with what real ones have: styles, a link, a footnote, a comment, a revision and a table."""

from io import BytesIO

import docx
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml.ns import nsdecls
from docx.oxml.parser import parse_xml

_W = nsdecls("w", "r")


def word_draft(link):
    document = docx.Document()
    document.add_heading("Crossing notes", 1)
    paragraph = document.add_paragraph()
    opened = paragraph.add_run("The Karsund Bridge opened in 1994. ")
    document.add_comment(opened, "Is this the lead?", author="Desk")
    relation = document.part.relate_to(link, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
    for xml in (
        f'<w:r {_W}><w:t xml:space="preserve">The </w:t></w:r>',
        f'<w:hyperlink {_W} r:id="{relation}"><w:r><w:t>bridge</w:t></w:r></w:hyperlink>',
        f'<w:r {_W}><w:t xml:space="preserve"> is </w:t></w:r>',
        f"<w:r {_W}><w:rPr><w:b/></w:rPr><w:t>1,8</w:t></w:r>",
        f"<w:r {_W}><w:rPr><w:b/></w:rPr><w:t>20\xa0metres</w:t></w:r>",
        f'<w:r {_W}><w:t xml:space="preserve"> long.</w:t></w:r>',
        f'<w:r {_W}><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:footnoteReference w:id="2"/></w:r>',
    ):
        paragraph._p.append(parse_xml(xml))
    document.add_paragraph("Hollin Lighthouse stands 47 metres tall.", "List Bullet")
    document.add_paragraph("Arden Mill grinds 12 tonnes a day.", "List Bullet")
    revised = "<w:r><w:t>has 45 staff</w:t></w:r>"
    paragraph = document.add_paragraph("Its maintenance crew ")
    paragraph._p.append(parse_xml(f'<w:ins {_W} w:id="7" w:author="Desk">{revised}</w:ins>'))
    paragraph.add_run(".")
    table = document.add_table(3, 2, "Table Grid")
    for row, cells in zip(
        table.rows, [("Crossing", "Opened"), ("Karsund Bridge", "1949"), ("Pell Ford", "1611")], strict=True
    ):
        for cell, text in zip(row.cells, cells, strict=True):
            cell.text = text
    note = "<w:p><w:r><w:t>Building the Karsund Bridge cost 52 million euros.</w:t></w:r></w:p>"
    rules = "".join(
        f'<w:footnote w:type="{kind}" w:id="{number}"><w:p><w:r><w:{kind}/></w:r></w:p></w:footnote>'
        for number, kind in enumerate(("separator", "continuationSeparator"))
    )
    notes = f'<w:footnotes {_W}>{rules}<w:footnote w:id="2">{note}</w:footnote></w:footnotes>'
    part = Part(
        PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, notes.encode(), document.part.package
    )
    document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
    document.save(saved := BytesIO())
    return saved.getvalue()
