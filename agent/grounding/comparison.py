"""Whether a comparison points the way its two figures do."""

from typing import NamedTuple

import regex

from agent.grounding.figures import Figure
from agent.grounding.inquiry import Inquiry
from agent.grounding.names import Name
from agent.grounding.rounding import same_kind
from agent.grounding.sources import Sentence, Stated
from tools.words import terms

_MORE = "more|higher|larger|bigger|greater|taller|longer|heavier|faster|deeper|wider|older|later"
_LESS = "less|fewer|lower|smaller|shorter|lighter|slower|cheaper|younger|earlier"
_COMPARATIVE = regex.compile(rf"\b(?:({_MORE})|({_LESS}))\b(?P<what>[^.;,]{{0,60}}?)\bthan\b")
_MEASURED_BY = {
    **dict.fromkeys(("taller", "higher", "longer", "shorter", "deeper", "wider"), "length"),
    **dict.fromkeys(("heavier", "lighter"), "mass"),
    **dict.fromkeys(("faster", "slower"), "speed"),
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
    sides = _sides_in_claim(inquiry, found) or _sides_in_sources(inquiry, found)
    if sides is None or not same_kind(sides[0].figure, sides[1].figure):
        return None
    left, right = (side.figure.value * side.figure.unit.size for side in sides)
    word, is_more = (found[1] or found[2]).lower(), bool(found[1])
    if (sides[0].figure.form == "year") != (word in ("earlier", "later")):
        if word not in ("older", "younger"):
            return None
        is_more = not is_more
    if word in ("faster", "slower") and sides[0].figure.unit.measures == "time":
        is_more = not is_more
    return None if left == right else Comparison((left > right) == is_more, *sides)


def _sides_in_claim(inquiry: Inquiry, found: "regex.Match[str]") -> tuple[Stated, Stated] | None:
    text = inquiry.assertion.text
    has_years = (found[1] or found[2]).lower() in ("older", "younger", "earlier", "later")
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


def _sides_in_sources(inquiry: Inquiry, found: "regex.Match[str]") -> tuple[Stated, Stated] | None:
    before = [name for name in inquiry.assertion.names if name.end <= found.start()]
    after = [name for name in inquiry.assertion.names if name.start >= found.end()]
    if len(before) != 1 or len(after) != 1:
        return None
    counted, measures = set(terms(found["what"])), _MEASURED_BY.get((found[1] or found[2]).lower())
    left = _only_figure(inquiry, before[0], after[0], counted, measures)
    right = _only_figure(inquiry, after[0], before[0], counted, measures)
    return (left, right) if left and right else None


def _is_about(sentence: Sentence, name: set[str]) -> bool:
    if sentence.words[:1] in (["it"], ["its"], ["he"], ["she"]) and sentence.index > 0:
        sentence = sentence.source.sentences[sentence.index - 1]
    return bool(name & (sentence.terms | sentence.source.title.terms))


def _only_figure(
    inquiry: Inquiry, name: Name, other: Name, counted: set[str], measures: str | None
) -> Stated | None:
    ours, theirs = set(terms(name.text)), set(terms(other.text))
    ours, theirs = ours - theirs, theirs - ours
    held = [
        Stated(figure, sentence)
        for source in inquiry.readable
        for found in source.search(sorted(ours | counted), 6)
        for sentence in found.neighbours(1)
        if _is_about(sentence, ours) and not theirs & sentence.terms
        for figure in sentence.figures
        if figure.form != "year"
        and (
            counted & {figure.noun, *terms(sentence.column_of(figure))}
            or (figure.unit.measures and counted and counted <= sentence.terms)
            or (not counted and figure.unit.measures == measures)
        )
    ]
    sizes = [stated.figure.value * stated.figure.unit.size for stated in held]
    # One height in both metres and feet is still one figure.
    return held[0] if held and max(sizes) - min(sizes) <= 0.01 * abs(max(sizes)) else None
