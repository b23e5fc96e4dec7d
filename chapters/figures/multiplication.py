"""Explorers for the four neurons that multiply."""

from functools import cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import LinearSegmentedColormap

import lecture_code as lc
from lecture_code.explore import Choice, Slider, Switch, View, explorer, figure, plots, style
from lecture_code.explore.axes import LogAxis
from lecture_code.explore.diagram import join
from lecture_code.explore.plots import BLANK, Floats
from lecture_code.explore.style import number

RIDGES = ("u + v", "−u − v", "u − v", "−u + v")  # in the order of the gate's neurons
SCALES = [float(f"{m}e-{k}") for k in range(8, 0, -1) for m in (1, 3)] + [1.0]
SWITCHED_OFF = LinearSegmentedColormap.from_list("off", ["#fafafb", "#d5d9e0"])


@explorer(
    caption="Four neurons multiply. However tight the tolerance and however wide the box, the "
    "error stays between the dotted lids at ±ε, until the computer's 16 digits (float64) run out. "
    "Only the weights change: the neurons use an ever shorter piece of σ, which λ measures.",
    main_panel=1,
    printed={"eps": 0.01, "R": 10},
    eps=Slider("tolerance ε", [1.0, 0.1, 0.01, 1e-4, 1e-6, 1e-8], start=0.1),
    R=Slider("half-width R", [1.0, 3.0, 10.0, 30.0]),
    activation=Choice("activation σ", ["tanh", "softplus", "gelu", "sin", "exp"]),
)
def multiply(view: View, eps: float, R: float, activation: str) -> str:
    """The network `lc.multiply(eps=eps, R=R, activation=activation)`, and its error."""
    try:
        net = lc.multiply(eps=eps, R=R, activation=activation)
    except lc.PrecisionError as refusal:
        return _refused(view, eps, R, refusal.best)
    assert net.lam is not None and net.x0 is not None and net.bound is not None
    u, v = plots.square(R)
    output = net(u, v)
    ax = view.panel(
        "The network N(u, v)",
        alt=f"The network's output for u and v between −{R:g} and {R:g}: a saddle, whose rim "
        "follows the dashed rim of the product uv.",
        **BLANK,
    )
    box = (f"|u| ≤ {R:g}", "v")
    plots.surface(ax, output, R**2, labels=box, ghost=u * v, scale=_minus_plus(R**2))
    _piece_in_use(ax, net.activation, net.x0, reach=2 * net.lam * R)
    alt = f"The error as a surface, which stays between two lids at ±{number(eps)}."
    ax = view.panel("The error N(u, v) − uv", alt=alt, **BLANK)
    plots.surface(ax, output - u * v, eps, labels=box, scale=_minus_plus(eps), lids=True)
    return (
        f"{net.neurons} neurons · λ = {number(net.lam)} · "
        f"measured error {number(np.abs(output - u * v).max())} · "
        f"proved bound {style.upper(net.bound)}"
    )


def _minus_plus(height: float) -> tuple[str, str]:
    return number(-height), number(height)


def _refused(view: View, eps: float, R: float, best: float) -> str:
    u, v = plots.square(R)
    ax = view.panel("No network", alt="The saddle uv, in grey.", **BLANK)
    plots.surface(ax, u * v, R**2, scale=_minus_plus(R**2), colours=SWITCHED_OFF)
    words = f"In float64, rounding keeps\nthe proved bound above\nε = {number(eps)} on this box."
    plots.message(view.panel(alt=words.replace("\n", " "), **BLANK), words)
    return f"refused · the finest ε that float64 can promise here is {style.upper(best)}"


def _piece_in_use(ax: Axes, sigma: lc.Activation, x0: float, reach: float) -> None:
    """A small graph of σ in the top left corner, bold where the four neurons evaluate it."""
    half = max(2.5, reach)
    t = np.linspace(-1, 1, 61)
    values = sigma(x0 + np.outer([half, reach], t))
    whole, piece = 0.8 + 0.17 * (values - values[0].min()) / np.ptp(values[0])
    ax.plot(0.42 + 0.16 * t, whole, **style.GUIDE)
    length = max(reach / half, 0.01)  # never less than a dot
    ax.plot(0.42 + 0.16 * t * length, piece, color=style.BLUE, lw=3.5, solid_capstyle="round")
    ax.text(0.6, 0.885, "σ in use", color=style.BLUE, va="center")


