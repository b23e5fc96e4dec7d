"""Networks with corners: σ(z) = max(z, 0). See the chapter *Networks with corners*.

Everything here is made from the tent g(x) = 2σ(x) − 4σ(x − ½), which folds [0, 1] in two.
"""

import functools

import numpy as np

from lecture_engine.arguments.values import checked_folds
from lecture_engine.bounds.single_gates import prove_folds
from lecture_engine.layers.regions import count_pieces

from .activations import activation
from .network import Network, Number, affine, compose
from .proofs import Proof, prove


def sawtooth(k: int) -> Network:
    """Telgarsky's sawtooth: the tent k times, by k layers of two neurons.

    >>> sawtooth(2)(np.array([0, 0.25, 0.5, 0.75, 1]))
    array([0., 1., 0., 1., 0.])
    """
    tent = Network([([[1], [1]], [0, -0.5]), ([[2, -4]], [0])], "relu")
    return functools.reduce(compose, [tent] * checked_folds(k))


def folded_square(k: int, R: Number) -> Network:
    """R²·L_k(t), where t = |x|/R and L_s = L_{s−1} − g_s/4ˢ."""
    layers = [(np.array([[1], [-1], [1], [-1]]) / R, [0, 0, -0.5, -0.5])]
    g, L = np.array([2, 2, -4, -4]), np.array([1, 1, 0, 0])
    for s in range(1, k):  # two neurons fold g, and a third carries L
        layers.append(([g, g, L - g / 4.0**s], [0, -0.5, 0]))
        g, L = np.array([2, -4, 0]), np.array([0, 0, 1])
    layers.append(([R**2 * (L - g / 4.0**k)], [0]))
    return Network(layers, "relu")


def folded_product(k: int, R: Number) -> Network:
    """uv = ((u + v)/2)² − ((u − v)/2)²."""
    square = folded_square(k, R)
    plus, minus = affine([[0.5, 0.5]]), affine([[0.5, -0.5]])
    return compose(square, plus) - compose(square, minus)


def carry(k: int, R: Number) -> Network:
    """x itself, through k layers of one neuron: x/R + 1 is never negative."""
    return Network([(1 / R, 1), *[(1, 0)] * (k - 1), (R, -R)], "relu")


GATES = {(1,): carry, (2,): folded_square, (1, 1): folded_product}  # by their exponents


def square(k: int | None = None, *, eps: float | None = None, R: float = 1) -> Network:
    """Yarotsky's x² on [−R, R]: k layers, 3k + 1 neurons, and an error of exactly R²/4ᵏ⁺¹.

    Give k, or `eps` for the least k that reaches it. `bound` adds at most 6e-14·R² for rounding.

    >>> net = square(3)
    >>> net.neurons, float(net(1 / 16)) - (1 / 16) ** 2 == 4.0**-4
    (10, True)
    """
    return _promised_gate((2,), k, eps, R)


def multiply(k: int | None = None, *, eps: float | None = None, R: float = 1) -> Network:
    """uv = ((u + v)/2)² − ((u − v)/2)² on [−R, R]², by two of Yarotsky's squares side by side.

    It has k layers, 6k + 2 neurons, and an error of exactly R²/4ᵏ⁺¹.
    Give k, or `eps` for the least k that reaches it. `bound` adds at most 1.3e-13·R² for rounding.

    >>> net = multiply(eps=1e-3, R=4)
    >>> net.depth, float(net(3, -2))
    (6, -6.0)
    """
    return _promised_gate((1, 1), k, eps, R)


def pieces(net: Network, start: float = 0, stop: float = 1) -> int:
    """The number of linear pieces on [start, stop] of a ReLU network with one input.

    The corners are followed from layer to layer in exact fractions, so none is missed.

    >>> pieces(sawtooth(5)), pieces(square(3), -1, 1)
    (32, 16)
    """
    if not isinstance(net, Network) or not net.activation.is_relu or net.n != 1:
        raise ValueError("pieces needs a Network with one input and the activation 'relu'")
    return count_pieces(net.layers, start, stop)


def _promised_gate(r: tuple[int, ...], k: int | None, eps: float | None, R: float) -> Network:
    if (k is None) == (eps is None):
        raise ValueError("give either k, the number of layers, or eps, but not both")
    if eps is None:
        proof = Proof(**vars(prove_folds(r, k, R, activation("relu"))))
    else:
        proof = prove({r: 1}, eps, R, activation="relu", depth=None)
    [[setting]] = proof.settings
    with proof.exact_arithmetic():
        net = GATES[r](setting.folds, setting.R)
    return proof.promise(net)
