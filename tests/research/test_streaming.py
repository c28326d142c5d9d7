"""Each stand-in reply waits for what the reader must have been shown by then, so nothing here is timed."""

import asyncio
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.annotations.paragraphs import extends, finished_part, paragraphs_of
from agent.annotations.text import CheckedText
from agent.frontends.text_so_far import TextSoFar
from agent.research.model_calls import calls
from agent.research.model_calls.paying import recorded_charge
from agent.research.steps import DirectJournal
from tests.servers.judge import DROP, correct, honest_judge, read_prompt
from tests.servers.model import BREAK, Written, refusal, search, slow
from tests.servers.story import Story


class Reader(DirectJournal):
    """It records steps as the server does, and can replay another's."""

    def __init__(self, replayed=()):
        self.notes, self.events, self.steps = [], [], []
        self._replayed = list(replayed)
        super().__init__(self.notes.append, self.events.extend)

    async def step(self, name, shape, work):
        if self._replayed:
            self.steps.append(self._replayed.pop(0))
            assert self.steps[-1][0] == name
            return shape.validate_json(self.steps[-1][1])
        value = await work()
        self.steps.append((name, shape.dump_json(value).decode()))
        return value

    def of(self, kind):
        return [event for event in self.events if event.type == kind]

    def has(self, kind, count=1):
        return lambda: len(self.of(kind)) >= count

    def text(self, field="report"):
        so_far = TextSoFar()
        for event in self.events:
            so_far.take(event)
        return "\n\n".join(each.text for each in so_far.paragraphs if each.field == field)


@pytest.fixture
def story(fake_web):
    return Story(fake_web.url)


@pytest.fixture
def reader():
    return Reader()


def judged(model):
    return [line["claim"] for body in model.judge_requests for line in read_prompt(body)[1]]


def verdicts(checked):
    return [claim.verdict for claim in checked.claims]


async def test_paragraphs_are_shown_judged_and_repaired_before_the_rest_is_written(ask, model, story, reader):
    invented = " It is painted blue ([source](https://invented.example/paint))."
    written = Written(
        f"{story.bridge}\n\n",
        reader.has("settled"),
        f"{story.wrong_tunnel}\n\n",
        reader.has("settled", 2),
        story.ferry + invented,
    )
    model.script = [story.read, written, correct(story.tunnel), DROP]
    result = await ask(journal=reader)
    first, second, third = reader.of("text")
    assert (first.field, first.number, first.text, verdicts(first)) == (
        "report",
        1,
        story.bridge,
        ["unchecked"],
    )
    assert "[UNVERIFIED" in second.text
    assert "invented.example" not in third.text
    assert verdicts(reader.of("settled")[0]) == ["supported"]
    assert reader.text() == result.report == story.whole
    assert [bool(revision.after) for revision in result.revisions] == [True, False]
    assert len(judged(model)) == len(set(judged(model))) == 5
    assert result.usage.model_calls == len(model.requests) + len(model.judge_requests)


async def test_last_paragraph_does_not_wait_for_an_earlier_ones_judge(ask, model, story, reader):
    async def judge(body):
        while len(model.judge_requests) < 2:
            await asyncio.sleep(0.02)
        return honest_judge(body)

    model.judge = judge
    model.script = [story.read, Written(f"{story.bridge}\n\n", lambda: model.judge_requests, story.ferry)]
    assert verdicts(await ask(journal=reader, deadline_s=60)) == ["supported"] * 2
    assert len(model.judge_requests) == 2


async def test_broken_stream_is_withdrawn_paid_for_and_written_again(ask, model, story, reader):
    broken = Written(f"{story.ferry}\n\nThe tun", reader.has("settled"), BREAK)
    model.script = [story.read, broken, story.whole]
    result = await ask(journal=reader, LLM_PRICE_INPUT=1, LLM_PRICE_OUTPUT=1)
    assert (result.status, result.report, reader.text()) == ("answered", story.whole, story.whole)
    assert len(reader.of("withdrawn")) == 1
    assert result.usage.cost_usd > (result.usage.input_tokens + result.usage.output_tokens + 4096) / 1e6