@explorer(
    caption="Each tanh neuron is a ridge: it is constant along one diagonal. Switch them on one "
    "by one. Opposite slopes cancel, and the curvature that is left makes the saddle uv, whose "
    "rim is dashed. Each ridge is drawn less its value at the origin; those four values cancel.",
    main_panel=1,
    printed={"third": True, "fourth": True},
    lam=Slider("scale λ", {"1": 1.0, "1/2": 0.5, "1/4": 0.25, "1/8": 0.125}, start=0.25),
    first=Switch(RIDGES[0], start=True),
    second=Switch(RIDGES[1], start=True),
    third=Switch(RIDGES[2]),
    fourth=Switch(RIDGES[3]),
)
def ridges(view: View, lam: float, first: bool, second: bool, third: bool, fourth: bool) -> str:
    on = np.array([first, second, third, fourth])
    ax = view.panel(
        "Four ridges, from above",
        alt="Four squares of diagonal stripes, which are the level lines of the neurons. Those "
        "switched off are grey.",
        **BLANK,
    )
    net = lc.gate((1, 1), lam=lam)
    _from_above(ax, net, on)

    u, v = plots.square()
    total = _shares(net, np.stack([u, v], axis=-1))[..., on].sum(axis=-1)
    limit = max(1, np.ceil(np.abs(total).max() - 0.1))
    title = ["No neuron", "One ridge", "The sum of two", "The sum of three", "All four"][on.sum()]
    alt = "The sum of the ridges that are switched on, against the dashed rim of the saddle uv."
    ax = view.panel(title, alt=alt, **BLANK)
    plots.surface(ax, total, limit, ghost=u * v, scale=_minus_plus(limit))
    distance = np.abs(total - u * v).max()
    if distance < 0.05:
        view.success("That is the saddle.")
    return f"{on.sum()} of 4 neurons · largest distance from uv: {number(distance)}"


def _shares(net: lc.Network, points: Floats) -> Floats:
    """Each neuron's share of the output at each point, less its share at the origin."""
    (W, b), (weights, _) = net.layers
    return weights[0] * (net.activation(points @ W.T + b) - net.activation(b))


