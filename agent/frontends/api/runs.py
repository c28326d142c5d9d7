"""The routes for runs that are submitted now and collected later."""

from collections.abc import AsyncIterator
from contextlib import suppress
from datetime import datetime
from typing import Annotated, TypeVar
from uuid import UUID

from fastapi import APIRouter, Depends, Header, Query, Response
from pydantic import BaseModel, BeforeValidator
from sse_starlette import EventSourceResponse

from agent.export.formats import FORMATS
from agent.export.views import View
from agent.frontends.api.bodies import RunBody
from agent.frontends.api.connection import PARTING_SECONDS
from agent.frontends.api.errors import Problem
from agent.frontends.api.keys import KeyHolder, ServerRuns
from agent.frontends.download import file_reply
from agent.jobs.admission import Caller, Refused
from agent.jobs.service import Runs
from agent.llm.transcript import Transcript
from agent.review.service import Reviews
from agent.schema.events import Finished
from agent.schema.job import Job
from agent.schema.result import ModeName, Result, Status, Usage
from agent.store.database import StorageError

_T = TypeVar("_T")
_NO_SUCH_RUN = "There is no such run."

router = APIRouter(tags=["Runs"], responses={404: {"model": Problem}, 409: {"model": Problem}})


class Submitted(BaseModel):
    id: str


class RunSummary(BaseModel):
    id: str
    mode: ModeName
    question: str
    title: str | None
    status: Status
    created_at: datetime
    usage: Usage


class RunList(BaseModel):
    runs: list[RunSummary]


async def _run_id(run_id: str) -> str:
    try:
        return str(UUID(run_id))
    except ValueError:
        raise Refused(404, _NO_SUCH_RUN) from None


RunId = Annotated[str, Depends(_run_id)]


async def followed(run_id: str | None, runs: Runs, caller: Caller) -> str | None:
    if run_id and await runs.get(run_id, caller.owner) is None:
        raise Refused(404, "There is no run with the id in `follows`.")
    return run_id or None


@router.post("/api/runs", status_code=202)
async def submit_run(
    body: RunBody,
    runs: ServerRuns,
    caller: KeyHolder,
    idempotency_key: Annotated[str | None, Header(max_length=255)] = None,
) -> Submitted:
    """Queue a run in any mode. The same Idempotency-Key gives the same run."""
    job = Job(request=body.request(), follows=await followed(body.follows, runs, caller))
    return Submitted(id=await runs.submit(job, caller, idempotency_key))


@router.get("/api/runs")
async def search_runs(
    runs: ServerRuns,
    caller: KeyHolder,
    q: Annotated[str, Query(max_length=500)] = "",
    limit: Annotated[int, Query(ge=1, le=100)] = 20,
    offset: Annotated[int, Query(ge=0, le=1_000_000)] = 0,
) -> RunList:
    """This key's runs that hold every word of `q`, newest first."""
    held = await runs.services.store.search(q, caller.owner, limit=limit, offset=offset)
    return RunList(runs=[RunSummary.model_validate(result, from_attributes=True) for result in held])


@router.get("/api/runs/{run_id}")
async def show_run(known_id: RunId, runs: ServerRuns, caller: KeyHolder) -> Result:
    """The result so far."""
    return found(await runs.get(known_id, caller.owner))


@router.get("/api/runs/{run_id}/transcript")
async def run_transcript(known_id: RunId, runs: ServerRuns, caller: KeyHolder) -> Transcript:
    """An ended run's model requests and replies, for debugging. The prompts change between releases."""
    return found(await runs.services.store.transcript(known_id, caller.owner))


@router.delete("/api/runs/{run_id}", status_code=204)
async def delete_run(known_id: RunId, runs: ServerRuns, caller: KeyHolder) -> None:
    """Stop the run if need be, and remove it with its evidence."""
    found(await runs.delete(known_id, caller.owner))


@router.post("/api/runs/{run_id}/cancel")
async def cancel_run(known_id: RunId, runs: ServerRuns, caller: KeyHolder) -> Result:
    """Stop the run. One that has ended is left as it is."""
    return found(await runs.cancel(known_id, caller.owner))


@router.get(
    "/api/runs/{run_id}/events",
    response_class=Response,
    responses={200: {"content": {"text/event-stream": {}}}},
)
async def run_events(
    known_id: RunId,
    runs: ServerRuns,
    caller: KeyHolder,
    last_event_id: Annotated[int, Header(ge=0, le=1_000_000)] = 0,
    text: Annotated[
        bool, Query(description="Also send the answer's paragraphs as they are written.")
    ] = False,
) -> Response:
    """Server-Sent Events: `progress` notes, then one `result`.

    With `text`, each paragraph comes as `text` and then as `settled`, unless it is `withdrawn`. The events
    are numbered differently then, so resume with the same `text`.
    """
    found(await runs.get(known_id, caller.owner))
    events = runs.events_with_text if text else runs.events

    async def stream() -> AsyncIterator[dict[str, str]]:
        # A stream that ends with no result is resumed by its client, from the last event's id.
        with suppress(Refused, StorageError):
            async for number, event in events(known_id, caller.owner, last_event_id):
                payload = event.result if isinstance(event, Finished) else event
                yield {"id": str(number), "event": event.type, "data": payload.model_dump_json()}

    return EventSourceResponse(stream(), sep="\n", send_timeout=60, shutdown_grace_period=PARTING_SECONDS)


@router.get(
    "/api/runs/{run_id}/export",
    response_class=Response,
    responses={200: {"content": {kind.media_type: {} for kind in FORMATS.values()}}},
)
async def export_run(
    known_id: RunId,
    runs: ServerRuns,
    caller: KeyHolder,
    format: Annotated[str, Query(json_schema_extra={"enum": list(FORMATS)})] = "md",
    view: Annotated[View, BeforeValidator(str.lower)] = "checked",
    links: Annotated[
        bool, Query(description="Keep, in clean copy, the links that the checker added.")
    ] = False,
) -> Response:
    """The run as a file. `json` is the bundle, which `groundwire verify` checks offline.

    Clean copy with flags still open has a `Groundwire-Warning` header.
    """
    return file_reply(await Reviews(runs).download(known_id, caller.owner, format.lower(), view, links))


def found(value: _T | None) -> _T:
    if not value:
        raise Refused(404, _NO_SUCH_RUN)
    return value
