"""Figures that no source gives, but that follow from figures which sources do give."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, combinations, permutations
from typing import NamedTuple

import regex

from agent.grounding.clauses import clause_of
from agent.grounding.comparison import sides_in_sources
from agent.grounding.figures import Figure
from agent.grounding.inquiry import Inquiry
from agent.grounding.number_words import UNITS, Unit
from agent.grounding.rounding import rounds_to, same_kind
from agent.grounding.sources import Source, Stated
from tools.types import Calculation
from tools.words import terms

_CONSTANTS = frozenset((0, 1, 2, 3, 4, 7, 10, 12, 24, 52, 60, 100, 365, 1e3, 3600, 1e5, 1e6, 1e7, 1e9, 1e12))
_LITERAL = regex.compile(r"(?<![\w.])(?:\d[\d_]*(?:,\d{3})*\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
# With a dozen inputs some sum or ratio fits almost any figure, so the words must call for the operation.
_GAP = regex.compile(
    r"(?i)\b(?:than|by|gap|differen\w+|increase|decrease|rise|drop|fall|gain|growth|up|down|more|fewer|less|apart"
    r"|after|before|later|earlier|ago|aged?|old|lasted|for|margin|lead|added|improved|higher|lower"
    r"|cheaper|lost|shed|ahead|behind|short)\b|अधिक|कम|ज़्यादा|अंतर|वृद्धि|बाद"
)
_SUM = regex.compile(r"(?i)\b(?:total\w*|combined|together|altogether|in all|sum|between them)\b|कुल")
_MEAN = regex.compile(r"(?i)\b(?:average|mean)\b|औसत")
_RATE = regex.compile(r"(?i)\b(?:per|each|apiece)\b|प्रति\b")
_EACH_OF_TWO = regex.compile(r"(?i)\b(?:both|and)\b[^,.;]{1,60}\b(?:each|apiece)\b")
_UNTIL_TODAY = regex.compile(
    r"(?i)\b(?:ago|since|first|now|today|(?:is|are) [\w ]{1,20} old|ha(?:s|ve) \w+ for|ha(?:s|ve) been)\b|पहले"
)
_BEGINS = terms("founded established born built opened")
_TIMES_IN = {("day", "week"): 7, ("day", "year"): 365, ("week", "year"): 52, ("month", "year"): 12}
_MOST_INPUTS = 8
_MOST_CALCULATIONS = 100


class Working(NamedTuple):
    text: str
    inputs: tuple[Stated, ...]


def work_out(figure: Figure, inquiry: Inquiry, earlier: Sequence[Stated]) -> Working | None:
    """From the claim's other figures, those of the sentences before it, or its closest passages."""
    text = inquiry.assertion.text
    close = [
        Stated(each, sentence)
        for sentence in inquiry.closest[:3]
        if inquiry.share(sentence.own_terms) >= 0.25
        for each in sentence.figures
    ]
    own = list(inquiry.backed.values())
    beside = [Stated(each, stated.sentence) for stated in own for each in stated.sentence.figures]
    sides = list(sides_in_sources(inquiry) or ())
    alike = [
        Stated(each, near)
        for sentence in inquiry.closest[:1] + inquiry.anchors
        for near in sentence.neighbours(1)
        for each in near.figures
        if figure.unit.measures and each.unit == figure.unit
    ]
    if figure.unit == UNITS["years"]:
        alike += [
            Stated(each, near) for near in inquiry.closest[:3] for each in near.figures if each.form == "year"
        ]
    for pool in (own, sides, own + list(earlier), own + close, own + beside, alike):
        inputs = list({stated.figure.value: stated for stated in reversed(pool)}.values())[-_MOST_INPUTS:]
        for value, written, used in chain(
            _results(figure, text, inputs), _ages(figure, inquiry, inputs), _rescaled(text, figure, inputs)
        ):
            if _fits(figure, value):
                return Working(
                    f"{written} = {_shown(value)}{'%' * (figure.unit.measures == 'percent')}", used
                )
    return None


def from_calculations(
    figure: Figure, calculations: Sequence[Calculation], cited: Sequence[Source], others: Sequence[Source]
) -> Working | None:
    """From what the model passed to `calculate`, provided that it made up none of the inputs."""
    calculations = calculations[:_MOST_CALCULATIONS]
    readings = (1, figure.scale, 100) if figure.unit.measures == "percent" else (1, figure.scale)
    if not (
        fitting := [
            each for each in calculations if any(_fits(figure, abs(each.value) * by) for by in readings)
        ]
    ):
        return None
    sound: dict[float, Working] = {}
    for calculation in calculations:
        if working := _traced(calculation, sound, [*cited, *others]):
            if calculation in fitting:
                return working
            sound[calculation.value] = working
    return None


def _traced(
    calculation: Calculation, sound: dict[float, Working], sources: Sequence[Source]
) -> Working | None:
    inputs: list[Stated] = []
    literals = [float(regex.sub("[_,]", "", each)) for each in _LITERAL.findall(calculation.expression)]
    for literal in literals:
        step = next(
            (done for value, done in sound.items() if math.isclose(value, literal, rel_tol=1e-3)), None
        )
        if literal in _CONSTANTS:
            continue
        if stated := _find(literal, sources):
            inputs.append(stated)
        elif step:
            inputs += step.inputs
        else:
            return None
    # Passing a figure through unchanged is not arithmetic, and would lift it out of its context.
    if not inputs or calculation.value in literals:
        return None
    return Working(
        f"{calculation.expression.strip()} = {_shown(calculation.value)}", tuple(dict.fromkeys(inputs))
    )


