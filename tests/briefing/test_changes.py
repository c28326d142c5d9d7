from datetime import UTC, datetime

import pytest

from agent.briefing.changes import fold_across, next_edition
from agent.briefing.repeats import Repeats
from agent.briefing.shapes import Changes, TopicReport
from agent.schema.result import Claim

TRAFFIC = "The Karsund Bridge carries 42,000 vehicles a day."
LENGTH = "The Karsund Bridge is 1,280 metres long."


def claim(text, passage=None, verdict="supported"):
    return Claim(text=text, verdict=verdict, passage=passage or text, source_url="https://example.org/a")


def after(*runs, confirmed=None):
    """What changed in the last run. Each is a claim or a list. Unless told, the judge confirms any repeat."""
    edition = None
    for run in runs:
        claims = [
            claim(each) if isinstance(each, str) else each
            for each in (run if isinstance(run, list) else [run])
        ]
        edition = next_edition(
            edition, claims, "News of the Karsund Bridge", datetime.now(UTC), Repeats(confirmed)
        )
    return edition.changes


def moved(changes):
    return [(figure.old, figure.new) for change in changes.changed for figure in change.figures]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (TRAFFIC, TRAFFIC),
        (TRAFFIC, "Some 42,000 vehicles cross the Karsund Bridge every day."),
        (TRAFFIC, "Daily traffic on the Karsund Bridge is 42,000 vehicles."),
        (TRAFFIC, "According to Reuters, the bridge carries forty-two thousand vehicles a day."),
        (LENGTH, "The Karsund Bridge spans 1.28 km."),
        ("Repairs cost €24.6 million.", "The repairs cost about €25 million."),
        ("The council approved a new toll for lorries.", "A new lorry toll was approved by the council."),
        ("The bridge opened on 3 May 1994.", "The Karsund Bridge was opened in 1994."),
        ("As of 3 May, the toll is 4 euros.", "As of 4 May, the toll is 4 euros."),
        ("पुल से रोज़ 42,000 वाहन गुजरते हैं।", "रोज़ ४२,००० वाहन पुल से गुजरते हैं।"),
        ([TRAFFIC, LENGTH], "The Karsund Bridge is 1,280 metres long and carries 42,000 vehicles a day."),
    ],
)
def test_same_fact_in_other_words_is_folded(old, new):
    changes = after(old, new)
    assert (changes.new, changes.changed, changes.repeated) == ([], [], 1)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (TRAFFIC, "The closure of the Karsund Bridge diverted 42,000 vehicles."),
        (
            "The court found the bridge's chief engineer guilty.",
            "The court found the bridge's chief engineer innocent.",
        ),
        ("The council sued the builder over the cracks.", "The builder sued the council over the cracks."),
        ("The chief engineer allegedly took bribes.", "The chief engineer took bribes."),
    ],
)
def test_repeat_that_no_judge_confirmed_is_news(old, new):
    assert [each.text for each in after(old, new, confirmed=()).new] == [new]


def test_same_words_need_no_judge():
    again = "According to Reuters, the Karsund Bridge now carries forty-two thousand vehicles a day."
    assert after(TRAFFIC, again, confirmed=()).repeated == 1


def test_reprint_is_folded_however_the_model_words_it():
    wire = "Engineers found deep cracks in the northern pier of the bridge during a routine inspection."
    old = claim("Engineers found cracks in the northern pier.", wire)
    assert after(old, claim("A routine inspection revealed deep cracks.", f"(Wire) {wire}")).repeated == 1


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (TRAFFIC, "The Velmar Tunnel carries 42,000 vehicles a day."),
        (TRAFFIC, "The Velmar Tunnel carries 18,000 vehicles a day."),
        (TRAFFIC, "The Karsund Bridge carries 900 cyclists a day."),
        ("The daily toll for cars is 4 euros.", "The daily toll for lorries is 9 euros."),
        ("The daily toll for cars is 4 euros.", "The daily toll for lorries is 4 euros."),
        ("Building the bridge cost 25 million euros.", "Painting the bridge cost 3 million euros."),
        ("Toll income was €5 million in 2023.", "Toll income was €7 million in 2024."),
        ("The toll is 4 euros.", "The toll rose by 1 euro."),
        ("The city council approved the lorry toll plan.", "The city council rejected the lorry toll plan."),
        ("The bridge is open to heavy lorries.", "The bridge is not open to heavy lorries."),
        ("The city council will vote on the toll.", "The city council voted on the toll."),
        ("Traffic rose 3.25% in the quarter.", "Traffic fell 3.25% in the quarter."),
        ("Siemens won a signalling contract.", "Alstom won a signalling contract."),
        ("The bridge was closed on Monday for repairs.", "The bridge was closed on Friday for repairs."),
    ],
)
def test_similar_words_for_another_fact_are_news_and_no_changed_figure(old, new):
    changes = after(old, new)
    assert ([each.text for each in changes.new], changes.changed) == ([new], [])


