"""OpenAI's chat request, and the research that it stands for."""

import re
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from agent.frontends.api.bodies import ResearchBody, VendorBody, example
from agent.jobs.admission import Refused
from agent.research.modes import MODES
from agent.schema.job import Exchange
from agent.schema.output_schema import OutputSchema
from agent.schema.request import MAX_QUESTION_CHARS, TAKEN_BY, Request, Tidy
from agent.schema.result import ModeName
from tools.text.links import is_one_address

# A run shows the model no more of the conversation than this, so no more is stored.
_EXCHANGES = 6
_EXCHANGE_CHARS = 12_000
_RECEIPT = re.compile(r"#:~:text=(?:\\.|[^\s)\\])*")


class ContentPart(VendorBody):
    type: str = Field(description="Only `text` is read.")
    text: Annotated[str, Tidy] = ""


def _as_parts(content: Any) -> Any:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


class ChatMessage(VendorBody):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: Annotated[
        list[ContentPart], BeforeValidator(_as_parts, json_schema_input_type=str | list[ContentPart])
    ] = []

    @property
    def text(self) -> str:
        return "\n\n".join(part.text for part in self.content if part.text)


class StreamOptions(VendorBody):
    include_usage: bool = False
    by_paragraph: bool = Field(
        False, description="Send each paragraph once its verdicts are final, and the notices after the text."
    )


class NamedSchema(VendorBody):
    content: OutputSchema = Field(alias="schema")


class ResponseFormat(VendorBody):
    type: Literal["text", "json_schema"]
    json_schema: NamedSchema | None = None


class ChatBody(VendorBody, ResearchBody):
    model_config = example(
        model="quick", messages=[{"role": "user", "content": "How tall is the Eiffel Tower?"}]
    )

    model: str = Field(description="The mode.", json_schema_extra={"enum": list[Any](MODES)})
    messages: list[ChatMessage] = Field(
        min_length=1,
        max_length=2000,
        description="The last is the question, article or draft. System messages become `context`.",
    )
    stream: bool = False
    stream_options: StreamOptions = StreamOptions()
    n: Literal[1] = 1
    response_format: ResponseFormat | None = None

    def request(self) -> Request:
        mode, text = mode_named(self.model), self._asked()
        system = [message.text for message in self.messages if message.role in ("system", "developer")]
        # Cut, not refused: a front end's system prompt is seldom its user's to shorten.
        context = "\n\n".join(filter(None, [self.context, *system]))[:MAX_QUESTION_CHARS].strip() or None
        request = self._request(mode=mode, output_schema=self._schema(mode), **_input(mode, text))
        return request.model_copy(update={"context": context})

    def _schema(self, mode: ModeName) -> dict[str, Any] | None:
        if self.response_format is None or self.response_format.type == "text":
            return None
        if mode not in (modes := TAKEN_BY["output_schema"]):
            raise Refused(400, f"response_format json_schema needs the model {' or '.join(modes)}.")
        if self.response_format.json_schema is None:
            raise Refused(400, "response_format needs its json_schema.")
        return self.response_format.json_schema.content

    def history(self) -> tuple[Exchange, ...]:
        pairs: list[tuple[list[str], list[str]]] = []
        for message in filter(lambda message: message.text, self._conversation()[:-1]):
            if message.role == "user" and (not pairs or pairs[-1][1]):
                pairs.append(([], []))
            if pairs:
                # The passage in each of our links would use up the room that the conversation has.
                pairs[-1][message.role == "assistant"].append(_RECEIPT.sub("", message.text))
        return tuple(
            Exchange(question=_joined(asked), answer=_joined(said) or "(No answer was given.)")
            for asked, said in pairs[-_EXCHANGES:]
        )

    def _conversation(self) -> list[ChatMessage]:
        return [message for message in self.messages if message.role in ("user", "assistant")]

    def _asked(self) -> str:
        conversation = self._conversation()
        if not conversation or conversation[-1].role != "user":
            raise Refused(400, "The conversation must end with a message from the user.")
        if any(part.type != "text" for part in conversation[-1].content):
            raise Refused(
                400, "Only text can be researched. Send the message without images, audio or files."
            )
        return conversation[-1].text


def mode_named(model: str) -> ModeName:
    for name in MODES:
        if name == model.strip().lower():
            return name
    raise Refused(404, f"There is no such model. The models are the modes: {', '.join(MODES)}.")


def _input(mode: ModeName, text: str) -> dict[str, str | None]:
    takes = MODES[mode].input
    return {"url": text} if takes.is_text and is_one_address(text) else takes.fields(text)


def _joined(texts: list[str]) -> str:
    return "\n\n".join(texts)[:_EXCHANGE_CHARS]
