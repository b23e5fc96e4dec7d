"""The search for the fewest neurons: its moves, its record, and when it gives up.

Its rules of thumb decide how small a network is found, and never whether a bound is true.
"""

import math
import sys
from collections.abc import Callable
from itertools import takewhile
from typing import Any

import numpy as np

from ..arguments.values import generator, positive, whole
from ..bounds.request import PrecisionError, tolerance_above
from ..formulas.sampling import Floats, from_box, grid
from ..progress import progress
from . import broken_line
from .layers import well_spread
from .levelling import Pool, Trainer
from .projection import Chapter, Examples, Hidden, Projected, pairs, with_one_fewer, with_one_more
from .target import MARGIN, Assessment
from .widening import WIDTHS, Widening

# For each number of inputs, what each depth may spend on varying networks; growing may take three
# times as much. Work is counted and not timed, so that a search can be repeated.
WORK = {1: 3e6, 2: 15e6, 3: 20e6}
TESTS = {1: 1500, 2: 5000, 3: 10_000}  # points
PATIENCE = 12  # failed variations in a row


class NeuronSearch:
    """Each move returns a trained network. One that is within `eps` in fewer neurons is kept.

    The first to be kept is `approximate`'s, from `widening`.
    """

    def __init__(self, widening: Widening, chapter: Chapter, eps: float, seed: int) -> None:
        self.widening, self.chapter, self.eps = widening, chapter, positive("eps", eps)
        self.target = target = widening.target
        if target.n not in WORK:
            raise ValueError(f"fewest takes at most 3 inputs, not {target.n}; approximate takes 6")
        self.random = generator(seed)
        near_tips, tips = (from_box(X, target.box) for X in target.sharpest)
        spread = well_spread(target.n, TESTS[target.n])[1:]  # the first is a corner
        X = np.vstack([grid(np.linspace(-1, 1, 3), target.n), tips, spread, near_tips]).clip(-1, 1)
        self.pool = Pool(target.values, target.box, X, self.random)
        self.best: Assessment | None = None
        self.record = WIDTHS[-1] + 1  # a network must have fewer neurons than this to be kept
        self.at_least: int | None = None  # neurons that one layer is proved to need
        self.needs_bound = chapter.sigma.built_in  # your own σ may have no bound on its rounding

    @np.errstate(all="ignore")  # a trial step may overflow, and is then not taken
    def run(self, strategy: Callable[["NeuronSearch", int], None], depth: int) -> Assessment:
        """The best network, after following `strategy` at each depth in turn."""
        depth, target = whole("depth", depth), self.target
        if isinstance(first := self._widened(self.eps), Assessment):
            self.best, self.record, self.needs_bound = first, first.fit.neurons, bool(first.bound)
        elif first.best == math.inf and not target.abandoned:  # f has a pole
            raise first
        goal = 0.98 * self.eps / self.pool.scale / (1 if target.formula else MARGIN)
        if self.needs_bound and not self.chapter.sigma.built_in:
            self.chapter = self.chapter._replace(reach=64)
        self.trainer = Trainer(self.chapter, self.pool, goal, self.widening.bits)
        futile = goal < self.trainer.ridge or (target.n == 1 and self.eps < target.floor(0))
        try:
            with progress("fewest") as self._show:
                if abs(self.pool.y).max() < goal:  # a constant may do
                    self._offer([np.zeros((self.pool.y.shape[1], target.n + 1))])
                for k in takewhile(lambda k: k < self.record and not futile, range(1, depth + 1)):
                    strategy(self, k)
        except KeyboardInterrupt:
            if not self.best:
                raise
            print("fewest was interrupted: this is its best network so far", file=sys.stderr)
        if not self.best:
            raise self._with_a_true_best(first)
        return self.best

    def start(self, depth: int) -> Projected:
        """One neuron in each layer. For one layer of ReLUs in one input, the least broken line."""
        self.trainer.work, self.failures, self.variations = 0, 0.0, 0
        if depth == self.target.n == self.pool.y.shape[1] == 1 and self.chapter.sigma.is_relu:
            return self.trainer.fit(self._broken_line(), self.pool.examples(0))
        return self._from_scratch([1] * depth, self.pool.examples(0))

    def is_worth_going_on(self, net: Projected) -> bool:
        best = f"{self.record} neurons are enough" if self.best else "nothing within eps yet"
        self._show(f"{best}; trying {' + '.join(str(len(A)) for A in net.hidden)}")
        spent = self.trainer.work / WORK[self.target.n]
        least = max(len(net.hidden), (self.at_least or 0) * (len(net.hidden) == 1))
        if self.record <= least or not net.hidden:
            return False
        if net.neurons + 1 == self.record:
            return self.failures < PATIENCE and spent < 1
        return spent < (3 if net.neurons < self.record else 5)

    def add(self, net: Projected) -> Projected:
        fit, growing = self._on_new_examples(net), net.neurons + 2 < self.record
        widths = [len(A) for A in net.hidden]
        # Layers grow evenly, once the first has enough to tell them. Removal then finds the shape.
        narrowest = int(np.argmin(widths)) if widths[0] > self.target.n + 1 else 0
        layers = [narrowest] if growing else range(len(widths))
        starts = (hidden for i in layers for hidden in with_one_more(fit, i, self.random))
        return self._raced([self.trainer.fit(hidden, fit.examples) for hidden in starts], growing)

    def remove(self, net: Projected) -> Projected:
        fit = self._on_new_examples(net)
        starts = [self.trainer.fit(hidden, fit.examples) for hidden in with_one_fewer(fit)]
        starts.sort(key=lambda one: one.rms * self.random.lognormal())  # so that each try differs
        return self._raced(starts[:4])

    def vary(self, net: Projected) -> Projected:
        """The better of this and another try: by way of one neuron more or fewer, or all new."""
        turn, depth = self.variations % 5, len(net.hidden)
        self.variations += 1
        self.failures += 1 + math.log10(np.clip(net.error / self.trainer.goal, 1, 100))
        if turn in (0, 3):
            new = self.remove(self.add(net))
        elif turn == 2 and net.neurons > depth:
            new = self.add(self.remove(net))
        else:
            odds = self.random.dirichlet(np.arange(depth, 0, -1))  # early layers tend to need more
            widths = 1 + self.random.multinomial(net.neurons + 2 * (turn == 1) - depth, odds)
            new = self._from_scratch(list(widths), self._on_new_examples(net).examples)
            new = self.remove(self.remove(new)) if turn == 1 else new
        set_a_record = self.record <= new.neurons
        return new if set_a_record or new.error * new.rms < net.error * net.rms else net

    def _from_scratch(self, widths: list[int], examples: Examples) -> Projected:
        starts = [self.chapter.all_new(widths, examples.X, self.random) for _ in range(4)]
        return self._raced([self.trainer.fit(hidden, examples) for hidden in starts])

    def _on_new_examples(self, net: Projected) -> Projected:
        weights = sum(A.size for A in net.hidden) + len(net.hidden[-1]) + self.target.n + 2
        return self.trainer.fit(net.hidden, self.pool.examples(weights, net.examples))

    def _raced(self, starts: list[Projected], growing: bool = False) -> Projected:
        """The winner, after up to three tries at the record if it seems good enough."""
        net = self.trainer.race(starts, growing)
        for _ in range(3):
            if net.error >= self.trainer.goal or net.neurons >= self.record:
                return net
            if self._offer([*net.hidden, net.output()]) is self.best:
                self.failures = 0
                return net
            # Train on with smaller weights, which round less.
            ridge = self.trainer.goal / np.linalg.norm(net.output()) / 3
            net = self.trainer.levelled(self.trainer.trained(net, 10, ridge), ridge)
        net.error = max(net.error, self.trainer.goal)
        return net

    def _offer(self, matrices: list[Floats]) -> Assessment:
        """Keep this network if it is within eps. If not, watch the place where it is worst."""
        net = self.chapter.network(self.pool.unscaled(pairs(matrices)), self.chapter.sigma)
        before, found = self.target.work, self._assessed(net.rounded(self.widening.bits), self.eps)
        self.trainer.work += self.target.work - before
        if found.needs < self.eps:
            self.best, self.record = found.accepted(self.eps, "fewest"), net.neurons
            return self.best
        self.pool.watch(found.where)
        return found

    def _assessed(self, net: Any, eps: float) -> Assessment:
        """Sample and briefly prove the error. If a bound is wanted, only that can meet `eps`."""
        target, seen = self.target, self.target.measure(net)
        if seen.error + (target.rounding(net) if self.needs_bound else 0) < eps:
            seen = target.prove(seen, eps, WORK[target.n])
        wanted = self.needs_bound and target.formula
        return seen._replace(needs=seen.bound or math.inf) if wanted else seen

    def _widened(self, eps: float) -> Assessment | PrecisionError:
        """`approximate`'s network, or a refusal: it has none, or a wanted bound is not proved."""
        try:
            found = self.widening.narrowest_within(eps)
        except PrecisionError as refusal:
            return refusal
        if self.needs_bound and self.target.formula and not found.bound:
            found = self._assessed(found.fit, eps)
        if found.needs < eps:
            return found
        if eps == self.eps:
            self.record = found.fit.neurons + 1
        reach = tolerance_above(max(eps, found.error + self.target.rounding(found.fit)), margin=1.5)
        return PrecisionError(
            f"no network was proved within eps={self.eps:g} once its own rounding is counted: "
            f"take eps={reach:g}, or call approximate, which proves the exact network only",
            reach,
        )

    def _with_a_true_best(self, refusal: Any) -> PrecisionError:
        """The refusal, or a later one, whose `best` has been tried and succeeds."""
        again = refusal.best < math.inf and self._widened(refusal.best)
        return self._with_a_true_best(again) if isinstance(again, PrecisionError) else refusal

    def _broken_line(self) -> Hidden:
        """Offer the least line, in ever narrower tubes. Returns a start that may yet beat it."""
        eps, room, start = self.trainer.goal / 0.98, 2.0**-10, Hidden()
        for _ in range(16):
            x, y = broken_line.table(self.pool, eps / 2048)
            if len(x) >= broken_line.MAX_POINTS or room > 0.5:
                break
            if (f := self.target.formula) and room == 2.0**-10:
                widest = list(broken_line.pieces(x, y, eps * (1 + 2.0**-10)))
                self.at_least = broken_line.corners_needed(widest, f, self.target.box, self.eps)
            line, narrower = list(broken_line.pieces(x, y, eps * (1 - room))), True
            if len(line) > self.record:
                break
            for A, output, gap in broken_line.as_layers(line):
                start = [A] if len(A) < len(line) < 12 else start
                if len(A) < self.record and gap < room * eps:
                    narrower = self._offer([A, output]).error < self.eps
            room *= 2 if narrower else 1
        return start if start and len(start[0]) + 1 == self.record else []
