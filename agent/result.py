"""The result of a run: one shape for the command line, the routes and MCP."""

from datetime import date, datetime
from typing import Literal

from pydantic import BaseModel, Field

from tools.types import SourceKind

ModeName = Literal["ask", "quick", "topic", "article", "write", "check"]
Status = Literal[
    "queued", "running", "answered", "partial", "not_found", "search_unavailable", "failed", "cancelled"
]
Verdict = Literal["supported", "derived", "analysis", "weak", "unchecked", "unsupported", "contradicted"]
Category = Literal["simple", "ambiguous", "complex"]

FLAGGED: frozenset[Verdict] = frozenset({"unsupported", "contradicted"})
USEFUL: frozenset[Status] = frozenset({"answered", "partial", "not_found"})
UNFINISHED: frozenset[Status] = frozenset({"queued", "running"})


class Disagreement(BaseModel):
    """Another source's different figure for the same thing."""

    figure: str
    source_url: str
    passage: str


class Claim(BaseModel):
    """One sentence, list item or table row, and what its sources say of it."""

    text: str
    verdict: Verdict
    source_url: str | None = None
    passage: str | None = Field(None, description="The source's own words, verbatim.")
    page: int | None = Field(None, description="The passage's page, in a PDF.")
    reason: str = ""
    score: float = Field(0.0, description="From 0 to 1: how well the best passages cover the claim.")
    from_snippet: bool = Field(False, description="The passage is a search snippet, not the page itself.")
    independent_sources: int = Field(0, description="Sources that back it, with reprints counted once.")
    disagreements: list[Disagreement] = []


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
    claims: list[Claim] = []
    flagged_claims: list[str] = []
    sources: list[str] = []
    documents: list[DocumentInfo] = []
    iterations_used: int = 0
    usage: Usage = Usage()
    created_at: datetime
    cached_at: datetime | None = None
    warnings: list[str] = []
