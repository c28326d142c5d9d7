"""The desk in a browser: from an upload to the corrected file."""

import io
import re
import zipfile

import docx
import pytest
from playwright.async_api import expect

from evals.samples import drawn_pdf, put
from tests.chat.desk import LENGTH
from tests.servers.judge import correct

pytestmark = pytest.mark.asyncio(loop_scope="module")

PHONE = {"width": 390, "height": 800}
NOTES = f"{LENGTH}. The Karsund Bridge opened in 1994. The toll for a car is 4 euros. The deck has 96 lamps."


def word_file():
    draft, file = docx.Document(), io.BytesIO()
    paragraph = draft.add_paragraph(f"{LENGTH}. ")
    paragraph.add_run("The Karsund Bridge opened in 1949.").bold = True
    draft.add_paragraph("The toll for a car is 7 euros. The deck has 69 lamps.")
    draft.save(file)
    return file.getvalue()


def suggests_the_year(body):
    is_repair = "action" in body["messages"][0]["content"] and not body.get("tools")
    return correct("The Karsund Bridge opened in 1994.") if is_repair else "Done."


async def test_word_draft_is_checked_corrected_and_handed_back(desk, visit):
    desk.model.always = suggests_the_year
    chat = await visit(desk.url, permissions=["clipboard-read", "clipboard-write"])
    page, panel, tally = chat.page, chat.panel, chat.page.locator(".gw-count")
    await chat.pick("Check my draft")
    await chat.attach("story.docx", word_file())
    await chat.attach("notes.txt", NOTES.encode())
    await chat.ask("Please check the 2025 figures")
    await expect(chat.asides).to_contain_text("I took story.docx as the draft")
    await expect(tally).to_have_text(["3 flagged", "1 supported"])
    other = await page.context.new_page()
    await other.goto(page.url)
    await other.get_by_role("button", name="Review the flags").click()
    await other.get_by_role("button", name="Dismiss").click()
    await other.get_by_role("textbox", name="Why is this flag wrong?").fill("From another tab")

    await chat.button("Copy clean text").click()
    await expect(page.get_by_role("dialog")).to_contain_text("3")
    await chat.button("Go back").click()
    await page.keyboard.press("j")
    await expect(panel).to_contain_text("Flag 1 of 3")
    await expect(panel.locator("mark")).to_have_text("The Karsund Bridge opened in 1994.")
    await chat.button("Accept").click()
    await expect(tally).to_have_text(["2 flagged", "2 supported"])

    await other.keyboard.press("Enter")
    await expect(other.get_by_role("alert")).to_contain_text("changed in another tab")
    await expect(other.locator(".gw-text")).to_contain_text("opened in 1994")
    await expect(other.locator("#gw-panel textarea")).to_have_value("From another tab")
    await other.close()

    await page.keyboard.press("j")
    await chat.button("Edit").click()
    for wording, verdict in (
        ("The toll for a car is 5 euros.", "Contradicted"),
        ("The toll for a car is 4 euros.", "Supported"),
    ):
        await panel.get_by_role("textbox").fill(wording)
        await page.keyboard.press("Enter")
        await expect(panel).to_contain_text("Saved and checked")
        await expect(panel.locator(".gw-verdict")).to_have_text(verdict)
        await chat.button("Edit").click()
    await page.keyboard.press("Escape")
    await page.keyboard.press("j")
    await chat.button("Look again").click()
    await expect(panel).to_contain_text("Researched again")
    await chat.button("Dismiss").click()
    await page.keyboard.type("I counted them\n")
    await expect(panel.locator(".gw-verdict")).to_have_text("Dismissed by you")
    await page.reload()
    await expect(tally).to_have_text(["3 supported", "1 dismissed"])
    await chat.button("Copy clean text").click()
    await expect(chat.replies).to_contain_text("Copied.")
    copied = await page.evaluate("navigator.clipboard.readText()")
    assert "4 euros. The deck has 69 lamps." in copied and "doc://" not in copied
    await chat.claims.last.click()
    await chat.button("Undo").click()
    await expect(tally).to_have_text(["1 flagged", "3 supported"])

    _, tracked = await chat.saved_by(chat.button("Download story.docx with tracked changes"))
    with zipfile.ZipFile(io.BytesIO(tracked)) as parts:
        body, comments = (parts.read(f"word/{name}.xml").decode() for name in ("document", "comments"))
    assert re.search("<w:del .*1949.*<w:ins .*1994", body) and "96 lamps" in comments
    clean = docx.Document(io.BytesIO((await chat.download("Word", "Clean copy"))[1])).paragraphs
    assert "".join(run.text for run in clean[0].runs if run.bold) == "The Karsund Bridge opened in 1994."

    await chat.button("Share…").click()
    await chat.button("Create a link").click()
    address = await page.get_by_role("dialog").get_by_role("link").inner_text()
    stranger = await visit(address)
    await expect(stranger.page.locator("body")).to_contain_text("opened in 1994")
    await chat.button("Revoke").click()
    await expect(chat.button("Create a link")).to_be_visible()
    assert (await stranger.page.reload()).status == 404


async def test_phone_shows_the_wrong_cell_and_opens_uploads_at_their_row_and_page(desk, visit):
    header = ["Port", "Ships", "Cranes", "Tonnes", "Staff"]
    sheet = "\n".join([",".join(header), "Alder,31,4,8420,75", "Brenn,12,2,5160,40"])
    paper = drawn_pdf(
        [put("The board met in the spring.", 40, 100), put("The quay has 17 moorings.", 40, 600)]
    )
    table = f"| {' | '.join(header)} |\n{'|---' * 5}|\n| Brenn | 12 | 2 | 5610 | 40 |"
    desk.model.always = "Done."
    chat = await visit(desk.url, viewport=PHONE)
    await chat.pick("Check my draft")
    await chat.attach("a.bin", bytes(range(256)))
    await expect(await chat.ask("Please check this")).to_contain_text("a.bin could not be read")
    await expect(chat.page.locator("#chat-input")).to_have_value("Please check this")
    await chat.attach("ports.csv", sheet.encode())
    await chat.attach("quay.pdf", paper)
    await chat.ask(f"The quay has 17 moorings.\n\n{table}")

    wrong = chat.replies.locator("td", has=chat.page.locator(".gw-sign"))
    await expect(wrong).to_have_text("5610")
    await wrong.locator(".gw-claim").click()
    await expect(chat.panel.locator("th")).to_have_text(["Row", *header])
    await expect(chat.panel.locator("tr", has=chat.page.locator("mark"))).to_contain_text("5160")
    await expect(wrong).to_be_in_viewport(ratio=1)
    assert (await wrong.bounding_box())["y"] < (await chat.panel.bounding_box())["y"]
    await chat.page.keyboard.press("ArrowLeft")
    await expect(chat.panel.get_by_role("img")).to_have_accessible_name(re.compile("Page 2, .*17 moorings"))
    await chat.page.keyboard.press("Escape")
    await expect(chat.claims.first).to_be_focused()
