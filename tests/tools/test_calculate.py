import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tools.calculate import calculate
from tools.types import Failure


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("(120 - 80) / 80 * 100", 50),
        ("0.1 + 0.2", 0.3),
        ("2^10 =", 1024),
        (" $1,000 × 2\n", 2000),
        ("12,34,567 − 567", 1_234_000),
        ("२.५ * 10⁷", 25_000_000),
        ("15% of 200", 30),
        ("200 * (1 + 15%)", 230),
        ("7 % 4", 3),
        ("3 x 4", 12),
        ("ROUND(math.sqrt(2), 2)", 1.41),
        ("max(1,200, 900)", 1200),
        ("mean([1, 2, 6])", 3),
    ],
)
def test_arithmetic_as_people_write_it(expression, value):
    assert calculate(expression).value == value


@pytest.mark.parametrize(
    ("expression", "hint"),
    [
        ("9**9**9", "too large"),
        ("3999999**3999999", "too large"),
        ("1e308 * 10", "too large"),
        ("(" * 5000, "limit"),
        ("1/0", "zero"),
        ("(-8)**(1/3)", "no real value"),
        ("max(100,200)", "comma"),
        ("200 + 15%", "ambiguous"),
        *(
            (text, "not arithmetic")
            for text in ["", "1,5 * 2", "5 km", "open('a')", "(1).real", "[1] * 9", "1 # 2"]
        ),
    ],
)
def test_what_has_no_clear_value_is_refused_with_the_reason(expression, hint):
    assert hint in calculate(expression).message


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*"0129.,+-*/^%()[] e", "**", "round(", "log(", "pi", "\x00"]), max_size=14))
def test_any_expression_gives_a_finite_number_or_a_failure(pieces):
    result = calculate("".join(pieces))
    assert isinstance(result, Failure) or math.isfinite(result.value)
