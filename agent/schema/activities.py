"""What a run can be doing. Each kind has its own fields, and words them for a person."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field

from tools.text.plaintext import counted
from tools.types import Value

Stage = Literal["thinking", "searching", "reading", "calculating", "writing", "checking", "note"]
SectionStage = Literal["waiting", "working", "done", "not_found", "failed"]


class _Activity(Value):
    stage: ClassVar[Stage]

    def describe(self) -> tuple[str, ...]:
        """One line, then any details."""
        raise NotImplementedError


class Thinking(_Activity):
    stage = "thinking"
    kind: Literal["thinking"] = "thinking"
    has_evidence: bool

    def describe(self) -> tuple[str, ...]:
        return ("Weighing the evidence" if self.has_evidence else "Planning the research",)


class Searching(_Activity):
    stage = "searching"
    kind: Literal["searching"] = "searching"
    query: str
    news: bool = False

    def describe(self) -> tuple[str, ...]:
        return (f"Searching{' the news' * self.news}: {self.query}",)


class SearchFailed(_Activity):
    stage = "note"
    kind: Literal["search_failed"] = "search_failed"
    reasons: tuple[str, ...]

    def describe(self) -> tuple[str, ...]:
        return ("Search is not answering", *self.reasons)


class Reading(_Activity):
    stage = "reading"
    kind: Literal["reading"] = "reading"
    urls: tuple[str, ...]

    def describe(self) -> tuple[str, ...]:
        return (f"Reading {counted(len(self.urls), 'page')}", *self.urls)


class PagesRead(_Activity):
    stage = "reading"
    kind: Literal["pages_read"] = "pages_read"
    titles: tuple[str, ...]
    # Why each address could not be read.
    failures: dict[str, str]

    def describe(self) -> tuple[str, ...]:
        failed = f", {len(self.failures)} failed" if self.failures else ""
        reasons = (f"{url}: {why}" for url, why in self.failures.items())
        return (f"Read {counted(len(self.titles), 'page')}{failed}", *self.titles, *reasons)


class Recognising(_Activity):
    stage = "reading"
    kind: Literal["recognising"] = "recognising"
    name: str
    done: int
    pages: int

    def describe(self) -> tuple[str, ...]:
        return (f"Reading scanned pages by OCR: {self.done} of {self.pages} done", self.name)


class Calculated(_Activity):
    stage = "calculating"
    kind: Literal["calculated"] = "calculated"
    working: str

    def describe(self) -> tuple[str, ...]:
        return (f"Calculated {self.working}",)


class Writing(_Activity):
    stage = "writing"
    kind: Literal["writing"] = "writing"
    # Such as "the report".
    what: str

    def describe(self) -> tuple[str, ...]:
        return (f"Writing {self.what}",)


class Shortening(_Activity):
    stage = "writing"
    kind: Literal["shortening"] = "shortening"

    def describe(self) -> tuple[str, ...]:
        return ("The answer was cut off; asking for a shorter one",)


class Silence(_Activity):
    stage = "note"
    kind: Literal["silence"] = "silence"
    seconds: int
    is_asked_again: bool = True

    def describe(self) -> tuple[str, ...]:
        then = "asking again" if self.is_asked_again else "still waiting"
        return (f"The model sent nothing for {counted(self.seconds, 'second')}; {then}",)


class Checking(_Activity):
    stage = "checking"
    kind: Literal["checking"] = "checking"
    claims: int

    def describe(self) -> tuple[str, ...]:
        return (f"Checking {counted(self.claims, 'claim')}",)


class LookingAgain(_Activity):
    stage = "checking"
    kind: Literal["looking_again"] = "looking_again"
    claims: int

    def describe(self) -> tuple[str, ...]:
        return (f"Taking a second look at {counted(self.claims, 'claim')}",)


class Downloading(_Activity):
    stage = "checking"
    kind: Literal["downloading"] = "downloading"
    done_mb: int
    total_mb: int

    def describe(self) -> tuple[str, ...]:
        return (f"Downloading the local judge: {self.done_mb} of {self.total_mb} MB",)


class JudgingLocally(_Activity):
    stage = "checking"
    kind: Literal["judging_locally"] = "judging_locally"
    done: int
    claims: int

    def describe(self) -> tuple[str, ...]:
        return (f"The local judge has read {self.done} of {counted(self.claims, 'claim')}",)


class Repairing(_Activity):
    stage = "writing"
    kind: Literal["repairing"] = "repairing"
    reasons: tuple[str, ...]

    def describe(self) -> tuple[str, ...]:
        return (f"Correcting {counted(len(self.reasons), 'claim')}", *self.reasons)


class Planning(_Activity):
    stage = "thinking"
    kind: Literal["planning"] = "planning"

    def describe(self) -> tuple[str, ...]:
        return ("Planning the report",)


class SectionState(_Activity):
    stage = "note"
    kind: Literal["section"] = "section"
    number: int
    title: str
    state: SectionStage
    # Once it is done: its checked text, with any marks.
    markdown: str = ""

    def describe(self) -> tuple[str, ...]:
        return (f"Section {self.number}, {self.state.replace('_', ' ')}: {self.title}",)


class Reviewing(_Activity):
    stage = "thinking"
    kind: Literal["reviewing"] = "reviewing"

    def describe(self) -> tuple[str, ...]:
        return ("Reading the sections together for gaps and conflicts",)


Activity = Annotated[
    Thinking
    | Searching
    | SearchFailed
    | Reading
    | PagesRead
    | Recognising
    | Calculated
    | Writing
    | Shortening
    | Silence
    | Checking
    | LookingAgain
    | Downloading
    | JudgingLocally
    | Planning
    | SectionState
    | Reviewing
    | Repairing,
    Field(discriminator="kind"),
]
