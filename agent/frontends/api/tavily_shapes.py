"""Tavily's requests and replies."""

from datetime import date, timedelta
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, Field, model_validator

from agent.frontends.api.bodies import VendorBody, example
from agent.schema.request import MAX_DOMAINS, MAX_URLS, NotEmpty, Question, Request, Tidy
from tools.search.quality import RECENCY_DAYS
from tools.text.dates import today
from tools.text.languages import language_tag
from tools.types import Recency, SourceFilter

_SHORT_RANGES = {recency[0]: recency for recency in RECENCY_DAYS}


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _time_range(value: Any) -> Any:
    return _SHORT_RANGES.get(value, value) if isinstance(value, str) else value


_Lower = BeforeValidator(_lower)
_Address = Annotated[str, Field(max_length=2048), Tidy]
_Sites = Annotated[list[_Address], Field(max_length=MAX_DOMAINS, description="Domains, with a path or not.")]
_Chunks = Annotated[int, Field(ge=1, le=5, description="The passages' length, in units of 500 characters.")]


class TavilySearch(VendorBody):
    model_config = example(query="Eiffel Tower height", max_results=3)

    query: Annotated[Question, NotEmpty]
    search_depth: Annotated[Literal["basic", "advanced", "fast", "ultra-fast"], _Lower] = Field(
        "basic",
        description="`advanced` reads each page, and gives its best passages in place of the snippet.",
    )
    topic: Annotated[Literal["general", "news", "finance"], _Lower] = "general"
    max_results: int = Field(5, ge=0, le=20)
    chunks_per_source: _Chunks = 3
    time_range: Annotated[Recency | None, BeforeValidator(_time_range), _Lower] = None
    days: int | None = Field(None, ge=1, le=36_500, description="Ignored beside a `topic` other than `news`.")
    start_date: date | None = None
    end_date: date | None = None
    include_domains: _Sites = []
    exclude_domains: _Sites = []
    language: Annotated[str, Field(max_length=40), Tidy] | None = None
    include_raw_content: Annotated[bool | Literal["markdown", "text"], _Lower] = False
    include_answer: Annotated[bool | Literal["basic", "advanced"], _Lower] = Field(
        False, description="Adds a checked answer, by a run in mode `quick`, or `ask` for `advanced`."
    )

    @model_validator(mode="after")
    def _settle_dates(self) -> Self:
        if self.start_date and self.end_date and self.start_date > self.end_date:
            raise ValueError("start_date is after end_date")
        # Older clients send a default `days` with every general search, where Tavily ignores it.
        if self.days and (self.topic == "news" or "topic" not in self.model_fields_set):
            self.start_date = max(self.start_date or date.min, today() - timedelta(days=self.days))
        return self

    @property
    def has_dates(self) -> bool:
        return bool(self.start_date or self.end_date)

    def admits(self, published: date | None) -> bool:
        """An undated page passes, as it does everywhere else."""
        return not published or (self.start_date or date.min) <= published <= (self.end_date or date.max)

    @property
    def recency(self) -> Recency | None:
        """The narrowest of the engines' ranges that covers the dates asked for."""
        age = (today() - (self.start_date or date.min)).days
        covering = (name for name, days in RECENCY_DAYS.items() if age <= days or name == self.time_range)
        return next(covering, None)

    def filter(self) -> SourceFilter:
        return SourceFilter(
            recency=self.recency,
            include_domains=tuple(self.include_domains),
            exclude_domains=tuple(self.exclude_domains),
            language=language_tag(self.language) if self.language else None,
        )

    def request(self) -> Request:
        dates = f"Use sources published from {self.start_date or 'any date'} to {self.end_date or 'today'}."
        return Request(
            mode="ask" if self.include_answer == "advanced" else "quick",
            question=self.query,
            context=dates if self.has_dates else None,
            recency=self.recency,
            include_domains=self.include_domains,
            exclude_domains=self.exclude_domains,
            language=self.language,
        )


class TavilyHit(BaseModel):
    title: str
    url: str
    content: str
    score: float = Field(description="Falls with the rank, from 1. It does not measure relevance.")
    raw_content: str | None = Field(description="Null unless asked for, or if the page cannot be read.")
    published_date: str | None = Field(description="As in `Tue, 05 Mar 2024 00:00:00 GMT`.")


class TavilyResults(BaseModel):
    query: str
    answer: str | None
    follow_up_questions: None = None
    images: list[str] = Field([], description="Always empty.")
    results: list[TavilyHit]
    response_time: float
    request_id: str = Field(description="With an answer, the id of its run.")


class TavilyExtract(VendorBody):
    model_config = example(urls=["https://example.org/report"])

    urls: Annotated[
        list[_Address],
        Field(min_length=1, max_length=MAX_URLS, description="One address may be given as a string."),
        BeforeValidator(lambda urls: [urls] if isinstance(urls, str) else urls),
    ]
    query: Question | None = Field(None, description="Keep only the passages that bear on this.")
    chunks_per_source: _Chunks = 3
    timeout: float = Field(30, gt=0, allow_inf_nan=False, description="Slower pages count as failed.")


class TavilyPage(BaseModel):
    url: str
    title: str
    raw_content: str
    images: list[str] = Field([], description="Always empty.")


class TavilyFailedPage(BaseModel):
    url: str
    error: str


class TavilyPages(BaseModel):
    results: list[TavilyPage]
    failed_results: list[TavilyFailedPage]
    response_time: float
    request_id: str
