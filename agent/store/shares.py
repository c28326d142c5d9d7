"""Pages that anyone with their token may read. Each goes when its run goes."""

import secrets
from dataclasses import dataclass

import sqlalchemy as sa

from agent.store.database import Database, upsert
from agent.store.runs import owned
from agent.store.schema import runs, shares

_TOKEN_BYTES = 24


@dataclass(frozen=True)
class ShareStore:
    database: Database

    async def share(self, run_id: str, owner: str, page: str) -> str | None:
        """The token, which a run keeps until it is revoked. None if there is no such run."""

        def work(connection: sa.Connection) -> str | None:
            if not connection.scalar(sa.select(runs.c.id).where(owned(run_id, owner)).with_for_update()):
                return None
            row = {"run_id": run_id, "token": secrets.token_urlsafe(_TOKEN_BYTES), "page": page}
            first = upsert(connection, shares).values(row)
            either = first.on_conflict_do_update(index_elements=["run_id"], set_={"page": page})
            return str(connection.scalar(either.returning(shares.c.token)))

        return await self.database.write(work)

    async def token(self, run_id: str, owner: str) -> str | None:
        query = sa.select(shares.c.token).join(runs).where(owned(run_id, owner))
        return await self.database.read(lambda connection: connection.scalars(query).first())

    async def revoke(self, run_id: str, owner: str) -> None:
        theirs = shares.c.run_id.in_(sa.select(runs.c.id).where(owned(run_id, owner)))
        await self.database.write(lambda connection: connection.execute(shares.delete().where(theirs)))

    async def page(self, token: str) -> str | None:
        query = sa.select(shares.c.page).where(shares.c.token == token)
        return await self.database.read(lambda connection: connection.scalars(query).first())
