"""The number that starts at a word, in digits or spelled out."""

from bisect import bisect_left
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple, TypeVar

import regex

from agent.grounding.values import number_words as known
from agent.grounding.values.notations import notations
from agent.grounding.values.number_words import Form, Unit
from tools.text.words import STOP_WORDS, fold

_TOKEN = regex.compile(
    r"\d{1,3}(?:[ '’]\d{3}){1,6}(?!\d)(?:[.,]\d{1,9})?"
    r"|\d{1,30}(?:[.,]\d{1,30}){0,8}|(?<![\w.])\.\d{1,9}"
    r"|(?i:(?:US|CA?|AU?|NZ|HK|S|R)\$|k?m[2²]|[km]b/d\b)|[^\P{L}\p{Han}](?:[^\P{L}\p{Han}]|\p{M})*|[^\s/]"
)
_GROUPED = regex.compile(r"[1-9]\d{0,2}(?:(?:,\d{2})*,\d{3}|(?:,\d{3})+|(?:\.\d{3})+)")
_ORDINAL_ENDINGS = frozenset(("st", "nd", "rd", "th", "वां", "वें", "वीं"))
_STARTERS = frozenset().union(
    known.ORDINALS, known.FRACTIONS, known.MULTIPLES, known.ADDED_PARTS, ("a", "सौ")
)
TELLTALES = _STARTERS.union(known.CARDINALS, known.SCALES) - {"a"}
_POWER = r"(?:\^\(?(?P<power>[-−+]?\d{1,2})\)?|(?P<power>⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]{1,2}))"
_TIMES_A_POWER = regex.compile(
    rf" ?[×x*] ?10{_POWER}|[eE](?P<power>[-+]\d{{1,2}}|\d\d?\b)|(?<=\b10)(?P<alone>){_POWER}"
)
_NUMBER_PREFIXES = frozenset((*known.CURRENCIES, "fy", "mid", "pre", "post", "top", "under", "over"))
_PERCENT, _TIMES = Unit("percent"), Unit("times")
_T = TypeVar("_T")
_fold = lru_cache(maxsize=50_000)(fold)


class _Token(NamedTuple):
    word: str
    start: int
    end: int


class Number(NamedTuple):
    value: float
    after: int
    form: Form = "digits"
    decimals: int = 0
    unit: Unit = Unit()


