"""A run's own result with the editor's decisions applied."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from agent.annotations.edits import Edit
from agent.annotations.fields import text_fields, text_of
from agent.annotations.text import CheckedText, joined
from agent.grounding.claims.statement import Statement
from agent.grounding.patches import removal_of
from agent.research.budget import total
from agent.research.finish.references import references
from agent.research.modes import MODES
from agent.review.decisions import Decision, History
from agent.schema.evidence import ORIGINAL_URL, Evidence
from agent.schema.result import CONFIRMED, Action, Claim, DocumentInfo, Result, TextField, root_id

# The list of sources that code puts at the end of a topic or deep report.
_LISTING = re.compile(r"\n## .*\n\n((?:.+\n)*.+)\n\n\*Report date: .*\Z")


def applied(original: Result, history: History, version: int, evidence: Evidence | None = None) -> Result:
    """With the evidence, a report's list of references follows its sources."""
    standing = history.standing
    texts: dict[TextField, CheckedText] = {
        field: _text(original, field, standing) for field in original.texts if field != "answer"
    }
    placed = defaultdict(list)
    for claim in (claim for checked in texts.values() for claim in checked.claims):
        placed[root_id(claim.id)].append(claim)
    claims: list[Claim] = []
    for own in original.claims:
        claims += placed[own.id] if own.end else standing[own.id].claims if own.id in standing else [own]
    report = texts["report"]
    listing = _LISTING.search(report.text) if MODES[original.mode].is_framed else None
    written = [report[: listing.start()]] if listing else texts.values()
    sources = _sources(original, claims, standing, " ".join(checked.marked for checked in written))
    if listing and evidence and sources != original.sources:
        texts["report"] = report.edited([Edit(*listing.span(1), references(evidence, sources) or "None.")])
    warnings = [*original.warnings, *(each for decision in standing.values() for each in decision.warnings)]
    return original.model_copy(
        update={
            **text_fields(texts, claims, with_answer="answer" in original.texts),
            "revisions": [*original.revisions, *(d.revision for d in history.decisions if d.revision)],
            "sources": sources,
            "documents": _documents(original, history, sources),
            "usage": total([original.usage, history.spent]).model_copy(
                update={"seconds": original.usage.seconds}
            ),
            "warnings": list(dict.fromkeys(warnings)),
            "version": version,
        }
    )


def own_span(result: Result, claim: Claim) -> CheckedText:
    """The claim with its words and nothing else. One that stands in no text has no words."""
    if not claim.end:
        return CheckedText("", (claim,))
    return replace(text_of(result, claim.field), claims=(claim,))[claim.start : claim.end]


def with_replaced(
    original: Result, history: History, claim_id: str, new: CheckedText, action: Action
) -> CheckedText:
    """The whole span of the run's own claim, with `new` in place of one of the claims that it has become."""
    root = root_id(claim_id)
    if decision := history.standing.get(root):
        whole = decision.checked
    else:
        whole = own_span(original, next(claim for claim in original.claims if claim.id == root))
    old = next(claim for claim in whole.claims if claim.id == claim_id)
    last = max(int(claim.id.partition(".")[2] or 1) for claim in whole.claims)
    claims = tuple(
        claim.model_copy(
            update={
                "id": f"{root}.{last + number}" if number else claim_id,
                "field": old.field,
                "decision": action,
            }
        )
        for number, claim in enumerate(new.claims)
    )
    before, after = whole[: old.start], whole[old.end :]
    if not old.end:
        return replace(new, claims=claims)
    if not new.text:
        return joined([part.stripped() for part in (before, after) if part.text.strip()], " ")
    return joined([before, replace(new, claims=claims), after])


def _text(original: Result, field: TextField, standing: Mapping[str, Decision]) -> CheckedText:
    whole = text_of(original, field)
    decided = sorted((c for c in whole.claims if c.end and c.id in standing), key=lambda claim: claim.start)
    pieces, position = [], 0
    for claim in decided:
        if standing[claim.id].text:
            pieces += [whole[position : claim.start], standing[claim.id].checked]
            position = claim.end
    checked = joined([*pieces, whole[position:]])
    # One at a time, so that the last sentence of a paragraph or an item takes that with it.
    for gone in (claim.id for claim in decided if not standing[claim.id].text):
        claim = next(claim for claim in checked.claims if claim.id == gone)
        edit = removal_of(Statement(claim.text, claim.start, claim.end, claim.end), checked.text)
        checked = replace(checked, claims=tuple(c for c in checked.claims if c.id != gone)).edited([edit])
    return checked


def _sources(original: Result, claims: list[Claim], standing: Mapping[str, Decision], text: str) -> list[str]:
    def rested_on(claims: list[Claim]) -> list[str]:
        return [each.source_url for claim in claims if claim.verdict in CONFIRMED for each in claim.evidence]

    decided = [claim for claim in original.claims if claim.id in standing]
    dropped = {*rested_on(decided), *(claim.source_url for claim in decided)} - set(rested_on(claims))
    kept = [url for url in original.sources if url not in dropped or url in text]
    new = rested_on([claim for claim in claims if claim.decision])
    return [url for url in dict.fromkeys([*kept, *new]) if url != ORIGINAL_URL]


def _documents(original: Result, history: History, sources: list[str]) -> list[DocumentInfo]:
    documents = []
    for info in {info.url: info for info in (*original.documents, *history.documents)}.values():
        was_dropped = info.url in original.sources and info.url not in sources
        state = "cited" if info.url in sources else "read" if was_dropped else info.state
        documents.append(info.model_copy(update={"state": state}))
    return documents
