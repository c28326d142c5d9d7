"""An element tree as plain text with light Markdown. It knows HTML's tags and trafilatura's."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from tools.reading.parsed import clean, one_line

# Marks the line ends inside a table or a listing that has been rendered ahead of the rest.
LINE_MARK = "␞"

_BLOCKS = frozenset(
    """address article aside blockquote body caption center dd details div dl dt fieldset figcaption figure
    footer form header hr list main nav ol p pre quote row section summary table tr ul""".split()  # noqa: SIM905
)
_HEADINGS = frozenset(["h1", "h2", "h3", "h4", "h5", "h6", "head"])
_ITEMS = frozenset(["li", "item"])
_CELLS = frozenset(["td", "th", "cell"])
_MARKED = re.compile(f"{LINE_MARK}{LINE_MARK}(.*?){LINE_MARK}{LINE_MARK}", re.DOTALL)


class Line(NamedTuple):
    # The line ends before it, and its heading or list mark.
    gap: str
    mark: str
    text: str
    linked_chars: int


def marked(lines: str) -> str:
    """Text whose line ends will survive main-text extraction and `render`."""
    return LINE_MARK * 2 + LINE_MARK.join(filter(str.strip, lines.split("\n"))) + LINE_MARK * 2


def render(root: Any) -> str:
    return join(lines_of(root))


def lines_of(root: Any) -> list[Line]:
    writer = _Writer()
    writer.walk(root)
    writer.end_line()
    return writer.lines


def join(lines: Iterable[Line]) -> str:
    text = "".join(line.gap + line.mark + line.text for line in lines)
    text = _MARKED.sub(lambda found: f"\n\n{found[1]}\n\n", text).replace(LINE_MARK, "\n")
    return re.sub(r"\n{3,}", "\n\n", re.sub(r" ?\n ?", "\n", text)).strip()


class _Writer:
    def __init__(self) -> None:
        self.lines: list[Line] = []
        self._linked_chars = self._link_depth = 0
        self._pieces: list[str] = []
        self._prefix = ""
        self._gap = ""
        self._item_depth = 0

    def walk(self, element: Any) -> None:
        tag = element.tag
        if tag in ("br", "lb"):
            self.end_line("\n")
        elif tag == "pre" or (tag == "code" and "\n" in (element.text or "").strip()):
            self._pieces.append(marked(clean("".join(element.itertext()))))
        elif tag in _ITEMS:
            self._item_depth += 1
            self._block(element, "- ")
            self._item_depth -= 1
        elif tag in _HEADINGS:
            level = element.get("rend", tag)[-1:]
            self._block(element, "#" * (int(level) if level in tuple("123456") else 2) + " ")
        elif tag in _BLOCKS:
            self._block(element, "")
        else:
            self._link_depth += tag == "a"
            self._inside(element)
            self._link_depth -= tag == "a"
            if tag in _CELLS:
                self._pieces.append(" ")

    def end_line(self, gap: str = "") -> None:
        if line := one_line("".join(self._pieces)):
            self.lines.append(Line(self._gap, self._prefix, line, self._linked_chars))
            self._prefix = self._gap = ""
        self._pieces.clear()
        self._linked_chars = 0
        self._gap = (self._gap + gap)[:2] if gap == "\n" and not self._item_depth else max(self._gap, gap)

    def _block(self, element: Any, prefix: str) -> None:
        gap = "\n" if self._item_depth else "\n\n"
        self.end_line(gap)
        self._prefix = prefix or self._prefix
        self._inside(element)
        self.end_line(gap)
        if prefix:
            self._prefix = ""

    def _inside(self, element: Any) -> None:
        self._write(element.text)
        for child in element:
            self.walk(child)
            self._write(child.tail)

    def _write(self, text: str | None) -> None:
        if text:
            self._pieces.append(text)
            self._linked_chars += len(text.strip()) if self._link_depth else 0
