"""Downloads: guarded, polite, and bounded in time and size."""

import asyncio
import contextlib
import re
import time
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, field

import aiohttp
from yarl import URL

from tools.config import WebConfig
from tools.errors import ToolError
from tools.guard import PrivateAddressError, public_socket
from tools.limits import MAX_BYTES, MAX_URL_CHARS

USER_AGENT = "Mozilla/5.0 (compatible; Groundwire/0.1; research assistant acting for a user)"

_HEADERS = {"User-Agent": USER_AGENT, "Accept": "text/html,application/pdf,text/*;q=0.9,*/*;q=0.5"}
_CONNECTIONS_PER_HOST = 4
_MAX_REDIRECTS = 8
# Bodies are held until they are parsed; these two bound the memory that takes.
_MAX_DOWNLOADS = 256
_MAX_HELD_BYTES = 300_000_000
_LINE_SECONDS = 120
_REFRESH = re.compile(
    rb"""<meta\s+http-equiv=["']?refresh["']?\s+content=["']?[0-3]\s*;\s*url=['"]?([^"'>\s]+)""",
    re.IGNORECASE,
)
_STATUS_HINTS = {
    401: "it needs a login",
    402: "it needs a subscription",
    403: "it does not let programs read this page",
    404: "there is no such page",
    410: "the page is gone",
    429: "it is limiting requests",
}


@dataclass
class Download:
    url: str = ""
    content_type: str = ""
    body: bytearray = field(default_factory=bytearray)
    seconds: float = 0


def web_address(url: str) -> URL:
    if len(url) > MAX_URL_CHARS:
        raise ToolError("invalid", f"The address is over the limit of {MAX_URL_CHARS:,} characters.")
    try:
        address = URL(url).with_fragment(None)
        is_valid = address.scheme in ("http", "https") and address.host and address.port and url.isprintable()
    except ValueError:
        is_valid = False
    if not is_valid:
        raise ToolError("invalid", "This is not a web address: only http:// and https:// can be read.")
    if address.user or address.password:
        raise ToolError("invalid", "An address with a user name or password is not read.")
    return address


def new_session(connector: aiohttp.TCPConnector) -> aiohttp.ClientSession:
    """No cookies, as runs of different people share it, and no timeouts but the caller's total one."""
    return aiohttp.ClientSession(
        connector=connector,
        headers=_HEADERS,
        cookie_jar=aiohttp.DummyCookieJar(),
        timeout=aiohttp.ClientTimeout(),
        max_field_size=65_536,
    )


class Fetcher:
    def __init__(self, config: WebConfig, unguarded: aiohttp.ClientSession) -> None:
        self._seconds = config.fetch_seconds
        self._allowed = {entry.strip().lower() for entry in config.fetch_allow}
        self._unguarded = unguarded
        self._guarded = new_session(
            aiohttp.TCPConnector(socket_factory=public_socket, limit=0, limit_per_host=_CONNECTIONS_PER_HOST)
        )
        self._places = asyncio.Semaphore(_MAX_DOWNLOADS)
        self._held_bytes = 0

    async def close(self) -> None:
        await self._guarded.close()

    @contextlib.asynccontextmanager
    async def download(self, url: str, check: Callable[[str], None]) -> AsyncIterator[Download]:
        """`check` sees every address on the way before it is contacted, and raises to refuse it."""
        try:
            async with asyncio.timeout(_LINE_SECONDS):
                await self._places.acquire()
        except TimeoutError:
            raise ToolError("unavailable", "Too many pages are waiting to be read.") from None
        download, started = Download(), time.monotonic()
        try:
            try:
                async with asyncio.timeout(self._seconds):
                    await self._follow(url, check, download)
            except (aiohttp.ClientError, OSError, ValueError) as error:
                raise self._explain(error) from error
            download.seconds = time.monotonic() - started
            yield download
        finally:
            self._held_bytes -= len(download.body)
            self._places.release()

    async def _follow(self, url: str, check: Callable[[str], None], download: Download) -> None:
        for _ in range(_MAX_REDIRECTS + 1):
            address = web_address(url)
            check(url)
            is_allowed = f"{address.host_subcomponent}:{address.port}" in self._allowed
            session = self._unguarded if is_allowed else self._guarded
            async with session.get(address, allow_redirects=False) as response:
                onward = response.headers.get("Location") if 300 <= response.status < 400 else None
                if not onward:
                    await self._receive(response, download)
                    onward = _refresh_target(download.body)
            if not onward:
                download.url, download.content_type = url, response.headers.get("Content-Type", "")
                return
            self._held_bytes -= len(download.body)
            download.body.clear()
            url = str(address.join(URL(onward)).with_fragment(None))
        raise ToolError("unreachable", "The site redirects without end.")

    async def _receive(self, response: aiohttp.ClientResponse, download: Download) -> None:
        if response.status >= 300:
            hint = _STATUS_HINTS.get(response.status, "the page could not be served")
            raise ToolError("unreachable", f"The site answered HTTP {response.status}: {hint}.")
        if response.content_type.startswith(("image/", "audio/", "video/", "font/")):
            raise ToolError("unreadable", "This is an image, a sound or a video, with no text to read.")
        too_large = ToolError("too_large", f"The page is over the limit of {MAX_BYTES // 10**6} MB.")
        if (response.content_length or 0) > MAX_BYTES:
            raise too_large
        async for chunk in response.content.iter_chunked(1 << 18):
            download.body += chunk
            self._held_bytes += len(chunk)
            if len(download.body) > MAX_BYTES:
                raise too_large
            if self._held_bytes > _MAX_HELD_BYTES and len(download.body) > 1_000_000:
                raise ToolError("unavailable", "Too many large files are being read at once.")
            # Compressed data is ready at once, chunk after chunk, and would keep the loop to itself.
            await asyncio.sleep(0)

    def _explain(self, error: Exception) -> ToolError:
        if isinstance(error, TimeoutError):
            return ToolError("timeout", f"The page did not arrive within {self._seconds:g} seconds.")
        if isinstance(getattr(error, "os_error", None), PrivateAddressError):
            return ToolError("refused", "The address is private or internal, and is not fetched.")
        if isinstance(error, aiohttp.ClientConnectorDNSError):
            return ToolError("unreachable", "The site's name could not be found.")
        if isinstance(error, aiohttp.ClientSSLError):
            return ToolError("unreachable", "The site's secure connection could not be verified.")
        if isinstance(error, ValueError):
            return ToolError("invalid", "The address, or one that it redirects to, is not valid.")
        return ToolError("unreachable", "The connection to the site failed or was cut off.")


def _refresh_target(body: bytearray) -> str | None:
    """Where a page points that is nothing but a redirect."""
    found = _REFRESH.search(body) if len(body) < 2_000 and b"<noscript" not in body else None
    return found[1].decode(errors="replace").replace("&amp;", "&") if found else None
