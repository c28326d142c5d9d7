"""A briefing as it is stored, and as `--json` prints it."""

from datetime import datetime
from zoneinfo import ZoneInfo

from pydantic import BaseModel

from agent.schema.result import USEFUL, Claim, Result

STOP_REASON = "briefing"


def is_briefing(result: Result) -> bool:
    return result.stop_reason == STOP_REASON


class ChangedFigure(BaseModel):
    old: str
    new: str


class Change(BaseModel):
    figures: list[ChangedFigure]
    old: Claim
    new: Claim


class Changes(BaseModel):
    # When the topic's last run began. None on its first, which has nothing to be compared with.
    since: datetime | None = None
    new: list[Claim] = []
    changed: list[Change] = []
    # How many checked claims were folded away.
    repeated: int = 0


class TopicReport(BaseModel):
    title: str
    # None if the topic failed, or its earlier runs could not be read.
    changes: Changes | None = None
    result: Result

    @property
    def has_failed(self) -> bool:
        return self.result.status not in USEFUL


class Briefing(BaseModel):
    id: str
    title: str
    created_at: datetime
    timezone: str
    # None if any topic's price is unknown.
    cost_usd: float | None
    max_cost_usd: float | None
    # The part of the cost that the judge took to tell news from repeats.
    comparison_cost_usd: float = 0.0
    warnings: list[str] = []
    topics: list[TopicReport]

    def local(self, moment: datetime) -> datetime:
        return moment.astimezone(ZoneInfo(self.timezone))


def researched_at(result: Result) -> datetime:
    """The same for a run and for every copy of it that the cache serves."""
    return result.cached_at or result.created_at
