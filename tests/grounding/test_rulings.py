"""A judge that says "supported" of everything: code keeps the right claims and stops the wrong values."""

import pytest

from agent.grounding.annotate import annotate
from agent.grounding.judges.briefs import Room, briefs
from agent.grounding.judges.model import with_rulings
from agent.schema.result import CONFIRMED, FLAGGED
from tests.servers.judge import lines
from tools.text.sentences import sentence_spans

RATE = "Norvik Bank raised its rate by 25 basis points to 4.75%, the third rise this year."
MATCH = "Harwick beat Lenton 3-1 on Saturday, with goals by Osei, Rao and Lind. Harwick are second."
HEARING = "The hearing starts at 14:30 and ends by 5pm."
RULING = (
    "Osei wrote: “The reading, however convenient, cannot be squared with the text.” It is unfair to all."
)
COLD = "Orsk fell to -12°C overnight, with gusts of 110 km/h. Margins changed by -1.5%."
VOTE = "Labour took 411 of 650 seats. The vaccine cut infections by 62%."
BRIDGE = "The bridge opened on 1 June 1878 and fell on 28 December 1879."
CRASH = "Four people died when the van overturned. At least 40 were hurt."
TRIAL = "The drug has entered a phase III trial."
MINE = "The mine shipped 37 Mt of ore."
LEASE = "The lease runs for half a century."
TABLE = """Results, in € thousands

| Segment | Q1 2025 | Q2 2025 | Change (%) | Route (km) |
|---|---|---|---|---|
| Retail | 4,210 | 4,630 | 10.0 | 480 |"""
GERMAN = "Das Unternehmen beschäftigt 12.400 Mitarbeiter in einundzwanzig Ländern und legte 4,4 Punkte zu."
FRENCH = "Quelque 2 300 manifestants ont défilé à 14 h 30, et quatre-vingt-dix personnes ont été arrêtées."
CHINESE = "该公司营收为3.5亿元，员工1万2000人，共有三十五家门店，利润增长百分之八。新工厂将于3月15日投产。"
HINDI = "योजना से साढ़े तीन लाख किसानों को लाभ होगा और यह 9 जून से लागू होगी।"


