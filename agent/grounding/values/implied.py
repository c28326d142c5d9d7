"""Figures that a source gives without writing a number: a "weeklong" trial lasts seven days."""

from collections.abc import Iterator

import regex

from agent.grounding.values.figures import Figure
from agent.grounding.values.number_words import CARDINALS, SCALES, UNITS, Form, Unit
from tools.text.words import fold

_ONE_UNIT = regex.compile(
    r"(?i)\b(?:(?:an?|per|last|past|next|following|previous) )?(hour|day|week|month|year|decade)"
    r"(?:-?long|(?P<half> and a half))?\b"
)
_FISCAL_YEAR = regex.compile(r"\bFY ?(\d\d|\d{4})\b(?![-–/]\d)")
_PER = regex.compile(r"(?i)\b(?:per|every) (hundred|thousand|lakh|million)\b")
_DECADE = regex.compile(
    r"(?i)\bthe (?:(?:early|mid|late)[ -])?(?:['’]?(?P<tens>\d0)s|(?P<word>\w{3,6})ties)\b"
)
_YEARS, _POINTS = UNITS["years"], UNITS["percentage points"]
_PHRASES: list[tuple["regex.Pattern[str]", float, Unit, Form]] = [
    (regex.compile(pattern, regex.IGNORECASE), value, unit, "period" if unit.measures == "time" else "words")
    for pattern, value, unit in (
        (r"\bfortnight", 2, UNITS["weeks"]),
        (r"\bquarter(?:ly)?\b(?! of (?!\d{4})|-final)|\bQ[1-4]\b|तिमाही", 3, UNITS["months"]),
        (r"\bhalf[ -]year|\b(?:first|second) half of\b|\bH[12]\b|छमाही", 6, UNITS["months"]),
        (r"\ba?round[ -]the[ -]clock\b", 24, UNITS["hours"]),
        (r"\bquarter(?: of a |[ -])century\b", 25, _YEARS),
        (r"\bhalf(?: a |[ -])century\b", 50, _YEARS),
        (r"(?<!half |quarter of )\ba century\b|\bcentury-(?:old|long)\b|\bcentenary\b", 100, _YEARS),
        (r"\bquarter(?: of a |[ -])(?:percentage[ -])?point\b", 0.25, _POINTS),
        (r"\bhalf(?: a |[ -])(?:percentage[ -])?point\b", 0.5, _POINTS),
        (r"\b(?:noon|midday)\b", 12, Unit("time of day", variety="p")),
        (r"\bmidnight\b", 12, Unit("time of day", variety="a")),
        (r"\bhat[ -]?trick\b", 3, Unit()),
        (r"\b(?:nil|goalless)\b", 0, Unit()),
    )
]


def implied_figures(text: str) -> Iterator[Figure]:
    for found in _ONE_UNIT.finditer(text):
        if found[0] != found[1]:
            yield _at(found, 1.5 if found["half"] else 1, UNITS[fold(found[1])], "period")
    for found in _FISCAL_YEAR.finditer(text):
        # FY25 is 2024-25.
        yield _at(found, int(found[1]) - 1 + 2000 * (len(found[1]) == 2), Unit(), "year")
    for found in _PER.finditer(text):
        yield _at(found, SCALES[fold(found[1])], Unit(), "words")
    for found in _DECADE.finditer(text):
        # Before the thirties, the words alone do not say which century is meant.
        if (tens := int(found["tens"] or CARDINALS.get(fold(f"{found['word']}ty"), 0))) >= 30:
            yield _at(found, 1900 + tens, Unit(), "decade")
    for pattern, value, unit, form in _PHRASES:
        yield from (_at(found, value, unit, form) for found in pattern.finditer(text))


def _at(found: "regex.Match[str]", value: float, unit: Unit, form: Form) -> Figure:
    decimals = len(f"{value:g}".partition(".")[2])
    # A hat-trick counts something, so it does not give "3%" as a bare 3 would.
    noun = fold(found[0]) if form == "words" and not unit.measures else ""
    return Figure(found[0], found.start(), found.end(), value, unit, form, decimals=decimals, noun=noun)
