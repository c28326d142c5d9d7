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

from aiohttp.web import Request, Response

from evals.common import serving
from evals.samples import pdf, workbook
from tools.config import WebConfig
from tools.text.passages import digests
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


def _sheet(rows: int) -> bytes:
    body = ([f"Berth {row}", "dredged", row, row / 7, 2000 + row % 25] for row in range(rows))
    return workbook({"Survey": [["Berth", "State", "Tonnes", "Depth", "Year"], *body]})


def _hostile() -> dict[str, bytes]:
    linked = '<p>Berth {0} was <a href="/{0}">dredged</a> by the harbour authority in spring.</p>'
    row = "<tr><td>Berth {0}</td><td>{0}</td><td>dredged</td></tr>"
    page = [f"Line {number} of the survey gives the depth at the berth in metres." for number in range(40)]
    return {
        "5 MB page": "".join(map(linked.format, range(60_000))).encode(),
        "2 MB table": ("<table>" + "".join(map(row.format, range(35_000)))).encode(),
        "300 nested tags": ("<div>" * 300 + linked).encode(),
        "50,000 nested tags": ("<div>" * 50_000 + linked).encode(),
        "390,000 unclosed tags": b"<p class=a id=b>word " * 390_000,
        "25 MB of empty tags": b"<b></b>" * 3_500_000,
        "gzip bomb, 1 GB": gzip.compress(b" " * 10**7) * 100,
        "1,000-page PDF": pdf([page] * 1000),
        "300-page PDF": pdf([page] * 300),
        "50,000-row sheet": _sheet(50_000),
        "100,000-row sheet": _sheet(100_000),
        "2,000-page PDF": pdf([page] * 2000),
    }


async def _read(web: Web, urls: list[str]) -> str:
    results = await asyncio.gather(*(web.read(url, fresh=True) for url in urls))
    read = [(result, _QUERY) for result in results if isinstance(result, Document)]
    await asyncio.to_thread(digests, read, 24_000)
    if len(results) > 1:
        return f"{len(read)} read"
    return f"{len(results[0].text):,} characters" if isinstance(results[0], Document) else results[0].message


async def _measure(real: dict[str, bytes], hostile: dict[str, bytes]) -> None:
    async def serve(request: Request) -> Response:
        body = (real | hostile)[request.path[1:]]
        encoding = {"Content-Encoding": "gzip"} if body.startswith(b"\x1f\x8b") else {}
        return Response(body=body, content_type="text/html", headers=encoding)

    names = list(real)
    cases = {"20 real pages at once": names[:20], "2,000 real pages at once": (names * 100)[:2000]}
    async with serving(serve) as address, Web(WebConfig(search=(), fetch_allow=(address,))) as web:
        web.warm_up()
        await _read(web, [f"http://{address}/{name}" for name in names[-4:]])
        print("| Input | Outcome | Seconds | Longest stall, ms | Peak MB |\n" + "|---" * 5 + "|")
        for case, paths in (cases | {name: [name] for name in hostile}).items():
            async with _watched() as cost:
                outcome = await _read(web, [f"http://{address}/{path}" for path in paths])
            print(f"| {case} | {outcome} | {cost} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    files = sorted((parser.parse_args().data / "html").glob("*.html.gz"), reverse=True)
    asyncio.run(_measure({file.stem: gzip.decompress(file.read_bytes()) for file in files}, _hostile()))


if __name__ == "__main__":
    main()