@pytest.fixture
def ruled(examine, page):
    """The last claim's verdict with no judge, and with one that quotes the whole source unless told what."""

    def rule(claim, source, **said):
        examination = examine(claim, page("a", source), draft=True)
        quotes = [source[slice(*span)] for span in sentence_spans(source)]
        said = {"verdict": "supported", "quotes": quotes, "translation": source} | said
        numbers = range(len(examination.cases))
        heard, (brief,) = briefs(examination, numbers, Room(64_000, 64_000, 20), "first_look")
        reply = lines(*({"id": number + 1, **said} for number in numbers))
        heard = with_rulings(heard, [(brief, reply)], is_last=True)
        return [annotate(each).claims[-1].verdict for each in (examination, heard)]

    return rule


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("Norvik Bank's rate went up 25bp to 4¾%.", RATE),
        ("Norvik Bank raised its rate by a quarter of a percentage point.", RATE),
        ("Lenton lost 1-3 to Harwick.", MATCH),
        ("The hearing starts at 2.30pm and ends by 17:00.", HEARING),
        ("Kiprop ran it in two hours, three minutes and 45 seconds.", "Kiprop ran it in 2:03:45."),
        ('Osei wrote: "The reading . . . cannot be squared with the text."', RULING),
        ('Osei wrote that "[t]he reading, however convenient, cannot be squared with the [law]."', RULING),
        ("Orsk fell to −12C (10°F), with gusts of 110 kilometres an hour.", COLD),
        ("Orsk fell to 12°C below zero.", COLD),
        ("The vaccine cut infections by more than half.", VOTE),
        ("The population is more than 5 million.", "The population is 8,045,311."),
        ("The game drew nearly 124m viewers.", "The game drew 123.7 million viewers."),
        ("The dividend is $0.12 a share.", "The dividend is 12 cents a share."),
        ("Tessel made 4.2 billion Canadian dollars in FY25.", "Tessel made C$4.2 billion in fiscal 2025."),
        ("75% of commuters drive.", "3 out of 4 commuters drive."),
        ("Three out of four judges agreed.", "Three of the four judges agreed."),
        ("The chief, in his 50s, met the two sides.", "The chief, 54, met both sides."),
        ("Retail's route is 300 miles.", TABLE),
        ("| Segment | Q2 2025 (€m) |\n|-|-|\n| Retail | 4.63 |", TABLE),
        (
            "In billions:\n\n| Firm | Sales | Staff |\n|-|-|-|\n| Acme | 4.6 | 90 |",
            "Acme's 90 staff made sales of $4.6bn.",
        ),
        ("The firm is in 21 countries, and gained 4.4 percentage points.", GERMAN),
        ("Police arrested 90 people after a march at 2.30pm.", FRENCH),
        ("Revenue was 350 million yuan, with 12,000 staff, 35 stores and 8% growth.", CHINESE),
        ("Sales in 2024-25 were £4m.", "FY25 sales were £4m."),
        ("बैठक १०:३० बजे होगी।", "The meeting is at 10.30am."),
        ("Die Wahl ist am 14.05.2026.", "Die Wahl ist am\u00a014.\u00a0Mai\u00a02026."),
        ("Revenue in the three months rose 8%.", "Q3 revenue rose 8%."),
        ("Harwick reached the last eight, scoring in each half.", "Harwick won 2-0 to reach the next round."),
        ("The new factory opens on 15 March.", CHINESE),
        ("योजना से 3 लाख 50 हजार किसानों को नौ जून से लाभ होगा।", HINDI),
        ("The homes were opened on 17 August 2025.", "Pemerintah meresmikan rumah itu pada 17 Agustus 2025."),
        (
            "Acme won ＄３，０００，０００, up １２．５％, for 4\u200b00 staff.",
            "Acme won $3m, up 12.5%, for 400 staff.",
        ),
        ("Flight BA 249 was diverted.", "Flight BA249 was diverted."),
        ("Harwick won the under-17 title.", "Harwick lifted the U17 title."),
        ("The Group of 20 met at the COP 28 summit.", "The G20 met at the COP28 summit."),
        ("The quake had a magnitude of 7.8.", "The M7.8 quake struck at dawn."),
        ("The drug is in a phase 3 trial.", TRIAL),
        ("The drug is in a Phase III trial.", "The drug entered a phase 3 trial."),
        ("The mine shipped 37 million tonnes.", MINE),
        ("The mine shipped 37 tonnes.", "The mine shipped 37 MT."),
        ("The mine shipped 0.037 Gt.", "The mine shipped 37 million tonnes."),
        ("Emissions were 37.4 gigatonnes.", "Emissions were 37.4 GtCO2."),
        ("Output was 9.2 million barrels a day.", "Output stood at 9.2 mb/d."),
        ("The deal was worth $45 million.", "The deal was valued at $45MM."),
        ("The farm made 1.6 terawatt-hours.", "The farm made 1,630 GWh."),
        ("The site covers 5 square kilometres.", "The site covers 5 sq. km."),
        ("The keeper is 6ft 2in.", "The keeper is 6'2\"."),
        ("The trial lasted 18 months.", "The trial lasted a year and a half."),
        ("The church is 200 years old.", "The church is two centuries old."),
        ("The lease runs for 50 years.", LEASE),
        ("Norvik Bank cut by 25 basis points.", "Norvik Bank made a quarter-point cut."),
        ("Sales rose in the third quarter of 2024.", "Sales rose in 3Q24."),
        ("The hall was built in the 1990s.", "The hall was built in the nineties."),
        ("Harwick won the 2019/20 title.", "Harwick took the 2019-20 title."),
        ("The rate was 12 per 100,000 people.", "The rate was 12 per lakh people."),
        ("Osei scored 3 goals.", "Osei scored a hat-trick."),
    ],
)
def test_right_value_in_another_form_is_not_flagged_and_can_be_confirmed(ruled, claim, source):
    unjudged, judged = ruled(claim, source)
    assert unjudged not in FLAGGED and judged in CONFIRMED


