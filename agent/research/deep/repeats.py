"""No fact is told twice. A sentence that only repeats another is cut, and the cut is listed."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from agent.annotations.edits import Edit
from agent.annotations.text import CheckedText
from agent.grounding.values.figures import figures
from agent.research.deep.layout import Chapter
from agent.schema.result import CONFIRMED, Claim, Revision
from tools.text.links import find_links
from tools.text.words import terms, words

# The share of its words that a sentence must have in common with the one that the model says it repeats.
_SHARED = 0.4
_NOTHING_NEW = "I could not find anything on this beyond what the other sections say."
_POINTS_BACK = re.compile(
    r"(?i)(?:\S+ ){0,2}(?:its?|they|their|he|his|she|her|this|that|these|those|such|both|also|same"
    r"|यह|वह|ये|वे|(?:इस|उस|इन|उन)\S*)[ ,]"
)
_BULLET = re.compile(r"[ \t]*(?:(?:[-*+]|\d+[.)]) +)?")


@dataclass(frozen=True)
class _Told:
    chapter: Chapter
    claim: Claim
    terms: frozenset[str]
    figures: frozenset[float]


def without_repeats(chapters: Sequence[Chapter], named: Mapping[str, str]) -> dict[int, CheckedText]:
    """Each section's body, by its number. `named` pairs the claims that the model took for repeats."""
    told = {
        claim.id: _Told(
            chapter,
            claim,
            frozenset(terms(claim.text)),
            frozenset(each.value for each in figures(claim.text)),
        )
        # The first telling stays, so the sections that the user asked to keep go first.
        for chapter in sorted(chapters, key=lambda chapter: chapter.section.action != "keep")
        for claim in (chapter.body.claims if chapter.body else ())
        if claim.verdict in CONFIRMED
    }
    first_with: dict[tuple[str, ...], str] = {}
    same_words = {
        name: first_with.setdefault(tuple(words(each.claim.text)), name) for name, each in told.items()
    }
    cuts: dict[str, _Told] = {}
    for cut, kept in [*same_words.items(), *named.items()]:
        is_open = cut != kept and kept not in cuts and all(each.claim.id != cut for each in cuts.values())
        if is_open and cut in told and kept in told and _adds_nothing(told[cut], told[kept], cut in named):
            cuts[cut] = told[kept]
    return {chapter.number: _cut(chapter.body, cuts) for chapter in chapters if chapter.body}


def _adds_nothing(later: _Told, kept: _Told, is_named: bool) -> bool:
    # The same words under another heading may be about another thing, unless they rest on the same passage.
    return (
        later.chapter.section.action != "keep"
        and (is_named or later.claim.passage == kept.claim.passage)
        and later.figures <= kept.figures
        and len(later.terms & kept.terms) >= _SHARED * len(later.terms)
    )


def _cut(body: CheckedText, cuts: Mapping[str, _Told]) -> CheckedText:
    for name in [claim.id for claim in reversed(body.claims) if claim.id in cuts]:
        claim = next(each for each in body.claims if each.id == name)
        if edit := _removal(body, claim):
            reason = f"section {cuts[name].chapter.number} says this already"
            revision = Revision(
                claim_id=name, before=body.text[claim.start : claim.end], after="", reason=reason
            )
            kept = tuple(each for each in body.claims if each is not claim)
            body = replace(body, claims=kept, revisions=(*body.revisions, revision)).edited([edit])
    return body.stripped() if body.text.strip() else replace(body, text=_NOTHING_NEW)


def _removal(body: CheckedText, claim: Claim) -> Edit | None:
    """None for a row, a heading, or a sentence whose subject, link or emphasis a neighbour needs."""
    text, written = body.text, body.text[claim.start : claim.end]
    line_start, line_end = text.rfind("\n", 0, claim.start) + 1, f"{text}\n".find("\n", claim.end)
    if text[line_start:].lstrip()[:1] in "|#" or written.count("*") % 2 or written.count("**") % 2:
        return None
    before = [each for each in body.claims if line_start < each.end <= claim.start][-1:]
    if any(
        each.verdict in CONFIRMED and not any(find_links(text[each.start : each.end], {})) for each in before
    ):
        return None
    after = text[claim.end : line_end]
    if _POINTS_BACK.match(after.lstrip()):
        return None
    if after.strip():
        return Edit(claim.start, line_end - len(after.lstrip()), "")
    if not _BULLET.fullmatch(text[line_start : claim.start]):
        return Edit(len(text[: claim.start].rstrip()), line_end, "")
    is_paragraph = text[line_end : line_end + 2] == "\n\n" and text[:line_start][-2:] in ("", "\n\n")
    return Edit(line_start, min(len(text), line_end + 1 + is_paragraph), "")
