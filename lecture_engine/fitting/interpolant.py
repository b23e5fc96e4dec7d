"""A polynomial on a box, as a series of Chebyshev polynomials."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from flint import fmpq_poly, fmpz_poly
from numpy.typing import ArrayLike, NDArray

from ..arguments.boxes import Box, describe_box
from ..formulas.sampling import Floats, from_box
from ..numbers.balls import as_fractions, exact

Terms = dict[tuple[int, ...], Fraction]


def along_each_axis(matrix: NDArray[Any], values: NDArray[Any], n: int) -> NDArray[Any]:
    """Apply a square matrix in each of n variables in turn. A last axis holds the outputs."""
    values = values.reshape((len(matrix),) * n + (-1,))
    for _ in range(n):
        values = np.tensordot(matrix, values, axes=(1, n - 1))
    return values


@dataclass(frozen=True, eq=False, repr=False)
class Interpolant:
    """Σ c[r₁, …, rₙ, output] T_r₁(t₁) ⋯ T_rₙ(tₙ), where t is x moved from the box to [−1, 1]ⁿ."""

    c: Floats
    box: Box

    @property
    def degree(self) -> int:
        """The total degree."""
        return int(np.argwhere(self.c)[:, :-1].sum(axis=1).max(initial=0))

    @property
    def terms(self) -> list[Terms]:
        """Each output in powers of x. The coefficients are huge and nearly cancel, so are exact."""
        c, size = as_fractions(self.c), len(self.c)
        for low, high in (map(exact, side) for side in reversed(self.box)):
            t = fmpq_poly([-low - high, 2]) / (high - low)
            T = [fmpq_poly(fmpz_poly.chebyshev_t(r))(t) for r in range(size)]
            c = np.tensordot([[T_r[k] for T_r in T] for k in range(size)], c, (1, c.ndim - 2))
        return [
            {r: Fraction(int(a.p), int(a.q)) for r, a in np.ndenumerate(part) if a or not any(r)}
            for part in np.moveaxis(c, -1, 0)
        ]

    @property
    def coefficients(self) -> Terms | list[Terms]:
        """The polynomial as `polynomial` takes it; a list of them if there are several outputs."""
        return self.terms if self.c.shape[-1] > 1 else self.terms[0]

    def forward(self, X: Floats) -> Floats:
        """The values at points of shape (points, n), in the shape that a network gives them."""
        t = from_box(X, self.box).T
        first, *others = np.polynomial.chebyshev.chebvander(t, len(self.c) - 1)
        values = np.tensordot(first, self.c, axes=1)
        for T in others:
            values = np.einsum("pr,pr...->p...", T, values)
        return values if self.c.shape[-1] > 1 else values[:, 0]

    def __call__(self, *inputs: ArrayLike) -> Floats:
        if len(inputs) != len(self.box):
            raise ValueError(f"this polynomial takes {len(self.box)} input(s), not {len(inputs)}")
        X = np.stack(np.broadcast_arrays(*inputs), axis=-1)
        values = self.forward(X.reshape(-1, len(inputs)))
        return values.reshape(X.shape[:-1] + values.shape[1:])[()]

    def __setstate__(self, state: dict[str, Any]) -> None:
        if R := state.get("R"):  # pickled by version 0.1
            state = {"c": state["c"][..., None], "box": ((-R, R),) * state["c"].ndim}
        vars(self).update(state)

    def __repr__(self) -> str:
        return f"<Interpolant of degree {self.degree} on {describe_box(self.box)}>"
