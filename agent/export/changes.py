"""What a tracked view shows of each claim: its words before and after, and what is to be said of it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

import regex

from agent.annotations.clean import copy_of, without_added_links
from agent.annotations.edits import Edit, apply
from agent.annotations.text import CheckedText
from agent.export.reading import VERDICT_WORDS, dismissal, plain_words
from agent.export.receipts import own_document_name, place_of
from agent.schema.result import Claim, Result, root_id
from tools.text.plaintext import one_line
from tools.types import OWN_DOCUMENT_SCHEME

CHECKER, EDITOR = "Groundwire", "Editor"

# A link or a figure is changed whole. Scripts without spaces are compared letter by letter.
_TOKEN = regex.compile(
    r"\[[^\[\]]*+\]\([^\s()]*+(?:\([^\s()]*+\)[^\s()]*+)*+\)|\w+://[^\s)]++|\d++(?:[.,]\d++)*+"
    r"|[\p{Han}\p{Hiragana}\p{Katakana}]|\w++|\*++|\\.|.",
    regex.DOTALL,
)
_PASSAGE_CHARS = 600


@dataclass(frozen=True)
class Change:
    """One of the run's own claims. Its span is in the run's own text, without the checker's links."""

    start: int
    end: int
    # Both are Markdown, and they are the same if nothing changed.
    before: str
    after: str
    # As `after`, without any suggestion that the editor has not accepted.
    standing: str
    author: str = CHECKER
    # Paragraphs of plain text.
    comment: tuple[str, ...] = ()
    # What stands there now.
    claims: tuple[Claim, ...] = ()


def changes(
    original: Result, reviewed: Result, decided: Mapping[str, CheckedText]
) -> tuple[str, list[Change]]:
    """The run's own text, and each claim in it: as repair or the editor changed it, or as is suggested."""
    base, found = without_added_links(copy_of(original)), []
    repairs = {each.claim_id: each for each in original.revisions if each.by == "repair"}
    reasons = {root_id(each.claim_id): each.reason for each in reversed(reviewed.revisions)}
    for claim in sorted((claim for claim in base.claims if claim.end), key=lambda claim: claim.start):
        own = CheckedText(base.text, (claim,))[claim.start : claim.end]
        now = without_added_links(decided[claim.id]) if claim.id in decided else own
        repair = repairs.get(claim.id)
        # A correction of several sentences is listed, but has no one claim to be drawn on.
        before = repair.before if repair and plain_words(repair.after) == plain_words(own.text) else own.text
        offered = [Edit(c.start, c.end, c.suggestion) for c in now.claims if c.suggestion and c.is_flagged]
        author = CHECKER if now.text == own.text else EDITOR
        comment = [line for each in now.claims for line in _remarks(each, was_changed=now.text != before)]
        if now.text != before:
            done = (
                f"{'Changed' if now.text else 'Removed'} by the {'editor' if author == EDITOR else 'check'}."
            )
            reason = one_line(reasons.get(claim.id, ""))
            comment.insert(0, f"{done} The check had found: {reason}" if reason else done)
        after = apply(now.text, offered)
        found.append(
            Change(claim.start, claim.end, before, after, now.text, author, tuple(comment), now.claims)
        )
    return base.text, found


def differences(before: str, after: str) -> list[Edit]:
    """Word by word. Changes with only a space between them are one."""
    old, new = _TOKEN.findall(before), _TOKEN.findall(after)
    edits: list[Edit] = []
    for kind, first, last, start, end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if kind != "equal":
            edit = Edit(_length(old[:first]), _length(old[:last]), "".join(new[start:end]))
            if edits and before[edits[-1].end : edit.start] == " ":
                previous = edits.pop()
                edit = Edit(previous.start, edit.end, f"{previous.text} {edit.text}")
            edits.append(edit)
    return edits


def _length(tokens: Sequence[str]) -> int:
    return sum(map(len, tokens))


def _remarks(claim: Claim, *, was_changed: bool) -> Iterator[str]:
    if not (was_changed or claim.is_flagged or claim.dismissed or claim.verdict == "unchecked"):
        return
    verdict = ": ".join(filter(None, [VERDICT_WORDS[claim.verdict], one_line(claim.reason)]))
    if claim.dismissed:
        yield dismissal(claim)
    yield (
        f"The checker's verdict stays. {verdict}"
        if claim.dismissed
        else f"Now: {verdict}"
        if was_changed
        else verdict
    )
    if passage := one_line(claim.passage or ""):
        yield f"“{passage[:_PASSAGE_CHARS]}{'…' * (len(passage) > _PASSAGE_CHARS)}”"
    if url := claim.source_url:
        name = own_document_name(url) if url.startswith(OWN_DOCUMENT_SCHEME) else one_line(url)
        yield ", ".join(filter(None, [f"Source: {name}", place_of(claim)]))
