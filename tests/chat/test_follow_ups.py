"""What a follow-up carries over obeys the new request."""

import pytest

from tests.chat.desk import Person, new_question
from tests.servers.model import search

NOTHING = "NOT_FOUND"


def shown_first(desk):
    """The sources that open the follow-up, apart from the conversation before it."""
    return desk.model.requests[0]["messages"][-1]["content"]


async def follow_up(desk, tab, question, **fields):
    desk.reset()
    desk.model.script, desk.model.always = [search("zzzz")], NOTHING
    await tab.ask(question, **fields)


@pytest.mark.parametrize(
    ("panel", "is_carried"),
    [
        ({"exclude_domains": "example.org"}, True),
        ({"exclude_domains": "127.0.0.1"}, False),
        ({"include_domains": "example.org"}, False),
        ({"recency": "week"}, False),
        ({"fresh": True}, False),
    ],
)
async def test_pages_obey_the_new_settings_and_uploads_stay(desk, panel, is_carried):
    async with Person(desk.url).tab() as tab:
        await tab.ask(new_question(), files=[("notes.txt", b"The Karsund Bridge has 17 lamps.")])
        await tab.set(**panel)
        await follow_up(desk, tab, "And how many lamps has the Karsund Bridge?")
    assert ("1,280" in shown_first(desk), "17 lamps" in shown_first(desk)) == (is_carried, True)


async def test_new_file_replaces_the_old_one_of_its_name(desk):
    async with Person(desk.url).tab() as tab:
        await tab.ask(new_question(), files=[("sales 2025.csv", b"region,sales\nNorth,4100")])
        await follow_up(
            desk, tab, "Sales in the North?", files=[("sales 2025.csv", b"region,sales\nNorth,5200")]
        )
    assert ("5200" in shown_first(desk), "4100" in shown_first(desk)) == (True, False)
