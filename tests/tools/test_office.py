import io
import zipfile
from datetime import date, datetime

import docx
import openpyxl
import pytest
import xlwt
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given, settings
from hypothesis import strategies as st

from evals.samples import workbook
from tools.errors import ToolError
from tools.reading.formats import parse
from tools.reading.office.number_formats import displayed
from tools.types import Document

LANDINGS = """## Landings

Fish landings
| Port | Tonnes | Share | Counted |
| --- | --- | --- | --- |
| Alder | 8,420 | 62% | 2025-03-04 |
| Brenn |  | 38% | 2025-03-05 |"""
ROWS = [
    ["Fish landings"],
    [],
    ["Port", "Tonnes", "Share", "Counted"],
    ["Alder", 8420, 0.62, date(2025, 3, 4)],
    [],
    ["Brenn", None, 0.38, date(2025, 3, 5)],
]
FORMATS = ["General", "#,##0", "0%", "dd/mm/yy"]
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def read(data, name="a", **options):
    fields = vars(parse(data, f"doc://{name}", **options))
    lists = {key: list(map(vars, fields[key])) for key in ("places", "links")}
    return Document(**fields | lists, url="doc://a", fetched_at="2025-01-01T00:00:00Z")


def place_of(words, document):
    return document.place_at(document.text.index(words))


def saved(book):
    book.save(file := io.BytesIO())
    return file.getvalue()


def zipped(parts, onto=b""):
    with zipfile.ZipFile(file := io.BytesIO(onto), "a") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def relations(**targets):
    listed = (
        f'<Relationship Id="{key}" Type="{RELATIONS}/{key.rstrip("0123456789")}" Target="{target}"/>'
        for key, target in targets.items()
    )
    return f"<Relationships>{''.join(listed)}</Relationships>"


def xlsx():
    book = openpyxl.Workbook()
    sheet = book.create_sheet("Landings")
    for row in ROWS:
        sheet.append(row)
    for row in sheet.iter_rows():
        for cell, pattern in zip(row, FORMATS, strict=True):
            cell.number_format = pattern
    return saved(book)


def xls():
    book = xlwt.Workbook()
    sheet = book.add_sheet("Landings")
    for number, row in enumerate(ROWS):
        for column, value in enumerate(row):
            sheet.write(number, column, value, xlwt.easyxf(num_format_str=FORMATS[column]))
    return saved(book)


