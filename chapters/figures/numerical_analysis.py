"""Pictures of truncation against rounding in the four-neuron gate."""

from functools import cache
from typing import Any

import numpy as np

import lecture_code as lc
from lecture_code.explore import Axis, LogAxis, Slider, View, explorer, figure, plots, style
from lecture_code.explore.plots import Floats

from .multiplication import gate_errors

FLAT_POINT = float(np.arctanh(np.sqrt(2 / 3)))  # where the fourth derivative of tanh vanishes
DOTS: style.Line = {"color": style.VERMILION, "linestyle": "none", "marker": "o", "markersize": 3}


def _errors(lams: Floats, **options: Any) -> list[float]:
    return [np.abs(gate_errors(lam, points=30, **options)).max() for lam in lams]


def _bounds(lams: Floats, **gate: Any) -> Floats:
    return np.array([sum(lc.gate_error((1, 1), lam=lam, **gate)) for lam in lams])


@figure(caption="The error N − uv of four tanh neurons in float64, with x₀ = 1 and R = 1.")
def two_faces(view: View) -> str:
    readout = []
    for lam, kind, alt in [
        (1e-6, "rounding", "A square filled with noise, in diagonal streaks like a tartan."),
        (1e-2, "truncation", "A smooth pattern, zero on the axes and strongest in the corners."),
    ]:
        errors = gate_errors(lam, points=72, x0=1)
        title, largest = f"λ = {style.number(lam)}: {kind}", abs(errors).max()
        plots.heatmap_panel(view, title, alt, errors / largest, unit="max", R="R")
        readout.append(f"largest {kind} error {style.number(largest, 1)}")
    return " · ".join(readout)


@figure(caption="Four tanh neurons in float64, with x₀ = 1 and R = 1.")
def valley(view: View) -> None:
    lams = np.logspace(-7.5, -0.5, 43)
    ax = view.panel(
        "The valley",
        alt="On logarithmic axes the measured error falls and then rises as λ grows, in a V that "
        "lies just under the proved bound.",
        x=LogAxis(1e-8, 1, "scale λ", [1e-8, 1e-6, 1e-4, 1e-2, 1]),
        y=LogAxis(1e-10, 10, "error", [1e-9, 1e-6, 1e-3, 1]),
    )
    parts = np.array([lc.gate_error((1, 1), lam=lam, R=1, x0=1) for lam in lams])
    ax.plot(lams, parts, **style.GUIDE)
    ax.plot(lams, _errors(lams, x0=1), label="measured", zorder=3, **DOTS)
    ax.plot(lams, parts.sum(axis=1), label="proved bound", **style.BOUND)
    ax.text(4e-7, 0.2, "rounding")
    ax.text(3e-2, 5e-3, "truncation", ha="right")


SOFTPLUS_GATE: dict[str, Any] = {"x0": 0, "activation": "softplus"}
SCALES = np.logspace(-11, 0, 111)


@cache
def _softplus_valley(R: float) -> tuple[list[float], Floats]:
    """The measured error and the proved bound at each of SCALES."""
    measured, bounds = _errors(SCALES, R=R, **SOFTPLUS_GATE), np.full(len(SCALES), np.inf)
    hopeful = np.less(measured, 0.1)  # elsewhere no ε on offer is met, and proofs are slowest
    bounds[hopeful] = _bounds(SCALES[hopeful], R=R, **SOFTPLUS_GATE)
    return measured, bounds


