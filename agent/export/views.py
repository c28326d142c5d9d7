"""The three ways to take a run away: checked, as clean copy, or with its changes tracked."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import Literal

from agent.annotations.clean import copy_of, without_added_links
from agent.annotations.edits import Edit, apply
from agent.annotations.fields import open_flags
from agent.annotations.text import CheckedText, joined
from agent.export import formats
from agent.export.annotated import DELETED, INSERTED, between, blocks_of
from agent.export.blocks import Block, Heading, Listing, Paragraph, Span
from agent.export.changes import Change, changes, differences
from agent.export.document import Download, subject_of
from agent.export.parse import parse
from agent.export.reading import plain_words, with_headline
from agent.schema.evidence import Evidence
from agent.schema.result import Result
from tools.text.plaintext import counted

View = Literal["checked", "clean", "tracked"]
# The other formats hold data or sources, and have one view.
TEXT_FORMATS = ("md", "html", "pdf", "docx")

_NAME_LENGTH = 80
# Markdown that must stay outside a mark of change to keep its meaning.
_STRUCTURE = re.compile(r"(\*+|(?<!\\)\|)")


@dataclass(frozen=True)
class Copy:
    """A run with all that its views are drawn from."""

    result: Result
    evidence: Evidence
    # As the run left it, and what the editor has put in the place of its claims, by their ids.
    original: Result
    decided: Mapping[str, CheckedText] = field(default_factory=dict)
    # The Word file that the draft came from.
    own_file: bytes | None = None


def open_flags_warning(result: Result) -> str | None:
    count = len(open_flags(copy_of(result).claims))
    if not count:
        return None
    flags = f"{counted(count, 'flagged claim')} {'are' if count > 1 else 'is'}"
    return f"{flags} still open, and clean copy shows no flags."


def export_view(copy: Copy, format: str, view: View, links: bool = False) -> bytes:
    """`links` keeps, in clean copy, the links that the checker added."""
    result = copy.result
    if view == "checked":
        return formats.export(result, copy.evidence, format)
    title = subject_of(result)
    if view == "clean" and not copy.own_file:
        checked = copy_of(result) if links else without_added_links(copy_of(result))
        if format == "md" and result.mode == "check":
            # A draft comes back in the writer's own spelling of Markdown.
            return f"{checked.text.rstrip()}\n".encode()
        # The claims only point the links at their passages, and a dismissed one draws no mark.
        claims = tuple(claim.model_copy(update={"dismissed": ""}) for claim in checked.claims)
        blocks = blocks_of(replace(checked, claims=claims)) if links else parse(checked.text)
        return formats.written(Download(title, _headed(blocks, result)), format)
    text, found = changes(copy.original, result, copy.decided)
    if format != "docx":
        blocks = _headed(blocks_of(_with_changes_drawn(text, found), has_changes=True), result)
        return formats.written(Download(title, [*blocks, *_comments(found)]), format)

    from agent.export.word.markup import marked_up

    if view == "clean":
        kept = [replace(each, after=each.standing, comment=()) for each in found]
        return marked_up(copy.own_file or b"", kept, is_tracked=False)
    earlier = parse(apply(text, (Edit(each.start, each.end, each.before) for each in found)))
    file = copy.own_file or formats.written(Download(title, _headed(earlier, result)), format)
    return marked_up(file, found, is_tracked=True)


def view_name(result: Result, format: str, view: View, own_name: str | None = None) -> str:
    path = PurePath(formats.file_name(result, format))
    stem = PurePath(own_name.replace("\\", "/")).stem[:_NAME_LENGTH] if own_name else path.stem
    return path.name if view == "checked" else f"{stem}-{view}{path.suffix}"


def _headed(blocks: list[Block], result: Result) -> list[Block]:
    return with_headline(blocks) if result.hindi_article else blocks


def _with_changes_drawn(text: str, found: list[Change]) -> CheckedText:
    pieces: list[CheckedText | str] = []
    position = 0
    for change in found:
        drawn = apply(
            change.before, (_drawn(change.before, e) for e in differences(change.before, change.after))
        )
        span = {"start": 0, "end": len(drawn), "fault": None, "added": None}
        claims = (claim.model_copy(update=span) for claim in change.claims)
        pieces += [text[position : change.start], CheckedText(drawn, tuple(claims))]
        position = change.end
    return joined([*pieces, text[position:]])


def _drawn(before: str, edit: Edit) -> Edit:
    old, new = _STRUCTURE.split(before[edit.start : edit.end]), _STRUCTURE.split(edit.text)
    if old[1::2] != new[1::2]:
        # The old layout stays, with the new words after it.
        new = [*[""] * (len(old) - 1), "".join("\\|" if part == "|" else part.strip("*") for part in new)]
    parts = [
        was if number % 2 else between(DELETED, was) + between(INSERTED, now)
        for number, (was, now) in enumerate(zip(old, new, strict=True))
    ]
    return edit._replace(text="".join(parts))


def _comments(found: list[Change]) -> list[Block]:
    items: list[list[Block]] = [
        [
            Paragraph(
                [
                    Span(plain_words(each.before), italic=True),
                    Span("".join(f"\n{line}" for line in each.comment)),
                ]
            )
        ]
        for each in found
        if each.comment
    ]
    return [Heading([Span("Comments")], 2), Listing(items)] if items else []
