"""Controls. Each has finitely many stops, so that every state can be drawn ahead of time."""

import math
from collections.abc import Callable, Iterable, Mapping
from functools import wraps
from numbers import Real
from typing import Any

import numpy as np

from lecture_code.explore.style import number
from lecture_engine.formulas.sampling import on_points

OWN = "your own"
State = tuple[int, ...]  # the position of each of an explorer's controls


class Control:
    """A label and its stops: values, or a mapping from the text shown to the value passed."""

    def __init__(self, label: str, stops: Iterable[Any], start: Any = None) -> None:
        self.label = label
        if isinstance(stops, Mapping):
            self.texts, self.values = list(stops), list(stops.values())
        else:
            self.values = list(stops)
            self.texts = [v if isinstance(v, str) else number(v, 3) for v in self.values]
        if len(set(self.texts)) < max(2, len(self.texts)):
            raise ValueError(f"{label} needs two or more stops, all different, not {self.texts}")
        self.start = 0 if start is None else self.stop(start)

    def stop(self, wanted: Any) -> int:
        """The position of a stop, given its value or its text."""
        for index, (text, value) in enumerate(zip(self.texts, self.values, strict=True)):
            if isinstance(wanted, Real) and isinstance(value, Real):
                if math.isclose(wanted, value):
                    return index
            elif wanted in (text, value):
                return index
        raise ValueError(f"{self.label} has no stop at {wanted!r}; it has {', '.join(self.texts)}")


class Slider(Control):
    """Stops in order along a line.

    >>> Slider("tolerance ε", [0.1, 1e-3, 1e-5], start=1e-3).texts
    ['0.1', '10⁻³', '10⁻⁵']
    """


class Choice(Control):
    """One of a few named options."""


class Function(Choice):
    """A choice among named functions of n arrays, to which a reader may add their own."""

    def __init__(
        self, label: str, stops: Mapping[str, Callable[..., Any]], start: Any = None, n: int = 1
    ) -> None:
        super().__init__(label, stops, start)
        self.n = n

    def with_own(self, f: Any) -> "Function":
        """A copy with one more stop, `OWN`, for a reader's f of numbers or of arrays."""
        sampled = on_points(f, self.n, finite=True)

        @wraps(f, assigned=(), updated=())  # so that `inspect.unwrap` gives f to a proof
        def on_arrays(*coordinates: Any) -> Any:
            points = np.stack(np.broadcast_arrays(*coordinates), axis=-1)
            return sampled(points.reshape(-1, self.n)).reshape(points.shape[:-1])

        stops = dict(zip(self.texts, self.values, strict=True))
        return Function(self.label, stops | {OWN: on_arrays}, n=self.n)


class Switch(Control):
    """Off or on: the function gets False or True."""

    def __init__(self, label: str, start: bool = False) -> None:
        super().__init__(label, {"off": False, "on": True}, start)
