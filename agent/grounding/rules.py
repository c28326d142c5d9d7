"""All the rules, applied to one assertion and one set of sources."""

from collections.abc import Sequence
from dataclasses import dataclass

from agent.grounding import coverage
from agent.grounding.arithmetic import Working, from_calculations, work_out
from agent.grounding.assertion import Assertion, is_firm
from agent.grounding.company_rule import check_company
from agent.grounding.comparison import compare, is_own_comparison, sides_in_sources
from agent.grounding.date_rule import check_dates
from agent.grounding.figure_rule import check_figures
from agent.grounding.figures import Figure
from agent.grounding.hedge_rule import check_hedges
from agent.grounding.inquiry import Inquiry, Problem
from agent.grounding.name_forms import mentions
from agent.grounding.name_rule import check_names
from agent.grounding.rounding import same_kind
from agent.grounding.sources import Sentence, Source, Stated
from agent.grounding.speaker_rule import check_speaker
from agent.grounding.wording_rule import check_quotations, check_sense
from agent.result import Verdict
from tools.types import Calculation

_MOST_REASONS = 3
_RULES = (
    check_figures,
    check_dates,
    check_names,
    check_company,
    check_quotations,
    check_speaker,
    check_sense,
    check_hedges,
)


@dataclass(frozen=True)
class Background:
    """What arithmetic may draw on besides the claim's own sources."""

    earlier: Sequence[Stated] = ()
    calculations: Sequence[Calculation] = ()
    sources: Sequence[Source] = ()


@dataclass(frozen=True)
class Assessment:
    verdict: Verdict
    reason: str
    score: float = 0.0
    # Best first.
    passages: Sequence[Sentence] = ()
    problems: Sequence[Problem] = ()
    backed: Sequence[Stated] = ()
    # Empty unless the score alone decided the verdict.
    features: tuple[float, ...] = ()
    is_translated: bool = False
    # The sources that the verdict needs, and so the ones to link.
    needs: Sequence[Source] = ()


def assess(assertion: Assertion, sources: Sequence[Source], background: Background) -> Assessment:
    inquiry = Inquiry(assertion, sources)
    for rule in _RULES:
        rule(inquiry)
    workings = _derive(inquiry, background)
    chosen = coverage.passages(inquiry)
    features = coverage.features(inquiry, chosen) if chosen else ()
    score = coverage.probability(features) if features else 0.0
    is_ranked_alone = is_own_comparison(inquiry)
    is_unproven = inquiry.is_unproven or (is_ranked_alone and len(inquiry.backed) < 2)
    score = min(score, coverage.SHORT_OF_SUPPORT) if is_unproven else score
    backed = list(inquiry.backed.values())

    if comparison := compare(inquiry):
        if not comparison.holds:
            reason = f"the sources give {comparison.working}"
            inquiry.problems.append(Problem("contradicted", reason, comparison.left.sentence))
        elif score < coverage.SUPPORTED_FROM or not backed:
            workings.append(Working(comparison.working, (comparison.left, comparison.right)))
    if inquiry.problems:
        return _failed(_about_its_subject(inquiry), chosen, score)
    if workings:
        inputs = [stated for working in workings for stated in working.inputs]
        shown = list(
            dict.fromkeys(stated.sentence for stated in inputs + backed if stated.sentence.index >= 0)
        )
        reason = "; ".join(working.text for working in workings)
        needs = list(dict.fromkeys(stated.sentence.source for stated in inputs + backed))
        return Assessment(
            "derived", reason, max(score, coverage.SUPPORTED_FROM), shown, backed=backed, needs=needs
        )
    if not chosen:
        return Assessment("weak", "no passage says this", is_translated=len(inquiry.readable) < len(sources))
    needs = _needed(inquiry, chosen)
    if chosen[0].source not in inquiry.readable:
        reason = "the source is in another language, so only figures, dates and names were compared"
        return Assessment(
            "weak",
            reason,
            min(score, coverage.SHORT_OF_SUPPORT),
            chosen,
            backed=backed,
            is_translated=True,
            needs=needs,
        )
    if score >= coverage.SUPPORTED_FROM:
        return Assessment("supported", "", score, chosen, backed=backed, features=features, needs=needs)
    features = () if is_unproven else features
    reason = (
        f"no passage clearly gives {inquiry.doubts[0]}" if inquiry.doubts else "no passage clearly says this"
    )
    return Assessment("weak", reason, score, chosen, backed=backed, features=features, needs=needs)


def _derive(inquiry: Inquiry, background: Background) -> list[Working]:
    """Clear each figure that arithmetic explains."""
    workings = []
    for figure in inquiry.assertion.figures:
        problem = next((each for each in inquiry.problems if each.figure is figure), None)
        if figure in inquiry.backed or not (problem or figure.unit.measures):
            continue
        working = from_calculations(figure, background.calculations, inquiry.sources, background.sources)
        if working is None and not (problem and problem.is_in_its_place):
            working = work_out(figure, inquiry, background.earlier)
        if working:
            workings.append(working)
            inquiry.problems = [each for each in inquiry.problems if each is not problem]
            inquiry.doubts = [doubt for doubt in inquiry.doubts if doubt != figure.text]
        elif not problem and not is_firm(figure) and _is_wrong_multiple(figure, inquiry):
            inquiry.problems.append(
                Problem("unsupported", f"“{figure.text}” does not follow from the figures")
            )
    return workings


def _is_wrong_multiple(figure: Figure, inquiry: Inquiry) -> bool:
    sides = [other for other in inquiry.backed if other.form not in ("year", "ordinal")]
    sides = sides or [stated.figure for stated in sides_in_sources(inquiry) or ()]
    return figure.unit.measures == "times" and len(sides) == 2 and same_kind(*sides)


def _about_its_subject(inquiry: Inquiry) -> list[Problem]:
    """A page that never names the claim's subject lacks its figure, but cannot dispute it."""
    subject = inquiry.assertion.names[:1]
    return [
        Problem("unsupported", f"{each.figure.text} is not given for {subject[0].text}", figure=each.figure)
        if subject and each.figure and each.sentence and not mentions(each.sentence.source, subject[0])
        else each
        for each in inquiry.problems
    ]


def _failed(problems: list[Problem], chosen: list[Sentence], score: float) -> Assessment:
    problems = sorted(problems, key=lambda problem: problem.verdict != "contradicted")
    reason = "; ".join(list(dict.fromkeys(problem.reason for problem in problems))[:_MOST_REASONS])
    shown = [problems[0].sentence] if problems[0].sentence else chosen
    # A failed claim ranks below every claim that broke no rule and is half as well covered.
    return Assessment(problems[0].verdict, reason, score / 4, shown, problems)


def _needed(inquiry: Inquiry, chosen: list[Sentence]) -> list[Source]:
    needs = list(dict.fromkeys(sentence.source for sentence in (chosen[0], *inquiry.anchors)))
    for sentence in chosen[1:] if chosen[0].source in inquiry.readable else ():
        added = [term for term in inquiry.assertion.terms if term in sentence.terms]
        if any(all(term not in source.vocabulary for source in needs) for term in added):
            needs.append(sentence.source)
    return needs
