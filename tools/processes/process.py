"""One worker process. A thread talks to it, so it belongs to no event loop."""

import asyncio
import contextlib
import os
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import BinaryIO, cast

from tools.processes.child import receive, send

# A worker must find the same modules as its parent, whatever folder it runs in.
_START = (
    "import importlib, os, sys; path, module, *rest = sys.argv[1:]; sys.path[:] = path.split(os.pathsep);"
    "from tools.processes.garbage import collect_seldom; collect_seldom();"
    "importlib.import_module(module).main(*rest)"
)
_ROOT = str(Path(__file__).resolve().parents[2])


class WorkerLost(RuntimeError):
    """The process could not start, or ended without replying."""


class Process:
    def __init__(self, module: str, arguments: Sequence[str]) -> None:
        """It runs `module.main(*arguments)`, which must call `child.serve`."""
        self.jobs = 0
        self._stopped = False
        self._child: subprocess.Popen[bytes] | None = None
        self._asked: queue.SimpleQueue[tuple[list[bytes], Future[bytes]] | None] = queue.SimpleQueue()
        self._greeting = _awaited()
        command = [sys.executable, "-P", "-c", _START, _module_path(), module, *arguments]
        self._thread = threading.Thread(target=self._converse, args=[command], name="worker", daemon=True)
        self._thread.start()

    @property
    def pid(self) -> int | None:
        return self._child.pid if self._child else None

    @property
    def has_died(self) -> bool:
        return not self._thread.is_alive() or (self._child is not None and self._child.poll() is not None)

    async def ready(self) -> None:
        await asyncio.wrap_future(self._greeting)

    async def ask(self, job: bytes, seconds: float) -> bytes:
        self.jobs += 1
        reply = _awaited()
        self._asked.put(([str(seconds).encode(), job], reply))
        return await asyncio.wrap_future(reply)

    @property
    def has_stepped_back(self) -> bool:
        """It lowered its own priority for a heavy job."""
        if sys.platform != "win32" and self.pid:
            with contextlib.suppress(OSError):
                return os.getpriority(os.PRIO_PROCESS, self.pid) > os.nice(0)
        return False

    def kill(self) -> None:
        self._stopped = True
        self._asked.put(None)
        if self._child and self._child.poll() is None:
            if sys.platform != "win32":
                # With any program that it has started.
                with contextlib.suppress(OSError):
                    os.killpg(self._child.pid, signal.SIGKILL)
            self._child.kill()

    def wait(self) -> None:
        self._thread.join(5)

    def _converse(self, command: list[str]) -> None:
        reply = self._greeting
        try:
            with subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                # Ctrl-C is the parent's to handle. Not a new session, as Linux weighs priority within one.
                process_group=None if sys.platform == "win32" else 0,
            ) as self._child:
                if self._stopped:
                    self._child.kill()
                jobs, replies = cast(BinaryIO, self._child.stdin), cast(BinaryIO, self._child.stdout)
                reply.set_result(receive(replies))
                while asked := self._asked.get():
                    messages, reply = asked
                    send(jobs, *messages)
                    reply.set_result(receive(replies))
        except (OSError, EOFError) as error:
            if not reply.done():
                reply.set_exception(WorkerLost(f"A worker process ended without replying ({error!r})."))


def _module_path() -> str:
    """Chainlit takes a checkout off the path again once it has loaded the app."""
    path = [folder for folder in sys.path if folder]
    return os.pathsep.join(path if _ROOT in path else [_ROOT, *path])


def _awaited() -> Future[bytes]:
    """A future that a waiter's cancellation leaves alone, so that the thread can always settle it."""
    future: Future[bytes] = Future()
    future.set_running_or_notify_cancel()
    return future
