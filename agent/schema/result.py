"""The result of a run: one shape for the command line, the routes and MCP."""

from datetime import date, datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue

from tools.types import SourceKind

# The modes, by what a request must give them.
QuestionMode = Literal["ask", "quick", "topic", "deep"]
ArticleMode = Literal["article", "write"]
DraftMode = Literal["check"]
ModeName = Literal[QuestionMode, ArticleMode, DraftMode]
TextField = Literal["report", "answer", "research_report", "hindi_article"]
Status = Literal[
    "queued", "running", "answered", "partial", "not_found", "search_unavailable", "failed", "cancelled"
]
Verdict = Literal["supported", "derived", "analysis", "weak", "unchecked", "unsupported", "contradicted"]
Action = Literal["accept", "edit", "dismiss", "recheck"]
Category = Literal["simple", "ambiguous", "complex"]

FLAGGED: frozenset[Verdict] = frozenset({"unsupported", "contradicted"})
CONFIRMED: frozenset[Verdict] = frozenset({"supported", "derived"})
USEFUL: frozenset[Status] = frozenset({"answered", "partial", "not_found"})
UNFINISHED: frozenset[Status] = frozenset({"queued", "running"})


class Disagreement(BaseModel):
    """Another source's different figure for the same thing."""

    figure: str
    source_url: str
    passage: str


class Passage(BaseModel):
    """A source's own words."""

    source_url: str
    passage: str
    page: int | None = None
    place: str | None = None


class Revision(BaseModel):
    """A change to one claim's span after it was first checked."""

    model_config = ConfigDict(frozen=True)

    claim_id: str
    before: str
    after: str = Field(description="Empty for a removal.")
    reason: str
    by: Literal["repair", "editor"] = "repair"


class Claim(BaseModel):
    """One sentence, heading or table row, and what its sources say of it."""

    id: str = Field("", description="Stable, and unique within its result.")
    field: TextField | Literal["data"] = Field(
        "report", description="Which of `texts` it stands in, or `data`."
    )
    path: str | None = Field(None, description="For a value of `data`: its JSON Pointer.")
    start: int = Field(0, description="It is `texts[field][start:end]`, in code points.")
    end: int = 0
    text: str = Field(description="Its words, without markup or citations.")
    verdict: Verdict
    source_url: str | None = None
    passage: str | None = Field(None, description="The source's own words, verbatim.")
    page: int | None = Field(None, description="The passage's page, in a PDF.")
    place: str | None = Field(None, description="Where the passage stands, such as a sheet and row.")
    evidence: list[Passage] = Field([], description="Every passage that it rests on.")
    checked_by: Literal["rules", "nli", "model"] = "rules"
    reason: str = ""
    fault: tuple[int, int] | None = Field(None, description="The span of the words at fault, where known.")
    suggestion: str | None = Field(None, description="Checked wording for a draft's flagged claim.")
    added: tuple[int, int] | None = Field(None, description="The span of a link that code added.")
    score: float = Field(0.0, description="From 0 to 1: how well the best passages cover the claim.")
    from_snippet: bool = Field(False, description="The passage is a search snippet, not the page itself.")
    independent_sources: int = Field(0, description="Sources that back it, with reprints counted once.")
    disagreements: list[Disagreement] = []
    notes: list[str] = Field([], description="What the verdict rests on, such as a snippet or an old source.")
    dismissed: str | None = Field(None, description="The editor's note. The verdict stays; the mark goes.")
    decision: Action | None = Field(None, description="The editor's latest decision, which can be undone.")

    @property
    def is_flagged(self) -> bool:
        return self.verdict in FLAGGED and self.dismissed is None


def root_id(claim_id: str) -> str:
    """An edit that makes two sentences of `report-3` gives `report-3` and `report-3.2`."""
    return claim_id.partition(".")[0]


class DocumentInfo(BaseModel):
    """A source that the run met, and how far it got with it."""

    url: str
    title: str = ""
    published: date | None = None
    fetched_at: datetime | None = None
    sha256: str | None = None
    state: Literal["cited", "read", "snippet", "failed"]
    kind: SourceKind = "unknown"
    error: str | None = None
    doi: str | None = None
    authors: list[str] = []
    year: int | None = None
    venue: str = Field("", description="The journal or repository of a paper.")
    is_preprint: bool = False
    retracted: bool | None = Field(None, description="Null if it was not checked.")
    archived_on: date | None = Field(None, description="The capture's day, if a dead link was read archived.")
    added_in_review: bool = Field(False, description="It was first read for an editor's edit or recheck.")


class Usage(BaseModel):
    model_calls: int = 0
    tool_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = Field(0.0, description="Null when the model's price is unknown.")
    seconds: float = 0.0


class Result(BaseModel):
    """A researched and checked answer, or the reason there is none."""

    id: str
    mode: ModeName
    question: str
    title: str | None = None
    provider: str
    model: str | None = None
    status: Status
    stop_reason: str | None = None
    report: str = Field("", description="The checked Markdown to show. Never empty once the run has ended.")
    answer: str | None = Field(None, description="Mode quick only.")
    category: Category | None = Field(None, description="Mode quick only.")
    research_report: str | None = Field(None, description="Mode quick only, for a complex question.")
    hindi_article: str | None = Field(None, description="Mode write only: headline, blank line, body.")
    texts: dict[TextField, str] = Field({}, description="Each of the four texts that is set, without marks.")
    data: JsonValue = Field(None, description="With `output_schema`: null wherever nothing sound was found.")
    claims: list[Claim] = []
    flagged_claims: list[str] = []
    revisions: list[Revision] = []
    version: int = Field(0, description="Goes up with each of the editor's decisions.")
    sources: list[str] = []
    documents: list[DocumentInfo] = []
    iterations_used: int = 0
    usage: Usage = Usage()
    created_at: datetime
    cached_at: datetime | None = None
    warnings: list[str] = []
    judge_failed: bool = Field(False, description="The judge gave no usable ruling on some claim.")
