"""One sentence, heading or table row of a text, before anything is known of it."""

from dataclasses import dataclass, field

from tools.text.links import Link

# All that a verdict depends on in the text: the same wording needs no second judging.
Wording = tuple[str, ...]


@dataclass
class Statement:
    # Its words, without markup or citations.
    text: str
    start: int
    # Where an added link goes, and where a mark goes.
    link_at: int
    end: int
    links: list[Link] = field(default_factory=list)
    # The links further on in its paragraph, or under its list or table, that cover it if it has none.
    covering: list[Link] = field(default_factory=list)
    # For a table row, each header with its cell.
    cells: tuple[tuple[str, str], ...] = ()
    is_heading: bool = False
    # How much of the text is a bold lead-in, whose capitals make no names.
    lead_in: int = 0
    # What it is read with: the heading above it, and the sentence before it.
    heading: str = ""
    before: str = ""

    @property
    def urls(self) -> list[str]:
        return list(dict.fromkeys(url for link in self.links or self.covering for url in link.urls))

    @property
    def wording(self) -> Wording:
        return self.text, self.heading, self.before, str(self.is_heading), *self.urls
