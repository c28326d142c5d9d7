"""When a claimed figure is an honest way of saying a stated one."""

import math
from dataclasses import replace

from agent.grounding.values.figures import Figure
from agent.grounding.values.number_words import MONEY, SHORT_MEASURES, UNITS, Unit

# However round a figure is, it may not stray further than this from the truth.
_MOST_UNHEDGED = 0.05
_MOST_HEDGED = 0.12
_MOST_BOUNDED = 0.5
_OPPOSITE_HEDGES = ({"over", "under"}, {"over", "nearly"})
# By their stems.
_UNCERTAIN_UNITS = {"pound": {"pound", "mass"}, "degre": {"celsius", "fahrenheit"}, "point": {"points"}}


def says(claimed: Figure, stated: Figure) -> bool:
    if claimed.form == "decade":
        span = 100 if claimed.value % 100 == 0 else 10
        return stated.form in ("year", "decade") and 0 <= stated.value - claimed.value < span
    if {claimed.hedge, stated.hedge} in _OPPOSITE_HEDGES or stated.form == "decade":
        return False
    claimed, stated = _beside(claimed, stated), _beside(stated, claimed)
    claimed, stated = _as_millions(claimed, stated), _as_millions(stated, claimed)
    if not _units_agree(claimed, stated):
        return False
    if claimed.unit.measures and stated.unit.measures and claimed.unit.size != stated.unit.size:
        ratio = stated.unit.size / claimed.unit.size
        # Nobody converts 300 miles to more digits than 480 km, but megawatts to gigawatts loses nothing.
        if claimed.unit.measures == "time" or not round(math.log10(ratio), 9).is_integer():
            claimed = replace(claimed, hedge=claimed.hedge or "about")
        return rounds_to(claimed, stated.value * ratio, computed=True)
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
    """Without a hedge, only as far as its own last digit: 27,934 for 27,934.02, but never 400 for 401."""
    gap, size = value - claimed.value, abs(claimed.value)
    if abs(gap) <= 1e-12 * size:
        return True
    if abs(gap) > _MOST_BOUNDED * size:
        return False
    is_loose = claimed.form == "fraction" or (computed and claimed.unit.measures == "times")
    step = _step(claimed)
    if claimed.hedge == "over":
        return 0 < gap < min(step, _MOST_BOUNDED * size)
    if claimed.hedge in ("under", "nearly"):
        return 0 < -gap <= min(step, _MOST_HEDGED * size)
    if claimed.hedge or is_loose:
        return abs(gap) <= min(step / 2, _MOST_HEDGED * size)
    return abs(gap) <= min(_last_digit(claimed) * 0.500001, _MOST_UNHEDGED * size)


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
    measures, own = figure.unit.measures, figure.unit.size
    sizes = sorted({unit.size for unit in UNITS.values() if unit.measures == measures} - {own})
    return [replace(figure, value=figure.value * own / size, hedge="about") for size in sizes]


def bounds(claimed: Figure, stated: Figure) -> bool:
    """ "More than 5 million" is true of 8 million, though it is no rounding of it."""
    if not same_kind(claimed, stated) or claimed.is_time or claimed.unit != stated.unit or claimed.value <= 0:
        return False
    ratio = stated.value / claimed.value
    is_inside = {"over": 1 < ratio <= 2, "under": 0.5 <= ratio < 1}.get(claimed.hedge, False)
    return is_inside and {claimed.hedge, stated.hedge} not in _OPPOSITE_HEDGES


def same_kind(one: Figure, other: Figure) -> bool:
    """Whether the two could be answers to one question."""
    kinds = {(each.unit.measures, each.is_time, each.form == "ordinal") for each in (one, other)}
    return len(kinds) == 1


def _beside(figure: Figure, other: Figure) -> Figure:
    """A bare "1280" is an amount beside "1,280 metres". No stray "2019" passes for "about 2,000 metres"."""
    kinds = {figure.table_unit.measures, other.unit.measures}
    if not figure.unit.measures and other.unit.measures and (len(kinds) == 1 or kinds <= MONEY):
        figure = replace(figure, unit=figure.table_unit)
    is_amount = figure.may_be_amount and not other.is_time and figure.value == other.value
    return replace(figure, form="digits") if is_amount else figure


def _units_agree(one: Figure, other: Figure) -> bool:
    measures = {one.unit.measures, other.unit.measures}
    if len(measures) == 1:
        return len({one.unit.variety, other.unit.variety} - {""}) < 2
    bare = other if one.unit.measures else one
    # A quarter gives "three months", and a 3 in a working, but never "3 shops".
    if bare.unit.measures or (bare.noun and "period" in (one.form, other.form)):
        return False
    if measures & _UNCERTAIN_UNITS.get(bare.noun, set()):
        return True
    # 37 Gt is never 37 tonnes, though 37 MT may be.
    if bare.noun in SHORT_MEASURES and bare.noun != "mt" and "mass" in measures:
        return False
    if bare.form == "ordinal":
        # "In the 12th minute" is "after 12 minutes".
        return "time" in measures and bare.noun in ("minut", "hour", "day", "week", "month", "year")
    # A unit is often left to a table's header or to the reader, but "40 staff" is never "40%".
    return bare.form in ("digits", "words") and (not bare.noun or bool(measures & {"time", "times", "mass"}))


def _as_millions(figure: Figure, other: Figure) -> Figure:
    """ "5m people" is parsed as five metres."""
    is_short = figure.text.endswith("m") and figure.text[-2:-1].isdecimal() and figure.scale == 1
    if is_short and not other.unit.measures and other.value >= 1e5:
        return replace(figure, value=figure.value * 1e6, scale=1e6, unit=Unit())
    return figure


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
