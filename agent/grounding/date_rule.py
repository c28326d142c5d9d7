"""Each date must be one that a source gives for the same name, or its own date, or today's."""

from collections.abc import Sequence
from datetime import timedelta
from itertools import islice

import regex

from agent.grounding.dates import DateMention
from agent.grounding.figure_rule import SPEAKS_OF_NOW, implied_years
from agent.grounding.holders import belongs_elsewhere, is_about_others
from agent.grounding.inquiry import Inquiry, Problem
from agent.grounding.series import Series, series_around, wording_for
from agent.grounding.slots import displaces, slot_of
from agent.grounding.sources import Sentence, Source

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_SAME_SUBJECT = 0.6
_MOST_COMPARED = 60
_POSSESSIVE = regex.compile(r"['’]")

_Dated = tuple[DateMention, Sentence]


def check_dates(inquiry: Inquiry) -> None:
    for claimed in inquiry.assertion.dates:
        _check(inquiry, claimed)


def _check(inquiry: Inquiry, claimed: DateMention) -> None:
    slot = slot_of(inquiry.assertion.text, claimed)

    def fit(dated: _Dated) -> tuple[int, float]:
        return slot.likeness(dated[1].text, dated[0]), inquiry.share(dated[1].own_terms)

    sentences = [
        *inquiry.closest,
        *(each for source in inquiry.sources for each in source.dated.get(claimed.month, ())),
    ]
    found = (
        (stated, each) for each in sentences for stated in each.dates if _gives(claimed, stated, each.source)
    )
    given = list(islice(found, _MOST_COMPARED))
    own = max(given, key=fit, default=None)
    series = _series(inquiry, claimed, own)
    if own and series.meant and not _agree(claimed, series.meant):
        reason = f"the source says {series.meant.text}, not {claimed.text}"
        inquiry.problems.append(Problem("contradicted", reason, own[1]))
        return
    fellows = [(each, own[1]) for each in series.items] if own and (series.meant or series.is_plain) else []
    others = (
        (stated, each)
        for each in inquiry.on_subject(_SAME_SUBJECT)
        for stated in each.dates
        if (own is None or own[1].source is each.source)
        and (stated, each) not in fellows
        and not any(_agree(claimed, twin) for twin in each.dates if twin.start == stated.start)
    )
    rival = max(islice(others, _MOST_COMPARED), key=fit, default=None)
    is_known = own is not None or _is_known(inquiry, claimed)
    if rival:
        is_claimed_too = any(_agree(other, rival[0]) for other in inquiry.assertion.dates)
        if displaces(fit(rival)[0], fit(own)[0] if own else 0) or not (is_known or is_claimed_too):
            reason = f"the source says {rival[0].text}, not {claimed.text}"
            inquiry.problems.append(Problem("contradicted", reason, rival[1]))
            return
        # A sentence with two dates: the claim has the one's words around the other.
        if own and own[1] is rival[1] and not is_claimed_too and displaces(fit(rival)[0], fit(own)[0] - 1):
            inquiry.hold_back(claimed.text)
    if own:
        inquiry.anchors.append(own[1])
        _check_holder(inquiry, claimed, [sentence for _, sentence in given])
    elif not is_known:
        inquiry.problems.append(Problem("unsupported", f"the date {claimed.text} is not in the sources"))


def _series(inquiry: Inquiry, claimed: DateMention, own: _Dated | None) -> Series[DateMention]:
    if own is None or own[1].source not in inquiry.readable:
        return Series(())
    others = [each for each in inquiry.assertion.dates if each is not claimed]
    wording = wording_for(inquiry.assertion.text, claimed, others)
    return series_around(own[1].text, own[1].dates, own[0], wording)


def _check_holder(inquiry: Inquiry, claimed: DateMention, giving: Sequence[Sentence]) -> None:
    assertion = inquiry.assertion
    lent = [each for each in giving if belongs_elsewhere(inquiry, claimed.start, each.source)]
    is_anothers = all(
        each in lent or (each.source in inquiry.readable and is_about_others(assertion, each))
        for each in giving
    )
    if not is_anothers or _is_known(inquiry, claimed):
        return
    # "Acme's parent" may rightly have its date on a page that never names Acme; Acme itself may not.
    subject = assertion.names[0]
    if len(lent) == len(giving) and subject.start == 0 and not _POSSESSIVE.match(assertion.text, subject.end):
        reason = f"the date {claimed.text} is in the source, but about something else"
        inquiry.problems.append(Problem("unsupported", reason, lent[0]))
    else:
        inquiry.hold_back(claimed.text)


def _agree(one: DateMention, other: DateMention) -> bool:
    same_year = None in (one.year, other.year) or one.year == other.year
    return same_year and (one.falls_on(other.month, other.day) or other.falls_on(one.month, one.day))


def _gives(claimed: DateMention, stated: DateMention, source: Source) -> bool:
    swapped = stated.is_ambiguous and claimed.falls_on(stated.day or 0, stated.month)
    if not (swapped or claimed.falls_on(stated.month, stated.day)):
        return False
    if claimed.year is None or stated.year is not None:
        return claimed.year in (None, stated.year)
    # News leaves out the year: it is within a year of the page's date, or written elsewhere on it.
    published = source.document.published
    if published and claimed.year == published.year + (1 if claimed.month < published.month else -1):
        return claimed.month != published.month or str(claimed.year) in source.vocabulary

    return str(claimed.year) in source.vocabulary or claimed.year in implied_years(source)


def _is_known(inquiry: Inquiry, claimed: DateMention) -> bool:
    if claimed.includes(inquiry.assertion.today) and SPEAKS_OF_NOW.search(inquiry.assertion.text):
        return True
    return any(_follows_from_its_date(claimed, source) for source in inquiry.sources)


def _follows_from_its_date(claimed: DateMention, source: Source) -> bool:
    if (published := source.document.published) is None or not 1 < published.year < 9999:
        return False
    days = [published + timedelta(away) for away in range(-6, 7)]
    meant = [published, *(day for day in days if f" {_WEEKDAYS[day.weekday()]} " in source.wording)]
    if " yesterday " in source.wording:
        meant.append(published - timedelta(1))
    if " last month " in source.wording and claimed.day is None:
        meant.append(published.replace(day=1) - timedelta(1))
    return any(map(claimed.includes, meant))
