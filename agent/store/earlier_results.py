"""Opening results from before `texts`, whose verdicts were only marks in the text.

This is the one place that reads a mark back out.
"""

from collections.abc import Sequence
from typing import NamedTuple

import regex

from agent.annotations.edits import Edit, Shift, apply
from agent.annotations.marks import mark_of
from agent.schema.result import Claim, Result, TextField
from tools.text.words import words

_FIELDS: tuple[TextField, ...] = ("report", "research_report", "hindi_article")
_MARK = regex.compile(
    r" (\[(?:UNVERIFIED|CONTRADICTED|SOURCES DIFFER):(?:[^\[\]\\]|\\.|\[(?:[^\[\]\\]|\\.)*+\])*+\])"
)
# The share of a sentence's words that a claim must hold to be taken for that sentence.
_SAME_SENTENCE = 0.8


class _Place(NamedTuple):
    field: TextField
    start: int
    end: int
    words: list[str]
    mark: str = ""


def read_result(stored: str) -> Result:
    return with_annotations(Result.model_validate_json(stored))


def with_annotations(result: Result) -> Result:
    """The result with `texts`, and a span for each claim. Everything that was stored stays as it is."""
    if result.texts or not result.report:
        return result
    drawn = set(map(mark_of, result.claims))
    texts: dict[TextField, str] = {}
    places: list[_Place] = []
    for field in _FIELDS:
        if (written := getattr(result, field)) is not None:
            texts[field], found = _read(field, written, drawn)
            places += found
    claims = [_placed(claim, places) for claim in result.claims]
    if (
        result.research_report
        and result.report.endswith(result.research_report)
        and len(claims) <= len(places)
    ):
        # A report that could not be shortened stood in both fields, with its claims listed once.
        claims += [_placed(claim, places) for claim in result.claims]
    claims = [
        claim.model_copy(update={"id": f"{claim.field}-{number}"}) for number, claim in enumerate(claims, 1)
    ]
    if result.answer is not None:
        texts["answer"] = texts["report"]
    return result.model_copy(update={"texts": texts, "claims": claims})


def _read(field: TextField, written: str, drawn: set[str]) -> tuple[str, list[_Place]]:
    # Imported here, since the checker is slow to load and most results do not need it.
    from agent.grounding.claims.statements import statements

    marks = [found for found in _MARK.finditer(written) if found[1] in drawn]
    edits = [Edit(found.start(), found.end(), "") for found in marks]
    text, shift = apply(written, edits), Shift(edits)
    waiting = [(shift.start(found.start()), found[1]) for found in marks]
    places = []
    for each in reversed(statements(text)):
        end, mark = waiting.pop() if waiting and waiting[-1][0] > each.start else (each.end, "")
        places.append(_Place(field, each.start, end, words(each.text), mark))
    return text, places[::-1]


def _placed(claim: Claim, free: list[_Place]) -> Claim:
    """Takes the claim's place out of `free`. An extract is several sentences in a row."""
    held, mark = words(claim.text), mark_of(claim)
    # Of equally good places the first is taken, since claims were listed in the text's order.
    scores = [(place.mark == mark != "", _likeness(place.words, held)) for place in free]
    if not any(is_marked or likeness for is_marked, likeness in scores):
        return claim
    first = last = max(range(len(free)), key=scores.__getitem__)
    said = free[first].words
    while last + 1 < len(free) and _opens(held, longer := said + free[last + 1].words):
        said, last = longer, last + 1
    span = {"field": free[first].field, "start": free[first].start, "end": free[last].end}
    del free[first : last + 1]
    return claim.model_copy(update=span)


def _likeness(said: Sequence[str], held: Sequence[str]) -> float:
    if _opens(held, said):
        return 2.0 + (len(said) == len(held))
    shared = len(set(said) & set(held))
    return shared / len({*said, *held}) if shared >= _SAME_SENTENCE * len(set(said)) else 0.0


def _opens(whole: Sequence[str], start: Sequence[str]) -> bool:
    return whole[: len(start)] == start