def _find(literal: float, sources: Sequence[Source]) -> Stated | None:
    """A model writes 1.2 for "1.2 million", and 0.05 or 1.05 for "5%"."""
    scaled = [(literal * scale, scale) for scale in (1e3, 1e5, 1e6, 1e7, 1e9, 1e12)]
    for value, scale in [(literal, 0), *scaled, (literal * 100, -1), (abs(literal - 1) * 100, -1)]:
        probe = Figure("", 0, 0, value, Unit(), decimals=6)
        for stated in (stated for source in sources for stated in source.figures_like(probe)):
            if scale in (0, stated.figure.scale) or (scale < 0 and stated.figure.unit.measures == "percent"):
                return stated
    return None


def _results(
    figure: Figure, text: str, inputs: list[Stated]
) -> Iterator[tuple[float, str, tuple[Stated, ...]]]:
    measures = figure.unit.measures or ("points" if figure.noun == "point" else "")
    if figure.form in ("year", "decade", "ordinal"):
        return
    direction = clause_of(text, figure).direction
    is_gap = bool(direction or _GAP.search(text))
    for used in permutations(inputs, 2):
        one, other = used[0].figure, used[1].figure
        a, b = one.value * one.unit.size, other.value * other.unit.size
        if a <= 0 or b <= 0:
            continue
        if _RATE.search(text) and one.unit == figure.unit and "year" not in (one.form, other.form):
            yield one.value / other.value, f"{one.text} ÷ {other.text}", used
        if (
            _RATE.search(text)
            and _SUM.search(text)
            and one.unit == figure.unit
            and other.noun
            and not other.unit.measures
        ):
            yield one.value * other.value, f"{one.text} × {other.text}", used
        if not same_kind(one, other):
            continue
        if one.form == "year":
            if a > b and (
                figure.unit == UNITS["years"] or (not (measures or figure.noun) and _GAP.search(text))
            ):
                yield a - b, f"{one.text} − {other.text}", used
            continue
        if measures == "times" and a > b:
            yield a / b, f"{one.text} ÷ {other.text}", used
        if measures == "percent" and one.unit.measures != "percent":
            if a < b and not direction:
                yield 100 * a / b, f"{one.text} ÷ {other.text}", used
            if is_gap and (a - b) * direction >= 0:
                yield 100 * abs(a - b) / b, f"({one.text} − {other.text}) ÷ {other.text}", used
        if (
            a > b
            and is_gap
            # Taking $1.18 from $2.6 billion is no arithmetic, and would lift that figure out of its context.
            and not _fits(figure, a / figure.unit.size)
            and one.unit.measures in (figure.unit.measures, "percent" if measures == "points" else measures)
        ):
            yield (a - b) / figure.unit.size, f"{one.text} − {other.text}", used
    alike = [
        stated for stated in inputs if same_kind(figure, stated.figure) and stated.figure.unit == figure.unit
    ]
    if _SUM.search(text) and _EACH_OF_TWO.search(text):
        yield from ((2 * each.figure.value, f"{each.figure.text} × 2", (each,)) for each in alike)
    for group in (*combinations(alike, 2), *combinations(alike, 3), tuple(alike)):
        total, written = (
            sum(each.figure.value for each in group),
            " + ".join(each.figure.text for each in group),
        )
        if len(group) > 1 and _SUM.search(text):
            yield total, written, group
        if len(group) > 1 and _MEAN.search(text):
            yield total / len(group), f"({written}) ÷ {len(group)}", group


def _ages(
    figure: Figure, inquiry: Inquiry, inputs: list[Stated]
) -> Iterator[tuple[float, str, tuple[Stated, ...]]]:
    if figure.unit == UNITS["years"] and _UNTIL_TODAY.search(inquiry.assertion.text):
        year = inquiry.assertion.today.year
        for stated in inputs + (_beginnings(inquiry) if " old" in inquiry.assertion.text else []):
            if stated.figure.form == "year":
                yield year - stated.figure.value, f"{year} − {stated.figure.text}", (stated,)


def _beginnings(inquiry: Inquiry) -> list[Stated]:
    """An age shares no word with the sentence that gives the year of founding or birth."""
    sources = dict.fromkeys(sentence.source for sentence in inquiry.closest[:1] + inquiry.anchors)
    sentences = [sentence for source in sources for sentence in source.search(_BEGINS, 1)]
    return [Stated(each, sentence) for sentence in sentences for each in sentence.figures]


def _rescaled(
    text: str, figure: Figure, inputs: list[Stated]
) -> Iterator[tuple[float, str, tuple[Stated, ...]]]:
    """So much a month comes to so much a year."""
    for stated in inputs:
        period = clause_of(stated.sentence.text, stated.figure).period
        for (short, long), times in _TIMES_IN.items():
            if stated.figure.unit != figure.unit:
                continue
            if period == short and long in text.replace("annual", "year"):
                yield stated.figure.value * times, f"{stated.figure.text} × {times}", (stated,)
            if period == long and short in text.replace("daily", "day"):
                yield stated.figure.value / times, f"{stated.figure.text} ÷ {times}", (stated,)


def _fits(figure: Figure, value: float) -> bool:
    return math.isfinite(value) and rounds_to(replace(figure, value=abs(figure.value)), value, computed=True)


def _shown(value: float) -> str:
    return f"{value:,.2f}".rstrip("0").rstrip(".") if abs(value) >= 1 else f"{value:.3g}"
