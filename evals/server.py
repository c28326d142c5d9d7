"""The real server in a process of its own, for measuring from outside."""

import asyncio
import os
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import aiohttp

CHECKOUT = Path(__file__).parents[1]
COMMAND = (sys.executable, "-m", "agent")
_KEY, OTHER_KEY = "measuring-key", "another-measuring-key"


def environment(folder: str, settings: dict[str, str], root: Path = CHECKOUT) -> dict[str, str]:
    """Default settings for the checkout at `root`: nothing of the caller's own is passed on."""
    path = str(root.resolve())
    return {"PATH": os.environ["PATH"], "PYTHONPATH": path, "GROUNDWIRE_DATA_DIR": folder, **settings}


def checkouts(baseline: Path | None) -> dict[str, Path]:
    """What to measure, by the name to report it under."""
    # Without this, a wrong folder would measure the installed copy as the baseline.
    if baseline and not (baseline / "agent" / "__main__.py").is_file():
        raise SystemExit(f"{baseline} is not a checkout of Groundwire.")
    return {"This checkout": CHECKOUT} | ({"Baseline": baseline} if baseline else {})


@dataclass
class RunningServer:
    url: str
    process: asyncio.subprocess.Process
    http: aiohttp.ClientSession

    def usage(self) -> tuple[float, float, float]:
        """Megabytes resident in the server and its parsers, and the CPU seconds of each. Linux only."""
        megabytes, seconds = 0.0, [0.0, 0.0]
        for stat in Path("/proc").glob("[0-9]*/stat"):
            try:
                fields = stat.read_text().rpartition(")")[2].split()
            except OSError:
                continue
            is_parser = int(fields[1]) == self.process.pid
            if is_parser or int(stat.parent.name) == self.process.pid:
                megabytes += int(fields[21]) * os.sysconf("SC_PAGE_SIZE") / 1e6
                seconds[is_parser] += (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
                seconds[1] += (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")
        return megabytes, seconds[0], seconds[1]


@asynccontextmanager
async def running_server(settings: dict[str, str], root: Path = CHECKOUT) -> AsyncIterator[RunningServer]:
    with tempfile.TemporaryDirectory() as folder:
        env = environment(folder, {**settings, "GROUNDWIRE_API_KEY": f"{_KEY},{OTHER_KEY}"}, root)
        process = await asyncio.create_subprocess_exec(
            *COMMAND,
            "serve",
            "--port",
            "0",
            env=env,
            cwd=folder,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.DEVNULL,
        )
        try:
            assert process.stdout
            url = (await asyncio.wait_for(process.stdout.readline(), 120)).decode().split()[-1]
            connector = aiohttp.TCPConnector(limit=0, force_close=True)
            async with aiohttp.ClientSession(url, connector=connector, headers={"X-API-Key": _KEY}) as http:
                yield RunningServer(url, process, http)
        finally:
            with suppress(ProcessLookupError):
                process.terminate()
            await process.wait()
