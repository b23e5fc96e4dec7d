"""Explorers and figures for the chapter on monomials and polynomials."""

from functools import cache, partial

import numpy as np

import lecture_code as lc
from lecture_code.explore import Axis, Choice, View, explorer, figure, plots, style

from .products import EPS_SLIDER, bits_panel, error_panel, readout

EXAMPLE = {(2, 1): 3, (1, 1): -1, (0, 1): 2, (0, 0): -1}  # 3x²y − xy + 2y − 1
_example = cache(partial(lc.polynomial, EXAMPLE, bits="auto"))


@cache
def _power(d: int, R: float, eps: float) -> lc.Network:
    return lc.polynomial({(d,): 1}, eps=eps, R=R, bits="auto")


@explorer(
    caption="A power of x from one hidden layer of tanh neurons. The width depends on the "
    "degree alone; ε and R decide the weights.",
    main_panel=1,
    printed={"d": 5, "R": 2, "eps": 1e-5},
    d=Choice("degree d", [2, 3, 5, 8]),
    R=Choice("half-width R", [1, 2, 3]),
    eps=EPS_SLIDER,
)
def power(view: View, d: int, R: float, eps: float) -> str:
    net, x = _power(d, R, eps), np.linspace(-R, R, 81)
    values = net(x)
    title = f"x{style.superscript(d)} and its network"
    alt = f"The network's graph lies on that of x to the power {d}."
    legend = {"target": style.TARGET, "network": style.NETWORK}
    plots.target_panel(view, title, alt, x, x**d, values, legend=legend)
    error_panel(view, "Error", x, (values - x**d) / eps, "x")
    return readout(net, values - x**d)


@figure(
    caption="The base points that each degree forbids, for tanh. The dashed line, x₀ = 1, "
    "misses them all; x₀ = 0 fails for every even degree."
)
def bad_base_points(view: View) -> None:
    tanh, degrees = lc.activation("tanh"), range(1, 7)
    ax = view.panel(
        "Zeros of the derivatives of tanh",
        alt="A triangle of isolated crosses: derivative k of tanh has k − 1 zeros.",
        x=Axis(-2.2, 2.2, "x₀"),
        y=Axis(0.4, 6.6, "order of the derivative", degrees),
        grid=True,
    )
    ax.plot([1, 1], [0, 7], **style.TARGET)
    for k in degrees:
        zeros = tanh.zeros(k)
        ax.plot(zeros, np.full(len(zeros), k), "X", color=style.VERMILION, markersize=8)


@figure(
    caption="The neurons for 3x²y − xy + 2y − 1, drawn at their directions. Classic stencils "
    "mostly miss one another. Forward stencils nest, so that the term x²y pays for the others."
)
def shared_lattice(view: View) -> None:
    a1, a2 = Axis(-2.6, 2.6, "a₁", range(-2, 3)), Axis(-1.6, 1.6, "a₂", [-1, 0, 1])
    for kind, title in [("classic", "Stacked: 12 neurons"), ("forward", "Shared: 5 neurons")]:
        alt = f"The directions of three {kind} stencils, on a grid. {title}."
        ax = view.panel(title, alt=alt, x=a1, y=a2, grid=True)
        for exponents, name, marker, size, colour in [
            ((2, 1), "x²y", "o", 19, style.BLUE),
            ((1, 1), "xy", "s", 11, style.VERMILION),
            ((0, 1), "y", "^", 6, style.GREEN),
        ]:
            a = lc.stencil(exponents, kind).directions
            hollow: style.Line = {"color": colour, "markerfacecolor": "none"}
            ax.plot(*a[a.any(axis=1)].T, marker, markersize=size, markeredgewidth=1.8, **hollow)
            ax.plot([], marker, label=name, **hollow)  # the same size for each, in the legend


@explorer(
    caption="Two networks for 3x²y − xy + 2y − 1. Sharing takes fewer neurons than stacking, "
    "and more bits.",
    printed={"R": 2, "method": "shared", "eps": 1e-5},
    R=Choice("half-width R", [1, 2, 5]),
    method=Choice("neurons", {"stacked": "classic", "shared": "lean"}),
    eps=EPS_SLIDER,
)
def polynomial(view: View, R: float, method: str, eps: float) -> str:
    net, (x, y) = _example(method=method, R=R, eps=eps), plots.square(R, 31)
    error = net(x, y) - sum(c * x**i * y**j for (i, j), c in EXAMPLE.items())
    alt = "A map of the error, which is largest at the corners and stays within ε."
    box: dict = {"x": Axis(-R, R, "x"), "y": Axis(-R, R, "y"), "aspect": "auto"}
    plots.heatmap_panel(view, "Error on the box", alt, error / eps, unit="ε", **box)
    bits_panel(view, partial(_example, method=method, R=R), eps)
    return readout(net, error)
