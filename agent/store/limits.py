"""Who may start a run or make a request. Counters are rows, so they hold across restarts and processes."""

import time
from dataclasses import dataclass
from typing import Any, Literal

import sqlalchemy as sa

from agent.schema.result import UNFINISHED, Result
from agent.store.database import lock, upsert
from agent.store.schema import admissions, request_counts, runs

DAY_SECONDS = 86_400
_LEAST_USD = 0.05

Admission = Literal["admitted", "repeated", "conflict", "queue_full", "quota", "cap", "cap_reserved"]


@dataclass(frozen=True)
class Ticket:
    """What a run is counted against. None is no limit."""

    owner: str
    subject: str
    request_hash: str
    worst_case_usd: float
    queue_size: int
    runs_a_day: int | None = None
    daily_cap_usd: float | None = None


def admit(connection: sa.Connection, queued: Result, ticket: Ticket) -> Admission:
    """Count and record under one lock, so that runs which start together cannot all slip under a limit."""
    lock(connection)
    if earlier := connection.execute(sa.select(runs.c.request_hash).where(runs.c.id == queued.id)).first():
        return "repeated" if earlier.request_hash == ticket.request_hash else "conflict"
    if was_admitted(connection, queued.id):
        return "conflict"
    if _total(connection, sa.func.count(), runs.c.status.in_(UNFINISHED)) >= ticket.queue_size:
        return "queue_full"
    if (admission := reserve(connection, queued.id, ticket)) != "admitted":
        return admission
    connection.execute(
        runs.insert().values(
            id=queued.id,
            owner=ticket.owner,
            status=queued.status,
            created_at=queued.created_at.timestamp(),
            request_hash=ticket.request_hash,
            result=queued.model_dump_json(),
        )
    )
    return "admitted"


def reserve(connection: sa.Connection, work_id: str, ticket: Ticket) -> Admission:
    """Count one piece of work, at its worst-case cost, against the day's limits."""
    lock(connection)
    unfinished = sa.select(runs.c.id).where(runs.c.status.in_(UNFINISHED))
    today = admissions.c.day == _today()
    if ticket.runs_a_day is not None:
        theirs = (today, admissions.c.subject == ticket.subject, admissions.c.counted)
        if _total(connection, sa.func.count(), *theirs) >= ticket.runs_a_day:
            return "quota"
    usd = ticket.worst_case_usd
    if ticket.daily_cap_usd is not None and usd:
        cap, spent = ticket.daily_cap_usd, sa.func.sum(admissions.c.usd)
        least = min(usd, _LEAST_USD, cap / 10 or _LEAST_USD)
        # What is left of the cap is granted even if it is under the run's own limit, which is then lowered.
        usd = min(usd, cap - _total(connection, spent, today))
        if usd < least:
            settled = _total(connection, spent, today, admissions.c.run_id.not_in(unfinished))
            return "cap" if cap - settled < least else "cap_reserved"
    row = {"run_id": work_id, "day": _today(), "subject": ticket.subject, "usd": usd}
    connection.execute(admissions.insert().values(counted=True, **row))
    return "admitted"


def granted_usd(connection: sa.Connection, work_id: str) -> float:
    return _total(connection, sa.func.sum(admissions.c.usd), admissions.c.run_id == work_id)


def was_admitted(connection: sa.Connection, run_id: str) -> bool:
    return connection.scalar(sa.select(admissions.c.day).where(admissions.c.run_id == run_id)) is not None


def settle(connection: sa.Connection, result: Result, charge: float | None) -> None:
    """A cached answer, or a failure that cost nothing, does not use up anyone's runs."""
    free = result.cached_at is not None or (result.status in ("failed", "search_unavailable") and charge == 0)
    charge_for(connection, result.id, charge, counted=not free)


def charge_for(
    connection: sa.Connection, work_id: str, charge: float | None, *, counted: bool = True
) -> None:
    """Work whose cost is unknown keeps its worst case."""
    usd = admissions.c.usd if charge is None else charge
    connection.execute(
        admissions.update().where(admissions.c.run_id == work_id).values(counted=counted, usd=usd)
    )


def count_request(connection: sa.Connection, subject: str) -> int:
    """The subject's requests in this minute, this one included."""
    first = upsert(connection, request_counts).values(
        subject=subject, minute=int(time.time() // 60), requests=1
    )
    counting = first.on_conflict_do_update(
        index_elements=["subject", "minute"], set_={"requests": request_counts.c.requests + 1}
    )
    return int(connection.scalar(counting.returning(request_counts.c.requests)) or 0)


def _today() -> int:
    return int(time.time() // DAY_SECONDS)


def _total(connection: sa.Connection, what: sa.ColumnElement[Any], *where: sa.ColumnElement[bool]) -> float:
    return float(connection.scalar(sa.select(what).where(*where)) or 0)
