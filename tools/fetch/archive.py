"""The Wayback Machine's last good capture of a dead link."""

import re
from contextlib import suppress
from datetime import date
from typing import Any

import aiohttp
from yarl import URL

from tools.errors import ToolError
from tools.fetch.guard import Guard, PrivateAddressError
from tools.scholar.service import Service
from tools.text.dates import parse_date

WAYBACK = "https://web.archive.org"
# Its index allows 30 requests a minute.
SECONDS_BETWEEN = 2.0
_PATIENCE = 20
_LAST_GOOD = {"fl": "timestamp", "filter": "statuscode:200", "limit": "-1", "fastLatest": "true"}


class Archive:
    def __init__(self, http: aiohttp.ClientSession) -> None:
        self._index = Service("The Wayback Machine", http, SECONDS_BETWEEN, connections=2)

    async def capture_of(self, url: str) -> str | None:
        """The address of the page as it was served, without the archive's own frame. Raises SearchError."""
        params = {"url": url, "output": "json", **_LAST_GOOD}
        stamp = await self._index.get_json(
            f"{WAYBACK}/cdx/search/cdx", _timestamp, params, patience=_PATIENCE
        )
        return f"{WAYBACK}/web/{stamp}id_/{url}" if stamp else None


async def may_be_shared(url: str) -> bool:
    """Whether an address may be told to a third party. A query string can hold a token."""
    address = URL(url)
    if "?" in url or ";" in address.raw_path or address.user or address.password:
        return False
    with suppress(PrivateAddressError):
        # Without the operator's ranges: a host that may be fetched is not thereby public.
        await Guard().check_host(address.raw_host or "")
        return True
    return False


def stay_in_archive(url: str) -> None:
    if not url.startswith(f"{WAYBACK}/web/"):
        raise ToolError("unreachable", "Its capture leads out of the archive.")


def capture_date(url: str, memento: str) -> date:
    """The archive may redirect to another capture than the one asked for, and its header says which."""
    stamp = url.removeprefix(f"{WAYBACK}/web/")[:8]
    if found := parse_date(memento) or parse_date(stamp):
        return found
    raise ToolError("unreachable", "Its capture has no date.")


def _timestamp(rows: Any) -> str | None:
    # The first row is a header.
    return rows[-1][0] if len(rows) > 1 and re.fullmatch(r"\d{14}", rows[-1][0]) else None
