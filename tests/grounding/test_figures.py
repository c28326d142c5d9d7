import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.grounding.dates import dates
from agent.grounding.figures import figures
from agent.grounding.rounding import says

quick = settings(derandomize=True, max_examples=150, deadline=None, database=None)
DEVANAGARI = str.maketrans("0123456789", "०१२३४५६७८९")


def only(text, **options):
    (figure,) = figures(text, **options)
    return figure


@pytest.mark.parametrize(
    "text",
    [
        "1.2 million",
        "1,200,000",
        "12,00,000",
        "12 lakh",
        "१२ लाख",
        "बारह लाख",
        "1.200.000",
        "1 200 000",
        "1,2 Millionen",
        "1.2M",
        "120万",
        "one million two hundred thousand",
    ],
)
def test_spellings_of_one_value_are_equal(text):
    assert only(text).value == 1_200_000


@pytest.mark.parametrize(
    ("text", "value", "measures"),
    [
        ("$5m", 5e6, "dollar"),
        ("5 m", 5, "length"),
        ("Rs. 2 lakh crore", 2e12, "rupee"),
        ("3,5 %", 3.5, "percent"),
        ("forty-two per cent", 42, "percent"),
        ("two percentage points", 2, "points"),
        ("साढ़े तीन करोड़", 3.5e7, ""),
        ("half a million", 5e5, ""),
        ("two hundred and five", 205, ""),
        ("−3.5°C", -3.5, "celsius"),
        ("twice", 2, "times"),
    ],
)
def test_value_and_unit_are_read(text, value, measures):
    assert (only(text).value, only(text).unit.measures) == (value, measures)


def test_range_shares_its_scale_and_currency():
    assert [(each.value, each.unit.measures) for each in figures("$5-10 million")] == [
        (5e6, "dollar"),
        (1e7, "dollar"),
    ]
    assert [each.value for each in figures("in 2019–20")] == [2019, 2020]


def test_language_settles_a_single_separator():
    assert (only("1,234").value, only("1.234").value) == (1234, 1.234)
    assert (only("1,234", decimal_comma=True).value, only("1.234", decimal_comma=True).value) == (1.234, 1234)


def test_digits_in_a_name_are_not_figures():
    assert figures("GPT-4, GPT-3.5 and H5N1") == []


@pytest.mark.parametrize(
    ("claimed", "stated", "agrees"),
    [
        ("about 40%", "39.6%", True),
        ("40%", "39.6%", False),
        ("1.2 million", "1,234,000", True),
        ("1.3 million", "1,234,000", False),
        ("1,234,000", "1.2 million", False),
        ("2 million", "1.6 million", False),
        ("400", "401", False),
        ("about 1990", "1991", False),
        ("more than 400", "412", True),
        ("more than 400", "390", False),
        ("more than 400", "fewer than 400", False),
        ("nearly 400", "412", False),
        ("$40", "€40", False),
        ("40%", "40 staff", False),
        ("5 miles", "5 km", False),
        ("3.1 miles", "5 km", True),
        ("5m people", "5 million people", True),
        ("the 1990s", "1994", True),
        ("the 16th century", "1542", True),
    ],
)
def test_only_honest_rounding_agrees(claimed, stated, agrees):
    assert says(only(claimed), only(stated)) is agrees


@pytest.mark.parametrize(
    "text",
    ["3 May 1990", "May 3rd, 1990", "the 3rd of May 1990", "1990-05-03", "३ मई १९९०", "3 de mayo de 1990"],
)
def test_spellings_of_one_date_are_equal(text):
    assert [(each.year, each.month, each.day) for each in dates(text)] == [(1990, 5, 3)]


def test_may_is_not_always_a_month():
    assert dates("Theresa May said that 5 may go.") == []


@quick
@given(st.integers(0, 10**14))
def test_grouping_and_script_do_not_change_a_whole_number(number):
    grouped = f"{number:,}"
    assert {only(text).value for text in (str(number), grouped, grouped.translate(DEVANAGARI))} == {number}
    assert only(grouped.replace(",", "."), decimal_comma=True).value == number


@quick
@given(st.integers(1, 99_999))
def test_millions_and_lakhs_agree_and_neighbours_do_not(tenths):
    millions = only(f"{tenths / 10:.1f} million")
    assert says(millions, only(f"{tenths} lakh"))
    assert says(only(f"{tenths * 100_000:,}"), millions)
    assert not says(millions, only(f"{tenths + 1} lakh"))


@quick
@given(
    st.lists(
        st.sampled_from([*"0123456789.,-/$% ५²½a", " million", " half ", " and ", "May", "th", "साढ़े "])
    ).map("".join)
    | st.text()
)
def test_any_text_gives_spans_of_that_text(text):
    for found in (*figures(text), *dates(text)):
        assert found.text == text[found.start : found.end] != ""
    assert all(says(each, each) for each in figures(text))
