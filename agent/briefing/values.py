"""A claim's figures and dates, and when two of them are the same or could replace each other."""

import regex

from agent.grounding.values.dates import DateMention, dates
from agent.grounding.values.figures import Figure, figures
from agent.grounding.values.language import has_decimal_comma, language_of
from agent.grounding.values.rounding import same_kind, says
from agent.grounding.values.wording import blanked

# A figure or a date.
Mark = Figure | DateMention


def marks_in(text: str) -> list[Mark]:
    days = dates(text)
    found = figures(blanked(text, days), decimal_comma=has_decimal_comma(language_of(text)))
    amounts = [figure for figure in found if figure.text.lower() not in ("one", "first", "एक")]
    return sorted([*days, *amounts], key=lambda mark: mark.start)


def restates(new: Mark, old: Mark) -> bool:
    if isinstance(new, DateMention):
        return isinstance(old, DateMention) and new.falls_on(old.month, old.day) and _years_agree(new, old)
    if isinstance(old, DateMention):
        return new.form == "year" and new.value == old.year
    if new.value * old.value < 0:
        return False
    # A finer figure is the same news, unless the old one was a floor: "at least 40", and then 47.
    return says(new, old) or (old.hedge != "over" and says(old, new))


def _years_agree(one: DateMention, other: DateMention) -> bool:
    return None in (one.year, other.year) or one.year == other.year


def comparable(one: Mark, other: Mark) -> bool:
    if isinstance(one, DateMention) or isinstance(other, DateMention):
        return isinstance(one, DateMention) and isinstance(other, DateMention)
    counts_another_thing = not one.unit.measures and one.noun and other.noun and one.noun != other.noun
    return same_kind(one, other) and not counts_another_thing


def is_time(mark: Mark) -> bool:
    return isinstance(mark, DateMention) or mark.form in ("year", "decade")


def year_of(mark: Mark) -> float | None:
    return mark.year if isinstance(mark, DateMention) else mark.value if mark.form == "year" else None


def is_distinctive(mark: Mark) -> bool:
    """Too exact to turn up twice in one topic by chance."""
    if isinstance(mark, DateMention) or is_time(mark):
        return False
    digits = len(regex.sub(r"\D", "", mark.text).strip("0"))
    return digits >= (2 if mark.noun and mark.value >= 1000 and not mark.unit.measures else 3)
