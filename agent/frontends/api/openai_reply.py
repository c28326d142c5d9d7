"""A result as OpenAI's chat completion."""

import json
from typing import Literal
from urllib.parse import unquote

from pydantic import BaseModel, Field

from agent.frontends.answer_text import answer_text
from agent.schema.result import ModeName, Result
from tools.text.links import find_links
from tools.urls import canonical


class UrlCitation(BaseModel):
    url: str
    title: str
    start_index: int = Field(description="Where the link starts in `content`, in Unicode code points.")
    end_index: int = Field(description="Just past its end.")


class Annotation(BaseModel):
    type: Literal["url_citation"] = "url_citation"
    url_citation: UrlCitation


class AssistantMessage(BaseModel):
    role: Literal["assistant"] = "assistant"
    content: str
    refusal: None = None
    annotations: list[Annotation]


class Choice(BaseModel):
    index: int = 0
    message: AssistantMessage
    logprobs: None = None
    finish_reason: Literal["stop", "length"]


class TokenUsage(BaseModel):
    prompt_tokens: int
    completion_tokens: int
    total_tokens: int


class ChatCompletion(BaseModel):
    id: str = Field(description="`chatcmpl-` and the id of the run.")
    object: Literal["chat.completion"] = "chat.completion"
    created: int
    model: ModeName
    choices: list[Choice]
    usage: TokenUsage = Field(description="Of all the run's model calls.")


def completion_id(run_id: str) -> str:
    return f"chatcmpl-{run_id}"


def completion_of(result: Result, as_data: bool = False, content: str | None = None) -> ChatCompletion:
    if content is None:
        content = json.dumps(result.data, ensure_ascii=False) if as_data else answer_text(result)
    used = result.usage
    message = AssistantMessage(content=content, annotations=_annotations(content, result))
    return ChatCompletion(
        id=completion_id(result.id),
        created=int(result.created_at.timestamp()),
        model=result.mode,
        choices=[
            Choice(message=message, finish_reason="length" if result.stop_reason == "cut_off" else "stop")
        ],
        usage=TokenUsage(
            prompt_tokens=used.input_tokens,
            completion_tokens=used.output_tokens,
            total_tokens=used.input_tokens + used.output_tokens,
        ),
    )


def _annotations(content: str, result: Result) -> list[Annotation]:
    """One for each link to a source that was retrieved, which a draft's own links may not have been."""
    retrieved = {_page(source.url): source for source in result.documents if source.state != "failed"}
    citations = [
        UrlCitation(
            url=source.url, title=source.title or source.url, start_index=link.start, end_index=link.end
        )
        for link in find_links(content, {})
        if link.kind == "inline" and (source := retrieved.get(_page(link.url)))
    ]
    return [Annotation(url_citation=citation) for citation in citations]


def _page(url: str) -> str:
    return canonical(unquote(url.partition("#")[0]))
