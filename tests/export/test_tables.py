import csv
from datetime import UTC, datetime
from io import BytesIO, StringIO

import docx
import openpyxl
import pypdfium2
import pytest

from agent.annotations.fields import as_fields
from agent.annotations.text import CheckedText
from agent.export.charts import charts_of
from agent.export.formats import ExportUnavailable, export
from agent.export.tables import tables_as, tables_of
from agent.grounding.claims.statements import statements
from agent.schema.evidence import Evidence
from agent.schema.result import Claim, Result

PORT = "https://port.example/a"


def answer(text, verdict="supported"):
    claims = tuple(
        Claim(text=each.text, start=each.start, end=each.end, verdict=verdict, passage="Its words.")
        for each in statements(text)
    )
    fields = as_fields({"report": CheckedText(text, claims)}, with_answer=False)
    about = {"id": "1", "mode": "ask", "question": "Q", "provider": "p", "status": "answered"}
    return Result(**about, created_at=datetime.now(UTC), **fields)


def table(*cells, first="Port"):
    rows = (f"| Quay {'ABC'[n]} | {cell} | [source]({PORT}) |" for n, cell in enumerate(cells))
    return "\n".join([f"| {first} | Tonnes | Link |", "|---|---|---|", *rows])


def test_each_row_has_its_source_and_no_cell_is_a_formula():
    second = f"> | बंदरगाह | Depth |\n> |---|---|\n> | [Alder]({PORT}) | 9 \\| 12 m ([source]({PORT}/b)) |"
    result = answer(f"{table('=1+2', '-5.2', '@SUM(A1)')}\n\nThen more.\n\n{second}")
    assert list(csv.reader(StringIO(export(result, Evidence(), "csv").decode("utf-8-sig")))) == [
        ["Port", "Tonnes", "Source", "Verdict", "Passage"],
        ["Quay A", "'=1+2", PORT, "Supported", "Its words."],
        ["Quay B", "-5.2", PORT, "Supported", "Its words."],
        ["Quay C", "'@SUM(A1)", PORT, "Supported", "Its words."],
        [],
        ["बंदरगाह", "Depth", "Source", "Verdict", "Passage"],
        ["Alder", "9 | 12 m", f"{PORT} {PORT}/b", "Supported", "Its words."],
    ]
    book = openpyxl.load_workbook(BytesIO(export(result, Evidence(), "xlsx")))
    assert book.sheetnames == ["Table 1", "Table 2"]
    assert (book["Table 1"]["B2"].value, book["Table 1"]["B2"].data_type) == ("=1+2", "s")
    assert b"Quay" not in tables_as("csv", result, 2)
    with pytest.raises(ExportUnavailable, match="no table"):
        export(answer("No table is here."), Evidence(), "csv")


@pytest.mark.parametrize(
    ("cells", "bars"),
    [
        (("1,000 t", "250 t"), [(0, 1), (0, 0.25)]),
        (("₹1,00,000", "₹50,000"), [(0, 1), (0, 0.5)]),
        (("3%", "−1%"), [(0.25, 0.75), (0, 0.25)]),
        (("2 million", "900 thousand"), None),
        (("$5", "€5"), None),
        (("1994", "2008"), None),
        (("10–12", "14"), None),
        (("1.280", "640"), None),
        (("4", "unknown"), None),
    ],
)
def test_only_figures_of_one_unit_are_drawn(cells, bars):
    charts = charts_of(tables_of(answer(table(*cells)))[0])
    assert [[(bar.start, bar.length) for bar in chart.bars] for chart in charts] == [bars] * bool(bars)


def test_unconfirmed_or_unlike_rows_get_no_chart():
    assert not charts_of(tables_of(answer(table("4", "8"), "weak"))[0])
    assert not charts_of(tables_of(answer(table("4", "8", first="Metric")))[0])


def test_chart_follows_its_table_in_every_document():
    result = answer(table("400", "800").replace("Tonnes", "Tonnes &lt;b>"))
    files = {name: export(result, Evidence(), name) for name in ("md", "html", "docx", "pdf")}
    assert f"Quay A  {'█' * 15} 400" in files["md"].decode()
    assert b"width:50.0%" in files["html"]
    assert b"<b>" not in files["html"]
    bars = docx.Document(BytesIO(files["docx"])).tables[1].columns[1].cells
    assert [bar.paragraphs[0].paragraph_format.right_indent.pt for bar in bars] == [105, 0]
    assert pypdfium2.PdfDocument(files["pdf"])[0].get_textpage().get_text_range().count("Tonnes <b>") >= 2
