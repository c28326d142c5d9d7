import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.grounding.values.dates import dates
from agent.grounding.values.figures import figures
from agent.grounding.values.labels import labels
from agent.grounding.values.rounding import says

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
        "1.2 × 10⁶",
        "1·2 million",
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
        ("a quarter of a million", 250_000, ""),
        ("one in five", 20, "percent"),
        ("ढाई-ढाई लाख", 250_000, ""),
        ("दो हज़ार पांच सौ करोड़", 2.5e10, ""),
        ("1.2万亿美元", 1.2e12, "dollar"),
        ("一百零五人", 105, ""),
        ("3 1/2 percent", 3.5, "percent"),
        ("2h 14m", 134, "time"),
        ("2:30 p.m.", 2.5, "time of day"),
    ],
)
def test_value_and_unit_are_read(text, value, measures):
    assert (only(text).value, only(text).unit.measures) == (value, measures)


@pytest.mark.parametrize(
    ("text", "language", "value"),
    [("zwölf", "de", 12), ("treinta y cinco mil", "es", 35_000), ("deux cent soixante-dix", "fr", 270)],
)
def test_number_words_count_only_in_their_own_language(text, language, value):
    assert (only(text, language=language).value, figures(text)) == (value, [])


def test_range_shares_its_scale_and_currency():
    assert [(each.value, each.unit.measures) for each in figures("$5-10 million")] == [
        (5e6, "dollar"),
        (1e7, "dollar"),
    ]
    assert [each.value for each in figures("in 2019–20")] == [2019, 2020]


@pytest.mark.parametrize(
    "text", ["5.9 [1.9-15.2] million", "5.9 (1.9 to 15.2) million", "5.9 (95% CI: 1.9, 15.2) million"]
)
def test_estimate_and_its_interval_share_a_scale(text):
    amounts = [each.value for each in figures(f"In 3 weeks, {text} of 60 fell ill") if not each.unit.measures]
    assert amounts == [5.9e6, 1.9e6, 15.2e6, 60]


def test_language_settles_a_single_separator():
    assert (only("1,234").value, only("1.234").value) == (1234, 1.234)
    assert (only("1,234", decimal_comma=True).value, only("1.234", decimal_comma=True).value) == (1.234, 1234)


def test_digits_in_a_name_are_not_figures():
    assert figures("GPT-4, GPT-3.5, word2vec and H5N1") == []


@pytest.mark.parametrize(
    ("claimed", "stated", "agrees"),
    [
        ("about 40%", "39.6%", True),
        ("40%", "39.6%", True),
        ("40%", "39.4%", False),
        ("three-quarters", "74%", True),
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
        ("Length: 1280", "1,280 metres", True),
        ("1,280 metres", "1280", True),
        ("1500 years", "1,500 years", True),
        ("about 2,000 metres", "2019", False),
        ("1281", "1,280 metres", False),
        ("1280 staff", "1,280 metres", False),
        ("in 1280", "1,280 metres", False),
        ("1280 में", "1,280 metres", False),
        ("1,280 metres", "since 1280", False),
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


def test_every_roman_numeral_below_ninety_is_read():
    tens = ["", "X", "XX", "XXX", "XL", "L", "LX", "LXX", "LXXX"]
    numerals = [
        ten + one for ten in tens for one in ["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"]
    ]
    read = [label.value for numeral in numerals for label in labels(f"in phase {numeral}, it")]
    assert read == list(range(1, 90))


def test_pronouns_and_words_are_not_roman_numerals():
    assert list(labels("Yesterday I read it. On X, Anna Lind and the Class Index said so.")) == []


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
        st.sampled_from(
            [*"0123456789.,-/$% ५²½a·×^e:h十三万月", " million", " half ", " and ", "May", "th", "साढ़े "]
        )
    ).map("".join)
    | st.text()
)
def test_any_text_gives_spans_of_that_text(text):
    for found in (*figures(text), *dates(text)):
        assert found.text == text[found.start : found.end] != ""
    assert all(says(each, each) for each in figures(text))
