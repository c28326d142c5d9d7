"""Splits Markdown into the statements to check, each with the links that cover it."""

import html
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import regex

from agent.grounding.blocks import Block, is_reference_heading, parse_blocks
from agent.grounding.links import Link, definitions, find_links, is_definition
from tools.sentences import sentence_spans, unwrap
from tools.words import words

_MARKERS = regex.compile(r"(?m)^(?:[ \t]*+(?:>|[-*+•](?=\s)|\d{1,3}[.)](?=\s)|\[[ xX]\](?= )))++")
_EMPHASIS = regex.compile(r"(?<!\\)(?:\*++(?=\S)|(?<=\S)\*++|~~|`++|(?<!\w)_++|_++(?!\w))|<br ?/?>")
_EMPTY_BRACKETS = regex.compile(
    r"(?i)[(\[](?:sources?:?|see|via|स्रोत:?|and|[\x01\s,;])*+[)\]]"
    r"|\bsources?: ?(?=\x01)|(?<=\x01)[,;](?= ?\x01)"
)
_SOURCE_LABEL = regex.compile(
    r"(?i)sources?|links?|here|ref\w*|\^?\d+|\[\d+\]|\S+\.\w{2,}(?:[:/]\S*)?|\S+://\S+|"
)
_ONLY_A_LABEL = regex.compile(r"(?i)\W*(?:(?:sources?|see(?: also)?|references?|read more|स्रोत)\W*)?")
_CLOSING = regex.compile(r"(?r)[.!?।॥。]++[*_]*+$")
_CELL = regex.compile(r"(?:\\.|[^|\\])++")
# A sentence of any length is checked in pieces, since the rules compare its parts in pairs.
_PIECE = regex.compile(r"(?=\S)(?:\s*+(?:\w{1,100}|\S)){1,250}")
_BOLD_LINE = regex.compile(r"\s*(\*\*|__)[^*_\d.।]{1,80}\1:?\s*")
_BOLD_LEAD = regex.compile(r"\*\*(?:\p{L}+ ){0,2}\p{L}+(?:\.\*\*|\*\*\.)")
_NOT_FOUND = regex.compile(
    r"""(?ix)^(?:(?:however|unfortunately|but|note)[,:]\ )?(?:
    (?:i|we)\ (?:could\ ?n[o'’]t|can\ ?n?[o'’]t|did\ ?n[o'’]t
        |(?:was|were|am)\ (?:unable|not\ able)\ to|found\ no)
    |(?:(?:the|my|these|available|retrieved|search)\ )+(?:sources?|search(?:es)?|results|pages|passages)
        \ (?:\w+\ ){0,2}?
        (?:do(?:es)?\ ?n[o'’]t|did\ ?n[o'’]t|(?:returned|found|gives?|contains?)\ no)
    |none\ of\ the\ (?:\w+\ )?(?:sources|results|pages)
    |no\ (?:\w+\ )?sources?\ (?:gives?|says?|mentions?|states?)
    |no\ [^.,;]{1,80}\ (?:was|were|could\ be)\ found\ in\ the\ (?:sources|search))
    |(?:जानकारी|स्रोत)\ नहीं\ मिल"""
)
_PREAMBLE = regex.compile(
    r"(?i)(?:here (?:is|are)|here['’]s|below (?:is|are)) (?:what|an? (?:\w+ )?(?:summary|overview))\b.*"
)
_CHATTER = regex.compile(
    r"(?i)(?:please )?(?:let me|feel free|(?:i )?hope (?:this|that)"
    r"|if you(?:['’]d| would)? (?:like|want|need), i"
    r"|i(?: can|['’]ll| will|['’]d be|['’]m happy)|happy to)\b\D*"
    r"|(?:sure|certainly|of course|(?:great|good) question)\W*"
)
_TURNS_TO_A_CLAIM = regex.compile(r"(?i)(?:\bbut|\balthough|\bthough|;)\s.*\d")
_DATELINE = regex.compile(
    r"(?i)(?:report |last )?(?:date|generated|prepared|compiled|updated)(?: on)?:? [\w ,/-]{6,20}\.?"
)
# Hides a citation without moving anything.
_HIDDEN = "\x01"


@dataclass
class Statement:
    text: str
    # Where an added link goes, and where a mark goes.
    link_at: int
    end: int
    links: list[Link] = field(default_factory=list)
    # The links further on in its paragraph, or under its list or table, that cover it if it has none.
    covering: list[Link] = field(default_factory=list)
    # The headers, for a table row.
    labels: tuple[str, ...] = ()

    @property
    def urls(self) -> list[str]:
        return [link.url for link in self.links or self.covering]


def statements(markdown: str) -> list[Statement]:
    defined = definitions(markdown)
    blocks = parse_blocks(markdown)
    found: list[Statement] = []
    latest: list[Statement] = []
    headers: list[str] = []
    in_references, group = False, 0
    for block in blocks:
        written = markdown[block.start : block.end]
        if block.kind == "code":
            continue
        masked, links = _masked(written, block.start, defined)
        is_title = block.kind == "heading" or (_BOLD_LINE.fullmatch(written) and block is not blocks[-1])
        if is_title or is_reference_heading(written):
            in_references = is_reference_heading(written)
        elif block.kind == "header":
            headers = [_plain(cell[0]) for cell in _CELL.finditer(masked.strip())]
        elif in_references and (links or _MARKERS.match(written)):
            continue
        elif _ONLY_A_LABEL.fullmatch(_plain(masked)):
            for statement in latest:
                statement.covering = statement.covering or links
        else:
            new = (
                _row(masked, block, links, headers)
                if block.kind == "row"
                else _sentences(masked, block, links)
            )
            for statement in new:
                statement.link_at, statement.end = (
                    _outside(statement.link_at, links),
                    _outside(statement.end, links),
                )
            latest = latest if block.group == group else []
            latest += new
            found += new
            group = block.group
    return [statement for statement in found if _is_claim(statement.text)]


