import threading

import pytest
from playwright.async_api import expect

from tests.servers.model import held, search
from tests.servers.reporter import Reporter

TABLE = """| Crossing | Long |
|---|---|
| Karsund Bridge | 1,280 metres ({bridge}) |
| Velmar Tunnel | 2,560 metres ({tunnel}) |"""


@pytest.mark.asyncio(loop_scope="module")
async def test_plan_is_edited_a_section_is_read_early_and_stop_keeps_it_with_its_chart(desk, visit):
    desk.model.always = reporter = Reporter(desk.web.url)
    release = threading.Event()
    table = TABLE.format(bridge=reporter.link("/bridge"), tunnel=reporter.link("/tunnel"))
    reporter.steps["plan"] = reporter.usual("plan")
    reporter.sections["Lengths"] = ("/bridge", table)
    reporter.steps["Lengths", 0] = search("bridge", "tunnel")
    reporter.steps["Ferry", 2] = held(release, "NOT_FOUND")
    chat = await (await visit(desk.url)).ready()
    page = chat.page
    await chat.pick("Deep report")
    await chat.send("How can the strait be crossed?")
    await expect(page.get_by_text("It will cost at most $2.00.")).to_be_visible()
    assert reporter.asked == ["plan"]
    await page.get_by_label("Which strait?").fill("The Ostby one")
    await page.get_by_label("Title of section 1").fill("Lengths")
    await chat.button("Remove section 2").click()
    await chat.button("Move up section 2").click()
    await chat.button("Start the research").click()

    await page.locator(".gw-sections summary", has_text="2. Lengths").click()
    await expect(page.locator(".gw-sections details")).to_contain_text("2,560 metres")
    await expect(page.locator(".gw-sections > p")).to_have_text("1. FerryResearching")
    assert "Which strait? The Ostby one" in desk.model.prompt()
    await page.locator("#stop-button").click()
    await expect(page.locator(".gw-desk")).to_contain_text("Not finished: “Ferry”")
    release.set()
    await expect(page.locator(".gw-chart i")).to_have_count(2)
    await expect(page.locator(".gw-plan, .gw-sections")).to_have_count(0)
    name, content = await chat.saved_by(page.get_by_role("link", name="CSV"))
    assert name.endswith(".csv")
    assert f'Velmar Tunnel,"2,560 metres",{desk.web.url}/tunnel,Supported' in content.decode()
