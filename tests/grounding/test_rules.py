from datetime import date

import pytest

from tools.types import Calculation

STAFF = "Acme has 40 staff. Globex has 400 staff."
TABLE = "| Company | Staff | Revenue ($ million) |\n|---|---|---|\n| Acme | 40 | 12 |\n| Globex | 400 | 95 |"
FILLER = " The weather was mild. Birds nested early. Rivers ran low. Harvests came in."


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("Acme sold 12 lakh pumps.", "Acme sold 1.2 million pumps."),
        ("Acme was founded on May 3, 1990.", "Acme was founded on 3 May 1990."),
        ("Acme was founded in 1990.", "Acme was founded on 3 May 1990."),
        ("Acme has 40 staff.", "Acme has\nforty staff."),
        ("Globex has 400 staff and Acme has 40.", "Acme has 40 staff and Globex has 400."),
        ("Globex had revenue of $95 million.", TABLE),
        ("The WHO approved the vaccine.", "The World Health Organization approved the vaccine."),
        ("The United States approved the vaccine.", "The U.S. approved the vaccine."),
        ("GPT-4 passed the exam.", "GPT4 passed the exam."),
        ("The prize went to Marie Curie for radium.", "The prize went to Curie for radium."),
        ("Acme was set up by Globex and Initech in 1990.", "Acme was set up by Initech and Globex in 1990."),
        ('Acme called it "a very good year".', "Acme called it “a very good year,” and paid a dividend."),
        ("Acme does not sell pumps.", "Acme doesn't sell pumps."),
        ("Acme sells pumps.", "Acme not only sells pumps but repairs them."),
        ("कंपनी में चालीस कर्मचारी हैं।", "कंपनी में ४० कर्मचारी हैं।"),
    ],
)
def test_same_fact_in_other_words_is_supported(rule_on, claim, source):
    assert rule_on(claim, source).verdict == "supported"


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("Acme has 400 staff.", "Acme has 40 staff."),
        ("Acme employs 400 staff.", STAFF),
        ("Acme has 400 staff and Globex has 40.", "Acme has 40 staff and Globex has 400."),
        ("Acme has five plants in Leeds.", "Acme has four plants in Leeds."),
        ("Acme has 12 staff.", TABLE),
        ("Acme has 400 staff.", TABLE),
        ("Acme now runs 84 shops.", "The founder of Acme died aged 84. Acme runs 64 shops."),
        ("Acme was founded on 4 May 1990.", "Acme was founded on 3 May 1990."),
        ("Acme was founded in 1991.", "Acme was founded in 1990. Sales began in 1991."),
        ("Acme is based in York.", "Acme is based in Leeds."),
        ("Globex bought Acme in 2020 for cash.", "Acme bought Globex in 2020 for cash."),
        ("The winner of the prize was Pierre Curie.", "Marie Curie was the winner of the prize."),
        ("Acme sells pumps.", "Acme does not sell pumps."),
        ("Acme never paid the fine.", "Acme paid the fine in full."),
        ("Acme's sales rose 5% last year.", "Acme's sales fell 5% last year."),
        ("Acme has more staff than Globex.", STAFF),
        ("Acme (40) has more staff than Globex (400).", STAFF),
    ],
)
def test_source_that_says_otherwise_contradicts(rule_on, claim, source):
    found = rule_on(claim, source)
    assert found.verdict == "contradicted"
    assert found.passage and found.reason


@pytest.mark.parametrize(
    ("claim", "source", "named"),
    [
        ("Acme has 400 staff.", "Acme makes pumps." + FILLER + " The bridge is 400 years old.", "400"),
        ("Acme opened on 3 May 1990.", "Acme makes pumps.", "3 May 1990"),
        ("Acme supplies Initech.", "Acme makes pumps.", "Initech"),
        ("Initech is larger than Acme.", "Acme makes pumps.", "Initech"),
        ('Acme called it "a very good year".', "Acme called it a fairly good year.", "a very good year"),
        ("Acme (40) has twice as many staff as Globex (400).", STAFF, "twice"),
    ],
)
def test_fact_that_the_source_lacks_is_unsupported(rule_on, claim, source, named):
    found = rule_on(claim, source)
    assert found.verdict == "unsupported"
    assert named in found.reason


