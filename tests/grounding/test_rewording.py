"""Claims as models write them: reworded, with pronouns, labels and sums of their own."""

import pytest

from agent.result import FLAGGED

A, B = "https://a.example/", "https://b.example/"
ACME = """Acme reported revenue of $25.18 billion for the third quarter of 2024, up 8% from a year earlier. \
Net income rose to $2.17 billion from $1.85 billion. The company delivered 462,890 vehicles in the quarter.

Shares jumped 22% on Thursday. Operating margin was 10.8%, compared with 7.6% a year ago."""
GLOBEX = """Globex posted revenue of 201.1 billion yuan ($28.2 billion), overtaking Acme for the first time. \
The company sold 1.13 million cars. Globex employs about 900,000 people."""
FILLER = " ".join(f"The {thing} came early." for thing in ("spring", "rain", "harvest", "frost") * 4)


@pytest.fixture
def judge(check, page):
    def rule(claim):
        (found,) = check(claim, page("a", ACME), page("b", GLOBEX)).claims
        return found

    return rule


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        (f"Acme's revenue was $28.2 billion. {A}", "says $25.18 billion"),
        (f"Acme's revenue of $28.2 billion beat Globex's $25.18 billion. {A} {B}", "says $25.18 billion"),
        (f"Acme has a workforce of about 900,000. {B}", "900,000"),
        (f"Acme had higher revenue than Globex. {A} {B}", "$25.18 billion against $28.2 billion"),
        (f"Acme's revenue exceeded Globex's. {B}", "$25.18 billion against $28.2 billion"),
        (f"Globex sold five times as many cars as Acme. {A} {B}", "five times"),
        (f"Acme's revenue fell 8% from a year earlier. {A}", "opposite"),
        (f"Acme's net income was $1.85 billion in Q3 2024. {A}", "says $2.17 billion"),
        (f"Net income went from $2.17 billion down to $1.85 billion. {A}", "source says"),
        (f"Acme's operating margin was 22%. {A}", "says 10.8%"),
        (f"Acme's net income was $2.17 million. {A}", "says $2.17 billion"),
        (f"Acme's net income climbed 15% to $2.17B. {A}", "15%"),
        (f"Acme reported revenue of $25.18 billion in Q2 2024. {A}", "says third"),
        (f"Initech delivered 462,890 vehicles in the quarter. {A}", "Initech"),
        (f"Boeing delivered 462,890 vehicles in the quarter. {A}", "Boeing"),
    ],
)
def test_right_figure_in_the_wrong_role_is_flagged(judge, claim, reason):
    found = judge(claim)
    assert found.verdict in FLAGGED
    assert reason in found.reason


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        (f"Acme's net income climbed 17% to $2.17B. {A}", "derived"),
        (f"Globex sold more than twice as many cars as Acme. {A} {B}", "derived"),
        (f"Globex had higher revenue than Acme. {A} {B}", "derived"),
        (f"The operating margin widened by 3.2 points to 10.8%. {A}", "derived"),
        (f"The stock rose 22%. {A}", "supported"),
        (f"Acme's Q3 2024 revenue was $25.18 billion. {A}", "supported"),
        (f"A year earlier, net income was $1.85 billion. {A}", "supported"),
        (f"Investors bid it 22% higher. {A}", "weak"),
        (f"The Chinese maker of EVs employs about 900,000 people. {B}", "weak"),
        ("Overall, the EV race looks like a close one.", "analysis"),
    ],
)
def test_sound_rewording_is_not_flagged(judge, claim, verdict):
    assert judge(claim).verdict == verdict


@pytest.mark.parametrize(
    ("claim", "source", "reason"),
    [
        ("Acme pumps 9 million barrels a year.", "Acme pumps 9 million barrels a day.", "per day"),
        ("Turnout rose to 59.7%.", "Turnout was 59.7%, down from 67.3%.", "opposite"),
        ("There were 1,296 deaths.", "The quake killed 241 people and injured 1,296.", "says 241"),
        ("The mast opened in 2004.", "Work began in 2004 and the mast opened in 2010.", "says 2010"),
        ("France beat Brazil on penalties.", "Brazil beat France 4-2 in Rome.", "Brazil beat France"),
        ("The mast opened on 500 March 2008.", "The mast opened on 19 March 2008. It is 500 m tall.", "19"),
    ],
)
def test_changed_sense_is_contradicted(rule_on, claim, source, reason):
    found = rule_on(claim, source)
    assert found.verdict == "contradicted"
    assert reason in found.reason


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("Snowfall was 40 cm in Oslo.", "Oslo and Bergen had 40 cm of snow."),
        ("The Lib Dems won 72 seats.", "The Liberal Democrats took 72 seats."),
        ("With AWD the car has 355 hp.", "With all-wheel drive the car has 355 horsepower."),
        ("Ask your GP about the drug.", "The drug needs a prescription."),
        ("It costs $6.99 a month, or about $84 a year.", "The $6.99-a-month service has launched."),
        ("Acme and Globex paid $250K each, $500,000 in all.", "Acme and Globex each paid $250,000."),
        ("It has a seven-day trial.", "There is a weeklong trial."),
        ("It lost by 5.5 points.", "It lost by five-and-a-half points."),
        ("Its range is about 480 km.", f"The range is long. {FILLER} The range is 300 miles."),
        ("Nearly 89,000 fans attended.", "The crowd was 88,966."),
    ],
)
def test_everyday_paraphrase_raises_no_alarm(rule_on, claim, source):
    assert rule_on(claim, source).verdict not in FLAGGED