async def test_text_before_a_leaked_tool_call_is_withdrawn_and_the_call_is_made(
    ask, model, story, reader, fake_web
):
    leak = json.dumps({"name": "web_search", "arguments": {"query": "Velmar Tunnel"}})
    leaking = Written(f"{story.ferry}\n\n", reader.has("text"), f"<tool_call>\n\n{leak}\n\n", "</tool_call>")
    model.script = [story.read, leaking, story.bridge]
    result = await ask(journal=reader)
    assert (result.report, reader.text(), fake_web.queries) == (story.bridge, story.bridge, ["Velmar Tunnel"])
    assert not any("tool_call" in event.text for event in reader.of("text"))
    assert result.usage.model_calls == len(model.requests) + len(model.judge_requests)


def after_a_look(reader, count=1):
    """The run has recorded that many batches of paragraphs."""
    return lambda: sum('"name":"paragraphs"' in output for _, output in reader.steps) >= count


async def test_nothing_is_shown_of_an_answer_that_opens_with_not_found(ask, model, story, reader):
    model.script = [
        story.read,
        Written(f"**NOT_FOUND**\n\n{story.bridge}\n\n", after_a_look(reader), story.ferry),
    ]
    result = await ask(journal=reader)
    assert (result.status, reader.events) == ("not_found", [])


async def test_announcement_of_a_search_is_not_shown(ask, model, story, reader):
    leak = '<tool_call>{"name": "web_search", "arguments": {"query": "Velmar Tunnel"}}'
    model.script = [story.read, Written("Let me look further.\n\n", after_a_look(reader), leak), story.bridge]
    await ask(journal=reader)
    assert [event.text for event in reader.of("text")] == [story.bridge]


async def test_early_judge_that_fails_is_asked_again_at_the_end_without_a_warning(ask, model, story, reader):
    replies = [refusal(400, "not now")]
    model.judge = lambda body: replies.pop() if replies else honest_judge(body)
    model.script = [story.read, Written(f"{story.bridge}\n\n", lambda: not replies, story.ferry)]
    result = await ask(journal=reader)
    assert (verdicts(result), result.warnings) == (["supported"] * 2, [])
    assert [verdicts(event) for event in reader.of("settled")] == [["supported"]] * 2


async def test_footnotes_are_judged_only_once_they_are_defined(ask, model, story, reader, fake_web):
    notes = f"The Karsund Bridge is 1,280 metres long.[^1] {story.ferry}\n\n"
    model.script = [story.read, Written(notes, reader.has("text"), f"[^1]: {fake_web.url}/bridge")]
    result = await ask(journal=reader)
    assert (verdicts(result), len(model.judge_requests)) == (["supported"] * 2, 1)
    assert reader.text() == result.report


async def test_with_little_budget_left_the_text_is_shown_early_but_judged_whole(ask, model, story, reader):
    model.script = [story.read, Written(f"{story.bridge}\n\n", reader.has("text"), story.ferry)]
    result = await ask(journal=reader, GROUNDWIRE_MAX_TOKENS=40_000)
    assert (verdicts(result), len(model.judge_requests)) == (["supported"] * 2, 1)


async def test_topic_report_is_shown_under_its_title_and_its_notes_are_not(ask, model, story, reader):
    rest = f"## Key Findings\n\n{story.tunnel}\n\n## Current Trends\n\n{story.ferry}"
    report = Written(f"## Summary\n\n{story.bridge}\n\n", reader.has("settled", 3), rest)
    model.script = [story.read, f"{story.ferry}\n\nThese are notes.", report]
    result = await ask("Crossings", mode="topic", journal=reader)
    assert not reader.of("withdrawn")
    assert reader.text().startswith("# Crossings: Research Report\n\n## Executive Summary")
    assert result.report.startswith(reader.text())
    assert len(judged(model)) == 3


