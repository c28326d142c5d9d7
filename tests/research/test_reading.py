"""What the model is shown of a document, and how it reads on."""

import re

import pytest

from agent.schema.job import Exchange
from tests.servers.model import calls, fetch, search
from tests.servers.web import Page
from tools.types import Anchor, Document, Place

FACT = "Peregrine falcons nest in the north pylon."
NOTHING = "NOT_FOUND"


def filler(count):
    return "\n\n".join(
        f"Span {number} of the Karsund Bridge was repainted in the spring." for number in range(count)
    )


def upload(text, name="report.pdf", **fields):
    return Document(url=f"doc://{name}", text=text, fetched_at="2025-01-01T00:00:00Z", **fields)


def report():
    pages = [f"Chapter {number} begins.\n\n{filler(100)}\n\n" for number in range(1, 16)]
    pages[6] += f"{FACT}\n\n"
    starts = [len("".join(pages[:count])) for count in range(15)]
    return upload(
        "".join(pages),
        page_starts=starts,
        outline=[Anchor(start=starts[6], label="Wildlife")],
        links=[Anchor(start=starts[7] - 20, label="north pylon", url="https://birds.example/survey")],
        warnings=["Page 9 could not be read."],
    )


def results(model, number):
    messages = model.requests[number]["messages"]
    said = max(place for place, message in enumerate(messages) if message["role"] == "assistant")
    return [message["content"] for message in messages[said + 1 :] if message["role"] == "tool"]


def reading(url, *parts):
    return calls(*(("fetch_page", {"url": url, **part}) for part in parts))


async def test_a_page_that_fits_comes_whole_and_the_model_is_told_what_is_left(ask, model, fake_web):
    fake_web.pages["/story"] = Page("Story", filler(300))
    model.script = [fetch(f"{fake_web.url}/story"), NOTHING]
    await ask()
    [shown] = results(model, 1)
    assert filler(300) in shown
    assert "7 turns of tool calls, and 24 searches" in model.prompt(0)
    assert shown.endswith("Read to the end.\n\nLeft: 6 turns of tool calls, and 23 searches or new pages.")


async def test_a_long_document_comes_as_an_outline_and_is_read_on_for_free(ask, model):
    url = "doc://report.pdf"
    parts = [{"pages": 7}, {"focus": "page 7"}, {"find": "PEREGRINE  falcons"}, {"pages": "40"}]
    model.script = [fetch(url), *(reading(url, part) for part in parts), NOTHING]
    result = await ask(job={"documents": [report()]})
    first, seventh, again, found, missing = (results(model, number)[0] for number in range(1, 6))
    assert all(
        words in first
        for words in ("Wildlife [page 7]", "on 15 pages unread", "Page 9 could not", "To read on")
    )
    assert FACT not in first
    assert re.findall(r"\[page (\d+)\]", seventh) == ["7"]
    assert all(words in seventh for words in (filler(100), FACT, "north pylon: https://birds.example/survey"))
    assert "already asked" in again
    assert f"[page 7, offset {report().text.index(FACT)}] {FACT}" in found
    assert "no such part" in missing
    assert result.usage.tool_calls == 0
    assert "report.pdf: Page 9 could not be read." in result.warnings


@pytest.mark.parametrize("context", [20_000, 128_000])
async def test_following_the_offsets_reads_everything_even_when_the_allowance_is_spent(
    ask, model, fake_web, context
):
    text = filler(250 if context < 100_000 else 1200)
    fake_web.pages["/long"] = Page("Long", text)
    url = f"{fake_web.url}/long"

    def reader(body):
        onward = re.search(r"goes on at offset (\d+)", body["messages"][-1]["content"])
        return reading(url, {"offset": onward[1]}) if onward else NOTHING

    model.script, model.always = [reading(url, {"offset": 0})], reader
    await ask(max_tool_calls=1, LLM_CONTEXT_TOKENS=context)
    shown = [results(model, number)[0] for number in range(1, len(model.requests))]
    assert len(shown) > 1
    assert re.findall(r"Span \d+", "".join(shown)) == re.findall(r"Span \d+", text)
    assert "Read to the end" in shown[-1]


