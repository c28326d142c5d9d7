"""Each figure must stand in a source, near what the claim is about, with no other in its place."""

from dataclasses import replace
from itertools import chain, islice

import regex

from agent.grounding.assertion import is_firm
from agent.grounding.clauses import clause_of
from agent.grounding.figures import Figure
from agent.grounding.holders import belongs_elsewhere, claimed_for, is_anothers
from agent.grounding.inquiry import Inquiry, Problem
from agent.grounding.names import Name, acts_as_name
from agent.grounding.parallels import series_of
from agent.grounding.rivals import counts_something_else, find_rival, fit, gives, likeness, topic_share
from agent.grounding.rounding import conversions
from agent.grounding.slots import displaces
from agent.grounding.sources import Source, Stated

# The share of the claim's words that must stand around a figure for it to count.
_NEAR = 0.25
# In sentences: how far from the claim's words a reworded figure may stand, and a page that is all one matter.
_WITHIN_REACH = 4
_SHORT_PAGE = 12
# From here on, a count is unlikely to stand on a page by chance.
_DISTINCTIVE = 1000
_MOST_COMPARED = 60
SPEAKS_OF_NOW = regex.compile(
    r"(?i)\b(?:as of|as at|today|now|current(?:ly)?|this (?:year|month)|so far)\b|आज|अब तक"
)
_YEARS_AWAY = {" this year ": 0, " last year ": -1, " next year ": 1}


def check_figures(inquiry: Inquiry) -> None:
    for figure in inquiry.assertion.figures:
        _check(inquiry, figure)


def _check(inquiry: Inquiry, figure: Figure) -> None:
    def standing(stated: Stated) -> tuple[bool, float]:
        return not is_anothers(inquiry.assertion, figure, stated), fit(inquiry, figure, stated)

    anywhere = _occurrences(inquiry, figure)
    found = [each for each in anywhere if not belongs_elsewhere(inquiry, figure.start, each.sentence.source)]
    near = [stated for stated in found if _is_near(inquiry, figure, stated)]
    own = max(
        near or (each for each in found if _may_be_reworded(inquiry, figure, each)),
        key=standing,
        default=None,
    )
    is_known = figure.form == "year" and not near and _is_known_year(inquiry, int(figure.value))
    series = series_of(inquiry, figure, own)
    rival = find_rival(inquiry, figure, own, series)
    if rival and series.is_plain and not series.meant and rival.figure in series.items:
        # The source says it of both, and the claim's words do not show which it means.
        rival = None
        inquiry.hold_back(figure.text)
    in_place = rival is not None and (
        rival.figure is series.meant or displaces(likeness(inquiry, figure, rival), 0)
    )
    if rival and (in_place or not is_known):
        theirs, ours = rival.figure.text, figure.text
        if rival.figure.value == figure.value:
            theirs, ours = (f"{each.hedge} {each.text}".strip() for each in (rival.figure, figure))
        reason = f"the source says {theirs}, not {ours}"
        inquiry.problems.append(
            Problem("contradicted", reason, rival.sentence, figure, rival.figure, in_place)
        )
    elif own and all(_misread(inquiry, figure, each) for each in near or [own]):
        inquiry.problems.append(Problem("contradicted", _misread(inquiry, figure, own), own.sentence))
    elif own and (actor := _other_actor(inquiry, figure, own)):
        reason = f"the source gives {figure.text} for {actor.text}"
        inquiry.problems.append(Problem("unsupported", reason, own.sentence, figure))
    elif own:
        inquiry.backed[figure] = own
        inquiry.anchors.append(own.sentence)
        # A year is often only the setting, which names may share.
        is_amount = figure.form not in ("year", "decade", "ordinal") or topic_share(inquiry, figure, own) == 1
        if not near or (is_amount and own.sentence.source in inquiry.readable and not standing(own)[0]):
            inquiry.hold_back(figure.text)
    elif is_known:
        return
    elif not is_firm(figure) or (found and _may_stand_far(inquiry, figure)):
        inquiry.doubts.append(figure.text)
    elif figure.form == "words" and figure.unit.measures == "time" and figure.value <= 10:
        # A source's "weeklong" or "until Friday" is fairly told as so many days.
        inquiry.hold_back(figure.text)
    else:
        where = "is in the source, but about something else" if anywhere else "is not in the sources"
        inquiry.problems.append(Problem("unsupported", f"{figure.text} {where}", figure=figure))


