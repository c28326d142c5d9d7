"""Judges of meaning: they read what the rules let through, and can never overrule a rule."""

import asyncio
import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Protocol

import regex

from agent.grounding.checker import Checked
from agent.grounding.coverage import SHORT_OF_SUPPORT, SUPPORTED_FROM
from agent.grounding.findings import Finding, at_passage
from agent.grounding.sources import Source
from tools.words import words

_log = logging.getLogger(__name__)
_SHORTEST_QUOTE_WORDS = 3
_EXCERPT_CHARS = 700
_MOST_REASON_CHARS = 200


@dataclass(frozen=True)
class Case:
    claim: str
    # Verbatim, best first.
    passages: tuple[str, ...]
    # The title of each passage's page, which often names what "it" is.
    titles: tuple[str, ...]
    # The rules' own score.
    score: float
    is_translated: bool = False


@dataclass(frozen=True)
class Ruling:
    verdict: Literal["supported", "analysis", "weak", "unsupported", "contradicted"]
    # Support and contradiction count only if these words are found in a passage.
    quote: str = ""
    reason: str = ""
    score: float | None = None


class Judge(Protocol):
    async def rule(self, cases: Sequence[Case]) -> Sequence[Ruling | None]:
        """One answer for each case, in order; None leaves the rules' verdict."""


class _Excerpt(NamedTuple):
    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.document.text[self.start : self.end]


async def apply_judge(checked: Checked, judge: Judge) -> Checked:
    return (await judge_together([checked], judge))[0]


async def judge_together(texts: Sequence[Checked], judge: Judge) -> list[Checked]:
    """Put the open claims of several texts to the judge in one batch."""
    findings = [each for text in texts for each in text.findings if is_open(each)]
    if not findings:
        return list(texts)
    try:
        rulings = await judge.rule([case_for(finding) for finding in findings])
        return await asyncio.to_thread(_revised, texts, findings, rulings)
    except Exception as error:  # Whatever goes wrong with a judge, the rules' verdicts are still good.
        _log.warning("The judge failed (%s), so the rules' verdicts stand.", type(error).__name__)
        return list(texts)


def is_open(finding: Finding) -> bool:
    return finding.claim.verdict in ("supported", "weak") and bool(finding.attribution.assessment.passages)


def case_for(finding: Finding) -> Case:
    excerpts, assessment = _excerpts(finding), finding.attribution.assessment
    titles = tuple(excerpt.source.title.text for excerpt in excerpts)
    passages = tuple(excerpt.text for excerpt in excerpts)
    claim = f"{finding.asked} {finding.claim.text}".strip()
    return Case(claim, passages, titles, assessment.score, assessment.is_translated)


def _excerpts(finding: Finding) -> list[_Excerpt]:
    """Each passage with what it needs to be understood: the sentences beside it, or its table's header."""
    excerpts: list[_Excerpt] = []
    for rank, sentence in enumerate(finding.attribution.assessment.passages[:3]):
        if any(
            each.source is sentence.source and each.start <= sentence.start < each.end for each in excerpts
        ):
            continue
        start, end = sentence.start, sentence.start + len(sentence.text)
        for other in sentence.neighbours(1) if rank == 0 and not sentence.table_header else ():
            wider = min(start, other.start), max(end, other.start + len(other.text))
            start, end = wider if wider[1] - wider[0] <= _EXCERPT_CHARS else (start, end)
        excerpts.append(_Excerpt(sentence.source, start, end))
        if header := sentence.table_header:
            excerpts.append(_Excerpt(header.source, header.start, header.start + len(header.text)))
    return list(dict.fromkeys(excerpts))


def _revised(
    texts: Sequence[Checked], findings: Sequence[Finding], rulings: Sequence[Ruling | None]
) -> list[Checked]:
    ruled = {id(each): _ruled(each, ruling) for each, ruling in zip(findings, rulings, strict=True) if ruling}
    return [
        replace(text, findings=tuple(ruled.get(id(each), each) for each in text.findings)) for text in texts
    ]


def _ruled(finding: Finding, ruling: Ruling) -> Finding:
    claim, attribution = finding.claim, finding.attribution
    if ruling.verdict in ("supported", "contradicted"):
        if (quoted := _locate(ruling.quote, _excerpts(finding))) is None:
            return finding
        if ruling.verdict != claim.verdict:
            claim = at_passage(claim, *quoted)
            needs = dict.fromkeys(
                (quoted.source, *(each.sentence.source for each in attribution.assessment.backed))
            )
            attribution = replace(attribution, assessment=replace(attribution.assessment, needs=list(needs)))
    elif ruling.verdict == "analysis" and claim.verdict == "supported":
        return finding
    elif ruling.verdict == "unsupported" and attribution.assessment.is_translated:
        # Across languages the passages are found by figures and names alone, and may be the wrong ones.
        return finding
    is_supported = ruling.verdict == "supported"
    score = max(claim.score, SUPPORTED_FROM) if is_supported else min(claim.score, SHORT_OF_SUPPORT)
    update = {
        "verdict": ruling.verdict,
        "reason": ""
        if is_supported
        else ruling.reason[:_MOST_REASON_CHARS] or "the judge finds no support for this",
        "score": round(score if ruling.score is None else ruling.score, 3),
        "independent_sources": max(claim.independent_sources, 1) if is_supported else 0,
        "disagreements": claim.disagreements if is_supported else [],
    }
    return replace(finding, claim=claim.model_copy(update=update), attribution=attribution)


def _locate(quote: str, excerpts: Sequence[_Excerpt]) -> _Excerpt | None:
    """The quote's place, allowing only for spacing, letter case and the style of quotation marks."""
    pieces = regex.findall(r"[^\s'‘’\"“”]+", quote.strip(" .…"))
    if not pieces or len(quote) > 2 * _EXCERPT_CHARS:
        return None
    pattern = regex.compile(
        r"[\s'‘’\"“”]+".join(map(regex.escape, pieces)), regex.IGNORECASE, cache_pattern=False
    )
    for excerpt in excerpts:
        found = pattern.search(excerpt.text)
        if found and len(words(quote)) >= min(_SHORTEST_QUOTE_WORDS, len(words(excerpt.text))):
            return _Excerpt(excerpt.source, excerpt.start + found.start(), excerpt.start + found.end())
    return None
