"""Numbers with a notation of their own: 2:30 p.m., 2:03:45, 4¾, FY25, 三十五."""

import unicodedata
from collections.abc import Callable
from typing import NamedTuple

import regex

from agent.grounding.values.number_words import UNITS, Form, Unit

_HAN_DIGITS = dict(zip("〇一二三四五六七八九零两兩", [*range(10), 0, 2, 2], strict=True))
_HAN_PLACES = {"十": 10, "百": 100, "千": 1000}
_HAN_DIGIT = f"[{''.join(_HAN_DIGITS)}]"
_HAN = rf"(?:十|{_HAN_DIGIT}(?!{_HAN_DIGIT}))(?:[十百千]零?{_HAN_DIGIT}?|(?<=十){_HAN_DIGIT}){{0,6}}+"
_HOUR = r"(?<![\d:.,])(?P<hour>[01]?\d|2[0-3])"
_MINUTE = r"(?P<minute>[0-5]\d)"
_OF_THE_CLOCK = r"\s?(?:(?P<half>[ap])(?:m\b|\.m\b\.?)|uhr\b|बजे|o['’]clock|点(?!\d)|(?=gmt|utc|bst|cet))"


class Notation(NamedTuple):
    value: float
    unit: Unit = Unit()
    form: Form = "digits"
    decimals: int = 0


def notations(text: str) -> dict[int, tuple[Notation, int]]:
    """By where each starts, with where it ends."""
    return {
        found.start(): (read(found), found.end())
        for pattern, read in reversed(_READERS)
        for found in pattern.finditer(text)
    }


def _duration(found: "regex.Match[str]") -> Notation:
    seconds = (int(found["hours"] or 0) * 60 + int(found["minutes"])) * 60 + float(found["seconds"] or 0)
    if found["seconds"] is None:
        return Notation(seconds / 60, UNITS["minutes"])
    return Notation(seconds, UNITS["seconds"], decimals=len(found["seconds"].partition(".")[2]))


def _time_of_day(found: "regex.Match[str]") -> Notation:
    """In hours on a twelve-hour dial, so that "at 8" can be either half of the day."""
    hour = int(found["hour"])
    half = found["half"] or ("p" if hour > 12 else "a" if int(found["hour"][0]) == 0 else "")
    value = (hour % 12 or 12) + int(found["minute"] or 0) / 60
    return Notation(value, Unit("time of day", variety=half.lower()), decimals=2)


def _mixed_fraction(found: "regex.Match[str]") -> Notation:
    part = unicodedata.numeric(found["sign"]) if found["sign"] else int(found["top"]) / int(found["bottom"])
    return Notation(int(found["whole"] or 0) + part, decimals=2)


def _height(found: "regex.Match[str]") -> Notation:
    return Notation(int(found["feet"]) * 12 + int(found["inches"]), UNITS["inches"])


def _short_year(found: "regex.Match[str]") -> Notation:
    return Notation(int(found[0]) + (2000 if int(found[0]) < 50 else 1900), form="year")


def _han(found: "regex.Match[str]") -> Notation:
    total, digit = 0, 0
    for sign in found[0]:
        if sign in _HAN_PLACES:
            total, digit = total + (digit or 1) * _HAN_PLACES[sign], 0
        else:
            digit = _HAN_DIGITS[sign]
    return Notation(total + digit, form="words")


def _han_year(found: "regex.Match[str]") -> Notation:
    return Notation(int("".join(str(_HAN_DIGITS[sign]) for sign in found[0])), form="year")


# Of two that start in one place, the first wins.
_READERS: list[tuple["regex.Pattern[str]", Callable[["regex.Match[str]"], Notation]]] = [
    (regex.compile(pattern, regex.IGNORECASE), read)
    for pattern, read in (
        (
            r"(?<![\d:.,])(?:(?P<hours>\d\d?):(?P<minutes>[0-5]\d):(?P<seconds>[0-5]\d(?:\.\d{1,3})?)"
            r"|(?P<minutes>\d\d?):(?P<seconds>[0-5]\d\.\d{1,3})"
            r"|(?P<hours>\d\d?)h ?(?P<minutes>\d\d?) ?m(?:ins?)?\b)(?!\d)",
            _duration,
        ),
        (
            rf"{_HOUR}(?:(?:[:.]{_MINUTE})?{_OF_THE_CLOCK}|(?::|\s?h\s?|点){_MINUTE}(?!\d)分?)",
            _time_of_day,
        ),
        (
            r"(?<![\d.,])(?:(?:(?P<whole>\d{1,6}) ?)?(?P<sign>[¼-¾⅐-⅞])"
            r"|(?P<whole>\d{1,3}) (?P<top>[1357])/(?P<bottom>[248])(?![\d/]))",
            _mixed_fraction,
        ),
        (r"(?<![\d.,'’])(?P<feet>\d)['’′] ?(?P<inches>1[01]|\d)[\"”″]", _height),
        (
            r"(?<=\bFY ?|\b(?:[1-4]Q|[12]H)|\b(?:in|of|since|Q[1-4]|H[12]) ?['’])\d\d(?!\w|[.,]\d)",
            _short_year,
        ),
        (rf"{_HAN_DIGIT}{{4}}(?=年)", _han_year),
        # The same signs spell ordinary words and names, so they count only where something is counted.
        (
            rf"(?<=百分之){_HAN}|(?<![第十百千]|{_HAN_DIGIT}){_HAN}(?=[万萬亿億个個家名人位年次条座项件元倍岁天])",
            _han,
        ),
    )
]
