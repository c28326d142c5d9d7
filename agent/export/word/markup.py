"""A Word file with a comment on each doubted claim and each correction made in place. All else is kept."""

import re
import zlib
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from io import BytesIO
from itertools import count
from typing import Any
from zipfile import BadZipFile

import docx
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.oxml import serialize_part_xml
from docx.oxml.ns import qn
from docx.oxml.parser import OxmlElement, parse_xml
from docx.text.run import Run

from agent.annotations.edits import Edit
from agent.export.blocks import leaves, spans_in
from agent.export.changes import CHECKER, Change, differences
from agent.export.formats import ExportUnavailable
from agent.export.parse import parse
from agent.export.word.places import FileText, Place, emptied, set_text
from tools.reading.office.word import is_ours
from tools.text.plaintext import one_line

# A note's own claim may start at the colon after its mark.
_NOTE_MARK = re.compile(r"\[\^e?\d+\]:?|^: ")
_STORIES = ("FOOTNOTES", "ENDNOTES", "HEADER", "FOOTER")
# Word allows no comment in the first three, and LibreOffice cannot open a file with one in a note.
_NO_COMMENTS = ("hdr", "ftr", "txbxContent", "footnote", "endnote")
# What keeps a paragraph in the file after its words have gone.
_WORTH_KEEPING = (
    "t",
    "drawing",
    "pict",
    "object",
    "sectPr",
    "footnoteReference",
    "endnoteReference",
    "fldChar",
)


def marked_up(file: bytes, changes: Sequence[Change], *, is_tracked: bool) -> bytes:
    try:
        document = docx.Document(BytesIO(file))
    except (ValueError, KeyError, SyntaxError, BadZipFile, zlib.error):
        raise ExportUnavailable(
            "That Word file cannot be written to. Save it as a plain .docx and check it again, "
            "or choose another format."
        ) from None
    kinds = [getattr(RELATIONSHIP_TYPE, name) for name in _STORIES]
    parts = [rel.target_part for kind in kinds for rel in document.part.rels.values() if rel.reltype == kind]
    # python-docx holds notes as bytes, and headers as XML.
    roots = {part: part.element if hasattr(part, "element") else parse_xml(part.blob) for part in parts}
    _drop_our_own(document.element.body)
    _Markup(document, [document.element.body, *roots.values()], is_tracked).write(changes)
    for part, root in roots.items():
        if not hasattr(part, "element"):
            part._blob = serialize_part_xml(root)
    written = BytesIO()
    document.save(written)
    return written.getvalue()


