"""Asking back ends in order until one answers: pace, fall through, retry, rest."""

import asyncio
import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, field

import aiohttp

from tools.errors import ToolError
from tools.search.pacing import Pacer
from tools.search.source import Hit, Query, SearchError, Source

log = logging.getLogger(__name__)

RETRY_PAUSES = (0.5, 1.5)
_ATTEMPT_SECONDS = 8
# A second engine of the same back end is asked before "nothing there" is believed.
_EMPTY_ANSWERS = 2


@dataclass
class _Search:
    query: Query
    is_useful: Callable[[Hit], bool]
    deadline: float
    answered: bool = False
    errors: dict[Source, SearchError] = field(default_factory=dict)

    def may_ask(self, source: Source) -> bool:
        is_right_kind = source.news if self.query.news else source.web
        return is_right_kind and (source not in self.errors or self.errors[source].retry)


class Chain:
    def __init__(self, backends: list[list[Source]]) -> None:
        self._backends = backends
        self._pacers = {source: Pacer(source.seconds_between) for sources in backends for source in sources}

    async def search(self, query: Query, is_useful: Callable[[Hit], bool], seconds: float) -> list[Hit]:
        """Useful hits; none only if a source really answered. Raises ToolError if none did."""
        search = _Search(query, is_useful, time.monotonic() + seconds)
        for pause in (0, *RETRY_PAUSES):
            if time.monotonic() + pause >= search.deadline or not any(map(search.may_ask, self._pacers)):
                break
            await asyncio.sleep(pause)
            backends = self._awake(search)
            for position, sources in enumerate(backends):
                # A back end that hangs must leave time for those after it.
                share = (search.deadline - time.monotonic()) / (len(backends) - position)
                if hits := await self._ask_backend(sources, search, time.monotonic() + share):
                    return hits
            if search.answered:
                return []
        reasons = "; ".join(f"{source.name} {error}" for source, error in search.errors.items())
        raise ToolError("unavailable", f"Search is unavailable: {reasons or 'no engine is set up for it'}.")

    def _awake(self, search: _Search) -> list[list[Source]]:
        """The sources that are not resting or, if all are, the one that has rested longest."""
        usable = [list(filter(search.may_ask, sources)) for sources in self._backends]
        awake = [[source for source in sources if not self._pacers[source].is_resting] for sources in usable]
        if any(awake):
            return list(filter(None, awake))
        resting = [source for sources in usable for source in sources]
        return [[min(resting, key=lambda source: self._pacers[source].rests_until)]]

    async def _ask_backend(self, sources: list[Source], search: _Search, deadline: float) -> list[Hit]:
        waiting, empty = list(sources), 0
        while waiting and empty < _EMPTY_ANSWERS and time.monotonic() < deadline:
            # Searches made together spread over the engines instead of queueing for the first.
            source = min(waiting, key=lambda each: (self._pacers[each].is_resting, self._pacers[each].wait))
            waiting.remove(source)
            hits = await self._ask(source, search, deadline)
            if hits is not None:
                search.answered = True
                if useful := list(filter(search.is_useful, hits)):
                    return useful
                empty += 1
        return []

    async def _ask(self, source: Source, search: _Search, deadline: float) -> list[Hit] | None:
        pacer = self._pacers[source]
        if pacer.wait > 0.75 * (deadline - time.monotonic()):
            search.errors.setdefault(source, SearchError("has too many requests waiting"))
            return None
        was_resting = pacer.is_resting
        await pacer.take_turn()
        if pacer.is_resting and not was_resting and source.seconds_between:
            search.errors.setdefault(source, SearchError("is failing"))
            return None
        try:
            async with asyncio.timeout(min(_ATTEMPT_SECONDS, deadline - time.monotonic())):
                hits = await source.search(search.query)
        except Exception as error:
            # Only the error's type is logged: its text can hold a request's key.
            failure = search.errors[source] = explain(error)
            log.info("Search: %s %s (%s)", source.name, failure, type(error).__name__)
            pacer.failed(rest=failure.rest, retry_after=failure.retry_after)
            return None
        pacer.succeeded()
        return hits


def explain(error: Exception) -> SearchError:
    if isinstance(error, SearchError):
        return error
    if isinstance(error, TimeoutError):
        return SearchError("did not answer in time")
    if isinstance(error, aiohttp.ClientSSLError):
        return SearchError("has a certificate that this computer does not trust", is_unreached=True)
    if isinstance(error, aiohttp.ClientProxyConnectionError | aiohttp.ClientHttpProxyError):
        return SearchError("could not be reached through the proxy", is_unreached=True)
    if isinstance(error, aiohttp.ClientError | OSError):
        return SearchError("could not be reached", is_unreached=True)
    # A scraper whose page has changed, or a reply of another shape, can raise anything.
    return SearchError("sent a reply that could not be understood")
