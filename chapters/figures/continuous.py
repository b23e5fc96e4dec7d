"""Explorers for the chapter *Continuous functions*."""

import inspect
import math
import warnings
from functools import cache

import numpy as np
from numpy.polynomial import Chebyshev

from lecture_code.continuous import interpolate, stone_weierstrass
from lecture_code.explore import Function, Slider, View, explorer, plots, style
from lecture_code.explore.axes import BOX, Axis, LogAxis, around, symmetric
from lecture_code.explore.plots import BLANK, Floats, Target
from lecture_code.weierstrass import WeierstrassNetwork
from lecture_engine.formulas.sampling import on_points

TARGETS: dict[str, Target] = {
    "sin 3x": lambda x: np.sin(3 * x),
    "Runge": lambda x: 1 / (1 + 25 * x**2),
    "|x|": np.abs,
}
X = np.linspace(-1, 1, 601)
DEGREES = [2, 4, 6, 8, 12, 16, 24, 32]
METHODS: dict[str, style.Line] = {
    "Bernstein": {"color": style.GREEN, "linestyle": (0, (1, 1.5)), "zorder": 2.3},
    "equal spacing": {"color": style.PURPLE, "linewidth": 1.2, "zorder": 2.2},
    "Chebyshev": style.POLYNOMIAL | {"linewidth": 3.6},  # wide, so that it shows under the others
}


@cache
def _polynomials(f: Target, d: int) -> list[Floats]:
    """The values at X of the polynomial of degree d, by each of the METHODS."""
    t, even = (1 + X) / 2, np.linspace(-1, 1, d + 1)
    chances = np.array([math.comb(d, j) * t**j * (1 - t) ** (d - j) for j in range(d + 1)])
    chebyshev = interpolate(on_points(f, 1), ((-1, 1),), d)
    return [f(even) @ chances, Chebyshev.fit(even, f(even), d)(X), chebyshev(X)]


@explorer(
    caption="Three polynomials of the same degree. Bernstein's is safe but slow, interpolation at "
    "equally spaced points can explode, and interpolation at Chebyshev points soon does best.",
    f=Function("function f", TARGETS, start="Runge"),
    d=Slider("degree d", DEGREES, start=12),
)
def polynomial_race(view: View, f: Target, d: int) -> str:
    target = f(X)
    errors = np.array([[abs(p - target).max() for p in _polynomials(f, k)] for k in DEGREES])
    heights = np.maximum(errors, 1e-17)  # a logarithmic axis has no zero
    alt = "The function, dashed, and three polynomials that try to follow it."
    curves = plots.target_panel(view, f"Degree {d}", alt, X, target, y=around(target, room=0.3))
    alt = "The three errors on a logarithmic scale, with dots at the chosen degree."
    sizes = LogAxis(heights.min() / 5, heights.max() * 5)
    rates = view.panel("Error against degree", alt=alt, x=Axis(0, 33, "degree d"), y=sizes)
    for (method, line), p, row in zip(METHODS.items(), _polynomials(f, d), heights.T, strict=True):
        curves.plot(X, p, label=method, **line)
        rates.plot(DEGREES, row, label=method, **line)
        rates.plot(d, row[DEGREES.index(d)], **style.tinted(style.HERE, line["color"]))
    chosen = zip(METHODS, errors[DEGREES.index(d)], strict=True)
    return "errors: " + " · ".join(f"{method} {style.number(error)}" for method, error in chosen)


@cache
def _budget(f: Target, eps: float, R: float) -> tuple[WeierstrassNetwork, Floats]:
    """The proof's network, and N − p at R·X."""
    with warnings.catch_warnings(action="ignore"):  # the readout says if f was only sampled
        net = stone_weierstrass(inspect.unwrap(f), eps=eps, R=R)
    # A point costs much at thousands of bits. N − p is smooth, so a few points give its graph.
    few = np.sin(np.linspace(-np.pi / 2, np.pi / 2, 33))
    return net, np.interp(X, few, net(R * few) - net.polynomial(R * few))


@explorer(
    caption="The ε/2 argument. The polynomial p stays within ε/2 of f, and the network N within "
    "ε/2 of p. A finer ε or a wider box takes a higher degree, more neurons and more bits.",
    f=Function("function f", TARGETS, start="Runge"),
    R=Slider("half-width R", [0.5, 1, 1.5], start=1),
    eps=Slider("tolerance ε", [0.5, 0.3, 0.2, 0.1, 0.05], start=0.2),
)
def error_budget(view: View, f: Target, R: float, eps: float) -> str:
    try:
        net, second = _budget(f, eps, R)
    except ValueError as refusal:  # a reader's f may have a jump, or a pole in the wider box
        for words in ("No network", "Try a larger ε,\nor a smaller box."):
            plots.message(view.panel(alt=words, **BLANK), words)
        return f"refused · {refusal}"
    x, box, half = R * X, Axis(-R, R, "x", [-R, 0, R]), eps / 2
    target, p = f(x), net.polynomial(x)
    title, height = style.count(net.neurons, "neuron"), around(target, room=0.3)
    alt = "The network, inside a band of half-width ε around the function."
    ax = plots.target_panel(view, title, alt, x, target, p + second, x=box, y=height)
    ax.fill_between(x, target - eps, target + eps, label="f ± ε", color=style.BAND, linewidth=0)
    alt = "The errors p − f and N − p, each between the lines at plus and minus ε/2."
    ax = plots.tolerance_panel(view, "The two halves of the error", alt, box, unit="ε/2")
    ax.plot(x, (p - target) / half, label="p − f", **style.POLYNOMIAL)
    ax.plot(x, second / half, label="N − p", **style.NETWORK)
    bound = net.network_error / half
    plots.curves(ax, [-R, R], [[-bound], [bound]], label="its bound", zorder=1.9, **style.BOUND)
    first = f"= {style.number(net.polynomial_error)}, measured"
    if net.polynomial_bound is not None:
        first = f"≤ {style.upper(net.polynomial_bound)}, proved"
    return (
        f"degree {net.polynomial.degree} · {net.bits:,} bits · "
        f"‖p − f‖ {first} · ‖N − p‖ ≤ {style.upper(net.network_error)}, proved"
    )


