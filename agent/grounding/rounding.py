"""When a claimed figure is an honest way of saying a stated one."""

import math
from dataclasses import replace

from agent.grounding.figures import Figure
from agent.grounding.number_words import UNITS

# However round a figure is, it may not stray further than this from the truth.
_MOST_UNHEDGED = 0.05
_MOST_HEDGED = 0.12
_MOST_BOUNDED = 0.5
_OPPOSITE_HEDGES = ({"over", "under"}, {"over", "nearly"})


def says(claimed: Figure, stated: Figure) -> bool:
    if claimed.form == "decade":
        span = 100 if claimed.value % 100 == 0 else 10
        return stated.form in ("year", "decade") and 0 <= stated.value - claimed.value < span
    if {claimed.hedge, stated.hedge} in _OPPOSITE_HEDGES or stated.form == "decade":
        return False
    if _is_millions(claimed, stated) or _is_millions(stated, claimed):
        return True
    if not _units_agree(claimed, stated):
        return False
    if claimed.unit.measures and stated.unit.measures and claimed.unit.size != stated.unit.size:
        return rounds_to(claimed, stated.value * stated.unit.size / claimed.unit.size, computed=True)
    # "Fell 3%" and "-3%" say the same; a minus sign that the source lacks does not.
    value = abs(stated.value) if claimed.value > 0 and "percent" in stated.unit else stated.value
    if math.isclose(claimed.value, value, rel_tol=1e-12):
        return True
    if "year" in (claimed.form, stated.form) and not (claimed.hedge and claimed.form != stated.form):
        return False
    # One round figure is not a rounding of another: "over 200" does not report "over 250".
    is_finer = _step(stated) < _step(claimed) or claimed.form == "fraction"
    return is_finer and not stated.hedge == claimed.hedge == "over" and rounds_to(claimed, value)


def rounds_to(claimed: Figure, value: float, *, computed: bool = False) -> bool:
    """A bare whole number must be exact, unless `value` was computed and so has to be cut somewhere."""
    gap, size = value - claimed.value, abs(claimed.value)
    if abs(gap) <= 1e-12 * size:
        return True
    is_loose = claimed.form == "fraction" or (computed and claimed.unit.measures == "times")
    step = _step(claimed)
    if claimed.hedge == "over":
        return 0 < gap < min(step, _MOST_BOUNDED * size)
    if claimed.hedge in ("under", "nearly"):
        return 0 < -gap <= min(step, _MOST_HEDGED * size)
    if claimed.hedge or is_loose:
        return abs(gap) <= min(step / 2, _MOST_HEDGED * size)
    if computed or claimed.decimals or claimed.scale >= 1000:
        return abs(gap) <= min(_last_digit(claimed) * 0.500001, _MOST_UNHEDGED * size)
    return False


def reach(claimed: Figure) -> tuple[float, float]:
    """Bounds on the magnitude of any figure in the same unit that `claimed` could be saying."""
    size = abs(claimed.value)
    if claimed.form == "decade":
        return size, size + 100
    if claimed.hedge or claimed.form == "fraction":
        return size * (1 - _MOST_HEDGED), size * (1 + _MOST_BOUNDED)
    slack = _last_digit(claimed) * 0.500001
    return size - slack, size + slack


def conversions(figure: Figure) -> list[Figure]:
    """Roughly the same amount in each other unit of its kind, to look for."""
    units = sorted({unit for unit in UNITS.values() if unit.measures == figure.unit.measures} - {figure.unit})
    return [
        replace(figure, value=figure.value * figure.unit.size / unit.size, unit=unit, hedge="about")
        for unit in units
    ]


def same_kind(one: Figure, other: Figure) -> bool:
    """Whether the two could be answers to one question."""
    years = ("year", "decade")
    return one.unit.measures == other.unit.measures and all(
        (one.form in forms) == (other.form in forms) for forms in (years, ("ordinal",))
    )


def _units_agree(one: Figure, other: Figure) -> bool:
    measures = {one.unit.measures, other.unit.measures}
    if len(measures) == 1:
        return True
    bare = other if one.unit.measures else one
    if bare.unit.measures:
        return False
    if bare.noun in ("pound", "degre") and measures & {"pound", "mass", "celsius", "fahrenheit"}:
        return True
    # A unit is often left to a table's header or to the reader, but "40 staff" is never "40%".
    return bare.form in ("digits", "words") and (not bare.noun or bool(measures & {"time", "times", "mass"}))


def _is_millions(short: Figure, full: Figure) -> bool:
    """ "5m people" is parsed as five metres."""
    is_short = short.text.endswith("m") and short.text[-2:-1].isdecimal() and not full.unit.measures
    return is_short and math.isclose(short.value * 1e6, full.value)


def _last_digit(figure: Figure) -> float:
    return figure.scale / 10.0**figure.decimals


def _step(figure: Figure) -> float:
    """How coarsely it is written: 100 for "1,200", 50 for "1,250", 0.1 for "3.4"."""
    if figure.form == "fraction":
        return 6.0
    step = _last_digit(figure)
    digits = round(abs(figure.value) / step)
    while digits and digits % 10 == 0 and not figure.decimals:
        digits, step = digits // 10, step * 10
    return step * 5 if digits > 10 and digits % 5 == 0 and not figure.decimals else step
