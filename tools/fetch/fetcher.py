"""Downloads: guarded, polite, and bounded in time and size."""

import asyncio
import contextlib
import re
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, field
from datetime import date

import aiohttp
from yarl import URL

from tools.config import WebConfig
from tools.errors import ToolError
from tools.fetch import failures
from tools.fetch.guard import Guard
from tools.fetch.network import proxy_for, session
from tools.limits import MAX_BYTES, MAX_URL_CHARS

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
# A download earns a second for each of these that arrives, up to the longest time.
_BYTES_A_SECOND = 50_000
_LONGEST_SECONDS = 120


@dataclass
class Download:
    url: str = ""
    content_type: str = ""
    body: bytearray = field(default_factory=bytearray)
    # How much of a page's time it used: what its size earned is not counted.
    seconds: float = 0
    # The Memento-Datetime header, by which an archive dates its capture.
    memento: str = ""
    archived_on: date | None = None


class _Clock:
    """Moves a download's deadline on while it makes steady progress."""

    def __init__(self, seconds: float) -> None:
        self._seconds, self._earned = seconds, 0.0
        self._now = asyncio.get_running_loop().time
        self._started = self._now()
        self.timeout = asyncio.timeout(seconds)

    @property
    def elapsed(self) -> float:
        return self._now() - self._started

    @property
    def used(self) -> float:
        return max(0.0, self.elapsed - self._earned)

    def arrived(self, size: int) -> None:
        self._earned += size / _BYTES_A_SECOND
        # Time that was earned cannot be spent on one long silence.
        allowed = self._seconds + min(self._earned, self.elapsed)
        if not self.timeout.expired():
            self.timeout.reschedule(self._started + min(allowed, max(self._seconds, _LONGEST_SECONDS)))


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


class Fetcher:
    def __init__(self, config: WebConfig, unguarded: aiohttp.ClientSession) -> None:
        self._config = config
        entries = {entry.strip().lower() for entry in config.fetch_allow}
        self._own_hosts = {entry for entry in entries if "/" not in entry}
        self._guard = Guard(entries - self._own_hosts)
        self._unguarded = unguarded
        self._direct = session(
            config, socket_factory=self._guard.socket, limit_per_host=_CONNECTIONS_PER_HOST
        )
        # It connects to the proxy alone, which usually has a private address itself.
        self._proxied = session(config, limit_per_host=_CONNECTIONS_PER_HOST)
        self._places = asyncio.Semaphore(_MAX_DOWNLOADS)
        self._held_bytes = 0

    async def close(self) -> None:
        await self._direct.close()
        await self._proxied.close()

    @contextlib.asynccontextmanager
    async def download(self, url: str, check: Callable[[str], None]) -> AsyncIterator[Download]:
        """`check` sees every address on the way before it is contacted, and raises to refuse it."""
        try:
            async with asyncio.timeout(_LINE_SECONDS):
                await self._places.acquire()
        except TimeoutError:
            raise ToolError("unavailable", "Too many pages are waiting to be read.") from None
        download, clock = Download(url), _Clock(self._config.fetch_seconds)
        try:
            try:
                async with clock.timeout:
                    await self._follow(check, download, clock)
            except TimeoutError:
                raise failures.too_slow(clock.elapsed, has_begun=bool(download.body)) from None
            except (aiohttp.ClientError, OSError, ValueError) as error:
                raise failures.of_connection(download.url, error) from error
            download.seconds = clock.used
            yield download
        finally:
            self._held_bytes -= len(download.body)
            self._places.release()

    def is_own_host(self, address: URL) -> bool:
        return f"{address.host_subcomponent}:{address.port}" in self._own_hosts

    async def _follow(self, check: Callable[[str], None], download: Download, clock: _Clock) -> None:
        # Some sites set a cookie and redirect to see whether it comes back. It lasts for this download.
        cookies = aiohttp.CookieJar(unsafe=True, quote_cookie=False)
        for _ in range(_MAX_REDIRECTS + 1):
            address = web_address(download.url)
            check(download.url)
            async with await self._get(address, cookies) as response:
                cookies.update_cookies_from_headers(response.headers.getall("Set-Cookie", ()), address)
                onward = response.headers.get("Location") if 300 <= response.status < 400 else None
                if not onward:
                    await self._receive(response, download, clock)
                    onward = _refresh_target(download.body)
            if not onward:
                download.content_type = response.headers.get("Content-Type", "")
                download.memento = response.headers.get("Memento-Datetime", "")
                return
            self._held_bytes -= len(download.body)
            download.body.clear()
            download.url = str(address.join(URL(onward)).with_fragment(None))
        raise ToolError("unreachable", "The site redirects without end.")

    async def _get(self, address: URL, cookies: aiohttp.CookieJar) -> aiohttp.ClientResponse:
        pairs = [f"{cookie.key}={cookie.coded_value}" for cookie in cookies.filter_cookies(address).values()]
        headers = {"Cookie": "; ".join(pairs)} if pairs else {}
        if self.is_own_host(address):
            return await self._unguarded.get(address, headers=headers, allow_redirects=False)
        if proxy := proxy_for(self._config, address):
            await self._guard.check_host(address.raw_host or "")
            return await self._proxied.get(address, headers=headers, allow_redirects=False, proxy=proxy)
        return await self._direct.get(address, headers=headers, allow_redirects=False)

    async def _receive(self, response: aiohttp.ClientResponse, download: Download, clock: _Clock) -> None:
        if failure := failures.of_reply(download.url, response, has_contact=bool(self._config.contact)):
            raise failure
        too_large = ToolError("too_large", f"The page is over the limit of {MAX_BYTES // 10**6} MB.")
        if (response.content_length or 0) > MAX_BYTES:
            raise too_large
        async for chunk in response.content.iter_chunked(1 << 18):
            download.body += chunk
            self._held_bytes += len(chunk)
            clock.arrived(len(chunk))
            if len(download.body) > MAX_BYTES:
                raise too_large
            if self._held_bytes > _MAX_HELD_BYTES and len(download.body) > 1_000_000:
                raise ToolError("unavailable", "Too many large files are being read at once.")
            # Compressed data is ready at once, chunk after chunk, and would keep the loop to itself.
            await asyncio.sleep(0)


def _refresh_target(body: bytearray) -> str | None:
    """Where a page points that is nothing but a redirect."""
    found = _REFRESH.search(body) if len(body) < 2_000 and b"<noscript" not in body else None
    return found[1].decode(errors="replace").replace("&amp;", "&") if found else None