@pytest.mark.parametrize(
    ("claim", "working"),
    [
        ("Globex has ten times as many staff as Acme.", "400 ÷ 40 = 10"),
        ("Globex has 360 more staff than Acme.", "400 − 40 = 360"),
        ("Acme and Globex have 440 staff in total.", "= 440"),
        ("Globex has more staff than Acme.", "400 against 40"),
    ],
)
def test_simple_arithmetic_is_derived_with_its_working(rule_on, claim, working):
    found = rule_on(claim, STAFF)
    assert found.verdict == "derived"
    assert working in found.reason


def test_calculation_counts_only_if_its_inputs_are_in_sources(check, page):
    source = page("a", "Acme sold 1.2 million pumps, and 15% of them failed.")

    def verdict(*steps):
        calculations = [Calculation(expression=text, value=value) for text, value in steps]
        return (
            check("Acme must replace 90,000 pumps a year.", source, calculations=calculations)
            .claims[0]
            .verdict
        )

    assert verdict(("1200000 * 0.15 / 2", 90_000)) == "derived"
    assert verdict(("1200000 * 15 / 100", 180_000), ("180000 / 2", 90_000)) == "derived"
    assert verdict(("1200000 * 0.075", 90_000)) == "unsupported"
    assert verdict(("90000", 90_000), ("90000 * 1", 90_000)) == "unsupported"


def test_publisher_and_dates_of_the_page_and_today_are_known(rule_on):
    about = {"publisher": "Reuters", "published": date(2026, 2, 5)}
    source = "Acme shut its plant on Tuesday."
    assert (
        rule_on("Reuters reported on 5 February 2026 that Acme shut its plant.", source, **about).verdict
        == "supported"
    )
    assert rule_on("Acme shut its plant on 3 February.", source, **about).verdict == "supported"
    assert rule_on("As of March 2026, Acme has shut its plant.", source, **about).verdict == "supported"
    assert rule_on("Acme shut its plant on 4 February.", source, **about).verdict == "unsupported"


def test_unbacked_fact_is_weak_and_inference_is_analysis(rule_on):
    assert rule_on("Acme treats its suppliers badly.", STAFF).verdict == "weak"
    assert rule_on("This suggests that Acme is the nimbler firm.", STAFF).verdict == "analysis"
    assert rule_on("This suggests that Acme could reach 75 staff.", STAFF).verdict in (
        "unsupported",
        "contradicted",
    )


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("Acme के २.५ करोड़ ग्राहक (Customer Base) हैं।", "weak"),
        ("Acme के 25 करोड़ ग्राहक हैं।", "unsupported"),
        ("Globex के २.५ करोड़ ग्राहक हैं।", "unsupported"),
        ("कंपनी ने कहा, “हम बहुत खुश हैं”।", "weak"),
        ("La empresa de Londres tiene 25 millones de clientes.", "weak"),
        ("La empresa de Londres tiene 52 millones de clientes.", "unsupported"),
    ],
)
def test_across_languages_only_figures_and_names_are_ruled_on(rule_on, claim, verdict):
    assert rule_on(claim, "Acme, of London, has 25 million customers in the world.").verdict == verdict


def test_latin_name_is_found_in_a_hindi_original(check, page):
    original = page("doc://original", "नरेंद्र मोदी ने दिल्ली में 40 परियोजनाओं की शुरुआत की।")
    right, wrong = check(
        "Narendra Modi ने Delhi में 40 परियोजनाएँ शुरू कीं। Globex ने भी हिस्सा लिया।", original
    ).claims
    assert (right.verdict, wrong.verdict) == ("weak", "unsupported")


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [("1969", "supported"), ("**Houston**", "weak"), ("1972", "contradicted"), ("Paris", "unsupported")],
)
def test_one_word_answer_is_checked(check, page, answer, verdict):
    source = page("a", "Apollo 11 landed in 1969. Mission control was in Houston.")
    assert [claim.verdict for claim in check(answer, source, question="When did Apollo 11 land?").claims] == [
        verdict
    ]


def test_cells_swapped_within_a_row_are_contradicted(check, page):
    table = "| Firm | Revenue | Staff |\n|---|---|---|\n| Acme | 40 | 12 |\n| Globex | 95 | 400 |"
    assert [claim.verdict for claim in check(table, page("a", TABLE)).claims] == ["contradicted", "supported"]


def test_comparison_reads_each_side_from_its_own_page(check, page):
    pages = (
        page("a", "Acme built a mast. It is 300 metres tall."),
        page("b", "Globex has a mast 1,200 feet tall."),
    )
    claims = check("Acme is taller than Globex.\n\nGlobex is taller than Acme.", *pages).claims
    assert [claim.verdict for claim in claims] == ["contradicted", "derived"]
