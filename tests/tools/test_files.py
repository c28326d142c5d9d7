import io
import zipfile

import docx
import pytest
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given, settings
from hypothesis import strategies as st

from evals.samples import pdf
from tools.errors import ToolError
from tools.reading.formats import parse

DRAFT = (
    "# Café prices\n\nA *coffee* costs £3 – see [the list](https://cafe.example/a_b).\n\n  - naïve\\_item\n"
)
TABLE = "| Port | Depth |\n| --- | --- |\n| Rotterdam, NL | 24 |\n| Zürich | 3 |"


def word_file():
    document = docx.Document()
    document.add_heading("Harbour report", 1)
    paragraph = document.add_paragraph("It is deep, says ")
    link = document.part.relate_to("https://port.example/", RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
    for markup in (
        f'<w:hyperlink {nsdecls("w", "r")} r:id="{link}"><w:r><w:t>the port</w:t></w:r></w:hyperlink>',
        f"<w:del {nsdecls('w')}><w:r><w:delText> wrongly</w:delText></w:r></w:del>",
        f"<w:ins {nsdecls('w')}><w:r><w:t>.</w:t></w:r></w:ins>",
    ):
        paragraph._p.append(parse_xml(markup))
    document.add_paragraph("North berth", style="List Bullet")
    table = document.add_table(3, 2)
    for cell, text in zip(table._cells, ["Port", "Depth", "Rotterdam, NL", "24", "Zürich", "3"], strict=True):
        cell.text = text
    document.save(saved := io.BytesIO())
    return saved.getvalue()


def archive(name, content):
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zipped:
        zipped.writestr(name, content)
    return saved.getvalue()


async def test_the_users_file_is_a_document_with_an_address_that_names_no_path(open_web):
    web = await open_web()
    notes = await web.read_file("my notes (1).txt", b"The channel is deep.\r\n")
    assert (notes.url, notes.title) == ("doc://my%20notes%20%281%29.txt", "my notes (1).txt")
    assert notes.text == "The channel is deep.\n"
    assert "[the port]" in (await web.read_file("a.docx", word_file(), keep_links=True)).text
    assert (await web.read_file("a.docx", word_file()[:900])).cause == "unreadable"
    assert (await web.read_file("big.txt", bytes(30_000_001))).cause == "too_large"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_draft_comes_through_intact_however_it_was_saved(encoding, line_end):
    parsed = parse(DRAFT.replace("\n", line_end).encode(encoding), "doc://draft.MD")
    assert (parsed.text, parsed.title) == (DRAFT, "Café prices")


@pytest.mark.parametrize(
    "text",
    [
        'Port,Depth\n"Rotterdam, NL",24\nZürich,3\n',
        "sep=;\r\nPort;Depth;;\r\n;;;\r\nRotterdam, NL;24;;\r\nZürich; 3;;",
        "Port\tDepth\n\nRotterdam, NL\t24\nZürich\t3",
    ],
)
def test_a_csv_file_is_a_table(text):
    assert parse(text.encode(), "doc://ports.CSV").text == TABLE
    assert parse(f"Survey\n{text.removeprefix('sep=;')}".encode(), "doc://a.csv").text == f"Survey\n{TABLE}"


def test_colour_codes_and_control_characters_are_removed():
    assert parse(b"The \x1b[32mdeep\x1b[0m\x00 channel.", "doc://a.log").text == "The deep channel."


def test_json_values_keep_their_labels_and_their_spelling():
    data = b'{"year": 2024, "ports": [{"name": "Z\\u00fcrich", "depth": 3.10, "tags": ["a", true]}]}'
    assert parse(data, "doc://a.json").text == "year: 2024\nports 1: name: Zürich; depth: 3.10; tags: a, true"


def test_a_word_file_keeps_its_structure_and_accepts_tracked_changes():
    expected = "# Harbour report\n\nIt is deep, says {}.\n\n- North berth\n" + TABLE
    assert parse(word_file(), "doc://a").text == expected.format("the port")
    assert parse(word_file(), "doc://a", keep_links=True).text == expected.format(
        "[the port](https://port.example/)"
    )


def test_pdf_sentences_are_whole_again_and_rows_stay_apart():
    first = [
        "The channel was dredged last spring by the Port of",
        "Rotterdam, which paid for the work",
        "itself.",
    ]
    parsed = parse(
        pdf([first, [], ["North berth 24 310", "South berth 18 250"]]), "doc://a.txt", recognised={}
    )
    assert parsed.text.startswith(" ".join(first))
    assert parsed.text[parsed.page_starts[2] :] == "North berth 24 310\nSouth berth 18 250"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (lambda: pdf([[], ["2"], []]), "scan"),
        (lambda: pdf([["#$%&' ()*+ ,-./ !\"#$ %&'( )*+, :;<= >?@["] * 20]), "noise"),
        (lambda: pdf([["Text."]])[:200], "damaged"),
        (lambda: pdf([["Text."]] * 1001), "1,001 pages"),
        (lambda: archive("xl/workbook.xml", "<a/>"), "not read"),
        (lambda: archive("word/document.xml", bytes(100_000_001)), "Unpacked"),
        (lambda: bytes(range(256)) * 4, "kind of file"),
        (lambda: DRAFT.encode("utf-16-le"), "UTF-8 text can"),
        (lambda: b" \r\n", "no text"),
    ],
)
def test_what_cannot_be_read_says_why(data, cause):
    with pytest.raises(ToolError, match=cause):
        parse(data(), "doc://file", recognised={})


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.binary(max_size=60) | st.text(max_size=60).map(str.encode), st.sampled_from(["txt", "csv", "json"]))
def test_any_bytes_give_storable_text_or_a_refusal(data, extension):
    try:
        text = parse(data, f"doc://a.{extension}").text
    except ToolError:
        return
    assert not {0, 13} & set(text.encode())


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("The terminal will cost £48 million, “a record”.", "cp1252"),
        ("Порт принял больше судов, чем год назад.", "cp1251"),
    ],
)
def test_an_old_encoding_is_read_as_a_browser_would(text, encoding):
    assert parse(text.encode(encoding), "doc://draft.txt").text == text
