"""The one decision table: from what the rules and a judge found, to a verdict."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from agent.grounding.cases import Case, Examination, Excerpt, Problem, Ruling
from agent.schema.result import CONFIRMED, FLAGGED, Verdict
from tools.text.links import source_name

_MOST_REASONS = 3
_MISSED = {
    "": "no source has it in these words, and no judge confirmed it",
    "failed": "the judge gave no ruling on it",
    "out_of_reach": "the budget, the time or the model's context ran out before a judge read it",
}


@dataclass(frozen=True)
class Decision:
    verdict: Verdict
    reason: str = ""
    # The claim's words at fault.
    words: str = ""
    evidence: Sequence[Excerpt] = ()
    by: Literal["rules", "nli", "model"] = "rules"


def decide(case: Case, examination: Examination) -> Decision:
    ruling = case.ruling
    is_heard = ruling is not None and ruling.by == "model"
    decision = _by_model(case, ruling, examination) if ruling and is_heard else _by_rules(case, examination)
    is_settled = decision.verdict in ("supported", "derived", "analysis") or (
        decision.verdict == "contradicted" and case.signals.cited
    )
    # Its own source might have borne it out, had it been read.
    return Decision("unchecked", case.signals.unread) if case.signals.unread and not is_settled else decision


def scored(case: Case, decision: Decision) -> float:
    """How well its passages cover the claim: at least a half if it is confirmed, and less if flagged."""
    score = max(case.signals.score, 0.5) if decision.verdict in CONFIRMED else case.signals.score
    return round(min(score, 0.49) if decision.verdict in FLAGGED else score, 3)


def _by_model(case: Case, ruling: Ruling, examination: Examination) -> Decision:
    signals = case.signals
    if ruling.finding == "contradicted":
        reason = _named(ruling, "the source says otherwise") + _said_elsewhere(case, examination)
        return Decision("contradicted", reason, ruling.words, ruling.evidence, "model")
    if signals.conflict and ruling.finding in ("analysis", "unproven"):
        return _by_rules(case, examination)
    recomputed = {working.figure for working in ruling.workings}
    is_backed = ruling.finding in ("supported", "loose")
    # A model's wrong link is corrected, unless that page disagrees. The user's is theirs to correct.
    may_relink = is_backed and not examination.setting.is_draft and not signals.conflict
    final = [
        each
        for each in (*signals.absent, *(() if may_relink else signals.miscited))
        if each.words not in recomputed
    ]
    if final:
        return _flagged(final, ruling.evidence or signals.passages[:1])
    if ruling.finding == "supported":
        evidence = dict.fromkeys(
            [*ruling.evidence, *(each for working in ruling.workings for each in working.inputs)]
        )
        shown = "; ".join(dict.fromkeys(working.text for working in ruling.workings))
        return Decision("derived" if shown else "supported", shown, "", list(evidence), "model")
    if ruling.finding == "analysis" and not (
        signals.has_new_value or (signals.unknown and not case.statement.is_heading)
    ):
        return Decision("analysis", "the writer's own inference or wording", by="model")
    closest = ruling.evidence or signals.passages[:1]
    if ruling.finding == "unsupported" and case.is_exhausted:
        return Decision(
            "unsupported", _named(ruling, "the sources do not say this"), ruling.words, closest, "model"
        )
    reason = {
        "loose": _named(ruling, "it goes a little further than the source"),
        "analysis": "it reads as inference, but brings a figure, quotation or name that nothing confirmed",
        "unsupported": "the judge found no support at first, and a second look could not be made",
        "unproven": f"the judge's ruling did not hold up: {ruling.reason}",
    }[ruling.finding]
    return Decision("weak", reason, ruling.words, closest, "model")


def _by_rules(case: Case, examination: Examination) -> Decision:
    signals, closest = case.signals, case.signals.passages[:1]
    if conflict := signals.conflict:
        reason = conflict.reason + _said_elsewhere(case, examination)
        return Decision(
            "contradicted", reason, conflict.words, [conflict.passage] if conflict.passage else []
        )
    if signals.verbatim and not (examination.setting.is_draft and signals.miscited):
        return Decision("supported", evidence=signals.verbatim[:1])
    if problems := [*signals.absent, *signals.miscited, *signals.unknown]:
        return _flagged(problems, closest)
    if case.ruling and case.ruling.finding == "supported":
        return Decision("supported", evidence=case.ruling.evidence, by=case.ruling.by)
    if case.missed == "out_of_reach":
        return Decision("unchecked", _MISSED[case.missed], evidence=closest)
    if signals.doubts:
        return Decision("weak", signals.doubts[0].reason, signals.doubts[0].words, closest)
    if signals.workings:
        return Decision(
            "weak",
            f"{signals.workings[0].text} holds, but no judge confirmed what it measures",
            evidence=closest,
        )
    return Decision("weak", _MISSED[case.missed], evidence=closest)


def _flagged(problems: Sequence[Problem], evidence: Sequence[Excerpt]) -> Decision:
    reason = "; ".join(list(dict.fromkeys(problem.reason for problem in problems))[:_MOST_REASONS])
    return Decision("unsupported", reason, problems[0].words, evidence)


def _named(ruling: Ruling, otherwise: str) -> str:
    reason = ruling.reason or otherwise
    return f"“{ruling.words}”: {reason}" if ruling.words and ruling.words not in reason else reason


def _said_elsewhere(case: Case, examination: Examination) -> str:
    """The writer may only have cited the wrong source."""
    signals = case.signals
    if not signals.cited:
        return ""
    if others := [each.document for each in signals.verbatim if each.document not in signals.cited]:
        return f"; {source_name(examination.documents[others[0]].url)} does say it"
    held = [(each.passage.document, each.words) for each in signals.miscited if each.passage]
    return f"; {source_name(examination.documents[held[0][0]].url)} has {held[0][1]}" if held else ""
