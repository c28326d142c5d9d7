"""All the rules, applied to one statement."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain
from textwrap import shorten

from agent.grounding.cases import Problem, Rival, Setting, Signals, Working
from agent.grounding.rules import coverage, presence
from agent.grounding.rules.assertion import Assertion
from agent.grounding.rules.cells import in_table
from agent.grounding.rules.name_forms import missing_parts
from agent.grounding.rules.same_words import Match, same_words
from agent.grounding.rules.workings import Sum, may_follow, working_for
from agent.grounding.sources.library import Library
from agent.grounding.sources.source import Sentence, Source
from agent.grounding.values.dates import DateMention
from agent.grounding.values.figures import Figure
from agent.grounding.values.quotations import is_speech
from agent.grounding.values.rounding import bounds
from tools.text.links import source_name
from tools.text.words import stem

_CLOSEST = 4
_MOST_CITED = 12
_MOST_UNCITED = 4
_PASSAGES = 3
# Another source is worth a judge's reading if it has this share of what the best one has.
_NEARLY_AS_CLOSE = 0.6


@dataclass
class Inquiry:
    assertion: Assertion
    library: Library
    setting: Setting
    cited: Sequence[Source]
    # What the text around it cites, nearest first.
    nearby: Sequence[Source] = ()
    sums: Sequence[Sum] = ()
    _anchors: list[Sentence] = field(default_factory=list)
    _absent: list[Problem] = field(default_factory=list)
    _miscited: list[Problem] = field(default_factory=list)
    _unknown: list[Problem] = field(default_factory=list)
    _doubts: list[Problem] = field(default_factory=list)
    _workings: list[Working] = field(default_factory=list)
    # Kept for fitting the score's weights.
    features: tuple[float, ...] = ()

    def signals(self) -> Signals:
        self._check_figures()
        self._check_dates()
        self._check_quotations()
        self._check_names()
        matches = {
            source: match
            for source in dict.fromkeys((*self._sources, *self._closest))
            if (match := self._match(source))
        }
        agreeing = [match.passage for match in matches.values() if not match.conflict]
        chosen = coverage.passages(self.assertion.content, self._sources, self._anchors, _PASSAGES)
        conflict = self._conflict(matches)
        if chosen:
            problems = len(self._absent + self._miscited + self._unknown) + bool(conflict)
            self.features = coverage.features(
                self.assertion, self._sources, chosen, len(self._anchors), len(self._doubts), problems
            )
        return Signals(
            cited=tuple(source.number for source in self.cited),
            sources=tuple(source.number for source in self._sources),
            score=coverage.probability(self.features) if chosen else 0.0,
            passages=tuple(sentence.excerpt for sentence in chosen),
            language=self.assertion.language,
            absent=tuple(self._absent),
            miscited=tuple(self._miscited),
            unknown=tuple(self._unknown),
            conflict=conflict,
            verbatim=tuple(agreeing),
            rivals=tuple(Rival(match.rival, match.passage) for match in matches.values() if match.rival),
            workings=tuple(self._workings),
            doubts=tuple(self._doubts),
        )

    @cached_property
    def _closest(self) -> list[Source]:
        """The sources in which most of the claim's words stand together."""
        wanted = self.assertion.terms | self.assertion.content

        def closeness(source: Source) -> float:
            return max(
                (
                    len(wanted & each.own_terms) + len(wanted & each.terms_around)
                    for each in source.search(wanted, 2)
                ),
                default=0,
            )

        found = {source: closeness(source) for source in self.library.search(wanted, 2 * _CLOSEST)}
        best = max(found.values(), default=0)
        ranked = sorted(found, key=found.__getitem__, reverse=True)
        return [source for source in ranked if found[source] >= _NEARLY_AS_CLOSE * best][:_CLOSEST]

    @cached_property
    def _sources(self) -> Sequence[Source]:
        if self.cited and not self._is_only_covered:
            return (
                self.cited
                if len(self.cited) <= _MOST_CITED
                else Library(self.cited).search(self.assertion.terms, _MOST_CITED)
            )
        # A link further on in the paragraph is only likely to be meant for this sentence too.
        likely = [*self.cited, *self._closest[:2], *([] if self.cited else self.nearby)]
        return (
            list(dict.fromkeys(likely))[: len(self.cited) + _MOST_UNCITED]
            or self.library.sources[:_MOST_UNCITED]
        )

    @property
    def _is_only_covered(self) -> bool:
        return bool(self.assertion.statement.covering) and not self.assertion.statement.links

    def _match(self, source: Source) -> Match | None:
        return same_words(self.assertion, source) or in_table(self.assertion, source)

    def _conflict(self, matches: dict[Source, Match]) -> Problem | None:
        """Its own source decides. With none, any source that agrees outweighs one that does not."""
        own = [matches[source] for source in self.cited if source in matches] or list(matches.values())
        return own[0].conflict if own and all(match.conflict for match in own) else None

    def _locate(
        self, words: str, find: Callable[[Source], Sequence[Sentence] | bool], shown: str = ""
    ) -> bool:
        """Note where a value stands: in the claim's sources, only in another, or nowhere."""
        found = [held for source in self._sources if (held := find(source))]
        sentences = [each for held in found if not isinstance(held, bool) for each in held]
        if sentences:
            self._anchors.append(
                max(sentences, key=lambda each: len(self.assertion.content & each.own_terms))
            )
        if found:
            return True
        other = next((source for source in chain(self._closest, self.library.sources) if find(source)), None)
        if other is None:
            self._absent.append(Problem(f"{shown or words} is not in the sources", words))
        elif self.cited and not self._is_only_covered:
            is_near = other in self._closest
            reason = (
                f"{shown or words} is not in the cited source"
                + f"; {source_name(other.document.url)} has it" * is_near
            )
            self._miscited.append(Problem(reason, words, other.sentences[0].excerpt if is_near else None))
        else:
            self._doubts.append(
                Problem(f"{shown or words} is only in a source that seems to be about something else", words)
            )
        return False

    def _check_figures(self) -> None:
        assertion = self.assertion
        known = presence.is_as_of_today(assertion.text, assertion.firm_figures, self.setting.today)
        for figure in assertion.firm_figures:
            if figure in known:
                continue
            find = partial(_holders, figure)
            if any(map(find, self._sources)):
                self._locate(figure.text, find)
            elif working := working_for(figure, self.sums):
                self._workings.append(working)
            elif excuse := self._excuse(figure):
                self._doubts.append(
                    Problem(f"{figure.text} is not in the sources, but {excuse}", figure.text)
                )
            else:
                self._locate(figure.text, find)

    def _excuse(self, figure: Figure) -> str:
        """Why a figure that is absent may still be right."""
        if may_follow(figure, *self._given):
            return "may follow from the other figures"
        closest = coverage.passages(self.assertion.content, self._sources, [], 1) if figure.hedge else []
        if any(bounds(figure, stated) for each in closest for stated in each.figures):
            return "may be a loose bound on one that is"
        if any(presence.may_be_abbreviated(figure, each) for each in self._sources):
            return "may be there with an abbreviated unit"
        if figure.form == "ordinal" and any(figure.value in each.labelled for each in self._sources):
            return "may be the number in a name"
        may_be_spelled = figure.value <= 100 or figure.scale > 1
        if may_be_spelled and any(each.has_unknown_number_words for each in self._sources):
            return "may be there in words of another language"
        return ""

    @cached_property
    def _given(self) -> tuple[list[Figure], list[Figure]]:
        """The claim's figures that its sources have, and the others of the sentences that give them."""
        given, beside = [], list[Figure]()
        for figure in self.assertion.firm_figures[:8]:
            if held := [each for source in self._sources for each in presence.holders(figure, source)]:
                given.append(figure)
                beside += max(held, key=lambda each: len(self.assertion.content & each.own_terms)).figures
        return given, [each for each in beside if not any(presence.gives(each, figure) for figure in given)]

    def _check_dates(self) -> None:
        known = presence.is_as_of_today(self.assertion.text, self.assertion.dates, self.setting.today)
        for mention in self.assertion.dates:

            def find(source: Source, mention: DateMention = mention) -> Sequence[Sentence] | bool:
                held = presence.date_holders(mention, source)
                return (
                    held
                    or presence.implies_date(source, mention)
                    or presence.may_spell_month(source, mention)
                )

            if mention in known:
                continue
            if mention.day:
                self._locate(mention.text, find)
            elif not any(map(find, self._sources)):
                # A source may give a month as "last month" or as 11/2010.
                self._unknown.append(Problem(f"{mention.text} is not in the sources", mention.text))

    def _check_quotations(self) -> None:
        if any(source.language != self.assertion.language for source in self._sources):
            return
        for quoted in filter(is_speech, self.assertion.quotations):
            shown = f"the wording “{shorten(quoted, 60, placeholder='...')}”"
            self._locate(quoted, partial(presence.quoting, quoted), shown)

    def _check_names(self) -> None:
        sources = self._sources
        # Hindi keeps names in Latin script. Between other languages they change: London, Londres.
        languages = {self.assertion.language, *(source.language for source in sources)}
        if len(languages) > 1 and languages != {"en", "hi"}:
            return
        for name in self.assertion.names:
            missing = set(name.parts).intersection(*(missing_parts(source, name) for source in sources))
            # Zephyr-Q9 is not Zephyr-Q8, though Ada Marsh may be the page's Marsh.
            telling = [part for part in name.parts if not part.isalpha()] or name.telling or name.parts
            if missing.issuperset(telling) and not self.library.search(list(map(stem, telling)), 1):
                self._unknown.append(Problem(f"{name.text} is not in the sources", name.text))
            elif missing:
                self._doubts.append(Problem(f"its sources do not name {name.text}", name.text))


def _holders(figure: Figure, source: Source) -> Sequence[Sentence] | bool:
    return presence.holders(figure, source) or (
        figure.form == "year" and presence.implies_year(source, figure.value)
    )
