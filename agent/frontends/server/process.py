"""The server as a process: alone on its SQLite folder, and prompt to stop."""

import asyncio
import gc
import os
import signal
import sys
import threading
from functools import cache, partial
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from agent.frontends.server.state import Server
from agent.settings import ConfigError, Settings

# Docker kills a container ten seconds after asking it to stop.
_STOPPING_SECONDS = 8


def claim_data_folder(settings: Settings) -> None:
    """A second server would take the first one's runs for interrupted, and repeat them."""
    if settings.database_url is not None:
        return
    try:
        settings.data_dir.mkdir(parents=True, exist_ok=True, mode=0o700)
        _held(settings.data_dir / "server.lock")
    except Timeout:
        raise ConfigError(
            f"Another Groundwire server is using {settings.data_dir}. Stop it, set another "
            "GROUNDWIRE_DATA_DIR, or give both a GROUNDWIRE_DATABASE_URL."
        ) from None
    except (OSError, NotImplementedError):
        pass  # The disk's state reaches the user as a warning on the result.


@cache
def _held(path: Path) -> FileLock:
    """Kept until the process ends, however it ends."""
    lock = FileLock(path, thread_local=False)
    lock.acquire(timeout=0)
    return lock


def pause_on_signals(server: Server) -> None:
    """Ahead of uvicorn's handlers, which wait for open requests before they let the app know."""
    loop = asyncio.get_running_loop()

    def pause(uvicorns: Any, *arguments: Any) -> None:
        timer = threading.Timer(_STOPPING_SECONDS, os._exit, [0])
        timer.daemon = True
        timer.start()
        # No thread runs once the interpreter is being torn down, so keep that brief and set an alarm.
        gc.freeze()
        if sys.platform != "win32":
            signal.alarm(signal.alarm(0) or _STOPPING_SECONDS + 1)
        # Not yet there during start-up.
        if hasattr(server, "runs"):
            loop.call_soon_threadsafe(server.runs.pause)
        uvicorns(*arguments)

    if threading.current_thread() is threading.main_thread():
        for number in (signal.SIGTERM, signal.SIGINT):
            if callable(handler := signal.getsignal(number)):
                signal.signal(number, partial(pause, handler))
