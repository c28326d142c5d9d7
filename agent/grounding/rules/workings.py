"""Recomputing arithmetic that someone has stated. Code never makes up a working."""

import ast
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from agent.grounding.cases import Excerpt, Working
from agent.grounding.sources.source import Stated
from agent.grounding.values.figures import Figure
from agent.grounding.values.number_words import UNITS, Unit
from agent.grounding.values.rounding import rounds_to, same_kind
from tools.calculate import calculate
from tools.types import Calculation

_CONVERSIONS = frozenset((7, 12, 24, 52, 60, 100, 365, 1e3, 3600, 1e5, 1e6, 1e7, 1e9, 1e12))
_CONSTANTS = _CONVERSIONS | {0, 1, 2, 3, 4, 10}
# The whole of which a share, a month or an hour is a part.
_WHOLES = frozenset((1, 12, 24, 60, 100))
_MOST_OWN_FIGURES = 6

# The figures that may be an input of that value.
Lookup = Callable[[Figure], Sequence[Stated]]


class Sum(NamedTuple):
    """An expression, or a bracketed part of one, all of whose inputs were found."""

    expression: str
    value: float
    inputs: tuple[Excerpt, ...]


def traced(
    expressions: Sequence[str], lookup: Lookup, this_year: int, known: Sequence[Sum] = ()
) -> list[Sum]:
    """An input may also be the result of an earlier expression, or a plain constant."""
    sums = list(known)
    for expression in expressions:
        whole = calculate(expression)
        for node in (
            _parts(ast.parse(whole.expression, mode="eval").body) if isinstance(whole, Calculation) else ()
        ):
            part = calculate(ast.unparse(node))
            literals = [
                float(each.value)
                for each in ast.walk(node)
                if isinstance(each, ast.Constant) and isinstance(each.value, int | float)
            ]
            inputs = {literal: _input(literal, lookup, sums, this_year) for literal in literals}
            # Passing a figure through unchanged is not arithmetic, and would lift it out of its context.
            if (
                isinstance(part, Calculation)
                and None not in inputs.values()
                and any(inputs.values())
                and not inputs.get(part.value)
                and not _is_fudged(node, inputs, lookup, this_year)
            ):
                found = dict.fromkeys(excerpt for each in inputs.values() for excerpt in each or ())
                sums.append(Sum(part.expression, part.value, tuple(found)))
    return sums


def working_for(figure: Figure, sums: Sequence[Sum]) -> Working | None:
    readings = (1, figure.scale, 100) if figure.unit.measures == "percent" else (1, figure.scale)
    for each in sums:
        if any(_fits(figure, each.value * by) for by in readings):
            style = "g" if figure.is_time else ",.10g" if each.value.is_integer() else ",.6g"
            return Working(figure.text, f"{each.expression} = {each.value:{style}}", each.inputs)
    return None


def may_follow(figure: Figure, given: Sequence[Figure], beside: Sequence[Figure]) -> bool:
    """Whether it could come from one of the claim's figures, and another of them or of their sentences.

    That proves nothing, and is never shown. It is only enough not to flag a writer's own plain arithmetic.
    """
    given = given[:_MOST_OWN_FIGURES]
    for one, other in product(given, [*given, *beside[:_MOST_OWN_FIGURES]]):
        if one is other or not same_kind(one, other) or min(abs(one.value), abs(other.value)) in (0, 1):
            continue
        a, b = one.value * one.unit.size, other.value * other.unit.size
        if figure.unit.measures in ("percent", "times") and one.unit.measures != "percent" and other in given:
            results = [100 * a / b, 100 * (a - b) / b] if figure.unit.measures == "percent" else [a / b]
        elif one.is_time:
            results = [a - b] if figure.unit == UNITS["years"] else []
        else:
            is_points = figure.unit.measures == "points" or figure.noun == "point"
            is_alike = one.unit.measures in (figure.unit.measures, "percent" if is_points else None)
            results = (
                [(a + b) / figure.unit.size, (a - b) / figure.unit.size]
                if is_alike and not figure.is_time
                else []
            )
        if any(_fits(figure, result) for result in results):
            return True
    return False


def _is_fudged(
    node: ast.expr, inputs: Mapping[float, tuple[Excerpt, ...] | None], lookup: Lookup, this_year: int
) -> bool:
    """Whether a constant does more than convert or complete: "411 + 10" would reach any figure at all."""
    constants = {value for value, found in inputs.items() if not found} - {this_year}
    sums = (
        each for each in ast.walk(node) if isinstance(each, ast.BinOp) and type(each.op) in (ast.Add, ast.Sub)
    )
    added = constants & {
        side.value for each in sums for side in (each.left, each.right) if isinstance(side, ast.Constant)
    }
    if len(inputs) - len(constants) > 1:
        return not added <= _WHOLES
    (own,) = inputs.keys() - constants
    stated = [each.figure for value in (own, own * 100) for each in lookup(_probe(value))]
    if any(figure.unit.measures in ("percent", "times") for figure in stated):
        return not added <= {1, 100}
    return bool(added) or (bool(stated) and not constants <= _CONVERSIONS)


def _probe(value: float) -> Figure:
    return Figure("", 0, 0, value, Unit(), decimals=6)


def _parts(node: ast.expr, parent: ast.expr | None = None) -> Iterator[ast.expr]:
    """The whole, and each part that stands by itself, as 1368 does in (364 + 971 + 33) / 2540."""
    is_midway = (
        isinstance(node, ast.BinOp) and isinstance(parent, ast.BinOp) and type(node.op) is type(parent.op)
    )
    if isinstance(node, ast.BinOp | ast.Call) and not is_midway:
        yield node
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.expr):
            yield from _parts(child, node)


def _input(
    literal: float, lookup: Lookup, earlier: Sequence[Sum], this_year: int
) -> tuple[Excerpt, ...] | None:
    """A model writes 1.2 for "1.2 million", 0.05 or 1.05 for "5%", and 3 for "a third"."""
    for figure, sentence in lookup(_probe(100 / literal)) if literal in (2, 3, 4, 5, 10) else ():
        if figure.form == "fraction" and sentence.index >= 0:
            return (sentence.excerpt,)
    scales = [(literal * scale, scale) for scale in (1e3, 1e5, 1e6, 1e7, 1e9, 1e12)]
    for value, scale in [(literal, 0), *scales, (literal * 100, -1), (abs(literal - 1) * 100, -1)]:
        for figure, sentence in lookup(_probe(value)):
            if scale in (0, figure.scale) or (scale < 0 and figure.unit.measures == "percent"):
                return (sentence.excerpt,) if sentence.index >= 0 else ()
        if literal in _CONSTANTS or literal == this_year:
            return ()
    return next(
        (each.inputs for each in earlier if math.isclose(abs(each.value), literal, rel_tol=2e-3)), None
    )


def _fits(figure: Figure, value: float) -> bool:
    return math.isfinite(value) and rounds_to(figure.unsigned, abs(value), computed=True)
