"""Reading some bytes through: a parse, then OCR or a browser if the parse asks for one."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from tools.errors import ToolError
from tools.limits import FILE_SECONDS, OCR_SECONDS
from tools.reading.browser import Fetch, Renderer, Resource
from tools.reading.parsed import Recognised
from tools.reading.pool import PARSERS
from tools.reading.signatures import signature_of
from tools.reading.walls import NEEDS_SCRIPTS

# Pages being recognised at once, in the whole process, so that scans leave workers for other pages.
_MAX_SCANS = 2
# Text of this size is a data file, and gets a file's time.
_LARGE_BYTES = 2_000_000
_BROWSER_IS_OFF = f"{NEEDS_SCRIPTS} Such pages are read with GROUNDWIRE_BROWSER=true and the browser extra."


@dataclass(frozen=True)
class OcrOptions:
    seconds: float = OCR_SECONDS
    # Told how many pages are done, and how many there are.
    progress: Callable[[int, int], Awaitable[None]] | None = None


class Stages:
    def __init__(self, *, browser: bool) -> None:
        self._renderer = Renderer() if browser else None
        self._scans = asyncio.Semaphore(_MAX_SCANS)

    async def parse(
        self, data: bytes | bytearray, seconds: float, ocr: OcrOptions, **job: Any
    ) -> dict[str, Any]:
        """The fields of a `Parsed`. `seconds` is the time for a web page."""
        if signature_of(data) or (len(data) > _LARGE_BYTES and "html" not in job.get("content_type", "")):
            seconds = FILE_SECONDS
        try:
            parsed = await PARSERS.parse(data, seconds, **job)
        except ToolError as error:
            if error.message != NEEDS_SCRIPTS:
                raise
            if self._renderer is None:
                raise ToolError(error.cause, _BROWSER_IS_OFF) from None
            return {"text": "", "awaits_scripts": True}
        if not parsed["scans"]:
            return parsed
        recognised = await self._recognise(data, parsed["scans"], ocr)
        parsed = await PARSERS.parse(data, seconds, recognised=recognised, **job)
        return {**parsed, "is_cut_short": None in recognised.values()}

    def needs_drawing(self, parsed: dict[str, Any]) -> bool:
        return self._renderer is not None and parsed["awaits_scripts"]

    async def draw(
        self, page: Resource, fetch: Fetch, undrawn: dict[str, Any], seconds: float, **job: Any
    ) -> dict[str, Any]:
        """The page once its scripts have run, with its `url`; or what it had before, if that is more."""
        assert self._renderer
        try:
            drawn = await self._renderer.render(page, fetch)
            parsed = await PARSERS.parse(
                drawn.body, seconds, url=drawn.url, content_type=drawn.content_type, **job
            )
        except ToolError:
            if not undrawn["text"]:
                raise
            return undrawn
        return {**parsed, "url": drawn.url} if len(parsed["text"]) > len(undrawn["text"]) else undrawn

    async def _recognise(self, data: bytes | bytearray, pages: list[int], ocr: OcrOptions) -> Recognised:
        texts: Recognised = dict.fromkeys(map(str, pages))
        waiting = iter(pages)

        async def report() -> None:
            done = sum(text is not None for text in texts.values())
            # A long scan is reported about ten times.
            if ocr.progress and (done == len(pages) or done % max(1, len(pages) // 10) == 0):
                await ocr.progress(done, len(pages))

        async def work() -> None:
            for page in waiting:
                async with self._scans:
                    try:
                        texts[str(page)] = (await PARSERS.parse(data, OCR_SECONDS, url="", recognise=page))[
                            "text"
                        ]
                    except ToolError as error:
                        texts[str(page)] = None if error.cause in ("timeout", "unavailable") else ""
                await report()

        await report()
        with suppress(TimeoutError):
            async with asyncio.timeout(min(ocr.seconds, OCR_SECONDS)), asyncio.TaskGroup() as group:
                for _ in range(_MAX_SCANS):
                    group.create_task(work())
        return texts