async def test_each_text_of_a_mode_is_shown_under_its_own_field(ask, model, story, reader):
    model.script = [story.read, f"COMPLEX_REPORT\n\n{story.whole}", story.bridge]
    await ask(mode="quick", journal=reader)
    assert (reader.text("research_report"), reader.text()) == (story.whole, story.bridge)

    reader, original = Reader(), "The Karsund Bridge opened in 1994."
    article = Written(f"The Karsund Bridge\n\n{original}\n\n", reader.has("settled", 3), story.tunnel)
    model.script = [story.read, story.tunnel, article]
    result = await ask("", mode="write", text=original, language="en", journal=reader)
    assert (reader.text("hindi_article"), reader.text()) == (result.hindi_article, result.report)
    assert not reader.of("withdrawn")


async def test_silent_model_is_reported_and_asked_again(ask, model, story, reader, monkeypatch):
    await ask("Warm the client up", provider="none")
    monkeypatch.setattr(calls, "_SILENT_SECONDS", 2)
    model.script = [slow(600, search("never")), story.read, Written("The Kar", lambda: False), story.bridge]
    result = await ask(journal=reader)
    assert (result.status, result.report) == ("answered", story.bridge)
    silences = [note.activity for note in reader.notes if note.activity.kind == "silence"]
    assert [each.seconds for each in silences if each.is_asked_again] == [2, 4]


@pytest.mark.parametrize("model", ["ollama"], indirect=True)
async def test_local_model_that_is_slow_to_start_is_reported_and_waited_for(
    ask, model, story, reader, monkeypatch
):
    async def once_reported(_):
        while not any(note.text.endswith("still waiting") for note in reader.notes):
            await asyncio.sleep(0.02)
        return story.read

    monkeypatch.setattr(calls, "_SILENT_SECONDS", 1)
    model.script = [once_reported, story.bridge]
    assert ((await ask(journal=reader)).report, len(model.requests)) == (story.bridge, 2)


async def test_crash_after_any_step_ends_in_the_same_answer_and_repeats_no_recorded_call(ask, model, story):
    def prepare(reader):
        def step(body):
            if "tools" not in body:
                return correct(story.tunnel)
            parts = f"{story.bridge}\n\n{story.wrong_tunnel}\n\n", reader.has("text"), story.ferry
            return Written(*parts) if any("tool_calls" in each for each in body["messages"]) else story.read

        model.always, model.requests[:], model.judge_requests[:] = step, [], []
        return reader

    options = {"fresh": True, "LLM_PRICE_INPUT": 1, "LLM_PRICE_OUTPUT": 1}
    whole = prepare(Reader())
    await ask(journal=whole, **options)
    assert sum(name.startswith("first of") for name, _ in whole.steps) > 8
    for crash_at in range(4, len(whole.steps) + 1):
        recorded = whole.steps[:crash_at]
        resumed = prepare(Reader(recorded))
        result = await ask(journal=resumed, **options)
        assert (result.report, resumed.text(), result.warnings) == (story.whole, story.whole, [])
        replies = sum(output.count('"role":"assistant"') for _, output in recorded)
        assert result.usage.model_calls == replies + len(model.requests) + len(model.judge_requests)
        assert result.usage.cost_usd == pytest.approx(recorded_charge(resumed.steps))


LINES = ["", "", " ", "Words.", "- An item", "  more of it", "2. Second", "```", "| a | b |", "# Title"]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(LINES), max_size=12).map("\n".join), st.data())
def test_paragraph_that_is_finished_never_changes(text, data):
    finished = finished_part(text[: data.draw(st.integers(0, len(text)))])
    early, final = (paragraphs_of(CheckedText(each)) for each in (finished, text))
    assert extends(text, finished)
    assert early == final[: len(early)]
    assert " ".join(each.text for each in final).split() == text.split()
