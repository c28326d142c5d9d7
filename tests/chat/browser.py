"""The chat as a person uses it, in Chromium."""

from playwright.async_api import expect

WAIT_MS = 60_000
# Chromium's own traffic is switched off, and no name but these can be resolved.
ARGUMENTS = [
    # Without a graphics card, Chromium would imitate one at great cost.
    "--disable-gpu",
    # Each new visitor's window would load these pages of Chromium's own, at a second's cost.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI,InitialWebUI,"
    # This list replaces Playwright's, so it repeats what the tests need of that.
    "HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,PaintHolding,DestroyProfileOnBrowserClose",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP desk.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]

expect.set_options(timeout=WAIT_MS)


class Chat:
    """`view` is the page, or the frame that the chat is in."""

    def __init__(self, page, view=None):
        self.page, self.view = page, view or page
        self.replies = self.view.locator('[data-step-type="assistant_message"]')
        self.questions = self.view.locator('[data-step-type="user_message"]')
        self.notes = self.view.locator('[data-step-type="tool"]')
        self.asides = self.view.locator('[data-step-type="system_message"]')
        self.claims, self.panel = self.view.locator(".gw-claim"), self.view.locator("#gw-panel")
        self.history = self.view.locator("#thread-history")
        self.picker = self.view.locator("#mode-picker-trigger-mode")

    async def ready(self):
        await expect(self.picker).to_be_enabled()
        return self

    async def pick(self, label):
        await self.picker.click()
        await self.view.get_by_role("option", name=label).click()

    async def attach(self, name, content):
        await self.ready()
        async with self.page.expect_response(lambda reply: "/project/file" in reply.url):
            file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
            await self.view.locator("#upload-button-input").set_input_files(file)

    async def send(self, text):
        await self.ready()
        await self.view.locator("#chat-input").fill(text)
        await self.view.locator("#chat-submit").click()

    async def ask(self, text):
        """The reply, once the chat is free again."""
        before = await self.replies.count()
        await self.send(text)
        await expect(self.replies).to_have_count(before + 1)
        await self.ready()
        return self.replies.nth(before)

    def button(self, name):
        return self.view.get_by_role("button", name=name, exact=True).last

    async def download(self, label, view="With the evidence"):
        await self.button("Download…").click()
        await self.view.get_by_role("radio", name=view).check()
        saved = await self.saved_by(
            self.view.get_by_role("dialog").get_by_role("button", name=f"Download {label}")
        )
        await self.page.keyboard.press("Escape")
        return saved

    async def saved_by(self, button):
        async with self.page.expect_download() as started:
            await button.click()
        file = await started.value
        return file.suggested_filename, (await file.path()).read_bytes()
