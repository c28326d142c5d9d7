"""Running pure, CPU-bound work off the event loop."""

import asyncio
import atexit
import importlib
import pickle
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, ParamSpec, TypeVar

from tools.processes.child import serve
from tools.processes.pool import ProcessPool, caller
from tools.processes.process import WorkerLost

__all__ = ["WorkerLost", "caller", "compute", "if_idle", "isolated", "warm_up"]

_T = TypeVar("_T")
_P = ParamSpec("_P")

_MAX_MEMORY_BYTES = 2_000_000_000
_AHEAD_SECONDS = 10

# Python threads share one interpreter lock, so more of them would only starve the event loop.
_CPU = ThreadPoolExecutor(max_workers=1, thread_name_prefix="groundwire-cpu")
_WORKERS = ProcessPool(__name__)
atexit.register(_WORKERS.close)
_AHEAD: set[asyncio.Task[object]] = set()


async def compute(function: Callable[_P, _T], /, *args: _P.args, **kwargs: _P.kwargs) -> _T:
    """For work that is always brief: it shares one thread with everybody's, and cannot be stopped."""
    return await asyncio.get_running_loop().run_in_executor(_CPU, partial(function, *args, **kwargs))


async def isolated(function: Callable[..., _T], /, *args: Any, seconds: float, **kwargs: Any) -> _T:
    """Call a module-level function in a worker process, which a cancellation or the deadline kills.

    Raises what the function raised, TimeoutError after `seconds` (the wait for a worker included), or
    WorkerLost if the process died.
    """
    async with asyncio.timeout(seconds):
        job = pickle.dumps((function, args, kwargs))
        async with _WORKERS.worker() as worker:
            reply = await worker.ask(job, seconds)
    value, error = pickle.loads(reply)
    if error:
        raise error
    return value  # type: ignore[no-any-return]


def if_idle(function: Callable[..., object], /, *args: Any) -> None:
    """Give a worker something that only saves time later, unless any of them has real work to do."""
    if _WORKERS.is_idle:
        _AHEAD.add(task := asyncio.create_task(isolated(function, *args, seconds=_AHEAD_SECONDS)))
        task.add_done_callback(_AHEAD.discard)
        task.add_done_callback(lambda done: done.cancelled() or done.exception())


def warm_up(*modules: str) -> None:
    """Start the workers in the background. They, and any that replace them, import these modules first."""
    _WORKERS.arguments = list(dict.fromkeys([*_WORKERS.arguments, *modules]))
    _WORKERS.warm_up()


def main(*modules: str) -> None:
    serve(lambda: [importlib.import_module(module) for module in modules], _answer, _MAX_MEMORY_BYTES)


def _answer(job: bytes) -> bytes:
    try:
        function, args, kwargs = pickle.loads(job)
        return pickle.dumps((function(*args, **kwargs), None))
    except Exception as error:
        error.add_note("In the worker process:\n" + "".join(traceback.format_tb(error.__traceback__)))
        try:
            pickle.loads(reply := pickle.dumps((None, error)))
        except Exception:
            return pickle.dumps((None, _Copy(error)))
        return reply


class _Copy:
    """Unpickles as the exception, for classes whose constructors do not take their own `args`."""

    def __init__(self, error: Exception) -> None:
        self._error = error

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuilt, (type(self._error), self._error.args), vars(self._error)


def _rebuilt(kind: type[Exception], args: tuple[Any, ...]) -> Exception:
    return kind.__new__(kind, *args)
