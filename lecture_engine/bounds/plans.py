"""The cheapest way to multiply n numbers in groups, layer by layer (*The efficiency of depth*).

This is the recurrence of `lecture_code.depth`, made quick enough for thousands of factors: the
cheapest layer has groups that are as equal as they can be, so it needs no search.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..arguments.values import one_of
from ..formulas.sigma import Sigma
from .base_points import Exponents, best_base_point, neuron_count

CHECKED_DEGREE = 17  # larger gates cannot be built, and are counted by the rule for this one


@dataclass(frozen=True)
class Plan:
    """For each hidden layer, the number of inputs of each gate, and the layer's neurons."""

    layers: tuple[tuple[int, ...], ...]
    widths: tuple[int, ...]

    @property
    def neurons(self) -> int:
        return sum(self.widths)

    @property
    def depth(self) -> int:
        return len(self.layers)


@dataclass(frozen=True)
class Rule:
    """Which stencil a method gives to each monomial, with this activation."""

    sigma: Sigma
    method: str

    def __post_init__(self) -> None:
        one_of("method", self.method, ("classic", "lean"))

    def kind(self, r: Exponents) -> str:
        """The kind of stencil for exponents in increasing order. Ties go to the more accurate."""
        if r == (1,):
            return "forward"  # a lone input passes through one neuron
        if self.method == "classic":
            return "classic"
        if r[0] == 1 and best_base_point(self.sigma, "half", (min(sum(r), CHECKED_DEGREE),)):
            return "half"
        return min("classic", "forward", key=lambda kind: neuron_count(kind, r))

    def cost(self, b: int) -> int:
        """The neurons of a gate that multiplies b values."""
        return neuron_count(self.kind((1,) * b), (1,) * b)


@lru_cache(maxsize=1024)
def best_plan(n: int, depth: int | None, rule: Rule) -> Plan:
    layers: list[tuple[int, ...]] = [(n,)]
    if n > 2 and depth != 1:
        k = min(depth or n, n.bit_length() + 1)
        planner, m, layers = _Planner(rule, 1 << (n - 1).bit_length()), n, []
        while m > 1:
            k -= 1
            layers.append(planner.first_layer(m, k))
            m = len(layers[-1])
    cost = {b: rule.cost(b) for layer in layers for b in set(layer)}
    return Plan(tuple(layers), tuple(sum(cost[b] for b in layer) for layer in layers))


@lru_cache(maxsize=32)
class _Planner:
    """The table T for up to `top` factors."""

    def __init__(self, rule: Rule, top: int) -> None:
        sizes = np.arange(2 * top + 4)
        known = [0] + [rule.cost(b) for b in range(1, min(top, CHECKED_DEGREE) + 1)]
        self.cost = known[-1] * 2.0 ** np.minimum(sizes - len(known) + 1, 900)
        self.cost[: len(known)] = known
        # Groups should be as equal as possible, but avoid a size that costs more than the mean
        # of its neighbours: with lean tanh gates, a 1 and a 3 (5 neurons) beat two 2s (6).
        costly = [b for b in range(2, len(known) - 1) if 2 * known[b] > known[b - 1] + known[b + 1]]
        usable = np.setdiff1d(sizes[1:], costly)
        place = np.searchsorted(usable, sizes[: top + 1], side="right")
        self.below, self.above = usable[place - 1], usable[place]
        self.aside = np.array([0] + [b - 2 for b in costly if b > 2])[:, None]

        self.fewest = np.full((top.bit_length() + 2, top // 2 + 3), np.inf)
        self.fewest[:, 1] = 0
        for m in range(2, min(top + 1, self.fewest.shape[1])):
            layer = self._layers(m)[0].min(axis=0)
            self.fewest[1:, m] = (layer + self.fewest[:-1, 1 : len(layer) + 1]).min(axis=1)

    def _layers(self, m: int) -> tuple[np.ndarray, ...]:
        """L(m, g) for g = 1, 2, …, and the groups behind it.

        One group may be set `aside`. Of the rest, `many_high` groups have the size `high`,
        one has the size `odd`, and `many_low` have the size `low`.
        """
        g = np.arange(1, min(m - 1, m // 2 + 2) + 1) - (self.aside > 0)
        rest = m - self.aside
        possible = (g >= 1) & (rest >= g)
        g = np.where(possible, g, 1)
        mean = np.maximum(rest // g, 1)
        low, high = self.below[mean], self.above[mean]
        many_high, extra = np.divmod(rest - low * g, high - low)
        odd, many_low, cost = low + extra, g - many_high - 1, self.cost
        total = cost[self.aside] + many_high * cost[high] + cost[odd] + many_low * cost[low]
        return np.where(possible, total, np.inf), many_high, high, odd, many_low, low

    def first_layer(self, m: int, later_layers: int) -> tuple[int, ...]:
        """The gates that begin the best plan. Ties go to small gates, which round less."""
        layer, *groups = self._layers(m)
        total = layer + self.fewest[later_layers, 1 : layer.shape[1] + 1]
        aside, g = max(np.argwhere(total == total.min()).tolist(), key=lambda index: index[1])
        many_high, high, odd, many_low, low = (int(array[aside, g]) for array in groups)
        sizes = [high] * many_high + [odd] + [low] * many_low + [int(self.aside[aside, 0])]
        return tuple(b for b in sizes if b)
