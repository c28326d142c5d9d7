"""Making a value fit a schema in which anything may be null. A schema's patterns can run for ever, so this
is for a process that can be killed."""

import copy
import re
from collections.abc import Iterator, Sequence
from typing import Any

from jsonschema import Draft202012Validator, ValidationError, validators
from referencing import Registry

from agent.schema.output_schema import referred

Path = tuple[str | int, ...]

_PASSES = 30


def faults(schema: dict[str, Any], value: Any) -> list[str]:
    return [f"{error.json_path}: {error.message[:200]}" for error in _errors(schema, value)]


def fitted(schema: dict[str, Any], value: Any, nulls: Sequence[Path] = ()) -> Any:
    """What does not fit becomes null, what is missing is added as null, and what is not allowed goes."""
    holder = [copy.deepcopy(value) if value is not None else _empty(schema, schema)]
    for path in nulls:
        _put(holder, (0, *path), None)
    for _ in range(_PASSES):
        errors = _errors(schema, holder[0])
        if not errors:
            return holder[0]
        # The deepest first: they may be all that is wrong with what holds them.
        deepest = max(len(error.absolute_path) for error in errors)
        for error in errors:
            if len(error.absolute_path) == deepest:
                _mend(schema, holder, error)
    return None


def parts_at(schema: dict[str, Any], path: Path) -> list[dict[str, Any]]:
    """The parts of the schema that speak of the value at that path."""
    parts = list(_with_branches(schema, schema))
    for step in path:
        inner = (
            part.get("items") if isinstance(step, int) else part.get("properties", {}).get(step)
            for part in parts
        )
        parts = list({id(each): each for part in inner for each in _with_branches(schema, part)}.values())
    return parts


def _with_branches(schema: dict[str, Any], part: Any) -> Iterator[dict[str, Any]]:
    if isinstance(part, dict):
        yield part
        named = [referred(schema, part["$ref"])] if "$ref" in part else []
        for each in [*named, *part.get("allOf", ()), *part.get("anyOf", ()), *part.get("oneOf", ())]:
            yield from _with_branches(schema, each)


def _errors(schema: dict[str, Any], value: Any) -> list[ValidationError]:
    dialect = validators.validator_for(schema, Draft202012Validator)
    # With nulls in it, a value may well fit more than one branch.
    keywords = {**dialect.VALIDATORS, "oneOf": Draft202012Validator.VALIDATORS["anyOf"]}
    nullable = validators.extend(dialect, {name: _unless_null(check) for name, check in keywords.items()})
    # With its dialect named, a reference to the top would go back to the strict rules.
    own = {name: part for name, part in schema.items() if name != "$schema"}
    # The empty registry fetches nothing.
    return [_closest(error) for error in nullable(own, registry=Registry()).iter_errors(value)]


def _unless_null(check: Any) -> Any:
    return lambda validator, rule, value, part: () if value is None else check(validator, rule, value, part)


def _closest(error: ValidationError) -> ValidationError:
    """Of a choice of schemas, the fault in the only one that is of the value's type."""
    others = {
        each.relative_schema_path[0] for each in error.context if each.validator == "type" and not each.path
    }
    inside = [each for each in error.context if each.relative_schema_path[0] not in others]
    return _closest(inside[0]) if len({each.relative_schema_path[0] for each in inside}) == 1 else error


def _mend(schema: dict[str, Any], holder: list[Any], error: ValidationError) -> None:
    value: Any = error.instance
    rule: Any = error.validator_value
    part: Any = error.schema
    if error.validator == "required":
        path = tuple(error.absolute_path)
        outer = [each for depth in range(len(path) + 1) for each in parts_at(schema, path[:depth])]
        for name in rule:
            own = part.get("properties", {}).get(name)
            is_recursive = any(each is around for each in _with_branches(schema, own) for around in outer)
            value.setdefault(name, None if is_recursive else _empty(schema, own))
    elif error.validator == "additionalProperties":
        for name in value.keys() - part.get("properties", {}).keys():
            if not any(re.search(pattern, name) for pattern in part.get("patternProperties", ())):
                del value[name]
    elif error.validator == "maxItems":
        del value[rule:]
    elif error.validator == "minItems" and rule <= 1000:
        value += [None] * (rule - len(value))
    else:
        _put(holder, (0, *error.absolute_path), None)


def _empty(schema: dict[str, Any], part: Any) -> Any:
    """A list or an object that may not be null stays one, so that a program need test only the values."""
    if isinstance(part, dict) and "$ref" in part:
        return _empty(schema, referred(schema, part["$ref"]))
    kind = part.get("type") if isinstance(part, dict) else None
    return {} if kind == "object" else [] if kind == "array" else None


def _put(holder: Any, path: Path, value: Any) -> None:
    for step in path[:-1]:
        holder = holder[step]
    holder[path[-1]] = value
