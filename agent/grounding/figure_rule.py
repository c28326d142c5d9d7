"""Each figure must stand in a source, near what the claim is about, with no other in its place."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, islice

import regex

from agent.grounding.assertion import is_firm
from agent.grounding.figures import Figure
from agent.grounding.inquiry import Inquiry, Problem
from agent.grounding.name_forms import is_same, mentions
from agent.grounding.names import Name
from agent.grounding.rounding import same_kind, says
from agent.grounding.slots import Slot, displaces, slot_of
from agent.grounding.sources import Source, Stated
from tools.words import terms, words

# Shares of the claim's words: around a figure for it to count, and in a sentence for it to speak against one.
_NEAR = 0.25
_SAME_SUBJECT = 0.6
_CLEARLY_CLOSER = 0.3
_MOST_COMPARED = 60
SPEAKS_OF_NOW = regex.compile(
    r"(?i)\b(?:as of|as at|today|now|current(?:ly)?|this (?:year|month)|so far)\b|आज|अब तक"
)
_FALLS = frozenset(
    words("fell fall falls down lost loss dropped drop declined decline slipped shed shrank decreased lower")
)
_YEARS_AWAY = {" this year ": 0, " last year ": -1, " next year ": 1}


def check_figures(inquiry: Inquiry) -> None:
    for figure in inquiry.assertion.figures:
        slot = slot_of(inquiry.assertion.text, figure)
        found = _occurrences(inquiry, figure)
        near = [stated for stated in found if _is_near(inquiry, figure, stated)]
        own = max(near, key=lambda stated: _fit(inquiry, figure, slot, stated), default=None)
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
        elif not is_firm(figure) or (found and _may_stand_far(inquiry, figure)):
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


def _may_stand_far(inquiry: Inquiry, figure: Figure) -> bool:
    """A page gives its year once, and outside English our stems are too rough to tell what is near."""
    return figure.form in ("year", "decade") or inquiry.assertion.language != "en"


def _occurrences(inquiry: Inquiry, figure: Figure) -> list[Stated]:
    # The closest sentences are read directly, which also finds a figure given in another unit.
    close = [Stated(each, sentence) for sentence in inquiry.closest for each in sentence.figures]
    indexed = [stated for source in inquiry.sources for stated in source.figures_like(figure)]
    return list(
        islice((stated for stated in chain(close, indexed) if _gives(stated, figure)), _MOST_COMPARED)
    )


def _gives(stated: Stated, figure: Figure) -> bool:
    # A table writes -3% where its source wrote "fell 3%".
    is_fall = figure.value < 0 < stated.figure.value and not _FALLS.isdisjoint(stated.sentence.words)
    return says(replace(figure, value=-figure.value) if is_fall else figure, stated.figure)


def _is_near(inquiry: Inquiry, figure: Figure, stated: Stated) -> bool:
    sentence = stated.sentence
    if sentence.source not in inquiry.readable:
        return True
    if len(inquiry.sources) > 1 and _belongs_elsewhere(inquiry, figure, sentence.source):
        return False
    if inquiry.assertion.is_fragment and any(
        term in sentence.terms and not term[0].isdecimal() for term in inquiry.assertion.search_terms
    ):
        return True
    counts_the_same = figure.noun and figure.noun == stated.figure.noun
    return inquiry.share(sentence.terms_around) >= (_NEAR / 2 if counts_the_same else _NEAR)


def _belongs_elsewhere(inquiry: Inquiry, figure: Figure, source: Source) -> bool:
    """One page must not lend its figure to a name that only another page has."""
    owners = [name for name in inquiry.assertion.names if name.start < figure.start]
    if not owners or mentions(source, owners[0]) or mentions(source, owners[-1]):
        return False
    return any(mentions(other, owners[0]) for other in inquiry.sources)


def _fit(inquiry: Inquiry, figure: Figure, slot: Slot, stated: Stated) -> float:
    sentence = stated.sentence
    wording = inquiry.share(sentence.own_terms) + 0.3 * inquiry.share(sentence.terms_around)
    is_asked = sentence in inquiry.closest[:1]
    return wording + 0.1 * (
        slot.likeness(sentence.text, stated.figure) + is_asked + _column_fit(inquiry, figure, stated)
    )


def _column_fit(inquiry: Inquiry, figure: Figure, stated: Stated) -> int:
    """How many words of its column's header the claim uses: in the figure's own cell, if it is a row."""
    if not (column := stated.sentence.column_of(stated.figure)):
        return 0
    assertion = inquiry.assertion
    cell = assertion.text[: figure.start].rpartition(";")[2]
    return len(set(terms(column)).intersection(terms(cell) if assertion.is_row else assertion.search_terms))


def _rival(inquiry: Inquiry, figure: Figure, slot: Slot, own: Stated | None) -> Stated | None:
    """The figure that the source gives where the claim gives this one."""
    rivals = [
        Stated(other, sentence)
        for sentence in inquiry.on_subject(_NEAR)
        if own is None or own.sentence.source is sentence.source
        for other in sentence.figures
        if not _gives(Stated(other, sentence), figure) and other.text.lower() not in ("one", "एक")
    ]
    rivals = sorted(
        rivals[:_MOST_COMPARED], key=lambda rival: _fit(inquiry, figure, slot, rival), reverse=True
    )
    return next((rival for rival in rivals if _takes_place(inquiry, figure, slot, rival, own)), None)


def _takes_place(inquiry: Inquiry, figure: Figure, slot: Slot, rival: Stated, own: Stated | None) -> bool:
    share = inquiry.share(rival.sentence.own_terms)
    own_share = inquiry.share(own.sentence.own_terms) if own else 0.0
    own_likeness = slot.likeness(own.sentence.text, own.figure) if own else 0
    if share < own_share or not inquiry.assertion.terms:
        return False
    if own and _has_other_owner(inquiry, figure, own, rival):
        return False
    if share >= 0.5 and displaces(slot.likeness(rival.sentence.text, rival.figure), own_likeness):
        return True
    if not is_firm(figure) or not same_kind(figure, rival.figure):
        return False
    if own and _is_misattributed(inquiry, figure, rival, own):
        return True
    is_cell_for_cell = inquiry.assertion.is_row and rival.sentence.table_header is not None
    if not is_cell_for_cell and any(_gives(rival, other) for other in inquiry.assertion.figures):
        return False
    if rival.sentence.table_header:
        fit, own_fit = _column_fit(inquiry, figure, rival), _column_fit(inquiry, figure, own) if own else 0
        return share >= _SAME_SUBJECT and fit >= max(own_fit, 1) and (share, fit) > (own_share, own_fit)
    if not (figure.unit.measures or figure.form == "year" or figure.noun == rival.figure.noun):
        return False
    if own is None:
        return share >= _SAME_SUBJECT and not (
            figure.form == "year" and _is_known_year(inquiry, int(figure.value))
        )
    if _counts_something_else(figure, own):
        return True
    return share >= _SAME_SUBJECT and share - inquiry.share(own.sentence.terms_around) >= _CLEARLY_CLOSER


def _counts_something_else(figure: Figure, own: Stated) -> bool:
    """The 84 of "aged 84" is not that of "84 matches"."""
    if own.sentence.table_header or figure.form == "year":
        return False
    if figure.unit.measures:
        return not own.figure.unit.measures
    # A figure that counts anything at all may count a synonym.
    is_bare = not own.figure.noun and not own.sentence.text.startswith(" of ", own.figure.end)
    return is_bare and bool(figure.noun) and figure.noun not in own.sentence.terms


def _has_other_owner(inquiry: Inquiry, figure: Figure, ours: Stated, theirs: Stated) -> bool:
    """The source gives `ours` after the same name as the claim does, and `theirs` after another."""
    claimed = _owner(inquiry.assertion.names, figure)
    one, other = (_owner(each.sentence.names, each.figure) for each in (ours, theirs))
    return bool(claimed and one and other and is_same(claimed, one) and not is_same(claimed, other))


def _is_misattributed(inquiry: Inquiry, figure: Figure, rival: Stated, own: Stated) -> bool:
    """The figure is another name's in the source, which has a like one for the claim's."""
    names = inquiry.assertion.names
    ours, theirs = _owner(names, figure), _owner(own.sentence.names, own.figure)
    if not (ours and theirs and _has_other_owner(inquiry, figure, rival, own)) or figure.form == "year":
        return False
    # The nearest name is not always the owner: "Acme, unlike Globex, has 40", or "won 27-17".
    is_unclear = (
        "respectively" in (*own.sentence.words, *inquiry.assertion.words)
        or any(is_same(theirs, name) and name.start < figure.start for name in names)
        or any(_gives(rival, other) and _owner(names, other) is ours for other in inquiry.assertion.figures)
        or (own.sentence is not rival.sentence and any(is_same(ours, name) for name in own.sentence.names))
    )
    is_alike = own.figure.noun in ("", rival.figure.noun) and own.figure.unit == rival.figure.unit
    is_same_column = own.sentence.column_of(own.figure) == rival.sentence.column_of(rival.figure)
    return is_alike and is_same_column and not is_unclear


def _owner(names: Sequence[Name], figure: Figure) -> Name | None:
    return next((name for name in reversed(names) if name.start < figure.start), None)
