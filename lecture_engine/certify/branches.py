"""f on cells where its branches meet, or where the argument of a root comes down to 0.

If a switch may change sign on a cell, f is run once for each sign, and the results are joined.
So (x < 0)·a + (x ≥ 0)·b lies between a and b, and a branch is bounded only where it is taken.
"""

from functools import cache
from typing import Any

import numpy as np

from ..formulas.elementary import ROOTS
from ..formulas.formulas import Formula
from .forms import Enclosure
from .intervals import Interval
from .steps import METHODS, run

MAX_ASSUMED = 3  # signs on one cell. Past these a switch is just an interval, which is still true
ROUNDINGS = 32  # a root's argument counts as 0 if it is below 0 by this many times its rounding,
SHORTFALL = 2.0**-40  # and either by at most this, or on a cell where it is no further above 0

Assumed = tuple[Any, ...]  # pairs of arrays: for each column, a switch's number and its sign


def at_points(f: Formula, x: Any) -> list[np.ndarray]:
    """f as balls: centres and radii, with a row for each output."""
    return [np.vstack(parts) for parts in zip(*(y.ball() for y in enclose(f, x)), strict=True)]


def branches_meet(f: Formula, x: Interval) -> bool:
    """Whether some comparison is undecided on this one cell."""
    values = _values(f, x)
    return any(values[i].low != values[i].high for i in _numbers(f, "compare"))


def enclose(f: Formula, x: Any, assumed: Assumed = ()) -> list:
    """As `run`, but case by case if x is an `Interval` or an `Enclosure`."""
    if type(x) not in (Interval, Enclosure) or not f.names & {"compare", *ROOTS}:
        return run(f, x, x.shape[1])
    values = _values(f, x, assumed)
    outputs, switches = [values[i] for i in f.results], _numbers(f, "switch")
    if "compare" not in f.names or not switches or len(assumed) == MAX_ASSUMED:
        return outputs
    undecided = np.vstack([values[i].low < values[i].high for i in switches])
    if not (split := undecided.any(axis=0)).any():
        return outputs
    count, copies = split.sum(), np.tile(np.flatnonzero(split), 3)
    first = np.take(switches, undecided.argmax(axis=0)[copies]), np.repeat([-1, 0, 1], count)
    assumed = *((i[copies], s[copies]) for i, s in assumed), first
    cases = enclose(f, _one_side(f, x[:, copies], *first), assumed)

    place, unknown = np.cumsum(split) - 1, x.constant(0.5)  # a mask that may be 0 or 1
    for k, y in enumerate(cases):
        below, zero, above = (y[:, place + j * count] for j in range(3))
        joined = unknown.select(unknown.select(below, zero), above)
        outputs[k] = x.constant(split).select(joined, outputs[k])
    return outputs


def _one_side(f: Formula, x: Any, switch: np.ndarray, sign: np.ndarray) -> Any:
    """Where the switch is the sign of an input minus a constant, cut the cell at that constant."""
    steps: dict[int, Any] = dict(enumerate(f.steps, f.n))
    low, high = x.low.copy(), x.high.copy()
    for number in set(switch.tolist()):
        (i,) = steps[number][1]
        name, (i, *rest) = steps.get(i, ("add", (i,)))
        c = steps.get(rest[0]) if rest else 0.0
        if name == "add" and i < f.n and isinstance(c, float):
            here = switch == number
            low[i, here & (sign >= 0)] = high[i, here & (sign <= 0)] = -c
    return _narrowed(x, low, high)


def _values(f: Formula, x: Any, assumed: Assumed = ()) -> list:
    """Every value of f, at the points of each cell where the assumed signs are right."""
    values = [x[[i]] for i in range(f.n)]

    @cache
    def at_one_point() -> list:
        point = x.low + 0.382 * (x.high - x.low)
        return _values(f, Interval(point, point))

    for number, step in enumerate(f.steps, f.n):
        if not isinstance(step, tuple):
            values.append(x.constant(np.full(x.shape[1], step)))
            continue
        name, given = step[0], [values[i] for i in step[1]]
        if name in ROOTS and isinstance(x, Enclosure) and ((z := given[0].interval).low < 0).any():
            error = ROUNDINGS * np.nan_to_num(at_one_point()[step[1][0]].ball()[1], posinf=0)
            excused = (-z.low <= error) & ((-z.low <= SHORTFALL) | (z.high <= error))
            given = [Enclosure(given[0].form, z.at_least(np.where(excused, 0, -np.inf)))]
        value = METHODS[name](*given)
        if name in ("compare", "signed"):
            low, high = np.round([given[1].low, given[1].high])
            if name == "signed":
                low, high = np.where(low >= 0, 0, -np.inf), np.where(high <= 0, 0, np.inf)
            value = _narrowed(value, np.fmax(low, -np.inf), np.fmin(high, np.inf))
        for switch, sign in assumed if name == "switch" else ():
            value = _narrowed(value, *np.where(switch == number, sign, [[[-1]], [[1]]]))
        values.append(value)
    return values


def _narrowed(x: Any, low: Any, high: Any) -> Any:
    """The part of x from `low` to `high`; or its nearest end, in a case that cannot arise."""
    interval = Interval(np.clip(low, x.low, x.high), np.clip(high, x.low, x.high))
    return Enclosure.best_of(x.form, interval) if isinstance(x, Enclosure) else interval


def _numbers(f: Formula, name: str) -> list[int]:
    return [i for i, step in enumerate(f.steps, f.n) if isinstance(step, tuple) and step[0] == name]
