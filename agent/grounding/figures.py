"""The figures in a sentence, by value and unit, however they are spelled."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal, NamedTuple, TypeVar

import regex

from agent.grounding import number_words as known
from agent.grounding.number_words import Hedge, Unit
from tools.words import STOP_WORDS, fold, stem

_TOKEN = regex.compile(
    r"\d{1,3}(?:[ \u00a0\u202f\u2009'’]\d{3}){1,6}(?!\d)(?:[.,]\d{1,9})?"
    r"|\d{1,30}(?:[.,]\d{1,30}){0,8}|(?<![\w.])\.\d{1,9}"
    r"|[千万萬亿億]|(?i:US\$|k?m[2²])|\p{L}[\p{L}\p{M}]*|[^\s/]"
)
_GROUPED = regex.compile(r"[1-9]\d{0,2}(?:(?:,\d{2})*,\d{3}|(?:,\d{3})+|(?:\.\d{3})+)")
_ORDINAL_ENDINGS = frozenset(("st", "nd", "rd", "th", "वां", "वें", "वीं"))
_STARTERS = frozenset().union(
    known.CARDINALS, known.ORDINALS, known.FRACTIONS, known.MULTIPLES, known.ADDED_PARTS, ("a", "सौ")
)
_TELLTALES = (_STARTERS | known.SCALES.keys()) - {"a"}
_DIGIT = regex.compile(r"\d")
_NUMBER_PREFIXES = frozenset((*known.CURRENCIES, "mid", "pre", "post", "top", "under", "over"))
_PERCENT, _TIMES = Unit("percent"), Unit("times")
_T = TypeVar("_T")
_fold = lru_cache(maxsize=50_000)(fold)

Form = Literal["digits", "words", "ordinal", "fraction", "year", "decade"]


@dataclass(frozen=True, slots=True)
class Figure:
    text: str
    start: int
    end: int
    # With its scale applied: 1,200,000 for "1.2 million".
    value: float
    unit: Unit
    form: Form = "digits"
    scale: float = 1.0
    decimals: int = 0
    hedge: Hedge = ""
    # The stem of the word that follows, which is often the thing counted.
    noun: str = ""


class _Token(NamedTuple):
    word: str
    start: int
    end: int


class _Number(NamedTuple):
    value: float
    after: int
    form: Form = "digits"
    decimals: int = 0
    unit: Unit = Unit()


def figures(text: str, *, decimal_comma: bool = False) -> list[Figure]:
    """Every figure, in order; a range gives its two ends. `decimal_comma` settles "1,234" and "1.234"."""
    return _Parser(text, decimal_comma).parse()


def may_hold_figure(folded_words: Sequence[str]) -> bool:
    """A cheap test that spares most of a page from being parsed."""
    return not _TELLTALES.isdisjoint(folded_words) or _DIGIT.search("".join(folded_words)) is not None


class _Parser:
    def __init__(self, text: str, decimal_comma: bool) -> None:
        self.text = text
        self.decimal_comma = decimal_comma
        self.tokens = [_Token(_fold(found[0]), *found.span()) for found in _TOKEN.finditer(text)]
        self.words = [token.word for token in self.tokens]

    def parse(self) -> list[Figure]:
        found: list[Figure] = []
        after = 0
        for at, word in enumerate(self.words):
            if word == "q" and self._touches(at + 1) and self._word(at + 1) in ("1", "2", "3", "4"):
                start, end = self.tokens[at].start, self.tokens[at + 1].end
                value = float(self._word(at + 1))
                found.append(
                    Figure(self.text[start:end], start, end, value, Unit(), "ordinal", noun="quarter")
                )
            if at < after or not (word[-1:].isdecimal() or word in _STARTERS):
                continue
            if number := self._digits(at) if word[-1].isdecimal() else self._spelled(at):
                figure, after = self._figure(at, number)
                if found and _fold(self.text[found[-1].end : figure.start].strip()) in known.RANGE_WORDS:
                    found[-1], figure = _as_range(found[-1], figure)
                if found and self._is_remainder(found[-1], figure):
                    figure = self._joined(found.pop(), figure)
                found.append(figure)
        return found

    def _is_remainder(self, whole: Figure, part: Figure) -> bool:
        """The 9 of "2 hours 9 minutes", or the 2 of "6 feet 2 inches"."""
        return (
            bool(whole.unit.measures)
            and whole.unit.measures == part.unit.measures
            and whole.decimals == 0
            and 0 < part.value * part.unit.size < whole.unit.size
            and self.text[whole.end : part.start].strip() in ("", "and")
        )

    def _joined(self, whole: Figure, part: Figure) -> Figure:
        value = round(whole.value * whole.unit.size / part.unit.size + part.value, 6)
        text = self.text[whole.start : part.end]
        return replace(part, text=text, start=whole.start, value=value, hedge=whole.hedge or part.hedge)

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

    def _digits(self, at: int) -> _Number | None:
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
            whole, _, decimals = written.replace(",", ".").partition(".")
            decimals = decimals.replace(".", "")
        value = float(f"0{whole.replace(',', '').replace('.', '')}.{decimals}")
        if self._touches(at + 1) and self._word(at + 1) in _ORDINAL_ENDINGS:
            return _Number(value, at + 2, "ordinal")
        if len(self._word(at)) == 4 and not marks and 1000 <= value <= 2100:
            suffix = at + 1 + (self._word(at + 1) in ("'", "’"))
            if self._word(suffix) == "s" and self._touches(suffix) and value % 10 == 0:
                return _Number(value, suffix + 1, "decade")
            return _Number(value, at + 1, "year")
        return _Number(value, at + 1, "digits", len(decimals))

    def _is_in_name(self, at: int) -> bool:
        """The 4 of "GPT-4" and the 5 of "H5N1" are left to the rule on names."""
        before = at - 1 - (self._word(at - 1) == "-" and self._touches(at - 1))
        if not self._touches(at) or self._word(before) in _NUMBER_PREFIXES:
            return False
        written = self.text[self.tokens[before].start : self.tokens[before].end]
        return written.isascii() and written.isalpha() and not written.islower()

    def _spelled(self, at: int) -> _Number | None:
        word = self._word(at)
        if word in known.MULTIPLES:
            return _Number(known.MULTIPLES[word], at + 1, "words", unit=_TIMES)
        if word in known.ADDED_PARTS:
            count = known.CARDINALS.get(self._word(at + 1))
            return _Number((count or 1) + known.ADDED_PARTS[word], at + 1 + bool(count), "words", 2)
        if known.FRACTIONS.get(word) == 2:
            if self._word(at + 1) == "a" and self._word(at + 2) in known.SCALES:
                return _Number(0.5, at + 2, "words", 1)
            return _Number(50, at + 1, "fraction", unit=_PERCENT)
        if word in known.ORDINALS:
            return _Number(known.ORDINALS[word], at + 1, "ordinal")
        if word == "सौ":
            return _Number(100, at + 1, "words")
        value, after = (1.0, at + 1) if word == "a" else self._below_hundred(at)
        joined = after + (self._word(after) == "-")
        if value >= 20 and value % 10 == 0 and known.ORDINALS.get(self._word(joined), 10) < 10:
            return _Number(value + known.ORDINALS[self._word(joined)], joined + 1, "ordinal")
        parts = known.FRACTIONS.get(self._word(joined), 0)
        if 0 < value < parts and (word != "a" or self._word(joined + 1) == "of"):
            return _Number(100 * value / parts, joined + 1, "fraction", unit=_PERCENT)
        for half in (["and", "a", "half"], ["-", "and", "-", "a", "-", "half"]):
            if self.words[after : after + len(half)] == half:
                return _Number(value + 0.5, after + len(half), "words", 1)
        if after == at or (word == "a" and self._word(after) not in known.SCALES):
            return None
        return _Number(value, after, "words", int(value % 1 > 0))

    def _below_hundred(self, at: int) -> tuple[float, int]:
        if (value := known.CARDINALS.get(self._word(at))) is None:
            return 0, at
        joined = at + 1 + (self._word(at + 1) == "-")
        if value >= 20 and value % 10 == 0 and 0 < known.CARDINALS.get(self._word(joined), 0) < 10:
            return value + known.CARDINALS[self._word(joined)], joined + 1
        return value, at + 1

    def _scaled(self, number: _Number, is_money: bool) -> tuple[float, float, int]:
        """The value, its last scale and where it ends: "2 lakh crore", "two hundred and five thousand"."""
        total, value, scale, at = 0.0, number.value, 1.0, number.after
        letter = self._word(at)
        if letter in known.SCALE_LETTERS and (is_money or (self._touches(at) and self._is_scale_letter(at))):
            return value * known.SCALE_LETTERS[letter], known.SCALE_LETTERS[letter], at + 1
        for _ in range(6):
            at += self._word(at) == "-" and self._word(at + 1) in known.SCALES
            if not (size := known.SCALES.get(self._word(at))):
                break
            value, scale, at = value * size, scale * size, at + 1
            rest, after = self._below_hundred(at + (self._word(at) == "and"))
            if number.form == "words" and rest and known.SCALES.get(self._word(after)) != size:
                total, value = (total, value + rest) if size == 100 else (total + value, rest)
                scale, at = 1.0, after
        return total + value, scale, at

    def _is_scale_letter(self, at: int) -> bool:
        return self._word(at) in ("k", "b") or self.text[self.tokens[at].start] == "M"

    def _figure(self, at: int, number: _Number) -> tuple[Figure, int]:
        first = at - 1 - (self._word(at - 1) == "." and self._word(at - 2) in ("rs", "रु"))
        currency = known.CURRENCIES.get(self._word(first))
        first = first if currency else at
        value, scale, after = self._scaled(number, currency is not None)
        unit = currency or number.unit
        if number.form == "ordinal" and self._word(after + (self._word(after) == "-")) == "century":
            number, value = number._replace(form="decade"), (value - 1) * 100
            after += 1 + (self._word(after) == "-")
        if not unit.measures and number.form not in ("ordinal", "decade"):
            written, end = self._phrase(after + self._joint(after, scale), known.UNITS)
            if written and not (number.form == "year" and written.measures in ("time", "times")):
                unit, after = written, end
        if self._word(first - 1) == "minus" or self._is_minus(first - 1):
            value, first = -value, first - 1
        form = "digits" if number.form == "year" and (unit.measures or scale > 1) else number.form
        start, end = self.tokens[first].start, self.tokens[after - 1].end
        noun = self._word(after + (self._word(after) == "-"))
        noun = stem(noun) if noun[:1].isalpha() and noun not in STOP_WORDS else ""
        hedge = self._hedge(first, after)
        value = float(f"{value:.15g}")
        return Figure(
            self.text[start:end], start, end, value, unit, form, scale, number.decimals, hedge, noun
        ), after

    def _joint(self, at: int, scale: float) -> int:
        """How many tokens part a number from its unit: "5-km", "3 Mio. Euro", "3 millions d'euros"."""
        if scale > 1 and self._word(at) in ("de", "di", "d", "."):
            return 1 + (self._word(at + 1) in ("'", "’"))
        return int(self._word(at) == "-")

    def _is_minus(self, at: int) -> bool:
        stands_free = not self._touches(at) or self._word(at - 1) in ("(", "|")
        follows_figure = self._word(at - 1)[-1:].isdecimal() or self._word(at - 1) == "%"
        return self._word(at) in ("-", "−") and self._touches(at + 1) and stands_free and not follows_figure

    def _hedge(self, first: int, after: int) -> Hedge:
        first -= self._word(first - 1) in ("a", "an")
        before = known.HEDGES.get(f"{self._word(first - 2)} {self._word(first - 1)}")
        return (
            before
            or known.HEDGES.get(self._word(first - 1))
            or self._phrase(after, known.HEDGES_AFTER)[0]
            or self._phrase(after + 1, known.HEDGES_AFTER)[0]
            or ""
        )


def _as_range(low: Figure, high: Figure) -> tuple[Figure, Figure]:
    """Share what a range writes once: "$5-10 million", "2019-20"."""
    if low.form == "year":
        year = low.value // 100 * 100 + high.value
        if len(high.text) == 2 and high.start - low.end == 1 and year > low.value:
            return low, replace(high, value=year, form="year")
        return low, high
    if high.form not in ("digits", "words") or low.form not in ("digits", "words"):
        return low, high
    if low.unit.measures and high.unit.measures and low.unit != high.unit:
        return low, high
    if low.scale == 1 and low.value < high.value / high.scale:
        low = replace(low, value=float(f"{low.value * high.scale:.15g}"), scale=high.scale)
    if not low.unit.measures:
        low = replace(low, unit=high.unit, noun=high.noun)
    elif not high.unit.measures and low.unit in known.CURRENCIES.values():
        high = replace(high, unit=low.unit)
    return low, replace(high, hedge=high.hedge or low.hedge)
