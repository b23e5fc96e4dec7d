"""Explorers for the chapter *What smoothness buys*."""

import math
from fractions import Fraction
from functools import cache, partial
from typing import Any

import numpy as np
from flint import acb, arb
from numpy.polynomial.chebyshev import Chebyshev, chebpts2

from lecture_code import polynomial, smoothness
from lecture_code.explore import Choice, Function, Slider, View, explorer, figure, plots, style
from lecture_code.explore.axes import BOX, Axis, LogAxis, around, in_full, symmetric
from lecture_code.explore.plots import Floats, Target
from lecture_engine.fitting.coefficients import derivatives
from lecture_engine.formulas.sampling import grid

X = np.linspace(-1, 1, 1201)


def _kink(r: int, x: Floats) -> Floats:
    """Its derivative of order r − 1 is |x|."""
    return x ** (r - 1) * abs(x) / math.factorial(r)


@explorer(
    caption="Jackson's polynomial is an average of nearby values of f. The kernel gives the "
    "weights, and it narrows in proportion to the degree.",
    main_panel=1,
    f=Function(
        "function f", {"|x|": np.abs, "zigzag": lambda x: abs(abs(abs(x - 0.1) - 0.5) - 0.25)}
    ),
    q=Slider("degree q", [2, 4, 8, 16, 32], start=8),
)
def jackson_average(view: View, f: Target, q: int) -> str:
    t = np.pi * X
    kernel = (2 * np.cos(np.outer(t, np.arange(q + 1))) @ smoothness.damping(q) - 1) / (2 * np.pi)
    alt = "A hump at zero, with an area of one, and almost nothing on either side."
    ax = view.panel("The kernel K", alt=alt, x=symmetric("angle t", "π"), y=Axis(0, 4.6))
    ax.fill_between(X, kernel, label="area 1", facecolor=style.SKY, edgecolor=style.BLUE)
    target, values = f(X), smoothness.jackson(f, q)(X)
    alt = "The function, dashed, and a polynomial that rounds off its corners."
    ax = plots.target_panel(view, f"The average, of degree {q}", alt, X, target)
    ax.plot(X, values, label="polynomial", **style.POLYNOMIAL)
    L = abs(np.diff(target) / np.diff(X)).max()
    return (
        f"error {style.number(abs(values - target).max())} · steepest slope L = {style.number(L)}"
        f" · πL/(q + 2) = {style.number(np.pi * L / (q + 2))}"
    )


