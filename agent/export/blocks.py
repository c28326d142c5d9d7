"""The document that every format is written from. It has no way to hold an image, markup or a script."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal
from urllib.parse import quote

from tools.text.plaintext import one_line

_MAX_INDENT = 6


@dataclass
class Span:
    """Text in one style. A newline in it is a line break."""

    text: str
    bold: bool = False
    italic: bool = False
    code: bool = False
    flag: bool = False
    # What the text cites, which may be no web address. Writers use `href`.
    url: str | None = None
    deleted: bool = False
    inserted: bool = False
    # Groundwire's own words, which are no part of the text.
    ours: bool = False

    @property
    def href(self) -> str | None:
        return web_address(self.url) if self.url else None


@dataclass
class Paragraph:
    spans: list[Span]
    role: Literal["body", "tally", "warning", "note"] = "body"


@dataclass
class Heading:
    spans: list[Span]
    level: int


@dataclass
class Code:
    text: str


@dataclass
class Rule:
    pass


@dataclass
class Table:
    """The first row is the header, and all rows are as long as it."""

    rows: list[list[list[Span]]]


@dataclass
class Bar:
    label: str
    # The figure, as the table has it.
    shown: str
    # Where it starts, and how long it is, as shares of the chart's width.
    start: float
    length: float


@dataclass
class Chart:
    title: str
    bars: list[Bar]


@dataclass
class Quote:
    blocks: list["Block"]


@dataclass
class Listing:
    items: list[list["Block"]]
    # None for bullets.
    start: int | None = None


@dataclass
class Card:
    """One claim with its evidence."""

    blocks: list["Block"]
    verdict: str


Leaf = Paragraph | Heading | Code | Rule | Table | Chart
Block = Leaf | Quote | Listing | Card


@dataclass(frozen=True)
class Place:
    """Where a block stands, for the formats that indent instead of nesting."""

    indent: int = 0
    marker: str = ""
    quoted: bool = False
    opens_card: bool = False


def leaves(blocks: list[Block], place: Place = Place()) -> Iterator[tuple[Leaf, Place]]:
    for block in blocks:
        match block:
            case Quote():
                yield from leaves(block.blocks, replace(place, quoted=True))
            case Card():
                yield from leaves(block.blocks, replace(place, opens_card=True))
            case Listing():
                for position, item in enumerate(block.items):
                    marker = "•" if block.start is None else f"{block.start + position}."
                    yield from leaves(item, Place(min(place.indent + 1, _MAX_INDENT), marker, place.quoted))
            case _:
                yield block, place
        place = replace(place, marker="", opens_card=False)


def spans_in(leaf: Leaf) -> list[Span]:
    if isinstance(leaf, Table):
        return [span for row in leaf.rows for cell in row for span in cell]
    return leaf.spans if isinstance(leaf, Paragraph | Heading) else []


def plain(spans: list[Span]) -> str:
    return "".join(span.text for span in spans)


def web_address(url: str) -> str | None:
    """An http(s) address spelled so that it is safe in any format's link, or None for any other."""
    url = one_line(url)
    if not url.lower().startswith(("http://", "https://")):
        return None
    return quote(url, safe="%/:?#@!$&'()*+,;=[]")
