"""The routes for runs that are submitted now and collected later."""

from collections.abc import AsyncIterator
from datetime import datetime
from typing import Annotated, TypeVar
from uuid import UUID

from fastapi import APIRouter, Depends, Header, Query, Response
from pydantic import BaseModel
from sse_starlette import EventSourceResponse

from agent.events import Finished
from agent.export.formats import FORMATS
from agent.frontends.api.bodies import RunBody
from agent.frontends.api.errors import Problem
from agent.frontends.api.keys import KeyHolder, ServerRuns
from agent.frontends.download import download_reply
from agent.job import Job
from agent.result import UNFINISHED, ModeName, Result, Status, Usage
from agent.runs.admission import Refused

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


_RunId = Annotated[str, Depends(_run_id)]


@router.post("/api/runs", status_code=202)
async def submit_run(
    body: RunBody,
    runs: ServerRuns,
    caller: KeyHolder,
    idempotency_key: Annotated[str | None, Header(max_length=255)] = None,
) -> Submitted:
    """Queue a run in any mode. The same Idempotency-Key gives the same run."""
    return Submitted(id=await runs.submit(Job(request=body.request()), caller, idempotency_key))


@router.get("/api/runs")
async def search_runs(
    runs: ServerRuns,
    caller: KeyHolder,
    q: Annotated[str, Query(max_length=500)] = "",
    limit: Annotated[int, Query(ge=1, le=100)] = 20,
    offset: Annotated[int, Query(ge=0, le=1_000_000)] = 0,
) -> RunList:
    """This key's runs that hold every word of `q`, newest first."""
    found = await runs.services.store.search(q, caller.owner, limit=limit, offset=offset)
    return RunList(runs=[RunSummary.model_validate(result, from_attributes=True) for result in found])


@router.get("/api/runs/{run_id}")
async def show_run(known_id: _RunId, runs: ServerRuns, caller: KeyHolder) -> Result:
    """The result so far."""
    return _found(await runs.get(known_id, caller.owner))


@router.delete("/api/runs/{run_id}", status_code=204)
async def delete_run(known_id: _RunId, runs: ServerRuns, caller: KeyHolder) -> None:
    """Stop the run if need be, and remove it with its evidence."""
    _found(await runs.delete(known_id, caller.owner))


@router.post("/api/runs/{run_id}/cancel")
async def cancel_run(known_id: _RunId, runs: ServerRuns, caller: KeyHolder) -> Result:
    """Stop the run. One that has ended is left as it is."""
    return _found(await runs.cancel(known_id, caller.owner))


@router.get(
    "/api/runs/{run_id}/events",
    response_class=Response,
    responses={200: {"content": {"text/event-stream": {}}}},
)
async def run_events(
    known_id: _RunId,
    runs: ServerRuns,
    caller: KeyHolder,
    last_event_id: Annotated[int, Header(ge=0, le=1_000_000)] = 0,
) -> Response:
    """Server-Sent Events: `progress` notes, then one `result`."""
    _found(await runs.get(known_id, caller.owner))

    async def stream() -> AsyncIterator[dict[str, str]]:
        async for number, event in runs.events(known_id, caller.owner, last_event_id):
            payload = event.result if isinstance(event, Finished) else event
            yield {"id": str(number), "event": event.type, "data": payload.model_dump_json()}

    return EventSourceResponse(stream(), sep="\n", send_timeout=60)


@router.get(
    "/api/runs/{run_id}/export",
    response_class=Response,
    responses={200: {"content": {kind.media_type: {} for kind in FORMATS.values()}}},
)
async def export_run(
    known_id: _RunId,
    runs: ServerRuns,
    caller: KeyHolder,
    format: Annotated[str, Query(json_schema_extra={"enum": list(FORMATS)})] = "md",
) -> Response:
    """The run as a file. `json` is the bundle, which `groundwire verify` checks offline."""
    record, format = _found(await runs.record(known_id, caller.owner)), format.lower()
    if format not in FORMATS:
        raise Refused(422, f"format must be one of {', '.join(FORMATS)}.")
    if record.result.status in UNFINISHED:
        raise Refused(409, "The run has not ended yet.")
    return await download_reply(record, format)


def _found(value: _T | None) -> _T:
    if not value:
        raise Refused(404, _NO_SUCH_RUN)
    return value
