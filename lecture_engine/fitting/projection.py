"""Variable projection: the optimiser moves the hidden weights, and the output's are solved for.

A layer is one matrix [W b] here, and what it reads ends with a column of ones.
"""

import math
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ..formulas.sampling import Floats
from ..formulas.sigma import Sigma
from .layers import Layer
from .optimiser import slope

Hidden = list[Floats]


def pairs(matrices: list[Floats]) -> list[Layer]:
    return [(A[:, :-1], A[:, -1]) for A in matrices]


class Examples(NamedTuple):
    """Points, f's values there, and each point's share of the loss."""

    X: Floats
    y: Floats
    share: Floats

    def joined(self, *others: Floats) -> "Examples":
        X, y, share = map(np.concatenate, zip(self, others, strict=True))
        return Examples(X, y, share / share.sum())

    def reweighted(self, errors: Floats) -> "Examples":
        """Lawson's rule, damped: a point counts for more where the error is large."""
        share = self.share * errors**0.6 + 1e-300
        return self._replace(share=0.999 * share / share.sum() + 0.001 / len(share))


class Chapter(NamedTuple):
    """Runs and draws hidden layers of σ, with the functions of the chapter *Training*."""

    sigma: Sigma
    forward: Callable
    backward: Callable
    optimiser: Callable
    network: Callable
    reach: float = 0  # if set, σ's rounding has no bound for arguments larger than this

    def run(self, hidden: Hidden, X: Floats) -> tuple[list[Floats], list[Floats]]:
        """At the points X: what each layer reads, the output's too, and each σ's argument."""
        (H, Z), ones = self.forward(pairs(hidden), self.sigma, X), np.ones((len(X), 1))
        return [np.concatenate([h, ones], axis=1) for h in [*H, self.sigma(Z[-1]) if Z else X]], Z

    def random_neurons(self, m: int, h: Floats, odds: Floats, random: Generator) -> Floats:
        """Neurons that read h. Each bends at a point drawn by `odds`, over a few points or all."""
        centres = random.choice(h[:, :-1], m, p=odds / odds.sum())
        W = random.normal(size=centres.shape) / (h[:, :-1].std(axis=0) + 1e-12)
        A = np.column_stack([W, -(W * centres).sum(axis=1)])
        covered = (4 * (len(odds) / 4) ** random.random(m) ** 0.6).astype(int) - 1
        width = np.sort(abs(A @ h.T), axis=1)[np.arange(m), covered] + 1e-6
        A *= (random.uniform(0.3, 2, m) / width)[:, None]
        A[:, -1] += random.normal(0, 0.7, m)
        explosive = ~(abs(self.sigma(A @ h.T)).max(axis=1) < 1e9)  # as a steep exponential is
        return np.where(explosive[:, None], 5 * A / abs(A @ h.T).max(axis=1, keepdims=True), A)

    def all_new(self, widths: list[int], X: Floats, random: Generator) -> Hidden:
        hidden, gentleness = Hidden(), random.choice([0.3, 1])
        for m in widths:
            h = self.run(hidden, X)[0][-1]
            hidden.append(gentleness * self.random_neurons(m, h, np.ones(len(X)), random))
        return hidden


