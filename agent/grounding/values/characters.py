"""One form for the characters that look or mean the same. Offsets do not change."""

import unicodedata

import regex

_SPACE = regex.compile(r"[^\P{Zs} ]|[\r\ufeff]")
_DIGIT = regex.compile(r"[^\P{Nd}0-9]")
_POINT = regex.compile(r"(?<=\d)[·．](?=\d)")
_COMMA = regex.compile(r"(?<=[０-９])，(?=[０-９]{3})")


def plain_spaces(text: str) -> str:
    return str(_SPACE.sub(" ", text))


def plain_digits(text: str) -> str:
    """Its spaces too, since they stand inside figures."""
    if text.isascii():
        return text
    text = _COMMA.sub(",", _POINT.sub(".", plain_spaces(text)))
    return str(_DIGIT.sub(lambda digit: str(unicodedata.digit(digit[0], 0)), text))
