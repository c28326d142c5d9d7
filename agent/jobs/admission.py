"""Who is asking, and the limits that a public server holds them to."""

import hashlib
import math
import time
from dataclasses import dataclass
from typing import Literal

from agent.llm.endpoint import Endpoint
from agent.research.modes import MODES, limits_for
from agent.schema.job import Job
from agent.settings import Settings
from agent.store.limits import DAY_SECONDS, Admission, Ticket
from tools.text.plaintext import counted

_BUSY_SECONDS = 30
_RESTART_SECONDS = 10


@dataclass(frozen=True)
class Caller:
    # Whose runs they can reach.
    owner: str
    # What their runs are counted against: an anonymous visitor's address, or else the owner.
    subject: str
    kind: Literal["visitor", "known", "operator"] = "known"


class Refused(Exception):
    """A request that is not taken, with the HTTP status and one sentence that says what to do."""

    def __init__(
        self, status: int, message: str, retry_after: int | None = None, run_id: str | None = None
    ) -> None:
        super().__init__(message)
        self.status, self.retry_after, self.run_id = status, retry_after, run_id


def stopping(paused_run: str | None = None) -> Refused:
    advice = (
        f"Run {paused_run} will resume; collect it at /api/runs/{paused_run}."
        if paused_run
        else "Try again shortly."
    )
    return Refused(503, f"The server is stopping. {advice}", _RESTART_SECONDS, paused_run)


def ticket_for(
    job: Job, caller: Caller, settings: Settings, endpoint: Endpoint | None, *, public: bool
) -> Ticket:
    if (
        public
        and caller.kind == "visitor"
        and MODES[job.request.mode].has_sections
        and not settings.visitor_deep
    ):
        raise Refused(
            403, "On this server, deep reports are for people with a login or a key. Choose another mode."
        )
    is_free = endpoint is None or (endpoint.price is not None and not endpoint.price.worst_case(1, 1))
    runs_a_day = {"visitor": settings.visitor_runs, "known": settings.key_runs, "operator": None}[caller.kind]
    return Ticket(
        owner=caller.owner,
        subject=caller.subject,
        request_hash=hashlib.sha256(job.request.model_dump_json().encode()).hexdigest(),
        worst_case_usd=0.0 if is_free else limits_for(job, settings, local_model=False).cost_usd,
        queue_size=settings.queue_size,
        runs_a_day=runs_a_day if public else None,
        daily_cap_usd=settings.daily_cap_usd if public else None,
    )


def refusal(admission: Admission, ticket: Ticket) -> Refused:
    seconds = math.ceil(DAY_SECONDS - time.time() % DAY_SECONDS)
    hours, minutes = divmod(math.ceil(seconds / 60), 60)
    reset = f"at 00:00 UTC, in {hours} h {minutes} min"
    if admission == "quota":
        allowed = counted(ticket.runs_a_day or 0, "research run")
        who = "Visitors from your network address" if ticket.subject.startswith("address:") else "You"
        return Refused(429, f"{who} have used today's {allowed}. The limit resets {reset}.", seconds)
    if admission == "cap":
        return Refused(
            429, f"This server has reached its spending cap for today. It resets {reset}.", seconds
        )
    if admission == "cap_reserved":
        message = "Runs in progress hold the rest of this server's spending cap. Try again in a minute."
        return Refused(429, message, _BUSY_SECONDS)
    if admission == "queue_full":
        return Refused(503, "The server is busy and its queue is full. Try again in a minute.", _BUSY_SECONDS)
    return Refused(409, "That Idempotency-Key was used for another request. Use a new one.")
