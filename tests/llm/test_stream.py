import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.llm.stream import BrokenStream, StreamReader
from tests.servers.model import refusal, researcher

USAGE = {"prompt_tokens": 9, "completion_tokens": 4}


def event(finish_reason=None, **delta):
    return {"choices": [{"delta": delta, "finish_reason": finish_reason}]}


def sent(*chunks, end="\n"):
    return "".join(f"data: {json.dumps(chunk, ensure_ascii=False)}{end * 2}" for chunk in chunks).encode()


def read(*pieces):
    reader = StreamReader()
    for piece in pieces:
        reader.feed(piece)
    return reader.completion()


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.text("aक \n\r\u2028\x85:", max_size=5)), st.sampled_from(["\n", "\r\n"]), st.data())
def test_text_is_the_same_however_the_network_cuts_it(parts, end, data):
    chunks = [*(event(content=part) for part in parts), event("stop") | {"usage": USAGE}]
    whole = f": keep-alive{end}{end}".encode() + sent(*chunks, end=end)
    cuts = sorted(data.draw(st.lists(st.integers(0, len(whole)), max_size=8)))
    completion = read(*(whole[start:stop] for start, stop in zip([0, *cuts], [*cuts, None], strict=True)))
    assert (completion["choices"][0]["message"]["content"], completion["usage"]) == ("".join(parts), USAGE)


def test_stream_that_stops_anywhere_before_its_finish_is_broken():
    whole = sent(event(content="पुल"), event(content=" is long"), event("stop"))
    for length in range(len("data:"), len(whole.strip())):
        with pytest.raises(BrokenStream):
            read(whole[:length])


@pytest.mark.parametrize("indexes", [(0, 1), (0, 0), (None, None)])
def test_calls_are_told_apart_whatever_their_index(indexes):
    fragments = [
        {"index": index, **fragment}
        for name, index in zip("ab", indexes, strict=True)
        for fragment in (
            {"id": name, "function": {"name": "web_search", "arguments": '{"query": '}},
            {"function": {"arguments": f'"{name}"}}'}},
        )
    ]
    completion = read(sent(*(event(tool_calls=[each]) for each in fragments), event("tool_calls")))
    calls = completion["choices"][0]["message"]["tool_calls"]
    assert [json.loads(call["function"]["arguments"])["query"] for call in calls] == ["a", "b"]


def test_keep_alive_comments_are_not_the_model_speaking():
    reader = StreamReader()
    assert [reader.feed(each) for each in (b": keep-alive\n\n", b"\n", sent(event(content="A")))] == [0, 0, 1]


@pytest.mark.parametrize(
    ("field", "words"),
    [
        ("stream_options", "Unrecognized request argument supplied: stream_options"),
        ("stream", "Unsupported value: 'stream' does not support true with this model."),
    ],
)
async def test_model_that_refuses_to_stream_still_answers(ask, model, fake_web, field, words):
    model.always = lambda body: refusal(400, words) if field in body else researcher(fake_web.url)
    result = await ask()
    assert (result.status, result.warnings) == ("answered", [])
    assert [field in body for body in model.requests] == [True, False, False, False]
    assert "stream_options" not in model.requests[-1]
