"""What a person or program asks for, validated and tidied."""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Self, get_args
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from agent.schema.outline import Outline
from agent.schema.output_schema import OutputSchema
from agent.schema.result import ArticleMode, DraftMode, ModeName, QuestionMode
from tools.types import Recency

MAX_QUESTION_CHARS = 4_000
MAX_TEXT_CHARS = 60_000
MAX_URLS = 20
MAX_DOMAINS = 300

INPUT_NAMES: Mapping[ModeName, str] = {
    mode: name
    for modes, name in ((QuestionMode, "question"), (ArticleMode, "article"), (DraftMode, "draft"))
    for mode in get_args(modes)
}

# The fields that only some modes take.
TAKEN_BY: Mapping[str, tuple[ModeName, ...]] = {
    "outline": ("deep",),
    "words": ("deep",),
    "output_schema": ("ask", "deep"),
}

_LINE_END = re.compile(r"\r\n?|[\u2028\u2029\x85]")
_NOT_TEXT = re.compile("[\ufeff\ud800-\udfff\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")
_DOMAIN = re.compile(r"[^\s/?#@,]{1,253}")


def _tidy(value: Any) -> Any:
    return _NOT_TEXT.sub("", _LINE_END.sub("\n", value)).strip() if isinstance(value, str) else value


def _choice(value: Any) -> Any:
    return (_tidy(value).lower() or None) if isinstance(value, str) else value


def _domain(typed: str) -> str:
    """People paste whole addresses and wildcards where a domain is asked for."""
    domain = (
        typed.lower().rpartition("://")[2].partition("/")[0].removeprefix("*").strip(".").removeprefix("www.")
    )
    if not _DOMAIN.fullmatch(domain):
        raise ValueError("must be one domain, such as example.org")
    return domain


def _web_address(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("must be an address that starts with http:// or https://")
    return url


def _not_empty(text: str) -> str:
    if not text:
        raise ValueError("is empty")
    return text


def _is_unset(value: Any) -> bool:
    """Left out of the JSON, so that a request repeated across an upgrade keeps its hash."""
    return value is None


Tidy = BeforeValidator(_tidy)
NotEmpty = AfterValidator(_not_empty)
Question = Annotated[str, Field(max_length=MAX_QUESTION_CHARS), Tidy]
Title = Annotated[str, Field(max_length=500), Tidy]
Text = Annotated[str, Field(max_length=MAX_TEXT_CHARS), Tidy]
Url = Annotated[str, Field(max_length=2048), Tidy, AfterValidator(_web_address)]
Domains = Annotated[list[Annotated[str, Tidy, AfterValidator(_domain)]], Field(max_length=MAX_DOMAINS)]
Words = Annotated[int, Field(ge=100, le=20_000, description="About how long. Thin evidence gives fewer.")]


class Options(BaseModel):
    """What every kind of research request may add."""

    model_config = ConfigDict(allow_inf_nan=False)

    provider: Annotated[Annotated[str, Field(max_length=40)] | None, BeforeValidator(_choice)] = None
    context: Question | None = Field(None, description="Background that steers the research. Never evidence.")
    language: Annotated[str, Field(max_length=40), Tidy] | None = Field(
        None, description="The answer's language, as a name or a tag such as `hi` or `en-IN`."
    )
    recency: Annotated[Recency | None, BeforeValidator(_choice)] = None
    include_domains: Domains = []
    exclude_domains: Domains = []
    urls: list[Url] = Field([], max_length=MAX_URLS, description="Pages to read first.")
    max_cost_usd: float | None = Field(None, ge=0)
    max_tool_calls: int | None = Field(None, ge=0, le=10_000)
    deadline_s: float | None = Field(None, gt=0, le=86_400)
    fresh: bool = Field(False, description="Skip the cache.")


class Request(Options):
    """A question or topic in `question`; or an article or draft in `text`, or at `url`."""

    model_config = ConfigDict(extra="forbid")

    mode: Annotated[ModeName, BeforeValidator(_choice)] = "ask"
    question: Question = ""
    title: Title | None = None
    text: Text = ""
    url: Url | None = None
    outline: Outline | None = Field(None, exclude_if=_is_unset)
    words: Words | None = Field(None, exclude_if=_is_unset)
    output_schema: OutputSchema | None = Field(None, exclude_if=_is_unset)

    @model_validator(mode="after")
    def _has_its_input(self) -> Self:
        name = INPUT_NAMES[self.mode]
        if not (self.question if name == "question" else self.text or self.url):
            raise ValueError(f"the {name} is empty")
        for field, modes in TAKEN_BY.items():
            if getattr(self, field) is not None and self.mode not in modes:
                raise ValueError(f"{field} is only for mode {' or '.join(modes)}")
        return self

    @property
    def subject(self) -> str:
        """One line that stands for the request in lists and results."""
        if INPUT_NAMES[self.mode] == "question":
            return self.question
        return self.title or self.text.partition("\n")[0].lstrip("# ")[:200] or self.url or ""


def split_article(pasted: str) -> tuple[str | None, str]:
    """A pasted article's title and body: a short first line, set apart by a blank one, is the title."""
    text = _tidy(pasted)
    title, *body = re.split(r"\n\s*\n", text, maxsplit=1)
    if body and "\n" not in title and len(title) <= 300:
        return title.strip("#* "), body[0].strip()
    return None, text


def explain_invalid(errors: Sequence[Mapping[str, Any]]) -> str:
    """The first of pydantic's errors as one sentence, without the offending input."""
    first = errors[0]
    if first["type"] == "json_invalid":
        return "That is not valid JSON."
    problem = first["msg"].removeprefix("Value error, ")
    if first["type"] in ("too_long", "string_too_long"):
        problem = f"is longer than the limit of {first['ctx']['max_length']:,}"
    elif first["type"] == "too_short" and not first["ctx"]["actual_length"]:
        problem = "is empty"
    path = list(first["loc"])
    place = ".".join(_tidy(str(part))[:40] for part in path[1 if path[:1] in (["body"], ["query"]) else 0 :])
    if not place:
        return f"{problem[0].upper()}{problem[1:]}."
    return f"{place}{' ' if problem.startswith(('is ', 'must ')) else ': '}{problem}."
