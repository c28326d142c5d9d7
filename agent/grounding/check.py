"""The way in: a text and its evidence go in, and each statement comes out with what the rules found."""

import math
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from agent.grounding.cases import OUT_OF_TIME, Case, Examination, Setting, Signals
from agent.grounding.claims.cleaning import clean
from agent.grounding.claims.statement import Statement, Wording
from agent.grounding.claims.statements import statements
from agent.grounding.rules.assertion import Assertion
from agent.grounding.rules.signals import Inquiry
from agent.grounding.rules.workings import Sum, traced
from agent.grounding.sources.copies import copies_of
from agent.grounding.sources.library import Library, sources_of
from agent.grounding.sources.source import Source, Stated
from agent.grounding.values.figures import Figure
from agent.grounding.values.language import language_of
from agent.grounding.verdict import decide
from agent.schema.evidence import Evidence
from agent.schema.result import FLAGGED
from tools.urls import canonical

_MOST_CALCULATIONS = 100
_NEARBY = 4


def examine(
    markdown: str,
    evidence: Evidence,
    setting: Setting,
    seconds: float = math.inf,
    most: int | None = None,
    remembered: Mapping[Wording, Case] | None = None,
) -> Examination:
    """Statements that `seconds` does not reach, or after the first `most`, are left unchecked."""
    text = cleaner(evidence, setting)(markdown)
    found = statements(text)
    copies = (
        copies_of(found, evidence.documents, setting.own_urls) if setting.is_draft and most != 0 else set()
    )
    examination = Examination(text, setting, evidence, excluded=frozenset(copies))
    known = {
        number: case for number, each in enumerate(found) if (case := (remembered or {}).get(each.wording))
    }
    return with_statements(examination, found, known, seconds=seconds, most=most)


def cleaner(evidence: Evidence, setting: Setting) -> Callable[[str], str]:
    shown = {canonical(url): url for url in setting.own_urls}
    shown |= {canonical(url): held.url for held in evidence.documents for url in held.aliases}
    shown |= {canonical(held.url): held.url for held in evidence.documents}
    return lambda markdown: clean(markdown, lambda url: shown.get(canonical(url)), draft=setting.is_draft)


def with_statements(
    examination: Examination,
    found: Sequence[Statement],
    known: Mapping[int, Case],
    *,
    seconds: float = math.inf,
    most: int | None = None,
) -> Examination:
    """`known` holds the cases, by their place in `found`, that need no second examining."""
    examiner, give_up = _Examiner(examination, found), time.monotonic() + seconds
    cases = []
    for number, statement in enumerate(found):
        if number in known:
            cases.append(replace(known[number], statement=statement))
            examiner.pass_over(number, known[number].signals)
        elif time.monotonic() > give_up or (most is not None and number >= most):
            cases.append(Case(statement, Signals(unread=OUT_OF_TIME)))
        else:
            cases.append(Case(statement, examiner.signals(number)))
    return replace(examination, cases=tuple(cases))


def doubtful_snippets(examination: Examination) -> list[str]:
    """Pages whose snippets do not clearly bear their claims out, those of flagged claims first."""
    verdicts = [(decide(case, examination).verdict, case.signals) for case in examination.cases]
    doubtful = [
        pair for pair in verdicts if pair[0] != "supported" and (pair[0] != "weak" or pair[1].score < 0.75)
    ]
    doubtful.sort(key=lambda pair: pair[0] not in FLAGGED)
    urls = (
        examination.documents[number].url
        for _, signals in doubtful
        for number in signals.cited or signals.sources[:1]
    )
    return [url for url in dict.fromkeys(urls) if not examination.evidence.page(url)]


class _Examiner:
    def __init__(self, examination: Examination, found: Sequence[Statement]) -> None:
        self._evidence, self._setting, self._found = examination.evidence, examination.setting, found
        self._library = Library(
            each for each in sources_of(examination.documents) if each.number not in examination.excluded
        )
        self._cited = [self._library.at(statement.urls) for statement in found]
        usual = Counter(source for cited in self._cited for source in cited).most_common(_NEARBY)
        self._usual = [
            *self._library.at(self._setting.likely_urls)[:1],
            *(source for source, _ in usual),
            *self._library.at(self._setting.likely_urls),
        ]
        self._language = language_of(" ".join(statement.text for statement in found[:40]))
        self._failures = {canonical(url): why for url, why in self._evidence.failures.items()}
        self._retrieved = {
            canonical(url) for held in examination.documents for url in (held.url, *held.aliases)
        }
        self._sums: list[Sum] | None = None
        # The source that best covered one of the last sentences, which the next may go on from.
        self._latest: list[Source] = []
        self._given: set[tuple[object, str]] = set()

    def pass_over(self, number: int, signals: Signals) -> None:
        self._remember(self._assertion(number), signals)

    def signals(self, number: int) -> Signals:
        statement, assertion = self._found[number], self._assertion(number)
        # A heading sums up what follows it. A sentence goes on from what came before.
        beside = (
            self._cited[number + 1 : number + 3]
            if statement.is_heading
            else self._cited[max(0, number - 1) : number]
        )
        nearby = [
            *self._usual[: bool(self._setting.likely_urls)],
            *(source for cited in beside for source in cited),
            *self._latest,
            *self._usual,
        ]
        signals = Inquiry(
            assertion, self._library, self._setting, self._cited[number], nearby, self._calculated()
        ).signals()
        is_new = not assertion.values <= self._given
        self._remember(assertion, signals)
        return replace(signals, unread=self._why_unread(statement), has_new_value=is_new)

    def _remember(self, assertion: Assertion, signals: Signals) -> None:
        if signals.passages and signals.score >= 0.5:
            self._latest = self._library.at([self._evidence.documents[signals.passages[0].document].url])[:1]
        # After "30 fitters", "those 30" is not new, but "30 drivers" is.
        self._given |= {(value, each) for value, counted in assertion.values for each in (counted, "")}

    def _assertion(self, number: int) -> Assertion:
        statement = self._found[number]
        return Assertion(statement, language_of(statement.text, self._language), self._setting.question)

    def _calculated(self) -> list[Sum]:
        """What the model passed to `calculate`, provided that it made up none of the inputs."""
        if self._sums is None:
            calculations = self._evidence.calculations[:_MOST_CALCULATIONS]
            from_tables = [
                Sum(
                    each.expression,
                    each.value,
                    tuple(
                        sentence.excerpt
                        for sentence in source.between(each.source_start, each.source_start + 1)
                    ),
                )
                for each in calculations
                for source in self._library.at([each.source_url or ""])[:1]
            ]
            expressions = [each.expression for each in calculations if not each.source_url]
            self._sums = traced(expressions, self._stated, self._setting.today.year, from_tables)
        return self._sums

    def _stated(self, probe: Figure) -> list[Stated]:
        sources: list[Source] = list(dict.fromkeys([*self._usual, *self._library.sources]))
        return next(filter(None, (source.figures_like(probe) for source in sources)), [])

    def _why_unread(self, statement: Statement) -> str:
        for url in statement.urls:
            held = self._library.at([url])
            is_glimpsed = self._setting.is_draft and held and held[0].document.is_snippet
            if is_glimpsed or canonical(url) not in self._retrieved:
                why = self._failures.get(canonical(url))
                return f"its source could not be read: {why}" if why else "its source was not read"
        return ""
