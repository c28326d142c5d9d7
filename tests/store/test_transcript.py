import json

from agent.store.runs import RunStore
from tests.servers.app import groundwire
from tests.servers.model import KEY, researcher


async def test_transcript_holds_each_request_once_for_the_owner_alone_and_no_key(
    ask, model, fake_web, database
):
    model.always, store = researcher(fake_web.url), RunStore(database)
    result = await ask(context=f"My key is {KEY}.", job={"owner": "one"})
    transcript, request = await store.transcript(result.id, "one"), []
    for call, sent in zip(transcript.calls, model.requests + model.judge_requests, strict=True):
        request = request[: call.repeated] + [message.text for message in call.messages]
        assert request == [message["content"].replace(KEY, "[hidden]") for message in sent["messages"]]
    assert [len(call.messages) for call in transcript.calls] == [2, 2, 2, 2]
    assert await store.transcript(result.id, "another") is None
    await store.delete(result.id, "one")
    assert await store.transcript(result.id, None) is None


async def test_answer_from_the_cache_does_not_bring_the_first_askers_transcript(
    ask, model, fake_web, database
):
    model.always = researcher(fake_web.url)
    await ask(job={"owner": "one"})
    again = await ask(job={"owner": "another"})
    assert again.cached_at and (await RunStore(database).transcript(again.id, "another")).calls == []


async def test_show_prints_the_transcript(ask, model, fake_web, env, tmp_path):
    model.always = researcher(fake_web.url)
    command = ("show", (await ask()).id[:8], "--transcript")
    text = groundwire(*command, env=env, cwd=tmp_path).stdout
    assert all(part in text for part in ("=== Call 3", "> web_search", "42,000 vehicles", "How long is"))
    assert len(json.loads(groundwire(*command, "--json", env=env, cwd=tmp_path).stdout)["calls"]) == 4
