"""A cell's value as Excel displays it."""

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache
from typing import NamedTuple

_TOKEN = re.compile(r'"[^"]*"|\\.|[_*].|\[[^\]]*\]|General|[#0?.][#0?,.]*(?:[Ee][+-]0+)?|.', re.IGNORECASE)
_CONDITION = re.compile(r"\[([<>=]+)(-?[\d.]+)\]")
_DATE_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|\\.|y+|m+|d+|.', re.IGNORECASE)
_EXACT = Context(prec=400, rounding=ROUND_HALF_UP)


class _Section(NamedTuple):
    before: str
    digits: str
    after: str
    percents: int
    condition: tuple[str, float] | None


def displayed(value: object, pattern: str) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number(value, pattern or "General")
    if isinstance(value, date):
        return _date(value, pattern)
    if isinstance(value, time):
        return value.isoformat("seconds" if "s" in pattern.lower() else "minutes")
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return "" if value is None else str(value)


def _number(value: float, pattern: str) -> str:
    sections = _sections(pattern)
    if any(section.condition for section in sections):
        section, has_sign = next((each for each in sections if _holds(each, value)), sections[-1]), False
    else:
        index = 1 if value < 0 and len(sections) > 1 else 2 if value == 0 and len(sections) > 2 else 0
        section = sections[index]
        # A negative that only its colour marks must keep its sign in plain text.
        has_sign = index == 1 and bool(re.search(r"[-−(]", section.before + section.after))
    amount = Decimal(f"{abs(value):.15g}") * 100**section.percents
    digits = _digits(amount, section.digits) if amount.is_finite() else str(value)
    sign = "-" if value < 0 and not has_sign and digits.strip("0.,") else ""
    return f"{sign}{section.before}{digits}{section.after}".strip()


def _holds(section: _Section, value: float) -> bool:
    if section.condition is None:
        return True
    signs, bound = section.condition
    return ("<" if value < bound else ">" if value > bound else "=") in signs


def _digits(amount: Decimal, mask: str) -> str:
    if mask.lower() == "general":
        return f"{amount.normalize():f}"
    if not mask:
        return ""
    mask, _, exponent = mask.upper().partition("E")
    whole, _, fraction = mask.replace(",", "").partition(".")
    if exponent:
        mantissa, _, power = f"{amount:.{len(fraction)}e}".partition("e")
        return f"{mantissa} × 10^{int(power)}" if amount else "0"
    # Each comma after the last digit shows the number in thousands.
    amount /= 1000 ** (len(mask) - len(mask.rstrip(",")))
    rounded = _EXACT.quantize(amount, Decimal(1).scaleb(-len(fraction)))
    left, _, right = format(rounded, ",f" if "," in mask.rstrip(",") else "f").partition(".")
    right = right.rstrip("0").ljust(fraction.count("0"), "0")
    if not amount and not mask.strip("?"):
        return ""
    return left.zfill(whole.count("0")) + (f".{right}" if right else "")


@lru_cache(maxsize=1000)
def _sections(pattern: str) -> list[_Section]:
    groups: list[list[str]] = [[]]
    for token in _TOKEN.findall(pattern):
        if token == ";":
            groups.append([])
        else:
            groups[-1].append(token)
    return [_section(tokens) for tokens in groups[:3]]


def _section(tokens: list[str]) -> _Section:
    places = [
        n
        for n, token in enumerate(tokens)
        if token.lower() in ("general", "@") or re.match(r"\.?[#0?]", token)
    ]
    found = next(filter(None, map(_CONDITION.fullmatch, tokens)), None)
    condition = (found[1], float(found[2])) if found else None
    if not places:
        return _Section("".join(map(_literal, tokens)), "", "", 0, condition)
    before, digits, after = tokens[: places[0]], tokens[places[0] : places[-1] + 1], tokens[places[-1] + 1 :]
    mask = "".join(digits).replace("\\,", ",")
    # Fractions, and patterns such as a telephone number's, are given as the plain number.
    mask = mask if re.fullmatch(r"[#0?,.]+(?:[Ee][+-]0+)?", mask) else "General"
    return _Section(
        "".join(map(_literal, before)), mask, "".join(map(_literal, after)), tokens.count("%"), condition
    )


def _literal(token: str) -> str:
    if token.startswith("["):
        return token[2:-1].partition("-")[0] if token.startswith("[$") else ""
    if len(token) == 1:
        return token
    return "" if token[0] in "_*" else token[1:].removesuffix('"')


def _date(value: date, pattern: str) -> str:
    """A date in figures alone is written as 2025-03-04, since 03/04/25 can be read two ways."""
    pattern = pattern.partition(";")[0]
    clock = ""
    if isinstance(value, datetime) and "h" in re.sub(r'"[^"]*"|\[[^\]]*\]', "", pattern).lower():
        clock = f" {displayed(value.time(), pattern)}"
    if "mmm" not in pattern.lower():
        is_month = "d" not in pattern.lower()
        return f"{value:%Y-%m-%d}"[: 10 if not is_month else 7 if "m" in pattern.lower() else 4] + clock
    names = {"d": str(value.day), "dd": f"{value:%d}", "ddd": f"{value:%a}", "dddd": f"{value:%A}"}
    names |= {"mmm": f"{value:%b}", "mmmm": f"{value:%B}", "mmmmm": f"{value:%b}"}
    names |= dict.fromkeys(("y", "yy", "yyy", "yyyy"), str(value.year))
    tokens = _DATE_TOKEN.findall(re.split(r"(?i)\\? h", pattern)[0])
    return "".join(names.get(token.lower()) or _literal(token) for token in tokens) + clock
