from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.briefing.plan import parse_plan, read_plan
from agent.settings import ConfigError
from tests.servers.app import ROOT

EXAMPLE = ROOT / "examples" / "briefing.toml"
TOPIC = '[[topics]]\nquestion = "Karsund Bridge"\n'


def test_topics_inherit_the_defaults_but_not_the_total_cap():
    plan = read_plan(EXAMPLE)
    assert plan.max_cost_usd == 0.5
    assert [(t.mode, t.recency, t.cache_hours, t.request.max_cost_usd) for t in plan.topics] == [
        ("quick", "year", 24, 0.05),
        ("ask", "week", 6, 0.15),
        ("topic", "month", 6, 0.30),
    ]


def test_file_as_windows_saves_it_and_people_type_it_reads_the_same(tmp_path):
    typed = EXAMPLE.read_text().replace("question", "Question").replace('"quick"', '"Quick"')
    path = tmp_path / "typed.toml"
    path.write_text(typed.replace("Asia/Kolkata", "asia/kolkata"), encoding="utf-8-sig", newline="\r\n")
    assert read_plan(path) == read_plan(EXAMPLE)


def test_topic_stays_itself_when_only_its_title_or_limits_change():
    usual = parse_plan(TOPIC).topics[0].key
    assert parse_plan(TOPIC + 'title = "Roads"\nmax_cost_usd = 1\ncache_hours = 2').topics[0].key == usual
    assert parse_plan(TOPIC + 'include_domains = ["example.org"]').topics[0].key != usual


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "it has no topics"),
        (TOPIC + "mode = quick", "line 3: invalid value. Put text in quotes"),
        (TOPIC + "mode = “quick”\n", "line 3: curly quotes"),
        (TOPIC + 'question = "again"\n', "line 3: this key is given twice"),
        (TOPIC + "max_cost = 1", 'topic 1: unknown key "max_cost". Did you mean "max_cost_usd"?'),
        (TOPIC + 'schedule = "0 7 * * *"', "It belongs at the top of the file"),
        ('recency = "day"\n' + TOPIC, "It belongs under [defaults]"),
        ('[[topic]]\nquestion = "x"', 'Did you mean "topics"?'),
        ('[topics]\nquestion = "x"', "in double brackets"),
        (TOPIC + "[[topics]]", "topic 2: question is missing"),
        ('[[topics]]\nquestion = " "', "topic 1: question is empty"),
        (TOPIC + 'mode = "write"', "topic 1: mode must be 'ask', 'quick' or 'topic'"),
        (TOPIC + 'provider = "depseek"', "topic 1: provider must be one of deepseek"),
        (TOPIC + 'include_domains = "example.org"', "include_domains must be a list"),
        (TOPIC + 'urls = ["example.org"]', "urls item 1 must be an address"),
        ("[defaults]\ncache_hours = -1\n" + TOPIC, "[defaults]: cache_hours must be greater"),
        ('max_cost_usd = "$1"\n' + TOPIC, "max_cost_usd must be a number"),
        ("max_cost_usd = true\n" + TOPIC, "max_cost_usd must be a number"),
        ("max_cost_usd = nan\n" + TOPIC, "max_cost_usd must be a finite number"),
        ('schedule = "daily"\n' + TOPIC, "schedule must be cron"),
        ('schedule = "0 7 31 2 *"\n' + TOPIC, "schedule must be cron"),
        ('timezone = "India"\n' + TOPIC, "timezone must be the name of a time zone"),
        pytest.param(TOPIC * 101, "limit of 100", id="many"),
        pytest.param("a = " + "[" * 5000, "nested too deeply", id="deep"),
        pytest.param("a = " + "9" * 5000, "too long", id="long"),
    ],
)
def test_mistake_gets_its_line_or_key_and_its_cause(text, message):
    with pytest.raises(ConfigError) as raised:
        parse_plan(text)
    assert message in str(raised.value)


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.integers(0, 1000), st.integers(0, 12), st.text('[]"=\n.,-*/ 09aé{}', max_size=5))
def test_damaged_file_is_read_or_refused_but_never_crashes(start, length, typed):
    text = EXAMPLE.read_text()
    with suppress(ConfigError):
        assert all(
            topic.request.question
            for topic in parse_plan(text[:start] + typed + text[start + length :]).topics
        )
