import io
import random

import pypdf
import pytest
from pypdf.annotations import Link

from evals.samples import PICTURE, drawn_pdf, pdf, put, rule
from tools.errors import ToolError
from tools.reading.formats import parse
from tools.reading.pdf import ocr
from tools.text.tables import cells_of

PROSE = "The harbour board met in the spring and agreed to dredge the channel."
WIDTHS = {",": 2.78, ".": 2.78, "(": 3.33, ")": 3.33, " ": 2.78, "—": 10}


def width(figure):
    return sum(WIDTHS.get(sign, 5.56) for sign in figure)


def grid(rows, top=100, edges=(300, 380, 460, 540), by_column=False):
    """Labels on the left, and figures that end at the edges."""
    cells = [
        (column, put(text, edges[column - 1] - width(text) if column else 40, top + 14 * line))
        for line, row in enumerate(rows)
        for column, text in enumerate(row)
        if text
    ]
    return " ".join(drawn for _, drawn in (sorted(cells, key=lambda cell: cell[0]) if by_column else cells))


def read(*pages, **options):
    return parse(drawn_pdf(list(pages)), "doc://a.pdf", recognised={}, **options)


def rows_in(text):
    return [cells_of(line) for line in text.split("\n") if line.startswith("|") and "---" not in line]


STATEMENT = [
    ["", "2025", "2024", "2023"],
    ["Net sales", "1,672", "1,493", "1,380"],
    ["Operating costs:", "", "", ""],
    ["Restructuring", "", "58", ""],
    ["Net income", "133", "(67)", "—"],
]


def test_a_table_without_lines_keeps_its_blank_cells_and_its_caption():
    text = read(put(PROSE, 40, 40) + " " + put("Results (in millions)", 40, 82) + " " + grid(STATEMENT)).text
    assert rows_in(text) == STATEMENT
    assert text.startswith(f"{PROSE}\n\nResults (in millions)\n|")


@pytest.mark.parametrize("seed", range(12))
def test_any_table_of_figures_comes_out_cell_for_cell(seed):
    chance = random.Random(seed)
    columns = chance.randint(2, 4)
    rows = [["Port", *(str(2020 + column) for column in range(columns))]]
    for number in range(chance.randint(3, 30)):
        figures = [f"{chance.randint(0, 10 ** chance.randint(1, 6)):,}" for _ in range(columns)]
        figures[chance.randrange(columns)] *= chance.random() < 0.7 or not number
        rows.append([f"Berth {chr(65 + number % 26)}", *figures])
    assert rows_in(read(grid(rows, by_column=seed % 3 == 0)).text) == rows


def test_a_header_that_spans_columns_is_given_to_each():
    rows = [
        ["Segment", "2025", "2024", "2025", "2024"],
        ["Ferries", "412", "388", "37", "(14)"],
        ["Cargo", "1,260", "1,105", "96", "81"],
    ]
    page = " ".join([put("Revenue", 310, 86), put("Profit", 478, 86), grid(rows)])
    assert rows_in(read(page).text) == [
        ["Segment", "Revenue 2025", "Revenue 2024", "Profit 2025", "Profit 2024"],
        *rows[1:],
    ]


def test_a_currency_sign_and_a_wrapped_label_stay_with_their_row():
    rows = [
        ["", "2025", "2024"],
        ["Net sales", "1,672", "1,493"],
        ["Income from ferries and", "", ""],
        ["other services", "12", "9"],
    ]
    page = " ".join(
        [
            grid(rows[:1]),
            put("Net sales", 40, 114),
            put("$", 240, 114),
            put("1,672", 275, 114),
            put("$", 312, 114),
            put("1,493", 355, 114),
            grid(rows[2:], 128),
        ]
    )
    assert rows_in(read(page).text)[1:] == [
        ["Net sales", "$1,672", "$1,493"],
        ["Income from ferries and other services", "12", "9"],
    ]


def test_drawn_lines_settle_the_rows_of_a_table_of_words():
    cells = [
        ("Port", 45, 112),
        ("Finding", 205, 112),
        ("Alder", 45, 132),
        ("Needs dredging.", 205, 132),
        ("Work starts in May.", 205, 144),
    ]
    cells += [
        ("North", 45, 164),
        ("Brenn", 45, 176),
        ("Sound", 205, 164),
        ("Corve", 45, 196),
        ("Closed", 205, 196),
    ]
    lines = [rule(40, y, 400, y) for y in (100, 120, 152, 184, 204)] + [
        rule(x, 100, x, 204) for x in (40, 200, 400)
    ]
    assert rows_in(read(" ".join([*(put(*cell) for cell in cells), *lines])).text) == [
        ["Port", "Finding"],
        ["Alder", "Needs dredging. Work starts in May."],
        ["North Brenn", "Sound"],
        ["Corve", "Closed"],
    ]


