"""Which sources a claim rests on: those it cites if they bear it out, else those that do."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from agent.grounding.assertion import Assertion
from agent.grounding.comparison import ranks_names
from agent.grounding.library import Library
from agent.grounding.name_forms import mentions, missing_parts
from agent.grounding.rounding import says
from agent.grounding.rules import Assessment, Background, assess
from agent.grounding.sources import Sentence, Source, Stated
from agent.result import FLAGGED, Verdict
from tools.reprints import is_reprint
from tools.urls import site
from tools.words import terms

BACKED: frozenset[Verdict] = frozenset({"supported", "derived"})
_CANDIDATES = 5
_MOST_COMBINED = 4
_MOST_CITED = 12
# The share of a claim's words that must stand together on a page for the rules to be run on it.
_WORTH_ASSESSING = 0.4
# Below this score, a page that has the claim's figures is not taken to be about the same thing.
_SAME_THING = 0.3
_AS_PLAINLY = 0.75


@dataclass(frozen=True)
class Attribution:
    assessment: Assessment
    # True when the cited sources broke a rule and others were found in their place.
    is_corrected: bool = False
    independent_sources: int = 0
    disagreements: Sequence[Stated] = ()


class Attributor:
    """Weighs one assertion against a library, and remembers each set of sources it has tried."""

    def __init__(self, assertion: Assertion, library: Library, background: Background) -> None:
        self._assertion = assertion
        self._background = background
        self._tried: dict[tuple[Source, ...], Assessment] = {}
        self._named = [term for name in assertion.names for term in terms(name.text)]
        self._candidates = self._find_candidates(library)

    def attribute(self, cited: Sequence[Source]) -> Attribution:
        cited = cited[:_MOST_CITED]
        first = self._assess(cited) if cited else None
        chosen = first if first and first.verdict in BACKED else self._look_further(cited, first)
        is_corrected = first is not None and first.verdict in FLAGGED and chosen.verdict not in FLAGGED
        if chosen.verdict == "weak" and self._assertion.is_inference:
            chosen = replace(chosen, verdict="analysis", reason="the writer's own inference")
        if chosen.verdict != "supported":
            return Attribution(chosen, is_corrected, int(chosen.verdict == "derived"))
        alone = [self._assess([source]) for source in cited] + self._alone()
        backers = [each.passages[0] for each in (chosen, *alone) if each.verdict == "supported"]
        return Attribution(
            chosen, is_corrected, _count_independent(backers), _disagreements(self._assertion, chosen, alone)
        )

    def _assess(self, sources: Sequence[Source]) -> Assessment:
        key = tuple(sources)
        if key not in self._tried:
            self._tried[key] = assess(self._assertion, key, self._background)
        return self._tried[key]

    def _find_candidates(self, library: Library) -> list[Source]:
        found = library.search(self._assertion.search_terms, _CANDIDATES)
        found += library.search(self._named, _MOST_COMBINED // 2)
        # Words do not find a page in another language, or for a bare figure; the figures may.
        others = library.not_in(self._assertion.language) if found else library.sources
        counts = {source: sum(not isinstance(each, str) for each in self._offer(source)) for source in others}
        by_facts = sorted(filter(counts.__getitem__, counts), key=counts.__getitem__, reverse=True)
        return list(dict.fromkeys(found + by_facts[:_CANDIDATES]))

    def _alone(self) -> list[Assessment]:
        """What each candidate says by itself."""
        return [self._assess([source]) for source in self._candidates if self._may_suffice(source)]

    def _may_suffice(self, source: Source) -> bool:
        wanted = self._assertion.terms
        if not wanted or not self._assertion.shares_language_with(source):
            return True
        held = (len(each.terms_around.intersection(wanted)) for each in source.search(wanted, 3))
        return max(held, default=0) >= _WORTH_ASSESSING * len(wanted)

    def _look_further(self, cited: Sequence[Source], first: Assessment | None) -> Assessment:
        alone = sorted(self._alone(), key=_preference, reverse=True)
        if better := next(
            (each for each in alone if each.verdict in BACKED and self._outweighs(each, first)), None
        ):
            return better
        if first and first.verdict == "contradicted":
            return first
        if ranks_names(self._assertion):
            # Each side's figure is on its own page, whichever of them is cited.
            both = self._assess(list(dict.fromkeys((*cited, *self._candidates[:_MOST_COMBINED]))))
            if both.verdict in ("derived", "contradicted"):
                return both
        if first and first.verdict == "weak":
            return first
        together = self._assess(self._combined(cited))
        # A page about the very thing that says otherwise counts for more than scraps gathered from several.
        disputing = (
            each for each in alone if all(found.verdict == "contradicted" for found in each.problems)
        )
        disputed = next((each for each in disputing if each.problems and self._has_its_names(each)), None)
        if disputed and first is None and (together.verdict not in BACKED or len(together.backed) == 1):
            return disputed
        if together.verdict not in FLAGGED:
            if (
                first is None
                or together.score >= _SAME_THING
                or not any(each.figure for each in first.problems)
            ):
                return together
            if together.is_translated or self._assertion.is_inference:
                return together
        unbroken = next((each for each in alone if each.verdict == "weak" and each.backed), None)
        if unbroken and (unbroken.score >= _SAME_THING or (unbroken.is_translated and first is None)):
            return unbroken
        return first or together

    def _outweighs(self, other: Assessment, first: Assessment | None) -> bool:
        """To overrule a cited page that says otherwise, another must speak of the thing just as plainly."""
        if first is None or first.verdict != "contradicted":
            return True
        wanted = set(self._assertion.terms) - self._assertion.named
        ours, theirs = (
            len(wanted & each.passages[0].own_terms) if each.passages else 0 for each in (other, first)
        )
        return ours >= _AS_PLAINLY * theirs and self._has_its_names(other)

    def _has_its_names(self, assessment: Assessment) -> bool:
        return all(
            any(not missing_parts(each.source, name) for each in assessment.passages)
            for name in self._assertion.names[:1]
        )

    def _combined(self, cited: Sequence[Source]) -> list[Source]:
        """The cited sources, and the few others that add most of what they lack."""
        earlier = [stated.sentence.source for stated in self._background.earlier]
        offers = {source: self._offer(source) for source in (*cited, *self._candidates, *earlier)}
        chosen = list(cited)
        held = set().union(*(offers.pop(source) for source in cited))

        def gain(source: Source) -> int:
            return sum(
                3 if each in self._named or not isinstance(each, str) else 1 for each in offers[source] - held
            )

        while offers and len(chosen) < len(cited) + _MOST_COMBINED:
            best = max(offers, key=gain)
            if chosen and gain(best) < 3:
                break
            chosen.append(best)
            held |= offers.pop(best)
        return chosen

    def _offer(self, source: Source) -> set[object]:
        """The claim's terms that it has, and the figures and dates that it has beside any of them."""
        assertion = self._assertion
        shared = source.vocabulary.intersection((*assertion.terms, *self._named))
        is_foreign = not assertion.shares_language_with(source)
        figures = {
            figure
            for figure in assertion.figures
            for stated, sentence in source.figures_like(figure)
            if says(figure, stated)
            and (is_foreign or len(shared & sentence.terms_around) >= len(assertion.terms) // 4)
        }
        dates = {
            mention
            for mention in assertion.dates
            for sentence in source.dated.get(mention.month, ())
            if any(mention.falls_on(each.month, each.day) for each in sentence.dates)
        }
        return {*shared, *figures, *dates}


def _preference(assessment: Assessment) -> tuple[bool, float]:
    """A page is a better receipt than a snippet of it."""
    is_snippet = any(sentence.source.document.is_snippet for sentence in assessment.passages)
    return assessment.verdict in BACKED, assessment.score - 0.1 * is_snippet


def _count_independent(backers: Sequence[Sentence]) -> int:
    counted: list[Sentence] = []
    for backer in backers:
        if not any(_same_origin(backer.source, other.source) for other in counted):
            counted.append(backer)
    return len(counted)


def _same_origin(one: Source, other: Source) -> bool:
    if one is other or site(one.document.url) == site(other.document.url):
        return True
    return is_reprint(one.document.text, other.document.text)


def _disagreements(assertion: Assertion, chosen: Assessment, alone: Sequence[Assessment]) -> list[Stated]:
    """Sources that have all of the claim but one figure, and give another in its place for the same year."""
    years = {figure.value for each in chosen.passages for figure in each.figures if figure.form == "year"}
    found: dict[float, Stated] = {}
    for problem in (each.problems[0] for each in alone if len(each.problems) == 1):
        if not (problem.figure and problem.rival and problem.sentence) or says(problem.rival, problem.figure):
            continue
        other_years = {
            each.value for each in problem.sentence.figures if each.form == "year" and each != problem.rival
        }
        is_same_page = any(problem.sentence.source.document.url == each.document.url for each in chosen.needs)
        is_same_thing = all(mentions(problem.sentence.source, name) for name in assertion.names)
        if is_same_thing and other_years <= years and not is_same_page:
            found.setdefault(problem.rival.value, Stated(problem.rival, problem.sentence))
    return list(found.values())
