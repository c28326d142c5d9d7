"""Finds the figure that a source gives where a claim gives another."""

import math
from collections.abc import Sequence
from dataclasses import replace

import regex

from agent.grounding.assertion import is_firm
from agent.grounding.clauses import clause_of, looks_back
from agent.grounding.common_words import FALLS
from agent.grounding.figures import Figure
from agent.grounding.holders import claimed_for, is_anothers, is_given_for
from agent.grounding.inquiry import Inquiry
from agent.grounding.name_forms import is_same
from agent.grounding.names import Name
from agent.grounding.number_words import Unit
from agent.grounding.parallels import is_labelled, told_by_its_words
from agent.grounding.rounding import same_kind, says
from agent.grounding.series import Series
from agent.grounding.slots import displaces, slot_of
from agent.grounding.sources import Sentence, Stated, with_synonyms
from tools.words import terms

# Shares of the claim's words that a sentence needs: to be looked at, and to speak against a figure.
_RELATED = 0.25
_SAME_SUBJECT = 0.6
_CLEARLY_CLOSER = 0.3
_MOST_COMPARED = 60
# So many words agree on both sides of a figure only if it was copied with them.
_VERBATIM = 8
_LOSSES = FALLS | {"lost", "loss", "shed", "lower"}


def gives(stated: Stated, figure: Figure) -> bool:
    # A table writes -3% where its source wrote "fell 3%".
    is_fall = figure.value < 0 < stated.figure.value and not _LOSSES.isdisjoint(stated.sentence.words)
    return says(replace(figure, value=-figure.value) if is_fall else figure, stated.figure)


def fit(inquiry: Inquiry, figure: Figure, stated: Stated) -> float:
    """How well a source's figure answers to the claim's, whatever its value."""
    sentence = stated.sentence
    wording = inquiry.share(sentence.own_terms) + 0.3 * inquiry.share(sentence.terms_around)
    has_same_digits = math.isclose(figure.value / figure.scale, stated.figure.value / stated.figure.scale)
    signs: float = (
        likeness(inquiry, figure, stated) + _column_fit(inquiry, figure, stated) + 3 * has_same_digits
    )
    signs += (sentence in inquiry.closest[:1]) + 2 * topic_share(inquiry, figure, stated)
    signs -= (
        clause_of(sentence.text, stated.figure).is_former
        != clause_of(inquiry.assertion.text, figure).is_former
    )
    return wording + 0.1 * signs


def likeness(inquiry: Inquiry, figure: Figure, stated: Stated) -> int:
    return slot_of(inquiry.assertion.text, figure).likeness(stated.sentence.text, stated.figure)


def find_rival(inquiry: Inquiry, figure: Figure, own: Stated | None, series: Series[Figure]) -> Stated | None:
    """`own` is the best place at which a source does give the claimed figure, and `series` is around it."""
    if own and likeness(inquiry, figure, own) >= _VERBATIM and inquiry.share(own.sentence.terms) == 1:
        return None
    if own and series.meant and not gives(Stated(series.meant, own.sentence), figure):
        return Stated(series.meant, own.sentence)
    is_settled = series.meant or (series.is_plain and figure.form == "year")
    fellows = [Stated(each, own.sentence) for each in series.items] if own and is_settled else []
    others = [
        Stated(other, sentence)
        for sentence in inquiry.on_subject(_RELATED)
        for other in (
            *sentence.figures,
            *(_days(sentence) if figure.form == "digits" and not figure.unit.measures else ()),
        )
        if not gives(Stated(other, sentence), figure) and other.text.lower() not in ("one", "एक")
    ]
    rivals = [
        each
        for each in others[:_MOST_COMPARED]
        if each not in fellows and _takes_place(inquiry, figure, each, own)
    ]
    return max(rivals, key=lambda rival: fit(inquiry, figure, rival), default=None)


def _days(sentence: Sentence) -> list[Figure]:
    """A date's day is no figure, but a claim may have put a figure in its place."""
    return [
        Figure(
            day[0],
            mention.start + day.start(),
            mention.start + day.end(),
            mention.day,
            Unit("day of the month"),
        )
        for mention in sentence.dates
        if mention.day and (day := regex.search(rf"\b{mention.day}\b", mention.text))
    ]


