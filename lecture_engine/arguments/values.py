"""Checks on the arguments that many functions share."""

import math
import numbers
from collections.abc import Collection
from typing import Any

import numpy as np

from .limits import MAX_BITS, MAX_FACTORS, MAX_FOLDS, MAX_NEURONS, MAX_WEIGHTS, R_RANGE, amount


def real(name: str, value: Any) -> float:
    """`value` as a finite float, or a ValueError that names the argument."""
    is_number = isinstance(value, numbers.Real) or not isinstance(value, str | numbers.Complex)
    try:
        if is_number and not isinstance(value, bool | np.bool_) and math.isfinite(value):
            return float(value)
    except (TypeError, OverflowError):
        pass
    raise ValueError(f"{name} must be a finite real number, not {value!r}")


def positive(name: str, value: Any) -> float:
    """`value` as a finite positive float."""
    if (number := real(name, value)) <= 0:
        raise ValueError(f"{name} must be positive, not {value!r}")
    return number


def whole(name: str, value: Any, least: int = 1, most: float = math.inf) -> int:
    """`value` as an int from `least` to the limit `most`."""
    integral = isinstance(value, (int, numbers.Integral))  # `int` first: it is far quicker to test
    if not integral or isinstance(value, bool) or int(value) < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}")
    if value > most:
        raise ValueError(f"{name} = {amount(int(value))} is past the limit of {most:,}")
    return int(value)


def real_array(values: Any, name: str) -> np.ndarray:
    if (array := np.asarray(values)).dtype.kind not in "biufO":
        raise ValueError(f"{name} must hold real numbers, not {values!r:.60}")
    return array


def float_array(values: Any, name: str) -> np.ndarray:
    """`values` as an array that a forward pass can read, or a ValueError that names them."""
    if (array := real_array(values, name)).dtype == object and None in array.flat:
        raise ValueError(f"{name} must hold real numbers, not None")
    try:
        return array if array.dtype == np.float32 else array.astype(float, copy=False)
    except (TypeError, OverflowError) as error:
        raise ValueError(f"{name} must hold real numbers that fit a float: {error}") from None


def one_of(name: str, value: Any, choices: Collection[str]) -> str:
    """`value`, if it is among `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
    return value


def checked_scale(name: str, value: Any) -> float:
    if not R_RANGE[0] <= (value := positive(name, value)) <= R_RANGE[1]:
        raise ValueError(f"{name} must be from {R_RANGE[0]:g} to {R_RANGE[1]:g}, not {value:g}")
    return value


def checked_bits(bits: Any, most: float = MAX_BITS) -> int:
    number = whole("bits", bits)
    if number != 24 and not 53 <= number <= most:
        raise ValueError(
            f"bits must be 24 (float32), 53 (float64), or more, up to {MAX_BITS:,}, not {bits}"
        )
    return number


def checked_factors(n: int) -> int:
    return whole("n", n, most=MAX_FACTORS)


def checked_folds(k: Any) -> int:
    if (k := whole("k", k)) > MAX_FOLDS:
        raise ValueError(f"k is at most {MAX_FOLDS}: float64 has no bits left for more folds")
    return k


def checked_depth(depth: int | None) -> int | None:
    return None if depth is None else whole("depth (unless None)", depth)


def checked_parts(q: int, least: int = 1) -> int:
    return whole("q", q, least, MAX_NEURONS)


def generator(seed: int) -> np.random.Generator:
    return np.random.default_rng(whole("seed", seed, least=0))


def check_size(n: int, most: int = MAX_WEIGHTS, **rows: int) -> None:
    """Refuse more than `most` inputs, or a matrix of n columns with too many rows."""
    n = whole("n", n, most=most)
    for name, value in rows.items():
        whole(f"for n = {n:,}, {name}", value, most=min(MAX_NEURONS, MAX_WEIGHTS // n))