class _Markup:
    def __init__(self, document: Any, roots: list[Any], is_tracked: bool) -> None:
        self._document, self._is_tracked, self._file = document, is_tracked, FileText(roots)
        used = (each.get(qn("w:id"), "") for root in roots for each in root.iter("{*}*"))
        self._ids = count(max((int(each) for each in used if each.isdecimal()), default=0) + 1)
        self._date = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"

    def write(self, changes: Sequence[Change]) -> None:
        placed, lost = [], []
        for change in changes:
            before, after = _shown(change.before, change.before), _shown(change.after, change.before)
            place = self._file.find(before)
            if place and (change.comment or before != after):
                placed.append((change, place, list(self._edits(place, before, after))))
            elif change.comment or before != after:
                offer = [f"It should read: “{after}”" if after else "It should be removed."] * (
                    before != after
                )
                lost.append([f"This could not be marked in its place: “{before}”", *offer, *change.comment])
        spans = [(place.start, place.end) for _, place, _ in placed]
        spans += [(edit.start, edit.end) for _, _, edits in placed for edit in edits]
        self._file.cut(spans)
        # Comments come first, so that their anchors stay outside the revisions.
        for lines in lost:
            self._comment([], lines)
        for change, place, _ in placed:
            if change.comment:
                self._comment(self._file.runs(place.start, place.end), change.comment)
        for change, _, edits in reversed(placed):
            for edit in reversed(edits):
                self._replace(edit, change.author, is_removal=not change.after)

    def _edits(self, place: Place, before: str, after: str) -> Iterator[Edit]:
        if not after:
            yield Edit(place.start, place.end + self._file.text.startswith(" ", place.end), "")
            return
        # A row's cells are compared one by one, since no words can stand between them.
        cells = before.split(" | "), after.split(" | ")
        offset = 0
        for old, new in zip(*cells, strict=True) if len(cells[0]) == len(cells[1]) else [(before, after)]:
            for start, end, text in differences(old, new):
                first = place.position(offset + start)
                yield Edit(first, max(first, place.position(offset + end)), text)
            offset += len(old) + len(" | ")

    def _comment(self, runs: Sequence[Any], lines: Sequence[str]) -> None:
        story = next(runs[0].iterancestors(*(qn(f"w:{tag}") for tag in _NO_COMMENTS)), None) if runs else None
        if story is not None:
            marks = self._document.element.iter(f"{story.tag}Reference")
            lines = [f"On “{''.join(run.text for run in runs)}”:", *lines]
            runs = [mark.getparent() for mark in marks if mark.get(qn("w:id")) == story.get(qn("w:id"))][:1]
        if not runs:
            paragraphs = self._document.paragraphs or [self._document.add_paragraph()]
            runs = [paragraphs[0].add_run().element]
        ends = [Run(run, self._document) for run in (runs[0], runs[-1])]
        self._document.add_comment(ends, "\n".join(lines), author=CHECKER, initials="GW")

    def _replace(self, edit: Edit, author: str, *, is_removal: bool) -> None:
        old = list(self._file.runs(edit.start, edit.end))
        opens_paragraph = not old and self._file.text[edit.start - 1 : edit.start] in ("", "\n")
        following = self._file.runs(edit.start, edit.start + 1) if opens_paragraph else []
        beside = old[-1] if old else following[0] if following else self._file.run_before(edit.start)
        if edit.text:
            run = emptied(old[0] if old else beside)
            run.append(text := OxmlElement("w:t"))
            set_text(text, edit.text)
            self._insert(run, beside, author, before=bool(following))
        paragraphs = dict.fromkeys(next(run.iterancestors(qn("w:p"))) for run in old)
        for run in old:
            if self._is_tracked:
                for text in run.findall(qn("w:t")):
                    text.tag = qn("w:delText")
                    set_text(text, text.text)
                run.addprevious(deletion := self._revision("w:del", author))
                deletion.append(run)
            else:
                run.getparent().remove(run)
        for paragraph in paragraphs if is_removal else ():
            self._remove_if_empty(paragraph, author)

    def _insert(self, run: Any, beside: Any, author: str, *, before: bool) -> None:
        if self._is_tracked:
            insertion = self._revision("w:ins", author)
            insertion.append(run)
            run = insertion
        parent = beside.getparent()
        if parent.tag in (qn("w:ins"), qn("w:moveTo")):
            # Ours may not stand inside someone else's insertion, so that one is split in two.
            if later := [*([beside] if before else []), *beside.itersiblings()]:
                parent.addnext(rest := emptied(parent))
                rest.set(qn("w:id"), str(next(self._ids)))
                rest.extend(later)
            beside, before = parent, False
        (beside.addprevious if before else beside.addnext)(run)

    def _remove_if_empty(self, paragraph: Any, author: str) -> None:
        row = next(paragraph.iterancestors(qn("w:tr")), None)
        whole = paragraph if row is None else row
        holder = whole.getparent()
        if holder is None or len(holder.findall(whole.tag)) < 2:
            return
        if next(whole.iter(*(qn(f"w:{tag}") for tag in _WORTH_KEEPING)), None) is not None:
            return
        if not self._is_tracked:
            # The writer's comments are anchored in it.
            if whole.find(f".//{qn('w:commentReference')}") is None:
                holder.remove(whole)
        elif row is not None:
            if (properties := row.get_or_add_trPr()).find(qn("w:del")) is None:
                properties.append(self._revision("w:del", author))
        else:
            properties = paragraph.get_or_add_pPr()
            if (mark := properties.find(qn("w:rPr"))) is None:
                properties.insert_element_before(mark := OxmlElement("w:rPr"), "w:sectPr", "w:pPrChange")
            mark.insert(len(mark.findall(qn("w:ins"))), self._revision("w:del", author))

    def _revision(self, tag: str, author: str) -> Any:
        about = {"w:id": str(next(self._ids)), "w:author": author, "w:date": self._date}
        return OxmlElement(tag, {qn(name): value for name, value in about.items()})


def _shown(markdown: str, before: str) -> str:
    """The words as Word shows them. A link that was not there before is spelled out."""
    # The first word keeps "1." or "-" from being read as the start of a list.
    spans = [
        span for leaf, _ in leaves(parse(f"x {_NOTE_MARK.sub('', markdown)}")) for span in spans_in(leaf)
    ]
    words = (
        f"{span.text} ({span.href})"
        if span.href and span.text != span.url and (span.url or "") not in before
        else span.text
        for span in spans
    )
    return one_line("".join(words)[1:])


def _drop_our_own(body: Any) -> None:
    """The draft was one of our downloads, whose tally and evidence are now out of date."""
    for paragraph in list(body.iter(qn("w:p"))):
        runs = list(paragraph.iter(qn("w:r")))
        ours = [run for run in runs if is_ours(run)]
        for run in ours:
            run.getparent().remove(run)
        if ours and ours == runs and paragraph.getparent() is body:
            body.remove(paragraph)