class Projected:
    """A network with its best output layer, and its errors as a function of a change θ to the rest.

    In θ's units, a step of 1 changes a neuron's argument by about 1 where that neuron bends.
    So one penalty on long steps suits steep neurons and gentle ones.
    """

    error = math.inf  # the largest that a test has found. A test also replaces the `examples`
    mu = 1.0  # where the optimiser left its penalty on long steps, as a multiple of rms²

    def __init__(self, chapter: Chapter, hidden: Hidden, examples: Examples, ridge: float) -> None:
        self.chapter, self.start, self.examples, self.ridge = chapter, hidden, examples, ridge
        self.root = np.sqrt(examples.share)[:, None]
        self.y = examples.y * self.root
        self._solve(hidden)
        self.cuts = np.cumsum([0] + [A.size for A in hidden]).tolist()
        self.theta, self.neurons = np.zeros(self.cuts[-1]), sum(map(len, hidden))

    @cached_property
    def units(self) -> list[Floats]:
        """θ's units for each layer, which are fixed before the first move."""
        bending = (slope(self.chapter.sigma, z.T) ** 2 for z in self.Z)
        return list(map(_units, self.H, bending, [1e-15] + [1e-6] * len(self.Z)))

    @cached_property
    def _penalty(self) -> Floats:
        """The equations ridge · w ≈ 0 keep the output weights small enough for a proof."""
        return self.ridge * np.diag(abs(self.H[-1]).max(axis=0, initial=1))

    def _solve(self, hidden: Hidden) -> None:
        self.hidden, (self.H, self.Z) = hidden, self.chapter.run(hidden, self.examples.X)
        self.Q, self.R = np.linalg.qr(np.concatenate([self.H[-1] * self.root, self._penalty]))
        self.r = -self.unexplained(self.y)

    def unexplained(self, columns: Floats) -> Floats:
        """What is left of each column of weighted values, once the last layer has been fitted."""
        rest = self.Q @ (self.Q[: len(columns)].T @ -columns)
        rest[: len(columns)] += columns
        return rest

    def residuals(self, theta: Floats) -> Floats:
        if theta is not self.theta:
            self.theta, moves = theta, (theta[a:b] for a, b in pairwise(self.cuts))
            layers = zip(self.start, self.units, moves, strict=True)
            self._solve([A + (U @ move.reshape(*A.shape, 1))[..., 0] for A, U, move in layers])
        if self.chapter.reach and max(abs(z).max() for z in self.Z) > self.chapter.reach:
            return np.full(self.r.size, np.inf)  # so that the optimiser does not come here
        return self.r.ravel()

    @property
    def rms(self) -> float:
        """Weighted, at the examples. No network close by has a smaller `error`."""
        return min(math.inf, float(np.linalg.norm(self.residuals(self.theta))))  # never NaN

    def output(self) -> Floats:
        """The best output layer, at the latest θ."""
        return np.linalg.solve(self.R, self.Q[: len(self.y)].T @ self.y).T

    def influences(self, last: Floats) -> list[Floats]:
        """∂N/∂Z for each hidden layer, where N is the output with the weights `last`."""
        layers = pairs([*self.hidden, last[None]])
        return self.chapter.backward(layers, self.chapter.sigma, [*self.Z, self.root])[:-1]

    def jacobian(self, theta: Floats) -> Floats:
        """The Jacobian with the output layer held still, less what refitting it would undo."""
        self.residuals(theta)
        parts = []
        for last in self.output():
            factors = zip(self.influences(last), self.units, self.H, strict=False)
            blocks = ((D * self.root).T[:, None] * (U.swapaxes(1, 2) @ h.T) for D, U, h in factors)
            rows = np.concatenate([block.reshape(-1, len(self.y)) for block in blocks])
            parts.append(self.unexplained(rows.T))
        return np.stack(parts, axis=1).reshape(-1, len(theta))


def _units(h: Floats, bending: Floats, floor: float) -> Floats:
    """For each neuron, changes to its weights that are orthonormal where it bends.

    The `floor` stops inputs that are nearly dependent from getting huge weights that cancel.
    """
    bending = bending + 1e-12 * bending.max(axis=1, keepdims=True) + 1e-300
    gram = (bending[:, None] / bending.sum(axis=1)[:, None, None] * h.T) @ h
    sizes, vectors = np.linalg.eigh(np.nan_to_num(gram))
    return vectors / np.sqrt(np.maximum(sizes, floor * sizes[:, -1:]))[:, None]


def with_one_more(fit: Projected, i: int, random: Generator) -> Iterator[Hidden]:
    """Layer i gains the random neurons that best explain the error, or a near copy of its own."""
    hidden, r, last = fit.hidden, fit.r, i == len(fit.hidden) - 1
    odds = np.fmin((r[: len(fit.y)] ** 2).sum(axis=1), 1) + 1e-300
    new = fit.chapter.random_neurons(48, fit.H[i], odds, random)
    effects = fit.chapter.sigma(fit.H[i] @ new.T) * fit.root
    if not last:  # it acts through some neuron of the next layer
        effects *= random.choice(fit.influences(fit.output()[0])[i + 1], len(new), axis=1)
    alone = fit.unexplained(effects)
    Q = np.linalg.qr(fit.jacobian(fit.theta)[:: r.shape[1]])[0]
    together = alone - Q @ (Q.T @ alone)  # if the other neurons may move too
    gains = [((r.T @ e) ** 2).sum(axis=0) / (e**2).sum(axis=0) for e in (together, alone)]
    best = list(dict.fromkeys(np.argsort(np.negative(gains)).T.ravel()))[:3]
    j = random.integers(len(hidden[i]))
    for neuron in [*new[best], hidden[i][j] + fit.units[i][j] @ random.normal(0, 0.5, len(new[0]))]:
        above = [] if last else [np.insert(hidden[i + 1], -1, 0, axis=1), *hidden[i + 2 :]]
        yield [*hidden[:i], np.vstack([hidden[i], neuron]), *above]


def with_one_fewer(fit: Projected) -> Iterator[Hidden]:
    """Each neuron goes in turn, and the rest of its layer imitate it as well as they can."""
    for i, A in enumerate(fit.hidden):
        for j in range(len(A) if len(A) > 1 else 0):
            hidden, h = list(fit.hidden), fit.H[i + 1]
            hidden[i] = np.delete(A, j, axis=0)
            if i + 1 < len(hidden):
                imitation = np.linalg.lstsq(np.delete(h, j, axis=1), h[:, j], rcond=1e-6)[0]
                above = hidden[i + 1]
                hidden[i + 1] = np.delete(above, j, axis=1) + np.outer(above[:, j], imitation)
            yield hidden