WRONG = [
    ("Norvik Bank raised its rate by half a percentage point.", RATE),
    ("It was Norvik Bank's fifth rise this year.", RATE),
    ("Harwick scored five goals against Lenton.", MATCH),
    ("Harwick beat Lenton 3-2.", MATCH),
    ("Harwick beat Lenton 3-1 on Sunday.", MATCH),
    ("Harwick are 4th.", MATCH),
    ("The hearing starts at 5.30pm.", HEARING),
    ("The hearing ends by 5am.", HEARING),
    ("Osei wrote that the reading 'cannot be reconciled with the text'.", RULING),
    ("Osei wrote that the reading „cannot be reconciled with the text“.", RULING),
    ('Osei wrote that the reading "can ... be squared with the text."', RULING),
    ('Osei called the reading "fair to all".', RULING),
    ('Osei called the reading "outrageous".', RULING),
    ('She said "the fine was ... fair".', "She said the fine was not fair."),
    ("Orsk fell to 12°C overnight.", COLD),
    ("Margins changed by +1.5%.", COLD),
    ("The vaccine cut infections by a quarter.", VOTE),
    ("The vaccine cut infections in nine out of ten.", VOTE),
    ("The bridge opened in July 1878.", BRIDGE),
    ("The bridge opened in December 1878.", BRIDGE),
    ("Nine people died when the van overturned.", CRASH),
    ("No more than 40 were hurt in the van.", CRASH),
    ("At one point 70 people were trapped in the van.", CRASH),
    ("Tessel made US$4.2 billion.", "Tessel made C$4.2 billion."),
    ("The insurer was fined €1.25 million.", "The insurer was fined CHF 1'250'000."),
    ("Revenue rose at 3 shops.", "Quarterly revenue rose at the shops."),
    ("The dose was 50 mg.", "The dose was 50 µg."),
    ("Flight BA294 carried 216 passengers.", "Flight BA249 carried 216 passengers."),
    ("The fix is in version 3.1.12.", "The fix is in version 3.11.2."),
    ("The trial had 12 adults.", "The trial had 12,481 adults."),
    ("Retail's Q2 2025 was $4.63 million.", TABLE),
    ("Retail's Q3 2025 was €4.63 million.", TABLE),
    ("Retail brought in €4,630.", TABLE),
    ("Retail's change was 10,000.", TABLE),
    ("Retail's route is 480 miles.", TABLE),
    ("About 300 protesters marched.", FRENCH),
    ("该公司共有五十家门店。", CHINESE),
    ("该公司营收为3.5亿美元。", CHINESE),
    ("董事长说：「我们对前景非常担忧。」", CHINESE),
    ("योजना से सात किसानों को लाभ होगा।", HINDI),
    ("Flight BA 294 was diverted.", "Flight BA249 was diverted."),
    ("The flight carried 249 passengers.", "Flight BA249 carried passengers."),
    ("About 320 jets were ordered.", "The A320 jets were ordered."),
    ("Harwick finished 20th in the cup.", "Harwick finished in the T20 cup."),
    ("The drug is in a phase II trial.", TRIAL),
    ("The drug is in a phase IV trial.", "The drug entered a phase 3 trial."),
    ("The trial of the drug has 3 patients.", TRIAL),
    ("The mine shipped 37 billion tonnes.", MINE),
    ("Emissions were 37.4 tonnes.", "Emissions were 37.4 GtCO2."),
    ("The mine shipped 450 kt of ore.", "The mine shipped 450 tonnes of ore."),
    ("The mine shipped 37 Gt of ore.", "The mine shipped 37 million tonnes of ore."),
    ("The field gave 4.2 billion cubic feet.", "The field gave 4.2 MMscfd."),
    (
        "The deal was worth $45 million.",
        "El acuerdo de la empresa tiene un valor de $45 mil para los socios.",
    ),
    ("The farm is rated at 2 GW.", "The farm is rated at 1,800 MW."),
    ("The farm made 300 megawatts.", "The farm made 300 megawatt-hours."),
    ("The lease runs for 100 years.", LEASE),
    ("The trial lasted 12 months.", "The trial lasted a year and a half."),
    ("Osei scored 3% of the goals.", "Osei scored a hat-trick of goals."),
]


