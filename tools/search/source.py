"""What every search back end is given, and what it gives back."""

import html
import json
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import date
from typing import Any

import aiohttp

from tools.dates import parse_date
from tools.quality import domain_of
from tools.reading.parsed import one_line
from tools.types import SourceFilter

_MAX_REPLY_BYTES = 5_000_000
_MAX_SITE_OPERATORS = 8
_TAG = re.compile(r"</?(?:a|b|strong|em|i|span|mark|br|p|font)\b[^<>]*>", re.IGNORECASE)
# Where most readers of a language live, for a tag that names no region.
_REGIONS = {
    **dict.fromkeys(["hi", "bn", "ta", "te", "mr", "gu", "kn", "ml", "pa", "or"], "IN"),
    **{"en": "US", "ja": "JP", "ko": "KR", "zh": "CN", "pt": "BR", "ar": "EG", "uk": "UA", "sv": "SE"},
    **{"da": "DK", "cs": "CZ", "el": "GR", "he": "IL", "vi": "VN", "ur": "PK", "fa": "IR"},
}
_LANGUAGE_TAG = re.compile(r"([a-z]{2,3})(?:[-_][a-z]{4})?(?:[-_]([a-z]{2}))?", re.IGNORECASE)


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
        tag = _LANGUAGE_TAG.fullmatch((self.filter.language or "").strip())
        if tag is None:
            return ("hi", "IN") if re.search("[\u0900-\u097f]", self.text) else ("en", "US")
        language = tag[1].lower()
        return language, (tag[2] or _REGIONS.get(language, language[:2])).upper()


@dataclass(frozen=True)
class Hit:
    url: str
    title: str
    snippet: str = ""
    published: date | None = None
    publisher: str = ""
    # The publisher's own address, when `url` is only a feed's link to it.
    home: str = ""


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
        self, message: str, *, rest: bool = False, retry: bool = True, retry_after: float = 0
    ) -> None:
        super().__init__(message)
        self.rest, self.retry, self.retry_after = rest, retry, retry_after


@dataclass(frozen=True)
class Source:
    """One service that is paced and rested by itself. A back end has one or several."""

    name: str
    search: Callable[[Query], Awaitable[list[Hit]]]
    seconds_between: float = 0
    web: bool = True
    news: bool = True


async def request(http: aiohttp.ClientSession, method: str, url: str, **options: Any) -> bytes:
    # Redirects are not followed, as they would carry a key to another host.
    async with http.request(method, url, allow_redirects=False, **options) as response:
        if response.status != 200:
            raise _status_error(response)
        body = bytearray()
        async for chunk in response.content.iter_any():
            body += chunk
            if len(body) > _MAX_REPLY_BYTES:
                raise SearchError("sent an oversized reply")
        return bytes(body)


async def request_json(http: aiohttp.ClientSession, method: str, url: str, **options: Any) -> Any:
    return json.loads(await request(http, method, url, **options))


def _status_error(response: aiohttp.ClientResponse) -> SearchError:
    status, wait = response.status, response.headers.get("Retry-After", "")
    if status == 429:
        return SearchError(
            "is throttling requests", retry_after=min(float(wait), 300) if wait.isdecimal() else 0
        )
    if status in (401, 402, 403, 432, 433):
        return SearchError(
            f"refused access (HTTP {status}); check its key, quota or settings", rest=True, retry=False
        )
    return SearchError(f"answered HTTP {status}", retry=status >= 500)
