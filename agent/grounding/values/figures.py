"""The figures in a sentence, by value and unit, however they are spelled."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace

import regex

from agent.grounding.values import number_words as known
from agent.grounding.values.characters import plain_digits
from agent.grounding.values.number_words import Form, Hedge, Unit
from agent.grounding.values.numbers import TELLTALES, Number, NumberReader
from tools.text.words import STOP_WORDS, fold, stem

_SCALE_AFTER_INTERVAL = regex.compile(
    r"\d ?[(\[][^()\[\]]{0,30}\d ?(?:[-–−,]|to) ?\d[\d.,]{0,20}[)\]] ?(?P<scale>[\p{L}\p{M}]+)"
)
_BEFORE_A_YEAR = frozenset(("in", "since", "until", "till", "during", "year", "ad"))
_AFTER_A_YEAR = frozenset(map(fold, ("ad", "bc", "bce", "ce", "में")))
_DIGIT = regex.compile(r"[\d\p{Han}]")
_NO_UNIT, _PERCENT = Unit(), Unit("percent")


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
    # The word before it, as written, which may make it part of a name: "Formula 1", "Group of 20".
    preceded_by: str = ""
    # It has the form of a year, and no word beside it says that it is one: "Length: 1280".
    may_be_amount: bool = False
    # For a bare figure in a table, the unit that its header or caption names.
    table_unit: Unit = _NO_UNIT

    @property
    def unsigned(self) -> "Figure":
        return replace(self, value=-self.value) if self.value < 0 else self

    @property
    def is_time(self) -> bool:
        return self.form in ("year", "decade")


def figures(text: str, *, decimal_comma: bool = False, language: str = "en") -> list[Figure]:
    """Every figure, in order; a range gives its two ends. `decimal_comma` settles "1,234" and "1.234"."""
    plain = plain_digits(text)
    found = _Parser(plain, decimal_comma, language).parse()
    return found if plain == text else [replace(each, text=text[each.start : each.end]) for each in found]


def may_hold_figure(folded_words: Sequence[str], language: str) -> bool:
    """A cheap test that spares most of a page from being parsed."""
    is_spelled = language in known.CARDINALS_OF or not TELLTALES.isdisjoint(folded_words)
    return is_spelled or _DIGIT.search("".join(folded_words)) is not None


class _Parser(NumberReader):
    """Gives each number the scale, unit, sign and hedge that stand around it."""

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
            if at >= after and (number := self._number(at)):
                figure, after = self._figure(at, number)
                if found and self._is_range(found[-1], figure):
                    found[-1], figure = _as_range(found[-1], figure)
                if found and self._is_remainder(found[-1], figure):
                    figure = self._joined(found.pop(), figure)
                found.append(figure)
        return self._with_shared_scales(found)

    def _with_shared_scales(self, found: list[Figure]) -> list[Figure]:
        """An estimate and its interval write their scale once: "5.9 [1.9-15.2] million"."""
        for written in _SCALE_AFTER_INTERVAL.finditer(self.text):
            if size := known.SCALES.get(fold(written["scale"])):
                first = bisect_left(found, written.start() + 1, key=lambda figure: figure.end)
                last = bisect_left(found, written.start("scale"), key=lambda figure: figure.end)
                for place, each in enumerate(found[first:last], first):
                    if each.scale == 1 and each.unit != _PERCENT:
                        value = float(f"{each.value * size:.15g}")
                        found[place] = replace(each, value=value, scale=size, form="digits")
        return found

    def _is_range(self, low: Figure, high: Figure) -> bool:
        between = fold(self.text[low.end : high.start].strip())
        is_season = between == "/" and low.form == "year" and high.value == (low.value + 1) % 100
        return is_season or between in known.RANGE_WORDS

    def _is_remainder(self, whole: Figure, part: Figure) -> bool:
        """The 9 of "2 hours 9 minutes", or the 2 of "6 feet 2 inches"."""
        return (
            bool(whole.unit.measures)
            and whole.unit.measures == part.unit.measures
            and whole.decimals == 0
            and 0 < part.value * part.unit.size < whole.unit.size
            and self.text[whole.end : part.start].strip(", ") in ("", "and")
            and (whole.unit.measures == "time" or "," not in self.text[whole.end : part.start])
        )

    def _joined(self, whole: Figure, part: Figure) -> Figure:
        value = round(whole.value * whole.unit.size / part.unit.size + part.value, 6)
        text = self.text[whole.start : part.end]
        return replace(part, text=text, start=whole.start, value=value, hedge=whole.hedge or part.hedge)

    def _scaled(self, number: Number, is_money: bool) -> tuple[float, float, int]:
        """The value, its last scale and where it ends: "2 lakh crore", "two hundred and five thousand"."""
        parts, scale, at = [number.value], 1.0, number.after
        letter = self._word(at)
        if is_money and self.language == "en" and (size := known.MONEY_SCALES.get(letter)):
            return number.value * size, size, at + 1
        if letter in known.SCALE_LETTERS and (is_money or (self._touches(at) and self._is_scale_letter(at))):
            return number.value * known.SCALE_LETTERS[letter], known.SCALE_LETTERS[letter], at + 1
        for _ in range(6):
            at += self._word(at) in ("-", "多", "余") and self._word(at + 1) in known.SCALES
            if not (size := known.SCALES.get(self._word(at))):
                break
            # A scale multiplies all the smaller parts before it.
            larger = [part for part in parts[:-1] if part >= size]
            parts, scale, at = [*larger, sum(parts[len(larger) :]) * size], scale * size, at + 1
            rest, after = self._rest(at, number)
            following = known.SCALES.get(self._word(after), 1)
            if rest and (rest * following < size or size == 100 < following):
                parts, scale, at = [*parts, rest], 1.0, after
        return sum(parts), scale, at

    def _rest(self, at: int, number: Number) -> tuple[float, int]:
        """What goes on from a scale: "two hundred and five", and in digits "3 लाख 50 हजार" or "1万2000"."""
        if at < len(self.words) and not self._word(at - 1).isascii() and (rest := self._number(at)):
            is_part = self._touches(at) or self._word(rest.after) in known.SCALES
            if is_part and not number.decimals:
                return rest.value, rest.after
        return self._cardinal(at + (self._word(at) == "and")) if number.form == "words" else (0, at)

    def _is_scale_letter(self, at: int) -> bool:
        return self._word(at) in ("k", "b") or self.text[self.tokens[at].start] == "M"

    def _figure(self, at: int, number: Number) -> tuple[Figure, int]:
        first = at - 1 - (self._word(at - 1) == "." and self._word(at - 2) in ("rs", "रु"))
        currency = known.CURRENCIES.get(self._word(first))
        first = first if currency else at
        value, scale, after = self._scaled(number, currency is not None)
        unit = currency or (_PERCENT if self.words[max(0, at - 3) : at] == [*"百分之"] else number.unit)
        if number.form == "ordinal" and self._word(after + (self._word(after) == "-")) == "century":
            number, value = number._replace(form="decade"), (value - 1) * 100
            after += 1 + (self._word(after) == "-")
        if not unit.measures and number.form not in ("ordinal", "decade"):
            written, end = self._phrase(after + self._joint(after, scale), known.UNITS)
            if not written and self._touches(after) and self._word(after) in known.UNIT_LETTERS:
                written, end = known.UNIT_LETTERS[self._word(after)], after + 1
            if written and not (number.form == "year" and written.measures in ("time", "times")):
                unit, after = written, end
        if self._word(first - 1) == "minus" or self._is_minus(first - 1):
            value, first = -value, first - 1
        form = "digits" if number.form == "year" and (unit.measures or scale > 1) else number.form
        start, end = self.tokens[first].start, self.tokens[after - 1].end
        noun = self._word(after + (self._word(after) == "-"))
        noun = stem(noun) if noun[:1].isalpha() and not _DIGIT.match(noun) and noun not in STOP_WORDS else ""
        hedge = self._hedge(first, number.after, after)
        value = float(f"{value:.15g}")
        # "About 3 a.m." is to the hour.
        decimals = 0 if hedge and unit.measures == "time of day" and value.is_integer() else number.decimals
        text, before = self.text[start:end], self._word_before(first)
        figure = Figure(text, start, end, value, unit, form, scale, decimals, hedge, noun, before)
        if form == "year" and not (
            self._word(first - 1) in _BEFORE_A_YEAR or self._word(after) in _AFTER_A_YEAR
        ):
            figure = replace(figure, may_be_amount=True)
        return figure, after

    def _word_before(self, at: int) -> str:
        at -= 1 + (self._word(at - 1) in ("-", "of"))
        return self.text[self.tokens[at].start : self.tokens[at].end] if self._word(at).isalpha() else ""

    def _joint(self, at: int, scale: float) -> int:
        """How many tokens part a number from its unit: "5-km", "3 Mio. Euro", "3 millions d'euros"."""
        if scale > 1 and self._word(at) in ("de", "di", "d", "."):
            return 1 + (self._word(at + 1) in ("'", "’"))
        return int(self._word(at) == "-")

    def _is_minus(self, at: int) -> bool:
        stands_free = not self._touches(at) or self._word(at - 1) in ("(", "|")
        follows_figure = self._word(at - 1)[-1:].isdecimal() or self._word(at - 1) == "%"
        return self._word(at) in ("-", "−") and self._touches(at + 1) and stands_free and not follows_figure

    def _hedge(self, first: int, number_ends: int, after: int) -> Hedge:
        first -= self._word(first - 1) in ("a", "an")
        before = (" ".join(self.words[max(0, first - length) : first]) for length in (3, 2, 1))
        return (
            next(filter(None, map(known.HEDGES.get, before)), None)
            or self._phrase(number_ends, known.HEDGES_AFTER)[0]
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
        # "11 to 2 p.m." starts in the morning.
        unit = high.unit._replace(variety="") if high.unit.measures == "time of day" else high.unit
        low = replace(low, unit=unit, noun=high.noun)
    elif not high.unit.measures and low.unit in known.CURRENCIES.values():
        high = replace(high, unit=low.unit)
    return low, replace(high, hedge=high.hedge or low.hedge)