@pytest.mark.parametrize("verdict", ["supported", "analysis"])
@pytest.mark.parametrize(("claim", "source"), WRONG)
def test_wrong_value_does_not_pass_whatever_the_judge_says(ruled, claim, source, verdict):
    assert set(ruled(claim, source, verdict=verdict)) <= {"weak", *FLAGGED}


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("The field gave 4.2 million cubic feet a day.", "The field gave 4.2 MMscfd."),
        ("The 28th summit met in Dubai.", "The COP28 summit met in Dubai."),
    ],
)
def test_figure_that_code_may_have_misread_is_neither_flagged_nor_confirmed(ruled, claim, source):
    assert ruled(claim, source) == ["weak", "weak"]


@pytest.mark.parametrize(
    ("claim", "source", "working", "verdict"),
    [
        ("Labour took 421 seats.", VOTE, "411 + 10", "unsupported"),
        ("Labour took 822 seats.", VOTE, "411 * 2", "unsupported"),
        ("Labour took 1,068 seats.", VOTE, "411 + 650 + 7", "unsupported"),
        ("The vaccine left 38% of infections.", VOTE, "100 - 62", "derived"),
        ("The bridge fell 18 months after it opened.", BRIDGE, "(1879 - 1878) * 12 + 12 - 6", "derived"),
        ("Of the staff, 200 left.", "Half of the 400 staff left.", "400 / 2", "derived"),
        ("Exports rose 100%.", "Exports doubled.", "(2 - 1) * 100", "derived"),
        ("Three players scored for Harwick.", "Osei, Rao and Lind scored for Harwick.", "1+1+1", "supported"),
        ("Three people died in the van.", CRASH, "1 + 1 + 1", "weak"),
    ],
)
def test_working_may_convert_complete_and_count_but_not_make_up(ruled, claim, source, working, verdict):
    assert ruled(claim, source, working=working)[1] == verdict


@pytest.mark.parametrize("when", ["in 1879", "on 28 December"])
def test_date_from_elsewhere_in_the_source_does_not_pass_for_the_quoted_one(ruled, when):
    source = "The bridge opened on 1 June 1878. A storm came on 28 December 1879."
    assert ruled(f"Traffic began on the bridge {when}.", source, quotes=["bridge opened"])[1] == "weak"


@pytest.mark.parametrize("said", [{}, {"quotes": ["Globex has 400 staff"]}, {"verdict": "analysis"}])
def test_same_statement_with_another_value_stays_contradicted(ruled, said):
    source = "Acme has 40 staff. Globex has 400 staff."
    assert ruled("Acme has 400 staff.", source, **said) == ["contradicted", "contradicted"]


def test_another_passage_on_the_same_thing_outweighs_a_conflict(ruled):
    source = "Acme has 40 staff. That was in 2009. Today, Acme employs 400 staff."
    assert ruled("Acme has 400 staff.", source, quotes=["Acme employs 400"]) == ["contradicted", "supported"]


def test_analysis_may_repeat_a_figure_but_not_give_it_to_something_else(ruled):
    source = "Acme has 30 fitters and 50 drivers."
    for inference, verdict in (("Those 30 are too few.", "analysis"), ("So 30 drivers are idle.", "weak")):
        assert ruled(f"Acme has 30 fitters. {inference}", source, verdict="analysis")[1] == verdict
