"""Branch and bound: prove a bound on each cell, and cut up the cells where it is too large.

The rules of thumb in this file decide how long a proof takes, and never whether it is true.
"""

from typing import Self

import numpy as np

from ..arguments.boxes import Box
from ..formulas.elementary import FLOAT64_ONLY, ROOTS
from ..formulas.sampling import describe
from ..numbers.rounding import TINY
from ..progress import progress
from .bracket import Bracket, MaybeSingular, Singularity, singularity
from .candidates import Candidate
from .cells import Cells, scattered
from .difference import NETWORK, TARGET, Difference, FirstOrder
from .intervals import FLOAT_TYPES, long_double_works
from .polydisc import find_polydisc
from .reading import Reading
from .samples import Sampling, can_be_sampled

# In units of `Difference.work`, which are about nanoseconds.
MAX_WORK = 6e10
ROUND_WORK = 2e6  # what NumPy takes for one round, however few the cells

SMALL_NETWORK = 256  # past this, asking where the network is to blame costs more than it saves


class BranchAndBound(Bracket):
    """Narrows the bracket on sup |N − f| until it is tight, decides `eps` or runs out of work."""

    def __init__(self, net: Candidate, f: Reading, box: Box, eps: float | None) -> None:
        super().__init__(Difference(net, f.simple), box, eps)
        self.f, self.box, self.n = f, box, net.n
        self.max_work = MAX_WORK
        self.out_of_work = self.beyond_floats = False

    @np.errstate(all="ignore")
    def run(self) -> Self:
        e, net = self.e, self.e.net
        if net.network and net.bits > 53 and net.curved:  # few cells can be afforded in Arb
            if not can_be_sampled(e, self.whole, 1 / 8):
                net.polydisc = find_polydisc(net.network, self.whole.box)
            self.beyond_floats = not can_be_sampled(e, self.whole, 2 ** (-18 / self.n))
        try:
            with progress("certify") as self._show:
                self._choose_bits(net, scattered(self.box))
        except Singularity as error:
            self.f.check_limits(error.where, self.box)
            raise
        return self

    @property
    def note(self) -> str:
        """Why the two ends are more than a factor 1.5 apart, if they are."""
        if self.upper <= 1.5 * self.lower:
            return ""
        if self.beyond_floats:
            return "the layers cancel by more than float64's rounding lets a proof follow"
        if self.out_of_work:
            return "the work limit came before a closer bracket"
        if self.eps and not self.lower < self.eps <= self.upper:
            return "stopped as soon as eps was decided"
        return "float64's rounding prevents a closer bracket"

    def _choose_bits(self, net: Candidate, X: np.ndarray) -> None:
        """Use the fewest bits that seem enough at X, and more if rounding spoils the bracket."""
        long = net.bits <= 53 and not FLOAT64_ONLY & (self.e.f.names | net.functions)
        floats = [53, 64] if long and long_double_works() else [53]
        in_arb = int(max(net.bits, 53 + net.cancellation)) + 64
        choices = [*floats, in_arb] if net.curved or net.bits > 53 else floats
        for bits in choices:
            self.bits = bits
            if not self._seems_enough(X) and bits != choices[-1]:
                continue
            if not (self.eps or self.lower or net.bits > 53):  # e may be 0, which no bits can show
                self.bits = self.float_bits
            self._branch_and_bound()
            enough = max(self.eps or 1.5 * self.lower, 1.2 * self.lower)
            if self.upper < enough or self.refuted or self.out_of_work or bits == choices[-1]:
                return
            self.reopen()

    def _seems_enough(self, X: np.ndarray) -> bool:
        """Whether rounding, as the bounds will magnify it, is small at these points."""
        if self.bits not in FLOAT_TYPES:
            self.floor = _median(self.look(X[:, :24], self.bits).sum(axis=0))
            return True
        radii, self.float_bits = self.look(X, self.bits), self.bits
        self.usual_rounding = _median(radii)[:, None]
        noise = np.sort(radii.sum(axis=0))[X.shape[1] * 3 // 4]
        noise *= 3**self.n if self.e.net.curved else 8
        costly = (self.e.cost(53) * 100**self.n > 1e7 or not self.e.net.curved) and not self.eps
        return self.refuted or noise < (0.2 * self.lower if costly else 2 * self.tolerances()[1])

    def _branch_and_bound(self) -> None:
        if self.n == 1 and self.e.net.bits <= 53:  # start with cells that suit the usual neuron
            reach = _median(self.e.net.steepness[:, 0]) * np.ptp(self.box)
            self.open = self.open.split(np.ones((1, 1), bool), int(np.clip(reach, 4, 256)))
        batch = int(np.clip(2e7 / sum(self.e.cell_costs), 32, 512))
        while len(self.open) and not (self.refuted or self.out_of_work):
            more = min(len(self.open) // 8, 64 * batch) if np.isfinite(self.upper) else 0
            cells, rest = self.open.worst(max(batch, more))
            cells = rest + self._examine(cells)
            self.open = cells[self.unfinished(cells)]
            self.e.work += ROUND_WORK + 100 * len(self.open)
            self.out_of_work |= self.e.work > (0 if self.beyond_floats else self.max_work)
            self._report()

    def _report(self) -> None:
        used = self.e.work / self.max_work
        self._show(f"{self.lower:.2e} ≤ error ≤ {self.upper:.2e}, at {used:.0%} of the work limit")

    def _examine(self, cells: Cells) -> Cells:
        """Bound |e| by slopes, then by samples. Return the pieces of the cells that need more."""
        first = self.e.on_cells(cells, self.float_bits)
        cells = cells.improved(first.bound)
        top = np.argsort(first.remainders.sum(axis=0) * 2 - first.bound)[:16]
        X = np.hstack([cells.points(), cells[top].points(first.corner[:, top])])
        radii = self.look(X, self.float_bits)[:, : len(cells)]
        left = self.unfinished(cells)
        if self.refuted or not left.any():
            return cells[left]
        cells, first = cells[left], FirstOrder(*(part[..., left] for part in first))

        # No smaller cell will take a bound below the rounding of each side.
        rounding = np.maximum(np.nan_to_num(radii[:, left], posinf=0), self.usual_rounding)
        at_a_cusp = 2.0**20 * self.usual_rounding.sum()  # its tip rounds worse, but only there
        rounding[TARGET] = np.minimum(rounding[TARGET], at_a_cusp)
        floor = (rounding.sum(axis=0) if self.bits in FLOAT_TYPES else self.floor) + TINY
        floor_of_line = 16 * rounding[TARGET]

        negligible, enough = (tolerance + floor for tolerance in self.tolerances())
        slack = self.goal / 2 + floor_of_line
        plan = Sampling(self.e, cells, first.remainders[TARGET], enough, slack)
        sampled = self._sample(plan, first.line)
        cells = cells.improved(sampled)
        final = np.isfinite(sampled) & (plan.tail <= negligible + floor_of_line * ~plan.with_f)
        final |= plan.blames_network & self._only_rounding_left(cells, rounding)
        left = self.unfinished(cells, final)
        blamed = np.array([plan.blames_network, ~plan.with_f]) & (first.remainders > enough / 2)
        return self._split(cells[left], np.where(blamed, first.remainders, 0)[:, left])

    def _only_rounding_left(self, cells: Cells, rounding: np.ndarray) -> np.ndarray:
        """Where rounding explains a bound by slopes, and no smaller cell is worth sampling."""
        sides = (cells.high - cells.low) / (self.whole.high - self.whole.low)
        floor = np.where(cells.upright, 8, 32) * rounding.sum(axis=0) + TINY
        if self.n > 1:  # slopes are float64, which shows on a long thin cell
            floor *= 1 + sides.max(axis=0) * 2 ** (self.float_bits - 53)
        may_be_sampled = self.e.net.curved & cells.upright & (sides.min(axis=0) > 2**-20)
        return cells.bound <= self.lower + np.where(may_be_sampled, 0, floor)

    def _sample(self, plan: Sampling, line: np.ndarray) -> np.ndarray:
        """Bound |e| on each cell by samples, and raise the lower bound where they are largest."""
        sampled = np.full(len(plan.cells), np.inf)
        choices = (self.bits,) if self.e.net.bits > 53 else (self.bits, self.float_bits)
        work_left = self.max_work - self.e.work
        bits = next((b for b in choices if plan.points * self.e.cost(b) <= work_left), None)
        if bits is None:
            self.out_of_work = True
            return sampled
        for which, bounds, t in plan.bounds(line, bits):
            sampled[which] = bounds
            top = np.argsort(plan.tail[which] - bounds)[:4]
            if bounds[top[0]] > (1 + self.slack / 1.5) * self.lower:
                self.look(plan.cells[which[top]].points(t[:, top]), bits)
            if self.refuted:
                break
            self._report()
        return sampled

    def _split(self, cells: Cells, blame: np.ndarray) -> Cells:
        """`blame` is how far each side is from linear on each cell; 0 where that does no harm."""
        axes, unbounded = cells.divisible(), np.isinf(cells.bound)
        stuck, in_f = ~axes.any(axis=0), unbounded & np.isinf(blame[TARGET])
        if (poles := stuck & unbounded).any():
            i = poles.argmax()
            raise singularity(TARGET if in_f[i] else NETWORK, "next to", cells.points()[:, i])
        if in_f.any() and self.e.f.names & set(ROOTS) and self.e.work > MAX_WORK / 10:
            point = tuple(cells.points()[:, in_f.argmax()].tolist())
            raise MaybeSingular(
                f"f could not be proved to exist near {describe(point)}. If the argument of a "
                "root or of arccos only touches the end of its range, say so with np.clip",
                point,
            )
        left = self.unfinished(cells, stuck)
        if self.n == 1 or not left.any() or self.e.work < 4 * ROUND_WORK:
            return cells[left].split(axes[:, left], 4 if self.n == 1 and len(cells) < 64 else 2)
        turned, normal = ridges(self.e.net, cells, left & (blame[NETWORK] > 0))
        axes = axes_to_blame(self.e, cut := cells[left & ~turned], blame[:, left & ~turned])
        return cut.split(axes) + cells[turned].along(normal)


def _median(rows: np.ndarray) -> np.ndarray:
    """Each row's median, or 0 if that is not finite. np.median takes long to load."""
    middle = np.sort(rows)[..., [(rows.shape[-1] - 1) // 2, rows.shape[-1] // 2]]
    return np.nan_to_num(middle.mean(axis=-1), posinf=0)


def axes_to_blame(e: Difference, cells: Cells, blame: np.ndarray) -> np.ndarray:
    """The inputs to cut along: those that, held fixed, make a blamed side much nearer linear.

    So cells grow thin along a kink, a ridge or an edge that is parallel to one of their sides.
    """
    axes, gains = cells.divisible(), np.zeros(cells.low.shape)
    if len(cells) > 1024:  # ask about a few first: there may be nothing to gain
        few = slice(None, None, len(cells) // 64)
        if axes_to_blame(e, cells[few], blame[:, few]).all(0).mean() > 0.5:
            return axes
    affordable = (blame[NETWORK] == 0) | (e.net.neurons <= SMALL_NETWORK)
    for side in (NETWORK, TARGET):
        if (asked := (blame[side] > 0) & affordable).any():
            first, *others = (cells[asked].held(i) for i in range(len(axes)))
            after = e.remainder(side, sum(others, first).inputs()).reshape(len(axes), -1)
            gains[:, asked] = np.fmax(gains[:, asked], 1 - after / blame[side, asked])
    best = (gains * axes).max(axis=0)
    return axes & ((gains >= best / 3) | (best < 0.2))


def ridges(net: Candidate, cells: Cells, asked: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The small cells near which all sharp neurons of the first layer share one slanting normal.

    Upright cells along such a ridge would number one over its width.
    """
    half = (cells.high - cells.low) / 2
    small = asked & cells.upright & (half <= (cells.box.high - cells.box.low) / 128).all(axis=0)
    if net.first is None or net.neurons > SMALL_NETWORK or not small.any():
        return np.zeros(len(cells), bool), half[:, :0]
    W, b = net.first.W, net.first.b
    reach = abs(W) @ half
    kinked = net.functions & {"maximum", "absolute"}
    sharp = (abs(W @ cells.points() + b) <= 3 * reach) & (reach > (0 if kinked else 1))
    directions = W / np.linalg.norm(W, axis=1, keepdims=True)
    normal = directions[(reach * sharp).argmax(axis=0)].T
    parallel = (abs(directions @ normal) > 1 - 1e-14) | ~sharp
    found = small & sharp.any(axis=0) & parallel.all(axis=0) & ((normal != 0).sum(axis=0) > 1)
    return found, normal[:, found]
