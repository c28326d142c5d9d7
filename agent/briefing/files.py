"""What cron needs of the file system: one run at a time, and files that are whole or absent."""

import asyncio
import os
import uuid
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path

from filelock import AsyncFileLock, Timeout

from agent.briefing.shapes import Briefing, researched_at

_WAIT_SECONDS = 3600


@asynccontextmanager
async def one_at_a_time(folder: Path, file_key: str, on_wait: Callable[[], None]) -> AsyncIterator[None]:
    """A second run waits and is served from the cache. The lock only saves money, so it may fail."""
    async with AsyncExitStack() as held:
        with suppress(OSError):
            await asyncio.to_thread(folder.mkdir, parents=True, exist_ok=True, mode=0o700)
            lock = AsyncFileLock(folder / f"briefing-{file_key[:16]}.lock")
            try:
                await lock.acquire(timeout=0)
            except Timeout:
                on_wait()
                await lock.acquire(timeout=_WAIT_SECONDS)
            held.push_async_callback(lock.release)
        yield


def dated_name(briefing: Briefing, stem: str, suffix: str) -> str:
    """Timed by the day's newest research: a cached rerun replaces its twin, and a fresh one nothing."""
    day = briefing.local(briefing.created_at).date()
    newest = briefing.local(max(researched_at(topic.result) for topic in briefing.topics))
    return f"{stem}-{day}{f'-{newest:%H%M%S}' if newest.date() >= day else ''}{suffix}"


def write_whole(path: Path, text: str) -> None:
    if path.exists() and not path.is_file():
        # A pipe or a device must be written to, not replaced.
        path.write_text(text, encoding="utf-8")
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("w", encoding="utf-8") as file:
            if path.exists():
                draft.chmod(path.stat().st_mode)
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
