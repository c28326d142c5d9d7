"""Whether a comparison points the way its two figures do."""

from itertools import product
from typing import NamedTuple

import regex

from agent.grounding.assertion import Assertion
from agent.grounding.clauses import clause_of, topic_of
from agent.grounding.common_words import FALLS, RISES
from agent.grounding.figures import Figure
from agent.grounding.holders import is_given_for
from agent.grounding.inquiry import Inquiry
from agent.grounding.name_forms import is_same
from agent.grounding.names import Name
from agent.grounding.rounding import same_kind
from agent.grounding.sources import Stated, with_synonyms
from tools.words import terms, words

_MORE = "more|higher|larger|bigger|greater|taller|longer|heavier|faster|deeper|wider|costlier|older|later"
_LESS = "less|fewer|lower|smaller|shorter|lighter|slower|cheaper|younger|earlier"
_EXCEEDS = "exceed(?:s|ed)|surpass(?:es|ed)|tops|topped|outsold|outnumber(?:s|ed)"
_COMPARATIVE = regex.compile(
    rf"\b(?:(?P<more>{_MORE})|(?P<less>{_LESS}))\b(?P<what>[^.;,]{{0,60}}?)\bthan\b"
    rf"|\b(?:(?P<more>{_EXCEEDS})|(?P<less>trail(?:s|ed)))\b(?P<what>)"
)
_MULTIPLE = regex.compile(r"(?<=(?:twice|times|half) )as \w+\b[^.;,]{0,60}?\bas\b")
_PRICED = regex.compile(r"\b(?:expensive|cheaper|costlier)\b")
_BEGINNINGS = frozenset(terms("born founded established opened formed released"))
_MEASURED_BY = {
    **dict.fromkeys(("taller", "higher", "longer", "shorter", "deeper", "wider"), "length"),
    **dict.fromkeys(("tall", "high", "long", "deep", "wide"), "length"),
    **dict.fromkeys(("heavy", "heavier", "lighter"), "mass"),
    **dict.fromkeys(("fast", "faster", "slower"), "speed"),
    **dict.fromkeys(("larger", "bigger", "smaller"), "area"),
}
_NOT_PLAIN = regex.compile(r"(?i)\b(?:not|no|never)\b|n['’]t\b")


class Comparison(NamedTuple):
    holds: bool
    left: Stated
    right: Stated

    @property
    def working(self) -> str:
        return f"{self.left.figure.text} against {self.right.figure.text}"


def compare(inquiry: Inquiry) -> Comparison | None:
    """None unless the claim compares two things and each has exactly one figure."""
    text = inquiry.assertion.text
    found = _COMPARATIVE.search(text)
    if found is None or _NOT_PLAIN.search(text, 0, found.start()) or text.count(" than ") > 1:
        return None
    if any(
        0 <= figure.start - found.end() <= 1 and figure.hedge and not found["what"].strip()
        for figure in inquiry.assertion.figures
    ):
        return None
    sides = _sides_in_claim(inquiry, found) or sides_in_sources(inquiry)
    if sides is None or not same_kind(sides[0].figure, sides[1].figure):
        return None
    left, right = map(_size, sides)
    word, is_more = found["more"] or found["less"], bool(found["more"])
    if (sides[0].figure.form == "year") != (word in ("earlier", "later")):
        if word not in ("older", "younger"):
            return None
        is_more = not is_more
    if word in ("faster", "slower") and sides[0].figure.unit.measures == "time":
        is_more = not is_more
    return None if left == right else Comparison((left > right) == is_more, *sides)


def _sides_in_claim(inquiry: Inquiry, found: "regex.Match[str]") -> tuple[Stated, Stated] | None:
    text = inquiry.assertion.text
    has_years = (found["more"] or found["less"]) in ("older", "younger", "earlier", "later")
    # In "5% more than", the figure is the gap and not a side.
    sides = [
        figure
        for figure in inquiry.backed
        if figure.form != "ordinal"
        and (has_years or figure.form != "year")
        and not (
            figure.end <= found.start()
            and len(text[figure.end : found.start()].split()) <= 1
            and not regex.search(r"[,)]", text[figure.end : found.start()])
        )
    ]
    if len(sides) != 2 or sides[1].start < found.end() or not _count_alike(*sides):
        return None
    if sides[0].start > found.end() and not regex.search(
        r"\b(?:vs|versus|against|to|compared)\b", text[sides[0].end : sides[1].start]
    ):
        return None
    return inquiry.backed[sides[0]], inquiry.backed[sides[1]]


