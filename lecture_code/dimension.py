"""Networks with many inputs. See the chapter *Escaping the curse*.

No network here has a `bound`. The random ones are close on average, and not at every point.
"""

import math
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from lecture_engine.arguments.limits import check_widths
from lecture_engine.arguments.values import check_size, checked_scale, generator

from . import depth
from .network import Network, compose

MAX_PAIRS = 2000  # of inputs to `inner_product`, whose matrices are dense


def scatter(n: int, count: int, rho: float = 3, seed: int = 0) -> np.ndarray:
    """Test points in n dimensions, one to a row: any direction, and any length up to ρ."""
    check_size(n, count=count)
    random = generator(seed).spawn(1)[0]  # independent of a network with the same seed
    return _directions(count, n, random) * random.uniform(0, checked_scale("rho", rho), (count, 1))


def _directions(m: int, n: int, random: np.random.Generator) -> np.ndarray:
    w = random.normal(size=(m, n))
    return w / np.linalg.norm(w, axis=1, keepdims=True)


def maurey(net: Network, m: int, seed: int = 0) -> Network:
    """m neurons of a shallow network, drawn in proportion to their weights."""
    _check_one_layer(net, m)
    (W, b), ([a], c) = net.layers
    V = abs(a).sum()
    chances = abs(a) / V if V else None
    j = generator(seed).choice(len(a), size=m, p=chances)
    output = ([np.sign(a[j]) * V / m], c)
    return Network([(W[j], b[j]), output], net.activation, box=net.box)


def bell_waves(n: int, m: int, seed: int = 0) -> Network:
    """exp(−|x|²/2) in n inputs, as the mean of m random cosines."""
    check_size(n, m=m)
    w = generator(seed).normal(size=(m, n))
    cosines = (w, np.full(m, np.pi / 2))  # cos z = sin(z + π/2)
    return Network([cosines, (np.full((1, m), 1 / m), [0])], "sin")


def barron(C: float, w: np.ndarray, b: np.ndarray, t: np.ndarray, rho: float, s: float) -> Network:
    """f − f(0), from m waves (w, b) drawn from f and m places t in [−ρ, ρ]."""
    speed = np.linalg.norm(w, axis=1)
    steps = (s * w / speed[:, None], -s * t)
    a = -rho * C * np.sin(speed * t + b) / len(t)
    return Network([steps, ([a], [a @ np.tanh(s * t)])], "tanh")


def bell_steps(n: int, m: int, rho: float = 3, s: float = 1000, seed: int = 0) -> Network:
    """exp(−|x|²/2) for |x| ≤ ρ, by m random tanh neurons of steepness s."""
    check_size(n, m=m)
    rho, s, random = checked_scale("rho", rho), checked_scale("s", s), generator(seed)
    # A normal w, drawn in proportion to |w|, is as long as a normal vector of n + 1 entries.
    w = _directions(m, n, random) * np.sqrt(random.chisquare(n + 1, (m, 1)))
    C = math.sqrt(2) * math.exp(math.lgamma((n + 1) / 2) - math.lgamma(n / 2))  # 𝔼|w|
    return 1 + barron(C, w, np.zeros(m), random.uniform(-rho, rho, m), rho, s)


def corners(n: int) -> np.ndarray:
    """The 2ⁿ points of {0, 1}ⁿ, one to a row, counting in binary.

    >>> corners(2).tolist()
    [[0, 0], [0, 1], [1, 0], [1, 1]]
    """
    check_size(n, most=20)
    return np.indices([2] * n).reshape(n, -1).T


def hadamard(n: int) -> np.ndarray:
    """The table of (−1)^(x·y) for x and y in `corners(n)`. Each column is a parity.

    >>> hadamard(1).tolist()
    [[1, 1], [1, -1]]
    """
    check_size(n, most=12)
    x = corners(n)
    return 1 - 2 * (x @ x.T % 2)


def parity(n: int) -> Network:
    """(−1)^(x₁ + … + xₙ) on {0, 1}ⁿ: a zigzag of n ReLUs."""
    check_size(n, most=MAX_PAIRS)
    turns = [-2] + [4 * (-1) ** (j + 1) for j in range(1, n)]
    return Network([(np.ones((n, n)), -np.arange(n)), ([turns], [1])], "relu")


def inner_product(n: int) -> Network:
    """(−1)^(x·y) for x and y in {0, 1}ⁿ: two layers of n ReLUs."""
    check_size(n, most=MAX_PAIRS)
    both = (np.hstack([np.eye(n), np.eye(n)]), -np.ones(n))  # σ(xᵢ + yᵢ − 1)
    products = Network([both, (np.eye(n), np.zeros(n))], "relu")
    return compose(parity(n), products)


def tree(levels: Sequence[Sequence[Network]]) -> Network:
    """A tree of networks of two inputs, listed by levels from the leaves."""
    _check_tree(levels)
    return depth.tree(levels)


def _check_one_layer(net: Network, m: int) -> None:
    """Refuse a network from which `maurey` cannot draw m neurons."""
    if not isinstance(net, Network) or (net.depth, net.outputs) != (1, 1) or net.bits != 53:
        raise ValueError(
            f"maurey needs a float64 network with one hidden layer and one output, not {net!r:.80}"
        )
    check_size(net.n, m=m)


def _check_tree(levels: Any) -> None:
    """Refuse parts that make no tree, or too large a one."""
    are_lists = isinstance(levels, Sequence) and all(isinstance(one, Sequence) for one in levels)
    if not (are_lists and levels) or any(len(one) != 2**i for i, one in enumerate(levels[::-1])):
        raise ValueError(
            "levels must be lists of …, 4, 2 and 1 networks, such as [[a, b], [c]], "
            f"not {levels!r:.80}"
        )
    for part in (part for level in levels for part in level):
        if not isinstance(part, Network) or (part.n, part.outputs) != (2, 1):
            raise ValueError(f"a part needs two inputs and one output, not {part!r:.80}")
    layers = (zip(*(part.widths for part in level), strict=False) for level in levels)
    check_widths("the tree", 2 * len(levels[0]), [sum(layer) for layer in chain(*layers)])
