"""Markdown into blocks. Raw HTML stays text, and an image becomes its description."""

import re
from itertools import takewhile

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode

from agent.export.blocks import Block, Code, Heading, Listing, Paragraph, Quote, Rule, Span, Table
from tools.text.links import address_at
from tools.text.plaintext import printable

_SCHEME = re.compile(r"(?:https?|doc)$", re.IGNORECASE)
_CONTAINER_PREFIX = re.compile(r"[>\s]*")
_DELIMITER_CELL = re.compile(r"\s*:?-+:?\s*")
_CELL_BORDER = re.compile(r"(?<!\\)\|")


def _bare_address(state: StateInline, silent: bool) -> bool:
    """Take a bare URL whole, before its underscores can be read as emphasis."""
    scheme = _SCHEME.search(state.pending[-5:])
    if silent or state.linkLevel or not scheme:
        return False
    address = address_at(state.src, state.pos - len(scheme[0]), state.posMax).partition("\\")[0]
    if not address.partition("://")[2]:
        return False
    state.pending = state.pending[: -len(scheme[0])]
    state.push("bare_address", "", 0).content = address
    state.pos += len(address) - len(scheme[0])
    return True


class _Parser(MarkdownIt):
    # Addresses stay as written, to be compared with the claims'. `Span.href` decides which become links.
    def normalizeLink(self, url: str) -> str:
        return url

    def validateLink(self, url: str) -> bool:
        return True


def parse(markdown: str) -> list[Block]:
    # A parser of its own for each call: markdown-it compiles its rules lazily, with no lock.
    parser = _Parser("js-default").disable("strikethrough")
    parser.inline.ruler.after("text", "bare_address", _bare_address)
    lines = re.split(r"\r\n?|\n", printable(markdown))
    layout: list[Token] = []
    parser.block.parse("\n".join(lines), parser, {}, layout)
    code = [range(*token.map) for token in layout if token.map and token.type in ("fence", "code_block")]
    _widen_tables(lines, skip={number for numbers in code for number in numbers})
    return _blocks(SyntaxTreeNode(_without_emphasis_nesting(parser.parse("\n".join(lines)))))


def _without_emphasis_nesting(tokens: list[Token]) -> list[Token]:
    """Read each run of inline tokens now: emphasis can nest deeper than a tree can be built."""
    for token in tokens:
        if token.type == "inline":
            token.meta["spans"] = _spans(token.children or [])
            token.children = None
    return tokens


def _widen_tables(lines: list[str], skip: set[int]) -> None:
    """Make each header as wide as its widest row, since Markdown drops the cells beyond it."""
    end = 0
    for number in range(1, len(lines)):
        header, delimiter = lines[number - 1], lines[number]
        if number < end or number in skip or "|" not in header or "|" not in delimiter:
            continue
        if not all(map(_DELIMITER_CELL.fullmatch, _cells(delimiter))):
            continue
        rows = [_cells(line) for line in takewhile(lambda line: "|" in line, lines[number - 1 :])]
        width, end = max(map(len, rows)), number - 1 + len(rows)
        if not len(rows[0]) == len(rows[1]) == width:
            lines[number - 1] = f"{_prefix(header)}|{'|'.join(rows[0])}|" + " |" * (width - len(rows[0]))
            lines[number] = f"{_prefix(delimiter)}|" + "-|" * width


def _prefix(line: str) -> str:
    found = _CONTAINER_PREFIX.match(line)
    return found[0] if found else ""


def _cells(line: str) -> list[str]:
    cells = _CELL_BORDER.split(line.removeprefix(_prefix(line)).rstrip().removeprefix("|"))
    return cells if cells[-1] or len(cells) == 1 else cells[:-1]


def _blocks(parent: SyntaxTreeNode) -> list[Block]:
    return [_block(node) for node in parent.children]


def _block(node: SyntaxTreeNode) -> Block:
    match node.type:
        case "heading":
            return Heading(_inline(node), int(node.tag[1]))
        case "paragraph":
            return Paragraph(_inline(node))
        case "blockquote":
            return Quote(_blocks(node))
        case "bullet_list" | "ordered_list":
            start = int(node.attrs.get("start", 1)) if node.type == "ordered_list" else None
            return Listing([_blocks(item) for item in node.children], start)
        case "table":
            rows = [row for part in node.children for row in part.children]
            return Table([[_inline(cell) for cell in row.children] for row in rows])
        case "hr":
            return Rule()
        case _:
            return Code(node.content.rstrip("\n"))


def _inline(node: SyntaxTreeNode) -> list[Span]:
    return list(node.children[0].meta["spans"])


def _spans(tokens: list[Token]) -> list[Span]:
    spans: list[Span] = []
    depth = {"strong": 0, "em": 0}
    url: str | None = None
    for token in tokens:
        if token.tag in depth:
            depth[token.tag] += token.nesting
        elif token.tag == "a":
            url = str(token.attrs["href"]) if token.nesting == 1 else None
        elif text := {"softbreak": " ", "hardbreak": "\n"}.get(token.type, printable(token.content)):
            cited = text if token.type == "bare_address" else url
            spans.append(Span(text, depth["strong"] > 0, depth["em"] > 0, token.tag == "code", url=cited))
    return spans
