"""Whether a result still agrees with its evidence, whatever its hashes say."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import get_args

from agent.annotations.fields import open_flags, text_of
from agent.export.blocks import Span, leaves, plain, spans_in
from agent.export.parse import parse
from agent.grounding.annotate import annotate
from agent.grounding.cases import Setting
from agent.grounding.check import examine, with_statements
from agent.research.modes import MODES
from agent.schema.evidence import ORIGINAL_URL, Evidence
from agent.schema.result import FLAGGED, Claim, Result, TextField
from tools.text.plaintext import one_line
from tools.urls import canonical

_QUOTED_LENGTH = 100
# How code says why an answer is incomplete: "**Cut off.** The model ran out of room."
_LABEL = re.compile(r"^\*\*[^*\n]+\.\*\* .*", re.MULTILINE)
_TITLE = re.compile(r"^##? .*", re.MULTILINE)


def broken_references(result: Result, evidence: Evidence) -> list[str]:
    """What no release would have written: these checks do not depend on the rules."""
    problems = [problem for claim in result.claims for problem in _broken_receipts(claim, evidence)]
    for listed in result.documents:
        if listed.sha256 and listed.sha256 not in (held.sha256 for held in evidence.at(listed.url)):
            problems.append(f"The evidence for {one_line(listed.url)} is not the text that the run read.")
    problems += [
        f"The source {one_line(url)} is not in the evidence."
        for url in result.sources
        if not evidence.at(url)
    ]
    flagged = {claim.text for claim in result.claims if claim.is_flagged}
    if not {claim.text for claim in open_flags(result.claims)} <= set(result.flagged_claims) <= flagged:
        problems.append("The list of flagged claims does not match the claims' verdicts.")
    is_unplaced = any(
        claim.verdict in FLAGGED and not claim.end and claim.path is None for claim in result.claims
    )
    if is_unplaced or any(
        text_of(result, field).marked != (getattr(result, field) or "") for field in get_args(TextField)
    ):
        problems.append("The text and its marks do not match the claims' verdicts.")
    if result.answer is not None and result.answer != result.report:
        problems.append("The answer is not the same as the report.")
    return list(dict.fromkeys(problems))


def recheck(result: Result, evidence: Evidence) -> tuple[list[Claim], list[str]]:
    """The claims as today's rules find them, and each way in which the result says otherwise."""
    # A value of `data` stands in no text. Its passages are held to the evidence with the rest.
    result = result.model_copy(update={"claims": [each for each in result.claims if each.path is None]})
    recheck_claims = _recheck_extracts if is_assembled(result) else _recheck_writing
    found, problems = recheck_claims(result, evidence)
    if problems and (later := {info.sha256 for info in result.documents if info.added_in_review}):
        # A claim that the editor left alone was never held against the pages read for another.
        earlier = [held for held in evidence.documents if held.sha256 not in later]
        _, also = recheck_claims(result, evidence.model_copy(update={"documents": earlier}))
        problems = [problem for problem in problems if problem in also]
    return found, list(dict.fromkeys([*_differences(result, found), *problems]))


def _recheck_writing(result: Result, evidence: Evidence) -> tuple[list[Claim], list[str]]:
    found: list[Claim] = []
    added: set[str] = set()
    absent: set[str] = set()
    for text in _texts(result):
        links = _links(text)
        # A link that is still in a checked text was either retrieved or the user's own.
        setting = Setting(
            (result.cached_at or result.created_at).date(),
            result.question,
            MODES[result.mode].input.is_under_check,
            list(links),
        )
        examination = examine(text, evidence, setting)
        if examination.excluded and _was_edited(result):
            # Corrections can bring a draft so close to its source that the source passes for its copy.
            found_in_text = [case.statement for case in examination.cases]
            examination = with_statements(replace(examination, excluded=frozenset()), found_in_text, {})
        checked = annotate(examination)
        absent |= {case.statement.text for case in examination.cases if case.signals.absent}
        found += checked.claims
        # A new article does not link to the one that it replaces.
        added |= set(map(canonical, _links(checked.text))) - set(map(canonical, {*links, ORIGINAL_URL}))
    return found, [problem for claim in result.claims if (problem := _overrules(claim, found, absent))] + [
        f"The text no longer links to the source of a claim: {_quoted(claim)}"
        for claim in result.claims
        if claim.verdict == "supported"
        and claim.checked_by == "rules"
        and canonical(claim.source_url or "") in added
        # An editor may take out the link that covered a whole paragraph.
        and not _was_edited(result)
    ]


def _was_edited(result: Result) -> bool:
    return any(revision.by == "editor" for revision in result.revisions)


