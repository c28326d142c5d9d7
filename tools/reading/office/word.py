"""Word documents: the body with its text boxes and charts, then notes, headers, footers and comments."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from tools.reading.office.drawings import Part, spanned_table
from tools.reading.office.package import Package, attribute, tag_of
from tools.reading.parsed import Parsed, Writer, clean, located, raised

# Deleted or moved away, a duplicate for older programs, a reading aid, or formatting.
SKIPPED = frozenset(["del", "moveFrom", "Fallback", "rt", "pPr", "rPr", "sdtPr", "tcPr", "trPr", "tblPr"])
CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_LINK_FIELD = re.compile(r'HYPERLINK\s+"?([^"\s]+)"?(?:\s+\\l\s+"([^"]+)")?')
_MAX_SPAN = 63

# The styles of what Groundwire's own downloads add to a text: the tally, the evidence and added links.
OUR_WORDS, OUR_BRACKETS = "Groundwire", "GroundwireBracket"
BRACKETS = " (),"


@dataclass
class _Field:
    # Where its displayed text starts in the paragraph.
    start: int
    code: str = ""


def read_docx(package: Package, keep_links: bool) -> Parsed:
    links: list[tuple[str, str]] = []
    main, writer = package.main_part, Writer()
    styles = {
        attribute(style, "styleId"): attribute(style.find("{*}name"), "val").lower()
        for name in package.related(main, "styles")
        for style in package.xml(name).iterfind("{*}style")
    }
    marks: dict[tuple[str, str], str] = {}

    def stories(kind: str) -> list[_Story]:
        names = package.related(main, kind) if kind else [main]
        return [_Story(Part(package, name, links, keep_links), styles, marks) for name in names]

    [body] = stories("")
    blocks = list(body.blocks(body.part.root))
    writer.add("\n\n".join(blocks).replace("\n\n\0", "\n").replace("\0", ""))
    for kind in ("footnote", "endnote"):
        for story in stories(f"{kind}s"):
            for note in story.part.root:
                if mark := marks.get((kind, attribute(note, "id"))):
                    writer.add(f"[^{mark}]: {story.line(note)}", f"{kind} {mark.lstrip('e')}")
    for kind in ("header", "footer"):
        for text in dict.fromkeys(story.line(story.part.root) for story in stories(kind)):
            # Not a bare page number.
            writer.add(
                text if re.search(r"[^\W\d]", re.sub(r"(?i)page|of", "", text)) else "", f"page {kind}"
            )
    # Links are kept for a draft, and what others remarked on a draft is no part of it.
    for story in [] if keep_links else stories("comments"):
        for comment in story.part.root:
            writer.add(
                f"Comment by {attribute(comment, 'author') or 'a reader'}: {story.line(comment)}", "comment"
            )
    heading = blocks[0].lstrip("# ") if blocks and blocks[0].startswith("#") else ""
    has_insert = body.part.root.find(".//{*}altChunk") is not None
    return Parsed(
        writer.text,
        heading or package.title,
        places=tuple(writer.places),
        links=located(writer.text, links),
        warnings=("A file inserted in it was not read. Open it in Word and save it.",) if has_insert else (),
    )


class _Story:
    def __init__(self, part: Part, styles: dict[str, str], marks: dict[tuple[str, str], str]) -> None:
        self.part, self._styles, self._marks = part, styles, marks

    def line(self, element: Any, joint: str = " ") -> str:
        return joint.join(block.removeprefix("- ") for block in self.blocks(element)).replace("\0", "")

    def blocks(self, element: Any) -> Iterator[str]:
        """A table that belongs under the line before it starts with NUL, which XML cannot hold."""
        last = ""
        for child in element:
            tag = tag_of(child)
            if tag == "p":
                floating: list[str] = []
                if last := clean(self._inline(child, "", [], floating)).strip():
                    yield self._marker(child) + last
                yield from filter(None, floating)
            elif tag == "tbl" and (table := self._table(child)):
                is_caption = 0 < len(last) < 200 and (last[-1] != "." or last.startswith("Table"))
                yield "\0" * is_caption + table
                last = ""
            elif tag not in SKIPPED:
                yield from self.blocks(child)

    def _table(self, table: Any) -> str:
        rows: list[list[str]] = []
        for row in _children(table, "tr"):
            if row.find("{*}trPr/{*}del") is not None:
                continue
            cells = [""] * _number(row.find("{*}trPr/{*}gridBefore"), 0)
            for cell in _children(row, "tc"):
                merge = cell.find("{*}tcPr/{*}vMerge")
                goes_on = merge is not None and attribute(merge, "val") != "restart"
                text = (
                    rows[-1][len(cells)]
                    if goes_on and rows and len(cells) < len(rows[-1])
                    else self.line(cell, "; ")
                )
                cells += [text] * _number(cell.find("{*}tcPr/{*}gridSpan"), 1)
            rows.append(cells)
        return spanned_table(rows)

    def _inline(self, element: Any, text: str, fields: list[_Field], floating: list[str]) -> str:
        """`text` with the element's words added. Boxes and charts anchored in it go to `floating`."""
        for child in element:
            tag, start = tag_of(child), len(text)
            if tag in SKIPPED or (tag == "r" and is_unseen(child)):
                continue
            if tag == "t":
                is_raised = attribute(element.find("{*}rPr/{*}vertAlign"), "val") == "superscript"
                text += raised(text, child.text or "") if is_raised else child.text or ""
            elif tag in CHARACTERS:
                text += CHARACTERS[tag]
            elif tag in ("footnoteReference", "endnoteReference"):
                text += f"[^{self._mark(tag.removesuffix('Reference'), attribute(child, 'id'))}]"
            elif tag == "txbxContent":
                floating += self.blocks(child)
            elif tag in ("chart", "relIds"):
                floating += self.part.drawn_blocks([child])
            elif tag == "instrText" and fields:
                fields[-1].code += child.text or ""
            elif tag == "fldChar" and attribute(child, "fldCharType") == "begin":
                fields.append(_Field(start))
            elif tag == "fldChar" and attribute(child, "fldCharType") == "end" and fields:
                field = fields.pop()
                text = text[: field.start] + self.part.linked(text[field.start :], _address(field.code))
            else:
                # The last two are an equation's power and the lower half of its fraction.
                text = self._inline(
                    child, text + {"sup": "^", "den": "/"}.get(tag, "") * bool(len(child)), fields, floating
                )
                if tag in ("hyperlink", "fldSimple"):
                    url = self.part.target(child) or _address(attribute(child, "instr"))
                    text = text[:start] + self.part.linked(text[start:], url)
        return text

    def _mark(self, kind: str, key: str) -> str:
        """Notes are numbered as they are met, whatever their ids."""
        count = sum(each == kind for each, _ in self._marks)
        return self._marks.setdefault((kind, key), f"{'e' * (kind == 'endnote')}{count + 1}")

    def _marker(self, paragraph: Any) -> str:
        style = self._styles.get(attribute(paragraph.find("{*}pPr/{*}pStyle"), "val"), "")
        if style == "title":
            return "# "
        if style.startswith("heading ") and style[-1].isdigit():
            return "#" * min(6, int(style[-1])) + " "
        return "- " if style.startswith("list") or paragraph.find("{*}pPr/{*}numPr") is not None else ""


def _children(element: Any, tag: str) -> Iterator[Any]:
    """Rows or cells, even inside content controls."""
    for child in element:
        yield from [child] if tag_of(child) == tag else _children(child, tag)


def _number(element: Any, default: int) -> int:
    return min(_MAX_SPAN, int(attribute(element, "val") or default))


def is_ours(run: Any) -> bool:
    """Words typed after an added link take its bracket's style, and are the writer's."""
    style = attribute(run.find("{*}rPr/{*}rStyle"), "val")
    return style == OUR_WORDS or (
        style == OUR_BRACKETS
        and not "".join(text.text or "" for text in run.iterfind("{*}t")).strip(BRACKETS)
    )


def is_unseen(run: Any) -> bool:
    return is_ours(run) or any(
        tag_of(style) in ("strike", "dstrike", "vanish")
        and attribute(style, "val") not in ("0", "false", "off")
        for style in run.iterfind("{*}rPr/*")
    )


def _address(code: str) -> str:
    found = _LINK_FIELD.search(code)
    return "#".join(filter(None, found.groups())) if found else ""
