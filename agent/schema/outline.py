"""The outline of a report in sections, and the plan that proposes one."""

import re
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from agent.schema.result import Usage
from tools.text.plaintext import one_line

MAX_SECTIONS = 12
MAX_SECTION_QUESTIONS = 8
MAX_TITLE_CHARS = 200
MAX_LINE_CHARS = 500

_MARKER = re.compile(r"^(?:#{1,6}|[-*+•]|\d{1,2}[.)])(?:\s+|$)")
_OneLine = BeforeValidator(lambda value: one_line(value) if isinstance(value, str) else value)


class Section(BaseModel):
    """A section's title, and the questions that it must answer."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    title: Annotated[str, Field(min_length=1, max_length=MAX_TITLE_CHARS), _OneLine]
    questions: list[Annotated[str, Field(max_length=MAX_LINE_CHARS), _OneLine]] = Field(
        [], max_length=MAX_SECTION_QUESTIONS
    )
    action: Literal["write", "keep", "extend"] = Field(
        "write", description="In a follow-up: what to do with the earlier report's section of this title."
    )

    @model_validator(mode="before")
    @classmethod
    def _from_title(cls, given: Any) -> Any:
        return {"title": given} if isinstance(given, str) else given


Outline = Annotated[
    list[Annotated[Section, BeforeValidator(lambda given: given, json_schema_input_type=str | Section)]],
    Field(min_length=1, max_length=MAX_SECTIONS),
]


class Plan(BaseModel):
    """What a deep report would cover, before any research is paid for."""

    outline: list[str] = Field(description="The sections' titles.")
    sections: list[Section] = Field(description="The same with their questions. Either serves as `outline`.")
    questions: list[str] = Field(description="At most three, for you, if the request is ambiguous.")
    max_cost_usd: float | None = Field(description="The most that the report can cost; null if unpriced.")
    usage: Usage = Field(description="Of the planning.")
    warnings: list[str] = []


def read_outline(typed: str) -> list[dict[str, Any]]:
    """A title a line. An indented line, or a bullet under a line that is none, is a question for it."""
    sections: list[dict[str, Any]] = []
    title_indent, title_is_bullet = 0, False
    for line in typed.removeprefix("\ufeff").expandtabs(4).splitlines():
        if not (words := _MARKER.sub("", one_line(line))):
            continue
        indent, is_bullet = len(line) - len(line.lstrip()), bool(re.match(r"\s*[-*+•]\s", line))
        if sections and (indent > title_indent + 1 or (is_bullet and not title_is_bullet)):
            sections[-1]["questions"].append(words)
        else:
            sections.append({"title": words, "questions": []})
            title_indent, title_is_bullet = indent, is_bullet
    return sections
