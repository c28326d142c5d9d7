"""An editor's work on a run. The run's own row never changes, and is what the cache serves."""

from dataclasses import dataclass

import sqlalchemy as sa

from agent.schema.evidence import Evidence
from agent.schema.result import Result
from agent.store.database import Database, upsert
from agent.store.runs import WITH_REVIEWS, Record, index_terms, owned, packed, record_of, stored_result
from agent.store.schema import reviews, runs


@dataclass(frozen=True)
class Reviewed:
    # As the run left it, and as it stands now.
    original: Result
    record: Record
    # JSON, which agent.review reads and writes.
    history: str = "{}"


@dataclass(frozen=True)
class ReviewStore:
    database: Database

    async def get(self, run_id: str, owner: str | None) -> Reviewed | None:
        evidence = sa.func.coalesce(reviews.c.evidence, runs.c.evidence)
        query = sa.select(runs.c.result, reviews.c.result, evidence, reviews.c.history)

        def work(connection: sa.Connection) -> Reviewed | None:
            row = connection.execute(query.select_from(WITH_REVIEWS).where(owned(run_id, owner))).first()
            if row is None:
                return None
            original, now, evidence, history = row
            return Reviewed(stored_result(original), record_of(now or original, evidence), history or "{}")

        return await self.database.read(work)

    async def save(self, result: Result, evidence: Evidence | None, history: str) -> bool:
        """False unless it follows the stored version. Evidence of None is left as it is."""

        def work(connection: sa.Connection) -> bool:
            run = sa.select(runs.c.id).where(runs.c.id == result.id).with_for_update()
            if not connection.scalar(run):
                return False
            first = {"run_id": result.id, "version": 0, "result": "", "history": ""}
            if result.version == 1:
                connection.execute(upsert(connection, reviews).values(first).on_conflict_do_nothing())
            row = {"version": result.version, "result": result.model_dump_json(), "history": history}
            change = reviews.update().where(
                reviews.c.run_id == result.id, reviews.c.version == result.version - 1
            )
            row |= {"evidence": packed(evidence)} if evidence else {}
            if saved := bool(connection.execute(change.values(row)).rowcount):
                index_terms(connection, result)
            return saved

        return await self.database.write(work)
