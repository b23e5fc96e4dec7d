"""Which hidden layers `approximate` tries, and in what order."""

import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import product
from operator import attrgetter, itemgetter
from typing import Any

import numpy as np

from ..arguments.values import positive, whole
from ..formulas.sampling import Floats, from_box, into_box
from ..formulas.sigma import Sigma
from ..layers.weights import format_name
from ..numbers.rounding import FLOATS
from ..progress import progress
from . import layers
from .features import Feature, features_near
from .layers import Layout
from .target import MARGIN, Assessment, Target, Trial, rough_error

WIDTHS = (2, 4, 8, 12, 16, 24, 32, 48, 64, 96, 128, 160, 192, 256, 384, 512, 768, 1024)
MAX_FEATURES = {1: 12, 2: 2}  # that a search in n inputs may find on its way

# How much to squeeze each activation so that it bends as sharply as tanh, found by experiment.
SQUEEZE = {"tanh": 1, "sigmoid": 2, "softplus": 2, "silu": 2, "gelu": 2.5, "relu": 2}

Design = tuple[Layout, float]  # and its steepness


class Widening:
    """The search for a hidden layer, with `row` and `solve` as the chapter gives them."""

    def __init__(
        self, row: Layout, solve: Callable, target: Target, sigma: Sigma, bits: int
    ) -> None:
        if bits not in tuple(FLOATS):
            raise ValueError(f"bits must be 24 or 53, not {bits!r}; stone_weierstrass takes more")
        self.row, self.solve, self.target, self.bits = row, solve, target, int(bits)
        self.sigma, self.familiar = sigma, sigma.built_in and sigma.name in SQUEEZE
        self.corners = [Feature(tip, 0) for tip in from_box(target.sharpest[1], target.box)]

    def narrowest_within(self, eps: float) -> Assessment:
        # Narrow fits are quick, and in one input they already show most features.
        stages = [WIDTHS[:11], WIDTHS[11:]] if self.target.n == 1 else [WIDTHS]
        best = self._search(stages, eps := positive("eps", eps))
        kind = f"{self.sigma.name} neurons in {format_name(self.bits)}"
        return best.accepted(eps, f"{WIDTHS[-1]:,} {kind}")

    def best_of_width(self, neurons: Any) -> Assessment:
        if (m := whole("neurons", neurons)) > WIDTHS[-1]:
            raise ValueError(f"neurons must be at most {WIDTHS[-1]:,}, not {m:,}")
        best = self._search([[m]], 0)
        return best if best.fit else best.accepted(0, f"{m:,} {self.sigma.name} neurons")

    def _search(self, stages: Sequence[Sequence[int]], eps: float) -> Assessment:
        """Go through each list of widths, and again whenever the best fit has missed a feature."""
        found, self.features = list[Assessment](), list(self.corners)
        for widths in stages:
            if found and self._futile(widths[0], eps, min(one.needs for one in found)):
                break
            while True:
                trials = self._bounded_first(self._trials(widths), eps)
                found.append(best := self.target.first_within(trials, eps))
                if best.needs < eps:
                    return best
                if not self._learn_from(best):
                    break
        return min(found, key=attrgetter("needs"))

    def _futile(self, m: int, eps: float, reached: float) -> bool:
        """Whether m neurons or more can neither meet eps, nor halve the tolerance reached."""
        floor = self.target.floor(m * 2.0**-24 / MARGIN if self.bits == 24 else 2.0**-51)
        return eps < floor and reached < 2 * MARGIN * floor

    def _learn_from(self, assessment: Assessment) -> bool:
        """Note the features of f where this fit is worst. False if none is new."""
        target = self.target
        if len(self.features) - len(self.corners) >= MAX_FEATURES.get(target.n, 0):
            return False
        found = features_near(target.values, target.box, assessment.where, assessment.error)
        new = [one for one in found if not any(map(one.is_like, self.features))]
        self.features += new
        return bool(new)

    def _bounded_first(self, trials: Iterator[Trial], eps: float) -> Iterator[Trial]:
        """A `bound` is worth half as many neurons again, unless `eps` is near float64's limit."""
        target, waiting = self.target, deque[Trial]()
        size = abs(target.values(into_box(layers.points(target.n, [], 2)[0], target.box))).max()
        for rough, net in trials:
            while waiting and net.neurons > 1.5 * waiting[0][1].neurons:
                yield waiting.popleft()
            room = eps - MARGIN * rough if target.formula and eps > 1e-10 * size else 0
            if room > 0 and room < target.rounding(net):
                waiting.append((rough, net))
            else:
                yield rough, net
        yield from waiting

    def _designs(self, thorough: bool) -> list[Design]:
        """The layouts of the hidden layer, and the steepnesses, that are worth trying."""
        n, fan = self.target.n, partial(layers.fan, self.target.n)
        layouts: list[Layout] = [self.row] if n == 1 else [layers.rows] if n == 2 else []
        if not self.familiar:
            return list(product([*layouts, fan], 2.0 ** np.arange(-3, 5)))
        for count in sorted({len(self.corners), len(self.features)} - {0}):
            layouts.append(partial(layers.crowded, layouts[0], self.features[:count]))
        steep = 1 if self.bits == 53 else 2  # steeper neurons need smaller weights
        factors = (0.5, 0.7, 1, 1.45, 2, 3, 6) if thorough and n == 1 else (1, 1.45)[: 3 - n]
        designs = [(layout, steep * s) for layout in layouts for s in factors]
        if n > 1:
            return designs + [(fan, steep * s) for s in (1, 2, 4)]
        return [(partial(layers.knots, self.features), 1)] * (self.sigma.name == "relu") + designs

    def _trials(self, widths: Sequence[int]) -> Iterator[Trial]:
        """For each width the best network whose weights are small, and then any better one."""
        target, designs = self.target, self._designs(thorough=len(widths) == 1)
        with progress("approximate") as show:
            for m in widths:
                show(f"{m} neurons")
                seen, unseen = layers.points(target.n, self.features, m)
                samples = [(X := into_box(T, target.box), target.values(X)) for T in (seen, unseen)]
                # With the first, the worst case of the rounding is about as large as the error.
                penalty, least = 2.0**-self.bits * m**1.5, 2e-16 * 2 ** (53 - self.bits)
                if target.n == 2 and (self.features or self.sigma.name == "relu"):
                    # Large weights on cliffs and creases are slow to prove, and gain little.
                    penalty = least = max(penalty, 1e-4 if self.features else 1e-6)
                if not (ranked := self._ranked(designs, m, samples, penalty)):
                    continue
                yield from (trial[:2] for trial in ranked[:2])
                rough, net, _ = ranked[0]
                penalised = penalty * np.linalg.norm(net.layers[1][0])  # what small weights cost
                if least < penalty and (penalised > rough / 30 or not self.familiar):
                    loose = self._ranked(designs, m, samples, least)
                    yield from (trial[:2] for trial in loose[:1] if trial[0] < rough)
                    ranked = loose[:1] + ranked
                if m >= 256:  # wide fits are slow, so keep only the leaders
                    leaders = (design for error, _, design in ranked[:4] if error <= 10 * rough)
                    designs = list(dict.fromkeys(leaders))[: 2 + (target.n > 1)]

    @np.errstate(all="ignore")
    def _ranked(
        self, designs: list[Design], m: int, samples: list[tuple[Floats, Floats]], penalty: float
    ) -> list[tuple[float, Any, Design]]:
        """Each design, fitted on the first samples and judged on the second. The best is first."""
        trials = []
        for layout, steepness in designs:
            W, b = (SQUEEZE.get(self.sigma.name, 1) * part for part in layout(m, steepness))
            W, b = layers.onto_box(W, b, self.target.box, FLOATS[self.bits])
            with suppress(ValueError):  # the weights are not finite: a steep exponential overflows
                net = self.solve(W, b, self.sigma, *samples[0], penalty).rounded(self.bits)
                if (error := rough_error(net, *samples[1])) < math.inf:
                    trials.append((error, net, (layout, steepness)))
        return sorted(trials, key=itemgetter(0))
