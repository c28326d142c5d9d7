"""Everything one run holds while it works."""

import logging
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from agent.budget import Budget
from agent.effects import Effects
from agent.events import Progress
from agent.evidence import Evidence
from agent.job import Job
from agent.llm.client import ModelClient
from agent.llm.endpoint import Endpoint
from agent.modes import MODES, Mode
from agent.request import Request
from agent.settings import Settings
from tools.types import Document, Failure
from tools.web import Web

_log = logging.getLogger("groundwire.run")


@dataclass
class Run:
    job: Job
    settings: Settings
    web: Web
    models: ModelClient
    effects: Effects
    budget: Budget
    # Both are None when there is no model.
    endpoint: Endpoint | None
    finishing_endpoint: Endpoint | None
    evidence: Evidence = field(default_factory=Evidence)
    # The article or draft being worked on. It is never independent evidence for itself.
    original: Document | None = None
    # Pages that the user named, in `urls` or as the links of a draft.
    given_urls: list[str] = field(default_factory=list)
    # Each query sent, with its failure if the search itself did not work.
    searches: dict[str, Failure | None] = field(default_factory=dict)
    used_news: bool = False
    repaired: bool = False
    warnings: list[str] = field(default_factory=list)

    @property
    def request(self) -> Request:
        return self.job.request

    @property
    def mode(self) -> Mode:
        return MODES[self.request.mode]

    @property
    def today(self) -> date:
        return self.job.created_at.date()

    @property
    def subject(self) -> str:
        return (self.original.title if self.original else "") or self.request.subject

    @property
    def search_failure(self) -> Failure | None:
        return next((failure for failure in self.searches.values() if failure), None)

    def note(self, stage: Any, text: str, *details: str) -> Progress:
        return Progress(stage=stage, text=text, details=details, usage=self.budget.usage.model_copy())

    async def tell(self, stage: Any, text: str, *details: str) -> None:
        await self.effects.journal.publish([self.note(stage, text, *details)])

    def warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)
            _log.warning("run=%s %s", self.job.id, warning)
