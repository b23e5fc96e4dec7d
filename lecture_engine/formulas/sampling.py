"""Measuring a function on a box.

Sampling finds errors; it never proves that there are none. What it returns is a value that the
function really takes, and so a lower bound on the sup norm.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .formulas import Formula, as_function, outputs_at

Floats = NDArray[np.float64]
Sampled = Callable[[Floats], Floats]  # from (points, n) to (points,), or to (points, outputs)


def describe(point: Floats | Sequence[float]) -> str:
    """A point as a message shows it, such as "x = (0.5, -1)"."""
    digits = [5 + len(f"{abs(x):.0f}") if abs(x) < 1e11 else 6 for x in point[:6]]
    shown = ", ".join([*map("{:.{}g}".format, point, digits)] + ["…"] * (len(point) > 6))
    return f"x = {shown}" if len(point) == 1 else f"x = ({shown})"


def on_points(f: Any, n: int, outputs: int = 1, finite: bool = False) -> Sampled:
    """Turn f(x₁, …, xₙ), written for arrays, scalars or SymPy, into a function like `net.forward`.

    f means what it does to one point. So a formula is run on all the points at once, and any
    other f on each in turn: on whole arrays, x * np.max([x, y]) would be another function.
    NaN and complex values raise a ValueError that names the point. A pole gives infinity,
    or the same error if f must be `finite`.

    >>> on_points(lambda x, y: x if x > y else y, 2)(np.array([[1.0, 2.0], [4.0, 3.0]]))
    array([2., 4.])
    """
    function, formula = as_function(f, n), None
    with suppress(Exception):  # a real fault comes up again in `at`
        formula = Formula.read(f, n)

    def at(x: Floats) -> NDArray[Any]:
        try:
            y = outputs_at(function, x)
        except (ZeroDivisionError, OverflowError):
            return np.full(outputs, np.inf)
        except (TypeError, ValueError) as error:
            where = f"f, called with n = {n} number(s), fails at {describe(x)}"
            raise ValueError(f"{where}: {error}") from error
        if y.dtype == object and all(hasattr(value, "__complex__") for value in y):
            y = y.astype(complex)  # fractions, and SymPy's and mpmath's numbers
        if len(y) != outputs or y.dtype.kind not in "biufc":
            wanted = f"{outputs} numbers" if outputs > 1 else "one number"
            raise ValueError(f"f must return {wanted}, but gives {y.tolist()} at {describe(x)}")
        return y

    @np.errstate(all="ignore")
    def g(X: Floats) -> Floats:
        X = np.asarray(X, float)
        values = _by_formula(formula, X, at) if formula and formula.outputs == outputs else None
        values = np.array([at(x) for x in X]) if values is None else values
        poles = finite & np.isinf(values)
        faults = {"NaN": np.isnan(values), "complex": np.iscomplex(values), "infinite": poles}
        for fault, bad in faults.items():
            if bad.any():
                where = describe(X[bad.argmax() // outputs])
                raise ValueError(f"f is {fault} at {where}; it must be real")
        return values.real.astype(float).reshape(len(X), *[outputs] * (outputs > 1))

    return g


def _by_formula(formula: Formula, X: Floats, at: Sampled) -> Floats | None:
    """The formula at X. None if f differs at a few of the points, as one that tests types may."""
    values, step = np.empty((len(X), formula.outputs)), max(64, 2**22 // (len(formula.steps) + 1))
    try:
        run = formula.compile(None, float)
        for i in range(0, len(X), step):
            for k, y in enumerate(run(*X[i : i + step].T.copy())):
                values[i : i + step, k] = y
        first_nan = int(np.isnan(values).any(axis=1).argmax())
    except (TypeError, ValueError):  # a step is for whole numbers only, or there are no points
        return None
    few = sorted({first_nan, *(int(share * len(X)) for share in (0.382, 0.5, 0.854))})
    theirs, ours = np.array([at(x) for x in X[few]], np.complex128), values[few]
    tolerance = 1e-12 * np.abs(values).max(initial=0, where=np.isfinite(values))
    same = (theirs == ours) | (abs(theirs - ours) <= tolerance) | np.isnan(theirs) & np.isnan(ours)
    return values if same.all() else None


def grid(axis: Floats, n: int) -> Floats:
    """Every point whose n coordinates all lie in `axis`, one to a row."""
    return np.stack(np.meshgrid(*[axis] * n, indexing="ij"), axis=-1).reshape(-1, n)


def into_box(T: Floats, box: ArrayLike) -> Floats:
    """The points T of [−1, 1]ⁿ, moved to the box whose sides are these pairs (low, high)."""
    low, high = np.transpose(box)
    inside = (low / 2 + high / 2 + (high / 2 - low / 2) * T).clip(low, high)
    return np.where(T == -1, low, np.where(T == 1, high, inside))


def from_box(X: Floats, box: ArrayLike) -> Floats:
    """The points X of the box, moved to [−1, 1]ⁿ."""
    low, high = np.transpose(box)
    return (X - (low / 2 + high / 2)) / (high / 2 - low / 2)


def worst_point(g: Sampled, box: Sequence, *, points: int | None = None) -> tuple[float, Floats]:
    """The largest |g| found on the closed box, and where. NaN counts as infinite.

    About `points` values are taken, the same ones every time: three quarters spread over the box,
    and the rest climbing from the best of those.

    >>> size, x = worst_point(lambda X: X[:, 0] - X[:, 0] ** 2 + 2, [(-1, 1)])
    >>> round(size, 9), round(float(x[0]), 4)
    (2.25, 0.5)
    """
    n = len(box)
    points = max(16, min(20_000, 2_000_000 // n) if points is None else points)
    random = np.random.default_rng(0)

    def size(X: Floats) -> Floats:
        values = np.abs(np.asarray(g(into_box(X, box)), dtype=float))
        return np.where(np.isnan(values), np.inf, values)

    X = _spread(n, points * 3 // 4, random)
    sizes = size(X)
    rounds, climbers = min(12, points // 16), min(8, 1 + points // 500)
    tries = max(1, points // (4 * rounds * climbers))
    best = np.argpartition(sizes, -climbers)[-climbers:]
    step = 2 / len(X) ** (1 / n)  # the distance between neighbouring samples
    X, sizes = X[best], sizes[best]
    for _ in range(rounds):
        moves = random.uniform(-step, step, (climbers, tries, n))
        if n > 3:  # in many dimensions a move is likelier to help if it changes few coordinates
            moves *= random.random(moves.shape) < 2 / n
        near = np.clip(X[:, None] + moves, -1, 1)
        found = size(near.reshape(-1, n)).reshape(climbers, tries)
        better = found.max(axis=1) > sizes
        X[better] = near[better, found.argmax(axis=1)[better]]
        sizes = np.maximum(sizes, found.max(axis=1))
        step *= 0.5 ** (1 / np.sqrt(n))
    return float(sizes.max()), into_box(X[sizes.argmax()], box)


def _spread(n: int, count: int, random: np.random.Generator) -> Floats:
    """About `count` points of [−1, 1]ⁿ: corners, centre, a grid if one fits, and random points."""
    if n == 1:
        return np.linspace(-1, 1, count | 1)[:, None]
    if 3**n <= count // 2:  # an odd number to a side, so that the grid holds the axes
        side = int((count // 2) ** (1 / n) + 1e-9)
        regular = grid(np.linspace(-1, 1, (side - 1) | 1), n)
    elif 2**n <= count // 2:
        regular = grid(np.array([-1.0, 1.0]), n)
    else:  # corners with every proportion of plus signs
        share = np.linspace(0, 1, count // 2)[:, None]
        regular = np.where(random.random((count // 2, n)) < share, 1.0, -1.0)
    scattered = random.uniform(-1, 1, (count - len(regular) - 1, n))
    scattered[::2] = np.sin(np.pi / 2 * scattered[::2])  # crowd half of them towards the faces
    return np.vstack([regular, np.zeros((1, n)), scattered])
