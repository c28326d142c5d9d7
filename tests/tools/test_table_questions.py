import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tools.table_columns import number_in
from tools.table_questions import answer, table_question
from tools.types import Document

LANDINGS = """Landings, in tonnes
| Port | Year | Tonnes landed | Counted |
| --- | --- | --- | --- |
| Alder | 2024 | 1,200 | 2024-03-01 |
| Alder | 2025 | 800[^1] | 2025-03-01 |
| Brenn and Corve | 2025 | 500 | 2025-06-01 |
| Dunn | 2025 | n/a |  |
| Total |  | 2,500 |  |"""


def ask(expression, text=LANDINGS, **fields):
    document = Document(url="doc://a", text=text, fetched_at="2025-01-01T00:00:00Z", **fields)
    return answer(table_question(expression), [document])


@pytest.mark.parametrize(
    ("expression", "working", "value"),
    [
        ("count rows in doc://a", "count of rows, over 4 rows", 4),
        ("count where year = 2025", "count of rows where Year = 2025, over 4 rows", 3),
        (
            "count where Port = Dunn and Year = 2024",
            "count of rows where Port = Dunn and Year = 2024, over 4 rows",
            0,
        ),
        ("count distinct Port", "count of distinct Port, over 4 rows", 3),
        ("SUM(tonnes)", "sum of Tonnes landed, over 3 rows", 2500),
        ("sum of Tonnes where Port = 'alder'", "sum of Tonnes landed where Port = alder, over 2 rows", 2000),
        (
            "max of Tonnes where Port = Brenn and Corve",
            "maximum of Tonnes landed where Port = Brenn and Corve, over 1 row",
            500,
        ),
        (
            "average Tonnes where Tonnes < 1,000",
            "average of Tonnes landed where Tonnes landed < 1,000, over 2 rows",
            650,
        ),
        (
            "sum of Tonnes where Counted >= 2025-04",
            "sum of Tonnes landed where Counted >= 2025-04, over 1 row",
            500,
        ),
        ("sum of Tonnes for each Year", "sum of Tonnes landed where Year = 2025, over 2 rows", 1300),
        ("bottom 1 by Tonnes", "rank of Brenn and Corve by Tonnes landed, lowest first, over 3 rows", 1),
    ],
)
def test_a_column_is_computed_and_the_working_says_how(expression, working, value):
    first = ask(expression).calculations[0]
    assert (first.expression, first.value) == (working, value)
    assert (first.source_url, first.source_start) == ("doc://a", LANDINGS.index("|"))


def test_a_sum_with_no_label_is_not_added_again():
    assert ask("sum of Tonnes", LANDINGS.replace("| Total |", "|  |")).calculations[0].value == 2500


def test_what_was_left_out_is_said():
    lines = "\n".join(ask("sum of Tonnes").lines)
    assert all(words in lines for words in ("1 row with no number", "as totals: Total", "in tonnes"))


@pytest.mark.parametrize(
    ("expression", "text", "cause"),
    [
        ("sum of Weight", LANDINGS, "Port | Year | Tonnes landed"),
        ("count where Port = Adler", LANDINGS, "It has: Alder"),
        ("count where Port is big", LANDINGS, "Write a filter"),
        ("sum of Port", LANDINGS, "no number"),
        ("sum of Tonnes", f"{LANDINGS}\n\n{LANDINGS}", "Several tables"),
        ("sum of Fee", "| Port | Fee |\n| --- | --- |\n| Alder | $5 |\n| Brenn | 5% |", "mixes units"),
        ("count", "No table.", "No table"),
    ],
)
def test_a_doubtful_question_is_refused_with_what_to_do(expression, text, cause):
    assert cause in ask(expression, text).message


def test_a_table_goes_on_over_a_page_but_not_under_another_caption():
    part = "| Port | Fee |\n| --- | --- |\n| Alder | {} |\n\n"
    pages = ["Fees\n" + part.format(1), "Fees—Continued\n" + part.format(2), "Fines\n" + part.format(4)]
    starts = (0, len(pages[0]), len(pages[0] + pages[1]))
    sums = [ask(f"sum of Fee in table {n} of doc://a", "".join(pages), page_starts=starts) for n in (1, 2)]
    assert [each.calculations[0].value for each in sums] == [3, 4]


def test_decimal_commas_are_known_from_the_rest_of_the_table():
    text = "| Port | Cargo | Growth |\n| --- | --- | --- |\n"
    text += "| Alder | 204.500 | 3,4 |\n| Brenn | 870.200 | -1,2 |"
    assert [ask(f"sum of {name}", text).calculations[0].value for name in ("Cargo", "Growth")] == [
        1074700,
        2.2,
    ]


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("(14)", -14),
        ("−$1,260.5", -1260.5),
        ("98 452", 98452),
        ("12,34,567", 1234567),
        ("$1.2m", 1.2e6),
        ("24 m", 24),
        ("1.2E+03", 1200),
        ("Up to $766,865.", 766865),
        ("Q3", None),
        ("2025-03-04", None),
        ("5–7", None),
    ],
)
def test_a_cell_is_a_number_only_if_it_holds_just_one(cell, value):
    found = number_in(cell, has_decimal_comma=False)
    assert (found and found.value) == value


@pytest.mark.parametrize(
    "expression", ["sum(1, 2)", "max([1, 2])", "mean (3, 4)", "2 * 3", "min(sqrt(4), 3)"]
)
def test_arithmetic_is_not_taken_for_a_question_about_a_table(expression):
    assert table_question(expression) is None


WORDS = ["of", "where", "and", "Port", "Tonnes", "=", ">", "contains", "for each", "Alder", "5", "(", "rows"]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.sampled_from(["count", "sum", "top 2", "count distinct"]), st.lists(st.sampled_from(WORDS), max_size=7)
)
def test_any_question_gets_workings_or_a_reason(verb, words):
    if table_question(expression := " ".join([verb, *words])):
        result = ask(expression)
        assert getattr(result, "message", None) or result.calculations
