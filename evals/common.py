"""What the end-to-end measurements share: reading data, and serving stand-ins on loopback."""

import gzip
import json
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from aiohttp import web


def read_rows(path: Path) -> list[dict[str, Any]]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines if line.strip()]


@asynccontextmanager
async def serving(handle: Callable[[web.Request], Awaitable[web.StreamResponse]]) -> AsyncIterator[str]:
    """Serve every path with one handler, and yield the `host:port`."""
    app = web.Application(client_max_size=50_000_000)
    app.router.add_route("*", "/{path:.*}", handle)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1, handler_cancellation=True)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0, backlog=4096).start()
    try:
        yield f"127.0.0.1:{runner.addresses[0][1]}"
    finally:
        await runner.cleanup()


def web_settings(address: str) -> dict[str, str]:
    return {
        "GROUNDWIRE_SEARCH": "searxng",
        "GROUNDWIRE_SCHOLAR": "none",
        "GROUNDWIRE_ARCHIVE": "false",
        "SEARXNG_URL": f"http://{address}",
        "GROUNDWIRE_FETCH_ALLOW": address,
    }
