"""The other things that a source's figure may mean. They show that a claim's figure is there, never more."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import regex

from agent.grounding.values.characters import plain_digits
from agent.grounding.values.figures import Figure, figures
from agent.grounding.values.number_words import MONEY, SCALE_LETTERS, SCALES, SHORT_MEASURES, UNITS, Unit
from tools.text.words import fold, words

_CURRENCY = r"(?:[$€£₹¥]|\b(?:usd|eur|gbp|inr|rs)\.?)"
_SCALE = regex.compile(
    rf"""(?ix)(?<![\d.,]\ ?)(?:\b(?P<word>(?:thousand|million|billion|lakh|crore)s?|mn|bn|करोड़|लाख)\b
    |{_CURRENCY}\ ?(?P<letter>[kmb])\b|(?P<zeros>['’(]000s?\b|{_CURRENCY}000s?\b|\b000s\b))"""
)
_UNIT = regex.compile(r"(?i:US|CA?|AU?|NZ|HK|S)?\$|[€£₹¥%]|\b[A-Z]{3}\b|\bRs\b|(?<=\()[^()]{1,20}(?=\))")
_PARTS = regex.compile(r"(?i) in | out of |(?<=\d)(?:[:点]|\s?h\s?)(?=\d)")
_SPACED = regex.compile(r"(?<=\d) (?=\d)")
_TWO_PLACES = regex.compile(r"(\d+)[:.](\d+)(?=[:.]\d)|(\d+)(?::|\s?h\s?)(\d\d)$")


@lru_cache(maxsize=1000)
def scale_in(label: str) -> float | None:
    """The unit that a caption or a header gives its figures: "in millions", "£bn", "(000s)"."""
    if (found := _SCALE.search(label)) is None:
        return None
    if found["word"]:
        word = words(found["word"])[0]
        return SCALES.get(word) or SCALES[word.removesuffix("s")]
    return SCALE_LETTERS[found["letter"].lower()] if found["letter"] else 1e3


@lru_cache(maxsize=1000)
def unit_in(label: str) -> Unit | None:
    """The one unit that a caption or a header names: "Revenue (€m)", "Length (km)", "Change, %"."""
    found = {UNITS[word] for word in map(fold, _UNIT.findall(label)) if word in UNITS}
    return found.pop() if len(found) == 1 else None


def money_in(label: str) -> Unit | None:
    unit = unit_in(label)
    return unit if unit and unit.measures in MONEY else None


def scaled(figure: Figure, scale: float) -> Figure:
    return replace(figure, value=figure.value * scale, scale=scale, form="digits")


def other_readings(figure: Figure, scale: float | None, *, decimal_comma: bool) -> Iterator[Figure]:
    others = [
        replace(each, start=figure.start, end=figure.end, hedge=figure.hedge, table_unit=figure.table_unit)
        for each in (*_respelled(figure, decimal_comma), *_in_other_degrees(figure), *written_out(figure))
        if (each.value, each.unit) != (figure.value, figure.unit)
    ]
    yield from others
    if scale and figure.scale == 1 and figure.unit.measures != "percent":
        yield from (scaled(each, scale) for each in (figure, *others))


def parts_of(figure: Figure) -> list[Figure]:
    """The two numbers of "one in five" or of "14:30"."""
    return figures(_PARTS.sub("|", figure.text)) if _PARTS.search(figure.text) else []


def written_out(figure: Figure) -> list[Figure]:
    """With the scale and unit that its next word may stand for: 37 Mt as 37 million tonnes."""
    if figure.unit.measures or figure.noun not in SHORT_MEASURES:
        return []
    scale, unit = SHORT_MEASURES[figure.noun]
    value = float(f"{figure.value * scale:.15g}")
    return [replace(figure, value=value, scale=figure.scale * scale, unit=unit, form="digits", noun="")]


def _respelled(figure: Figure, decimal_comma: bool) -> Iterator[Figure]:
    text = plain_digits(figure.text)
    # "1.000" is a thousand to half the world, and a language does not always say which half wrote it.
    for each in figures(text, decimal_comma=not decimal_comma) if regex.search(r"\d[.,]\d", text) else ():
        if abs(each.value) > abs(figure.value):
            yield each
        elif round(each.value / each.scale * 1000) % 10:
            # Only digit for digit, or "12,481" would pass for 12.5.
            yield replace(each, decimals=0)
    # "98 452" may be two cells, in a language that does not group its digits with spaces.
    if not decimal_comma and _SPACED.search(text):
        yield from figures(_SPACED.sub("|", text))
    yield from parts_of(figure)
    if places := _TWO_PLACES.match(text):
        # Version 3.10.2 is of 3.10, 14:30:05 is at 14:30, and 2:03 may be a runner's time.
        yield from figures(places[0])
        if places[3]:
            sixtieths = int(places[3]) * 60 + int(places[4])
            yield from (Figure(text, 0, 0, sixtieths, UNITS[unit]) for unit in ("minutes", "seconds"))


def _in_other_degrees(figure: Figure) -> Iterator[Figure]:
    """As a temperature, and as a change in one."""
    if figure.unit == UNITS["celsius"]:
        values, unit = (figure.value * 1.8 + 32, figure.value * 1.8), UNITS["fahrenheit"]
    elif figure.unit == UNITS["fahrenheit"]:
        values, unit = ((figure.value - 32) / 1.8, figure.value / 1.8), UNITS["celsius"]
    else:
        return
    for value in values:
        yield from (
            replace(figure, value=round(value, places), unit=unit, decimals=places) for places in (0, 1)
        )
