"""Arithmetic for the model. Every value is a float, so no result can grow without bound."""

import ast
import math
import operator
import re
from collections.abc import Callable

from tools.text.words import fold
from tools.types import Calculation, Failure

_MAX_CHARS = 500
_OPERATORS: dict[type[ast.AST], Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    # Unlike **, it raises where the result would be complex.
    ast.Pow: math.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_FUNCTIONS: dict[str, Callable[..., float]] = {
    "abs": abs,
    "round": lambda value, digits=0: round(value, int(digits)),
    "min": lambda *values: min(values),
    "max": lambda *values: max(values),
    "sum": lambda *values: math.fsum(values),
    "mean": lambda *values: math.fsum(values) / len(values),
    "ln": math.log,
    **{name: getattr(math, name) for name in ("sqrt", "pow", "exp", "log", "log2", "log10", "floor", "ceil")},
}
_CONSTANTS = {"pi": math.pi, "e": math.e}
_SYMBOLS = str.maketrans(
    {"×": "*", "·": "*", "÷": "/", "−": "-", "–": "-", "^": "**"} | dict.fromkeys("$€£₹¥")
)
_RAISED = re.compile("⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]+")
# 1,234,567 or, in India, 12,34,567.
_GROUPED = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:,\d\d\d?)*,\d{3}(?!,?\d)")
_TAKES_SEVERAL = re.compile(r"\b(?:round|min|max|sum|mean|pow|log)\s*\(")
_PERCENT = re.compile(r"([\d.]+)\s*%(?!\s*[\d(.])(\s*of\b)?")
_HELP = f"Use numbers, + - * / ** %, brackets and {', '.join(_FUNCTIONS)}; no units or words."


class _NotArithmeticError(Exception):
    pass


def calculate(expression: str) -> Calculation | Failure:
    if len(expression) > _MAX_CHARS:
        return Failure(
            cause="too_large", message=f"The expression is over the limit of {_MAX_CHARS} characters."
        )
    try:
        source = _as_python(expression)
        value = _evaluate(ast.parse(source, mode="eval").body)
    except ZeroDivisionError:
        return Failure(cause="invalid", message="The expression divides by zero.")
    except OverflowError:
        return Failure(cause="too_large", message="The result is too large.")
    except (_NotArithmeticError, SyntaxError, TypeError, RecursionError, MemoryError) as error:
        why = str(error) if isinstance(error, _NotArithmeticError) else ""
        return Failure(cause="invalid", message=why or f"This is not arithmetic. {_HELP}")
    except ValueError:
        return Failure(cause="invalid", message="The expression has no real value.")
    # Fifteen digits hide binary rounding, so that 0.1 + 0.2 is 0.3. Whole numbers are exact as they are.
    return Calculation(expression=source, value=value + 0.0 if value.is_integer() else float(f"{value:.15g}"))


def _as_python(expression: str) -> str:
    text = fold(_RAISED.sub(r"**(\g<0>)", expression)).translate(_SYMBOLS)
    text = " ".join(text.split()).rstrip("= ")
    if not text.isascii() or not text.isprintable() or re.search(r"[#'\"\\]", text):
        raise _NotArithmeticError
    if _GROUPED.search(text) and _TAKES_SEVERAL.search(text) and ", " not in text:
        raise _NotArithmeticError(
            "A comma here could part thousands or arguments. Put a space after the latter."
        )
    text = _GROUPED.sub(lambda number: number[0].replace(",", ""), text)
    text = re.sub(r"(?<=[\d)]) ?x ?(?=[\d(])", " * ", text.replace("math.", ""))
    if re.search(r"[\d)] ?[-+] ?[\d.]+ ?%(?! ?[\d(.*]| of)", re.sub(r"\(1 ?[-+]|% ?[-+]", "(", text)):
        raise _NotArithmeticError("Adding a percentage is ambiguous. Write it as 200 * (1 + 15%).")
    return _PERCENT.sub(lambda found: f"({found[1]} / 100){' *' if found[2] else ''}", text)


def _evaluate(node: ast.expr) -> float:
    match node:
        case ast.Constant(value=int() | float() as number) if not isinstance(number, bool):
            value = float(number)
        case ast.Name(id=name) if name in _CONSTANTS:
            value = _CONSTANTS[name]
        case ast.UnaryOp(op=op, operand=operand) if type(op) in _OPERATORS:
            value = _OPERATORS[type(op)](_evaluate(operand))
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
            value = _OPERATORS[type(op)](_evaluate(left), _evaluate(right))
        case ast.Call(func=ast.Name(id=name), args=[ast.List(elts=arguments)] | arguments, keywords=[]) if (
            name in _FUNCTIONS and arguments
        ):
            value = float(_FUNCTIONS[name](*map(_evaluate, arguments)))
        case _:
            raise _NotArithmeticError
    if not math.isfinite(value):
        raise OverflowError
    return value
