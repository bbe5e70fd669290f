"""Numbers as people write them: 0.25, "1/4", "25 %", "0,25"."""

import re
from fractions import Fraction
from numbers import Integral, Real
from typing import Any

import numpy as np

from math_ai_agents.inputs.limits import MAX_MAGNITUDE

_DECIMAL = r"(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d{1,3})?"
_GROUPED = r"[1-9]\d{0,2}((,\d{3})+(\.\d+)?|(\s\d{3})+([.,]\d+)?)"
NUMBER_PATTERN = rf"^\s*[-+−]?({_DECIMAL}(\s*/\s*{_DECIMAL})?|{_GROUPED})\s*%?\s*$"


class NotANumberError(ValueError):
    """Its text is the remedy."""


def readings(text: str) -> list[float]:
    """Every number that the text can mean: none for "ten", two for "1,000"."""
    if len(text) > 100 or not re.match(NUMBER_PATTERN, text):
        return []
    digits = re.sub(r"[\s%]", "", text).replace("−", "-")
    unit = Fraction(1, 100) if "%" in text else Fraction(1)
    above, _, below = digits.partition("/")
    values = [
        unit * numerator / denominator
        for numerator in _comma_readings(above)
        for denominator in _comma_readings(below or "1")
        if denominator
    ]
    return [float(value) for value in dict.fromkeys(values) if abs(value) < 10**308]


def _comma_readings(digits: str) -> list[Fraction]:
    spellings = [digits.replace(",", ".")] if digits.count(",") + digits.count(".") <= 1 else []
    if re.fullmatch(rf"[-+]?{_GROUPED}", digits):
        spellings.append(digits.replace(",", ""))
    return [Fraction(spelling) for spelling in spellings]


def to_number(value: Any) -> float:
    """The one finite number that `value` means."""
    if type(value) in (float, int) and -MAX_MAGNITUDE <= value <= MAX_MAGNITUDE:
        return float(value)
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if isinstance(value, str):
        match readings(value):
            case [value]:
                pass
            case [first, second, *_]:
                raise NotANumberError(
                    f"That can mean {first:.15g} or {second:.15g}. Write the one that you mean."
                )
    if isinstance(value, bool) or not isinstance(value, Real):
        raise NotANumberError('Write a number, such as 0.25 or "1/4".')
    if not abs(int(value) if isinstance(value, Integral) else float(value)) <= MAX_MAGNITUDE:
        raise NotANumberError(f"Write a finite number, at most {MAX_MAGNITUDE:g} in size.")
    return float(value)
