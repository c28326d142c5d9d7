"""Reading a language model's replies."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AliasChoices, BaseModel, BeforeValidator, Field, ValidationError

from agent.grounding.cases import Case, Examination
from agent.grounding.judges.briefs import Brief
from agent.grounding.judges.rulings import Said, check_ruling
from agent.grounding.sources.library import sources_of

_MOST_OBJECTS = 2000

_Word = BeforeValidator(lambda value: str(value).strip().lower())
_Text = Annotated[
    str, BeforeValidator(lambda value: " ".join(map(str, value)) if isinstance(value, list) else value or "")
]
_Texts = Annotated[
    list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value or [])
]


class _Line(BaseModel):
    id: int


class _Ruling(_Line):
    verdict: Annotated[Literal["supported", "loose", "analysis", "unsupported", "contradicted"], _Word]
    translation: _Text = ""
    quotes: _Texts = Field([], validation_alias=AliasChoices("quotes", "quote"))
    working: _Texts = []
    fault: _Text = ""
    reason: _Text = ""
    search: _Text = ""
    differs: _Texts = []


class _Patch(_Line):
    action: Annotated[Literal["correct", "keep", "drop"], _Word]
    text: _Text = ""


_L = TypeVar("_L", bound=_Line)


def with_rulings(
    examination: Examination, replies: Sequence[tuple[Brief, str]], *, is_last: bool
) -> Examination:
    """A claim that a reply passes over, or answers unintelligibly, keeps what it had."""
    sources = sources_of(examination.documents)
    changed: dict[int, Case] = {}
    for brief, reply in replies:
        lines = _lines(reply, _Ruling, brief)
        shown = dict.fromkeys(excerpt.document for excerpt in brief.shown)
        for number in brief.numbers:
            case = examination.cases[number]
            if (line := lines.get(number)) is None:
                changed[number] = replace(case, missed="failed")
                continue
            usable = dict.fromkeys([*case.signals.sources, *(() if case.is_confined else shown)])
            said = Said(**line.model_dump(exclude={"id"}))
            ruling = check_ruling(said, case, [sources[each] for each in usable], examination.setting)
            changed[number] = replace(case, ruling=ruling, missed="", is_exhausted=is_last)
    return examination.with_cases(changed)


def patches(brief: Brief, reply: str) -> dict[int, str]:
    """The new wording of each case that is to change. An empty one drops it."""
    lines = _lines(reply, _Patch, brief)
    return {
        number: "" if line.action == "drop" else line.text
        for number, line in lines.items()
        if line.action == "drop" or (line.action == "correct" and line.text.strip())
    }


def _lines(reply: str, shape: type[_L], brief: Brief) -> dict[int, _L]:
    found = {}
    for value in _objects(reply):
        try:
            line = shape.model_validate(value)
        except ValidationError:
            continue
        if 1 <= line.id <= len(brief.numbers):
            found[brief.numbers[line.id - 1]] = line
    return found


def _objects(reply: str) -> Iterator[Any]:
    """Each is read by itself, so fences, chatter, a wrapper or a cut-off end lose nothing else."""
    decoder, position = json.JSONDecoder(strict=False), -1
    for _ in range(_MOST_OBJECTS):
        if (position := reply.find("{", position + 1)) < 0:
            return
        try:
            value, end = decoder.raw_decode(reply, position)
        except (ValueError, RecursionError):
            continue
        if "id" in value:
            # Half of a surrogate pair is legal in JSON, and can be neither stored nor shown.
            yield json.loads(json.dumps(value, ensure_ascii=False).encode(errors="ignore"))
            position = end - 1