@explorer(
    caption="Four softplus neurons in float64, with x₀ = 0. The band holds the scales that are "
    "proved to meet ε, and the dot is the rule λ = ε/(2R).",
    printed={"eps": 1e-6},
    R=Slider("half-width R", [1, 3, 10, 20, 100]),
    eps=Slider("tolerance ε", [10.0**-e for e in range(1, 9)], start=1e-3),
)
def safe_window(view: View, R: float, eps: float) -> str:
    measured, bounds = _softplus_valley(R)
    lam = eps / (2 * max(R, 1))
    errors = gate_errors(lam, R, **SOFTPLUS_GATE)
    error = np.abs(errors).max()
    ax = view.panel(
        "The window of safe scales",
        alt="The V of error against λ, crossed by the level ε, with the rule's λ marked on it.",
        x=LogAxis(1e-11, 1, "scale λ", [1e-9, 1e-6, 1e-3, 1]),
        y=LogAxis(1e-9, 1e7, "error", [1e-8, 1e-4, 1, 1e4]),
    )
    safe = SCALES[bounds < eps]
    window = "no λ is proved safe"
    if safe.size:
        ax.fill_between(safe[[0, -1]], 1e-9, 1e7, color=style.GREEN, alpha=0.18, linewidth=1)
        window = f"proved safe from about {style.number(safe[0], 1)} to {style.number(safe[-1], 1)}"
    ax.plot(SCALES, measured, label="measured", **style.ERROR)
    ax.axhline(eps, label="ε", **style.TOLERANCE)
    ax.plot(lam, error, label="rule", **style.HERE)
    alt = "The error over the box: smooth where truncation rules, speckled where rounding does."
    plots.heatmap_panel(view, "The error at the rule's λ", alt, errors / error, unit="max", R="R")
    side = "too large" if lam > SCALES[bounds.argmin()] else "too small"
    verdict = "within ε" if error < eps else f"misses ε: λ is {side}"
    return f"rule's λ = {style.number(lam)} · error {style.apart(error, eps)}, {verdict} · {window}"


@figure(
    caption="Four tanh neurons in float64, with R = 1. Where σ₄ = 0 the truncation side of the "
    "valley is twice as steep, and its floor is lower."
)
def base_points(view: View) -> None:
    lams = np.logspace(-6, -1.375, 38)
    error = LogAxis(1e-11, 1e-3, "error", [1e-10, 1e-8, 1e-6, 1e-4])
    ax = view.panel(
        "Two base points",
        alt="Two V-shaped curves share their left side. The one for the special base point "
        "goes on falling, to a floor over a hundred times lower.",
        x=LogAxis(1e-6, 1e-1, "scale λ", [1e-6, 1e-4, 1e-2]),
        y=error,
    )
    ax.plot(lams, _errors(lams, x0=1), label="x₀ = 1", **DOTS)
    ax.plot(lams, _errors(lams, x0=FLAT_POINT), "s", label="σ₄ = 0", color=style.BLUE, markersize=3)

    ax = view.panel(
        "Every base point",
        alt="The best proved bound changes slowly with the base point, except for one deep, "
        "narrow dip near 1.146.",
        x=Axis(0, 2.5, "base point x₀"),
        y=error,
    )
    near = FLAT_POINT + np.outer([-1, 1], [1e-3, 1e-2, 4e-2]).ravel()
    points = np.sort(np.r_[0.01, 0.04, np.linspace(0.1, 2.5, 25), near, FLAT_POINT])
    floors = [_bounds(np.logspace(-4, -2, 17), R=1, x0=x0).min() for x0 in points]
    solid: style.Line = style.BOUND | {"linestyle": "solid"}  # dashes would hide the dip
    ax.plot(points, floors, label="proved bound at the best λ", **solid)


@figure(
    caption="Four tanh neurons with σ₄ = 0 and R = 1. The lines are proved bounds, and the dots "
    "are measured in the two formats that hardware offers."
)
def precisions(view: View) -> None:
    ax = view.panel(
        "More bits, a deeper valley",
        alt="Three V-shaped curves share their right side. With more bits the left side moves "
        "further left, and the floor is lower.",
        x=LogAxis(1e-6, 1, "scale λ", [1e-6, 1e-4, 1e-2, 1]),
        y=LogAxis(1e-16, 1e2, "error", [1e-16, 1e-12, 1e-8, 1e-4, 1]),
        size=style.WIDE,
    )
    lams = np.logspace(-5.9, -0.5, 37)
    for name, bits, colour, spot in [
        ("80 bits", 80, style.GREEN, (3e-6, 3e-11)),
        ("float64", 53, style.BLUE, (3e-5, 2e-5)),
        ("float32", 24, style.VERMILION, (5e-3, 0.5)),
    ]:
        gate: dict[str, Any] = {"R": 1, "x0": FLAT_POINT, "bits": bits}
        ax.plot(lams, _bounds(lams, **gate), **style.tinted(style.BOUND, colour))
        if bits <= 53:
            errors = np.array(_errors(lams, **gate))
            ax.plot(lams[errors < 1e2], errors[errors < 1e2], **style.tinted(DOTS, colour))
        ax.text(*spot, name)
