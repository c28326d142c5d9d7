"""The user's own files, kept with their run where their text is not enough: PDFs, and a Word draft."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import sqlalchemy as sa

from agent.schema.evidence import ORIGINAL_URL
from agent.schema.job import Job
from agent.store.database import Database, upsert
from agent.store.runs import owned
from agent.store.schema import runs, uploads

# Past these, the oldest files go. Their runs stay, with the files' text.
OWNER_BYTES = 200_000_000
ALL_BYTES = 2_000_000_000


class Upload(NamedTuple):
    # The document's, or ORIGINAL_URL for the draft or article.
    url: str
    name: str
    content: bytes

    @property
    def is_worth_keeping(self) -> bool:
        if self.url == ORIGINAL_URL:
            return self.content.startswith(b"PK") and b"word/" in self.content
        return b"%PDF-" in self.content[:1024]


@dataclass(frozen=True)
class UploadStore:
    database: Database

    async def keep(self, job: Job, files: Sequence[Upload]) -> None:
        """After the run has its row. A follow-up also gets the sources of the run that it follows."""
        for file in files:
            if file.is_worth_keeping and (file.url != ORIGINAL_URL or job.request.mode == "check"):
                await self.database.write(partial(_keep, job=job, file=file))
        if job.follows:
            await self.database.write(partial(_carry, job=job))

    async def name(self, run_id: str, owner: str | None, url: str) -> str | None:
        query = sa.select(uploads.c.name).join(runs).where(owned(run_id, owner), uploads.c.url == url)
        return await self.database.read(lambda connection: connection.scalars(query).first())

    async def get(self, run_id: str, owner: str | None, url: str) -> Upload | None:
        holder = sa.select(uploads.c.kept_with).join(runs).where(owned(run_id, owner), uploads.c.url == url)

        def work(connection: sa.Connection) -> Upload | None:
            held = (uploads.c.run_id == connection.scalar(holder), uploads.c.url == url)
            row = connection.execute(sa.select(uploads.c.name, uploads.c.content).where(*held)).first()
            return Upload(url, row.name, row.content) if row else None

        return await self.database.read(work)


def _keep(connection: sa.Connection, job: Job, file: Upload) -> None:
    row = {"run_id": job.id, "kept_with": job.id, "size": len(file.content), **file._asdict()}
    connection.execute(upsert(connection, uploads).values(row).on_conflict_do_nothing())
    held = sa.select(runs.c.owner, uploads.c.run_id, uploads.c.url, uploads.c.size).join(uploads)
    theirs, total = Counter[str](), 0
    for owner, run_id, url, size in connection.execute(held.order_by(runs.c.created_at.desc())).all():
        if theirs[owner] + size > OWNER_BYTES or total + size > ALL_BYTES:
            connection.execute(uploads.delete().where(uploads.c.kept_with == run_id, uploads.c.url == url))
        else:
            theirs[owner] += size
            total += size


def _carry(connection: sa.Connection, job: Job) -> None:
    replaced = [ORIGINAL_URL, *(document.url for document in job.documents)]
    earlier = sa.select(uploads.c.url, uploads.c.name, uploads.c.kept_with).join(runs)
    earlier = earlier.where(owned(job.follows or "", job.owner), uploads.c.url.not_in(replaced))
    if rows := [{"run_id": job.id, "size": 0, **row} for row in connection.execute(earlier).mappings()]:
        connection.execute(upsert(connection, uploads).on_conflict_do_nothing(), rows)
