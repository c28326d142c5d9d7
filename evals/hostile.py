"""What oversized and malformed pages cost, and how fast ordinary ones are read. Linux only.

python -m evals.hostile --data DIR
"""

import argparse
import asyncio
import contextlib
import gzip
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass
from pathlib import Path

from evals.samples import pdf
from tests.servers.pages import Pages
from tools.config import WebConfig
from tools.passages import digests
from tools.types import Document
from tools.web import Web

_QUERY = "what did the harbour authority report about dredging"


@dataclass
class _Cost:
    seconds: float = 0
    stall: float = 0
    megabytes: float = 0

    def __str__(self) -> str:
        return f"{self.seconds:.2f} | {1000 * self.stall:.0f} | {self.megabytes:.0f}"


def _megabytes() -> float:
    """Resident memory of this process and its workers."""
    total = 0
    for pid in ["self", *Path("/proc/thread-self/children").read_text().split()]:
        with contextlib.suppress(OSError):
            total += int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return total * 4096 / 1e6


@contextlib.asynccontextmanager
async def _watched() -> AsyncIterator[_Cost]:
    cost, started = _Cost(), time.monotonic()

    async def watch() -> None:
        while True:
            cost.megabytes, before = max(cost.megabytes, _megabytes()), time.monotonic()
            await asyncio.sleep(0.02)
            cost.stall = max(cost.stall, time.monotonic() - before - 0.02)

    watcher = asyncio.create_task(watch())
    yield cost
    cost.seconds = time.monotonic() - started
    watcher.cancel()


def _hostile(site: Pages) -> dict[str, str]:
    linked = '<p>Berth {0} was <a href="/{0}">dredged</a> by the harbour authority in spring.</p>'
    row = "<tr><td>Berth {0}</td><td>{0}</td><td>dredged</td></tr>"
    page = [f"Line {number} of the survey gives the depth at the berth in metres." for number in range(40)]
    return {
        "5 MB page": site.add("/long", "".join(map(linked.format, range(60_000)))),
        "2 MB table": site.add("/table", "<table>" + "".join(map(row.format, range(35_000)))),
        "300 nested tags": site.add("/deep", "<div>" * 300 + linked),
        "50,000 nested tags": site.add("/deeper", "<div>" * 50_000 + linked),
        "25 MB of empty tags": site.add("/tags", "<b></b>" * 3_500_000),
        "gzip bomb, 1 GB": site.add("/bomb", gzip.compress(b" " * 10**7) * 100, Content_Encoding="gzip"),
        "1,000-page PDF": site.add("/1000", pdf([page] * 1000), "application/pdf"),
        "2,000-page PDF": site.add("/2000", pdf([page] * 2000), "application/pdf"),
    }


async def _read(web: Web, urls: list[str]) -> str:
    results = await asyncio.gather(*(web.read(url, fresh=True) for url in urls))
    read = [(result, _QUERY) for result in results if isinstance(result, Document)]
    await asyncio.to_thread(digests, read, 24_000)
    if len(results) > 1:
        return f"{len(read)} read"
    return f"{len(results[0].text):,} characters" if isinstance(results[0], Document) else results[0].message


async def _measure(site: Pages, real: list[str], hostile: dict[str, str]) -> None:
    cases = {"20 real pages at once": real[:20], "2,000 real pages at once": (real * 100)[:2000]}
    async with Web(WebConfig(search=(), fetch_allow=(site.address,))) as web:
        web.warm_up()
        await _read(web, real[-4:])
        print("| Input | Outcome | Seconds | Longest stall, ms | Peak MB |\n" + "|---" * 5 + "|")
        for name, urls in (cases | {name: [url] for name, url in hostile.items()}).items():
            async with _watched() as cost:
                outcome = await _read(web, urls)
            print(f"| {name} | {outcome} | {cost} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    files = sorted((parser.parse_args().data / "html").glob("*.html.gz"), reverse=True)
    with Pages() as site:
        real = [site.add(f"/{file.stem}", gzip.decompress(file.read_bytes())) for file in files]
        asyncio.run(_measure(site, real, _hostile(site)))


if __name__ == "__main__":
    main()