def is_citation(link: Link, text: str) -> bool:
    """Whether a link stands beside the sentence, as opposed to being some of its words."""
    if link.kind not in ("inline", "reference") or _SOURCE_LABEL.fullmatch(link.label.strip()):
        return True
    before = text[max(0, link.start - 30) : link.start].rstrip(" *_")
    after = text[link.end : link.end + 30].lstrip(" *_")
    if regex.search(r"(?i)(?:\(|\bsources?:|\([^()]*\)[,;]|\]\([^()]*\)|\S{25}\)[,;]?)$", before):
        return True
    runs_on = regex.match(r"[\p{Ll}\d'’]|[,:] \w", after) is not None
    if not before or before[-1] in '.!?।"”\n|':
        return not runs_on
    # "It employs 40 people [Reuters](...)." but not "It was bought by [Acme](...)."
    leads_in = regex.search(
        r"(?i)\b(?:a|an|the|by|to|of|in|on|at|from|with|and|is|was|for|as|its|than)$", before
    )
    return not (runs_on or leads_in or link.label[0].islower() or regex.match(r"\W?\d", link.label))


def _masked(written: str, offset: int, defined: Mapping[str, str]) -> tuple[str, list[Link]]:
    """The block with citations and markers hidden, and its links at their places in the whole text."""
    lines = [
        " " * len(line) if is_definition(line) or is_reference_heading(line) else line
        for line in written.split("\n")
    ]
    written = "\n".join(lines)
    pieces, links, position = [], [], 0
    for link in find_links(written, defined):
        if link.kind != "code":
            shown = "" if is_citation(link, written) else link.label
            pieces += [written[position : link.start], shown.ljust(link.end - link.start, _HIDDEN)]
            position = link.end
            if link.url:
                links.append(link._replace(start=link.start + offset, end=link.end + offset))
    masked = _MARKERS.sub(lambda found: " " * len(found[0]), "".join([*pieces, written[position:]]))
    masked = _EMPTY_BRACKETS.sub(
        lambda found: (
            _HIDDEN * len(found[0]) if _HIDDEN in found[0] or found[0][-1] not in ")]" else found[0]
        ),
        masked,
    )
    return masked, links


def _sentences(masked: str, block: Block, links: list[Link]) -> list[Statement]:
    spans = list(_spans(unwrap(masked.replace(_HIDDEN, " "))))
    # A few bold words that lead into a paragraph are its heading, except at the very top, where they answer.
    if block.start and len(spans) > 1 and _BOLD_LEAD.fullmatch(masked, *spans[0]):
        spans = spans[1:]
    found = []
    for start, end in spans:
        closing = _CLOSING.search(masked, start, end)
        link_at = closing.start() if closing else end
        # Citations that follow the full stop belong to this sentence, and its mark goes after them.
        trailing = regex.compile(r"(?: *+\x01++)*+(?:(?<=\x01)\.)?").match(masked, end)
        end = trailing.end() if trailing else end
        found.append(
            Statement(
                _plain(masked[start : closing.end() if closing else link_at]),
                block.start + link_at,
                block.start + end,
            )
        )
    starts = [block.start + start for start, _ in spans]
    for link in links if found else ():
        found[max(0, bisect_right(starts, link.start) - 1)].links.append(link)
    following: list[Link] = []
    for statement in reversed(found):
        statement.covering = list(dict.fromkeys(following + found[-1].links))
        following = statement.links or following
    return found


def _outside(position: int, links: list[Link]) -> int:
    """A sentence can end in a link's words, but nothing may be put inside the link."""
    before = bisect_left(links, position, key=lambda link: link.start)
    return max(position, links[before - 1].end) if before else position


def _spans(text: str) -> Iterator[tuple[int, int]]:
    for start, end in sentence_spans(text):
        if not _ONLY_A_LABEL.fullmatch(text, start, end):
            yield from (piece.span() for piece in _PIECE.finditer(text, start, end))


def _row(masked: str, block: Block, links: list[Link], headers: list[str]) -> list[Statement]:
    cells = list(_CELL.finditer(masked, len(masked) - len(masked.lstrip()), len(masked.rstrip())))[
        : len(headers)
    ]
    pairs = [(header, _plain(cell[0])) for header, cell in zip(headers, cells, strict=False)]
    text = "; ".join(f"{header}: {cell}" if header else cell for header, cell in pairs if words(cell))
    if not text:
        return []
    end = block.start + cells[-1].start() + len(cells[-1][0].rstrip())
    return [Statement(text, end, end, links, labels=tuple(headers))]


def _plain(masked: str) -> str:
    text = regex.sub(
        r"\s++\x01[\x01\s]*+(?=[.,;:!?।॥。！，]|$)",
        "",
        _EMPHASIS.sub(lambda found: " " * found[0].startswith("<"), masked),
    )
    text = html.unescape(regex.sub(r"\\(?=[\p{P}\p{S}])", "", text.replace(_HIDDEN, "")))
    return " ".join(text.split())


def _is_claim(text: str) -> bool:
    if not words(text) or text.endswith(("?", "？")) or _DATELINE.fullmatch(text) or _CHATTER.fullmatch(text):
        return False
    if (text.endswith(":") or _PREAMBLE.fullmatch(text)) and not regex.search(r"\d\d|\d[%.]|[$€£₹]", text):
        return False
    return not _NOT_FOUND.search(text) or _TURNS_TO_A_CLAIM.search(text) is not None
