"""The parser process. A job is a line of JSON and then the bytes; a reply is a length and then JSON."""

import faulthandler
import gc
import json
import os
import sys
from dataclasses import asdict
from typing import Any, BinaryIO

from tools.errors import ToolError
from tools.reading.formats import parse

_MAX_MEMORY_BYTES = 500_000_000
_SAMPLE = b"<html><title>a</title><article><p>" + b"Some words to read. " * 30


def main() -> None:
    # A library that prints must not corrupt the replies.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    _limit_memory()
    # The HTML parser allows about 2,000 levels, and rendering takes three calls for each.
    sys.setrecursionlimit(10_000)
    parse(_SAMPLE, "")
    gc.freeze()
    _send(replies, {})
    # The pipe closes when the parent dies, however it dies.
    while line := sys.stdin.buffer.readline():
        job = json.loads(line)
        data = sys.stdin.buffer.read(job.pop("size"))
        # Ends this process even inside C code, should the parent no longer be there to do it.
        faulthandler.dump_traceback_later(job.pop("seconds") + 1, exit=True)
        _send(replies, _attempt(data, job))
        faulthandler.cancel_dump_traceback_later()


def _attempt(data: bytes, job: dict[str, Any]) -> dict[str, Any]:
    try:
        return asdict(parse(data, **job))
    except ToolError as error:
        return {"cause": error.cause, "message": error.message}
    except (MemoryError, RecursionError):
        return {"cause": "too_large", "message": "It is too large or too deeply nested to read."}
    except Exception as error:
        # Parsers raise anything at all on damaged input.
        return {"cause": "unreadable", "message": "It is damaged and cannot be read.", "error": repr(error)}


def _send(replies: BinaryIO, reply: dict[str, Any]) -> None:
    body = json.dumps(reply, ensure_ascii=False).encode(errors="replace")
    replies.write(len(body).to_bytes(4) + body)
    replies.flush()


def _limit_memory() -> None:
    if sys.platform == "linux":
        import resource

        hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
        if hard == resource.RLIM_INFINITY or hard > _MAX_MEMORY_BYTES:
            resource.setrlimit(resource.RLIMIT_DATA, (_MAX_MEMORY_BYTES, hard))