def _other_actor(inquiry: Inquiry, figure: Figure, stated: Stated) -> Name | None:
    """Whoever the source says did the very thing that the claim says of someone else."""
    assertion, actor = inquiry.assertion, stated.sentence.subject
    if actor not in stated.sentence.names or not actor or not is_anothers(assertion, figure, stated):
        return None
    owner = claimed_for(assertion, figure)[0]
    both_act = acts_as_name(actor, stated.sentence.text) and (
        not owner.start or acts_as_name(owner, assertion.text)
    )
    return actor if both_act and is_firm(figure) and topic_share(inquiry, figure, stated) == 1 else None


def _misread(inquiry: Inquiry, figure: Figure, stated: Stated) -> str:
    """Empty unless the figure is right but moves the other way, or is counted over another period."""
    if figure.form in ("year", "decade", "ordinal") or stated.sentence.source not in inquiry.readable:
        return ""
    ours, theirs = clause_of(inquiry.assertion.text, figure), clause_of(stated.sentence.text, stated.figure)
    if ours.direction * theirs.direction < 0:
        return f"the source says the opposite: “{theirs.move}”"
    if ours.period and theirs.period and ours.period != theirs.period:
        return f"the source says {stated.figure.text} per {theirs.period}, not per {ours.period}"
    return ""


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
    close = [Stated(each, sentence) for sentence in inquiry.closest for each in sentence.figures]
    readings = [figure, *conversions(figure)]
    indexed = [
        stated for each in readings for source in inquiry.sources for stated in source.figures_like(each)
    ]
    giving = (stated for stated in chain(close, indexed) if _gives(inquiry, stated, figure))
    return list(dict.fromkeys(islice(giving, _MOST_COMPARED)))


def _gives(inquiry: Inquiry, stated: Stated, figure: Figure) -> bool:
    if inquiry.assertion.language == stated.sentence.source.language or figure.form == "ordinal":
        return gives(stated, figure)
    # In another language, the word after a figure may be a unit that we cannot read.
    return gives(stated._replace(figure=replace(stated.figure, noun="")), replace(figure, noun=""))


def _may_be_reworded(inquiry: Inquiry, figure: Figure, stated: Stated) -> bool:
    """The words around it differ, but nothing shows that it is about something else."""
    sentence, assertion = stated.sentence, inquiry.assertion
    if not is_firm(figure) or _may_stand_far(inquiry, figure):
        return False
    if figure.unit.measures != stated.figure.unit.measures and (figure.noun or figure.unit.measures):
        return False
    if figure.value < _DISTINCTIVE and counts_something_else(figure, stated):
        return False
    if len(sentence.source.sentences) <= _SHORT_PAGE or not assertion.topic(figure).isdisjoint(
        sentence.terms
    ):
        return True
    # A sentence can be among the closest for its figure alone, which is no sign of its subject.
    places = [each for each in inquiry.closest if inquiry.share(each.terms)][:2] + inquiry.anchors
    return any(each in sentence.neighbours(_WITHIN_REACH) for each in places) or any(
        gives(Stated(each, sentence), other)
        for other in assertion.figures
        if other is not figure
        for each in sentence.figures
        if each != stated.figure
    )


def _is_near(inquiry: Inquiry, figure: Figure, stated: Stated) -> bool:
    sentence = stated.sentence
    if sentence.source not in inquiry.readable:
        return True
    if inquiry.assertion.is_fragment and any(
        term in sentence.terms and not term[0].isdecimal() for term in inquiry.assertion.search_terms
    ):
        return True
    counts_the_same = figure.noun and figure.noun == stated.figure.noun
    return inquiry.share(sentence.terms_around) >= (_NEAR / 2 if counts_the_same else _NEAR)
