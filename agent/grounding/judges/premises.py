"""What the local judge reads: a few sentences that cover a claim, since its model takes no more."""

from collections.abc import Sequence
from typing import NamedTuple

from agent.grounding.cases import Case, Examination, Excerpt
from agent.grounding.judges.reading import covering, merged, size
from agent.grounding.rules.assertion import Assertion
from agent.grounding.rules.quoted import Quoted
from agent.grounding.sources.library import sources_of
from agent.grounding.sources.source import Sentence, Source
from agent.grounding.verdict import decide

_SENTENCES = 3
_CHARS = 1100


class Premise(NamedTuple):
    number: int
    text: str
    claim: str
    evidence: tuple[Excerpt, ...]


def premises(examination: Examination, numbers: Sequence[int]) -> list[Premise]:
    """Only for English prose in which the rules found nothing amiss."""
    sources, found = sources_of(examination.documents), list[Premise]()
    for number in numbers:
        case = examination.cases[number]
        signals = case.signals
        is_open = decide(case, examination).verdict == "weak" and not (signals.doubts or signals.workings)
        if is_open and signals.passages and signals.language == "en" and not case.statement.cells:
            source = sources[signals.passages[0].document]
            found += filter(None, [_premise(number, case, source) if source.language == "en" else None])
    return found


def _premise(number: int, case: Case, source: Source) -> Premise | None:
    """One source at a time: the model would happily join one page's name to another's figure."""
    assertion = Assertion(case.statement, "en")
    chosen: list[Sentence] = []
    shown: list[Excerpt] = []
    for sentence in covering(assertion, source, _SENTENCES):
        if size(wider := merged([*shown, sentence.excerpt])) <= _CHARS or not shown:
            chosen, shown = [*chosen, sentence], wider
    for sentence in chosen:
        before = sentence.table_header or source.sentences[max(0, sentence.index - 1)]
        if size(wider := merged([*shown, before.excerpt])) <= _CHARS:
            shown = wider
    if not chosen or not all(map(Quoted(chosen).gives, assertion.amounts)):
        return None
    pieces = [source.title.text, *(source.document.text[each.start : each.end] for each in shown)]
    return Premise(
        number, " ".join(" ".join(pieces).split()), assertion.text, tuple(each.excerpt for each in chosen)
    )
