"""Weights found by an optimiser, with no construction to follow (the chapter *Training*)."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from lecture_engine.fitting import Chapter, NeuronSearch, Target, Widening
from lecture_engine.fitting.optimiser import optimised, slope, training_set

from . import activations
from .activations import Activation
from .continuous import least_squares, row
from .network import Network

Layers = list[tuple[np.ndarray, np.ndarray]]


def layers_of(theta: np.ndarray, sizes: Sequence[int]) -> Layers:
    """The pairs (W, b) listed in θ: neuron by neuron, its weights and then its bias."""
    layers = []
    for n, m in pairwise(sizes):
        block, theta = theta[: m * (n + 1)].reshape(m, n + 1), theta[m * (n + 1) :]
        layers.append((block[:, :n], block[:, n]))
    return layers


def random_start(sizes: Sequence[int], random: np.random.Generator) -> np.ndarray:
    """A θ of independent normal numbers, with variance 2/n for a neuron that has n inputs."""
    blocks = [random.normal(0, (2 / n) ** 0.5, m * (n + 1)) for n, m in pairwise(sizes)]
    return np.concatenate(blocks)


def forward(layers: Layers, sigma: Activation, X: np.ndarray) -> tuple[list, list]:
    """What each affine map reads (H) and gives (Z), with a row for each point of X."""
    H: list[np.ndarray] = []
    Z: list[np.ndarray] = []
    for W, b in layers:
        H.append(sigma(Z[-1]) if Z else X)
        Z.append(H[-1] @ W.T + b)
    return H, Z


def backward(layers: Layers, sigma: Activation, Z: list) -> list:
    """D = ∂N/∂Z for each affine map: the chain rule, from the output back."""
    D = [np.ones_like(Z[-1])]
    for (W, _), z in zip(layers[:0:-1], Z[-2::-1], strict=True):
        D.insert(0, D[0] @ W * slope(sigma, z))  # the slope is σ′(z)
    return D


@dataclass(frozen=True)
class Fit:
    """The task of bringing a network close to the values y at the rows of X.

    `sizes` counts its inputs, the neurons of each hidden layer, and its one output.
    """

    sizes: Sequence[int]
    sigma: Activation
    X: np.ndarray
    y: np.ndarray

    def residuals(self, theta: np.ndarray) -> np.ndarray:
        """r: the network's value minus y, at each point."""
        _, Z = forward(layers_of(theta, self.sizes), self.sigma, self.X)
        return Z[-1][:, 0] - self.y

    def loss(self, theta: np.ndarray) -> float:
        """Half the mean of the squared residuals."""
        return float(np.mean(self.residuals(theta) ** 2) / 2)

    def jacobian(self, theta: np.ndarray) -> np.ndarray:
        """J = ∂N/∂θ, with a row for each point and a column for each weight."""
        blocks = (D[:, :, None] * H[:, None, :] for D, H in self._factors(theta))
        return np.hstack([block.reshape(len(self.X), -1) for block in blocks])

    def gradient(self, theta: np.ndarray) -> np.ndarray:
        """The gradient of the loss, Jᵀr/P for P points, found without storing J."""
        r = self.residuals(theta) / len(self.X)
        return np.concatenate([((D.T * r) @ H).ravel() for D, H in self._factors(theta)])

    def _factors(self, theta: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """A weight's derivative is its neuron's D times its input's H. A bias has the input 1."""
        layers = layers_of(theta, self.sizes)
        H, Z = forward(layers, self.sigma, self.X)
        inputs = (np.column_stack([h, np.ones(len(h))]) for h in H)
        return zip(backward(layers, self.sigma, Z), inputs, strict=True)


def gradient_descent(fit: Fit, theta: np.ndarray, eta: float) -> Iterator[np.ndarray]:
    """θ after each step down the gradient, for ever."""
    while True:
        yield (theta := theta - eta * fit.gradient(theta))


def levenberg_marquardt(fit: Fit, theta: np.ndarray, mu: float = 1) -> Iterator[np.ndarray]:
    """θ after each trial step, until no step lowers the loss."""
    r, J = fit.residuals(theta), fit.jacobian(theta)
    A, identity = J.T @ J, np.eye(len(theta))
    while mu < 1e30:
        B, h = A + mu * identity, 0 * theta
        with suppress(np.linalg.LinAlgError):  # μ may be lost in rounding
            h = -np.linalg.solve(B, J.T @ r)  # a first try, corrected below
            h = -np.linalg.solve(B, J.T @ (fit.residuals(theta + h) - J @ h))
        trial = theta + h
        new = fit.residuals(trial)
        if new @ new < r @ r:  # better: take the step, and be bolder
            theta, r, J = trial, new, fit.jacobian(trial)
            A, mu = J.T @ J, max(mu / 3, 1e-30)
        else:
            mu *= 2
        yield theta


def train(
    f: Callable[..., Any],
    *,
    widths: Sequence[int],
    R: float | None = None,
    box: Any = None,
    n: int | None = None,
    activation: str | Activation = "tanh",
    seed: int = 0,
    steps: int | None = None,
    points: int | None = None,
) -> Network:
    """A network with these hidden `widths`, fitted to f on a box from a random start.

    It minimises the sum of squared errors at random `points`, for at most `steps` trials:
    by `levenberg_marquardt` up to 300 weights, and SciPy's L-BFGS beyond. Some starts do far
    better than others: try several `seed`s. The result's error is `measured`; `certify` proves one.

    >>> net = train(np.sin, widths=[3], R=1)
    >>> net.neurons, net.measured < 1e-3, net.bound
    (3, True, None)
    """
    sigma = activations.activation(activation)
    data = training_set(f, widths, R, box, n, seed, points)
    fit = Fit(data.sizes, sigma, data.X, data.y)  # inputs and values are scaled to [−1, 1]
    start = random_start(fit.sizes, data.random)
    theta = optimised(levenberg_marquardt, fit, start, steps)
    net = Network(data.unscaled(layers_of(theta, fit.sizes)), sigma, box=data.box)
    net.measured = net.error(f)
    return net


def beat_the_record(search: NeuronSearch, depth: int) -> None:
    """Aim at one neuron fewer than the record. A proved success lowers it."""
    net = search.start(depth)
    while search.is_worth_going_on(net):
        if net.neurons < search.record - 1:
            net = search.add(net)  # a neuron, where the error is large
        elif net.neurons == search.record - 1:
            net = search.vary(net)  # another try, with as many neurons
        else:
            net = search.remove(net)  # the neuron that is least missed


def fewest(
    f: Any,
    *,
    eps: float,
    R: float | None = None,
    box: Any = None,
    depth: int = 1,
    activation: str | Activation = "tanh",
    seed: int = 0,
    n: int | None = None,
    bits: int = 53,
) -> Network:
    """The smallest network that a search finds within `eps` of f, with at most `depth` layers.

    It is a search, not a theorem: fewer neurons may do, and another `seed` may find them. But the
    `bound` is proved, if f is a formula in up to three inputs. The other arguments are as for
    `approximate`, which never needs fewer neurons. If interrupted, it returns its best so far.

    With one input and one layer of ReLUs it finds the broken line of fewest pieces, and proves
    that every such network has `at_least` so many neurons.

    >>> net = fewest(np.sqrt, eps=1e-2, box=(0, 1))
    >>> net.neurons, net.bound < 1e-2
    (3, True)
    """
    target, sigma = Target(f, R, box, n), activations.activation(activation)
    chapter = Chapter(sigma, forward, backward, levenberg_marquardt, Network)
    search = NeuronSearch(Widening(row, least_squares, target, sigma, bits), chapter, eps, seed)
    best = search.run(beat_the_record, depth)
    target.warn_if_sampled()
    net = Network(best.fit.layers, sigma, box=target.box, bound=best.bound, measured=best.error)
    net.at_least = search.at_least if depth == 1 else None
    return net
