"""A request with everything a front end adds to it. It is JSON, holds no keys, and is all a run needs."""

import uuid
from datetime import UTC, datetime

from pydantic import Field

from agent.schema.outline import Plan
from agent.schema.request import Request
from tools.types import Document, Value

LOCAL_OWNER = "local"
MAX_DOCUMENTS = 200


class Exchange(Value):
    question: str
    answer: str


class PlannedReport(Value):
    """A deep report that has been planned, with all that is needed to start it later."""

    plan: Plan
    request: Request
    documents: tuple[Document, ...] = ()


class Job(Value):
    request: Request
    id: str = Field(default_factory=lambda: str(uuid.uuid4()))
    owner: str = LOCAL_OWNER
    created_at: datetime = Field(default_factory=lambda: datetime.now(UTC))
    # The user's own files, already read.
    documents: tuple[Document, ...] = ()
    # For a follow-up: the conversation so far, and the owner's earlier run whose evidence is reused.
    history: tuple[Exchange, ...] = ()
    follows: str | None = None
    # When a waiting caller gives up, time in the queue included.
    answer_by: datetime | None = None
    # Replaces the usual maximum age of a cached answer.
    cache_seconds: float | None = None
    # The person chose the local judge for this run, in place of none.
    wants_local_judge: bool = False
    # Only the operator may ask for more than the configured limits.
    may_raise_limits: bool = False

    @property
    def is_private(self) -> bool:
        """It holds the owner's own text, so its result is never served to anyone else."""
        return bool(self.documents or self.history or self.follows or self.request.text)
