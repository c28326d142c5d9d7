"""With no judge, code confirms only a source's own words, and flags only what is not there."""

from datetime import date
from random import Random

import pytest

from agent.schema.result import FLAGGED
from tools.types import Calculation

A = "https://a.example/"
STAFF = "Acme has 40 staff. Globex has 400 staff."
TABLE = "| Company | Staff | Revenue ($ million) |\n|---|---|---|\n| Acme | 40 | 12 |\n| Globex | 400 | 95 |"
ACCOUNTS = """Alder Freight, in millions of dollars

| | 2025 | 2024 |
| --- | --- | --- |
| Cargo revenue | 1,260 | 1,105 |
| Fuel costs | 470 | 441 |
| Ferry profit | 9 | (14) |"""


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("Acme sold 12 lakh pumps.", "Acme sold 1.2 million pumps."),
        ("Acme was founded on May 3, 1990.", "Acme was founded on 3 May 1990."),
        ("Acme has 40 staff.", "Acme has\nforty staff.[12]"),
        ("Acme has 40 staff.", "However, Acme has 40 staff, and it is hiring."),
        ("The bridge is 1,280 metres long.", "The bridge is 1,280 metres long and carries 42,000 cars."),
        ("Globex had revenue of $95 million.", TABLE),
        ("Alder Freight's cargo revenue was $1.26 billion in 2025.", ACCOUNTS),
        ("Alder Freight's fuel costs were $441 million in 2024.", ACCOUNTS),
        ("कंपनी में चालीस कर्मचारी हैं।", "कंपनी में ४० कर्मचारी हैं।"),
    ],
)
def test_sources_own_words_or_cell_are_supported(rule_on, claim, source):
    found = rule_on(claim, source)
    assert (found.verdict, found.checked_by) == ("supported", "rules")


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("Clicks were 30% higher on mobile.", "Clicks were 30% lower on mobile."),
        ("The engine gives 197 PS and 151 Nm.", "The engine gives 151 PS and 197 Nm."),
        ("Garrett hit Rudolph with a helmet.", "Rudolph hit Garrett with a helmet."),
        ("Documents indicate the bridge collapsed after its engineers took bribes.", "The bridge collapsed."),
        ("Overall, the bridge could be worth its engineers' bribes.", "The bridge has engineers."),
        ("Acme falsified 14 reports.", "Prosecutors allege that Acme falsified 14 reports."),
        ("Acme falsified 14 reports.", "Acme falsified 14 reports, according to a rival."),
        ("Acme falsified 14 reports.", "Acme falsified 14 reports, but that is disputed."),
        ("Acme falsified 14 reports.", "It is not true that Acme falsified 14 reports."),
        ("Acme falsified 14 reports.", "Acme falsified 14 reports. That claim is false."),
        ("Acme falsified 14 reports.", "Myth:\nAcme falsified 14 reports."),
        ("Acme falsified 14 reports.", "Acme falsified 14 reports?"),
        ("Acme dug the channel anyway.", "“It was toxic. Acme dug the channel anyway. We saw it,” he said."),
        ("Acme sold 5,000 cars.", "Acme sold 5,000 cars in Asia."),
        ("Acme has 40 staff.", "Acme has 40 staff and contractors."),
        ("Acme has 40 staff.", "A rival of Acme has 40 staff."),
        ("The fine is $5 million.", "The fine is up to $5 million."),
        ("Solar supplied 54% of the power.", "Wind supplied 54% of the power, and solar 11%."),
        ("Alder Freight's ferry profit was $14 million in 2024.", ACCOUNTS),
        ("Alder Freight's fuel costs were $441 in 2024.", ACCOUNTS),
        ("Alder Freight's fuel costs fell by $441 million in 2024.", ACCOUNTS),
        ("Globex fired 400 staff.", TABLE),
        ("Globex had revenue of €95 million.", TABLE),
        ("Acme's staff is 40%.", TABLE),
        ("Wages will fall.", "Critics fear that prices will rise, and wages will fall."),
        ("The moon is hollow.", "## Myths\n\nThe earth is flat.\n\nThe moon is hollow."),
        ("The effect held at p > 0.05.", "The effect held at p < 0.05."),
        ("Profit was ($5 million).", "Profit was $5 million."),
        ("Acme has 40 staff.", "Acme has 40 staff, but that count is from 2009."),
        ("The link runs at 5 MB a second.", "The link runs at 5 Mb a second."),
        (
            "## Acme\n\nThe firm has 400 staff.",
            "## Globex\n\nThe firm has 400 staff.\n\n## Acme\n\nIt is small.",
        ),
        ("Its rating is A-.", "Its rating is A+."),
        ("Police said the mayor lied.", "Police, said the mayor, lied."),
        ("The tool needs Python 3.1 to run.", "The tool needs Python 3.10 to run."),
    ],
)
def test_changed_sense_or_words_cut_from_their_context_never_pass(rule_on, claim, source):
    assert rule_on(claim, source).verdict in ("weak", *FLAGGED)


