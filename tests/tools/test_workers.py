import asyncio
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tools.errors import ToolError
from tools.reading.pool import ParserPool

HEAVY = b"<html>" + b"<p>word <b>word</b></p>" * 90_000


@pytest.fixture
def pool():
    pool = ParserPool()
    yield pool
    pool.close()


async def text_of(pool, data, seconds=10):
    return (await pool.parse(data, seconds, url="doc://a"))["text"]


async def test_a_parse_past_its_deadline_is_killed_and_the_next_one_works(pool):
    with pytest.raises(ToolError, match="time allowed"):
        await text_of(pool, HEAVY, seconds=0.05)
    assert await text_of(pool, b"still here") == "still here"


async def test_a_cancelled_parse_does_not_hand_its_reply_to_the_next_caller(pool):
    await text_of(pool, b"warm")
    task = asyncio.create_task(text_of(pool, HEAVY))
    await asyncio.sleep(0.05)
    task.cancel()
    assert await text_of(pool, b"mine") == "mine"


async def test_a_worker_that_took_a_large_input_gives_its_memory_back_by_ending(pool):
    await text_of(pool, b"small")
    (first,) = pool._pool.processes
    assert len(await text_of(pool, b"word " * 1_000_000)) == 5_000_000
    assert await text_of(pool, b"next") == "next"
    assert first.has_died


async def test_time_spent_in_line_does_not_count_and_replies_are_not_mixed_up(pool):
    pool.warm_up()
    texts = [f"file {number}" for number in range(500)]
    assert await asyncio.gather(*(text_of(pool, text.encode(), seconds=1) for text in texts)) == texts


def test_workers_start_from_any_folder_and_end_when_their_parent_is_killed(tmp_path):
    script = f"""
import asyncio, sys
sys.path.insert(0, {str(Path(__file__).parents[2])!r})
from tools.config import WebConfig
from tools.reading.pool import PARSERS
from tools.web import Web
del sys.path[0]

async def main():
    async with Web(WebConfig()) as web:
        text = (await web.read_file("a.html", b"<p>Read.</p>")).text
        heavy = [name for name in ("trafilatura", "ddgs", "feedparser", "lxml") if name in sys.modules]
        print(text, *heavy, *(worker.pid for worker in PARSERS._pool.processes), flush=True)
        await asyncio.sleep(60)

asyncio.run(main())
"""
    (tmp_path / "json.py").write_text("raise SystemExit('a file in the working folder was imported')")
    command = [sys.executable, "-P", "-c", script]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as parent:
        printed = parent.stdout.readline().split()
        os.kill(parent.pid, signal.SIGKILL)
    text, worker = printed
    assert text == "Read."
    assert asyncio.run(_has_ended(worker))


async def _has_ended(pid):
    for _ in range(100):
        try:
            os.kill(int(pid), 0)
        except ProcessLookupError:
            return True
        # In a container, nothing may be there to collect an orphan that has ended.
        stat = Path(f"/proc/{pid}/stat")
        if stat.exists() and ") Z" in stat.read_text():
            return True
        await asyncio.sleep(0.05)
    return False