def _takes_place(inquiry: Inquiry, figure: Figure, rival: Stated, own: Stated | None) -> bool:
    if not inquiry.assertion.terms:
        return False
    is_comparable = same_kind(figure, rival.figure) and (is_firm(figure) or figure.noun == "quarter")
    if own and (told := told_by_its_words(inquiry, figure, own, rival, is_comparable)):
        return told is rival
    if own and is_comparable and own.sentence is rival.sentence and is_labelled(inquiry, figure, rival, own):
        return not any(gives(rival, other) for other in inquiry.assertion.figures)
    if own and is_comparable and _is_for_the_right_name(inquiry, figure, rival, own):
        return True
    if own and (
        own.sentence.source is not rival.sentence.source or _has_other_owner(inquiry, figure, own, rival)
    ):
        return False
    if own and is_comparable and _has_replaced(inquiry, figure, rival, own):
        return True
    share = inquiry.share(rival.sentence.own_terms)
    own_share = inquiry.share(own.sentence.own_terms) if own else 0.0
    if share < own_share:
        return False
    if share >= 0.5 and displaces(
        likeness(inquiry, figure, rival), likeness(inquiry, figure, own) if own else 0
    ):
        return True
    if not is_comparable:
        return False
    if own and _is_misattributed(inquiry, figure, rival, own):
        return True
    is_cell_for_cell = inquiry.assertion.is_row and rival.sentence.table_header is not None
    if not is_cell_for_cell and any(gives(rival, other) for other in inquiry.assertion.figures):
        return bool(own) and _is_for_the_right_thing(inquiry, figure, rival, own)
    if rival.sentence.table_header:
        column, own_column = (
            _column_fit(inquiry, figure, rival),
            _column_fit(inquiry, figure, own) if own else 0,
        )
        is_better = column >= max(own_column, 1) and (share, column) > (own_share, own_column)
        return share >= _SAME_SUBJECT and is_better
    if own and _is_for_the_right_thing(inquiry, figure, rival, own):
        return True
    if not (figure.unit.measures or figure.form == "year" or figure.noun == rival.figure.noun):
        return False
    if own is None:
        return share >= _SAME_SUBJECT and not is_anothers(inquiry.assertion, figure, rival)
    if counts_something_else(figure, own):
        return True
    return share >= _SAME_SUBJECT and share - inquiry.share(own.sentence.terms_around) >= _CLEARLY_CLOSER


def topic_share(inquiry: Inquiry, figure: Figure, stated: Stated) -> float:
    """How much of what the claim says the figure measures is said of the source's figure."""
    topic = inquiry.assertion.topic(figure)
    held = clause_of(stated.sentence.text, stated.figure).topic.union(
        terms(stated.sentence.column_of(stated.figure))
    )
    return len(topic & with_synonyms(held)) / len(topic) if topic else 0.0


def _is_for_the_right_name(inquiry: Inquiry, figure: Figure, rival: Stated, own: Stated) -> bool:
    """Both measure the same thing: `own` for another name, and `rival` for the claim's."""
    assertion = inquiry.assertion
    return (
        is_anothers(assertion, figure, own)
        and is_given_for(claimed_for(assertion, figure), rival)
        and min(topic_share(inquiry, figure, each) for each in (rival, own)) >= 0.5
    )


def _is_for_the_right_thing(inquiry: Inquiry, figure: Figure, rival: Stated, own: Stated | None) -> bool:
    """`rival` measures what the claim speaks of, and `own` plainly measures something else."""
    if own is None or own.sentence.table_header or figure.form in ("decade", "ordinal"):
        return False
    if figure.form == "year" and own.sentence is not rival.sentence:
        return False
    ours, theirs = (clause_of(each.sentence.text, each.figure) for each in (own, rival))
    return (
        bool(ours.topic)
        and not displaces(likeness(inquiry, figure, own), likeness(inquiry, figure, rival))
        and topic_share(inquiry, figure, own) == 0
        and topic_share(inquiry, figure, rival) > _SAME_SUBJECT
        and theirs.is_change == clause_of(inquiry.assertion.text, figure).is_change
        and not is_anothers(inquiry.assertion, figure, rival)
    )


def _has_replaced(inquiry: Inquiry, figure: Figure, rival: Stated, own: Stated) -> bool:
    """The source gives `own` as the old value and `rival` as the new, and the claim does not."""
    assertion, sentence = inquiry.assertion, own.sentence
    ours, theirs = (clause_of(each.sentence.text, each.figure) for each in (own, rival))
    if rival.sentence is not sentence or figure.form == "year" or not ours.is_former:
        return False
    if theirs.is_former or theirs.is_change or clause_of(assertion.text, figure).is_former:
        return False
    if twins := [other for other in assertion.figures if gives(rival, other)]:
        return clause_of(assertion.text, twins[0]).is_former
    # A claim that says when, or names a time that the page does not speak of as the present, may be right.
    when = set(terms(sentence.text[own.figure.end : ours.end].partition(" to ")[0]))
    years = [each.value for near in sentence.neighbours(2) for each in near.figures if each.form == "year"]
    is_dated = any(each.form == "year" and each.value != max(years, default=0) for each in assertion.figures)
    return not (
        looks_back(assertion.text) or is_dated or assertion.dates or when & set(assertion.search_terms)
    )


def _column_fit(inquiry: Inquiry, figure: Figure, stated: Stated) -> int:
    """How many words of its column's header the claim uses: in the figure's own cell, if it is a row."""
    if not (column := stated.sentence.column_of(stated.figure)):
        return 0
    assertion = inquiry.assertion
    cell = assertion.text[: figure.start].rpartition(";")[2]
    return len(set(terms(column)).intersection(terms(cell) if assertion.is_row else assertion.search_terms))


def counts_something_else(figure: Figure, own: Stated) -> bool:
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
        or any(gives(rival, other) and _owner(names, other) is ours for other in inquiry.assertion.figures)
        or (own.sentence is not rival.sentence and any(is_same(ours, name) for name in own.sentence.names))
    )
    is_alike = own.figure.noun in ("", rival.figure.noun) and own.figure.unit == rival.figure.unit
    is_same_column = own.sentence.column_of(own.figure) == rival.sentence.column_of(rival.figure)
    return is_alike and is_same_column and not is_unclear


def _owner(names: Sequence[Name], figure: Figure) -> Name | None:
    return next((name for name in reversed(names) if name.start < figure.start), None)
