"""Runs with their claims, evidence and cost. An owner of None is the operator, who reaches them all."""

import time
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import sqlalchemy as sa

from agent.events import Progress
from agent.evidence import Evidence
from agent.result import UNFINISHED, Result
from agent.store import limits
from agent.store.database import Database, upsert
from agent.store.schema import run_events, run_terms, runs
from tools.types import Value
from tools.words import stem, terms, words

_MAX_TERM_CHARS = 60
_MAX_QUERY_TERMS = 30


class Record(Value):
    result: Result
    evidence: Evidence
    is_saved: bool = True


@dataclass(frozen=True)
class RunStore:
    database: Database

    async def finish(
        self,
        record: Record,
        owner: str,
        *,
        cache_key: str | None = None,
        cache_for: timedelta = timedelta(),
        charge: float | None = None,
    ) -> None:
        """Save an ended run. `charge` replaces what its admission reserved, if the cost is known."""
        result = record.result

        def work(connection: sa.Connection) -> None:
            limits.settle(connection, result, charge)
            row = {
                "status": result.status,
                "result": result.model_dump_json(),
                "evidence": zlib.compress(record.evidence.model_dump_json().encode(), 1),
                "cache_key": cache_key,
                "cache_until": (result.created_at + cache_for).timestamp() if cache_key else None,
            }
            # A cancelled run stays cancelled, though its own last word adds what it had spent and read.
            replaceable = {*UNFINISHED, *({"cancelled"} & {result.status})}
            saved = connection.execute(
                runs.update().where(runs.c.id == result.id, runs.c.status.in_(replaceable)).values(row)
            )
            if not saved.rowcount:
                # A run that went through the queue and has no row was deleted meanwhile.
                if limits.was_admitted(connection, result.id):
                    return
                first = {"id": result.id, "owner": owner, "created_at": result.created_at.timestamp()}
                connection.execute(runs.insert().values(first | row))
            index_terms(connection, result)

        await self.database.write(work)

    async def get(self, run_id: str, owner: str | None) -> Result | None:
        query = sa.select(runs.c.result).where(_owned(run_id, owner))
        stored = await self.database.read(lambda connection: connection.scalar(query))
        return Result.model_validate_json(stored) if stored else None

    async def record(self, run_id: str, owner: str | None) -> Record | None:
        return await self._record(_owned(run_id, owner))

    async def cached(self, cache_key: str, max_age_seconds: float | None) -> Record | None:
        now = time.time()
        fresh = (
            runs.c.cache_until > now if max_age_seconds is None else runs.c.created_at > now - max_age_seconds
        )
        return await self._record(sa.and_(runs.c.cache_key == cache_key, fresh))

    async def ids_starting(self, prefix: str) -> list[str]:
        query = sa.select(runs.c.id).where(runs.c.id.startswith(prefix, autoescape=True)).limit(2)
        return await self.database.read(lambda connection: list(connection.scalars(query)))

    async def search(self, text: str, owner: str | None, *, limit: int = 20, offset: int = 0) -> list[Result]:
        """Runs that hold every word of the text, newest first."""
        query = sa.select(runs.c.result).order_by(runs.c.created_at.desc()).limit(limit).offset(offset)
        if owner is not None:
            query = query.where(runs.c.owner == owner)
        if text.strip():
            wanted = sorted({term[:_MAX_TERM_CHARS] for term in terms(text) or map(stem, words(text))})
            wanted = wanted[:_MAX_QUERY_TERMS]
            holders = (
                sa.select(run_terms.c.run_id).where(run_terms.c.term.in_(wanted)).group_by(run_terms.c.run_id)
            )
            query = query.where(runs.c.id.in_(holders.having(sa.func.count() == len(wanted))))
        return await self.database.read(
            lambda c: [Result.model_validate_json(row) for row in c.scalars(query)]
        )

    async def delete(self, run_id: str, owner: str | None) -> bool:
        return await self.database.write(
            lambda c: bool(c.execute(runs.delete().where(_owned(run_id, owner))).rowcount)
        )

    async def add_progress(self, so_far: Result, first_number: int, notes: Sequence[Progress]) -> None:
        """Notes are numbered by the run, so a replay after a crash writes none of them twice."""

        def work(connection: sa.Connection) -> None:
            if _replace_unfinished(connection, so_far) and notes:
                rows = [
                    {"run_id": so_far.id, "number": number, "event": note.model_dump_json()}
                    for number, note in enumerate(notes, first_number)
                ]
                connection.execute(upsert(connection, run_events).on_conflict_do_nothing(), rows)

        await self.database.write(work)

    async def progress(
        self, run_id: str, owner: str | None, after: int
    ) -> tuple[Result | None, list[Progress]]:
        """The result so far, and the notes after that number."""

        def work(connection: sa.Connection) -> tuple[Result | None, list[Progress]]:
            # The result first: if it has ended, every note is already there.
            stored = connection.scalar(sa.select(runs.c.result).where(_owned(run_id, owner)))
            if stored is None:
                return None, []
            later = sa.select(run_events.c.event).where(
                run_events.c.run_id == run_id, run_events.c.number > after
            )
            notes = connection.scalars(later.order_by(run_events.c.number))
            return Result.model_validate_json(stored), [Progress.model_validate_json(note) for note in notes]

        return await self.database.read(work)

    async def end_early(self, result: Result) -> bool:
        """Give an unfinished run its ending from outside. False if it had ended already."""

        def work(connection: sa.Connection) -> bool:
            was = connection.scalar(sa.select(runs.c.status).where(runs.c.id == result.id))
            if not _replace_unfinished(connection, result):
                return False
            if was == "queued":
                limits.settle(connection, result, 0.0)
            index_terms(connection, result)
            return True

        return await self.database.write(work)

    async def unfinished(self, older_than_seconds: float) -> list[Result]:
        query = sa.select(runs.c.result).where(
            runs.c.status.in_(UNFINISHED), runs.c.created_at < time.time() - older_than_seconds
        )
        return await self.database.read(
            lambda c: [Result.model_validate_json(row) for row in c.scalars(query)]
        )

    async def _record(self, where: Any) -> Record | None:
        query = (
            sa.select(runs.c.result, runs.c.evidence).where(where).order_by(runs.c.created_at.desc()).limit(1)
        )

        def work(connection: sa.Connection) -> Record | None:
            row = connection.execute(query).first()
            if row is None:
                return None
            evidence = (
                Evidence.model_validate_json(zlib.decompress(row.evidence)) if row.evidence else Evidence()
            )
            return Record(result=Result.model_validate_json(row.result), evidence=evidence)

        return await self.database.read(work)


def index_terms(connection: sa.Connection, result: Result) -> None:
    titles = [document.title for document in result.documents if document.state == "cited"]
    texts = (result.question, result.report, result.research_report, result.hindi_article, *titles)
    found = {stem(word)[:_MAX_TERM_CHARS] for word in words(" ".join(filter(None, texts)))}
    if found:
        rows = [{"run_id": result.id, "term": term} for term in sorted(found)]
        connection.execute(upsert(connection, run_terms).on_conflict_do_nothing(), rows)


def _replace_unfinished(connection: sa.Connection, result: Result) -> bool:
    change = runs.update().where(runs.c.id == result.id, runs.c.status.in_(UNFINISHED))
    return bool(
        connection.execute(change.values(status=result.status, result=result.model_dump_json())).rowcount
    )


def _owned(run_id: str, owner: str | None) -> sa.ColumnElement[bool]:
    return runs.c.id == run_id if owner is None else sa.and_(runs.c.id == run_id, runs.c.owner == owner)
