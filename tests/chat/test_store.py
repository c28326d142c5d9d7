from datetime import UTC, datetime, timedelta
from functools import partial

import pytest

from agent.schema.evidence import Evidence
from agent.schema.request import Options
from agent.schema.result import Result
from agent.settings import load_settings
from agent.store.chats import ChatStore, Turn
from agent.store.database import Database
from agent.store.pruning import prune
from agent.store.runs import Record, RunStore


@pytest.fixture(params=["sqlite", "postgresql"])
async def chats(request, tmp_path):
    url = request.getfixturevalue("postgres").new_database() if request.param == "postgresql" else ""
    database = Database(load_settings({"GROUNDWIRE_DATA_DIR": str(tmp_path), "GROUNDWIRE_DATABASE_URL": url}))
    yield ChatStore(database)
    await database.close()


def turn(run_id, days_old=0):
    made = datetime.now(UTC) - timedelta(days=days_old)
    options = Options(recency="week", exclude_domains=["example.com"])
    return Turn(run_id=run_id, created_at=made, mode="ask", typed="पुल's?", files=("a.txt",), options=options)


async def names(chats, owner="one", limit=10, **filters):
    return [chat.name for chat in await chats.newest(owner, limit, **filters)]


async def test_turns_come_back_in_order_and_only_to_their_owner(chats):
    turns = [turn("a"), turn("b")]
    for each in turns:
        assert await chats.add_turn("chat", "one", each.run_id, each)
    assert not await chats.add_turn("chat", "other", "theirs", turn("c"))
    assert (await chats.turns("chat", "one"), await chats.turns("chat", "other")) == (turns, [])
    assert (await names(chats), await names(chats, "other")) == (["a"], [])


async def test_chats_are_paged_by_last_use_and_searched_literally(chats):
    for chat_id, name in [("x", "100% Tolls"), ("y", "पुल"), ("z", "Ferry")]:
        await chats.add_turn(chat_id, "one", name, turn(chat_id))
    await chats.add_turn("x", "one", "unused", turn("again"))
    await chats.rename("z", "It's a ferry")
    assert await names(chats, limit=2) == ["100% Tolls", "It's a ferry"]
    assert await names(chats, before=(await chats.get("z")).updated_at) == ["पुल"]
    assert await names(chats, holding="%") == await names(chats, holding="tolls") == ["100% Tolls"]
    assert await names(chats, holding="पुल") == ["पुल"]


async def test_search_finds_every_chat_by_the_start_of_its_words(chats):
    for number, run_id in enumerate(["old", "older", *"abcde"]):
        asked = turn(run_id)
        await chats.add_turn(f"chat {min(number, 2)}", "one", "Power", asked)
        fields = {"mode": "ask", "question": "Why?", "provider": "none", "status": "answered"}
        result = Result(id=run_id, created_at=asked.created_at, report="Photovoltaic panels", **fields)
        await RunStore(chats.database).finish(Record(result=result, evidence=Evidence()), "one")
    for words in ("photovolt", "photovoltai", "the PHOTOVOLTAIC panel"):
        assert len(await names(chats, limit=3, holding=words)) == 3, words
    assert (
        await names(chats, holding="photovolt ferry") == await names(chats, "other", holding="panels") == []
    )


async def test_settings_are_their_owners(chats):
    for provider in ("deepseek", "none"):
        await chats.keep_settings("one", {"provider": provider})
    assert (await chats.settings("one"), await chats.settings("other")) == ({"provider": "none"}, None)


async def test_refused_first_turn_leaves_no_chat(chats):
    first, second = turn("a"), turn("b")
    for each in (first, second):
        await chats.add_turn("chat", "one", "name", each)
    await chats.take_back("chat", second)
    assert await chats.turns("chat", "one") == [first]
    await chats.take_back("chat", first)
    assert await chats.get("chat") is None


async def test_deleted_chat_leaves_no_turns(chats):
    await chats.add_turn("chat", "one", "name", turn("a"))
    await chats.delete("chat")
    await chats.add_turn("chat", "other", "name", later := turn("b"))
    assert await chats.turns("chat", "other") == [later]


async def test_old_chats_and_turns_are_pruned_unless_kept_for_ever(chats):
    await chats.add_turn("old", "one", "old", turn("a", 40))
    await chats.add_turn("used", "one", "used", turn("b", 40))
    await chats.add_turn("used", "one", "used", recent := turn("c"))
    await chats.database.write(partial(prune, keep_days=0))
    assert await names(chats) == ["used", "old"]
    await chats.database.write(partial(prune, keep_days=30))
    assert (await names(chats), await chats.turns("used", "one")) == (["used"], [recent])
