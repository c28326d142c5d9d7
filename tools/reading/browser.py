"""Pages that need JavaScript, drawn by a Chromium that has no network of its own.

The browser is offline and can resolve no name or address. Each request that a page makes is handed to
`fetch`, which is the guarded fetcher, and answered from here.
"""

import asyncio
import os
import shutil
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from tools.errors import ToolError
from tools.limits import BROWSER_SECONDS, MAX_BYTES

if TYPE_CHECKING:
    from playwright.async_api import Browser, Route

_INSTALL = 'Install Chromium, and the browser extra with: pip install "groundwire[browser]".'
_ARGUMENTS = [
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--js-flags=--max-old-space-size=512",
]
_WANTED = ("document", "script", "stylesheet", "xhr", "fetch")
_MAX_REQUESTS = 100
_MAX_BROWSERS = 2
_SETTLE_MILLISECONDS = 8_000
# The markup as drawn, without what the styles hide or strike out.
_AS_SEEN = """() => {
  const unseen = [...document.body.querySelectorAll("*")].filter((element) => {
    const style = getComputedStyle(element);
    return style.display === "none" || style.textDecorationLine.includes("line-through");
  });
  unseen.filter((element) => element.type !== "application/ld+json").forEach((element) => element.remove());
  return document.documentElement.outerHTML;
}"""


@dataclass(frozen=True)
class Resource:
    url: str
    content_type: str
    body: bytes


# Gets an address, and whether the page itself is moving there. Raises ToolError.
Fetch = Callable[[str, bool], Awaitable[Resource]]


class Renderer:
    def __init__(self) -> None:
        self._places = asyncio.Semaphore(_MAX_BROWSERS)

    async def render(self, page: Resource, fetch: Fetch) -> Resource:
        """Each page gets a browser of its own, so that nothing passes from one to the next."""
        try:
            from playwright.async_api import Error, async_playwright
        except ImportError:
            raise ToolError("unavailable", f"The page needs JavaScript. {_INSTALL}") from None
        program = next(
            filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
        )
        # Chromium refuses to start its sandbox as root.
        is_root = sys.platform != "win32" and os.geteuid() == 0
        try:
            async with asyncio.timeout(BROWSER_SECONDS), self._places, async_playwright() as playwright:
                try:
                    browser = await playwright.chromium.launch(
                        executable_path=program, args=_ARGUMENTS, chromium_sandbox=not is_root
                    )
                except Error as error:
                    why = (
                        "Its sandbox is not allowed here."
                        if "sandbox" in error.message.lower() and not is_root
                        else _INSTALL
                    )
                    raise ToolError(
                        "unavailable", f"The page needs JavaScript, and Chromium did not start. {why}"
                    ) from error
                return await _Visit(page, fetch).drawn(browser)
        except TimeoutError:
            raise ToolError(
                "timeout", f"The page's scripts did not finish within {BROWSER_SECONDS} seconds."
            ) from None
        except Error as error:
            raise ToolError("unreadable", "The page's scripts failed in the browser.") from error


class _Visit:
    def __init__(self, page: Resource, fetch: Fetch) -> None:
        self._page, self._fetch = page, fetch
        self._url = ""
        self._failure: ToolError | None = None
        self._requests_left, self._bytes_left = _MAX_REQUESTS, MAX_BYTES

    async def drawn(self, browser: "Browser") -> Resource:
        from playwright.async_api import TimeoutError as StillBusyError

        context = await browser.new_context(offline=True, service_workers="block", accept_downloads=False)
        await context.route("**/*", self._answer)
        self._tab = await context.new_page()
        await self._tab.goto(self._page.url, wait_until="domcontentloaded")
        # A page that polls is never idle, and has usually been drawn all the same.
        with suppress(StillBusyError):
            await self._tab.wait_for_load_state("networkidle", timeout=_SETTLE_MILLISECONDS)
        if self._failure:
            raise self._failure
        markup = str(await self._tab.evaluate(_AS_SEEN))[:MAX_BYTES]
        await context.unroute_all(behavior="ignoreErrors")
        return Resource(self._url, "text/html; charset=utf-8", markup.encode(errors="replace"))

    async def _answer(self, route: "Route") -> None:
        from playwright.async_api import Error

        request = route.request
        with suppress(Error):
            is_page = request.is_navigation_request() and request.frame == self._tab.main_frame
            self._requests_left -= (is_wanted := request.method == "GET" and request.resource_type in _WANTED)
            if not is_wanted or min(self._requests_left, self._bytes_left) < 0:
                return await route.abort("aborted")
            try:
                got = self._page if is_page and not self._url else await self._fetch(request.url, is_page)
            except ToolError as error:
                if not is_page:
                    return await route.abort("aborted")
                # A move that is only aborted leaves the tab loading for ever.
                self._failure = error
                return await route.fulfill(body="", content_type="text/html")
            self._bytes_left -= len(got.body)
            # The address that the text is credited to is the one fetched, whatever a script claims.
            self._url = got.url if is_page else self._url
            await route.fulfill(body=got.body, content_type=got.content_type or "text/html")
        return None
