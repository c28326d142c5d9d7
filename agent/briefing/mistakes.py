"""The TOML parser's and pydantic's errors, reworded for the person who wrote the briefing file."""

import re
from collections.abc import Mapping
from typing import Any

from agent.schema.request import explain_invalid
from tools.text.plaintext import one_line

_EXPECTED = {
    "list_type": 'must be a list in square brackets, such as ["one", "two"]',
    "string_type": "must be text in quotes",
    "float_type": "must be a number, without quotes or a unit",
    "int_type": "must be a whole number, without quotes",
    "model_type": "must be a table of keys",
    "missing": "is missing",
}


def explain_syntax(problem: str, text: str) -> str:
    cause, _, place = problem.rpartition(" (at ")
    lines = text.rstrip().split("\n")
    found = re.match(r"line (\d+)", place)
    number = min(int(found[1]), len(lines)) if found else len(lines)
    line = lines[number - 1]
    if re.search(r"[=\[,]\s*[“”„‘’]", line):
        cause = 'curly quotes. Use straight ones (")'
    elif re.search("[\xa0\u200b\u202f\ufeff]", line):
        cause = "a no-break or invisible space. Type the line again"
    elif cause == "Invalid value":
        cause = "invalid value. Put text in quotes, and write numbers as 0.25"
    elif cause.startswith("Cannot overwrite"):
        cause = "this key is given twice. Start each topic with a line [[topics]]"
    elif not cause:
        return "it holds a number that is too long."
    return f"line {number}: {cause[0].lower()}{one_line(cause[1:])[:200]}.\n  {one_line(line)[:120]}"


def explain_value(error: Mapping[str, Any]) -> str:
    path, place = list(error["loc"]), ""
    if path[0] == "topics" and len(path) > 1:
        path, place = path[2:], f"topic {path[1] + 1}: "
    elif path[0] == "defaults" and len(path) > 1:
        path, place = path[1:], "[defaults]: "
    key = " ".join(f"item {part + 1}" if isinstance(part, int) else part for part in path)
    problem = _EXPECTED.get(error["type"]) or error["msg"].replace("Input should", "must")
    return place + explain_invalid([{**error, "loc": [key], "msg": problem}])
