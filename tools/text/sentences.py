"""Where the sentences of a plain text begin and end."""

from itertools import pairwise

import regex

_ABBREVIATIONS = frozenset(
    """mr mrs ms dr prof sr jr st mt ft gen gov sen rep lt col sgt capt rev hon pres vs v no nos vol fig
    figs eq approx est dept univ inc ltd co corp bros rs al cf ca pp jan feb mar apr jun jul aug sep sept
    oct nov dec mio mrd mld bzw nr डॉ प्रो श्री""".split()  # noqa: SIM905
)
_CLOSERS = r"""["'”’)\]»*_]*"""
_BOUNDARY = regex.compile(rf"[.!?…]{{1,4}}{_CLOSERS}(?=[^\S\n]+(?![\s\p{{Ll}}]))|[।॥。！？؟]{_CLOSERS}|\n")
_LAST_WORD = regex.compile(r"(?r)[\p{L}\p{M}.]*$")
_INITIALS = regex.compile(r"(?:\p{L}{1,2}\.)+\p{L}|\p{Lu}")
_GERMAN_ORDINAL = regex.compile(
    r"(?<=\b(?i:am|vom|zum|dem|den|im|der|bis) \d\d?)\. \p{Lu}",
)
_OWN_LINE = regex.compile(r"[#|]|[-*+•] |\d{1,3}[.)] |[\p{L} *]{1,30}:")
_OPEN_END = regex.compile(r"(?:,| (?:a|an|and|at|by|for|from|in|is|of|on|or|than|the|to|was|with))$")
_FULL_LINE = 60


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """(start, end) of each sentence, without the space around it. A line end always ends one."""
    spans: list[tuple[int, int]] = []
    start = 0
    ends = [found.end() for found in _BOUNDARY.finditer(text) if not _is_abbreviation(text, found)]
    for end in [*ends, len(text)]:
        piece = text[start:end]
        if stripped := piece.strip():
            first = start + len(piece) - len(piece.lstrip())
            spans.append((first, first + len(stripped)))
        start = end
    return spans


def _is_abbreviation(text: str, boundary: "regex.Match[str]") -> bool:
    if boundary[0] != ".":
        return False
    if _GERMAN_ORDINAL.match(text, boundary.start()):
        return True
    before = _LAST_WORD.search(text, max(0, boundary.start() - 12), boundary.start())
    word = before[0] if before else ""
    return word.lower() in _ABBREVIATIONS or _INITIALS.fullmatch(word) is not None


def unwrap(text: str) -> str:
    """Turn line ends that only wrap a sentence into spaces. Offsets do not change."""
    lines = text.split("\n")
    joints = [" " if _runs_on(line, following) else "\n" for line, following in pairwise(lines)]
    return "".join(line + joint for line, joint in zip(lines, [*joints, ""], strict=True))


def _runs_on(line: str, following: str) -> bool:
    line, following = " ".join(line.split()), following.strip()
    if not line or not following or line[0] in "#|" or _OWN_LINE.match(following):
        return False
    return (
        following[0].islower()
        or _OPEN_END.search(line[-12:]) is not None
        or (len(line) >= _FULL_LINE and line[-1].isalnum())
    )
