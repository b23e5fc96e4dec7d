"""Pictures for the chapter on why shallow networks must be wide."""

import math
from itertools import combinations

import numpy as np

import lecture_code as lc
from lecture_code.explore import Axis, LogAxis, Slider, View, explorer, figure, plots, style


@explorer(
    caption="The matrix M of the half gate for six factors, as λ → 0, with only its first m "
    "neurons. Each neuron adds at most one to the rank, and the product needs rank 20.",
    main_panel=1,
    printed={"m": 12},
    m=Slider("neurons m", [*range(1, 9), *range(10, 33, 2)], start=4),
)
def rising_rank(view: View, m: int) -> str:
    half = lc.stencil((1,) * 6, "half")
    order = np.random.default_rng(1).permutation(half.neurons)[:m]
    a, w = half.directions[order], half.weights[order]
    inside = np.array([[i in S for i in range(6)] for S in combinations(range(6), 3)])
    rows, columns = (np.where(sets[:, None], a, 1).prod(axis=2) for sets in (inside, ~inside))
    M, D = (rows * w) @ columns.T, len(inside)

    plots.heatmap_panel(
        view,
        "The matrix M(N)",
        "A square of coloured cells that fade, as neurons are added, until only the diagonal "
        "is left.",
        M[::-1] / abs(M).max(),
        unit="max",
        x=Axis(0, D, "T", []),
        y=Axis(0, D, "S", []),
    )
    alt = "Twenty bars, of which at most m rise above zero; the product has all twenty at one."
    ranks = Axis(0, D + 1, "in order of size", [1, 5, 10, 15, 20])
    ax = view.panel("Singular values of M(N)", alt=alt, x=ranks, y=Axis(-0.05, 1.15))
    values, places = np.linalg.svd(M, compute_uv=False), np.arange(1, D + 1)
    ax.vlines(places, 0, values, color=style.BLUE, linewidth=2)
    ax.plot(places, values, "o", label="network", color=style.BLUE, markersize=4)
    ax.axhline(1, label="product", **style.TARGET)
    if np.allclose(M, np.eye(D)):
        view.success("The identity: this network multiplies.")
    return f"neurons {m} · rank {np.linalg.matrix_rank(M)} of {D}"


@explorer(
    caption="Between the two curves lies the width of the smallest shallow tanh network within ε "
    "of the product. The lower bound falls when the tolerance is loose or the box is small.",
    printed={"eps": 1e-6},
    R=Slider("half-width R", [0.5, 1, 1.5], start=1.5),
    eps=Slider("tolerance ε", [10.0**-k for k in range(2, 9)], start=1e-8),
)
def width_gap(view: View, R: float, eps: float) -> str:
    factors = range(3, 21)
    needed = [min(math.comb(n, n // 2), math.floor((R / 2) ** n / eps)) for n in factors]
    enough = [lc.plan(n, depth=1, method="lean").neurons for n in factors]
    ax = view.panel(
        "Neurons in one hidden layer",
        alt="Two nearly parallel rising lines on a logarithmic scale. The lower one turns down "
        "when the tolerance is too loose for the box.",
        x=Axis(3, 20, "factors n", [5, 10, 15, 20]),
        y=LogAxis(0.2, 1e6, ticks={0.3: "0", 10: "10", 1e3: "10³", 1e5: "10⁵"}),
        size=style.WIDE,
    )
    visible = np.maximum(needed, 0.3)  # on a logarithmic axis, this height stands for zero
    ax.fill_between(factors, visible, enough, color=style.FAINT, linewidth=0)
    ax.plot(factors, enough, label="enough", **style.NETWORK)
    ax.plot(factors, visible, label="needed", **style.BOUND)
    top = int(np.argmax(needed))
    return (
        f"the lower bound is highest for {factors[top]} factors: "
        f"at least {needed[top]:,} needed · {enough[top]:,} are enough"
    )


@figure(
    caption="Two parallel segments along which one neuron is constant. The product rises along "
    "one and falls along the other, and the remaining neuron cannot do both."
)
def two_segments(view: View) -> None:
    u, v = plots.square(1, 161)
    alt = "The saddle uv seen from above, with two parallel arrows: one climbs and one descends."
    ax = plots.heatmap_panel(view, "The product uv", alt, u * v, unit="R²", R="R")
    direction = np.array([1, -0.3])
    for sign, word in [(1, "rises"), (-1, "falls")]:
        start = sign * np.array([-0.5, 0.5]) - direction / 2
        ax.arrow(*start, *direction, width=0.02, color=style.INK, length_includes_head=True)
        ax.text(-0.3 * sign, 0.67 * sign, word, **style.CENTRED)
