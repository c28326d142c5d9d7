import asyncio
import json
import re

import pytest
from playwright.async_api import expect

from tests.chat.desk import LENGTH, new_question
from tests.servers.app import wait_until
from tests.servers.model import fetch, researcher, search, slow
from tests.servers.web import Page

pytestmark = pytest.mark.asyncio(loop_scope="module")

ARTICLE = "Queues on the Karsund Bridge\n\nDrivers waited an hour on the Karsund Bridge."


async def test_question_shows_steps_a_cited_answer_evidence_and_downloads(desk, visit):
    page, seen = f"{desk.web.url}/bridge", []
    answer = (
        f"{LENGTH} ([source]({page})). Building the Karsund Bridge cost 52 million euros ([source]({page}))."
    )

    async def once_the_notes_are_seen(_):
        while not seen:
            await asyncio.sleep(0.02)
        return answer

    desk.model.script = [
        search("Karsund Bridge"),
        fetch(page, f"{desk.web.url}/gone"),
        once_the_notes_are_seen,
    ]
    desk.model.always = answer
    chat = await visit(desk.url)
    await chat.send(new_question())
    await expect(chat.notes).to_contain_text(
        re.compile("Searching: Karsund Bridge.*Read 1 page, 1 failed", re.S)
    )
    await expect(chat.notes.locator("a")).to_have_count(0)
    seen.append(True)

    await expect(chat.replies.locator(".gw-count")).to_have_text(["1 flagged", "1 supported"])
    receipt = re.compile(re.escape(f"{page}#:~:text="))
    await expect(chat.claims.first.locator("a")).to_have_attribute("href", receipt)
    await expect(chat.claims.last.get_by_role("img")).to_have_accessible_name("Contradicted")
    await expect(chat.replies.locator(".gw-fault")).to_contain_text("52")
    await expect(chat.replies.locator(".gw-footer")).to_have_text(re.compile(r"deepseek.* · .* s · \$"))
    await chat.claims.last.click()
    await expect(chat.panel).to_contain_text("The text as it was read")
    await expect(chat.panel.locator("mark")).to_contain_text("cost 25 million euros")
    await expect(chat.panel).to_contain_text(re.compile("Karsund Bridge · .* · 2024-03-05"))
    await expect(chat.panel.get_by_role("link")).to_have_attribute("href", receipt)

    name, markdown = await chat.download("Markdown")
    assert re.fullmatch(r"how-long-is-the-karsund.*\.md", name) and b"[CONTRADICTED" in markdown
    assert (await chat.download("PDF"))[1].startswith(b"%PDF")
    assert "1,280" in str(json.loads((await chat.download("JSON bundle"))[1]))

    desk.web.queries = []
    desk.model.script = [f"The Karsund Bridge opened in 1994 ([source]({page}))."]
    await expect((await chat.ask("When did it open?")).locator(".gw-count")).to_have_text(["1 supported"])
    await expect(chat.panel).to_contain_text("Contradicted")
    assert "How long is the Karsund Bridge?" in desk.model.prompt() and not desk.web.queries


async def test_each_mode_is_picked_and_answered_at_phone_width(desk, visit):
    page = f"{desk.web.url}/bridge"
    cited = f"{LENGTH} ([source]({page}))."
    hindi = f"Karsund Bridge पर कतारें\n\nKarsund Bridge 1,280 मीटर लंबा है ([स्रोत]({page}))।"
    draft = f"{cited} The Karsund Bridge opened in 1949 ([source]({page}))."
    chat = await (await visit(desk.url, viewport={"width": 375, "height": 740})).ready()
    for label, text, script, expected in [
        ("Quick answer", new_question(), [fetch(page), f"SIMPLE_ANSWER\n{cited}"], LENGTH),
        ("Topic report", "Karsund", [cited, f"## Key Findings\n\n{cited}"], "Karsund: Research Report"),
        ("Research an article", ARTICLE, [fetch(page), cited], LENGTH),
        ("Write an article", f"{desk.web.url}/ferry", [fetch(page), cited, hindi], "1,280 मीटर लंबा है"),
        ("Check my draft", draft, [], "1 flagged"),
    ]:
        desk.model.script = script
        await chat.pick(label)
        reply = await chat.ask(text)
        await expect(reply).to_contain_text(expected)
        await expect(reply).not_to_contain_text("SIMPLE_ANSWER")
        await expect(chat.questions.last).to_contain_text(label)
        assert not desk.model.script, label
    await expect(reply.locator(".gw-claim").first).to_be_visible()
    widths = await chat.replies.evaluate_all(
        "all => all.map(one => one.getBoundingClientRect().x + one.scrollWidth)"
    )
    assert max(widths) <= 375


async def test_starter_runs_in_its_mode_and_settings_reach_the_run(desk, visit):
    chat = await (await visit(desk.url)).ready()
    await chat.page.locator("#chat-settings-open-modal").click()
    await chat.page.locator("#language").fill("fr")
    await chat.page.locator("#exclude_domains").fill("example.com, 127.0.0.1")
    await expect(chat.page.locator("#max_cost_usd")).to_have_value("")
    await chat.page.locator("#confirm").click()
    await chat.page.locator("#starters").get_by_role("button", name="Quick answer").click()
    await expect(chat.picker).to_have_text("Quick answer")
    await chat.page.get_by_role("button", name="India's repo rate").click()
    await expect(chat.replies).to_contain_text("could not find")
    assert "French" in desk.model.prompt(0) and "SIMPLE_ANSWER" in desk.model.prompt(0)

    await expect(chat.page).to_have_url(re.compile("/thread/"))
    await chat.page.reload()
    await expect(chat.picker).to_have_text("Quick answer")
    await chat.page.locator("#chat-settings-open-modal").click()
    await expect(chat.page.locator("#exclude_domains")).to_have_value("example.com, 127.0.0.1")


