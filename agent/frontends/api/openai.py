"""OpenAI's chat completions and models, so that a chat front end can use the modes as models."""

import json
from collections.abc import AsyncIterator
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Path, Request, Response
from pydantic import BaseModel
from sse_starlette import EventSourceResponse
from starlette.background import BackgroundTask

from agent.frontends.api.connection import PARTING_SECONDS, answer_while_connected
from agent.frontends.api.errors import as_refusal, openai_problem, why_not
from agent.frontends.api.keys import KeyHolder, ServerRuns
from agent.frontends.api.openai_paragraphs import SentParagraphs, continued, remainder
from agent.frontends.api.openai_reply import ChatCompletion, completion_id, completion_of
from agent.frontends.api.openai_request import ChatBody, StreamOptions, mode_named
from agent.frontends.download import drawn
from agent.jobs.admission import Refused
from agent.jobs.service import Runs
from agent.research.modes import MODES
from agent.schema.events import Finished, Progress
from agent.schema.job import Job
from agent.schema.result import USEFUL, ModeName, Result
from tools.text.plaintext import escape_markdown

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
        return await _completion(await answer_while_connected(connection, runs, job, caller), job)
    job = Job(request=request, history=history)
    # Before the stream opens, so that a refusal still has its status.
    await runs.submit(job, caller)
    return EventSourceResponse(
        _stream(runs, job, caller.owner, body.stream_options),
        sep="\n",
        ping=_KEEP_ALIVE_SECONDS,
        send_timeout=60,
        shutdown_grace_period=PARTING_SECONDS,
        # Also run after a hang-up. A run that has ended is left as it is.
        background=BackgroundTask(runs.abandon, job.id, caller.owner),
    )


@router.get("/models")
async def list_models() -> ModelList:
    """The modes."""
    return ModelList(data=[Model(id=name) for name in MODES])


@router.get("/models/{model}")
async def show_model(model: Annotated[str, Path(examples=["quick"])]) -> Model:
    """One mode."""
    return Model(id=mode_named(model))


async def _completion(result: Result, job: Job, content: str | None = None) -> ChatCompletion:
    if result.status not in USEFUL:
        raise Refused(502, why_not(result))
    return await drawn(completion_of, result, job.request.output_schema is not None, content)


async def _stream(runs: Runs, job: Job, owner: str, options: StreamOptions) -> AsyncIterator[str]:
    head = {
        "id": completion_id(job.id),
        "object": "chat.completion.chunk",
        "created": int(job.created_at.timestamp()),
        "model": job.request.mode,
    }

    def chunk(finish_reason: str | None = None, **delta: Any) -> str:
        return json.dumps({**head, "choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]})

    by_paragraph = options.by_paragraph and job.request.output_schema is None
    paragraphs = SentParagraphs("hindi_article" if MODES[job.request.mode].translates else "report")
    early = ""
    yield chunk(role="assistant", content="")
    try:
        async for _, event in runs.events_with_text(job.id, owner):
            if isinstance(event, Finished):
                content = None
                if by_paragraph:
                    content = early + await drawn(remainder, paragraphs.name, paragraphs.sent, event.result)
                completion = await _completion(event.result, job, content)
                break
            if isinstance(event, Progress):
                yield chunk(reasoning_content=f"{escape_markdown(event.text)}\n\n")
            elif by_paragraph and (due := paragraphs.due_after(event)):
                words = await drawn(continued, paragraphs.name, paragraphs.sent, due)
                paragraphs.sent += [each.marked for each in due]
                early += words
                yield chunk(content=words)
        else:
            raise Refused(404, "The run was deleted before it finished.")
    except Exception as error:
        # The status has been sent. Clients raise an event of this shape.
        yield openai_problem(as_refusal(error)).model_dump_json()
    else:
        choice = completion.choices[0]
        annotations = [each.model_dump() for each in choice.message.annotations]
        yield chunk(content=choice.message.content[len(early) :], annotations=annotations)
        yield chunk(choice.finish_reason)
        if options.include_usage:
            yield json.dumps({**head, "choices": [], "usage": completion.usage.model_dump()})
    yield "[DONE]"
