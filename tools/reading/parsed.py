"""What every format's reader returns. Not a pydantic model, because workers must start quickly."""

import re
from dataclasses import dataclass

# Terminal colour codes go whole, so that no "[32m" is left behind.
_CONTROL = re.compile("\x1b\\[[0-9;]*m|[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")
_LINE_END = re.compile("\r\n?|[\x0c\x85\u2028\u2029]")


@dataclass(frozen=True)
class Parsed:
    text: str
    title: str = ""
    # An ISO date.
    published: str | None = None
    publisher: str = ""
    page_starts: tuple[int, ...] = ()


def clean(text: str) -> str:
    """One kind of line end, and no character that a database, a terminal or an encoder chokes on."""
    return _CONTROL.sub("", _LINE_END.sub("\n", text))


def one_line(text: str) -> str:
    return " ".join(clean(text).replace("\xad", "").replace("\u200b", "").split())


def pipe_table(rows: list[list[str]]) -> str:
    """A Markdown table whose first row is the header."""
    rows = [[one_line(cell).replace("|", "/") for cell in row] for row in rows]
    rows = [row for row in rows if any(row)]
    if not rows:
        return ""
    width = max(map(len, rows))
    header = rows[0] + [""] * (width - len(rows[0]))
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * width, *rows[1:]])


def markdown_link(label: str, url: str) -> str:
    target = url.replace(" ", "%20").replace("(", "%28").replace(")", "%29")
    return f"[{label.replace('[', '(').replace(']', ')')}]({target})"
