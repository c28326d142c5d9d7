"""Replacing some statements of an examined text, and examining only what is new."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import regex

from agent.annotations.edits import Edit, Shift, apply
from agent.grounding.cases import Case, Examination
from agent.grounding.check import cleaner, with_statements
from agent.grounding.claims.statement import Statement
from agent.grounding.claims.statements import statements
from tools.text.links import find_links

_ONLY_MARKUP = regex.compile(r"[\s|>#*+•-]*+(?:\d{1,3}[.)] *+)?")
_BORDER = regex.compile(r"(?<!\\)\|")


def patched(
    examination: Examination, patches: Mapping[int, str], judged: Sequence[Case] = ()
) -> tuple[Examination, dict[int, list[int]]]:
    """The new examination, and for each patch that could be applied, the cases that took its place.

    An empty patch drops its statement. A statement that is unchanged, or is among `judged`, keeps its ruling.
    """
    edits = {
        number: edit
        for number, text in sorted(patches.items())
        if (edit := edit_for(examination, number, text))
    }
    edits = _without_overlaps(edits)
    text, shift = apply(examination.text, edits.values()), Shift(edits.values())
    if cleaner(examination.evidence, examination.setting)(text).strip() != text.strip():
        # Together with its neighbours, a patch has made a link or an image that neither held alone.
        return examination, {}
    found = statements(text)
    unchanged = {
        shift.start(case.statement.start): case
        for number, case in enumerate(examination.cases)
        if number not in edits
    }
    by_wording = {(case.statement.text, *case.statement.urls): case for case in judged}
    known = {}
    for number, statement in enumerate(found):
        same = unchanged.get(statement.start)
        if (
            case := same
            if same and same.statement.text == statement.text
            else by_wording.get((statement.text, *statement.urls))
        ):
            known[number] = case
    places = {}
    for number, edit in edits.items():
        end = shift.end(edit.end)
        places[number] = [
            place
            for place, each in enumerate(found)
            if each.start < end and each.end > end - len(edit.text) and edit.text
        ]
    return with_statements(replace(examination, text=text), found, known), places


def edit_for(examination: Examination, number: int, written: str) -> Edit | None:
    statement, text = examination.cases[number].statement, examination.text
    if not written:
        return removal_of(statement, text)
    before = text[statement.start : statement.end]
    after = cleaner(examination.evidence, examination.setting)(" ".join(written.split()))
    after = after.strip("| ") if statement.cells else after.lstrip("# ")
    # A draft's own links pass the cleaner, but these words are a model's.
    urls = (url for link in find_links(after, {}) for url in link.urls)
    invents_link = any(url not in before and not examination.evidence.at(url) for url in urls)
    breaks_row = statement.cells and len(_BORDER.findall(after)) != len(_BORDER.findall(before))
    return (
        None
        if invents_link or breaks_row or after in ("", before)
        else Edit(statement.start, statement.end, after)
    )


def removal_of(statement: Statement, text: str) -> Edit:
    """A row, an item or a paragraph that holds nothing else goes with it."""
    start = text.rfind("\n", 0, statement.start) + 1
    end = found if (found := text.find("\n", statement.end)) >= 0 else len(text)
    if _ONLY_MARKUP.fullmatch(text[start : statement.start] + text[statement.end : end]):
        is_paragraph = text[:start].endswith("\n\n") and text[end : end + 2] in ("\n\n", "\n", "")
        return Edit(max(0, start - 1 - is_paragraph), end if start else min(len(text), end + 1), "")
    if text[statement.end : statement.end + 1] == " ":
        return Edit(statement.start, statement.end + 1, "")
    return Edit(len(text[: statement.start].rstrip(" ")), statement.end, "")


def _without_overlaps(edits: Mapping[int, Edit]) -> dict[int, Edit]:
    """Two removals side by side both reach for the space between them."""
    kept, end = {}, 0
    for number, edit in edits.items():
        kept[number] = edit._replace(start=max(edit.start, end))
        end = edit.end
    return kept
