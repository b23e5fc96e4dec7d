"""Training small networks so that their largest error is small, and not only their mean square.

The numbers of steps were found by experiment, and decide only how good a network is found.
"""

from itertools import islice
from operator import attrgetter

import numpy as np

from ..formulas.sampling import Floats, from_box
from .optimiser import TrainingSet
from .projection import Chapter, Examples, Hidden, Projected, pairs


class Pool(TrainingSet):
    """Test points, in an order that makes the first k well spread for any k."""

    def with_points_near(self, X: Floats, finest: float) -> tuple[Floats, Floats]:
        """Its points and values, and a new one near each of X, at any distance down to `finest`."""
        distances = 0.3 * finest ** self.random.random((len(X), 1))
        X = (X + distances * self.random.normal(size=X.shape)).clip(-1, 1)
        return np.vstack([self.X, X]), np.vstack([self.y, self.values(X)])

    def watch(self, x: Floats) -> None:
        """From now on, test around this point of the box too, down to float64's last digit."""
        self.X, self.y = self.with_points_near(from_box(np.tile(x, (160, 1)), self.box), 1e-18)

    def examples(self, weights: int, earlier: Examples | None = None) -> Examples:
        """Points to train this many weights on: well spread ones, and the hardest of `earlier`."""
        k = min(30 * len(self.box) ** 2 + 4 * weights, len(self.X))
        spread = Examples(self.X[:k], self.y[:k], np.full(k, 1 / k))
        if earlier is None:
            return spread
        hardest = np.argsort(-earlier.share)[: k // 2 + weights]
        X, y, share = (part[hardest] for part in earlier)
        return spread.joined(X, y, 3 * share**0.5 / (share**0.5).sum())


class Trainer:
    """Brings errors below `goal` if it can. `work` counts roughly the microseconds spent."""

    def __init__(self, chapter: Chapter, pool: Pool, goal: float, bits: int) -> None:
        self.chapter, self.pool, self.goal = chapter, pool, goal
        self.ridge, self.work = max(100 * 2.0**-bits, 1e-7 * goal), 0.0

    def fit(self, hidden: Hidden, examples: Examples, ridge: float = 0) -> Projected:
        self.work += 120 + 0.025 * len(examples.share) * sum(map(len, hidden))
        return Projected(self.chapter, hidden, examples, max(ridge, self.ridge))

    def race(self, nets: list[Projected], growing: bool = False) -> Projected:
        """Train all these a little, the best two more, and the winner until it slows down.

        A network that is still `growing` keeps its output weights moderate, to take more neurons.
        """
        for steps in (6, 12):  # a large ridge keeps neurons from merging before they are placed
            ridge = 3e-3 * min(1, *(net.rms for net in nets))
            nets = sorted((self.trained(net, steps, ridge) for net in nets), key=attrgetter("rms"))
            del nets[2:]
        net, ridge, slow = nets[0], 1e-4 * growing, 0
        for _ in range(16):
            new = self.trained(net, 8, ridge * min(1, net.rms))
            slow = 0 if new.rms < 0.9 * net.rms else slow + 1
            net = min(new, net, key=attrgetter("rms"))
            if net.rms < 0.3 * self.goal or slow == 2:
                break
        return self.levelled(net, ridge * min(1, net.rms))

    def levelled(self, net: Projected, ridge: float) -> Projected:
        """Reweight and train in turn, until the goal is met or is plainly out of reach."""
        best = self._tested(net)
        for turn in range(30):
            hopeless = turn >= 2 and net.rms > self.goal * (3 if turn < 6 else 1.1)
            if best.error < self.goal or net.error < 1.03 * net.rms or hopeless:
                break
            net = self._tested(self.trained(net, 3, ridge))
            best = min(best, net, key=attrgetter("error"))
        best.examples = net.examples
        return best

    def trained(self, net: Projected, steps: int, ridge: float) -> Projected:
        """A copy, after these steps of the optimiser."""
        new = self.fit(net.hidden, net.examples, ridge)
        theta, mu, k = new.theta, net.mu, len(new.theta)
        for after in islice(self.chapter.optimiser(new, theta, mu * (new.r**2).sum()), steps):
            theta, mu = after, mu * (2 if after is theta else 1 / 3)  # as the optimiser does
        new.residuals(theta)  # its last trial may have failed
        new.mu = min(max(mu, 1e-8), 100)
        self.work += steps * (75 + new.y.size * k * (0.012 + k * 4e-5)) * len(net.hidden)
        return new

    def _tested(self, net: Projected) -> Projected:
        """Measure its error. Its next examples gain its worst points, and are reweighted."""

        def errors_at(X: Floats, y: Floats) -> Floats:
            _, Z = self.chapter.forward(layers, self.chapter.sigma, X)
            return np.fmin(abs(Z[-1] - y).max(axis=1), 1e9) + 1e-30

        examples, layers = net.examples, pairs([*net.hidden, net.output()])
        seen = errors_at(examples.X, examples.y)
        odds, steepest = seen**2 / (seen**2).sum(), abs(layers[0][0]).max(initial=1)
        near = self.pool.random.choice(examples.X, 250 * len(self.pool.box), p=odds)
        X, y = self.pool.with_points_near(near, 0.01 / steepest)
        errors = errors_at(X, y)
        self.work += 300 + 0.005 * len(errors) * net.neurons + examples.X.size / 2
        worst = np.argsort(-errors)[:200]
        distances = np.square(X.T[:, worst, None] - examples.X.T.copy()[:, None]).sum(axis=0)
        neighbours, first = np.unique(distances.argmin(axis=1), return_index=True)
        missed = errors[worst[first]] > 1.02 * np.maximum(seen[neighbours], net.rms)
        new, share = worst[first[missed]], examples.share[neighbours[missed]]
        examples = examples.joined(X[new], y[new], np.maximum(share / 2, 1 / len(seen)))
        net.examples = examples.reweighted(np.append(seen, errors[new]))
        net.error = max(seen.max(), errors.max())
        return net