def _recheck_extracts(result: Result, evidence: Evidence) -> tuple[list[Claim], list[str]]:
    listed = [_letters(claim.text) for claim in result.claims]
    unlisted = [
        Claim(text=quotation, verdict="unsupported", reason="it is not one of the run's extracts")
        for quotation in _quotations(result.report)
        if not any(extract in _letters(quotation) for extract in listed)
    ]
    found = [_recheck_extract(claim, evidence) for claim in result.claims]
    return found + unlisted, [
        problem for claim in result.claims if (problem := _overrules(claim, found, set()))
    ]


def _texts(result: Result) -> list[str]:
    """What the checker passed, without the lines that code put around it afterwards."""
    report = result.texts.get("report", "")
    if result.status not in ("answered", "not_found"):
        claimed = [_letters(claim.text) for claim in result.claims]
        for label in _LABEL.findall(report):
            wording = _letters(plain(_spans(label)))
            if not any(claim in wording for claim in claimed):
                report = report.replace(label, "")
    if MODES[result.mode].has_sections:
        # The user's own titles and code's are no claims. A title that the model chose is one.
        for title in _TITLE.finditer(result.texts.get("report", "")):
            if not any(title.start() < claim.end <= title.end() for claim in result.claims):
                report = report.replace(f"{title[0]}\n", "## Section\n", 1)
        report = report.rpartition("\n## ")[0]
    elif MODES[result.mode].is_framed and "\n## " in report:
        # The first line is the title, and the last section is the source list and the date.
        report = report.partition("\n")[2].rpartition("\n## ")[0]
    if result.status == "not_found":
        # Code lists the confirmed claims among lines of its own.
        report = "\n\n".join(report[claim.start : claim.end] for claim in result.claims)
    # An article's first line is its headline.
    article = f"# {written}" if (written := result.texts.get("hindi_article")) else ""
    texts = (report, result.texts.get("research_report", ""), article)
    return list(dict.fromkeys(text.strip("\n") for text in texts if text.strip()))


def _links(markdown: str) -> set[str]:
    return {span.url for span in _spans(markdown) if span.url}


def _spans(markdown: str) -> list[Span]:
    return [span for leaf, _ in leaves(parse(markdown)) for span in spans_in(leaf)]


def _broken_receipts(claim: Claim, evidence: Evidence) -> Iterator[str]:
    if claim.verdict == "supported" and not claim.passage:
        yield f"A supported claim has no passage: {_quoted(claim)}"
    receipts = [(claim.source_url, claim.passage)]
    receipts += [(other.source_url, other.passage) for other in claim.disagreements]
    receipts += [(each.source_url, each.passage) for each in claim.evidence]
    for url, passage in receipts:
        if passage and not any(
            passage in held.text or passage in held.title for held in evidence.at(url or "")
        ):
            yield f"A passage is not in its source, {one_line(url or 'unnamed')}: {_quoted(claim)}"


def is_assembled(result: Result) -> bool:
    """Whether code put the report together from extracts, so that its other lines are not claims."""
    if result.status in ("answered", "not_found") and (
        result.provider != "none" or MODES[result.mode].input.is_under_check
    ):
        return False
    quoted = _letters(" ".join(_quotations(result.report)))
    return all(_letters(claim.text) in quoted for claim in result.claims)


def _quotations(report: str) -> list[str]:
    return [plain(spans_in(leaf)) for leaf, place in leaves(parse(report)) if place.quoted]


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def _recheck_extract(claim: Claim, evidence: Evidence) -> Claim:
    sources = evidence.at(claim.source_url or "")
    if any(_letters(claim.text) in _letters(held.title + held.text) for held in sources):
        return claim
    return claim.model_copy(
        update={"verdict": "unsupported", "reason": "its source does not have these words"}
    )


def _differences(result: Result, found: list[Claim]) -> Iterator[str]:
    stored, now = ({claim.text: claim for claim in claims} for claims in (result.claims, found))
    for text in {**stored, **now}:
        if text not in now:
            yield f"A listed claim is not in the text: {_quoted(stored[text])}"
        elif text not in stored:
            yield f"A sentence of the text is not among the claims: {_quoted(now[text])}"


def _overrules(stored: Claim, found: list[Claim], absent: set[str]) -> str | None:
    """A judge may clear a doubt or recompute a figure, but can never pass a value that no source has."""
    now = [claim for claim in found if claim.text == stored.text]
    if stored.verdict in (*FLAGGED, "unchecked") or not now:
        return None
    if stored.checked_by == "model":
        fails = stored.text in absent and stored.verdict not in ("derived", "weak")
    else:
        fails = all(claim.verdict in FLAGGED for claim in now)
    reason = one_line(now[0].reason)
    return (
        f"A claim listed as {stored.verdict} fails the rules ({reason}): {_quoted(stored)}" if fails else None
    )


def _quoted(claim: Claim) -> str:
    text = one_line(claim.text)
    return f'"{text}"' if len(text) <= _QUOTED_LENGTH else f'"{text[:_QUOTED_LENGTH]}…"'
