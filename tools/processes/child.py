"""A worker's side of the pipe. A message in either direction is a length and then that many bytes."""

import faulthandler
import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from typing import BinaryIO, NoReturn

_LENGTH_BYTES = 8
# Of processor time, since on a busy machine every job is slow by the clock.
_HEAVY_SECONDS = 2.0
_LOW_PRIORITY = 7


def send(pipe: BinaryIO, *messages: bytes | bytearray) -> None:
    for message in messages:
        pipe.write(len(message).to_bytes(_LENGTH_BYTES))
        pipe.write(message)
    pipe.flush()


def receive(pipe: BinaryIO) -> bytes:
    length = pipe.read(_LENGTH_BYTES)
    message = pipe.read(size := int.from_bytes(length))
    if len(length) < _LENGTH_BYTES or len(message) < size:
        raise EOFError
    return message


def serve(prepare: Callable[[], object], answer: Callable[[bytes], bytes], max_memory_bytes: int) -> NoReturn:
    """Answer jobs, each sent as its seconds and then its bytes, until the parent is gone."""
    # A library that prints must not corrupt the replies.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    threading.Thread(target=_end_with, args=[os.getppid()], daemon=True).start()
    _limit_memory(max_memory_bytes)
    prepare()
    gc.freeze()
    # Full collections are cheap from here on, and only they free the indexes that a cache has dropped.
    gc.set_threshold(20_000, 4, 1)
    send(replies, b"")
    try:
        while True:
            # Ends this process even inside C code, should the parent no longer be there to do it.
            faulthandler.dump_traceback_later(float(receive(sys.stdin.buffer)) + 1, exit=True)
            _step_back_after(_HEAVY_SECONDS)
            send(replies, answer(receive(sys.stdin.buffer)))
            faulthandler.cancel_dump_traceback_later()
    except EOFError:
        # The pipe closes when the parent dies, however it dies.
        sys.exit()


def _step_back_after(seconds: float) -> None:
    """Let everything else have the processor first. This cannot be undone."""
    if sys.platform != "win32":
        signal.signal(signal.SIGVTALRM, lambda *_: os.nice(_LOW_PRIORITY))
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds)


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


def _limit_memory(most: int) -> None:
    if sys.platform == "linux":
        import resource

        hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
        if hard == resource.RLIM_INFINITY or hard > most:
            resource.setrlimit(resource.RLIMIT_DATA, (most, hard))
