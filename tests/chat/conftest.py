from contextlib import AsyncExitStack
from urllib.parse import urlsplit

import pytest
import pytest_asyncio
from playwright.async_api import async_playwright

from tests.chat.browser import ARGUMENTS, WAIT_MS, Chat
from tests.chat.desk import Desk
from tests.servers.web import PAGES


@pytest.fixture(scope="session")
def shared_desk(tmp_path_factory):
    folder, no_model = tmp_path_factory.mktemp("chat"), tmp_path_factory.mktemp("nli")
    # Chainlit would take DATABASE_URL as an order to use its own storage.
    with Desk(
        folder, DATABASE_URL="postgresql://127.0.0.1:1/unrelated", GROUNDWIRE_NLI_MODEL=no_model
    ) as desk:
        yield desk


@pytest.fixture
def desk(shared_desk):
    shared_desk.reset()
    shared_desk.web.pages = dict(PAGES)
    yield shared_desk
    shared_desk.assert_no_faults()


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def playwright():
    async with async_playwright() as started:
        yield started


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def browser(playwright, chromium_path):
    async with await playwright.chromium.launch(executable_path=chromium_path, args=ARGUMENTS) as launched:
        yield launched


@pytest_asyncio.fixture(loop_scope="module")
async def visit(browser):
    """Open an address as a new visitor. No page may throw, or ask any server but its own for anything."""
    faults = []

    async def open_page(url, **options):
        context = await stack.enter_async_context(await browser.new_context(**options))
        context.set_default_timeout(WAIT_MS)
        own = urlsplit(url).netloc
        context.on("request", lambda asked: own in asked.url.split("/") or faults.append(asked.url))
        context.on("weberror", lambda thrown: faults.append(thrown.error.message))
        page = await context.new_page()
        await page.goto(url)
        return Chat(page)

    async with AsyncExitStack() as stack:
        yield open_page
    assert not faults
