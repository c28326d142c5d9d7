"""The briefing file: what it may say, and what is wrong with it."""

import difflib
import hashlib
import json
import tomllib
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, Literal
from zoneinfo import available_timezones

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, field_validator

from agent.briefing.mistakes import explain_syntax, explain_value
from agent.llm.providers import NO_PROVIDER, PROVIDERS
from agent.schema.request import NotEmpty, Options, Question, Request, Tidy, Title
from agent.settings import ConfigError
from tools.text.plaintext import one_line

MAX_TOPICS = 100
_MAX_CHARS = 1_000_000
_LIMITS = {"max_cost_usd", "max_tool_calls", "deadline_s"}
_Lower = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)


class _Defaults(Options):
    model_config = ConfigDict(extra="forbid", strict=True)

    mode: Annotated[Literal["ask", "quick", "topic"], _Lower] = "ask"
    cache_hours: float | None = Field(None, ge=0, le=87_600)

    @field_validator("provider")
    @classmethod
    def _known_provider(cls, name: str | None) -> str | None:
        if name not in (None, NO_PROVIDER, *PROVIDERS):
            raise ValueError(f"must be one of {', '.join([*PROVIDERS, NO_PROVIDER])}")
        return name


class Topic(_Defaults):
    question: Annotated[Question, NotEmpty]
    title: Title | None = None

    @property
    def request(self) -> Request:
        return Request(**self.model_dump(exclude={"title", "cache_hours"}))

    @property
    def key(self) -> str:
        """What makes it the same topic as yesterday's: what is asked, not of whom or at what price."""
        unsaid = {*_LIMITS, "provider", "fresh", "title", "cache_hours"}
        # Without the defaults, so that an option added by a later release starts no topic afresh.
        asked = self.model_dump(exclude=unsaid, exclude_defaults=True)
        asked["question"] = one_line(self.question).casefold()
        asked = {name: sorted(set(held)) if isinstance(held, list) else held for name, held in asked.items()}
        return hashlib.sha256(json.dumps(asked, sort_keys=True).encode()).hexdigest()


class Plan(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

    title: Annotated[Title, NotEmpty] = "Briefing"
    max_cost_usd: float | None = Field(None, ge=0)
    schedule: Annotated[str, Field(max_length=200), Tidy] | None = None
    timezone: Annotated[str, Tidy] = "UTC"
    readers: list[Annotated[str, Tidy, NotEmpty]] = []
    defaults: _Defaults = _Defaults()
    topics: list[Topic] = Field(max_length=MAX_TOPICS)

    @field_validator("schedule")
    @classmethod
    def _cron(cls, schedule: str) -> str:
        from croniter import croniter

        try:
            croniter(schedule, datetime.now(UTC), second_at_beginning=True).get_next()
        except ValueError:
            raise ValueError('must be cron times that occur, such as "0 7 * * *" for 07:00 daily') from None
        return schedule

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, typed: str) -> str:
        names = {name.lower(): name for name in ("UTC", *available_timezones())}
        if typed.lower() not in names:
            raise ValueError('must be the name of a time zone, such as "Asia/Kolkata"')
        return names[typed.lower()]


def file_key(path: Path) -> str:
    return hashlib.sha256(bytes(path.resolve())).hexdigest()


def read_plan(path: Path) -> Plan:
    """The file's plan, with its defaults filled into each topic. Raises ConfigError."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            return parse_plan(file.read(_MAX_CHARS + 1))
    except OSError as error:
        raise ConfigError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise ConfigError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    except ConfigError as error:
        raise ConfigError(f"{path}: {error}") from None


def parse_plan(text: str) -> Plan:
    if len(text) > _MAX_CHARS:
        raise ConfigError(f"it is longer than the limit of {_MAX_CHARS:,} characters.")
    try:
        given = _with_lower_keys(tomllib.loads(text))
    except ValueError as error:
        raise ConfigError(explain_syntax(str(error), text)) from None
    except RecursionError:
        raise ConfigError("it is nested too deeply.") from None
    _check_keys(given)
    try:
        plan = Plan.model_validate(given)
    except ValidationError as error:
        raise ConfigError(explain_value(error.errors()[0])) from None
    inherited = plan.defaults.model_dump(exclude_unset=True)
    plan.topics = [Topic(**inherited | topic.model_dump(exclude_unset=True)) for topic in plan.topics]
    return plan


_TOP_KEYS = frozenset(Plan.model_fields)
# `fresh` belongs to one run; in the file, `cache_hours = 0` says the same.
_DEFAULT_KEYS = frozenset(_Defaults.model_fields) - {"fresh"}
_TOPIC_KEYS = frozenset(Topic.model_fields) - {"fresh"}
_OTHER_WORDS = {
    "budget": "max_cost_usd",
    "cap": "max_cost_usd",
    "cron": "schedule",
    "fresh": "cache_hours",
    "name": "title",
    "query": "question",
    "topic": "question",
}


def _with_lower_keys(value: Any) -> Any:
    if isinstance(value, list):
        return [_with_lower_keys(item) for item in value]
    if not isinstance(value, dict):
        return value
    lowered: dict[str, Any] = {}
    for key, held in value.items():
        if key.lower() in lowered:
            raise ConfigError(f"the key {_shown(key)} is given twice, in different letter case.")
        lowered[key.lower()] = _with_lower_keys(held)
    return lowered


def _check_keys(given: Mapping[str, Any]) -> None:
    topics = given.get("topics", [])
    if not isinstance(topics, list) or not all(isinstance(topic, dict) for topic in topics):
        raise ConfigError("topics: start each topic with a line [[topics]], in double brackets.")
    tables = [("", given, _TOP_KEYS), ("[defaults]: ", given.get("defaults"), _DEFAULT_KEYS)]
    tables += [(f"topic {number}: ", topic, _TOPIC_KEYS) for number, topic in enumerate(topics, 1)]
    for place, table, allowed in tables:
        for key in table if isinstance(table, dict) else ():
            if key not in allowed:
                raise ConfigError(f"{place}unknown key {_shown(key)}. {_advice(key, allowed)}")
    if not topics:
        raise ConfigError('it has no topics. Add a line [[topics]], and below it question = "...".')


def _advice(key: str, allowed: frozenset[str]) -> str:
    if key in _TOP_KEYS:
        return "It belongs at the top of the file, above the first line in brackets."
    if key in _TOPIC_KEYS:
        return f"It belongs under {'[defaults] or ' * (key in _DEFAULT_KEYS)}a line [[topics]]."
    close = [_OTHER_WORDS.get(key), *difflib.get_close_matches(key[:80], sorted(allowed), 1)]
    meant = next((name for name in close if name in allowed), None)
    return f'Did you mean "{meant}"?' if meant else f"The keys here are {', '.join(sorted(allowed))}."


def _shown(key: str) -> str:
    return f'"{one_line(key)[:60]}"'
