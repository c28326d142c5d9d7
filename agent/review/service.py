"""What the chat and the routes may do with an ended run."""

import asyncio
from dataclasses import dataclass

from agent.export.shared import shared_page
from agent.export.views import View
from agent.jobs.admission import Caller, Refused, stopping
from agent.jobs.service import Runs
from agent.offload import WorkerLost, isolated
from agent.review import deciding
from agent.review.decisions import Asked
from agent.review.exporting import Exported, drawn, exported
from agent.review.pictures import Picture, page_picture
from agent.schema.evidence import ORIGINAL_URL
from agent.schema.result import UNFINISHED, Result
from agent.store.database import Database
from agent.store.reviews import Reviewed, ReviewStore
from agent.store.shares import ShareStore
from agent.store.uploads import Upload, UploadStore
from tools.types import OWN_DOCUMENT_SCHEME, Failure

SHARED_PREFIX = "/shared/"

_NO_SUCH_RUN = "There is no such run."
_PICTURE_SECONDS = 20
_PASSAGE_CHARS = 5_000

# Runs with a decision under way in this process. A second would be paid for, and then lose to the first.
_deciding: set[str] = set()


@dataclass(frozen=True)
class Reviews:
    """Every method reaches only its owner's runs. Refusals are raised as Refused."""

    runs: Runs

    async def decide(self, run_id: str, claim_id: str, asked: Asked, caller: Caller) -> Result:
        if self.runs.stopping.is_set():
            raise stopping()
        stored = await self._stored(run_id, caller.owner)
        if run_id in _deciding:
            raise Refused(
                409, "Another decision on this answer is being checked. Wait for it, then try again."
            )
        if len(_deciding) >= self.runs.services.settings.queue_size:
            raise Refused(503, "The server is busy. Try again in a minute.", 30)
        _deciding.add(run_id)
        try:
            return await deciding.decide(self.runs, stored, claim_id, asked, caller)
        finally:
            _deciding.discard(run_id)

    async def download(
        self, run_id: str, owner: str, format: str, view: View = "checked", links: bool = False
    ) -> Exported:
        unsaved = self.runs.unsaved(run_id, owner)
        stored = Reviewed(unsaved.result, unsaved) if unsaved else await self._stored(run_id, owner)
        return await exported(self._database, stored, format, view, links=links)

    async def own_file(self, run_id: str, owner: str) -> str | None:
        """The name of the Word draft that is kept with the run."""
        return await UploadStore(self._database).name(run_id, owner, ORIGINAL_URL)

    async def kept_draft(self, run_id: str, owner: str) -> Upload | None:
        return await UploadStore(self._database).get(run_id, owner, ORIGINAL_URL)

    async def share(self, run_id: str, owner: str) -> str:
        """The link's path. Sharing again keeps the link and renews its snapshot."""
        page = await drawn(shared_page, (await self._stored(run_id, owner)).record.result)
        if token := await ShareStore(self._database).share(run_id, owner, page):
            return SHARED_PREFIX + token
        raise Refused(404, _NO_SUCH_RUN)

    async def shared(self, run_id: str, owner: str) -> str | None:
        token = await ShareStore(self._database).token(run_id, owner)
        return SHARED_PREFIX + token if token else None

    async def unshare(self, run_id: str, owner: str) -> None:
        await ShareStore(self._database).revoke(run_id, owner)

    async def page_picture(
        self, run_id: str, owner: str, url: str, page: int, passage: str | None = None
    ) -> Picture:
        """An upload is kept with its run. A PDF from the web is fetched again, so it may have changed."""
        document = (await self._stored(run_id, owner)).record.evidence.page(url)
        if document is None or not 1 <= page <= len(document.page_starts):
            raise Refused(404, "That run has no such page of a PDF.")
        try:
            async with asyncio.timeout(2 * _PICTURE_SECONDS):
                data = await self._bytes_of(run_id, owner, document.url)
            words = (passage or "")[:_PASSAGE_CHARS]
            picture = await isolated(page_picture, data, page, words, seconds=_PICTURE_SECONDS)
        except (TimeoutError, WorkerLost, MemoryError):
            raise Refused(
                503, "That page could not be drawn in time. Its stored text is still there."
            ) from None
        if picture is None:
            raise Refused(404, "The file no longer has that page. Its stored text is still there.")
        return picture

    @property
    def _database(self) -> Database:
        return self.runs.services.database

    async def _bytes_of(self, run_id: str, owner: str, url: str) -> bytes:
        if url.startswith(OWN_DOCUMENT_SCHEME):
            if upload := await UploadStore(self._database).get(run_id, owner, url):
                return upload.content
            raise Refused(404, "That file is no longer kept. Its stored text is still there.")
        data = await self.runs.services.web.download(url)
        if isinstance(data, Failure):
            raise Refused(502, f"The PDF could not be fetched again. {data.message}")
        return data

    async def _stored(self, run_id: str, owner: str) -> Reviewed:
        if self.runs.unsaved(run_id, owner):
            raise Refused(503, "That run is not saved yet. Try again shortly.", 30)
        stored = await ReviewStore(self._database).get(run_id, owner)
        if stored is None:
            raise Refused(404, _NO_SUCH_RUN)
        if stored.original.status in UNFINISHED:
            raise Refused(409, "The run has not ended yet.")
        return stored