def test_far_figure_about_another_matter_is_flagged(rule_on):
    found = rule_on("Acme's margin was 22%.", f"Acme makes pumps. {FILLER} Humidity stood at 22%.")
    assert (found.verdict, found.reason) == ("unsupported", "22% is in the source, but about something else")


def test_unknown_subject_is_flagged_where_the_source_has_another(rule_on):
    found = rule_on(
        "Initech is suing the council over the new road.", "Acme Pumps is suing the council over a road."
    )
    assert found.verdict in FLAGGED


def test_comparison_that_no_passage_makes_is_weak(judge):
    assert judge(f"Acme has more loyal customers than Globex. {B}").verdict == "weak"


def test_uncited_claim_is_held_against_the_page_on_its_subject(check, page):
    bridge = page("a", "The Karsund Bridge is in Norway. It opened in 1994.")
    tunnel = page(
        "b", "The Veldal Tunnel opened in 2008. A ferry had run since 1949, as there was no bridge."
    )
    (claim,) = check("The Karsund Bridge opened in 1949.", tunnel, bridge, draft=True).claims
    assert (claim.verdict, claim.source_url, claim.reason) == (
        "contradicted",
        A,
        "the source says 1994, not 1949",
    )


@pytest.mark.parametrize(
    "claim",
    [
        "Il a coûté {} millions d'euros.",
        "Die Brücke kostete {} Mio. Euro.",
        "Costó {} millones de euros.",
        "Custou {} milhões de euros.",
        "È costato {} milioni di euro.",
        "Am 3. Mai 1994 kostete sie {} Millionen Euro.",
    ],
)
def test_short_sentence_in_another_language_is_ruled_on_by_its_figure(rule_on, claim):
    source = "The bridge opened on 3 May 1994. Building it cost 25 million euros."
    assert rule_on(claim.format(25), source).verdict == "weak"
    assert rule_on(claim.format(52), source).verdict == "unsupported"


def test_chatter_and_bold_lead_ins_are_not_claims(check, page):
    text = "Sure!\n\n**Steady Hiring.** Acme has 40 staff. Let me know if you want more. I hope this helps."
    assert [claim.text for claim in check(text, page("a", "Acme has 40 staff.")).claims] == [
        "Acme has 40 staff."
    ]


def test_link_laid_bare_by_a_correction_is_removed(check, page):
    text = f" {A} ```\nGlobex sells valves```\n```\n[x](https://fake.example/x)"
    assert "fake.example" not in check(text, page("a", ACME), page("b", "Globex sells valves.")).markdown


def test_two_pages_that_each_have_one_name_do_not_support_a_tie_between_them(check, page):
    pages = (
        page("a", "Acme Robotics has 40 staff. The company was founded in 2015."),
        page("b", "Globex has 400 staff. It was founded in 2009 in Oslo. Its robots can lift 60 kg."),
    )
    (claim,) = check("Acme Robotics was founded in Oslo.", *pages).claims
    assert claim.verdict not in ("supported", "derived")


@pytest.mark.parametrize(
    ("claim", "is_flagged"),
    [
        ("The crossing takes 2 hours 9 minutes.", False),
        ("The crossing takes 2 hours and 19 minutes.", True),
        ("The Ostby Ferry took $90 million overall.", False),
        ("The Ostby Ferry took $30 million overall.", True),
    ],
)
def test_compound_units_and_a_whole_beside_its_parts(check, page, claim, is_flagged):
    text = (
        "The crossing takes 129 minutes. The Ostby Ferry took $30 million in Norway and $60 million "
        "in other countries for an overall sum of $90 million."
    )
    (found,) = check(f"{claim} {A}", page("a", text)).claims
    assert (found.verdict in FLAGGED) == is_flagged, found


def test_age_is_derived_from_the_year_of_founding(check, page):
    text = "Acme has 40 staff. The company was founded in 2015."
    right, wrong = check(f"Acme is 11 years old. {A}\n\nAcme is 14 years old. {A}", page("a", text)).claims
    assert (right.verdict, wrong.verdict) == ("derived", "unsupported")
