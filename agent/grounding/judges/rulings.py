"""A ruling must show its work: code finds its quotations, weighs them, and redoes its sums."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import regex

from agent.grounding.cases import Case, Excerpt, Rival, Ruling, Setting, Working
from agent.grounding.judges.reading import is_within, merged
from agent.grounding.rules.assertion import GLUE, Assertion
from agent.grounding.rules.presence import gives
from agent.grounding.rules.quoted import Quoted
from agent.grounding.rules.workings import Sum, traced, working_for
from agent.grounding.sources.source import Sentence, Source, Stated
from agent.grounding.values.figures import Figure
from agent.grounding.values.number_words import Unit
from agent.grounding.values.rounding import bounds, reach, same_kind
from agent.grounding.values.wording import Wording
from tools.text.plaintext import one_line
from tools.text.words import terms, words

_MOST_QUOTES = 24
_MOST_PLACES = 20
_MOST_CHARS = 200
# The least of a claim's words that its quotations' sentences must share with it.
_LEAST_SHARE = 0.2
_LEAST_TERMS = 2
_TALLY = regex.compile(r"1(?: ?\+ ?1)+")


@dataclass(frozen=True)
class Said:
    """A judge's own words, none of which is believed yet."""

    verdict: Literal["supported", "loose", "analysis", "unsupported", "contradicted"]
    translation: str
    quotes: Sequence[str]
    working: Sequence[str]
    fault: str
    reason: str
    search: str
    differs: Sequence[str]


def check_ruling(said: Said, case: Case, sources: Sequence[Source], setting: Setting) -> Ruling:
    assertion = Assertion(case.statement, case.signals.language, setting.question)
    translation = said.translation if any(each.language != assertion.language for each in sources) else ""
    wanted = (assertion.content | frozenset(terms(translation))) - GLUE
    places = [
        _locate(quote, sources, assertion, wanted) for quote in said.quotes[:_MOST_QUOTES] if words(quote)
    ]
    quoted = list(dict.fromkeys(sentence for place in places for sentence in place))
    ruling = Ruling(
        "model",
        said.verdict,
        _passages(quoted),
        _checked_reason(said.reason, assertion, quoted),
        one_line(said.fault)[:_MOST_CHARS],
        search=f"{said.search} {translation}"[: 4 * _MOST_CHARS],
    )
    if said.verdict in ("analysis", "unsupported"):
        return ruling
    if not places or not all(places):
        return _unproven(ruling, "a quotation is not in the sources" if places else "it quoted nothing")
    sums = _sums(said, quoted, setting)
    workings, lacking = _workings(said, case, assertion, Quoted(quoted), sums)
    # "That is a fall of 93%" shares no word with its source, and is tied to it by the sum.
    is_worked_out = any(working not in case.signals.workings for working in workings)
    if not is_worked_out and not _bears_on(assertion, wanted, quoted, is_translated=bool(translation)):
        return _unproven(ruling, "no quotation names what the claim is about")
    if said.verdict == "contradicted":
        return ruling
    computed = {working.figure for working in workings}
    if unshown := lacking or Quoted(quoted).unshown(assertion, computed, setting.today):
        return replace(_unproven(ruling, f"no quotation or working gives {unshown}"), words=unshown)
    if not _outweighs_conflict(case, assertion, wanted, quoted, computed):
        return _unproven(ruling, "the source says otherwise in nearly the same words")
    backers = [
        source.number
        for source in dict.fromkeys(sentence.source for sentence in quoted)
        if _suffices(assertion, wanted, [each for each in quoted if each.source is source], computed)
    ]
    rivals = tuple(_rivals(said.differs[:2], sources, assertion, wanted, quoted))
    return replace(ruling, workings=tuple(workings), rivals=rivals, backers=tuple(backers))


def _unproven(ruling: Ruling, why: str) -> Ruling:
    return replace(ruling, finding="unproven", reason=why, words="", evidence=())


def _locate(
    quote: str, sources: Sequence[Source], assertion: Assertion, wanted: frozenset[str]
) -> list[Sentence]:
    """The sentences that it stands in. Of several places, the one that has most to do with the claim."""
    places: list[list[Sentence]] = []
    for source in sources:
        start = 0
        while len(places) < _MOST_PLACES and (spans := source.letters.find(quote, start)):
            places.append([each for span in spans for each in source.between(*span)])
            start = spans[0][1]
        if not start and _is_in_header(quote, source):
            places.append([source.title])

    def bearing(place: list[Sentence]) -> int:
        held = frozenset().union(*(each.own_terms for each in place))
        return len(wanted & held) + 3 * sum(Quoted(place).gives(figure) for figure in assertion.amounts[:12])

    # The same words in the claim's own source come first, and so win a tie.
    return max(places, key=bearing, default=[])


def _is_in_header(quote: str, source: Source) -> bool:
    """The judge is shown each source's title and date, and may quote those too."""
    published = source.document.published
    header = [*source.title.words, *(words(f"published {published}") if published else ())]
    return f" {' '.join(words(quote))} " in f" {' '.join(header)} "


