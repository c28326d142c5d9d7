"""Whether a value is in a source at all. What it is said of there is for a judge."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date, timedelta

import regex

from agent.grounding.sources.source import Sentence, Source
from agent.grounding.values.dates import DateMention
from agent.grounding.values.figures import Figure
from agent.grounding.values.number_words import Unit
from agent.grounding.values.quotations import Letters, drops_a_denial
from agent.grounding.values.readings import written_out
from agent.grounding.values.rounding import conversions, says

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAYS_AWAY = {"yesterday": -1, "last night": -1, "tomorrow": 1}
_YEARS_AWAY = {"last year": -1, "year ago": -1, "year earlier": -1, "previous year": -1, "next year": 1}
# The letter of a scale, and then no vowel, so that it is no word.
_SCALED_UNIT = regex.compile(r"[kmbgt][b-df-hj-np-tv-xz]{1,6}")


def gives(stated: Figure, claimed: Figure) -> bool:
    return any(says(each.unsigned, stated) for each in _meanings(claimed))


def _meanings(figure: Figure) -> list[Figure]:
    """A cell under "in millions" may have been copied from a table whose own unit was not understood."""
    is_implied = figure.scale > 1 and figure.text[-1:].isdecimal()
    bare = [replace(figure, value=figure.value / figure.scale, scale=1)] if is_implied else []
    return [figure, *bare, *written_out(figure)]


def holders(figure: Figure, source: Source) -> list[Sentence]:
    """The sentences that give it, in any spelling, table unit or honest rounding, or in a name."""
    probes = [probe for each in _meanings(figure) for probe in (each, *conversions(each))]
    if figure.text.endswith("m"):
        probes.append(replace(figure, value=figure.value * 1e6, scale=1e6))
    elif figure.scale == 1e6:
        probes.append(replace(figure, value=figure.value / 1e6, scale=1))
    found = (
        sentence
        for probe in probes
        for stated, sentence in source.figures_like(probe)
        if gives(stated, figure)
    )
    return list(dict.fromkeys(found)) or [
        sentence
        for sentence in source.labelled.get(figure.value, ())
        if any(label.gives(figure) for label in sentence.labels)
    ]


def may_be_abbreviated(figure: Figure, source: Source) -> bool:
    """The source has its digits before letters that may hold its scale, such as "4.2 MMscfd"."""
    digits = replace(figure, value=abs(figure.value) / figure.scale, scale=1, hedge="")
    return figure.scale > 1 and any(
        stated.scale == 1 and not stated.unit.measures and _SCALED_UNIT.fullmatch(stated.noun)
        for stated, _ in source.figures_like(digits)
    )


def quoting(quoted: str, source: Source) -> list[Sentence] | bool:
    """The sentences in which the words stand, or else whether the title has them."""
    if spans := source.letters.find(quoted):
        return not drops_a_denial(quoted, source.document.text, spans) and source.between(*spans[0])
    return bool(Letters(source.document.title).find(quoted))


def implies_year(source: Source, year: float) -> bool:
    """A dated page speaks of its own year, and of "last year", without naming either."""
    if (published := source.document.published) is None:
        return False
    offsets = (away for phrase, away in _YEARS_AWAY.items() if f" {phrase} " in source.wording)
    return year - published.year in (0, *offsets)


def gives_date(sentence: Sentence, mention: DateMention) -> bool:
    """A day may stand apart from its month, as in "from 1 to 15 January"."""
    readings = [(each.month, each.day, each.year) for each in sentence.dates]
    readings += [(each.day or 0, each.month, each.year) for each in sentence.dates if each.is_ambiguous]
    loose_days = [each.value for each in sentence.figures if not each.unit.measures and not each.noun]
    return any(
        (mention.falls_on(month, day) or (mention.month == month and mention.day in loose_days))
        and (not year or mention.year in (None, year))
        for month, day, year in readings
    )


def date_holders(mention: DateMention, source: Source) -> list[Sentence]:
    months = {mention.month, mention.day or 0} if mention.is_ambiguous else {mention.month}
    dated = (sentence for month in sorted(months) for sentence in source.dated.get(month, [])[:500])
    return [sentence for sentence in dated if gives_date(sentence, mention)]


def implies_date(source: Source, mention: DateMention) -> bool:
    """The page's own date, or a day that it gives as "on Tuesday" or "yesterday"."""
    published = source.document.published
    return published is not None and any(map(mention.includes, _days_meant(source, published)))


def may_spell_month(source: Source, mention: DateMention) -> bool:
    """In a language whose months are unknown here, only the day can be looked for."""
    day = Figure(mention.text, mention.start, mention.end, mention.day or 0, Unit())
    return source.has_unknown_number_words and (not mention.day or bool(holders(day, source)))


def is_as_of_today(
    text: str, values: Iterable[DateMention | Figure], today: date
) -> list[DateMention | Figure]:
    """The writer knows what day it is."""
    return [
        value
        for value in values
        if regex.search(r"(?i)\b(?:as of|today,?|now,?(?: in)?) $", text[: value.start])
        and (value.includes(today) if isinstance(value, DateMention) else value.value == today.year)
    ]


def _days_meant(source: Source, published: date) -> Iterator[date]:
    offsets = [0, *(away for phrase, away in _DAYS_AWAY.items() if f" {phrase} " in source.wording)]
    for number, weekday in enumerate(WEEKDAYS):
        if f" {weekday} " in source.wording:
            offsets += [-((published.weekday() - number) % 7), (number - published.weekday()) % 7]
    if date.min + timedelta(7) < published < date.max - timedelta(7):
        yield from (published + timedelta(offset) for offset in offsets)
