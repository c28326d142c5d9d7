"""What a run tells its front end: notes on its progress, its text as it is written, then the result."""

from typing import Annotated, Literal, Self

from pydantic import Field, TypeAdapter

from agent.schema.activities import Activity, Stage
from agent.schema.result import Claim, Result, TextField, Usage
from tools.types import Value


class Progress(Value):
    """A researcher's note, such as "Read 4 pages, 1 failed". Never unchecked answer text."""

    type: Literal["progress"] = "progress"
    stage: Stage
    text: str
    details: tuple[str, ...] = ()
    usage: Usage = Usage()
    # None in notes that were stored before activities had types.
    activity: Activity | None = None
    # In a report in sections: the number of the one whose research this is.
    section: int | None = None

    @classmethod
    def of(cls, activity: Activity, usage: Usage) -> Self:
        text, *details = activity.describe()
        return cls(
            stage=activity.stage,
            text=text,
            details=tuple(details),
            usage=usage.model_copy(),
            activity=activity,
        )


class Paragraph(Value):
    """A paragraph, table or list item of a text that is still being written.

    It comes as `text` once code has checked its links and figures, and may come again as `settled`, with
    its verdicts and any repair. The result replaces them all.
    """

    type: Literal["text", "settled"] = "text"
    field: TextField
    number: int = Field(description="Its place in that text, from 1.")
    text: str = Field(description="Markdown with its marks. Empty if repair removed it.")
    unmarked: str = Field(description="The same without marks. The claims' spans refer to it.")
    claims: tuple[Claim, ...] = Field(
        (), description="Until it is settled, `unchecked` unless code flags them."
    )


class Withdrawn(Value):
    """The model has started again, or went back to its research: forget that text's paragraphs."""

    type: Literal["withdrawn"] = "withdrawn"
    field: TextField


class Finished(Value):
    type: Literal["result"] = "result"
    result: Result


Event = Progress | Finished
TextEvent = Paragraph | Withdrawn
# What is kept of a run's events, in one numbering.
Note = Progress | TextEvent
NOTE: TypeAdapter[Note] = TypeAdapter(Annotated[Note, Field(discriminator="type")])
