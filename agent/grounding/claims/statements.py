"""Splits Markdown into the statements to check, each with the links that cover it."""

import html
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping

import regex

from agent.grounding.claims.blocks import Block, is_reference_heading, parse_blocks
from agent.grounding.claims.not_claims import is_bare_date, is_claim, states_something
from agent.grounding.claims.statement import Statement
from agent.grounding.values.characters import plain_spaces
from agent.grounding.values.number_words import SCALES, UNITS
from agent.grounding.values.quotations import QUOTATION
from agent.grounding.values.readings import scale_in
from agent.grounding.values.wording import Wording
from tools.text.links import Link, definitions, find_links, is_definition
from tools.text.sentences import sentence_spans, unwrap
from tools.text.words import STOP_WORDS, words
from tools.urls import host

_MARKERS = regex.compile(r"(?m)^(?:[ \t]*+(?:>|[-*+•](?=\s)|\d{1,3}[.)](?=\s)|\[[ xX]\](?= )))++")
_EMPHASIS = regex.compile(
    r"(?<!\\)(?:~~[^~]{1,200}+~~|\*++(?=\S)|(?<=\S)\*++|~~|`++|(?<!\w)_++|_++(?!\w))|<br ?/?>"
)
_EMPTY_BRACKETS = regex.compile(
    r"(?i)[(\[](?:sources?:?|see|via|स्रोत:?|and|[\x01\s,;])*+[)\]]"
    r"|\bsources?: ?(?=\x01)|(?<=\x01)[,;](?= ?\x01)"
)
_SOURCE_LABEL = regex.compile(
    r"(?i)sources?|links?|here|ref\w*|\^\d+|\[\d+\]|(?:\S+\.\p{L}{2,}|\d+(?:\.\d+){3})(?:[:/]\S*)?|\S+://\S+|"
)
_ONLY_A_LABEL = regex.compile(r"(?i)\W*(?:(?:sources?|see(?: also)?|references?|read more|स्रोत)\W*)?")
_REFERENCE = regex.compile(
    r"[^\n]{0,300}?(?:(?:\(\d{4}\w?\)|\bet al\.)(?! \p{Ll}| \(\d)|(?i:\bdoi\b)|\. \d{4}[.;])"
)
# It ends as a sentence does, and has a run of small words that a title or a publisher's name would not.
_PROSE = regex.compile(r"(?s)(?=.*?(?: (?:\p{Ll}+|\d[\d,.]*%?)\b%?){3}).*[.!?।][\"”]?")
_NUMBERED = regex.compile(r"\[\^?\d+\]:? ")
_FOOTNOTE_LABEL = regex.compile(r"^ {0,3}\[\^[^\]\s]{1,40}\]:")
_LEADS_IN = regex.compile(
    r"(?i)\b(?:a|an|the|by|to|of|in|on|at|from|with|and|is|are|was|were|for|as|its|than|has|had"
    r"|about|around|over|nearly|includes?|including)$"
)
_CLOSING = regex.compile(r"(?r)[.!?।॥。]++[*_]*+$")
_INNER_STOP = regex.compile(r"[.!?।](?=\s)|[。！？](?!”)")
_CELL = regex.compile(r"(?:\\.|[^|\\])++|(?<=\|)(?=\|)")
# A sentence of any length is checked in pieces, so that the work grows in step with the text.
_PIECE = regex.compile(r"(?=\S)(?:\s*+(?:\w{1,100}|\S)){1,250}")
_BOLD = regex.compile(r"\s*+(\*\*|__)[^*_]{1,200}\1[:.]?\s*+")
# A section's number, but not the 3.5 of "3.5 Million Flee".
_HEADING_MARKS = regex.compile(
    r"^ *+#++ *+(?:(?:\d\d?\.)++(?:\d\d?(?= (?!(?i:\L<measures>)\b)\p{Lu}))? )?| #++ *$|\n[=-]++ *$",
    measures=[*SCALES, *UNITS],
)
_PLACE_AND_DATE = regex.compile(
    r"\p{Lu}{3,}(?:[ ./]++\p{Lu}++){0,2}(?:,(?: \p{Lu}\p{L}*+\.?| \d{1,4}){1,3}){0,3} ?"
    r"(?:\([\p{L} ]{2,20}\) ?[-–—:]++|[–—]|(?<= )-++) ?(?=[\p{Lu}\d\"“])"
)
_LEAD_IN_WORDS = 12
# Hides a citation without moving anything.
_HIDDEN = "\x01"


