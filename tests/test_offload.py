import asyncio
import os
from pathlib import Path

import pytest

from agent import offload
from agent.offload import WorkerLost, isolated
from tests.servers import chores
from tools.errors import ToolError


async def until(condition):
    async with asyncio.timeout(60):
        while not (value := condition()):
            await asyncio.sleep(0.02)
    return value


def is_alive(pid):
    try:
        os.kill(int(pid), 0)
    except ProcessLookupError:
        return False
    return True


async def test_a_value_or_an_exception_comes_back_from_another_process():
    assert await isolated(os.getpid, seconds=60) != os.getpid()
    assert await isolated(int, "ff", base=16, seconds=60) == 255
    with pytest.raises(ValueError, match="invalid literal"):
        await isolated(int, "ff", seconds=60)
    with pytest.raises(ToolError) as raised:
        await isolated(chores.refuse, seconds=60)
    assert (raised.value.cause, raised.value.message) == ("timeout", "Too slow.")


async def test_a_deadline_or_a_crash_costs_only_that_job(tmp_path):
    with pytest.raises(TimeoutError):
        await isolated(chores.hang, tmp_path / "pid", seconds=0.2)
    with pytest.raises(WorkerLost):
        await isolated(os._exit, 1, seconds=60)
    assert await isolated(abs, -1, seconds=60) == 1


async def test_one_callers_long_jobs_leave_room_for_another_and_die_when_cancelled(tmp_path):
    offload.caller.set("greedy")
    jobs = [asyncio.create_task(isolated(chores.hang, tmp_path / str(n), seconds=600)) for n in range(20)]
    await until(lambda: len(list(tmp_path.iterdir())) >= 2)
    offload.caller.set("modest")
    assert await isolated(abs, -1, seconds=60) == 1

    await until(lambda: all(map(Path.read_text, tmp_path.iterdir())))
    pids = [mark.read_text() for mark in tmp_path.iterdir()]
    assert len(pids) <= 4
    for job in jobs:
        job.cancel()
    await until(lambda: not any(map(is_alive, pids)))


async def test_heavy_job_gives_way_and_its_worker_is_not_used_again():
    await isolated(chores.spin_until_niced, seconds=120)
    assert await isolated(os.nice, 0, seconds=60) == os.nice(0)
