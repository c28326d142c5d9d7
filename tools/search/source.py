"""What every search back end is given, and what it gives back."""

import html
import json
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import date
from typing import Any

import aiohttp
from yarl import URL

from tools.reading.parsed import one_line
from tools.search.locales import locale_of
from tools.search.quality import domain_of
from tools.text.dates import parse_date
from tools.types import Paper, SourceFilter

_MAX_REPLY_BYTES = 5_000_000
_ERROR_BYTES = 2_000
_MAX_SITE_OPERATORS = 8
_TAG = re.compile(r"</?(?:a|b|strong|em|i|span|mark|br|p|font)\b[^<>]*>", re.IGNORECASE)


@dataclass(frozen=True)
class Query:
    text: str
    filter: SourceFilter
    news: bool = False

    @property
    def with_sites(self) -> str:
        """The text, with the allowed domains as operators. Only a hint: the results are filtered again."""
        sites = [f"site:{domain}" for entry in self.filter.include_domains if (domain := domain_of(entry))]
        if not sites or len(sites) > _MAX_SITE_OPERATORS or "site:" in self.text:
            return self.text
        return f"{self.text} {sites[0]}" if len(sites) == 1 else f"{self.text} ({' OR '.join(sites)})"

    @property
    def locale(self) -> tuple[str, str]:
        """Language and region, such as ("hi", "IN")."""
        return locale_of(self.filter.language, self.text)


@dataclass(frozen=True)
class Hit:
    url: str
    title: str
    snippet: str = ""
    published: date | None = None
    publisher: str = ""
    # The publisher's own address, when `url` is only a feed's link to it.
    home: str = ""
    paper: Paper | None = None


def make_hit(
    url: object, title: object, snippet: object, published: object = "", publisher: object = ""
) -> Hit:
    """A hit from an engine's fields, which may be null or hold markup."""
    when = parse_date(str(published or ""))
    return Hit(
        str(url or "").strip().replace(" ", "%20"),
        _text(title)[:300],
        _text(snippet)[:1500],
        when,
        _text(publisher)[:100],
    )


def _text(value: object) -> str:
    return one_line(html.unescape(_TAG.sub("", str(value or "")[:5000])))


class SearchError(Exception):
    """A source did not answer. The message finishes a sentence that starts with the source's name."""

    def __init__(
        self,
        message: str,
        *,
        rest: bool = False,
        retry: bool = True,
        retry_after: float = 0,
        is_unreached: bool = False,
    ) -> None:
        super().__init__(message)
        self.rest, self.retry, self.retry_after = rest, retry, retry_after
        # Of the reply, if there was one.
        self.status, self.location = 0, ""
        # The fault lies on the way to the service, and not with it.
        self.is_unreached = is_unreached


@dataclass(frozen=True)
class Source:
    """One service that is paced and rested by itself. A back end has one or several."""

    name: str
    search: Callable[[Query], Awaitable[list[Hit]]]
    seconds_between: float = 0
    web: bool = True
    news: bool = True


async def request(http: aiohttp.ClientSession, method: str, url: str | URL, **options: Any) -> bytes:
    # Redirects are not followed, as they would carry a key to another host.
    async with http.request(method, url, allow_redirects=False, **options) as response:
        if response.status != 200:
            error = _status_error(response, await response.content.read(_ERROR_BYTES))
            error.status, error.location = response.status, response.headers.get("Location", "")
            raise error
        body = bytearray()
        async for chunk in response.content.iter_any():
            body += chunk
            if len(body) > _MAX_REPLY_BYTES:
                raise SearchError("sent an oversized reply")
        return bytes(body)


async def request_json(http: aiohttp.ClientSession, method: str, url: str, **options: Any) -> Any:
    return json.loads(await request(http, method, url, **options))


def _status_error(response: aiohttp.ClientResponse, body: bytes) -> SearchError:
    status, wait = response.status, response.headers.get("Retry-After", "")
    if status == 429:
        return SearchError(
            "is throttling requests", retry_after=min(float(wait), 300) if wait.isdecimal() else 0
        )
    # Brave rejects a key with the status that it also gives to a bad parameter.
    if status in (401, 402, 403, 432, 433) or (status == 422 and b"SUBSCRIPTION_TOKEN" in body):
        return SearchError(
            f"refused access (HTTP {status}); check its key, quota or settings", rest=True, retry=False
        )
    return SearchError(f"answered HTTP {status}", retry=status >= 500)
