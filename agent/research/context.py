"""Everything one run holds while it works."""

import logging
from dataclasses import dataclass, field
from datetime import date
from typing import TYPE_CHECKING

from agent.llm.client import ModelClient
from agent.llm.endpoint import Endpoint, endpoint_for
from agent.research.budget import Budget, Limits
from agent.research.mode import Mode
from agent.research.model_calls import ModelCalls
from agent.research.steps import Effects, Journal
from agent.schema.activities import Activity
from agent.schema.evidence import Evidence
from agent.schema.job import Job
from agent.schema.request import Request
from agent.schema.result import Result
from agent.settings import Settings
from tools.types import Document, Failure

if TYPE_CHECKING:
    from agent.research.deep.commons import Commons

    # The command line lists the modes without loading an HTTP client.
    from tools.web import Web

_log = logging.getLogger("groundwire.run")


@dataclass
class Run:
    job: Job
    mode: Mode
    settings: Settings
    web: "Web"
    calls: ModelCalls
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
    warnings: list[str] = field(default_factory=list)
    judge_failed: bool = False
    # The report that a follow-up may build on.
    earlier: Result | None = None
    # For one section of a report: what its writer is told, what it is about, and what it shares.
    brief: str = ""
    focus: str = ""
    commons: "Commons | None" = None

    @property
    def request(self) -> Request:
        return self.job.request

    @property
    def budget(self) -> Budget:
        return self.calls.budget

    @property
    def effects(self) -> Effects:
        return self.calls.effects

    @property
    def today(self) -> date:
        return self.job.created_at.date()

    @property
    def subject(self) -> str:
        return self.focus or (self.original.title if self.original else "") or self.request.subject

    @property
    def research_language(self) -> str | None:
        return None if self.mode.translates else self.request.language

    @property
    def search_failure(self) -> Failure | None:
        return next((failure for failure in self.searches.values() if failure), None)

    @property
    def citable(self) -> Evidence:
        """An article may be cited for what it says itself. A draft under check may not."""
        if self.original is None or self.mode.input.is_under_check:
            return self.evidence
        return self.evidence.model_copy(update={"documents": [*self.evidence.documents, self.original]})

    async def tell(self, *activities: Activity) -> None:
        await self.calls.tell(*activities)

    def warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)
            _log.warning("run=%s %s", self.job.id, warning)

    def warn_of_judge(self, warning: str) -> None:
        self.judge_failed = True
        self.warn(warning)


def new_run(
    job: Job,
    mode: Mode,
    settings: Settings,
    web: "Web",
    models: ModelClient,
    journal: Journal,
    limits: Limits | None = None,
) -> Run:
    """Raises ConfigError for a provider that is not configured."""
    endpoint = endpoint_for(settings, job.request.provider)
    limits = limits or mode.limits_for(job, settings, local_model=bool(endpoint and endpoint.is_local))
    return Run(
        job=job,
        mode=mode,
        settings=settings,
        web=web,
        calls=ModelCalls(job.id, settings, models, Budget(limits), Effects(journal)),
        endpoint=endpoint,
        finishing_endpoint=endpoint_for(settings, job.request.provider, finishing=True),
    )
