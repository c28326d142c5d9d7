"""Whose a figure or date is, in a claim and in a source."""

from collections.abc import Sequence

import regex

from agent.grounding.assertion import Assertion
from agent.grounding.clauses import clause_of
from agent.grounding.figures import Figure
from agent.grounding.inquiry import Inquiry
from agent.grounding.name_forms import is_same, mentions
from agent.grounding.names import Name
from agent.grounding.sources import Sentence, Source, Stated

_PREPOSITION = regex.compile(r"(?r)\b(?:for|of|at|by|in|from|to|on) (?:the )?$")


def claimed_for(assertion: Assertion, figure: Figure) -> list[Name]:
    """The names of the figure's own clause or, if it has none, those before it."""
    clause = clause_of(assertion.text, figure)
    tied = [name for name in _tied(assertion.text, assertion.names, figure) if not name.is_taken_as_known]
    return [name for name in tied if name.start >= clause.start] or tied


def is_given_for(owners: Sequence[Name], stated: Stated) -> bool:
    sentence = stated.sentence
    if sentence.subject and any(is_same(owner, sentence.subject) for owner in owners):
        return True
    holders = _tied(sentence.text, sentence.names, stated.figure)
    if not (holders or sentence.subject) and sentence.index > 0:
        holders += sentence.neighbours(1)[0].names
    if sentence.subject not in sentence.names:
        holders += names_above(sentence)
    return any(is_same(owner, holder) for owner in owners[:1] for holder in holders)


def is_anothers(assertion: Assertion, figure: Figure, stated: Stated) -> bool:
    """The source gives it in a sentence about some other name than the claim does."""
    owners = claimed_for(assertion, figure)
    if not (owners and stated.sentence.subject) or is_given_for(owners, stated):
        return False
    # In "Acme, of Leeds, has 40 staff" the subject is further back than the nearest name.
    subject = assertion.names[0]
    is_first = not any(each.end <= figure.start and each.unit == figure.unit for each in assertion.figures)
    return not (is_first and subject.start < figure.start and is_given_for([subject], stated))


def is_about_others(assertion: Assertion, sentence: Sentence) -> bool:
    """The sentence is about a name, and has none of the claim's."""
    names = [name for name in assertion.names if not name.is_taken_as_known]
    if not (names and sentence.subject):
        return False
    holders = [sentence.subject, *sentence.names]
    if sentence.subject not in sentence.names:
        holders += names_above(sentence)
    return not any(is_same(name, holder) for name in names for holder in holders)


def belongs_elsewhere(inquiry: Inquiry, place: int, source: Source) -> bool:
    """One page must not lend the figure or date at this place to a name that only another page has."""
    owners = [name for name in inquiry.assertion.names if name.start < place]
    if (
        not owners
        or source not in inquiry.readable
        or mentions(source, owners[0])
        or mentions(source, owners[-1])
    ):
        return False
    return any(mentions(other, owners[0]) for other in inquiry.sources)


def names_above(sentence: Sentence) -> list[Name]:
    above = (sentence.source.title, sentence.heading, sentence.table_header)
    return [name for each in above if each for name in each.names]


def _tied(text: str, names: Sequence[Name], figure: Figure) -> list[Name]:
    end = clause_of(text, figure).end
    return [
        name
        for name in names
        if name.start < figure.start
        or (name.start < end and (name.start - figure.end <= 1 or _PREPOSITION.search(text, 0, name.start)))
    ]