def test_two_tables_on_a_page_keep_their_own_headers():
    other = [["Port", "Staff", "Ships", "Berths"], ["Alder", "40", "3", "9"], ["Brenn", "12", "1", "2"]]
    text = read(" ".join([grid(STATEMENT), put("Crews", 40, 178), grid(other, 194)])).text
    assert rows_in(text) == STATEMENT + other
    assert "\n\nCrews\n| Port" in text


def test_a_table_that_runs_over_the_page_repeats_its_header_and_unit():
    more = [["Tax", "20", "11", "9"], ["Dividends", "7", "6", "5"]]
    parsed = read(put("Results (in millions)", 40, 82) + " " + grid(STATEMENT), grid(more))
    second = parsed.text[parsed.page_starts[1] :]
    assert rows_in(second) == [STATEMENT[0], *more]
    assert second.startswith("Results (in millions)\n")


def test_a_table_that_lies_on_its_side_is_read():
    assert rows_in(read(f"0 1 -1 0 842 0 cm {grid(STATEMENT, 400)}").text) == STATEMENT


@pytest.mark.parametrize("lines", [4, 30])
def test_columns_of_prose_and_lists_are_not_tables(lines):
    columns = [
        put(f"the {side} column goes on in line {row} of it", x, 100 + 12 * row)
        for side, x in (("left", 40), ("right", 320))
        for row in range(lines)
    ]
    items = [
        put(mark, 40, 600 + 12 * row) + " " + put("An item to note", 60, 600 + 12 * row)
        for row, mark in enumerate("•••")
    ]
    text = read(" ".join(columns + items)).text
    assert "|" not in text
    assert text.rindex("left") < text.index("right")


@pytest.mark.parametrize(("base", "expected"), [("48", "48[^3] berths"), ("10", "10^3 berths")])
def test_a_raised_figure_is_a_mark_or_a_power(base, expected):
    page = [put(PROSE, 40, 40), put(base, 40, 100), put("3", 51.2, 96, 7), put("berths", 58, 100)]
    text = read(" ".join([*page, put("3", 40, 796, 7), put("At low water.", 46, 800)])).text
    assert expected in text
    assert text.endswith("\n[^3]: At low water.")


def test_struck_out_words_are_left_out_and_underlined_ones_stay():
    page = [
        put("A mooring costs", 40, 100),
        put("940", 116, 100),
        put("720", 136, 100),
        rule(116, 97, 133, 97),
        rule(136, 102, 153, 102),
    ]
    assert read(" ".join(page)).text == "A mooring costs 720"


def catalogued(**encryption):
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(pdf([[PROSE], ["Dredging", "See the survey."]])))
    writer.add_metadata({"/Title": "Harbour report", "/CreationDate": "D:20240305120000Z"})
    writer.add_outline_item(title="Dredging", page_number=1)
    writer.set_page_label(0, 1, "/r")
    writer.add_annotation(1, Link(rect=(59, 767, 110, 778), url="https://port.example/survey"))
    if encryption:
        writer.encrypt(**encryption)
    writer.write(saved := io.BytesIO())
    return saved.getvalue()


async def test_the_date_bookmarks_page_labels_and_links_are_read(open_web):
    report = await (await open_web()).read_file("a.pdf", catalogued())
    second = report.page_starts[1]
    assert (report.title, str(report.published)) == ("Harbour report", "2024-03-05")
    assert [(entry.label, entry.start) for entry in report.outline] == [("Dredging", second)]
    assert (report.page_at(second), report.place_at(second)) == (2, "page 2 (printed ii)")
    assert [(link.label, link.url) for link in report.links] == [
        ("the survey.", "https://port.example/survey")
    ]
    assert "[the survey.](https://port.example/survey)" in parse(catalogued(), "a", keep_links=True).text


def test_only_a_real_password_stops_the_reading():
    assert PROSE in parse(catalogued(user_password="", owner_password="x"), "a").text
    with pytest.raises(ToolError, match="needs a password"):
        parse(catalogued(user_password="x"), "a")


def test_without_tesseract_the_unread_pages_are_named_with_what_to_install(monkeypatch):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    scans, pictures = parse(
        drawn_pdf([put(PROSE, 40, 40), PICTURE, PICTURE, f"{PICTURE} {put(PROSE, 40, 40)}"]), "a"
    ).warnings
    assert scans.startswith("Pages 2–3 could not be read")
    assert pictures.startswith("Pictures or charts on page 4")
    for data in (pdf([[]]), b"\x89PNG\r\n\x1a\n"):
        with pytest.raises(ToolError, match="install Tesseract"):
            parse(data, "a")


def test_a_hyphen_at_the_end_of_a_line_stays_only_in_a_compound():
    lines = ["The channel was dredged in an EU-", "funded project, which was com-", "pleted in the spring."]
    assert "EU-funded project, which was completed" in parse(pdf([lines]), "a").text