def _bears_on(
    assertion: Assertion, wanted: frozenset[str], quoted: Sequence[Sentence], *, is_translated: bool
) -> bool:
    """The quoted sentences must share something with the claim, and with their neighbours a fair part of it.

    The title is left out, since it would vouch for any words on the page.
    """
    stated = [figure for each in quoted for figure in each.readings]
    ours = [*assertion.firm_figures, *assertion.soft_figures][:12]
    figures = sum(any(gives(each, figure) for each in stated) for figure in ours)
    own = frozenset().union(*(each.own_terms for each in quoted))
    around = own.union(*(beside.terms for each in quoted for beside in each.neighbours(1)))
    total = len(wanted) / (2 if is_translated else 1)
    enough = max(min(_LEAST_TERMS, total // 3), min(_LEAST_SHARE * total, 4) // 1)
    return bool(figures or wanted & own) and figures + len(wanted & around) >= enough


def _sums(said: Said, quoted: Sequence[Sentence], setting: Setting) -> list[Sum]:
    """The judge's workings, as far as their inputs are quoted."""
    given = [Stated(figure, each) for each in Quoted(quoted).in_context for figure in each.readings]
    # The time between two dates is worked out from their days and months.
    given += [
        Stated(Figure(each.text, each.start, each.end, part, Unit()), sentence)
        for sentence in quoted
        for each in sentence.dates
        for part in filter(None, (each.month, each.day))
    ]
    # A page speaks from its own year without naming it: its "2014" is "five years earlier".
    given += [
        Stated(Figure("", 0, 0, published.year, Unit()), sentence)
        for sentence in quoted
        if (published := sentence.source.document.published)
    ]

    def lookup(probe: Figure) -> list[Stated]:
        low, high = reach(probe)
        return [stated for stated in given if low <= stated.figure.value <= high]

    # "46 - 4 = 42" is a working too. Its result is recomputed, never read.
    expressions = [each.partition("=")[0] for each in said.working[:_MOST_QUOTES]]
    return traced(expressions, lookup, setting.today.year)


def _workings(
    said: Said, case: Case, assertion: Assertion, quoted: Quoted, sums: Sequence[Sum]
) -> tuple[list[Working], str]:
    """How each figure that is not quoted comes about, and the first that nothing accounts for."""
    calculated = {working.figure: working for working in case.signals.workings}
    missing = {problem.words for problem in (*case.signals.absent, *case.signals.miscited)}
    tallies = {found[0].count("1") for each in said.working if (found := _TALLY.match(each))}
    workings = []
    for figure in dict.fromkeys([*assertion.firm_figures, *assertion.soft_figures]):
        if quoted.gives(figure):
            continue
        if working := working_for(figure, sums) or calculated.get(figure.text) or _bound(figure, quoted):
            workings.append(working)
        elif figure.is_time or (figure.form == "ordinal" and figure not in assertion.amounts):
            # A year often stands far from what happened in it, so it only has to be in the source.
            if figure.text in missing:
                return workings, figure.text
        elif figure in assertion.amounts or not quoted.leaves_room_for(
            figure, is_tallied=figure.value in tallies
        ):
            return workings, figure.text
    return workings, ""


def _bound(figure: Figure, quoted: Quoted) -> Working | None:
    for sentence in quoted.sentences:
        for stated in sentence.figures:
            if bounds(figure, stated) and sentence.index >= 0:
                return Working(
                    figure.text, f"{stated.text} is {figure.hedge} {figure.text}", (sentence.excerpt,)
                )
    return None


def _outweighs_conflict(
    case: Case, assertion: Assertion, wanted: frozenset[str], quoted: Sequence[Sentence], computed: set[str]
) -> bool:
    """The same statement or cell with another value is outweighed only by another on the same thing."""
    conflict = case.signals.conflict
    if conflict is None or conflict.passage is None:
        return True
    others = [each for each in quoted if not is_within(each.excerpt, [conflict.passage])]
    held = frozenset().union(*(each.own_terms for each in others))
    named = {term for word in assertion.prose.split() if word[0].isupper() for term in terms(word)}
    return bool(others) and named & wanted <= held and _suffices(assertion, wanted, others, computed)


def _suffices(
    assertion: Assertion, wanted: frozenset[str], quoted: Sequence[Sentence], computed: set[str]
) -> bool:
    held = frozenset().union(*(each.own_terms for each in quoted))
    amounts = [figure for figure in assertion.amounts if figure.text not in computed]
    return all(map(Quoted(quoted).gives, amounts)) and 2 * len(wanted & held) >= len(wanted)


def _rivals(
    quotes: Sequence[str],
    sources: Sequence[Source],
    assertion: Assertion,
    wanted: frozenset[str],
    quoted: Sequence[Sentence],
) -> Iterator[Rival]:
    for quote in quotes:
        place = _locate(quote, sources, assertion, wanted)
        if (
            not place
            or place[0] in quoted
            or place[0].index < 0
            or not _bears_on(assertion, wanted, place, is_translated=True)
        ):
            continue
        in_quote = {figure.value for figure in Wording(quote, place[0].language).figures}
        for figure in (figure for each in place for figure in each.figures if figure.value in in_quote):
            like = [ours for ours in assertion.firm_figures if same_kind(ours, figure)]
            if like and not any(gives(figure, ours) for ours in like):
                yield Rival(figure.text, _passages(place)[0])
                break


def _passages(sentences: Sequence[Sentence]) -> tuple[Excerpt, ...]:
    """Neighbouring sentences as one passage, in the order in which they were first quoted."""
    excerpts = [each.excerpt for each in sentences if each.index >= 0]
    excerpts = excerpts or [each.source.sentences[0].excerpt for each in sentences[:1]]
    joined = merged(excerpts)
    return tuple(
        dict.fromkeys(next(whole for whole in joined if is_within(each, [whole])) for each in excerpts)
    )


def _checked_reason(reason: str, assertion: Assertion, quoted: Sequence[Sentence]) -> str:
    """A reader sees it, so it may bring no figure of its own."""
    reason = one_line(reason)[:_MOST_CHARS].rstrip(".")
    own = [
        *(figure.value for figure in assertion.figures),
        *(figure.value for figure in assertion.firm_figures),
    ]
    figures = (each for each in Wording(reason, "en").figures if any(map(str.isdecimal, each.text)))
    return reason if all(each.value in own or Quoted(quoted).gives(each) for each in figures) else ""
