"""The parser process. A job is a line of JSON and then the bytes; a reply is JSON."""

import json
import sys
from dataclasses import asdict
from typing import Any

from tools.errors import ToolError
from tools.processes.child import serve
from tools.reading.formats import parse

_MAX_MEMORY_BYTES = 500_000_000
_SAMPLE = b"<html><title>a</title><article><p>" + b"Some words to read. " * 30


def main() -> None:
    # The HTML parser allows about 2,000 levels, and rendering takes three calls for each.
    sys.setrecursionlimit(10_000)
    serve(lambda: parse(_SAMPLE, ""), _answer, _MAX_MEMORY_BYTES)


def _answer(job: bytes) -> bytes:
    line, _, data = job.partition(b"\n")
    return json.dumps(_attempt(data, json.loads(line)), ensure_ascii=False).encode(errors="replace")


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
