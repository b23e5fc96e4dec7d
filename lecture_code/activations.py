"""Activation functions σ, and their derivatives (the chapter *Networks*)."""

from typing import Any

import numpy as np

from lecture_engine.arguments.values import one_of
from lecture_engine.formulas.formulas import ufunc_named
from lecture_engine.formulas.sigma import Function, Sigma


class Activation(Sigma):
    """An activation σ: a name, and one formula in NumPy's elementary functions.

    The formula is read once, when it is first used. Proved bounds count the rounding of each of
    its steps, so a formula that cancels badly gives a larger bound, never a false one.

    >>> steep = Activation("e3t", lambda t: np.exp(3 * t))
    >>> steep.derivative(2, 0.0)
    9.0
    >>> [round(x, 7) for x in activation("tanh").zeros(4)]
    [-1.1462158, 0.0, 1.1462158]
    """

    @property
    def built_in(self) -> bool:
        """Whether this is one of the activations that `activation` knows by name."""
        return ACTIVATIONS.get(self.name) is self

    def __reduce__(self) -> tuple[Any, ...]:
        if self.built_in:
            return activation, (self.name,)
        return Activation, (self.name, self.recorded)


def _sigmoid(z: Any) -> Any:
    with np.errstate(over="ignore"):  # far to the left, 1/inf = 0 is the right answer
        return 1 / (1 + np.exp(-z))


ACTIVATIONS = {
    name: Activation(name, formula)
    for name, formula in dict[str, Function](
        tanh=np.tanh,
        sigmoid=_sigmoid,
        softplus=lambda z: np.logaddexp(0, z),
        gelu=lambda z: z * ufunc_named("ndtr")(z),  # ndtr is the normal distribution function
        silu=lambda z: z * _sigmoid(z),
        exp=np.exp,
        sin=np.sin,
        relu=lambda z: np.maximum(z, 0),
    ).items()
}


def activation(name: str | Activation) -> Activation:
    """The activation with this name: tanh, sigmoid, softplus, gelu, silu, exp, sin or relu."""
    if isinstance(name, Activation):
        return name
    return ACTIVATIONS[one_of("activation (unless an lc.Activation)", name, ACTIVATIONS)]