class NumberReader:
    def __init__(self, text: str, decimal_comma: bool, language: str) -> None:
        self.text, self.decimal_comma, self.language = text, decimal_comma, language
        self.is_french = language == "fr"
        self.cardinals = known.CARDINALS_OF.get(language, known.CARDINALS)
        self.notations = notations(text)
        self.tokens = [_Token(_fold(found[0]), *found.span()) for found in _TOKEN.finditer(text)]
        self.words = [token.word for token in self.tokens]

    def _number(self, at: int) -> Number | None:
        word, start = self.words[at], self.tokens[at].start
        if start in self.notations:
            written, end = self.notations[start]
            return Number(written.value, self._token_at(end), written.form, written.decimals, written.unit)
        # A superscript that is no exponent is a footnote's mark, though it folds to a digit.
        if self.text[self.tokens[at].end - 1].isdecimal():
            return self._share(at) or self._digits(at)
        return self._share(at) or self._spelled(at) if word in _STARTERS or word in self.cardinals else None

    def _share(self, at: int) -> Number | None:
        """ "One in five", "3 out of 4"."""
        last = at + (3 if self.words[at + 1 : at + 3] == ["out", "of"] else 2)
        if last == at + 2 and self._word(at + 1) != "in":
            return None
        part, whole = (
            int(word) if word.isdecimal() and len(word) < 3 else self.cardinals.get(word, 0)
            for word in (self._word(at), self._word(last))
        )
        goes_on = self._word(last + 1) in known.SCALES or self._word(last + 1) in known.UNITS
        is_share = 0 < part < whole <= (10 if self._word(last).isdecimal() else 20) and not goes_on
        return Number(100 * part / whole, last + 1, "fraction", unit=_PERCENT) if is_share else None

    def _token_at(self, offset: int) -> int:
        return bisect_left(self.tokens, offset, key=lambda token: token.start)

    def _word(self, at: int) -> str:
        return self.words[at] if 0 <= at < len(self.words) else ""

    def _touches(self, at: int) -> bool:
        """Whether no space parts this token from the one before."""
        return 0 < at < len(self.tokens) and self.tokens[at - 1].end == self.tokens[at].start

    def _phrase(self, at: int, table: Mapping[str, _T]) -> tuple[_T | None, int]:
        for length in (3, 2, 1):
            if (phrase := " ".join(self.words[at : at + length])) in table:
                return table[phrase], min(at + length, len(self.words))
        return None, at

    def _digits(self, at: int) -> Number | None:
        if self._word(at)[0].isalpha() or self._is_in_name(at):
            return None
        written = regex.sub(r"[^\d.,]", "", self._word(at))
        last = max(written.rfind("."), written.rfind(","))
        marks = written.count(".") + written.count(",")
        whole, decimals = (written[:last], written[last + 1 :]) if marks else (written, "")
        if _GROUPED.fullmatch(written) and (marks > 1 or (written[last] == ".") == self.decimal_comma):
            whole, decimals = written, ""
        elif marks > 1 and not _GROUPED.fullmatch(whole):
            # A version or a section number: its digits still have to agree.
            whole, *parts = regex.split("[.,]", written)
            decimals = "".join(part.zfill(3) for part in parts)
        value = float(f"0{whole.replace(',', '').replace('.', '')}.{decimals}")
        if self._touches(at + 1) and self._word(at + 1) in _ORDINAL_ENDINGS:
            return Number(value, at + 2, "ordinal")
        if power := _TIMES_A_POWER.match(self.text, self.tokens[at].end):
            exponent = int(_fold(power["power"]).replace("−", "-"))
            after = self._token_at(power.end())
            mantissa = value if power["alone"] is None else 1
            return Number(mantissa * 10.0**exponent, after, "digits", len(decimals) - exponent)
        if len(self._word(at)) == 4 and not marks and 1000 <= value <= 2100:
            suffix = at + 1 + (self._word(at + 1) in ("'", "’"))
            if self._word(suffix) == "s" and self._touches(suffix) and value % 10 == 0:
                return Number(value, suffix + 1, "decade")
            return Number(value, at + 1, "year")
        return Number(value, at + 1, "digits", len(decimals))

    def _is_in_name(self, at: int) -> bool:
        """The 4 of "GPT-4" and the 2 of "word2vec" are left to the rule on names."""
        before = at - 1 - (self._word(at - 1) == "-" and self._touches(at - 1))
        if not self._touches(at) or self._word(before) in _NUMBER_PREFIXES:
            return False
        written = self.text[self.tokens[before].start : self.tokens[before].end]
        is_inside = before == at - 1 and self._touches(at + 1) and len(self._word(at + 1)) > 2
        return written.isascii() and written.isalpha() and (is_inside or not written.islower())

    def _spelled(self, at: int) -> Number | None:
        word = self._word(at)
        if self.words[at + 1 : at + 3] == ["-", word] and not word.isascii():
            # Hindi says "each" by repeating the number, and what follows belongs to the second.
            return None
        if word in known.MULTIPLES:
            return Number(known.MULTIPLES[word], at + 1, "words", unit=_TIMES)
        if word in known.ADDED_PARTS:
            count = known.CARDINALS.get(self._word(at + 1))
            return Number((count or 1) + known.ADDED_PARTS[word], at + 1 + bool(count), "words", 2)
        if word in known.FRACTIONS and self._word(at + 1) in known.SCALES:
            return Number(1 / known.FRACTIONS[word], at + 1, "words", 2)
        if known.FRACTIONS.get(word) == 2:
            if self._word(at + 1) in ("a", "an") and self._is_measure(at + 2):
                return Number(0.5, at + 2, "words", 1)
            return Number(50, at + 1, "fraction", unit=_PERCENT)
        if word in known.ORDINALS:
            return Number(known.ORDINALS[word], at + 1, "ordinal")
        if word == "सौ":
            return Number(100, at + 1, "words")
        value, after = (1.0, at + 1) if word == "a" else self._cardinal(at)
        joined = after + (self._word(after) == "-")
        if value >= 20 and value % 10 == 0 and known.ORDINALS.get(self._word(joined), 10) < 10:
            return Number(value + known.ORDINALS[self._word(joined)], joined + 1, "ordinal")
        parts = known.FRACTIONS.get(self._word(joined), 0)
        is_of_a = self._word(joined + 1) == "of" and self._word(joined + 2) in ("a", "an")
        if 0 < value < parts and is_of_a and self._is_measure(joined + 3):
            return Number(value / parts, joined + 3, "words", 2)
        if 0 < value < parts and (word != "a" or self._word(joined + 1) == "of" or self._is_by(at, joined)):
            return Number(100 * value / parts, joined + 1, "fraction", unit=_PERCENT)
        for half in (["and", "a", "half"], ["-", "and", "-", "a", "-", "half"]):
            if self.words[after : after + len(half)] == half:
                return Number(value + 0.5, after + len(half), "words", 1)
        if after == at or (word == "a" and self._word(after) not in known.SCALES):
            return None
        return Number(value, after, "words", int(value % 1 > 0))

    def _is_measure(self, at: int) -> bool:
        return self._word(at) in known.SCALES or self._phrase(at, known.UNITS)[0] is not None

    def _is_by(self, first: int, last: int) -> bool:
        """ "Fell by a quarter", but not "by a quarter point" or "by a third party"."""
        following = self._word(last + 1)
        return self._word(first - 1) == "by" and (following in STOP_WORDS or following in ("", ".", ",", ";"))

    def _cardinal(self, at: int) -> tuple[float, int]:
        """ "Forty-two", "treinta y cinco", "quatre-vingt-dix"."""
        if (value := self.cardinals.get(self._word(at))) is None:
            return 0, at
        while more := self.cardinals.get(
            self._word(joined := at + 1 + (self._word(at + 1) in ("-", "y", "et")))
        ):
            room = 100 if value % 100 == 0 else 20 if self.is_french and value % 100 in (60, 80) else 10
            if self.is_french and ((value, more) == (4, 20) or (1 < value < 10 and more == 100)):
                value *= more
            elif value % 10 == 0 and value >= (10 if self.is_french else 20) and more < room:
                value += more
            else:
                break
            at = joined
        return value, at + 1