def statements(markdown: str) -> list[Statement]:
    defined = definitions(markdown)
    blocks = [block for block in parse_blocks(markdown) if block.kind != "code"]
    found: list[Statement] = []
    latest: list[Statement] = []
    headers: list[str] = []
    in_references, group, heading = False, 0, ""
    for block in blocks:
        written = markdown[block.start : block.end]
        masked, links = _masked(written, block.start, defined, is_row=block.kind == "row")
        is_bold_label = _BOLD.fullmatch(written) and not _CLOSING.search(written.rstrip())
        if (
            is_reference_heading(written)
            or block.kind == "heading"
            or (is_bold_label and block is not blocks[-1])
        ):
            in_references, title = is_reference_heading(written), _heading(masked, block, links)
            found += [title] if states_something(title.text) else []
            heading = title.text
        elif block.kind == "header":
            headers = [_plain(cell[0]) for cell in _CELL.finditer(masked.strip())]
        elif _is_reference(written, _plain(masked), links, in_references=in_references):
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
                statement.heading = heading
                statement.before = _before(statement, found[-1], block.group == group) if found else ""
                _keep_links_whole(statement, links)
                found.append(statement)
            latest = latest if block.group == group else []
            latest += new
            group = block.group
    # A date by itself is a date line, unless it is the whole answer or opens it in bold.
    answer = found[0] if found and (len(found) == 1 or markdown.startswith("**")) else None
    return [each for each in found if is_claim(each) or (each is answer and is_bare_date(each.text))]


def _before(statement: Statement, previous: Statement, is_same_group: bool) -> str:
    """A row is read only with a caption that gives its table's unit."""
    if statement.cells:
        caption = (previous.before if is_same_group else "") if previous.cells else previous.text
        return caption if scale_in(caption) else ""
    return "" if previous.cells or previous.is_heading else previous.text


def is_citation(link: Link, text: str) -> bool:
    """Whether a link stands beside the sentence, as opposed to being some of its words."""
    if link.kind not in ("inline", "reference") or _SOURCE_LABEL.fullmatch(link.label.strip()):
        return True
    before = text[max(0, link.start - 30) : link.start].rstrip(" *_")
    after = text[link.end : link.end + 30].lstrip(" *_")
    if regex.search(r"(?i)(?:\(|\bsources?:|\([^()]*\)[,;]|\]\([^()]*\)|\S{25}\)[,;]?)$", before):
        return True
    runs_on = regex.match(r"[\p{Ll}\d'’]|[,:] \w", after) is not None
    is_cell = before.endswith("|") and regex.match(r"\W?\d[\d,.]+", link.label) is not None
    if not before or before[-1] in '.!?।"”\n|-':
        return not (runs_on or is_cell or _PROSE.fullmatch(link.label + after[:1].strip()))
    # "It employs 40 people [Reuters](...)." but not "It was bought by [Acme](...)."
    is_object = before.endswith(("ed", "ly")) and not any(
        word in host(link.url) for word in words(link.label)
    )
    leads_in = _LEADS_IN.search(before) or (is_object and not link.label.isdecimal())
    if link.label.isdecimal() and len(link.label) <= 2 and not leads_in:
        # A note's number, unless it counts the word after it.
        return not runs_on or next(iter(words(after)), "and") in STOP_WORDS
    return not (runs_on or leads_in or link.label[0].islower() or regex.match(r"\W?\d", link.label))


def _masked(
    written: str, offset: int, defined: Mapping[str, str], *, is_row: bool = False
) -> tuple[str, list[Link]]:
    """The block with citations and markers hidden, and its links at their places in the whole text."""
    lines = [
        " " * len(line)
        if is_definition(line) or is_reference_heading(line)
        else _FOOTNOTE_LABEL.sub(lambda label: " " * len(label[0]), line)
        for line in written.split("\n")
    ]
    written = "\n".join(lines)
    pieces, links, position = [], [], 0
    for link in find_links(written, defined):
        if link.kind != "code":
            names_row = (
                is_row
                and not written[: link.start].strip("|*_ >")
                and not _SOURCE_LABEL.fullmatch(link.label.strip())
            )
            shown = "" if is_citation(link, written) and not names_row else link.label
            pieces += [written[position : link.start], shown.ljust(link.end - link.start, _HIDDEN)]
            position = link.end
            if link.urls:
                links.append(link._replace(start=link.start + offset, end=link.end + offset))
    masked = _MARKERS.sub(lambda found: " " * len(found[0]), "".join([*pieces, written[position:]]))
    masked = _EMPTY_BRACKETS.sub(
        lambda found: (
            _HIDDEN * len(found[0]) if _HIDDEN in found[0] or found[0][-1] not in ")]" else found[0]
        ),
        masked,
    )
    return masked, links


