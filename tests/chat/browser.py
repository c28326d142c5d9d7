"""The chat as a person uses it, in Chromium."""

from playwright.async_api import expect

WAIT_MS = 60_000
# Chromium's own traffic is switched off, and no name but these can be resolved.
ARGUMENTS = [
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

    async def download(self, label):
        async with self.page.expect_download() as started:
            await self.view.get_by_role("link", name=f"Download {label}").last.click()
        file = await started.value
        return file.suggested_filename, (await file.path()).read_bytes()