def ods(rows=None):
    def row(*cells):
        marked = (cell if "<" in cell else f"<t:table-cell><p>{cell}</p></t:table-cell>" for cell in cells)
        return f"<t:table-row>{''.join(marked)}</t:table-row>"

    day, blanks = (
        '<t:table-cell o:date-value="2025-03-0{0}"><p>0{0}/03/25</p></t:table-cell>',
        '<t:table-cell t:number-columns-repeated="16000"/>',
    )
    rows = rows or [
        row("Fish landings", blanks),
        row(),
        row(*ROWS[2]),
        row("Alder", "8,420", "62%", day.format(4)),
        row(),
        row("Brenn", "", "38%", day.format(5)),
        f'<t:table-row t:number-rows-repeated="1000000">{blanks}</t:table-row>',
    ]
    space = "urn:oasis:names:tc:opendocument:xmlns"
    table = f'<t:table t:name="Landings">{"".join(rows)}</t:table>'
    content = f'<o:c xmlns:o="{space}:office:1.0" xmlns:t="{space}:table:1.0">{table}</o:c>'
    return zipped({"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "content.xml": content})


@pytest.mark.parametrize("make", [xlsx, xls, ods])
def test_a_workbook_reads_as_displayed_and_a_citation_names_its_sheet_and_row(make):
    book = read(make())
    assert book.text == LANDINGS
    assert [place_of(port, book) for port in ("Alder", "Brenn")] == [
        "sheet Landings, row 4",
        "sheet Landings, row 6",
    ]


def test_every_sheet_and_table_is_read_with_its_own_header():
    book = openpyxl.Workbook()
    rows = [
        ["Port", "Revenue", None, "Profit", None],
        [None, 2025, 2024, 2025, 2024],
        ["Alder", 4, 3, 2, 1],
        [None, 8, 7, 6, "=D4-1"],
        [],
        ["Crews"],
        ["Ship", "Hands"],
        ["Tern", 9],
    ]
    for row in rows:
        book.active.append(row)
    book.active.merge_cells("A3:A4")
    book.create_sheet("Old").sheet_state = "hidden"
    book["Old"]["C9"] = "Kept for reference."
    document = read(saved(book))
    assert "| Port | Revenue 2025 | Revenue 2024 | Profit 2025 | Profit 2024 |" in document.text
    assert "| Alder | 8 | 7 | 6 |  |\n\nCrews\n| Ship | Hands |" in document.text
    assert document.text.endswith("## Old (hidden sheet)\n\nKept for reference.")
    assert "Formulas on sheet Sheet have no saved result" in document.warnings[0]


def test_a_csv_row_has_the_number_that_a_spreadsheet_shows():
    table = read(b'Report;;\n\nPort;Note;Tonnes\nAlder;"two\nlines";1.204,5\nBrenn;;870', "a.csv")
    assert [place_of(port, table) for port in ("Alder", "Brenn")] == ["row 4", "row 5"]
    assert table.text.endswith("| Alder | two lines | 1.204,5 |\n| Brenn |  | 870 |")


@pytest.mark.parametrize(
    ("value", "pattern", "shown"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (12000, "General", "12000"),
        (0.625, "0%", "63%"),
        (-0.034, "0.0%", "-3.4%"),
        (1234.5, '"$"#,##0.00', "$1,234.50"),
        (-14, "#,##0_);[Red](#,##0)", "(14)"),
        (-14, "0;[Red]0", "-14"),
        (0, '_($* #,##0_);_($* (#,##0);_($* "-"??_);_(@_)', "$-"),
        (1260000, '0.0,,"m"', "1.3m"),
        (9.5, "#,##0.00\\ [$€-407]", "9.50 €"),
        (4000000, "0.00E+00", "4.00 × 10^6"),
        (42, "00000", "00042"),
        (1500, '[>=1000]0.0,"k";0', "1.5k"),
        (1.5, "# ?/?", "1.5"),
        (date(2025, 3, 4), "d-mmm-yy", "4-Mar-2025"),
        (date(2025, 3, 4), "[$-409]mmmm\\ d\\,\\ yyyy;@", "March 4, 2025"),
        (datetime.fromisoformat("2025-03-04T09:30"), "m/d/yy h:mm", "2025-03-04 09:30"),
        (True, "General", "TRUE"),
    ],
)
def test_a_value_is_shown_by_its_number_format(value, pattern, shown):
    assert displayed(value, pattern) == shown


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.floats(allow_nan=False) | st.dates(), st.text('0#?,.%;"\\_*[]<>=$E+-1dmy/ @', max_size=12))
def test_no_number_format_stops_the_reading(value, pattern):
    assert isinstance(displayed(value, pattern), str)


def run(text, style=""):
    return f'<w:r><w:rPr>{style}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def field(kind):
    return f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>'


def word_file():
    box = f"<w:txbxContent><w:p>{run('Boxed fact.')}</w:p></w:txbxContent>"
    code = '<w:r><w:instrText> HYPERLINK "https://port.example/a" </w:instrText></w:r>'
    body = [
        run("The quay cost ")
        + run("$81", "<w:strike/>")
        + run("$18")
        + '<w:r><w:footnoteReference w:id="7"/></w:r>',
        run("It holds 10") + run("6", '<w:vertAlign w:val="superscript"/>') + run(" secret", "<w:vanish/>"),
        run("See ") + field("begin") + code + field("separate") + run("the survey") + field("end"),
        f"<w:r><w:AlternateContent><w:Choice>{box}</w:Choice><w:Fallback>{box}</w:Fallback></w:AlternateContent></w:r>",
    ]

    def part(inner):
        return f"<w:part {nsdecls('w')}>{inner}</w:part>"

    return zipped(
        {
            "_rels/.rels": relations(officeDocument="word/document.xml"),
            "word/document.xml": part("".join(f"<w:p>{paragraph}</w:p>" for paragraph in body)),
            "word/_rels/document.xml.rels": relations(footnotes="f.xml", header="h.xml", comments="c.xml"),
            "word/f.xml": part(f'<w:footnote w:id="7"><w:p>{run("In millions.")}</w:p></w:footnote>'),
            "word/h.xml": part(f"<w:p>{run('Confidential')}</w:p>"),
            "word/c.xml": part(f'<w:comment w:author="Desk"><w:p>{run("Too high?")}</w:p></w:comment>'),
        }
    )


def test_a_word_file_gives_its_text_wherever_it_is_kept():
    report = read(word_file())
    assert report.text.split("\n\n") == [
        "The quay cost $18[^1]",
        "It holds 10^6",
        "See the survey",
        "Boxed fact.",
        "[^1]: In millions.",
        "Confidential",
        "Comment by Desk: Too high?",
    ]
    assert [place_of(words, report) for words in ("quay", "millions")] == [None, "footnote 1"]
    assert [(link.label, link.url) for link in report.links] == [("the survey", "https://port.example/a")]


def test_a_draft_keeps_its_field_links_and_loses_its_comments():
    draft = read(word_file(), keep_links=True).text
    assert "See [the survey](https://port.example/a)" in draft
    assert "Too high" not in draft


def test_merged_cells_of_a_word_table_become_one_header():
    document = docx.Document()
    table = document.add_table(3, 3)
    table.cell(0, 0).merge(table.cell(1, 0)).text = "Port"
    table.cell(0, 1).merge(table.cell(0, 2)).text = "Revenue"
    for (row, column), text in {(1, 1): "2025", (1, 2): "2024", (2, 0): "Alder"}.items():
        table.cell(row, column).text = text
    table.cell(2, 2)._tc.append(parse_xml(f"<w:sdt {nsdecls('w')}><w:p>{run('388')}</w:p></w:sdt>"))
    assert (
        read(saved(document)).text
        == "| Port | Revenue 2025 | Revenue 2024 |\n| --- | --- | --- |\n| Alder |  | 388 |"
    )


def test_slides_come_in_their_shown_order_with_notes_tables_and_charts():
    def shape(text, role="body"):
        holder = f'<nvSpPr><nvPr><ph type="{role}"/></nvPr></nvSpPr>'
        return f"<sp>{holder}<txBody><p><r><t>{text}</t></r></p></txBody></sp>"

    def slide(*shapes):
        return f'<sld xmlns:r="{RELATIONS}"><cSld><spTree>{"".join(shapes)}</spTree></cSld></sld>'

    table = "".join(
        f"<tr>{''.join(f'<tc>{shape(cell)}</tc>' for cell in row)}</tr>"
        for row in (("Year", "Ships"), (2027, 6))
    )
    series = "<tx><strRef><v>Share</v></strRef></tx><cat><pt idx='0'><v>Alder</v></pt></cat>"
    series += "<val><formatCode>0%</formatCode><pt idx='0'><v>0.62</v></pt></val>"
    order = '<sldId id="9" r:id="slide2"/><sldId r:id="slide1"/>'
    deck = read(
        zipped(
            {
                "_rels/.rels": relations(officeDocument="ppt/p.xml"),
                "ppt/p.xml": f'<p xmlns:r="{RELATIONS}"><sldIdLst>{order}</sldIdLst></p>',
                "ppt/_rels/p.xml.rels": relations(slide1="s1.xml", slide2="s2.xml"),
                "ppt/s2.xml": slide(
                    f"<grpSp>{shape('Grouped.')}</grpSp>", shape("Outlook", "title"), shape("1", "sldNum")
                ),
                "ppt/s1.xml": slide(
                    f"<frame><tbl>{table}</tbl></frame>", '<frame><chart r:id="chart"/></frame>'
                ),
                "ppt/_rels/s1.xml.rels": relations(notesSlide="n.xml", chart="c.xml"),
                "ppt/n.xml": slide(shape("Orders may slip.")),
                "ppt/c.xml": f"<chart><ser>{series}</ser></chart>",
            }
        )
    )
    assert deck.text.startswith("## Outlook\n\nGrouped.\n\n## Slide")
    places = [place_of(words, deck) for words in ("Grouped", "| 2027 | 6 |", "| Alder | 62% |", "may slip")]
    assert places == ["slide 1", "slide 2", "slide 2", "slide 2, notes"]


def compound(stream):
    return b"\xd0\xcf\x11\xe0" + bytes(600) + f"{stream}\0".encode("utf-16-le")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (lambda: compound("EncryptedPackage"), "needs a password"),
        (lambda: compound("WordDocument"), "old Office format"),
        (lambda: compound("Workbook"), "damaged"),
        (lambda: xlsx()[:2000], "damaged or incomplete"),
        (lambda: zipped({"META-INF/manifest.xml": "<m><encryption-data/></m>"}, ods()), "needs a password"),
        (
            lambda: ods(['<t:table-row t:number-rows-repeated="999999999"><c><p>a</p></c></t:table-row>']),
            "3,000,000 cells",
        ),
        (lambda: workbook({"Empty": []}), "no text"),
    ],
    ids=range(7),
)
def test_a_protected_damaged_or_endless_file_says_so(data, cause):
    with pytest.raises(ToolError, match=cause):
        read(data())
