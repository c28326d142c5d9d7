"""The JSON Schema that a caller gives for `data`. A bad one is refused before anything is spent."""

import json
from collections.abc import Iterator
from typing import Annotated, Any
from urllib.parse import unquote

from pydantic import AfterValidator, Field

MAX_SCHEMA_CHARS = 20_000
MAX_SCHEMA_DEPTH = 24

_REFERENCES = ("$ref", "$dynamicRef", "$recursiveRef")
# These apply another schema to the same value, so a circle of them never ends.
_IN_PLACE = ("allOf", "anyOf", "oneOf", "not", "if", "then", "else")


def referred(schema: dict[str, Any], reference: str) -> Any:
    """The part of the schema at a reference such as `#/$defs/Port`, or None."""
    first, *steps = unquote(reference).split("/")
    part: Any = schema if first == "#" else None
    for step in steps:
        named = {str(place): each for place, each in enumerate(part)} if isinstance(part, list) else part
        part = named.get(step.replace("~1", "/").replace("~0", "~")) if isinstance(named, dict) else None
    return part


def _usable(schema: dict[str, Any]) -> dict[str, Any]:
    # Imported here so that `groundwire --help` stays quick.
    from jsonschema import Draft202012Validator, SchemaError, validators

    parts = list(_objects_in(schema, 0))
    try:
        written = json.dumps(schema, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
        written.encode()
    except (TypeError, ValueError):
        raise ValueError("is not plain JSON") from None
    if len(written) > MAX_SCHEMA_CHARS:
        raise ValueError(f"is longer than the limit of {MAX_SCHEMA_CHARS:,} characters")
    for part in parts:
        for reference in (part[name] for name in _REFERENCES if isinstance(part.get(name), str)):
            if not isinstance(referred(schema, reference), dict | bool):
                raise ValueError("must refer only to its own parts, as in #/$defs/Name, and to no address")
        if part is not schema and isinstance(part.get("$id"), str):
            raise ValueError("must have no $id but at its top")
    try:
        dialect = schema if isinstance(schema.get("$schema"), str) else {}
        validators.validator_for(dialect, Draft202012Validator).check_schema(schema)
    except (SchemaError, OverflowError, RecursionError) as error:
        where = getattr(error, "json_path", "$")[:100]
        raise ValueError(f"is not a valid JSON Schema: the fault is at {where}") from None
    ended: set[int] = set()
    for part in parts:
        _refuse_circles(schema, part, (), ended)
    return schema


def _objects_in(value: Any, depth: int) -> Iterator[dict[str, Any]]:
    if depth > MAX_SCHEMA_DEPTH:
        raise ValueError(f"is nested deeper than the limit of {MAX_SCHEMA_DEPTH}")
    if isinstance(value, dict):
        yield value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _objects_in(inner, depth + 1)


def _refuse_circles(schema: dict[str, Any], part: Any, trail: tuple[int, ...], ended: set[int]) -> None:
    if not isinstance(part, dict) or id(part) in ended:
        return
    if id(part) in trail or len(trail) > MAX_SCHEMA_DEPTH:
        raise ValueError("must not refer to itself in a circle")
    following = [referred(schema, part[name]) for name in _REFERENCES if isinstance(part.get(name), str)]
    for name in _IN_PLACE:
        following += part[name] if isinstance(part.get(name), list) else [part.get(name)]
    for each in following:
        _refuse_circles(schema, each, (*trail, id(part)), ended)
    ended.add(id(part))


OutputSchema = Annotated[
    dict[str, Any],
    AfterValidator(_usable),
    Field(description="For ask and deep: a JSON Schema. The result's `data` follows it, each value checked."),
]
