import threading

import pytest
from playwright.async_api import expect

from tests.chat.desk import new_question
from tests.servers.judge import correct, honest_judge
from tests.servers.model import BREAK, Written, held
from tests.servers.story import Story

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def test_paragraphs_appear_then_settle_in_place_and_copy_waits_for_the_end(desk, visit):
    story, may_judge, may_go_on = Story(desk.web.url), threading.Event(), threading.Event()
    written = Written(f"{story.bridge}\n\n{story.wrong_tunnel}\n\n", may_go_on.is_set, story.ferry)
    desk.model.script = [story.read, written, correct(story.tunnel)]
    desk.model.judge = held(may_judge, honest_judge)
    chat = await visit(desk.url)
    await chat.send(new_question())
    waiting, settled = (chat.page.locator(f'[data-settled="{value}"]') for value in ("false", "true"))
    await expect(waiting).to_contain_text(["1,280 metres", "9,100 metres"])
    await expect(chat.notes).not_to_contain_text("Reading 3 pages")
    await expect(waiting.first).to_contain_text("Still being judged")
    await expect(waiting.first.locator(".gw-claim")).to_have_attribute("data-state", "waiting")

    may_judge.set()
    await expect(settled).to_contain_text(["1,280 metres", "2,560 metres"])
    await expect(chat.button("Download…")).to_have_count(0)

    await chat.page.reload()
    await expect(settled).to_have_count(2)

    may_go_on.set()
    await expect(chat.page.locator(".gw-count")).to_have_text(["3 supported"])
    await expect(chat.button("Download…")).to_be_visible()
    await expect(chat.replies).to_have_count(1)
    await expect(settled).to_have_count(0)


async def test_withdrawn_paragraphs_leave_the_screen(desk, visit):
    story, may_break = Story(desk.web.url), threading.Event()
    desk.model.script = [story.read, Written(f"{story.ferry}\n\n", may_break.is_set, BREAK), "NOT_FOUND"]
    chat = await visit(desk.url)
    await chat.send(new_question())
    await expect(chat.replies).to_contain_text("35 minutes")
    may_break.set()
    await expect(chat.replies).to_contain_text("could not find")
    await expect(chat.replies).not_to_contain_text("35 minutes")