async def test_upload_is_searched_and_cited(desk, visit):
    claim = "The harbour board approved 17 new moorings"
    desk.model.script = [search("harbour moorings"), f"{claim} ([minutes.txt](doc://minutes.txt))."]
    chat = await visit(desk.url)
    await chat.attach("minutes.txt", f"\ufeff{claim} in March.\r\n".encode("utf-16-le"))
    reply = await chat.ask("How many moorings were approved?")
    await expect(reply).to_contain_text("1 supported")
    await chat.claims.click()
    await expect(chat.panel).to_contain_text("minutes.txt · your document")
    await expect(chat.questions).to_contain_text("Attached: minutes.txt")
    assert not list(desk.app.folder.glob("groundwire-*/.files/*/*"))


async def test_evidence_shows_snippets_and_disagreements(desk, visit):
    desk.web.pages["/guide"] = Page(
        "Travel guide", "The Karsund Bridge is 1,950 metres long. Cyclists may use it."
    )
    url = desk.web.url
    desk.model.script = [search("Velmar Tunnel"), fetch(f"{url}/bridge", f"{url}/guide")]
    desk.model.always = f"{LENGTH} ({url}/bridge). The Velmar Tunnel opened in 2008 ({url}/tunnel)."
    chat = await visit(desk.url)
    await chat.ask(new_question())
    await chat.claims.first.get_by_role("img", name="Sources differ").click()
    await chat.panel.get_by_role("button", name="Another source says 1,950").click()
    await expect(chat.panel).to_contain_text("Travel guide")
    await chat.claims.last.click()
    await expect(chat.panel).to_contain_text("search snippet, not the page itself")


async def test_markup_stays_text_and_formatting_survives(desk, visit):
    title = '<img src=x onerror="throw 1"> **Tolls** [x](javascript:1) `a`'
    text = "Tolls on the Karsund Bridge are $5 and $10 from 10:30 under rule a:b. पुल पर शुल्क लगता है।"
    desk.web.pages["/tolls"] = Page(title, text)
    page, image = f"{desk.web.url}/tolls", f"{desk.web.url}/pixel.png"
    desk.model.script = [fetch(page)]
    desk.model.always = (
        f"{text} ([source]({page}))\n\n![chart]({image}) <script>throw 2</script>\n\n"
        "| Vehicle | Toll |\n|---|---|\n| Car | $5 | kept |\n| Lorry |\n\nUse `key:value` there."
    )
    chat = await visit(desk.url)
    reply = await chat.ask(f"Tolls? ![q]({image}) <b>now</b>")
    for shown in ("$5 and $10 from 10:30 under rule a:b", "पुल पर शुल्क लगता है।", "key:value"):
        await expect(reply.locator(".gw-text")).to_contain_text(shown)
    await expect(reply.locator("table tr")).to_contain_text(["Vehicle", "kept", "Lorry"])
    await chat.claims.first.click()
    await expect(chat.panel.get_by_role("link")).to_have_text(title)
    await chat.notes.get_by_text("Research notes").click()
    await expect(chat.notes).to_contain_text("**Tolls** [x](javascript:1)")
    for place in (chat.questions, chat.history):
        await expect(place).to_contain_text("<b>now</b>")
    await expect(
        chat.page.locator(
            ":is(.message-content, .gw-desk, #gw-panel) :is(img, script, .katex, [href^=javascript])"
        )
    ).to_have_count(0)
    assert "/pixel.png" not in desk.web.fetched
    assert "https://" not in await (await chat.page.request.get(desk.url)).text()


async def test_stop_ends_the_run_and_the_chat_goes_on(desk, visit):
    desk.model.script = [slow(120, search("Karsund Bridge"))]
    chat = await visit(desk.url)
    await chat.send(new_question())
    await asyncio.to_thread(wait_until, lambda: desk.model.requests)
    await expect(chat.notes).to_contain_text(re.compile(r"Planning the research · \d+ s"))
    await chat.page.locator("#stop-button").click()
    await expect(chat.replies).to_contain_text("stopped before it finished")
    assert len(desk.model.requests) == 1
    await expect(await chat.ask(new_question())).to_contain_text(LENGTH)


async def test_history_survives_a_crash_and_is_private(desk, visit):
    first, second = new_question(), new_question()
    chat = await visit(desk.url)
    await chat.ask(first)
    desk.reset()
    desk.model.script = [slow(120, "never sent")]
    await chat.send(second)
    await asyncio.to_thread(wait_until, lambda: desk.model.requests)
    address = chat.page.url
    desk.model.always = researcher(
        desk.web.url, f"The Karsund Bridge opened in 1994 ({desk.web.url}/bridge)."
    )
    await asyncio.to_thread(desk.app.restart)

    await expect(chat.replies.last).to_contain_text("opened in 1994")

    await chat.page.goto(desk.url)
    await chat.history.get_by_text(first).click()
    await expect(chat.questions).to_contain_text([first, second])
    await expect(chat.replies.locator(".gw-text")).to_contain_text([LENGTH, "opened in 1994"])
    await expect(chat.notes).to_have_count(2)
    await expect(chat.questions.last).to_be_in_viewport()
    assert b"opened in 1994" in (await chat.download("HTML"))[1]

    stranger = await visit(address)
    await expect(stranger.page).to_have_url(f"{desk.url}/")
    await expect(stranger.history).to_have_text("No chats")
    await expect(stranger.page.locator("body")).not_to_contain_text("Karsund")
    await expect(await stranger.ask(new_question())).to_contain_text("opened in 1994")
