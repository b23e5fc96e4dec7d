"""Trees of gates (the chapter *The efficiency of depth*)."""

import math
from collections.abc import Callable, Sequence
from functools import cache

from lecture_engine.arguments.values import checked_depth, checked_factors
from lecture_engine.bounds.plans import Plan, Rule, best_plan

from . import activations
from .activations import Activation
from .network import Network, compose, side_by_side


def tree(layers: Sequence[Sequence[Network]], join: Callable = side_by_side) -> Network:
    """Each layer's gates side by side, and one layer after another."""
    net = join(*layers[0])
    for gates in layers[1:]:
        net = compose(join(*gates), net)
    return net


@cache
def cheapest_layer(n: int, q: int, c: Callable[[int], int]) -> int:
    """L(n, q), where a gate that multiplies b values has c(b) neurons."""
    if q == 1:
        return c(n)
    first_groups = range(1, n - q + 2)
    return min(c(b) + cheapest_layer(n - b, q - 1, c) for b in first_groups)


@cache
def cheapest_plan(n: int, k: int, c: Callable[[int], int]) -> float:
    """T(n, k): the fewest neurons for n factors in at most k layers."""
    if n == 1 or k == 0:
        return 0 if n == 1 else math.inf
    return min(
        cheapest_layer(n, q, c) + cheapest_plan(q, k - 1, c)
        for q in range(1, n)  # the number of values after the first layer
    )


def plan(
    n: int,
    *,
    depth: int | None = None,
    method: str = "classic",
    activation: str | Activation = "tanh",
) -> Plan:
    """The plan with the fewest neurons for n factors in at most `depth` hidden layers.

    Its size is `cheapest_plan`, found more quickly. Nothing is built, so any size will do.

    >>> plan(20, depth=2)
    Plan(layers=((4, 4, 4, 4, 4), (5,)), widths=(80, 32))
    >>> plan(100, depth=1).neurons == 2**100
    True
    """
    rule = Rule(activations.activation(activation), method)
    return best_plan(checked_factors(n), checked_depth(depth), rule)
