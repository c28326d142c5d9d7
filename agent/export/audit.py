"""Whether a result still agrees with its evidence, whatever its hashes say."""

import re
from collections.abc import Iterator

from agent.evidence import ORIGINAL_URL, Evidence
from agent.export.blocks import Span, leaves, plain, spans_in
from agent.export.parse import FLAG, parse
from agent.plaintext import one_line
from agent.result import FLAGGED, Claim, Result
from tools.urls import canonical

_QUOTED_LENGTH = 100
# How code says why an answer is incomplete: "**Cut off.** The model ran out of room."
_LABEL = re.compile(r"^\*\*[^*\n]+\.\*\* .*", re.MULTILINE)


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
    flagged = {claim.text for claim in result.claims if claim.verdict in FLAGGED}
    if flagged != set(result.flagged_claims):
        problems.append("The list of flagged claims does not match the claims' verdicts.")
    if len(flagged) > sum(len(FLAG.findall(plain(_spans(text)))) for text in _texts(result)):
        problems.append("A flagged claim has no mark in the text.")
    if result.answer is not None and result.answer != result.report:
        problems.append("The answer is not the same as the report.")
    return list(dict.fromkeys(problems))


def recheck(result: Result, evidence: Evidence) -> tuple[list[Claim], list[str]]:
    """The claims as today's rules find them, and each way in which the result says otherwise."""
    recheck_claims = _recheck_extracts if _is_assembled(result) else _recheck_writing
    found, lost_links = recheck_claims(result, evidence)
    return found, list(dict.fromkeys([*_differences(result, found), *lost_links]))


def _recheck_writing(result: Result, evidence: Evidence) -> tuple[list[Claim], list[str]]:
    from agent.grounding.checker import check_text

    found: list[Claim] = []
    added: set[str] = set()
    for text in _texts(result):
        links = _links(text)
        checked = check_text(
            text,
            evidence,
            today=(result.cached_at or result.created_at).date(),
            question=result.question,
            draft=result.mode == "check",
            # A link that is still in a checked text was either retrieved or the user's own.
            own_urls=links,
        )
        found += checked.claims
        # A new article does not link to the one that it replaces.
        added |= set(map(canonical, _links(checked.markdown))) - set(map(canonical, {*links, ORIGINAL_URL}))
    return found, [
        f"The text no longer links to the source of a claim: {_quoted(claim)}"
        for claim in result.claims
        if claim.verdict == "supported" and canonical(claim.source_url or "") in added
    ]


def _recheck_extracts(result: Result, evidence: Evidence) -> tuple[list[Claim], list[str]]:
    listed = [_letters(claim.text) for claim in result.claims]
    unlisted = [
        Claim(text=quotation, verdict="unsupported", reason="it is not one of the run's extracts")
        for quotation in _quotations(result.report)
        if not any(extract in _letters(quotation) for extract in listed)
    ]
    return [_recheck_extract(claim, evidence) for claim in result.claims] + unlisted, []


def _texts(result: Result) -> list[str]:
    """What the checker passed, without the lines that code put around it afterwards."""
    report = result.report
    if result.status != "answered":
        claimed = [_letters(claim.text) for claim in result.claims]
        for label in _LABEL.findall(report):
            wording = _letters(plain(_spans(label)))
            if not any(claim in wording for claim in claimed):
                report = report.replace(label, "")
    if result.mode == "topic" and "\n## " in report:
        # The last section is the source list and the date.
        report = report.rpartition("\n## ")[0]
    texts = (report, result.research_report or "", result.hindi_article or "")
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
    for url, passage in receipts:
        if passage and not any(
            passage in held.text or passage in held.title for held in evidence.at(url or "")
        ):
            yield f"A passage is not in its source, {one_line(url or 'unnamed')}: {_quoted(claim)}"


def _is_assembled(result: Result) -> bool:
    """Whether code put the report together from extracts, so that its other lines are not claims."""
    if result.status == "answered" and (result.provider != "none" or result.mode == "check"):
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
    stored, now = _by_text(result.claims), _by_text(found)
    for text in {**stored, **now}:
        if text not in now:
            yield f"A listed claim is not in the text: {_quoted(stored[text][0])}"
        elif text not in stored:
            yield f"A sentence of the text is not among the claims: {_quoted(now[text][0])}"
        else:
            yield from filter(None, (_difference(claim, now[text]) for claim in stored[text]))


def _by_text(claims: list[Claim]) -> dict[str, list[Claim]]:
    grouped: dict[str, list[Claim]] = {}
    for claim in claims:
        grouped.setdefault(claim.text, []).append(claim)
    return grouped


def _difference(stored: Claim, found: list[Claim]) -> str | None:
    # A judge may have moved a verdict either way, but never past a rule that failed.
    if stored.verdict in FLAGGED or stored.verdict == "unchecked":
        return None
    if all(claim.verdict in FLAGGED for claim in found):
        reason = one_line(found[0].reason)
        return f"A claim listed as {stored.verdict} fails the rules ({reason}): {_quoted(stored)}"
    return None


def _quoted(claim: Claim) -> str:
    text = one_line(claim.text)
    return f'"{text}"' if len(text) <= _QUOTED_LENGTH else f'"{text[:_QUOTED_LENGTH]}…"'
