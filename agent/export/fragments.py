"""A passage as the text fragment that makes a browser scroll to it."""

import re
from urllib.parse import quote

from tools.text.plaintext import one_line

_WHOLE_WORDS = 16
_START_WORDS = 8
_END_WORDS = 5
_SPARE_WORDS = 4

# What extraction adds to a page's own words.
_LINE_MARKER = re.compile(r"^(?:(?:[-*+>]|#{1,6}|\d{1,3}[.)]) )+")
_EMPHASIS = re.compile(r"\*{2,3}|`|</?(?:u|sub|sup)>|(?<!\S)\*(?=\S)|(?<=\S)\*(?!\w)|\\(?=[\[\]_*])")
# A term cannot cross from one block of the page into another, nor over what a snippet leaves out.
_CELL_BREAK = re.compile(r"(?<!\\)\|")
_OMISSION = re.compile(r"\.\.\.|…| · ")
# Terms must end between words. Where a script has no spaces, its punctuation is the only sure place.
_WORD = re.compile(r"[^\s，。、；：！？]+")
_CLAUSE_END = re.compile(r"(?<=[,;:.!?)”।]) ")


def text_directive(passage: str, *, is_snippet: bool = False) -> str | None:
    lines = [line for line in map(one_line, passage.splitlines()) if _pieces(line)]
    # A byline or a picture that extraction dropped often stands between a heading and its text.
    lines = [line for line in lines if not line.startswith("#")] or lines
    pieces = [piece for line in lines for piece in _pieces(line)]
    if not pieces:
        return None
    if is_snippet:
        pieces = [max((part.strip() for piece in pieces for part in _OMISSION.split(piece)), key=len)]
    prefix = ""
    if len(pieces) > 1 and len(_pieces(lines[0])) > 1 and len(_WORD.findall(pieces[0])) < _END_WORDS:
        # A row's label alone is likely to occur earlier on the page; beside the next cell it is not.
        prefix = f"{_encoded(pieces.pop(0))}-,"
    if len(pieces) == 1 and len(_WORD.findall(pieces[0])) <= _WHOLE_WORDS:
        whole = _encoded(pieces[0])
    else:
        whole = f"{_encoded(_start(pieces[0]))},{_encoded(_end(pieces[-1]))}"
    return "&".join(f"text={term}" for term in (prefix + whole, *map(_encoded, _spares(pieces))))


def _spares(pieces: list[str]) -> list[str]:
    """Two short runs of the passage, which a browser tries as well.

    A footnote mark that extraction dropped, as on Wikipedia, breaks any term that spans it. Marks mostly
    follow punctuation, so the runs cross none, and no one mark can break both. The longest words are
    taken, as they are the least likely to stand elsewhere on the page.
    """
    clauses = [clause.split(" ") for piece in pieces for clause in _CLAUSE_END.split(piece)]
    if sum(map(len, clauses)) <= _SPARE_WORDS + 2:
        return []
    runs = [
        " ".join(clause[start : start + _SPARE_WORDS]).rstrip(",;:.!?।")
        for clause in clauses
        for start in range(0, len(clause) - _SPARE_WORDS + 2, _SPARE_WORDS)
    ]
    return sorted(dict.fromkeys(runs), key=len, reverse=True)[:2]


def _pieces(line: str) -> list[str]:
    cells = (_LINE_MARKER.sub("", cell.strip()) for cell in _CELL_BREAK.split(_EMPHASIS.sub("", line)))
    return [cell.replace("\\|", "|") for cell in cells if any(map(str.isalnum, cell))]


def _start(text: str) -> str:
    return text[: list(_WORD.finditer(text))[:_START_WORDS][-1].end()]


def _end(text: str) -> str:
    return text[list(_WORD.finditer(text))[-_END_WORDS:][0].start() :]


def _encoded(term: str) -> str:
    # A hyphen is part of the directive's own syntax.
    return quote(term, safe="").replace("-", "%2D")
