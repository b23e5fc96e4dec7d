"""Explorers for the chapter *What smoothness buys*: the constructions, and their rates."""

import math
from functools import cache, partial

import numpy as np

from lecture_code.explore import Choice, Function, Slider, View, explorer, figure, plots, style
from lecture_code.explore.axes import BOX, Axis, LogAxis, around, in_full, symmetric
from lecture_code.explore.plots import Floats, Target
from lecture_code.smoothness import damping, jackson, mhaskar, yarotsky
from lecture_code.support.coefficients import derivatives
from lecture_code.support.sampling import grid

X = np.linspace(-1, 1, 1201)


def _kink(r: int, x: Floats) -> Floats:
    """Its derivative of order r − 1 is |x|."""
    return x ** (r - 1) * abs(x) / math.factorial(r)


@explorer(
    caption="Jackson's polynomial is an average of nearby values of f. The kernel gives the "
    "weights, and it narrows in proportion to the degree.",
    main_panel=1,
    f=Function(
        "function f",
        {"|x|": np.abs, "zigzag": lambda x: abs(abs(abs(x - 0.1) - 0.5) - 0.25)},
        start="|x|",
    ),
    q=Slider("degree q", [2, 4, 8, 16, 32], start=8),
)
def jackson_average(view: View, f: Target, q: int) -> str:
    t = np.pi * X
    kernel = (2 * np.cos(np.outer(t, np.arange(q + 1))) @ damping(q) - 1) / (2 * np.pi)
    alt = "A hump at zero, with an area of one, and almost nothing on either side."
    height = Axis(0, 4.6 if q > 8 else 1.4)
    ax = view.panel("The kernel K", alt=alt, x=symmetric("angle t", "π"), y=height)
    ax.fill_between(X, kernel, label="area 1", color=style.SKY, linewidth=0)
    ax.plot(X, kernel, color=style.BLUE, linewidth=1.2)
    target, values = f(X), jackson(f, q)(X)
    alt = "The function, dashed, and a polynomial that rounds off its corners."
    ax = view.panel(f"The average, of degree {q}", alt=alt, x=BOX, y=around(target))
    ax.plot(X, target, label="f", **style.TARGET)
    ax.plot(X, values, label="polynomial", **style.POLYNOMIAL)
    L = abs(np.diff(target) / np.diff(X)).max()
    return (
        f"error {style.number(abs(values - target).max())} · steepest slope L = {style.number(L)}"
        f" · πL/(q + 2) = {style.number(np.pi * L / (q + 2))}"
    )


@explorer(
    caption="The error of Jackson's polynomial, after r passes. It falls with the slope −r if f "
    "is smooth enough. For a rougher f, more passes make it no steeper.",
    main_panel=1,
    f=Function(
        "function f",
        {"|x|": np.abs, "x|x|/2": partial(_kink, 2), "|x|³/6": partial(_kink, 3)},
        start="|x|³/6",
    ),
    r=Choice("passes r", [1, 2, 3], start=3),
)
def jackson_rates(view: View, f: Target, r: int) -> str:
    sizes = np.array([4, 8, 16, 32, 64, 128])
    gaps = np.array([jackson(f, int(size) - 2, r)(X) - f(X) for size in sizes])
    errors = np.maximum(abs(gaps).max(axis=1), 1e-16)  # a logarithmic axis has no zero
    line = 2 * errors[0] * (sizes / sizes[0]) ** -float(r)
    title = f"At degree 14: E = {style.number(errors[2])}"
    alt = "The polynomial minus f. It is largest where f is least smooth."
    ax = view.panel(title, alt=alt, x=BOX, y=symmetric(unit="E", reach=1.1))
    ax.axhline(0, **style.GUIDE)
    ax.plot(X, gaps[2] / errors[2], label="polynomial − f", **style.ERROR)
    ax = view.panel(
        "Error against degree",
        alt="On logarithmic axes the errors lie near a straight line, beside one of slope −r.",
        x=LogAxis(3.5, 145, "q + 2", [4, 16, 64]),
        y=LogAxis(min(5e-7, errors.min() / 2, line[-1] / 2), max(2, line[0] * 2)),
    )
    ax.plot(sizes, errors, label="measured", zorder=3, **style.MEASURED)
    ax.plot(sizes, line, label=f"slope −{r}", **style.BOUND)
    fall = errors[-2] / errors[-1]
    return f"the last doubling divides the error by {fall:.1f} · slope −{r} would give {2**r}"


