"""Each figure must stand in a source, near what the claim is about, with no other in its place."""

from dataclasses import replace

import regex

from agent.grounding.assertion import is_firm
from agent.grounding.figures import Figure
from agent.grounding.inquiry import Inquiry, Problem
from agent.grounding.name_forms import mentions
from agent.grounding.rounding import same_kind, says
from agent.grounding.slots import Slot, displaces, slot_of
from agent.grounding.sources import Source, Stated
from tools.words import terms, words

# Shares of the claim's words: around a figure for it to count, and in a sentence for it to speak against one.
_NEAR = 0.25
_SAME_SUBJECT = 0.6
_CLEARLY_CLOSER = 0.3
SPEAKS_OF_NOW = regex.compile(
    r"(?i)\b(?:as of|as at|today|now|current(?:ly)?|this (?:year|month)|so far)\b|आज|अब तक"
)
_FALLS = frozenset(
    words(
        "fell fall falls down lost loss dropped drop declined decline slipped shed shrank decreased lower deficit"
    )
)
_YEARS_AWAY = {" this year ": 0, " last year ": -1, " next year ": 1}


def check_figures(inquiry: Inquiry) -> None:
    for figure in inquiry.assertion.figures:
        slot = slot_of(inquiry.assertion.text, figure)
        found = _occurrences(inquiry, figure)
        near = [stated for stated in found if _is_near(inquiry, figure, stated)]
        own = max(near, key=lambda stated: _fit(inquiry, slot, stated), default=None)
        if rival := _rival(inquiry, figure, slot, own):
            reason = f"the source says {rival.figure.text}, not {figure.text}"
            in_place = displaces(slot.likeness(rival.sentence.text, rival.figure), 0)
            inquiry.problems.append(
                Problem("contradicted", reason, rival.sentence, figure, rival.figure, in_place)
            )
        elif own:
            inquiry.backed[figure] = own
            inquiry.anchors.append(own.sentence)
        elif figure.form == "year" and _is_known_year(inquiry, int(figure.value)):
            continue
        elif not is_firm(figure) or (found and figure.form in ("year", "decade")):
            inquiry.doubts.append(figure.text)
        else:
            where = "is in the source, but about something else" if found else "is not in the sources"
            inquiry.problems.append(Problem("unsupported", f"{figure.text} {where}", figure=figure))


def implied_years(source: Source) -> set[int]:
    """The years that a page can mean without writing them."""
    published = source.document.published
    year = (published or source.document.fetched_at).year
    return {year + away for phrase, away in _YEARS_AWAY.items() if phrase in source.wording} | (
        {published.year} if published else set()
    )


def _is_known_year(inquiry: Inquiry, year: int) -> bool:
    if year == inquiry.assertion.today.year and SPEAKS_OF_NOW.search(inquiry.assertion.text):
        return True
    return any(year in implied_years(source) for source in inquiry.sources)


def _occurrences(inquiry: Inquiry, figure: Figure) -> list[Stated]:
    # The closest sentences are read directly, which also finds a figure given in another unit.
    close = [Stated(each, sentence) for sentence in inquiry.closest for each in sentence.figures]
    indexed = [stated for source in inquiry.sources for stated in source.figures_like(figure)]
    return [stated for stated in dict.fromkeys(close + indexed) if _gives(stated, figure)]


def _gives(stated: Stated, figure: Figure) -> bool:
    # A table writes -3% where its source wrote "fell 3%".
    is_fall = figure.value < 0 < stated.figure.value and not _FALLS.isdisjoint(stated.sentence.words)
    return says(replace(figure, value=-figure.value) if is_fall else figure, stated.figure)


def _is_near(inquiry: Inquiry, figure: Figure, stated: Stated) -> bool:
    source = stated.sentence.source
    if source not in inquiry.readable:
        return True
    # One page must not lend its figure to a name that only another page has.
    owners = [name for name in inquiry.assertion.names if name.start < figure.start]
    if (
        len(inquiry.sources) > 1
        and owners
        and not any(mentions(source, name) for name in (owners[0], owners[-1]))
    ):
        if any(mentions(other, owners[0]) for other in inquiry.sources):
            return False
    if (
        figure.noun
        and figure.noun == stated.figure.noun
        and inquiry.share(stated.sentence.terms_around) > 0.15
    ):
        return True
    return inquiry.share(stated.sentence.terms_around) >= _NEAR or (
        inquiry.assertion.is_fragment and stated.sentence in inquiry.closest
    )


def _fit(inquiry: Inquiry, slot: Slot, stated: Stated) -> float:
    sentence = stated.sentence
    wording = inquiry.share(sentence.own_terms) + 0.3 * inquiry.share(sentence.terms_around)
    is_asked = sentence in inquiry.closest[:1]
    return wording + 0.1 * (
        slot.likeness(sentence.text, stated.figure) + is_asked + _column_fit(inquiry, stated)
    )


def _column_fit(inquiry: Inquiry, stated: Stated) -> int:
    return len(set(terms(stated.sentence.column_of(stated.figure))) & set(inquiry.assertion.search_terms))


def _rival(inquiry: Inquiry, figure: Figure, slot: Slot, own: Stated | None) -> Stated | None:
    """The figure that the source gives where the claim gives this one."""
    rivals = [
        Stated(other, sentence)
        for sentence in inquiry.on_subject(0.5)
        if own is None or own.sentence.source is sentence.source
        for other in sentence.figures
        if not _gives(Stated(other, sentence), figure) and other.text.lower() not in ("one", "एक")
    ]
    rivals.sort(key=lambda rival: _fit(inquiry, slot, rival), reverse=True)
    return next((rival for rival in rivals if _takes_place(inquiry, figure, slot, rival, own)), None)


def _takes_place(inquiry: Inquiry, figure: Figure, slot: Slot, rival: Stated, own: Stated | None) -> bool:
    share = inquiry.share(rival.sentence.own_terms)
    own_share = inquiry.share(own.sentence.own_terms) if own else 0.0
    own_likeness = slot.likeness(own.sentence.text, own.figure) if own else 0
    if displaces(slot.likeness(rival.sentence.text, rival.figure), own_likeness):
        return share >= own_share
    if not same_kind(figure, rival.figure):
        return False
    is_claimed_too = any(_gives(rival, other) for other in inquiry.assertion.figures)
    if is_claimed_too or share < _SAME_SUBJECT or not inquiry.assertion.terms:
        return False
    if rival.sentence.table_header:
        fit, own_fit = _column_fit(inquiry, rival), _column_fit(inquiry, own) if own else 0
        return fit > 0 and (share, fit) > (own_share, own_fit) and fit >= own_fit
    if not is_firm(figure) or not (
        figure.unit.measures or figure.form == "year" or figure.noun == rival.figure.noun
    ):
        return False
    if own is None:
        return figure.form != "year" or not _is_known_year(inquiry, int(figure.value))
    return figure.form != "year" and share - inquiry.share(own.sentence.terms_around) >= _CLEARLY_CLOSER
