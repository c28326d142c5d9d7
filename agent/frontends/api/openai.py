"""OpenAI's chat completions and models, so that a chat front end can use the modes as models."""

import json
from collections.abc import AsyncIterator
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Path, Request, Response
from pydantic import BaseModel
from sse_starlette import EventSourceResponse
from starlette.background import BackgroundTask

from agent.effects import compute
from agent.events import Finished
from agent.frontends.api.connection import answer_while_connected
from agent.frontends.api.errors import as_refusal, openai_problem, why_not
from agent.frontends.api.keys import KeyHolder, ServerRuns
from agent.frontends.api.openai_reply import ChatCompletion, completion_id, completion_of
from agent.frontends.api.openai_request import ChatBody, mode_named
from agent.job import Job
from agent.modes import MODES
from agent.plaintext import escape_markdown
from agent.result import USEFUL, ModeName, Result
from agent.runs.admission import Refused
from agent.runs.service import Runs

_KEEP_ALIVE_SECONDS = 2

router = APIRouter(tags=["OpenAI"], prefix="/api/v1")


class Model(BaseModel):
    id: ModeName
    object: Literal["model"] = "model"
    created: int = 0
    owned_by: str = "groundwire"


class ModelList(BaseModel):
    object: Literal["list"] = "list"
    data: list[Model]


@router.post(
    "/chat/completions",
    response_model=ChatCompletion,
    responses={200: {"content": {"text/event-stream": {}}}},
)
async def chat_completion(
    body: ChatBody, connection: Request, runs: ServerRuns, caller: KeyHolder
) -> ChatCompletion | Response:
    """Research the last message. A stream carries progress as `reasoning_content`, then the checked text."""
    request, history = body.request(), body.history()
    if not body.stream:
        job = runs.job_to_wait_for(request).model_copy(update={"history": history})
        return await _completion(await answer_while_connected(connection, runs, job, caller))
    job = Job(request=request, history=history)
    # Before the stream opens, so that a refusal still has its status.
    await runs.submit(job, caller)
    return EventSourceResponse(
        _stream(runs, job, caller.owner, with_usage=body.stream_options.include_usage),
        sep="\n",
        ping=_KEEP_ALIVE_SECONDS,
        send_timeout=60,
        # Also run after a hang-up. A run that has ended is left as it is.
        background=BackgroundTask(runs.cancel, job.id, caller.owner),
    )


@router.get("/models")
async def list_models() -> ModelList:
    """The modes."""
    return ModelList(data=[Model(id=name) for name in MODES])


@router.get("/models/{model}")
async def show_model(model: Annotated[str, Path(examples=["quick"])]) -> Model:
    """One mode."""
    return Model(id=mode_named(model))


async def _completion(result: Result) -> ChatCompletion:
    if result.status not in USEFUL:
        raise Refused(502, why_not(result))
    return await compute(completion_of, result)


async def _stream(runs: Runs, job: Job, owner: str, *, with_usage: bool) -> AsyncIterator[str]:
    head = {
        "id": completion_id(job.id),
        "object": "chat.completion.chunk",
        "created": int(job.created_at.timestamp()),
        "model": job.request.mode,
    }

    def chunk(finish_reason: str | None = None, **delta: Any) -> str:
        return json.dumps({**head, "choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]})

    yield chunk(role="assistant", content="")
    try:
        async for _, event in runs.events(job.id, owner):
            if isinstance(event, Finished):
                completion = await _completion(event.result)
                break
            yield chunk(reasoning_content=f"{escape_markdown(event.text)}\n\n")
        else:
            raise Refused(404, "The run was deleted before it finished.")
    except Exception as error:
        # The status has been sent. Clients raise an event of this shape.
        yield openai_problem(as_refusal(error)).model_dump_json()
    else:
        choice = completion.choices[0]
        yield chunk(**choice.message.model_dump(include={"content", "annotations"}))
        yield chunk(choice.finish_reason)
        if with_usage:
            yield json.dumps({**head, "choices": [], "usage": completion.usage.model_dump()})
    yield "[DONE]"
