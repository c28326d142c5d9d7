"""What a run tells its front end: notes on its progress, then the result."""

from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from agent.result import Result, Usage
from tools.types import Value


class Progress(Value):
    """A researcher's note, such as "Read 4 pages, 1 failed". Never unchecked answer text."""

    type: Literal["progress"] = "progress"
    stage: Literal["thinking", "searching", "reading", "calculating", "writing", "checking", "note"]
    text: str
    details: tuple[str, ...] = ()
    usage: Usage = Usage()


class Finished(Value):
    type: Literal["result"] = "result"
    result: Result


Event = Annotated[Progress | Finished, Field(discriminator="type")]
EVENT: TypeAdapter[Event] = TypeAdapter(Event)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