def _is_reference(written: str, plain: str, links: list[Link], *, in_references: bool) -> bool:
    """A footnote in prose is still a claim, and so is a sentence that follows a list of sources."""
    is_numbered, is_bibliographic = _NUMBERED.match(written), _REFERENCE.match(written)
    if not in_references or is_bibliographic:
        return bool(is_bibliographic and (is_numbered or in_references))
    if is_numbered or _MARKERS.match(written):
        return bool(links) or not (_PROSE.fullmatch(plain) and Wording(plain, "en").figures)
    return bool(links) and not (_PROSE.fullmatch(plain) and _CLOSING.search(written.rstrip()))


def _heading(masked: str, block: Block, links: list[Link]) -> Statement:
    masked = _HEADING_MARKS.sub(lambda marks: " " * len(marks[0]), masked)
    start, end = block.start + len(masked) - len(masked.lstrip()), block.start + len(masked.rstrip())
    return Statement(_plain(masked), start, end, end, links, is_heading=True)


def _sentences(masked: str, block: Block, links: list[Link]) -> list[Statement]:
    spans = list(_spans(unwrap(plain_spaces(masked.replace(_HIDDEN, " ")))))
    lead_in = ""
    if spans and (dateline := _PLACE_AND_DATE.match(masked, *spans[0])):
        spans[0] = (dateline.end(), spans[0][1])
    # Bold words that lead into a paragraph are read with its first sentence. At the very top they answer.
    if block.start and len(spans) > 1 and _BOLD.fullmatch(masked, *spans[0]):
        label = _plain(masked[slice(*spans[0])])
        if not states_something(label):
            del spans[0]
        elif len(words(label)) <= _LEAD_IN_WORDS:
            lead_in, spans[:2] = label, [(spans[0][0], spans[1][1])]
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
                block.start + start,
                block.start + link_at,
                block.start + end,
            )
        )
    if found:
        found[0].lead_in = len(lead_in)
    starts = [block.start + start for start, _ in spans]
    for link in links if found else ():
        found[max(0, bisect_right(starts, link.start) - 1)].links.append(link)
    following: list[Link] = []
    for statement in reversed(found):
        statement.covering = list(dict.fromkeys(following + found[-1].links))
        following = statement.links or following
    return found


def _keep_links_whole(statement: Statement, links: list[Link]) -> None:
    """A sentence can start or end in a link's words, but nothing may be put inside the link."""

    def around(position: int) -> tuple[int, int]:
        before = bisect_left(links, position, key=lambda link: link.start)
        link = links[before - 1] if before else None
        return (link.start, link.end) if link and position < link.end else (position, position)

    statement.start = around(statement.start)[0]
    statement.link_at, statement.end = around(statement.link_at)[1], around(statement.end)[1]


def _spans(text: str) -> Iterator[tuple[int, int]]:
    """A full stop inside a quotation does not end the sentence that quotes it."""
    unbroken = QUOTATION.sub(lambda quoted: _INNER_STOP.sub(",", quoted[0]), text)
    for start, end in sentence_spans(unbroken):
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
    return [
        Statement(
            text,
            block.start + cells[0].end() - len(cells[0][0].lstrip()),
            end,
            end,
            links,
            cells=tuple(pairs),
        )
    ]


def _plain(masked: str) -> str:
    text = regex.sub(
        r"\s++\x01[\x01\s]*+(?=[.,;:!?।॥。！，]|$)",
        "",
        _EMPHASIS.sub(lambda found: " " * found[0].startswith("<"), masked),
    )
    text = html.unescape(regex.sub(r"\\(?=[\p{P}\p{S}])", "", text.replace(_HIDDEN, "")))
    return " ".join(text.split())
