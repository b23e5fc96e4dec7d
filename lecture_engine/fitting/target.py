"""The function to be approximated, and how far a fit is from it: sampled, then proved."""

import math
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, cached_property
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

import numpy as np

from ..arguments.values import positive
from ..bounds.request import PrecisionError, tolerance_above
from ..certify.bracket import Singularity
from ..certify.candidates import Chebyshev, NetworkCandidate
from ..certify.certificate import rounding_allowance
from ..certify.reading import Reading
from ..certify.search import BranchAndBound
from ..formulas.formulas import box_of, count_outputs
from ..formulas.recording import NotAFormula
from ..formulas.sampling import Floats, describe, grid, into_box, on_points, worst_point
from .features import close_in
from .interpolant import Interpolant

MAX_INPUTS = 6
MAX_DEGREE = {1: 192, 2: 40, 3: 10}  # in each of n variables. The bits grow like its square
MARGIN = 1.5  # samples can miss the very top of the error, so it must pass with this much to spare

Trial = tuple[float, Any]  # a fit's error at a few points that it has not seen, and the fit


class Assessment(NamedTuple):
    """What is known of a fit, which is a network or a polynomial."""

    fit: Any  # None if every fit overflowed
    needs: float  # the least tolerance that it may be said to meet
    error: float  # the largest error found,
    where: Floats  # and its place
    bound: float | None = None  # proved, with the rounding

    def accepted(self, eps: float, limit: str, share: float = 1) -> "Assessment":
        """Itself, if it meets this share of `eps`. If not, a refusal blames the `limit`."""
        if self.needs < share * eps:
            return self if self.bound and self.bound < share * eps else self._replace(bound=None)
        if self.needs == math.inf:
            raise PrecisionError(f"no eps is within reach: {limit} overflow, or cannot be bounded")
        reach = tolerance_above(self.needs / share, margin=1.01)
        raise PrecisionError(
            f"eps={eps:g} is too fine for {limit}: the best within reach is eps={reach:g}, and "
            f"the error is worst near {describe(self.where)}. Look there for a jump, a pole or "
            "fine detail in f, or take a larger eps or a smaller box",
            reach,
        )


