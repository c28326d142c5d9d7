"""Runs with their claims, evidence and cost. An owner of None is the operator, who reaches them all."""

import time
import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import sqlalchemy as sa

from agent.llm.transcript import Transcript
from agent.schema.events import NOTE, Note
from agent.schema.evidence import Evidence
from agent.schema.result import UNFINISHED, Result
from agent.store import limits
from agent.store.database import Damaged, Database, upsert
from agent.store.earlier_results import read_result
from agent.store.schema import reviews, run_events, run_terms, runs
from tools.text.words import stem, terms, words
from tools.types import Value

_MAX_TERM_CHARS = 60
_MAX_QUERY_TERMS = 30

WITH_REVIEWS = runs.outerjoin(reviews)
_AS_REVIEWED = sa.select(sa.func.coalesce(reviews.c.result, runs.c.result)).select_from(WITH_REVIEWS)
# Built once, since it runs many times in every run and building it costs more than running it.
_CHANGE_UNFINISHED = runs.update().where(
    runs.c.id == sa.bindparam("run_id"), sa.or_(*(runs.c.status == each for each in sorted(UNFINISHED)))
)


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
        transcript: str | None = None,
        notes: Sequence[Note] = (),
    ) -> None:
        """Save an ended run. `charge` replaces what its admission reserved, if the cost is known."""
        result = record.result

        def work(connection: sa.Connection) -> None:
            limits.settle(connection, result, charge)
            row = {
                "status": result.status,
                "result": result.model_dump_json(),
                "evidence": packed(record.evidence),
                "transcript": zlib.compress(transcript.encode(), 1) if transcript else None,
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
            _add_notes(connection, result.id, 1, notes)
            index_terms(connection, result)

        await self.database.write(work)

    async def get(self, run_id: str, owner: str | None) -> Result | None:
        query = _AS_REVIEWED.where(owned(run_id, owner))
        return await self.database.read(lambda c: next(map(stored_result, c.scalars(query)), None))

    async def record(self, run_id: str, owner: str | None) -> Record | None:
        evidence = sa.func.coalesce(reviews.c.evidence, runs.c.evidence)
        return await self._record(_AS_REVIEWED.add_columns(evidence).where(owned(run_id, owner)))

    async def transcript(self, run_id: str, owner: str | None) -> Transcript | None:
        """Empty for a run that called no model, has not ended, or is older than transcripts."""
        query = sa.select(runs.c.transcript).where(owned(run_id, owner))

        def work(connection: sa.Connection) -> Transcript | None:
            if (row := connection.execute(query).first()) is None:
                return None
            with _reading("transcript"):
                return Transcript.model_validate_json(
                    zlib.decompress(row.transcript) if row.transcript else "{}"
                )

        return await self.database.read(work)

    async def cached(self, cache_keys: Collection[str], max_age_seconds: float | None) -> Record | None:
        now = time.time()
        fresh = (
            runs.c.cache_until > now if max_age_seconds is None else runs.c.created_at > now - max_age_seconds
        )
        # As the run left it: nobody is served another's decisions.
        query = sa.select(runs.c.result, runs.c.evidence).where(runs.c.cache_key.in_(cache_keys), fresh)
        with suppress(Damaged):
            return await self._record(query.order_by(runs.c.created_at.desc()).limit(1))
        return None

    async def ids_starting(self, prefix: str) -> list[str]:
        query = sa.select(runs.c.id).where(runs.c.id.startswith(prefix, autoescape=True)).limit(2)
        return await self.database.read(lambda connection: list(connection.scalars(query)))

    async def search(self, text: str, owner: str | None, *, limit: int = 20, offset: int = 0) -> list[Result]:
        """Runs that hold every word of the text, newest first."""
        query = _AS_REVIEWED.order_by(runs.c.created_at.desc()).limit(limit).offset(offset)
        if owner is not None:
            query = query.where(runs.c.owner == owner)
        if text.strip():
            wanted = sorted({term[:_MAX_TERM_CHARS] for term in terms(text) or map(stem, words(text))})
            wanted = wanted[:_MAX_QUERY_TERMS]
            holders = (
                sa.select(run_terms.c.run_id).where(run_terms.c.term.in_(wanted)).group_by(run_terms.c.run_id)
            )
            query = query.where(runs.c.id.in_(holders.having(sa.func.count() == len(wanted))))
        return await self.database.read(lambda c: _readable(c.scalars(query)))

    async def delete(self, run_id: str, owner: str | None) -> bool:
        return await self.database.write(
            lambda c: bool(c.execute(runs.delete().where(owned(run_id, owner))).rowcount)
        )

    async def add_progress(self, so_far: Result, first_number: int, notes: Sequence[Note]) -> None:
        """Notes are numbered by the run, so a replay after a crash writes none of them twice."""

        def work(connection: sa.Connection) -> None:
            if _replace_unfinished(connection, so_far):
                _add_notes(connection, so_far.id, first_number, notes)

        await self.database.write(work)

    async def progress(self, run_id: str, owner: str | None, after: int) -> tuple[Result | None, list[Note]]:
        """The result so far, and the notes after that number."""

        def work(connection: sa.Connection) -> tuple[Result | None, list[Note]]:
            # The result first: if it has ended, every note is already there.
            stored = connection.scalar(_AS_REVIEWED.where(owned(run_id, owner)))
            if stored is None:
                return None, []
            later = sa.select(run_events.c.event).where(
                run_events.c.run_id == run_id, run_events.c.number > after
            )
            notes = connection.scalars(later.order_by(run_events.c.number))
            return stored_result(stored), [NOTE.validate_json(note) for note in notes]

        return await self.database.read(work)

    async def end_early(self, result: Result, charge: float | None = None) -> bool:
        """Give an unfinished run its ending from outside. False if it had ended already.

        `charge` replaces what its admission reserved, if it is known or the run never started.
        """

        def work(connection: sa.Connection) -> bool:
            was = connection.scalar(sa.select(runs.c.status).where(runs.c.id == result.id))
            if not _replace_unfinished(connection, result):
                return False
            limits.settle(connection, result, 0.0 if charge is None and was == "queued" else charge)
            index_terms(connection, result)
            return True

        return await self.database.write(work)

    async def unfinished_among(self, run_ids: Collection[str]) -> set[str]:
        query = sa.select(runs.c.id).where(runs.c.id.in_(run_ids), runs.c.status.in_(UNFINISHED))
        return await self.database.read(lambda connection: set(connection.scalars(query)))

    async def unfinished(self, older_than_seconds: float) -> list[Result]:
        query = sa.select(runs.c.result).where(
            runs.c.status.in_(UNFINISHED), runs.c.created_at < time.time() - older_than_seconds
        )
        return await self.database.read(lambda c: _readable(c.scalars(query)))

    async def _record(self, query: Any) -> Record | None:
        return await self.database.read(lambda c: next((record_of(*row) for row in c.execute(query)), None))


def packed(evidence: Evidence) -> bytes:
    return zlib.compress(evidence.model_dump_json().encode(), 1)


def record_of(result: str, evidence: bytes | None) -> Record:
    with _reading("evidence"):
        held = Evidence.model_validate_json(zlib.decompress(evidence) if evidence else "{}")
    return Record(result=stored_result(result), evidence=held)


def index_terms(connection: sa.Connection, result: Result) -> None:
    titles = [document.title for document in result.documents if document.state == "cited"]
    texts = (result.question, result.report, result.research_report, result.hindi_article, *titles)
    found = {stem(word)[:_MAX_TERM_CHARS] for word in words(" ".join(filter(None, texts)))}
    if found:
        rows = [{"run_id": result.id, "term": term} for term in sorted(found)]
        connection.execute(upsert(connection, run_terms).on_conflict_do_nothing(), rows)


@contextmanager
def _reading(what: str) -> Iterator[None]:
    try:
        yield
    except (zlib.error, ValueError, LookupError, TypeError):
        raise Damaged(f"This run's stored {what} is damaged. Ask again to research it afresh.") from None


def stored_result(stored: str) -> Result:
    with _reading("result"):
        return read_result(stored)


def _readable(stored: Iterable[str]) -> list[Result]:
    """One damaged result must not hide the rest."""
    results = []
    for each in stored:
        with suppress(Damaged):
            results.append(stored_result(each))
    return results


def _add_notes(connection: sa.Connection, run_id: str, first_number: int, notes: Sequence[Note]) -> None:
    rows = [
        {"run_id": run_id, "number": number, "event": note.model_dump_json()}
        for number, note in enumerate(notes, first_number)
    ]
    if rows:
        connection.execute(upsert(connection, run_events).on_conflict_do_nothing(), rows)


def _replace_unfinished(connection: sa.Connection, result: Result) -> bool:
    values = {"run_id": result.id, "status": result.status, "result": result.model_dump_json()}
    return bool(connection.execute(_CHANGE_UNFINISHED, values).rowcount)


def owned(run_id: str, owner: str | None) -> sa.ColumnElement[bool]:
    return runs.c.id == run_id if owner is None else sa.and_(runs.c.id == run_id, runs.c.owner == owner)