@explorer(
    caption="Each grid point has its own Taylor polynomial, of degree r − 1. The hats pass from "
    "one to the next, and the result is a ReLU network.",
    main_panel=1,
    f=Function(
        "function f", {"sin 4x": lambda x: np.sin(4 * x), "eˣ|x|": lambda x: np.exp(x) * abs(x)}
    ),
    r=Choice("order r", [1, 2, 3], start=3),
    q=Slider("grid q", [1, 2, 4], start=2),
)
def glued_taylor(view: View, f: Target, r: int, q: int) -> str:
    target, Y = f(X), np.linspace(-1, 1, 2 * q + 1)
    net = yarotsky(f, q, r, slack=1e-5 * max(1, abs(target).max()))
    values, h = net(X), np.linspace(-1, 1, 31) / q
    terms = [h**j / math.factorial(j) for j in range(r)]
    pieces = derivatives(f, Y[:, None], r, 1 / (8 * q)) @ terms
    alt = "The function, dashed, and a short piece of polynomial through each grid point."
    ax = view.panel(f"{len(Y)} Taylor polynomials", alt=alt, x=BOX, y=around(target, room=0.25))
    ax.plot(X, target, label="f", **style.TARGET)
    plots.curves(ax, Y[:, None] + h, pieces, label="Taylor", color=style.ORANGE, linewidth=1.3)
    ax.plot(Y, f(Y), clip_on=False, **style.tinted(style.HERE, style.ORANGE))
    alt = "The network, which meets the dashed function at the grid points and follows it."
    ax = view.panel("Glued by hats", alt=alt, x=BOX, y=around(target, room=0.25))
    ax.plot(X, target, label="f", **style.TARGET)
    ax.plot(X, values, label="network", **style.NETWORK)
    error = style.number(abs(values - target).max())
    return f"{net.neurons} neurons in {net.depth} layers · error {error}"


@cache
def _size_and_error(smooth: bool, n: int, r: int, q: int) -> tuple[int, float]:
    """The neurons of Mhaskar's network or the hats of Yarotsky's, and the error at a kink."""

    def f(*x: Floats) -> Floats:
        return _kink(r, (3 * np.mean(x, axis=0) - 1) / 4)

    net = (mhaskar if smooth else yarotsky)(f, q, r, n, slack=1e-4 / q**r)
    points = grid(np.linspace(-1, 1, 13 if n > 1 else 121 if smooth else 1201), n)
    error = abs(net.forward(points) - f(*points.T)).max()
    return net.neurons if smooth else (2 * q + 1) ** n, error


@figure(
    caption="The measured errors of both constructions (dots), on a function that is just in the "
    "class. Each line has the theorems' slope, −r/n, and is drawn through the last dot."
)
def measured_rates(view: View) -> None:
    cases = {(2, 1): style.PURPLE, (1, 1): style.VERMILION, (1, 2): style.GREEN, (1, 3): style.BLUE}
    neurons, hats = LogAxis(3, 100, "neurons", [10, 30]), LogAxis(3, 400, "hats", in_full(10, 100))
    for smooth in (True, False):
        ax = view.panel(
            "One layer of tanh" if smooth else "Deep, with ReLUs",
            alt="Error against size on logarithmic axes. Four rows of dots follow four lines, "
            "which are steeper for more derivatives and flatter for more inputs.",
            x=neurons if smooth else hats,
            y=LogAxis(1e-7, 1, ticks=[1e-6, 1e-4, 1e-2, 1]),
        )
        for (n, r), colour in cases.items():
            qs = [2, 4, 8] if n > 1 else [4, 8, 16, 32]
            sizes, errors = np.transpose([_size_and_error(smooth, n, r, q) for q in qs])
            line = errors[-1] * (sizes / sizes[-1]) ** (-r / n)
            ax.plot(sizes, line, color=colour, linewidth=1.2)
            ax.plot(sizes, errors, "o", label=f"n = {n}, r = {r}", color=colour, markersize=5)