class Target:
    """f on its box, with its `formula` if it has one, and the means to assess a fit to it."""

    def __init__(self, f: Any, R: float | None, box: Any, n: int | None) -> None:
        self.box = box_of(f, R, box, n)
        self.n = n = len(self.box)
        if n > MAX_INPUTS:
            raise ValueError(f"f may have at most {MAX_INPUTS} inputs, not n = {n}")
        self._sample = on_points(f, n, count_outputs(f, self.box))
        self.rounding = cache(self._rounding)
        self.formula: Reading | None = None
        self.abandoned = 0  # how many proofs have run past their work limit
        self.work = 0.0  # spent on proofs, in roughly microseconds
        try:
            self.formula = Reading(f, self.box)
        except NotAFormula as error:
            self.why_sampled = str(error)

    def warn_if_sampled(self) -> None:
        """Tell the caller of a public function that its result is not proved, and why."""
        if self.formula is None:
            warnings.warn(
                f"f was only sampled, so a narrow feature may have been missed: {self.why_sampled}",
                stacklevel=3,
            )

    def values(self, X: Floats) -> Floats:
        """f at the points X, a column to an output; or a refusal if one of them is a pole."""
        y = self._sample(X).reshape(len(X), -1)
        if np.isinf(y).any():
            raise _pole(f"f is infinite at {describe(X[np.isinf(y).any(axis=1).argmax()])}")
        return y

    def gap(self, fit: Any, X: Floats) -> Floats:
        """|fit − f| at the points X, in the output where it is largest."""
        return abs(fit.forward(X).reshape(len(X), -1) - self.values(X)).max(axis=1)

    @cached_property
    def sharpest(self) -> tuple[Floats, Floats]:
        """For one input: points that close in on the sharpest places of f, and its corners."""
        return close_in(self.values, *self.box[0]) if self.n == 1 else (np.empty((0, self.n)),) * 2

    def floor(self, rounding: float) -> float:
        """For one input, an error that no fit beats: half a jump in f, or this share of |f|."""
        ((low, high),) = self.box
        x = np.union1d(self.sharpest[0], np.linspace(low, high, 33))
        y, touching = self.values(x[:, None]) / 2, x[2:] - x[:-2] < 1e-15 * (high - low)
        return abs(y[2:] - y[:-2])[touching].max(initial=2 * rounding * abs(y).max())

    def first_within(self, trials: Iterable[Trial], eps: float) -> Assessment:
        """The first fit that is within `eps`, or else the best. Either is proved, if it can be.

        Which is best never depends on `eps`, so the tolerance that a refusal quotes will succeed.
        """
        ranked = []
        faults: list[Floats] = []  # where earlier fits failed
        for rough, fit in trials:
            ranked.append((least := MARGIN * rough + self._compulsory_rounding(fit), rough, fit))
            if least < eps and not (faults and self.gap(fit, np.array(faults)).max() >= eps):
                seen = self.measure(fit, rough)
                if seen.needs < eps and (seen := self.prove(seen, eps)).needs < eps:
                    return seen
                faults.append(seen.where)
        if not (leaders := sorted(ranked, key=itemgetter(0))[:4]):
            return Assessment(None, math.inf, math.inf, np.mean(self.box, axis=1))
        seen = min((self.measure(fit, rough) for _, rough, fit in leaders), key=attrgetter("needs"))
        # Prove what the samples suggest, which is quick; or else whatever is true.
        found = self.prove(seen, seen.needs if 0 < seen.needs < math.inf else None)
        found = found if found.needs <= seen.needs else self.prove(seen, None)
        return found._replace(needs=max(found.needs, seen.needs))

    def measure(self, fit: Any, rough: float = 0) -> Assessment:
        """Search the box for the error, which is known to be at least `rough`."""
        points = 12_000 if self.n == 1 else 24_000
        _, where = worst_point(lambda X: self.gap(fit, X), self.box, points=points)
        X = np.vstack([where, self.sharpest[0]])
        gaps = np.nan_to_num(self.gap(fit, X), nan=math.inf, posinf=math.inf)
        error = max(rough, float(gaps.max()))
        needs = MARGIN * error + self._compulsory_rounding(fit)
        return Assessment(fit, needs, error, X[gaps.argmax()])

    def _rounding(self, fit: Any) -> float:
        """The worst case of a network's rounding; infinite if its activation is no formula."""
        with suppress(NotAFormula):
            return 0 if isinstance(fit, Interpolant) else rounding_allowance(fit, self.box)
        return math.inf

    def _compulsory_rounding(self, fit: Any) -> float:
        """Float32 rounds too coarsely to be left to samples, so its worst case always counts."""
        return self.rounding(fit) if getattr(fit, "bits", 53) == 24 else 0

    def prove(self, seen: Assessment, eps: float | None, work: float = 0) -> Assessment:
        """What a proof makes of these samples, if f is a formula. It stops once `eps` is decided.

        With a limit on its `work`, it tries to decide `eps` even if the error is very close.
        """
        if self.formula is None:
            return seen
        fit, rounding, goal = seen.fit, self.rounding(seen.fit), eps
        if eps and seen.error + min(seen.error / 4, rounding) + rounding < eps:
            goal = eps - rounding  # there is room for a bound
        try:
            is_polynomial, box = isinstance(fit, Interpolant), self.box
            N = Chebyshev(fit.c, box) if is_polynomial else NetworkCandidate(fit, box)
            proof = BranchAndBound(N, self.formula, box, goal)
            if work:
                proof.max_work = 1e3 * work
                proof.slack = 1e-4 if self.n == 1 and fit.activation.is_relu else 0.01
            self.work += proof.run().e.work / 1e3
        except NotAFormula as error:  # f meets 0⁰, or the activation is no formula
            self.formula, self.why_sampled = None, str(error)
            return seen
        except Singularity as fault:
            raise _pole(f"f has a pole, or is undefined, at {describe(fault.where)}") from None
        if eps and not work and proof.lower < eps <= proof.upper and "work limit" in proof.note:
            self.abandoned += 1
            if self.abandoned > 1:
                raise PrecisionError(
                    f"samples put the error at {seen.error:.1e}, but the proof ran past its work "
                    "limit. Take a larger eps or a smaller box; or call f on float(x), so that it "
                    "is only sampled"
                )
        if proof.lower > seen.error:
            seen = seen._replace(error=proof.lower, where=proof.where)
        needs = proof.upper * (1 if eps else 1.1) + self._compulsory_rounding(fit)
        bound = max(seen.error, math.nextafter(proof.upper + rounding, math.inf))
        return seen._replace(needs=needs, bound=bound if bound < math.inf else None)


def lowest_degree(interpolate: Callable[[int], Any], target: Target, eps: float) -> Assessment:
    """The assessment of the first interpolant that is within ε/2 of f."""
    if (n := target.n) not in MAX_DEGREE:
        raise ValueError(f"stone_weierstrass takes at most 3 inputs, not {n}; approximate takes 6")
    eps, most = positive("eps", eps), MAX_DEGREE[n]
    X = into_box(grid(np.cos(np.linspace(0, np.pi, 2 * most + 3)), n), target.box)
    y = target.values(X)
    fits = (interpolate(d) for d in range(most + 1) if d <= 64 or d % 8 == 0)
    best = target.first_within(((rough_error(p, X, y, 1), p) for p in fits), eps / 2)
    return best.accepted(eps, f"polynomials of degree {most} (approximate may go further)", 1 / 2)


def rough_error(fit: Any, X: Floats, y: Floats, noisy_bits: int = 2) -> float:
    """The largest error at X, but no less than float64 can show."""
    error = abs(fit.forward(X).reshape(y.shape) - y).max()
    noise = 2.0 ** (noisy_bits - 53) * abs(y).max()
    return math.inf if np.isnan(error) else float(max(error, noise))


def _pole(fault: str) -> PrecisionError:
    return PrecisionError(
        f"no eps is within reach: {fault}, so the best error is infinite. "
        "Choose a box on which f is continuous"
    )