def _from_above(ax: Axes, net: lc.Network, on: np.ndarray) -> None:
    """The unit box four times, in diagonal stripes coloured by one neuron's height."""
    t = np.linspace(-2, 2, 15)
    ends = np.stack([t + 1, t - 1], axis=-1).clip(-1, 1)  # where u + v = t meets the rim
    stripes = np.stack([ends[:-1], ends[1:], ends[1:, ::-1], ends[:-1, ::-1]], axis=1)
    shapes, heights = [], []
    for k, direction in enumerate(np.sign(net.layers[0][0])):
        turned = stripes * direction
        heights.append(_shares(net, turned.mean(axis=1))[:, k])
        x, y = 0.29 + 0.42 * (k % 2), 0.795 - 0.5 * (k // 2)
        shapes.append([x, y] + turned * [0.16, 0.2])
        ink = style.INK if on[k] else style.MUTED
        ax.text(x, y - 0.25, RIDGES[k], **style.CENTRED, color=ink)
    levels = 0.5 + np.array(heights) / (2 * np.abs(heights).max())
    colours = np.where(on[:, None, None], style.SIGNED(levels), SWITCHED_OFF(levels)).reshape(-1, 4)
    outlines: Any = np.concatenate(shapes)
    ax.add_collection(PolyCollection(outlines, fc=colours, ec=0.92 * colours, lw=0.4))


@explorer(
    caption="Find the λ that gives the least error, for four tanh neurons with x₀ = 1 on the unit "
    "box. A smooth error comes from truncation, and a speckled one from rounding.",
    main_panel=1,
    printed={"reveal": True, "lam": 1e-4},
    bits=Choice("arithmetic", {"float64": 53, "float32": 24}),
    reveal=Switch("show every λ"),
    lam=Slider("scale λ", SCALES, start=0.1),
)
def hunt(view: View, bits: int, reveal: bool, lam: float) -> str:
    errors = {scale: gate_errors(scale, x0=1, bits=bits) for scale in SCALES}
    sizes = {scale: abs(errors[scale]).max() for scale in SCALES}
    error, least = sizes[lam], min(sizes.values())
    alt = f"A map of the error over the unit box, whose largest size is {number(error)}."
    plots.heatmap_panel(view, "The error N(u, v) − uv", alt, errors[lam] / error, unit="E")
    ax = view.panel(
        f"The largest error: E = {number(error)}",
        alt=f"The error against λ on logarithmic axes, with a dot at λ = {number(lam)}."
        + (" The whole curve is a V." if reveal else ""),
        x=LogAxis(4e-9, 2.5, "scale λ"),
        y=LogAxis(1e-10, 1e8, "error E"),
    )
    ax.axhline(2 * least, label="get below this", **style.TOLERANCE)
    if reveal:
        ax.plot(SCALES, list(sizes.values()), **style.ERROR, marker=".")
    ax.plot(lam, error, **style.HERE)
    readout = f"λ = {number(lam)} · measured error {number(error)}"
    if error < 2 * least:
        view.success("Found it: truncation and rounding are in balance.")
        return readout
    return f"{readout} · {style.apart(error / least, 2)} times the least"


@cache
def gate_errors(lam: float, R: float = 1, points: int = 48, **gate: Any) -> Floats:
    """N − uv on a grid over the box, as the machine computes it."""
    u, v = plots.square(R, points)
    return lc.gate((1, 1), lam=lam, **gate)(u, v) - u * v


@figure(
    caption="The multiplication gate. Solid lines carry a positive weight, and dashed lines a "
    "negative one. The output is then divided by 4σ₂."
)
def gate_diagram(view: View) -> None:
    ax = view.panel(
        alt="Inputs u and v feed four neurons, which see u + v, −u − v, u − v and −u + v. "
        "The output adds the first two neurons and subtracts the last two.",
        size=style.WIDE,
        **BLANK,
    )
    stencil, heights = lc.stencil((1, 1)), np.linspace(0.89, 0.11, 4)
    join(ax, (0.06, 0.37), ([0.68, 0.32], heights), stencil.directions)
    join(ax, (0.69, 0.94), (heights, [0.5]), np.sign([stencil.weights]))
    box = {"boxstyle": "round,pad=0.65", "facecolor": style.FAINT, "edgecolor": style.INK}
    for y, (u, v) in zip(heights, np.where(stencil.directions > 0, "+", "−"), strict=True):
        ax.text(0.53, y, f"σ(x₀ {u} u {v} v)", **style.CENTRED, size=12, bbox=box)
    circle = {"boxstyle": "circle,pad=0.4", "facecolor": style.PAPER, "edgecolor": style.INK}
    for x, y, name in [(0.06, 0.68, "u"), (0.06, 0.32, "v"), (0.94, 0.5, "G")]:
        ax.text(x, y, name, **style.CENTRED, size=12, bbox=circle)


@figure(
    caption="The same four neurons with no biases. The dashed rim is that of the saddle uv. "
    "With tanh nothing is left. The ReLU fits the rim, but with flat sheets."
)
def broken_gates(view: View) -> None:
    u, v = plots.square(1, 25)
    stencil = lc.stencil((1, 1))
    layers = [(stencil.directions, np.zeros(4)), (2 * stencil.weights[None, :], np.zeros(1))]
    for activation, title, alt in [
        ("tanh", "tanh at x₀ = 0", "A flat sheet at height zero, inside the rim of a saddle."),
        ("relu", "ReLU at x₀ = 0", "A saddle made of flat triangles, with sharp folds."),
    ]:
        heights = lc.Network(layers, activation)(u, v)
        plots.surface(view.panel(title, alt=alt, **BLANK), heights, 1, ghost=u * v)
