"""Problems that ask for numbers, which the judge verifies without knowing how to find them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from lecture_code.problems.cases import Case
from lecture_code.problems.model import Array, Rejected, Sketch, Verdict


@dataclass(frozen=True, kw_only=True)
class Verify:
    """Pass when `verify(case, *arrays)` says so."""

    parts: tuple[str, ...] | None
    requirement: str
    verify: Callable[..., Verdict]
    draw: Callable[..., Sketch] | None = None

    def rules(self) -> str:
        return self.requirement

    def judge(self, case: Case, arrays: Sequence[Array]) -> Verdict:
        if self.parts and len(arrays) != len(self.parts):
            raise Rejected("wrong-form", f"Expected ({', '.join(self.parts)}).")
        draw = partial(self.draw, case, *arrays) if self.draw else None
        return replace(self.verify(case, *arrays), draw=draw)


def shaped(name: str, array: Array, shape: tuple[int, ...]) -> Array:
    """The array in this shape. Rejects it if it differs by more than axes of length 1."""
    if array.squeeze().shape != tuple(length for length in shape if length != 1):
        raise Rejected("wrong-form", f"{name} has shape {array.shape}, and needs shape {shape}.")
    return array.reshape(shape)


def positive(name: str, array: Array) -> float:
    """The single positive number that the array holds."""
    value = float(shaped(name, array, ()))
    if value <= 0:
        raise Rejected("wrong-form", f"{name} is {value:g}, and must be positive.")
    return value


def within(error: float, tolerance: float, message: str) -> Verdict:
    """Pass if the error is below the tolerance; NaN is not."""
    if not error < float("inf"):
        raise Rejected("not-finite", "The result is so far out that checking it overflows.")
    return Verdict(None if error < tolerance else "inaccurate", message, float(error), tolerance)
