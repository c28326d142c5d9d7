"""What a run's checked claims add to what was known of its topic."""

from collections.abc import Sequence
from datetime import datetime

from pydantic import BaseModel

from agent.briefing.facts import Fact, Move, moves, repeats, reverses
from agent.briefing.repeats import Repeats
from agent.briefing.shapes import Change, ChangedFigure, Changes, TopicReport
from agent.schema.result import Claim
from tools.text.words import terms

_MOST_KNOWN = 300


class Known(BaseModel):
    claim: Claim
    outdated: list[str] = []


class Edition(BaseModel):
    """A topic after one run. It carries earlier runs' claims too: a model does not mention all each day."""

    researched_at: datetime
    changes: Changes
    # The most recently told first.
    known: list[Known]


def next_edition(
    last: Edition | None, claims: Sequence[Claim], question: str, at: datetime, known_repeats: Repeats
) -> Edition:
    topic_terms = frozenset(terms(question))
    known = [Fact(each.claim, each.outdated) for each in last.known] if last else []
    checked = [Fact(claim) for claim in claims if claim.verdict in ("supported", "derived")]
    retold: list[Fact] = []
    news: list[Fact] = []
    restating: list[Fact] = []
    # The fullest first, so that a summary's sentence folds into the finding that it sums up.
    for fact in sorted(checked, key=lambda fact: (-len(fact.marks), -len(fact.terms))):
        if earlier := known_repeats.of(fact, known, topic_terms):
            retold += earlier
            restating.append(fact)
        elif not known_repeats.of(fact, news, topic_terms):
            news.append(fact)
    news.sort(key=checked.index)

    changes = Changes()
    if last:
        changes = Changes(since=last.researched_at, repeated=len(checked) - len(news))
        for fact in news:
            if change := _change(fact, known, restating, topic_terms):
                changes.changed.append(change)
            else:
                changes.new.append(fact.claim)
    standing = [old for old in known if not any(reverses(fact, old) for fact in news)]
    kept = list(dict.fromkeys([*news, *retold, *standing]))[:_MOST_KNOWN]
    return Edition(
        researched_at=at,
        changes=changes,
        known=[Known(claim=fact.claim, outdated=fact.outdated) for fact in kept],
    )


def fold_across(topics: Sequence[TopicReport]) -> None:
    """A story that is news in several topics, in the same words, leads only the first of them."""
    told: list[Fact] = []
    for changes in filter(None, (topic.changes for topic in topics)):
        facts = [Fact(claim) for claim in (*changes.new, *(change.new for change in changes.changed))]
        kept = [fact for fact in facts if not Repeats().of(fact, _about_the_same(fact, told), frozenset())]
        claims = [fact.claim for fact in kept]
        changes.new = [claim for claim in changes.new if claim in claims]
        changes.changed = [change for change in changes.changed if change.new in claims]
        changes.repeated += len(facts) - len(kept)
        told += kept


def _about_the_same(fact: Fact, others: Sequence[Fact]) -> list[Fact]:
    """Across topics "it" and "the company" mean different things, so a name or a page must be shared."""
    page = fact.claim.source_url
    return [each for each in others if each.sure_names & fact.sure_names or each.claim.source_url == page]


def _change(
    new: Fact, known: Sequence[Fact], restating: Sequence[Fact], topic_terms: frozenset[str]
) -> Change | None:
    """Also notes, in every known fact that gave a replaced figure, that it no longer stands."""

    def is_still_given(move: Move, old: Fact) -> bool:
        return any(fact.gives(move.old) and repeats(fact, [old], topic_terms) for fact in restating)

    change = None
    for old in known:
        moved = [move for move in moves(new, old, topic_terms) if not is_still_given(move, old)]
        if moved and change is None:
            figures = [ChangedFigure(old=move.old.text, new=move.new.text) for move in moved]
            change = Change(figures=figures, old=old.claim, new=new.claim)
        old.outdated += [move.old.text for move in moved]
    return change