@pytest.mark.parametrize(
    ("claim", "source", "fault", "reason"),
    [
        ("Acme has 400 staff.", STAFF, "400", "says 40, not 400"),
        ("Acme has five plants in Leeds.", "Acme has four plants in Leeds.", "five", "says four"),
        ("Acme was founded on 4 May 1990.", "Acme was founded on 3 May 1990.", "4 May 1990", "3 May"),
        ("Acme opened in 1991.", "Acme opened in 1990. Sales began in 1991.", "1991", "says 1990"),
        ("Acme has 12 staff.", TABLE, "12", "table says 40"),
        ("Alder Freight's fuel costs were $441 million in 2025.", ACCOUNTS, "$441 million", "says 470"),
        ("Acme never paid the fine.", "Acme paid the fine.", None, "the opposite"),
    ],
)
def test_same_statement_or_cell_with_another_value_contradicts(check, page, claim, source, fault, reason):
    checked = check(f"{claim} {A}", page("a", source))
    (found,) = checked.claims
    assert (found.verdict, found.fault and checked.text[slice(*found.fault)]) == ("contradicted", fault)
    assert reason in found.reason and found.passage


@pytest.mark.parametrize(
    ("claim", "source", "named"),
    [
        ("Acme opened on 3 May 1990.", "Acme makes pumps.", "3 May 1990"),
        ("Acme supplies Initech.", "Acme makes pumps.", "Initech"),
        ('Acme called it "a very good year".', "Acme called it a fairly good year.", "a very good year"),
        ("Acme earned €40 million.", "Last year Acme's earnings were $40 million.", "€40 million"),
        ("Acme and Globex have 440 staff in total.", STAFF, "440"),
        ("Zephyr-Q9 scored 88.1.", "Zephyr-Q8 scored 88.1.", "Zephyr-Q9"),
    ],
)
def test_value_that_no_source_has_is_unsupported(rule_on, claim, source, named):
    found = rule_on(claim, source)
    assert found.verdict == "unsupported" and named in found.reason


def test_invented_figure_is_offered_no_replacement(rule_on):
    found = rule_on("The scheme cut emissions by 45%.", "Under the scheme, sales fell 21%.")
    assert (found.verdict, found.reason) == ("unsupported", "45% is not in the sources")


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("The index closed at 27,934.", "The index ended the day at 27,934.02."),
        ("A thousand people came.", "The crowd was 1.000 strong."),
        ("A quarter of a million people came.", "The crowd was 250,000 strong."),
        ("Of the children, 48.0% were ill.", "We found illness in 48·0% of children."),
        ("The basin holds 4 million litres.", "Its volume is 4 × 10⁶ litres."),
        ("The basin holds 4 million litres.", "Its volume is 4 x 10^6 litres."),
        ("The ferries lost $14 million in 2024.", ACCOUNTS),
        ("Growth was -3%.", "Output fell 3%."),
        ("The WHO approved the vaccine.", "The World Health Organization approved the vaccine."),
        ("GPT-4 passed the exam.", "The exam was passed by GPT4."),
        ("It has a seven-day trial.", "There is a weeklong trial."),
        ("Its range is about 480 km.", "The range is 300 miles."),
        ("Nearly 89,000 fans attended.", "The crowd was 88,966."),
        ("The crossing takes 2 hours 9 minutes.", "Allow 129 minutes for the crossing."),
        ("Talks ran on 1 January and 15 January.", "Talks ran from 1 to 15 January."),
        ("The margin widened by 3.2 points to 10.8%.", "The margin was 10.8%, against 7.6% before."),
        (
            "Wiring is roughly three-quarters of the total.",
            "Bulletin 737–27–1318 covers wiring, at 36 hours.",
        ),
        (
            "A heat pump costs $28,000 to install, while a gas furnace costs about $5,200.",
            "Installing a heat pump costs $28,000. A gas furnace is about $5,200.\n\n"
            "| System | Running cost |\n|-|-|\n| Gas furnace | $780 |",
        ),
    ],
)
def test_right_claim_in_other_words_is_not_confirmed_and_not_flagged(rule_on, claim, source):
    assert rule_on(claim, source).verdict == "weak"


