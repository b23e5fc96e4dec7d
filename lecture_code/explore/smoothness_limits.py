"""Explorers for the chapter *What smoothness buys*: bits, the cheat, and samples as proof."""

from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np
from flint import acb, arb
from numpy.polynomial import Chebyshev
from numpy.polynomial.chebyshev import chebpts2

from lecture_code.explore import Choice, Slider, View, explorer, figure, style
from lecture_code.explore.axes import BOX, Axis, LogAxis, in_full, symmetric
from lecture_code.polynomials import polynomial
from lecture_code.smoothness import cheating_bias, cheating_sigma, from_samples, message

X = np.linspace(-1, 1, 801)
BITS = "1011000101110010"
DOT: style.Line = style.HERE | {"markersize": 7}
DEGREES, RHO = [2, 4, 8, 12, 16, 20, 24], 4


@explorer(
    caption="A smooth function that spells a message. Any curve inside the band has the same "
    "signs at the dots, so it spells the message too.",
    r=Choice("smoothness r", [1, 2, 3], start=2),
    q=Slider("bumps q", [4, 8, 16], start=8),
)
def hidden_message(view: View, r: int, q: int) -> str:
    signs, eps = np.array([2 * int(bit) - 1 for bit in BITS[:q]]), (2.0 * r * q) ** -r
    centres, heights = (2 * np.arange(q) + 1) / q - 1, message(signs, r)(X) / eps
    alt = "A row of bumps, some up and some down, in a band that just reaches zero at each peak."
    height = Axis(-2.1, 2.8, ticks={-1: "−ε", 0: "0", 1: "ε"})
    ax = view.panel(f"{q} bumps, {q} bits", alt=alt, x=BOX, y=height)
    ax.plot(X, heights, label="f", **style.TARGET)
    ax.fill_between(X, heights - 1, heights + 1, label="within ε", color="#cdeee2", linewidth=0)
    ax.axhline(0, **style.GUIDE)
    ax.plot(centres, signs, **DOT)
    for centre, bit in zip(centres, BITS, strict=False):
        ax.text(centre, 2.2, bit, ha="center")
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
    "the polynomial that its place spells out. The middle one imitates |x|."
)
def cheating_activation(view: View) -> None:
    b, z = cheating_bias([0.6, 0, 0.4, 0, -0.1], D=10), np.linspace(-6, 6, 601)
    ax = view.panel(
        "σ, a long way out",
        alt="A smooth curve that returns to zero between three stretches, on which it is three "
        "slightly different polynomials.",
        x=Axis(-6, 6, ticks={-4: "b − 4", 0: "b", 4: "b + 4"}),
        y=symmetric(reach=1.5),
    )
    for centre in (-4, 0, 4):
        ax.fill_between([centre - 1, centre + 1], -1.5, 1.5, color=style.FAINT, linewidth=0)
    ax.plot(z, [cheating_sigma(b + Fraction(t)) for t in z], **style.NETWORK)


@cache
def _square() -> Any:
    return polynomial({(2,): 1}, eps=1e-6, R=1).layers


def _square_error(z: Any) -> Any:
    """The error of two tanh neurons against z², at numbers or on a complex ball."""
    (W, b), ([w], [c]) = _square()
    return sum(w_j * np.tanh(a * z + b_j) for w_j, [a], b_j in zip(w, W, b, strict=True)) + c - z**2


@cache
def _peaks_and_tails() -> np.ndarray:
    side = arb(0, (RHO + 1 / RHO) / 2)
    M = float(abs(_square_error(acb(side, side))).upper())
    return np.transpose([from_samples(_square_error, d, RHO, M) for d in DEGREES])


@explorer(
    caption="The error e of two neurons that square. A few samples show its shape. A few more "
    "make the tail negligible, and so prove that nothing hides between them.",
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
