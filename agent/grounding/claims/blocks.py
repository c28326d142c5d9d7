"""A Markdown text's paragraphs, headings, table rows and code, with their places."""

from itertools import accumulate
from typing import Literal, NamedTuple

import regex
from markdown_it import MarkdownIt

_REFERENCES = regex.compile(
    r"(?i)[#*_ ]*+(?:(?:key |main )?sources?(?: used| consulted| cited)?|references|citations|bibliography"
    r"|(?:sources (?:&|and) )?further reading|works cited|(?:foot|end)notes|स्रोत|संदर्भ)[*_: ]*+"
)
# Indented text is prose here: people indent paragraphs, and a claim must not escape checking that way.
_PARSER = MarkdownIt("commonmark", {"html": False, "maxNesting": 60}).enable("table")
_PARSER.disable(["inline", "text_join", "code", "reference"])
_PARSER.parse("Compiles the rules, which threads must not race to do.")

Kind = Literal["paragraph", "heading", "header", "row", "code"]
_KINDS: dict[str, Kind] = {
    "paragraph_open": "paragraph",
    "heading_open": "heading",
    "tr_open": "row",
    "fence": "code",
}


class Block(NamedTuple):
    """Whole lines, with any list or quotation markers."""

    kind: Kind
    start: int
    end: int
    # The same for all the items of one list, or rows of one table.
    group: int


def parse_blocks(markdown: str) -> list[Block]:
    starts = [0, *accumulate(len(line) + 1 for line in markdown.split("\n"))]
    blocks, group, previous = [], 0, ""
    for token in _PARSER.parse(markdown):
        group += token.level == 0 and token.nesting >= 0
        if token.type in _KINDS and token.map:
            kind = "header" if previous == "thead_open" else _KINDS[token.type]
            blocks.append(Block(kind, starts[token.map[0]], starts[token.map[1]] - 1, group))
        previous = token.type
    return blocks


def is_reference_heading(line: str) -> bool:
    return _REFERENCES.fullmatch(line.strip()) is not None