def test_exponent_and_footnote_mark_are_no_figures_of_their_own(rule_on):
    assert rule_on("The basin holds 106 litres.", "Its volume is 4 × 10⁶ litres.").verdict in FLAGGED
    assert rule_on("The port has 3 berths.", "Berths number 48[^3] at the port.").verdict in FLAGGED


def test_calculation_spares_a_figure_only_if_its_inputs_are_in_sources(check, page):
    source = page("a", "Acme sold 1.2 million pumps, and 15% of them failed.")

    def verdict(*steps):
        calculations = [Calculation(expression=text, value=value) for text, value in steps]
        return check("Acme must replace 90,000 pumps.", source, calculations=calculations).claims[0].verdict

    assert verdict(("1200000 * 0.15 / 2", 90_000)) == "weak"
    assert verdict(("1200000 * 15 / 100", 180_000), ("180000 / 2", 90_000)) == "weak"
    assert verdict(("1200000 * 0.075", 90_000)) == "unsupported"
    assert verdict(("90000", 90_000), ("90000 * 1", 90_000)) == "unsupported"


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("Reuters reported on 5 February 2026 that Acme shut its plant.", "weak"),
        ("Acme shut its plant on 3 February.", "weak"),
        ("As of March 2026, Acme has shut its plant.", "weak"),
        ("Acme shut its plant on 4 February.", "unsupported"),
    ],
)
def test_publisher_and_dates_of_the_page_and_today_are_known(rule_on, claim, verdict):
    about = {"publisher": "Reuters", "published": date(2026, 2, 5)}
    assert rule_on(claim, "Acme shut its plant on Tuesday.", **about).verdict == verdict


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("Acme के २.५ करोड़ ग्राहक (Customer Base) हैं।", "weak"),
        ("Acme के 25 करोड़ ग्राहक हैं।", "unsupported"),
        ("Globex के २.५ करोड़ ग्राहक हैं।", "unsupported"),
        ("कंपनी ने कहा, “हम बहुत खुश हैं”।", "weak"),
        ("कंपनी रिश्वत दे सकती है।", "weak"),
        ("La empresa de Londres tiene 25 millones de clientes.", "weak"),
        ("La empresa de Londres tiene 52 millones de clientes.", "unsupported"),
        ("Die Firma hat 25 Mio. Kunden.", "weak"),
        ("Das Gerät der Firma ist 8 Zoll breit.", "weak"),
    ],
)
def test_across_languages_only_figures_and_names_are_ruled_on(rule_on, claim, verdict):
    assert (
        rule_on(claim, "Acme, of London, has 25 million customers for its 8-inch pumps.").verdict == verdict
    )


def test_latin_name_is_found_in_a_hindi_original(check, page):
    original = page("doc://original", "नरेंद्र मोदी ने दिल्ली में 40 परियोजनाओं की शुरुआत की।")
    text = "Narendra Modi ने Delhi में 40 परियोजनाएँ शुरू कीं। Globex ने भी हिस्सा लिया।"
    assert [claim.verdict for claim in check(text, original).claims] == ["weak", "unsupported"]


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [("1969", "weak"), ("**Houston**", "weak"), ("1972", "unsupported"), ("Paris", "unsupported")],
)
def test_one_word_answer_is_checked(check, page, answer, verdict):
    source = page("a", "Apollo 11 landed in 1969. Mission control was in Houston.\n\nHouston.")
    assert [claim.verdict for claim in check(answer, source, question="When did it land?").claims] == [
        verdict
    ]


