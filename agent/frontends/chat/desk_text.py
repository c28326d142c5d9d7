"""A checked text as the desk draws it: blocks of pieces, each of which knows its claim."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from agent.annotations.edits import Edit, apply
from agent.annotations.text import CheckedText
from agent.export.blocks import Block, Card, Code, Heading, Listing, Paragraph, Quote, Span, Table
from agent.export.parse import parse
from agent.export.receipts import own_document_name, passage_url
from agent.grounding.claims.statements import is_citation
from agent.schema.result import Claim
from tools.text.links import definitions, find_links
from tools.types import OWN_DOCUMENT_SCHEME
from tools.urls import canonical

Json = dict[str, Any]

# Markdown keeps no offsets, so pins carry them through the parser. A pin holds a non-character, and has
# punctuation at both ends, beside which emphasis still opens and closes.
_UNIQUE = "\ufdd0"
_PIN = re.compile(rf"⸦{_UNIQUE}(open|fault|cite)(\d+)⸧| ?⸦{_UNIQUE}(close|sound)(\d+)⸧")
_CITE = rf"⸦{_UNIQUE}cite\d+⸧"
_CITES = rf"{_CITE}(?:[,;]? ?(?:and )?{_CITE})*"
_CITATIONS = re.compile(rf" ?(?:\((?i:sources?: ?)?({_CITES})\)|\[({_CITES})\]|({_CITES}))")
_FOOTNOTE = re.compile(r"\[\^(e?[0-9]{1,3})\]:?")
_RAISED = str.maketrans("e0123456789", "ᵉ⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass
class Drawing:
    """Draws the texts of one result, whose sources share one numbering."""

    numbers: dict[str, int] = field(default_factory=dict)
    _claims: Sequence[Claim] = ()
    _cited: list[str] = field(default_factory=list)
    _claim: Claim | None = None
    _in_fault: bool = False

    def number_of(self, url: str) -> int:
        return self.numbers.setdefault(canonical(url), len(self.numbers) + 1)

    def blocks(self, checked: CheckedText) -> list[Json]:
        self._claims = sorted((each for each in checked.claims if each.start < each.end), key=_start)
        self._claim, self._in_fault = None, False
        text = checked.text.replace(_UNIQUE, "\ufffd")
        pinned = _CITATIONS.sub(
            lambda found: "".join(re.findall(_CITE, found[0])), apply(text, self._pins(text))
        )
        return self._blocks(parse(pinned))

    def _pins(self, text: str) -> Iterator[Edit]:
        citations: dict[int, list[Edit]] = {}
        for link in find_links(text, definitions(text)):
            number = bisect_right(self._claims, link.start, key=_start) - 1
            if number < 0 or link.end > self._claims[number].end or link.kind == "code" or not link.urls:
                continue
            # A link that opens a claim is some of its words, such as the name of a table's row.
            if text[self._claims[number].start : link.start].strip("*_ ") and is_citation(link, text):
                pins = "".join(_pin("cite", len(self._cited) + place) for place in range(len(link.urls)))
                citations.setdefault(number, []).append(Edit(link.start, link.end, pins))
                self._cited += link.urls
        for number, claim in enumerate(self._claims):
            cites = citations.get(number, [])
            yield Edit(claim.start, claim.start, _pin("open", number))
            if claim.fault and not any(cite.start < at < cite.end for cite in cites for at in claim.fault):
                yield Edit(claim.fault[0], claim.fault[0], _pin("fault", number))
                yield Edit(claim.fault[1], claim.fault[1], f" {_pin('sound', number)}")
            yield from cites
            # The space keeps the pin out of a bare address.
            yield Edit(claim.end, claim.end, f" {_pin('close', number)}")

    def _blocks(self, blocks: list[Block]) -> list[Json]:
        return [self._block(block) for block in blocks]

    def _block(self, block: Block) -> Json:
        match block:
            case Paragraph():
                return {"tag": "p", "pieces": self._pieces(block.spans)}
            case Heading():
                return {"tag": f"h{block.level}", "pieces": self._pieces(block.spans)}
            case Code():
                return {"tag": "pre", "pieces": self._pieces([Span(block.text)])}
            case Table():
                return {"tag": "table", "rows": [[self._pieces(cell) for cell in row] for row in block.rows]}
            case Quote() | Card():
                return {"tag": "blockquote", "blocks": self._blocks(block.blocks)}
            case Listing():
                items = [{"tag": "li", "blocks": self._blocks(item)} for item in block.items]
                return {"tag": "ul" if block.start is None else "ol", "start": block.start, "blocks": items}
            case _:
                # A rule, the only other block that Markdown has.
                return {"tag": "hr"}

    def _pieces(self, spans: list[Span]) -> list[Json]:
        pieces: list[Json] = []
        for span in spans:
            position = 0
            for pin in _PIN.finditer(span.text):
                pieces += self._words(span, span.text[position : pin.start()])
                pieces += self._passed(pin[1] or pin[3], int(pin[2] or pin[4]))
                position = pin.end()
            pieces += self._words(span, span.text[position:])
        return pieces

    def _passed(self, kind: str, number: int) -> list[Json]:
        if kind == "cite":
            url = self._cited[number]
            return [self._piece(text="", cite=self.number_of(url), href=self._receipt(url))]
        self._in_fault = kind == "fault"
        self._claim = None if kind == "close" else self._claims[number]
        return []

    def _words(self, span: Span, text: str) -> list[Json]:
        if span.url == text and text.startswith(OWN_DOCUMENT_SCHEME):
            text = own_document_name(text)
        text = text if span.code else with_raised_footnotes(text)
        href = self._receipt(span.url) if span.url else None
        styles = {"bold": span.bold, "italic": span.italic, "code": span.code}
        return [self._piece(text=text, href=href, fault=self._in_fault, **styles)] if text else []

    def _piece(self, text: str, **fields: Any) -> Json:
        fields["claim"] = self._claim and self._claim.id
        return {"text": text, **{name: value for name, value in fields.items() if value}}

    def _receipt(self, url: str) -> str | None:
        """The page, opened at the passage that the present claim takes from it."""
        claim = self._claim
        for each in claim.evidence if claim else ():
            if claim and canonical(each.source_url) == canonical(url):
                return passage_url(url, each.passage, each.page, is_snippet=claim.from_snippet)
        return passage_url(url, None)


def with_raised_footnotes(text: str) -> str:
    return _FOOTNOTE.sub(lambda mark: mark[1].translate(_RAISED), text)


def _pin(kind: str, number: int) -> str:
    return f"⸦{_UNIQUE}{kind}{number}⸧"


def _start(claim: Claim) -> int:
    return claim.start
