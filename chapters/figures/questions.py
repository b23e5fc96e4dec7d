"""Pictures for the closing questions."""

import math
from functools import cache

import numpy as np

import lecture_code as lc
from lecture_code.explore import LogAxis, Slider, View, explorer, figure, style

TOLERANCES = [10.0**-k for k in range(1, 7)]
_multiply = cache(lc.multiply)


@explorer(
    caption="Four neurons reach every tolerance, and pay for it in their output weights. Noise in "
    "a neuron is magnified by as much.",
    R=Slider("half-width R", [1, 2, 4, 8], start=1),
    eps=Slider("tolerance ε", TOLERANCES, start=1e-3),
)
def price_of_accuracy(view: View, R: float, eps: float) -> str:
    ax = view.panel(
        "Sum of the output weights' sizes",
        alt="A line that climbs steadily, on logarithmic axes, as the tolerance shrinks.",
        x=LogAxis(0.2, 5e-7, "tolerance ε"),
        y=LogAxis(1, 1e7),
        size=style.WIDE,
    )
    weights = [abs(_multiply(eps=e, R=R).layers[-1][0]).sum() for e in TOLERANCES]
    ax.plot(TOLERANCES, weights, **style.NETWORK)
    weight = weights[TOLERANCES.index(eps)]
    ax.plot(eps, weight, **style.HERE)
    noise = style.number(eps / weight)
    return f"Σ|w| = {style.number(weight)} · noise of {noise} in each neuron can add ε to the error"


@figure(
    caption="Neurons for a product of n factors with tanh. Two layers can do with 2n², which from "
    "n = 199 is fewer than the best plan of gates."
)
def two_layer_counts(view: View) -> None:
    n = np.unique(np.geomspace(4, 500, 80).astype(int)).tolist()
    ax = view.panel(
        "Neurons",
        alt="Three curves on logarithmic axes. One layer climbs off the top; the two-layer plan "
        "bends upwards and crosses the straight line of 2n² near n = 200.",
        x=LogAxis(4, 500, "factors n"),
        y=LogAxis(4, 1e8),
    )
    ax.plot(n, [float(math.comb(k, k // 2)) for k in n], label="one layer needs", **style.BOUND)
    plans = [lc.plan(k, depth=2, method="lean").neurons for k in n]
    ax.plot(n, plans, label="plan", **style.NETWORK)
    ax.plot(n, [2 * k * k for k in n], label="2n²", **style.POLYNOMIAL)