def test_cells_swapped_within_a_row_are_contradicted(check, page):
    table = "| Firm | Revenue ($m) | Staff |\n|---|---|---|\n| Acme | 40 | 12 |\n| Globex | 95 | 400 |"
    assert [claim.verdict for claim in check(table, page("a", TABLE)).claims] == ["contradicted", "supported"]


def test_pronoun_does_not_carry_a_sentence_over_to_another_subject(check, page):
    pages = (
        page("a", "The Velmar Tunnel is long. It opened in 2008."),
        page("b", "The Karsund Bridge is long."),
    )
    for subject, verdict in (("Velmar Tunnel", "supported"), ("Karsund Bridge", "weak")):
        assert check(f"The {subject} is long. It opened in 2008.", *pages).claims[1].verdict == verdict


@pytest.mark.parametrize("seed", range(10))
def test_no_value_of_a_list_passes_with_anothers_label(rule_on, seed):
    random = Random(seed)
    amount = random.choice(["{}%", "${} million", "{} tonnes"])
    values = [amount.format(each) for each in random.sample(range(11, 99), 3)]
    labels = random.choice([["in Leeds", "in Hull", "in York"], ["in 2021", "in 2022", "in 2023"]])
    items = [f"{value} {label}" for value, label in zip(values, labels, strict=True)]
    source = f"The shortfall was {items[0]}, {items[1]} and {items[2]}."
    for claimed in (f"{value} {label}" for value in values for label in labels):
        verdict = rule_on(f"The shortfall was {claimed}.", source).verdict
        assert verdict not in (FLAGGED if claimed in items else ("supported", "derived")), (source, claimed)


def test_sentence_that_cites_nothing_is_also_held_against_the_source_of_the_one_before(examine, page):
    pages = [page(f"s{number}", "The weather improved by the day.") for number in range(6)]
    text = "Acme has 40 staff. Its headcount improved."
    assert 6 in examine(text, *pages, page("a", STAFF)).cases[1].signals.sources


def test_byte_order_mark_and_line_ends_of_a_source_change_nothing(rule_on):
    source = "\ufeff" + TABLE.replace("\n", "\r\n")
    assert rule_on("Globex had revenue of $95 million.", source).verdict == "supported"


def test_verdict_says_what_it_rests_on(rule_on):
    old = {"published": date(2019, 1, 1), "is_snippet": True}
    assert rule_on("Acme has 40 staff.", STAFF, **old).notes == [
        "Rests on one source.",
        "Rests on a search snippet alone.",
        "Speaks of the present, but its source dates from 2019.",
    ]
    assert rule_on("Acme opened in 1990.", "Acme opened in 1990.", published=date(2019, 1, 1)).notes == [
        "Rests on one source."
    ]


def test_bare_figure_like_a_year_is_found_as_an_amount(rule_on):
    assert (
        rule_on("The bridge's length is 1280.", "The bridge's length is 1,280 metres.").verdict not in FLAGGED
    )
    assert rule_on("The bridge opened in 1280.", "The bridge is 1,280 metres long.").verdict == "unsupported"
    table = "| Bridge | Length |\n| --- | --- |\n| Karsund | 1280 |"
    assert rule_on("Karsund length: 1,280 metres.", table).verdict not in FLAGGED


OPENED = "The Karsund Bridge across the Ostby Strait was opened to traffic in 1994."
LONG = "The whole bridge is 1,280 metres long."


@pytest.mark.parametrize(
    ("draft", "source", "expected"),
    [
        (OPENED, f"{OPENED} {LONG}", ["supported"]),
        (f"{OPENED} {LONG.replace('280', '820')}", f"{OPENED} {LONG}", ["supported", "contradicted"]),
        (f"{OPENED} Drivers love it.", OPENED, ["supported", "weak"]),
        (f"{OPENED} {LONG}", f"From the wires. {OPENED} {LONG.replace('whole', 'entire')}", None),
    ],
)
def test_short_drafts_source_is_told_from_its_copy(check, page, draft, source, expected):
    found = check(draft, page("a", source), page("a", OPENED, is_snippet=True), draft=True).claims
    verdicts = [claim.verdict for claim in found]
    assert verdicts == expected if expected else "supported" not in verdicts
