"""Record f as a formula for a proof, and check the record against f's values."""

from contextlib import suppress
from typing import Any

import numpy as np

from ..arguments.boxes import Box
from ..formulas.formulas import Formula, count_inputs, is_symbolic, outputs_at
from ..formulas.recording import NotAFormula
from ..formulas.sampling import describe, on_points
from .bracket import MaybeSingular
from .branches import at_points, branches_meet
from .cells import scattered
from .intervals import Interval
from .steps import simplified

MAX_INPUTS = 3
MAX_STEPS = 5_000
WORSE_ROUNDING = 1024  # f may round this many times worse than the formula's intervals allow


class Reading:
    """f as it was `given`, as it was `written`, and in the `simple` steps that a proof knows.

    If f is not a formula on this box, NotAFormula gives the cause, and what to do.
    """

    def __init__(self, f: Any, box: Box) -> None:
        if (n := len(box)) > MAX_INPUTS:
            raise NotAFormula(f"f has {n} inputs, and a proof takes at most {MAX_INPUTS}")
        try:
            self.given, self.written = f, Formula.read(f, n)
            self.simple = simplified(self.written, n)
            if len(self.simple.steps) > MAX_STEPS:
                raise NotAFormula(f"it takes {len(self.simple.steps):,} steps, past {MAX_STEPS:,}")
            if callable(f) and not is_symbolic(f):
                self._compare(scattered(box))
        except NotAFormula as error:
            if count_inputs(f) not in (0, n):
                message = f"the network has {n} input(s), and f does not: {error}"
                raise NotAFormula(message) from None
            raise NotAFormula(
                f"f is not a formula that a proof can follow: {error}. Write it with NumPy's "
                "elementary functions, comparisons and np.where, or as a SymPy expression"
            ) from None

    def at(self, X: np.ndarray) -> list[np.ndarray]:
        """f at the columns of X as balls: centres and radii, with a row for each output."""
        return at_points(self.simple, Interval(X, X))

    @np.errstate(all="ignore")
    def _compare(self, X: np.ndarray) -> None:
        """Raise NotAFormula if f and its record differ at X, as they may if f tests for types."""
        centre, radius = self.at(X)
        y = np.full(centre.shape, np.nan, complex)
        for k, x in enumerate(X.T):
            with suppress(Exception):
                y[:, k] = outputs_at(self.given, x)
        if (apart := np.isfinite(y) & (abs(y - centre) > WORSE_ROUNDING * radius)).any():
            where = describe(X[:, apart.any(axis=0).argmax()])
            raise NotAFormula(f"it treats balls and numbers differently, as at {where}")

    def check_limits(self, point: tuple[float, ...], box: Box) -> None:
        """Raise NotAFormula if a singular point may only be a limit that balls cannot find."""
        f, x, reach = self.written, np.array(point), 2.0**-40 * np.abs(box).max(axis=1)
        try:
            if np.isinf(on_points(self.given, f.n, f.outputs)(x[None])).any():
                return
        except Exception:  # f itself has no value there
            return
        powers = [step[1] for step in f.steps if isinstance(step, tuple) and "power" in step[0]]
        near = Interval((x - reach)[:, None], (x + reach)[:, None])
        if any(np.abs(Formula(f.n, f.steps, pair)(*x)).max() < 1e-12 for pair in powers):
            cause = "it is 0**0"
        elif branches_meet(self.simple, near) or np.isnan(f(*x)).any():
            cause = "it chooses a branch and meets a pole, NaN or a limit such as 0/0"
        else:
            return
        place = describe(np.where(abs(x) < reach, 0, x))
        raise MaybeSingular(f"f cannot be bounded at {place}, where {cause}", point) from None
