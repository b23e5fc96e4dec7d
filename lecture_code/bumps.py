"""Tables of values, made into networks. See the chapter *Steps, bumps and hats*.

The box is [0, 1]ⁿ, cut into q parts along each side. No network here has a `bound`, since a
table cannot show how fast f changes between its entries.
"""

from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np

from lecture_engine.arguments.limits import amount, check_widths
from lecture_engine.arguments.values import checked_parts, positive, whole
from lecture_engine.fitting.coefficients import table
from lecture_engine.layers.regions import Cell, linear_cells

from .network import Network, affine, compose, parallel, side_by_side

Target = Callable[..., Any]


def staircase(f: Target, q: int, s: float = 20) -> Network:
    """Σ f(centre of part j)·(bump j), as a network of q − 1 sigmoids.

    >>> staircase(lambda x: 8 * x, 4)([0.1, 0.4, 0.6, 0.9]).round(2)
    array([1., 3., 5., 7.])
    """
    q, s = checked_parts(q, least=2), positive("s", s)
    heights = table(f, (np.arange(q) + 0.5) / q)
    steps = (np.full((q - 1, 1), s * q), -s * np.arange(1, q))
    rises = ([np.diff(heights)], heights[:1])
    return Network([steps, rises], "sigmoid", box=(0, 1))


def broken_line(f: Target, q: int) -> Network:
    """The broken line that meets f at 0, 1/q, …, 1: q ReLUs.

    >>> broken_line(lambda x: x**2, 2)([0, 0.25, 0.5, 1])
    array([0.   , 0.125, 0.25 , 1.   ])
    """
    knots = np.arange(checked_parts(q) + 1) / q
    heights = table(f, knots)
    changes = np.diff(q * np.diff(heights), prepend=0)  # of slope
    corners = (np.ones((q, 1)), -knots[:-1])
    return Network([corners, ([changes], heights[:1])], "relu", box=(0, 1))


def largest(n: int) -> Network:
    """max(0, x₁, …, xₙ): compare in pairs, then the winners in pairs."""
    match = Network([([[1, 0], [-1, 1]], [0, 0]), ([[1, 1]], [0])], "relu")
    bye = Network([([[1]], [0]), ([[1]], [0])], "relu")
    net = side_by_side(*[bye] * n)  # σ(xᵢ): from here on, nothing is negative
    while net.outputs > 1:
        pairs, odd = divmod(net.outputs, 2)
        net = compose(side_by_side(*[match] * pairs, *[bye] * odd), net)
    return net


def hat(n: int) -> Network:
    """φ(x) = σ(1 − max(0, x₁, …, xₙ) − max(0, −x₁, …, −xₙ)), exactly.

    >>> hat(2)([0, 0.5, 0.5, 1], [0, 0.5, -0.25, 0])
    array([1.  , 0.5 , 0.25, 0.  ])
    """
    n = whole("n", n, most=1000)
    above = largest(n)
    below = compose(above, affine(-np.eye(n)))
    return compose(largest(1), 1 - above - below)


def grid(q: int, n: int = 1) -> np.ndarray:
    """The points v of {0, …, q}ⁿ, one to a row, in the order of the outputs of `hats`."""
    phi = hat(n)
    count = (checked_parts(q) + 1) ** phi.n
    what = f"with q = {q:,} and n = {n}, the network of {amount(count)} hats"
    check_widths(what, phi.n, [count * width for width in phi.widths], outputs=count)
    return np.array(list(product(range(q + 1), repeat=n)))


def hats(q: int, n: int = 1) -> Network:
    """The (q + 1)ⁿ outputs φ(qx − v), which add up to 1 on [0, 1]ⁿ.

    >>> hats(4)(0.3125)
    array([0.  , 0.75, 0.25, 0.  , 0.  ])
    """
    points, phi = grid(q, n), hat(n)
    moved = [compose(phi, affine(q * np.eye(n), -v)) for v in points]
    return Network(parallel(*moved).layers, "relu", box=(0, 1))


def interpolant(f: Target, q: int, n: int = 1) -> Network:
    """Σ f(v/q) φ(qx − v), which errs by at most L/q if f is L-Lipschitz.

    >>> float(interpolant(lambda x, y: x + 2 * y, 2, n=2)(0.125, 0.75))
    1.625
    """
    heights = table(f, grid(q, n) / q)
    return compose(affine([heights]), hats(q, n))


def cells(net: Network, box: Any = (0, 1)) -> list[Cell]:
    """The convex polygons on which no neuron of a ReLU network with two inputs switches.

    Each has its `corners`, and the exact `formula` (a, b, c) of the network there: ax + by + c.
    Neighbours may share a formula, and then lie in the same linear region.

    >>> len(cells(Network([([[1, -1], [1, 1]], [0, -1]), ([[1, 1]], [0])], "relu")))
    4
    """
    is_relu = isinstance(net, Network) and net.activation.is_relu
    if not is_relu or (net.n, net.outputs) != (2, 1):
        raise ValueError("cells needs a ReLU network with two inputs and one output")
    return linear_cells(net.layers, box)


def narrow(net: Network, *, R: float | None = None, box: Any = None) -> Network:
    """A shallow network of m ReLUs, as m layers of n + 2.

    They agree on the box, up to rounding. By default it is the network's own.

    >>> narrow(broken_line(np.sqrt, 4)).widths
    (3, 3, 3, 3)
    """
    _check_shallow(net)
    box = net._chosen_box(R, box)
    (A, b), ([w], c) = net.layers
    n, (low, high) = net.n, np.transpose(box)
    peaks = np.maximum(np.maximum(A * low, A * high).sum(axis=1) + b, 0)
    C = abs(w) @ peaks  # no partial sum falls below −C
    layers = []  # layer j holds x − low, neuron j, and the total so far
    for a_j, b_j, w_before in zip(A, b, [0, *w[:-1]], strict=True):
        W = np.eye(n + 2)
        W[n], W[n + 1, n] = [*a_j, 0, 0], w_before
        layers.append((W, [*np.zeros(n), a_j @ low + b_j, 0]))
    deep = Network([*layers, ([[*np.zeros(n), w[-1], 1]], c - C)], "relu")
    start = Network([(np.eye(n + 2, n), [*-low, 0, C])], "relu", box=box)
    return compose(deep, start)


def _check_shallow(net: Network) -> None:
    """Refuse a network that `narrow` cannot rebuild."""
    is_relu = isinstance(net, Network) and net.activation.is_relu
    if not is_relu or (net.depth, net.outputs) != (1, 1) or net.bits > 53:
        raise ValueError(
            "narrow needs a ReLU network with one hidden layer, one output and at most 53 bits, "
            f"not {net!r:.80}"
        )
    check_widths("the narrow network", net.n, [net.n + 2] * net.neurons)
