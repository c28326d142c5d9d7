import json

import pytest
from playwright.async_api import expect

from tests.servers.reporter import Reporter


@pytest.mark.asyncio(loop_scope="module")
async def test_plan_with_a_file_outlasts_a_reload_on_a_phone_and_it_is_paid_for_once(desk, visit):
    desk.model.always = reporter = Reporter(desk.web.url)
    chat = await (await visit(desk.url, viewport={"width": 390, "height": 800})).ready()
    page = chat.page
    await chat.pick("Deep report")
    await chat.attach("tolls.txt", b"Crossing the strait by the bridge costs 7 euros.")
    await chat.send("How can the strait be crossed, and at what price?")
    await expect(page.locator(".gw-plan")).to_be_visible()
    await page.wait_for_url("**/thread/*")

    await page.reload()
    await expect(page.get_by_label("Title of section 2")).to_have_value("Tunnel")
    await expect(chat.questions).to_contain_text("Attached: tolls.txt")
    await chat.button("Start the research").click()
    await expect(page.locator(".gw-desk")).to_contain_text("The Velmar Tunnel opened in 2008")
    assert reporter.asked.count("plan") == 1
    assert "costs 7 euros" in str(desk.model.requests[1])

    await page.reload()
    await expect(page.locator(".gw-desk")).to_be_visible()
    await expect(chat.questions).to_have_count(1)
    await expect(page.locator(".gw-plan")).to_have_count(0)

    redo = [{"title": "Bridge", "action": "keep"}, {"title": "Ferry", "action": "write"}]
    reporter.steps["plan"], reporter.asked = json.dumps({"sections": redo}), []
    reporter.sections["Ferry"] = ("/ferry", "The Ostby Ferry has crossed the strait since 1921 ({link}).")
    await chat.send("Redo the ferry")
    await expect(page.locator(".gw-plan")).to_be_visible()
    await page.reload()
    await expect(page.locator(".gw-desk")).to_be_attached()
    await expect(page.get_by_label("What to do with section 1")).to_be_in_viewport()
    await chat.button("Start the research").click()
    await expect(page.locator(".gw-desk").nth(1)).to_contain_text("since 1921")
    await expect(page.locator(".gw-desk").nth(1)).to_contain_text("opened in 1994")
    assert {place[0] for place in reporter.asked if isinstance(place, tuple)} == {"Ferry"}