def _count_alike(one: Figure, other: Figure) -> bool:
    return bool(one.unit.measures) or not one.noun or not other.noun or one.noun == other.noun


def ranks_names(assertion: Assertion) -> bool:
    return _ranked(assertion) is not None


def is_own_comparison(inquiry: Inquiry) -> bool:
    """The claim ranks two names and no passage does, so shared words prove nothing."""
    ranked = _ranked(inquiry.assertion)
    return ranked is not None and not any(_word(ranked[0]) in each.words for each in inquiry.on_subject(0.5))


def _word(found: "regex.Match[str]") -> str:
    return str(found[0]).removeprefix("as ").partition(" ")[0]


def sides_in_sources(inquiry: Inquiry) -> tuple[Stated, Stated] | None:
    """The one figure that the sources give for each of the two names, for the thing compared."""
    if (ranked := _ranked(inquiry.assertion)) is None:
        return None
    found, one, other = ranked
    assertion = inquiry.assertion
    clause = assertion.text[one.start : other.end]
    if not (RISES | FALLS).isdisjoint(words(clause)):
        return None
    word = _word(found)
    topic = (topic_of(clause) & set(assertion.terms)) - assertion.named - set(terms(f"{word} many much"))
    if _PRICED.search(found[0]):
        topic = topic - set(terms("expensive")) | {"cost"}
    left, right = (_figures_for(inquiry, *pair, topic, word) for pair in ((one, other), (other, one)))
    pairs = [pair for pair in product(left, right) if same_kind(pair[0].figure, pair[1].figure)]
    ratios = [_size(a) / _size(b) for a, b in pairs if _size(b)]
    # One height in both metres and feet is still one figure.
    return pairs[0] if ratios and max(ratios) - min(ratios) <= 0.02 * abs(max(ratios)) else None


def _ranked(assertion: Assertion) -> "tuple[regex.Match[str], Name, Name] | None":
    text, names = assertion.text, assertion.names
    found = _MULTIPLE.search(text) or _COMPARATIVE.search(text)
    if found is None:
        return None
    start = max(text.rfind(mark, 0, found.start()) for mark in (", ", "; ", ": "))
    before = [name for name in names if start < name.start and name.end <= found.start()]
    after = [name for name in names if 0 <= name.start - found.end() <= len(" that of the ")]
    return (found, before[0], after[0]) if len(before) == 1 and after else None


def _figures_for(inquiry: Inquiry, name: Name, other: Name, topic: frozenset[str], word: str) -> list[Stated]:
    is_about_age = word in ("older", "younger", "earlier", "later")
    sought = sorted({*terms(name.text), *topic, *(_BEGINNINGS if is_about_age else ())})
    sentences = (
        near
        for source in inquiry.readable
        for each in source.search(sought, 6)
        for near in each.neighbours(1)
    )
    held = []
    for stated in (Stated(figure, each) for each in dict.fromkeys(sentences) for figure in each.figures):
        figure, sentence = stated
        clause = clause_of(sentence.text, figure)
        measured = with_synonyms(clause.topic.union(terms(sentence.column_of(figure))))
        if is_about_age:
            is_apt = figure.form == "year" and (
                topic <= measured if topic else bool(_BEGINNINGS & clause.topic)
            )
        elif figure.form in ("year", "decade", "ordinal") or clause.is_former or clause.is_change:
            is_apt = False
        else:
            is_apt = topic <= measured if topic else figure.unit.measures == _MEASURED_BY.get(word)
        nearest = [
            each
            for each in sentence.names
            if each.start < figure.start and (is_same(each, name) or is_same(each, other))
        ]
        if is_apt and (
            is_same(nearest[-1], name)
            if nearest
            else is_given_for([name], stated) and not is_given_for([other], stated)
        ):
            held.append(stated)
    return held


def _size(stated: Stated) -> float:
    return stated.figure.value * stated.figure.unit.size
