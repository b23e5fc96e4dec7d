"""The commonest problem: return a network, within a budget, that is near a target on a box."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from lecture_code.activations import Activation
from lecture_code.network import Network
from lecture_code.problems.cases import Case, Quantity, as_markdown, evaluate, sampler
from lecture_code.problems.comparison import Comparison
from lecture_code.problems.model import Array, Rejected, Verdict
from lecture_engine.formulas.sampling import describe
from lecture_engine.layers import probes
from lecture_engine.layers.weights import Layers

ROUNDING_MARGIN = 4
"""A float64 forward pass is taken to stray by at most this many rounding estimates."""
BOX = ("-R", "R")


def product(case: Case, X: Array) -> Array:
    """The commonest target: the product of all the inputs."""
    return X.prod(axis=1)


@dataclass(frozen=True, kw_only=True)
class Budget:
    """The numbers of inputs and outputs, the most neurons and hidden layers, and the activation."""

    inputs: Quantity
    neurons: Quantity
    outputs: Quantity = 1
    depth: Quantity = 1
    activation: str | Activation | Callable[[Case], Activation] = "tanh"

    def rules(self) -> str:
        name = getattr(self.activation, "name", self.activation)
        sigma = f"the activation {name}" if isinstance(name, str) else "the activation above"
        depth = "one hidden layer"
        if self.depth != 1:
            depth = f"at most {_count(self.depth, 'hidden layer')}"
        return (
            f"a network with {_count(self.inputs, 'input')}, {_count(self.outputs, 'output')}, "
            f"{sigma}, {depth} and at most {_count(self.neurons, 'neuron')}"
        )

    def read(self, case: Case, arrays: Sequence[Array]) -> Network:
        """The network with weights W1, b1, W2, b2, ..., if it keeps to the budget."""
        if len(arrays) % 2:
            raise Rejected("wrong-form", "The result is not a list of pairs (W, b).")
        inputs, outputs = evaluate(self.inputs, case), evaluate(self.outputs, case)
        layers, width = [], inputs
        for W, b in zip(arrays[::2], arrays[1::2], strict=True):
            # Mend shapes that can mean only one thing, such as a single bias.
            W = W.reshape(-1, 1) if W.ndim < 2 and width == 1 else np.atleast_2d(W)
            width = len(W)
            layers.append((W, np.full(width, b.item()) if b.size == 1 else b.ravel()))
        if layers and layers[0][0].shape[1] != inputs:
            needed = f"a row for each neuron, and a column for each of the {inputs} input(s)"
            raise Rejected("wrong-form", f"W1 has shape {arrays[0].shape}, and needs {needed}.")
        sigma = self.activation
        if not isinstance(sigma, str | Activation):
            sigma = sigma(case)
        try:
            net = Network(layers, sigma)
        except ValueError as error:
            raise Rejected("wrong-form", f"The result is not a network: {error}.") from None
        if net.outputs != outputs:
            raise Rejected("wrong-form", f"The network has {net.outputs} output(s), not {outputs}.")
        if net.depth == 0:
            raise Rejected("wrong-form", "The network has no hidden layer.")
        for mistake, noun, used, allowed in (
            ("too-deep", "hidden layers", net.depth, self.depth),
            ("too-many-neurons", "neurons", net.neurons, self.neurons),
        ):
            if used > (most := evaluate(allowed, case)):
                raise Rejected(mistake, f"The network has {used} {noun}, and may have {most}.")
        return net


def _count(quantity: Quantity, noun: str) -> str:
    return f"{as_markdown(quantity)} {noun}{'s' * (quantity != 1)}"


@dataclass(frozen=True, kw_only=True)
class Approximate:
    """Pass when the largest error found, in float64, is below the tolerance."""

    budget: Budget
    target: Callable[[Case, Array], Array]
    """From points of shape (points, inputs) to (points,) or (points, outputs)."""
    box: tuple[Quantity, Quantity] = (-1, 1)
    tolerance: Quantity = "eps"
    corners_only: bool = False
    landmarks: Callable[[Case], Array] | None = None
    """Points where the target is delicate, which the search must visit."""
    restriction: Callable[[Layers], None] | None = None
    """Raises `Rejected` for weights that the statement forbids."""
    made_of_gates: bool = True
    """Whether advice about the scale λ and the base point makes sense."""

    parts = None

    def rules(self) -> str:
        low, high = map(as_markdown, self.box)
        where = "at every corner of" if self.corners_only else "everywhere on"
        extent = f"in which each input runs from {low} to {high}"
        if low.startswith("`["):
            extent = f"with opposite corners {low} and {high}"
        return (
            f"Return {self.budget.rules()}. Its error must be below {as_markdown(self.tolerance)} "
            f"{where} the box {extent}."
        )

    def box_in(self, case: Case) -> tuple[Array, Array]:
        """The centre and the half-widths."""
        zeros = np.zeros(evaluate(self.budget.inputs, case))
        low, high = (zeros + evaluate(end, case) for end in self.box)
        return (low + high) / 2, (high - low) / 2

    def judge(self, case: Case, arrays: Sequence[Array]) -> Verdict:
        net = self.budget.read(case, arrays)
        layers, sigma = net.layers, net.activation
        if self.restriction:
            self.restriction(layers)
        tolerance, (centre, radius) = evaluate(self.tolerance, case), self.box_in(case)
        fit = Comparison(net.forward, partial(self.target, case), centre, radius, self.corners_only)
        rounding = probes.rounding_estimate(layers, sigma, fit.at(probes.sample_points(net.n)))

        # Besides the search: points that it could step over, and some that no answer can foresee.
        landmarks = [self.landmarks(case).reshape(-1, net.n)] if self.landmarks else []
        unforeseen = fit.at(sampler(case).uniform(-1, 1, (100, net.n)))
        delicate = np.vstack([centre, probes.transitions(*layers[0], centre, radius), *landmarks])
        delicate = np.vstack([delicate.clip(centre - radius, centre + radius), unforeseen])
        count = 1000 if net.n == 1 else max(500, 3 * 2**net.n)
        error, point = fit.worst(delicate, count)
        if not np.isfinite(error + rounding):
            raise Rejected("not-finite", "The network's output overflows on the box.")
        if tolerance / 2 < error < tolerance:  # A small miss in the search could change the mark.
            error, point = fit.worst(np.vstack([point, delicate]), 16 * count)
        if abs(error - tolerance) < ROUNDING_MARGIN * rounding and error < 8 * tolerance:
            # Rounding could decide the case, and it differs between machines: use ideal rounding.
            if error > ROUNDING_MARGIN * rounding:  # The worst point is not due to rounding alone.
                delicate = np.vstack([point, delicate])
            ideal = replace(fit, network=probes.ideal_forward(layers, sigma))
            error, point = ideal.worst(delicate, count)

        mistake, is_rounding = None, 0 < error < 2 * rounding
        if error >= tolerance:
            is_unbiased = not any(b.any() for _, b in layers[:-1])
            odd = is_unbiased and self.budget.activation in ("tanh", "sin")
            mistake = "rounding" if is_rounding else fit.mistake(tolerance, odd, self.made_of_gates)
        found = f"Error {error:.3g} at {describe(point)}" + ", mostly rounding" * is_rounding
        message = f"{found}; the tolerance is {tolerance:.3g}."
        draw = partial(fit.sketch, point, tolerance)
        return Verdict(mistake, message, error, tolerance, tuple(point.tolist()), draw)
