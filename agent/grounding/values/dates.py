"""The dates in a sentence, in their usual spellings. A year by itself is a figure."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

import regex

from agent.grounding.values.characters import plain_digits
from agent.grounding.values.number_words import CARDINALS, ORDINALS
from tools.text.words import fold

_MONTH_NAMES = (
    "January Jan जनवरी enero janvier Januar janeiro gennaio",
    "February Feb फ़रवरी फरवरी \u095eरवरी febrero février Februar fevereiro febbraio",
    "March Mar मार्च marzo mars März março",
    "April Apr अप्रैल abril avril aprile",
    "May मई mayo mai maio maggio",
    "June Jun जून junio juin Juni junho giugno",
    "July Jul जुलाई julio juillet Juli julho luglio",
    "August Aug अगस्त agosto août",
    "September Sept Sep सितंबर सितम्बर septiembre septembre setembro settembre",
    "October Oct अक्टूबर अक्तूबर octubre octobre Oktober outubro ottobre",
    "November Nov नवंबर नवम्बर noviembre novembre novembro",
    "December Dec दिसंबर दिसम्बर diciembre décembre Dezember dezembro dicembre",
)
_MONTHS = {name.lower(): number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_FOLDED_MONTHS = frozenset(map(fold, _MONTHS))
_FULL_NAMES = frozenset(names.split()[0] for names in _MONTH_NAMES)
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]+")
_DAY = r"(\d{1,2})(?:st|nd|rd|th|er)?"
_SPAN = r" ?(?:[-–]|to|and) ?"
_DAYS_BEFORE = regex.compile(rf"(?r)(?<![\w.,:$])(?:{_DAY}{_SPAN})?{_DAY}(?:\.?\s|-| of | de )$")
_SPELLED_DAY = regex.compile(r"(?r)(?<![\w-])(?:(?P<hindi>[\p{Devanagari}]+)|(?P<english>[a-z]+) of) $")
_NO_DAY: tuple[int | None] = (None,)
_NOT_A_DAY = r"(?![\w%]|[.,:]\d| (?:percent|million|billion))"
_DAYS_AFTER = regex.compile(rf"\.?\s(?:the )?{_DAY}(?:[-–]{_DAY})?{_NOT_A_DAY}")
_YEAR_AFTER = regex.compile(r"(?:\.?\s?,?\s|,|-| - | of | de )(\d{4})(?!\d|[.,]\d)")
_LEADS_TO_MONTH = regex.compile(
    r"(?ri)\b(?:in|since|until|by|from|to|of|last|next|this|early|late|mid|and|between|through|during)[ -]$"
)
_YEAR_FIRST = regex.compile(
    r"(?<!\d)(?|(\d{4})[-/](\d\d?)[-/](\d\d?)(?!\d)|(?:(\d{4}) ?年 ?)?(\d\d?) ?月(?: ?(\d\d?) ?[日号])?)"
)
_YEAR_LAST = regex.compile(r"(?<![\d./-])(\d\d?)([-/.])(\d\d?)\2(\d{4}|(?<=/)\d\d(?!/))(?!\d)")


@dataclass(frozen=True, slots=True)
class DateMention:
    text: str
    start: int
    end: int
    year: int | None
    month: int
    day: int | None
    # 03/04/2024 is read both ways, since nothing says which is meant.
    is_ambiguous: bool = False

    def falls_on(self, month: int, day: int | None) -> bool:
        """Whether a source that gives this month and day gives all of ours."""
        if self.is_ambiguous and (self.day, self.month) == (month, day):
            return True
        return self.month == month and self.day in (None, day)

    def includes(self, day: date) -> bool:
        return self.year in (None, day.year) and self.falls_on(day.month, day.day)


def dates(text: str) -> list[DateMention]:
    """Every date, in order; "3-5 May" gives both ends."""
    written, text = text, plain_digits(text)
    found = _numeric(text)
    for mention in found:
        text = text[: mention.start] + "¤" * len(mention.text) + text[mention.end :]
    for word in _WORD.finditer(text):
        if month := _MONTHS.get(word[0].lower()):
            found += _around_month(text, word, month)
    found.sort(key=lambda mention: mention.start)
    return [replace(mention, text=written[mention.start : mention.end]) for mention in found]


def may_hold_date(folded_words: Sequence[str]) -> bool:
    """A cheap test that spares most of a page from being parsed."""
    return not _FOLDED_MONTHS.isdisjoint(folded_words) or any(word[:4].isdecimal() for word in folded_words)


def _numeric(text: str) -> list[DateMention]:
    found = []
    for match in _YEAR_FIRST.finditer(text):
        year, day = (int(part) if part else None for part in (match[1], match[3]))
        found.append(DateMention(match[0], match.start(), match.end(), year, int(match[2]), day))
    for match in _YEAR_LAST.finditer(text):
        low, high = sorted((int(match[1]), int(match[3])))
        year = int(match[4]) + (0 if len(match[4]) == 4 else 2000 if int(match[4]) < 50 else 1900)
        found.append(DateMention(match[0], match.start(), match.end(), year, low, high, high <= 12))
    return [mention for mention in found if 1 <= mention.month <= 12 and mention.day in (None, *range(1, 32))]


def _around_month(text: str, word: "regex.Match[str]", month: int) -> list[DateMention]:
    start, end = word.span()
    before = _DAYS_BEFORE.search(text, max(0, start - 20), start)
    after = _DAYS_AFTER.match(text, end)
    if before and after:
        before, after = (None, after) if _YEAR_AFTER.match(text, after.end()) else (before, None)
    written = before or after
    days = [int(day) for day in written.groups() if day] if written else []
    if not written and (spelled := _SPELLED_DAY.search(text, max(0, start - 20), start)):
        day = CARDINALS.get(fold(spelled["hindi"] or "")) or ORDINALS.get(fold(spelled["english"] or ""))
        written, days = (spelled, [int(day)]) if day else (None, [])
    # "68 August 1953" is a wrong date, but "in August 68 people" is no date at all.
    if written and max(days) > 31 and not _YEAR_AFTER.match(text, max(end, written.end())):
        days = []
    if written and days:
        start, end = min(start, written.start()), max(end, written.end())
    year = _YEAR_AFTER.match(text, end)
    if year:
        end = year.end()
    elif word[0] in ("may", "march", "mar") or not (days or _stands_alone(text, word)):
        return []
    return [
        DateMention(text[start:end], start, end, int(year[1]) if year else None, month, day)
        for day in days or _NO_DAY
    ]


def _stands_alone(text: str, word: "regex.Match[str]") -> bool:
    """April and May are people too."""
    if word[0][0] >= "\u0900":
        return True
    return word[0] in _FULL_NAMES and bool(
        _LEADS_TO_MONTH.search(text, max(0, word.start() - 9), word.start())
    )
