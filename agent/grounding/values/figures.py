"""The figures in a sentence, by value and unit, however they are spelled."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple, TypeVar

import regex

from agent.grounding.values import number_words as known
from agent.grounding.values.characters import plain_digits
from agent.grounding.values.notations import notations
from agent.grounding.values.number_words import Form, Hedge, Unit
from tools.text.words import STOP_WORDS, fold, stem

_TOKEN = regex.compile(
    r"\d{1,3}(?:[ '’]\d{3}){1,6}(?!\d)(?:[.,]\d{1,9})?"
    r"|\d{1,30}(?:[.,]\d{1,30}){0,8}|(?<![\w.])\.\d{1,9}"
    r"|(?i:(?:US|CA?|AU?|NZ|HK|S|R)\$|k?m[2²])|[^\P{L}\p{Han}](?:[^\P{L}\p{Han}]|\p{M})*|[^\s/]"
)
_GROUPED = regex.compile(r"[1-9]\d{0,2}(?:(?:,\d{2})*,\d{3}|(?:,\d{3})+|(?:\.\d{3})+)")
_ORDINAL_ENDINGS = frozenset(("st", "nd", "rd", "th", "वां", "वें", "वीं"))
_STARTERS = frozenset().union(
    known.ORDINALS, known.FRACTIONS, known.MULTIPLES, known.ADDED_PARTS, ("a", "सौ")
)
_TELLTALES = _STARTERS.union(known.CARDINALS, known.SCALES) - {"a"}
_POWER = r"(?:\^\(?(?P<power>[-−+]?\d{1,2})\)?|(?P<power>⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]{1,2}))"
_TIMES_A_POWER = regex.compile(
    rf" ?[×x*] ?10{_POWER}|[eE](?P<power>[-+]\d{{1,2}}|\d\d?\b)|(?<=\b10)(?P<alone>){_POWER}"
)
_SCALE_AFTER_INTERVAL = regex.compile(
    r"\d ?[(\[][^()\[\]]{0,30}\d ?(?:[-–−,]|to) ?\d[\d.,]{0,20}[)\]] ?(?P<scale>[\p{L}\p{M}]+)"
)
_BEFORE_A_YEAR = frozenset(("in", "since", "until", "till", "during", "year", "ad"))
_AFTER_A_YEAR = frozenset(map(fold, ("ad", "bc", "bce", "ce", "में")))
_DIGIT = regex.compile(r"[\d\p{Han}]")
_NUMBER_PREFIXES = frozenset((*known.CURRENCIES, "fy", "mid", "pre", "post", "top", "under", "over"))
_NO_UNIT, _PERCENT, _TIMES = Unit(), Unit("percent"), Unit("times")
_T = TypeVar("_T")
_fold = lru_cache(maxsize=50_000)(fold)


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


def figures(text: str, *, decimal_comma: bool = False, language: str = "en") -> list[Figure]:
    """Every figure, in order; a range gives its two ends. `decimal_comma` settles "1,234" and "1.234"."""
    plain = plain_digits(text)
    found = _Parser(plain, decimal_comma, language).parse()
    return found if plain == text else [replace(each, text=text[each.start : each.end]) for each in found]


def may_hold_figure(folded_words: Sequence[str], language: str) -> bool:
    """A cheap test that spares most of a page from being parsed."""
    is_spelled = language in known.CARDINALS_OF or not _TELLTALES.isdisjoint(folded_words)
    return is_spelled or _DIGIT.search("".join(folded_words)) is not None


class _Parser:
    def __init__(self, text: str, decimal_comma: bool, language: str) -> None:
        self.text, self.decimal_comma, self.is_french = text, decimal_comma, language == "fr"
        self.cardinals = known.CARDINALS_OF.get(language, known.CARDINALS)
        self.notations = notations(text)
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
            if at >= after and (number := self._number(at)):
                figure, after = self._figure(at, number)
                if found and _fold(self.text[found[-1].end : figure.start].strip()) in known.RANGE_WORDS:
                    found[-1], figure = _as_range(found[-1], figure)
                if found and self._is_remainder(found[-1], figure):
                    figure = self._joined(found.pop(), figure)
                found.append(figure)
        return self._with_shared_scales(found)

    def _number(self, at: int) -> _Number | None:
        word, start = self.words[at], self.tokens[at].start
        if start in self.notations:
            written, end = self.notations[start]
            return _Number(written.value, self._token_at(end), written.form, written.decimals, written.unit)
        # A superscript that is no exponent is a footnote's mark, though it folds to a digit.
        if self.text[self.tokens[at].end - 1].isdecimal():
            return self._share(at) or self._digits(at)
        return self._share(at) or self._spelled(at) if word in _STARTERS or word in self.cardinals else None

    def _share(self, at: int) -> _Number | None:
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
        return _Number(100 * part / whole, last + 1, "fraction", unit=_PERCENT) if is_share else None

    def _with_shared_scales(self, found: list[Figure]) -> list[Figure]:
        """An estimate and its interval write their scale once: "5.9 [1.9-15.2] million"."""
        for written in _SCALE_AFTER_INTERVAL.finditer(self.text):
            if size := known.SCALES.get(_fold(written["scale"])):
                first = bisect_left(found, written.start() + 1, key=lambda figure: figure.end)
                last = bisect_left(found, written.start("scale"), key=lambda figure: figure.end)
                for place, each in enumerate(found[first:last], first):
                    if each.scale == 1 and each.unit != _PERCENT:
                        value = float(f"{each.value * size:.15g}")
                        found[place] = replace(each, value=value, scale=size, form="digits")
        return found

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
            whole, *parts = regex.split("[.,]", written)
            decimals = "".join(part.zfill(3) for part in parts)
        value = float(f"0{whole.replace(',', '').replace('.', '')}.{decimals}")
        if self._touches(at + 1) and self._word(at + 1) in _ORDINAL_ENDINGS:
            return _Number(value, at + 2, "ordinal")
        if power := _TIMES_A_POWER.match(self.text, self.tokens[at].end):
            exponent = int(_fold(power["power"]).replace("−", "-"))
            after = self._token_at(power.end())
            mantissa = value if power["alone"] is None else 1
            return _Number(mantissa * 10.0**exponent, after, "digits", len(decimals) - exponent)
        if len(self._word(at)) == 4 and not marks and 1000 <= value <= 2100:
            suffix = at + 1 + (self._word(at + 1) in ("'", "’"))
            if self._word(suffix) == "s" and self._touches(suffix) and value % 10 == 0:
                return _Number(value, suffix + 1, "decade")
            return _Number(value, at + 1, "year")
        return _Number(value, at + 1, "digits", len(decimals))

    def _is_in_name(self, at: int) -> bool:
        """The 4 of "GPT-4" and the 2 of "word2vec" are left to the rule on names."""
        before = at - 1 - (self._word(at - 1) == "-" and self._touches(at - 1))
        if not self._touches(at) or self._word(before) in _NUMBER_PREFIXES:
            return False
        written = self.text[self.tokens[before].start : self.tokens[before].end]
        is_inside = before == at - 1 and self._touches(at + 1) and len(self._word(at + 1)) > 2
        return written.isascii() and written.isalpha() and (is_inside or not written.islower())

    def _spelled(self, at: int) -> _Number | None:
        word = self._word(at)
        if self.words[at + 1 : at + 3] == ["-", word] and not word.isascii():
            # Hindi says "each" by repeating the number, and what follows belongs to the second.
            return None
        if word in known.MULTIPLES:
            return _Number(known.MULTIPLES[word], at + 1, "words", unit=_TIMES)
        if word in known.ADDED_PARTS:
            count = known.CARDINALS.get(self._word(at + 1))
            return _Number((count or 1) + known.ADDED_PARTS[word], at + 1 + bool(count), "words", 2)
        if word in known.FRACTIONS and self._word(at + 1) in known.SCALES:
            return _Number(1 / known.FRACTIONS[word], at + 1, "words", 2)
        if known.FRACTIONS.get(word) == 2:
            if self._word(at + 1) in ("a", "an") and self._is_measure(at + 2):
                return _Number(0.5, at + 2, "words", 1)
            return _Number(50, at + 1, "fraction", unit=_PERCENT)
        if word in known.ORDINALS:
            return _Number(known.ORDINALS[word], at + 1, "ordinal")
        if word == "सौ":
            return _Number(100, at + 1, "words")
        value, after = (1.0, at + 1) if word == "a" else self._cardinal(at)
        joined = after + (self._word(after) == "-")
        if value >= 20 and value % 10 == 0 and known.ORDINALS.get(self._word(joined), 10) < 10:
            return _Number(value + known.ORDINALS[self._word(joined)], joined + 1, "ordinal")
        parts = known.FRACTIONS.get(self._word(joined), 0)
        is_of_a = self._word(joined + 1) == "of" and self._word(joined + 2) in ("a", "an")
        if 0 < value < parts and is_of_a and self._is_measure(joined + 3):
            return _Number(value / parts, joined + 3, "words", 2)
        if 0 < value < parts and (word != "a" or self._word(joined + 1) == "of" or self._is_by(at, joined)):
            return _Number(100 * value / parts, joined + 1, "fraction", unit=_PERCENT)
        for half in (["and", "a", "half"], ["-", "and", "-", "a", "-", "half"]):
            if self.words[after : after + len(half)] == half:
                return _Number(value + 0.5, after + len(half), "words", 1)
        if after == at or (word == "a" and self._word(after) not in known.SCALES):
            return None
        return _Number(value, after, "words", int(value % 1 > 0))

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

    def _scaled(self, number: _Number, is_money: bool) -> tuple[float, float, int]:
        """The value, its last scale and where it ends: "2 lakh crore", "two hundred and five thousand"."""
        parts, scale, at = [number.value], 1.0, number.after
        letter = self._word(at)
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

    def _rest(self, at: int, number: _Number) -> tuple[float, int]:
        """What goes on from a scale: "two hundred and five", and in digits "3 लाख 50 हजार" or "1万2000"."""
        if at < len(self.words) and not self._word(at - 1).isascii() and (rest := self._number(at)):
            is_part = self._touches(at) or self._word(rest.after) in known.SCALES
            if is_part and not number.decimals:
                return rest.value, rest.after
        return self._cardinal(at + (self._word(at) == "and")) if number.form == "words" else (0, at)

    def _is_scale_letter(self, at: int) -> bool:
        return self._word(at) in ("k", "b") or self.text[self.tokens[at].start] == "M"

    def _figure(self, at: int, number: _Number) -> tuple[Figure, int]:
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
        figure = Figure(self.text[start:end], start, end, value, unit, form, scale, decimals, hedge, noun)
        if form == "year" and not (
            self._word(first - 1) in _BEFORE_A_YEAR or self._word(after) in _AFTER_A_YEAR
        ):
            figure = replace(figure, may_be_amount=True)
        return figure, after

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