@explorer(
    caption="The error of Jackson's polynomial, after r passes. If f has r bounded derivatives, "
    "it falls at least as steeply as the line of slope −r, and often more steeply. For a rougher "
    "f, more passes do not help.",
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
    gaps = np.array([smoothness.jackson(f, int(size) - 2, r)(X) - f(X) for size in sizes])
    errors = np.maximum(abs(gaps).max(axis=1), 1e-16)  # a logarithmic axis has no zero
    line = 2 * errors[0] * (sizes / sizes[0]) ** -float(r)
    title = f"At degree 14: E = {style.number(errors[2])}"
    alt = "The polynomial minus f. It is largest where f is least smooth."
    ax = view.panel(title, alt=alt, x=BOX, y=symmetric(unit="E", reach=1.1))
    ax.axhline(0, **style.GUIDE)
    ax.plot(X, gaps[2] / errors[2], label="polynomial − f", **style.ERROR)
    alt = "On logarithmic axes the errors lie near a straight line, beside one of slope −r."
    height = LogAxis(min(5e-7, errors.min() / 2, line[-1] / 2), max(2, line[0] * 2))
    by_size = dict(zip(sizes, errors, strict=True))
    ax = plots.rate_panel(view, "Error against degree", alt, "q + 2", by_size, y=height)
    ax.plot(sizes, line, label=f"slope −{r}", **style.BOUND)
    fall = errors[-2] / errors[-1]
    return f"the last doubling divides the error by {fall:.1f} · slope −{r} would give {2**r}"


@explorer(
    caption="Each grid point has its own Taylor polynomial, of degree r − 1. The hats form a "
    "weighted average of these, and a ReLU network computes it.",
    main_panel=1,
    f=Function(
        "function f", {"sin 4x": lambda x: np.sin(4 * x), "bell": lambda x: np.exp(-6 * x**2)}
    ),
    r=Choice("order r", [1, 2, 3], start=3),
    q=Slider("grid q", [1, 2, 4], start=2),
)
def glued_taylor(view: View, f: Target, r: int, q: int) -> str:
    target, Y = f(X), np.linspace(-1, 1, 2 * q + 1)
    net = smoothness.yarotsky(f, q, r, slack=1e-5 * max(1, abs(target).max()))
    values, h = net(X), np.linspace(-1, 1, 31) / q
    terms = [h**j / math.factorial(j) for j in range(r)]
    pieces = derivatives(f, Y[:, None], r, 1 / (8 * q)) @ terms
    heights = around(target, room=0.6)  # with few grid points, the network overshoots
    alt = "The function, dashed, and a short piece of polynomial through each grid point."
    ax = plots.target_panel(view, f"{len(Y)} Taylor polynomials", alt, X, target, y=heights)
    plots.curves(ax, Y[:, None] + h, pieces, label="Taylor", color=style.ORANGE, linewidth=1.3)
    ax.plot(Y, f(Y), clip_on=False, **style.tinted(style.HERE, style.ORANGE))
    alt = "The network, which meets the dashed function at the grid points and follows it."
    plots.target_panel(view, "Averaged by hats", alt, X, target, values, y=heights)
    error = style.number(abs(values - target).max())
    return f"{net.neurons} neurons in {net.depth} layers · error {error}"


def _size_and_error(smooth: bool, n: int, r: int, q: int) -> tuple[int, float]:
    """The neurons of Mhaskar's network or the hats of Yarotsky's, and the error at a kink."""

    def f(*x: Floats) -> Floats:
        return _kink(r, (3 * np.mean(x, axis=0) - 1) / 4)

    net = (smoothness.mhaskar if smooth else smoothness.yarotsky)(f, q, r, n, slack=1e-4 / q**r)
    points = grid(np.linspace(-1, 1, 13 if n > 1 else 121 if smooth else 1201), n)
    error = abs(net.forward(points) - f(*points.T)).max()
    return net.neurons if smooth else (2 * q + 1) ** n, error


@figure(
    caption="The measured errors of both constructions (dots), on a function with r derivatives "
    "and no more. Each line has the theorems' slope, −r/n, and is drawn through the last dot."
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


BITS = "1011000101110010"
DOT: style.Line = style.HERE | {"markersize": 7}
DEGREES, RHO = [2, 4, 8, 12, 16, 20, 24], 4
SQUARE = polynomial({(2,): 1}, eps=1e-6, R=1)


@explorer(
    caption="A smooth function that spells a message. Any curve inside the band has the same "
    "signs at the dots, so it spells the message too.",
    r=Choice("smoothness r", [1, 2, 3], start=2),
    q=Slider("bumps q", [4, 8, 16], start=8),
)
def hidden_message(view: View, r: int, q: int) -> str:
    signs, eps = np.array([2 * int(bit) - 1 for bit in BITS[:q]]), (2.0 * r * q) ** -r
    centres, heights = (2 * np.arange(q) + 1) / q - 1, smoothness.message(signs, r)(X) / eps
    alt = "A row of bumps, some up and some down, in a band that just reaches zero at each peak."
    height = Axis(-2.1, 2.8, ticks={-1: "−ε", 0: "0", 1: "ε"})
    ax = plots.target_panel(view, f"{q} bumps, {q} bits", alt, X, heights, y=height)
    ax.fill_between(X, heights - 1, heights + 1, label="within ε", color=style.BAND, linewidth=0)
    ax.axhline(0, **style.GUIDE)
    ax.plot(centres, signs, **DOT)
    plots.labels(ax, [(centre, 2.35) for centre in centres], BITS[:q], style.INK)
    ax = view.panel(
        "Bits that some f needs",
        alt="Three straight lines on logarithmic axes. The smoother the class, the more slowly "
        "the bits grow as the tolerance shrinks.",
        x=LogAxis(0.5, 2e-7, "tolerance ε", [1e-2, 1e-4, 1e-6]),
        y=LogAxis(1, 100, ticks=in_full(1, 10, 100)),
    )
    ends = np.array([1.0, 100.0])
    for k, colour in [(1, style.VERMILION), (2, style.GREEN), (3, style.BLUE)]:
        ax.plot((2 * k * ends) ** -k, ends, label=f"r = {k}", color=colour)
    ax.plot(eps, q, **style.HERE)
    return f"ε = 1/{(2 * r * q) ** r:,} · {2**q:,} messages, and no curve serves two"


@figure(
    caption="Three neighbouring stretches of the cheating activation. On each shaded one it is "
    "one polynomial from the list. The middle one is close to |x|."
)
def cheating_activation(view: View) -> None:
    b, z = smoothness.cheating_bias([0.6, 0, 0.4, 0, -0.1], D=10), np.linspace(-6, 6, 601)
    ax = view.panel(
        "σ, a long way out",
        alt="A smooth curve that returns to zero between three stretches, on which it is three "
        "slightly different polynomials.",
        x=Axis(-6, 6, ticks={-4: "b − 4", 0: "b", 4: "b + 4"}),
        y=symmetric(reach=1.5),
    )
    for centre in (-4, 0, 4):
        ax.fill_between([centre - 1, centre + 1], -1.5, 1.5, color=style.FAINT, linewidth=0)
    ax.plot(z, [smoothness.cheating_sigma(b + Fraction(t)) for t in z], **style.NETWORK)


@figure(
    caption="A peak that is too narrow, on the first of the 2d intervals. It starts below the "
    "shifted cosine, is above it at 0, is below it at t₀, and ends above it. So they cross three "
    "times."
)
def narrow_peak(view: View) -> None:
    t = np.linspace(-0.6, np.pi - 0.6, 401)  # d = 1 and η = 0.6
    cosine, peak = np.cos(t + 0.6), 0.97 * (1.5 * np.exp(-3 * t**2) - 0.5)
    angles = Axis(t[0], t[-1], "t", {t[0]: "−η", 0: "0", 0.7: "t₀", t[-1]: "π/d − η"})
    alt = "A cosine falls from 1 to −1. A curve with a narrow peak crosses it three times."
    ax = view.panel("Three crossings", alt=alt, x=angles, y=symmetric(reach=1.15), size=style.WIDE)
    ax.plot(t, cosine, label="cos d(t + η)", **style.TARGET)
    ax.plot(t, peak, label="γ g(t)", **style.POLYNOMIAL)
    crossings = np.flatnonzero(np.diff(cosine > peak))
    ax.plot(t[crossings], peak[crossings], **DOT)


def _square_error(z: Any) -> Any:
    """The error of two tanh neurons against z², at numbers or on a complex ball."""
    (W, b), ([w], [c]) = SQUARE.layers
    return sum(w_j * np.tanh(a * z + b_j) for w_j, [a], b_j in zip(w, W, b, strict=True)) + c - z**2


@cache
def _peaks_and_tails() -> np.ndarray:
    side = arb(0, (RHO + 1 / RHO) / 2)
    M = float(abs(_square_error(acb(side, side))).upper())
    return np.transpose([smoothness.from_samples(_square_error, d, RHO, M) for d in DEGREES])


@explorer(
    caption="The error e of two neurons that square. A few samples show its shape. A few more "
    "make the tail negligible, and so prove a bound at every point between them.",
    d=Slider("degree d", DEGREES, start=20),
)
def samples_to_proof(view: View, d: int) -> str:
    nodes, (peaks, tails) = chebpts2(d + 1), _peaks_and_tails()
    samples, chosen = _square_error(nodes), DEGREES.index(d)
    alt = "The error, dashed, with dots at the Chebyshev points and the polynomial through them."
    height = Axis(-1e-6, 2e-7, ticks=[-1e-6, 0])
    ax = view.panel(f"{d + 1} samples", alt=alt, x=symmetric("x", reach=1.05), y=height)
    ax.plot(X, _square_error(X), label="e", **style.TARGET)
    ax.plot(X, Chebyshev.fit(nodes, samples, d)(X), label="interpolant", **style.POLYNOMIAL)
    ax.plot(nodes, samples, **DOT)
    ax = view.panel(
        "The bound: peak + tail",
        alt="The tail falls geometrically with the degree. The bound follows it down, and levels "
        "off just above the true error.",
        x=Axis(0, 25, "degree d"),
        y=LogAxis(1e-12, 1e3, ticks=[1e-12, 1e-6, 1]),
    )
    ax.plot(DEGREES, peaks + tails, label="bound", zorder=3, **style.BOUND)
    ax.plot(DEGREES, tails, label="tail", **style.GUIDE)
    ax.axhline(abs(_square_error(X)).max(), label="‖e‖", **style.ERROR)
    ax.plot(d, peaks[chosen] + tails[chosen], **style.HERE)
    return f"peak {style.upper(peaks[chosen])} · tail {style.upper(tails[chosen])}"