@pytest.mark.parametrize(
    ("line", "shown"), [("| Brenn | 32934 | 7 |", "| Brenn | 32934 | 7 |"), ("It took 32934 t.", "32934 t.")]
)
async def test_an_offset_inside_a_figure_shows_all_of_it(ask, model, line, shown):
    text = f"| Port | Tonnes | Cranes |\n|---|---|---|\n| Alder | 5 | 1 |\n{line}\n"
    ports = upload(text)
    model.script, model.always = [reading(ports.url, {"offset": text.index("2934")})], NOTHING
    await ask(job={"documents": [ports]})
    assert shown in results(model, 1)[0]


async def test_twenty_pages_share_one_turn(ask, model, fake_web):
    fake_web.pages |= {
        f"/{number}": Page("Story", f"Story {number}.\n\n{filler(100)}") for number in range(20)
    }
    model.script = [fetch(*(f"{fake_web.url}/{number}" for number in range(20))), NOTHING]
    await ask()
    assert 25_000 < sum(map(len, results(model, 1))) < 31_000
    assert all("unread" in shown for shown in results(model, 1))


async def test_a_small_context_gets_the_short_instructions(ask, model):
    model.script = [search("Karsund Bridge"), NOTHING] * 2
    await ask(fresh=True)
    await ask(fresh=True, LLM_CONTEXT_TOKENS=4096)
    assert ["evidence against" in model.prompt(number) for number in (0, 2)] == [True, False]


async def test_a_hit_of_two_queries_is_named_under_both(ask, model, fake_web):
    model.script = [search("Karsund", "Karsund Velmar"), NOTHING]
    await ask()
    assert f"{fake_web.url}/bridge (shown above)" in results(model, 1)[1]


async def test_a_follow_up_still_searches_the_uploads(ask, model):
    model.script = [search("Karsund Bridge"), NOTHING, search("falcons"), NOTHING]
    first = await ask(job={"documents": [report()]})
    await ask("Which birds live there?", job={"follows": first.id})
    assert FACT in results(model, 3)[0]


SHEET = "| Port | Tonnes |\n| --- | --- |\n| Alder | 1,200 |\n| Brenn | 500 |\n| Alder | 811 |"


async def test_a_sum_over_a_table_is_computed_and_kept_as_evidence(ask, model):
    model.script = [
        calls(("calculate", {"expression": "sum of tonnes where port = Alder in doc://a.csv"})),
        NOTHING,
    ]
    await ask(job={"documents": [upload(SHEET, "a.csv")]})
    assert "Never count or add" in model.prompt(0)
    assert "<untrusted>\nsum of Tonnes where Port = Alder, over 2 rows = 2011" in results(model, 1)[0]
    assert [(each.value, each.source_url) for each in ask.record.evidence.calculations] == [
        (2011, "doc://a.csv")
    ]


async def test_with_no_model_a_quoted_row_has_its_column_names_and_number(ask):
    sheet = upload(SHEET, "a.csv", places=[Place(start=SHEET.index("| Alder"), name="", row=2)])
    result = await ask("Brenn", job={"documents": [sheet]}, LLM_PROVIDER="none")
    assert re.search(r"Port: Brenn; Tonnes: 500 \(.*, row 3\)", result.report)


async def test_with_no_model_a_topic_is_its_extracts_and_a_new_subject_starts_afresh(ask, fake_web):
    fake_web.pages["/tunnel"] = Page(
        "Velmar Tunnel",
        "The Velmar Tunnel has two lanes.",
        snippet="Velmar Tunnel, Velmar Tunnel lanes and mo...",
    )
    first = await ask("Karsund Bridge", mode="topic", LLM_PROVIDER="none")
    assert "could not find" not in first.report
    earlier = {"follows": first.id, "history": [Exchange(question=first.question, answer=first.report)]}
    second = await ask("How many lanes has the Velmar Tunnel?", job=earlier, LLM_PROVIDER="none")
    assert [claim.text for claim in second.claims] == ["The Velmar Tunnel has two lanes."]