@pytest.mark.parametrize(
    ("old", "new", "figures"),
    [
        (TRAFFIC, "The bridge now carries 45,000 vehicles a day.", ("42,000", "45,000")),
        (TRAFFIC, "Traffic rose from 42,000 to 45,000 vehicles.", ("42,000", "45,000")),
        ("The toll is 4 euros.", "The toll was raised to 5 euros.", ("4 euros", "5 euros")),
        ("The repo rate is 6.5%.", "The bank cut the repo rate to 6.25%.", ("6.5%", "6.25%")),
        ("At least 40 people were injured.", "47 people were injured.", ("40", "47")),
        ("Repairs will end in March 2027.", "Repairs will end in June 2027.", ("March 2027", "June 2027")),
        ("पुल से रोज़ 42,000 वाहन गुजरते हैं।", "पुल से रोज़ 45,000 वाहन गुजरते हैं।", ("42,000", "45,000")),
        (
            "The bridge is 1,280 metres long and carries 42,000 vehicles a day.",
            "The bridge is 1,280 metres long and carries 45,000 vehicles a day.",
            ("42,000", "45,000"),
        ),
        (
            TRAFFIC,
            claim("Daily traffic is 45,000 vehicles.", TRAFFIC.replace("42", "45")),
            ("42,000", "45,000"),
        ),
    ],
)
def test_new_value_for_the_same_thing_is_a_changed_figure(old, new, figures):
    changes = after(old, new)
    assert (moved(changes), changes.new) == ([figures], [])


def test_figure_that_is_still_given_has_not_changed():
    old, new = "The daily toll is 4 euros.", "The daily toll at weekends is 6 euros."
    changes = after(old, [old, new])
    assert ([each.text for each in changes.new], changes.changed) == ([new], [])


def test_figure_or_state_that_changes_back_is_news_again():
    assert moved(after(TRAFFIC, TRAFFIC.replace("42", "45"), TRAFFIC)) == [("45,000", "42,000")]
    shut = "The bridge is closed to heavy lorries."
    assert len(after(shut, "The bridge is open to heavy lorries.", shut).new) == 1


def test_fact_that_one_run_left_out_is_not_news_when_it_returns():
    assert after([TRAFFIC, LENGTH], TRAFFIC, [TRAFFIC, LENGTH]).new == []


def test_news_told_twice_in_one_run_leads_once():
    changes = after(LENGTH, [TRAFFIC, "Some 42,000 vehicles cross the Karsund Bridge every day."])
    assert (len(changes.new), changes.repeated) == (1, 1)


@pytest.mark.parametrize("verdict", ["weak", "analysis", "unchecked", "unsupported", "contradicted"])
def test_claim_is_news_only_once_a_source_backs_it(verdict):
    doubted = claim(TRAFFIC, verdict=verdict)
    assert after(LENGTH, doubted).new == []
    assert len(after(LENGTH, doubted, TRAFFIC).new) == 1


def test_story_in_two_topics_leads_only_the_first():
    told = ([TRAFFIC], [TRAFFIC, LENGTH])
    topics = [TopicReport.model_construct(changes=Changes(new=list(map(claim, texts)))) for texts in told]
    fold_across(topics)
    assert [[each.text for each in topic.changes.new] for topic in topics] == [[TRAFFIC], [LENGTH]]