@explorer(
    caption="A row of tanh neurons, with output weights found by least squares. More neurons "
    "help quickly, provided that they are neither too flat nor too steep.",
    main_panel=1,
    f=Function("function f", {name: TARGETS[name] for name in ("Runge", "|x|")}),
    slope=Slider("slope × spacing", [0.02, 0.25, 1, 8], start=0.25),
    m=Slider("neurons m", [4, 8, 16, 32, 64, 128], start=16),
)
def fixed_layer(view: View, f: Target, slope: float, m: int) -> str:
    centres, samples = np.linspace(-1.25, 1.25, m), np.cos(np.linspace(0, np.pi, 400))

    def neurons(x: Floats) -> Floats:
        steps = np.tanh(slope * (x[:, None] - centres) / (centres[1] - centres[0]))
        return np.column_stack([steps, np.ones_like(x)])

    w = np.linalg.lstsq(neurons(samples), f(samples), rcond=1e-14)[0]
    H, target = neurons(X), f(X)
    alt = "A row of S-shaped curves, one for each neuron."
    legend = {"one neuron each": {"color": style.SKY, "linewidth": 1}}
    ax = view.panel("The hidden layer", alt=alt, x=BOX, y=symmetric(reach=1.1), legend=legend)
    plots.curves(ax, X[::3], H[::3, :-1].T, color=style.SKY, linewidth=min(1.5, 6 / m**0.5))
    alt = "The fitted network on top of the dashed function."
    plots.target_panel(view, "Their best combination", alt, X, target, H @ w)
    error, largest = np.abs(H @ w - target).max(), np.abs(w).max()
    if error < 1e-9:
        view.success("Nine decimal places, in float64.")
    return f"measured error {style.number(error)} · largest output weight {style.number(largest)}"


ACROSS, UP = Axis(-1, 1, ticks=[]), Axis(-1.3, 1.3, ticks=[])
THIN: style.Line = {"color": style.MUTED, "linewidth": 0.7, "zorder": 1}


def _target(t: Floats | float) -> Floats:
    return 0.6 * np.sin(4 * t) + 0.3 * t


def _chords(points: Floats, x: float) -> Floats:
    """The lines that meet the target at x and at one other of the points, as rows of values."""
    y = points[points != x, None]
    return _target(x) + (_target(y) - _target(x)) / (y - x) * (X - x)


@explorer(
    caption="Stone's proof, with straight lines for the functions that match f at two points. "
    "The maximum of the lines through one point is never much too low. The minimum of such "
    "maxima is never much too high either.",
    count=Slider("points", [3, 5, 7, 9, 13, 17, 33], start=7),
)
def stone_scissors(view: View, count: int) -> str:
    points, chosen, f = np.linspace(-1, 1, count), count // 3, _target(X)
    maxima = np.array([_chords(points, x).max(axis=0) for x in points])
    g, spot = maxima.min(axis=0), points[chosen]

    alt = (
        "A wavy curve, and a fan of lines through one of its points. The top of the fan is a "
        "V that touches the curve there, and elsewhere lies above it or barely below."
    )
    ax = plots.target_panel(view, "Step 3: a maximum of lines", alt, X, f, x=ACROSS, y=UP)
    plots.curves(ax, X, _chords(points, spot), label="lines", **THIN)
    ax.plot(X, maxima[chosen], label="maximum", **style.POLYNOMIAL)
    ax.plot(spot, _target(spot), **style.HERE)
    ax.text(spot, float(_target(spot)) - 0.3, "x", **style.CENTRED)

    alt = (
        "The same curve, with a V standing on each of several points. The lower edge of all "
        "the Vs follows the curve closely."
    )
    ax = plots.target_panel(view, "Step 4: a minimum of maxima", alt, X, f, x=ACROSS, y=UP)
    ax.plot(points, np.full(count, UP.start), "|", color=style.MUTED, clip_on=False)
    plots.curves(ax, X, maxima, label="maxima", **THIN)
    ax.plot(X, g, label="minimum", **style.NETWORK)
    low, high = style.number((f - g).max()), style.number((g - f).max())
    return f"measured error of the minimum: {low} too low · {high} too high"
