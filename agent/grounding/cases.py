"""What is known of each claim on its way from the rules to a judge, as data that can cross processes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Literal, NamedTuple

from agent.grounding.claims.statement import Statement
from agent.schema.evidence import Evidence
from tools.types import Document

OUT_OF_TIME = "time ran out before it was checked"


class Excerpt(NamedTuple):
    """Part of a document, which is given by its place in the examination's list."""

    document: int
    start: int
    end: int


@dataclass(frozen=True)
class Problem:
    reason: str
    # The claim's words at fault.
    words: str = ""
    passage: Excerpt | None = None


@dataclass(frozen=True)
class Working:
    # The claim's figure that it recomputes, as written there.
    figure: str
    text: str
    inputs: tuple[Excerpt, ...] = ()


class Rival(NamedTuple):
    """Another source's figure for the same thing."""

    figure: str
    passage: Excerpt


@dataclass(frozen=True)
class Signals:
    """What the rules found."""

    cited: tuple[int, ...] = ()
    # What a judge reads for it: the cited documents, or else the likeliest.
    sources: tuple[int, ...] = ()
    score: float = 0.0
    # Best first.
    passages: tuple[Excerpt, ...] = ()
    language: str = "en"
    # Why its own link was not read, or the rules never reached it.
    unread: str = ""
    # Figures, dates and quotations that no source has; and those that only an uncited source has.
    absent: tuple[Problem, ...] = ()
    miscited: tuple[Problem, ...] = ()
    # Names and months that no source has. A judge may know them under other words.
    unknown: tuple[Problem, ...] = ()
    # The same statement, or the same row and column, with another value.
    conflict: Problem | None = None
    # Each source's own words or cell for it, those that it cites first.
    verbatim: tuple[Excerpt, ...] = ()
    rivals: tuple[Rival, ...] = ()
    workings: tuple[Working, ...] = ()
    doubts: tuple[Problem, ...] = ()
    # It gives a figure, a date or a quotation that the text has not given before.
    has_new_value: bool = False

    @property
    def has_faulty_value(self) -> bool:
        return bool(self.absent or self.miscited or self.conflict)


@dataclass(frozen=True)
class Ruling:
    """What a judge found, after code has checked its work."""

    by: Literal["model", "nli"]
    # `unproven` is support or contradiction whose quotations or working did not hold up.
    finding: Literal["supported", "loose", "analysis", "unsupported", "contradicted", "unproven"]
    evidence: tuple[Excerpt, ...] = ()
    reason: str = ""
    words: str = ""
    workings: tuple[Working, ...] = ()
    rivals: tuple[Rival, ...] = ()
    # For a second look.
    search: str = ""
    # The documents quoted that would each have been enough.
    backers: tuple[int, ...] = ()


@dataclass(frozen=True)
class Case:
    statement: Statement
    signals: Signals
    # It came with its own evidence, and may rest on nothing else.
    is_confined: bool = False
    ruling: Ruling | None = None
    # What the judge has read for it.
    seen: tuple[Excerpt, ...] = ()
    # Nothing is left that a second look could read.
    is_exhausted: bool = False
    # Why a judge that was asked gave no ruling.
    missed: Literal["", "out_of_reach", "failed"] = ""


@dataclass(frozen=True)
class Setting:
    today: date
    question: str = ""
    # The text is the user's: its links and layout stay as they are.
    is_draft: bool = False
    # Addresses that the user gave, which stay in the text though they were never read.
    own_urls: Sequence[str] = ()
    # Where a claim that cites nothing most likely comes from, as a translation does from its original.
    likely_urls: Sequence[str] = ()


@dataclass(frozen=True)
class Examination:
    # Cleaned, and without marks. The statements' offsets refer to it.
    text: str
    setting: Setting
    evidence: Evidence = field(default_factory=Evidence)
    cases: tuple[Case, ...] = ()
    # Documents that are copies of the draft under check.
    excluded: frozenset[int] = frozenset()

    @property
    def documents(self) -> Sequence[Document]:
        return self.evidence.documents

    def quoted(self, excerpt: Excerpt) -> str:
        return self.documents[excerpt.document].text[excerpt.start : excerpt.end]

    def written(self, number: int) -> str:
        """A case's span of the text, with its markup and links."""
        statement = self.cases[number].statement
        return self.text[statement.start : statement.end]

    def with_cases(self, changed: Mapping[int, Case]) -> "Examination":
        return replace(self, cases=tuple(changed.get(number, case) for number, case in enumerate(self.cases)))
