"""Explorers and figures for the chapter on products of many factors."""

import itertools
from collections.abc import Callable
from functools import cache, partial

import numpy as np
from matplotlib.collections import PolyCollection

import lecture_code as lc
from lecture_code.explore import Axis, Choice, LogAxis, Slider, View, explorer, figure, plots, style
from lecture_code.explore.diagram import draw_network
from lecture_code.explore.plots import BLANK, Floats

SIGNS = np.array(list(itertools.product([1, -1], repeat=3)))
INPUTS = ["x₁", "x₂", "x₃"]
TERMS = [  # each is the tuple of its factors
    term
    for degree in range(4)
    for term in itertools.combinations_with_replacement(range(3), degree)
]
PRODUCT = (0, 1, 2)
ADDED: style.Line = {"color": style.POSITIVE, "marker": "o", "linestyle": "none"}
SUBTRACTED: style.Line = {"color": style.NEGATIVE, "marker": "s", "linestyle": "none"}
# The fill and the ink of a term's tile. This orange is pale enough to write on, in dark mode too.
WANTED, SURVIVES = (style.BLUE, style.PAPER), ("#f8d48a", style.INK)
GONE = style.FAINT, style.MUTED
_product = cache(partial(lc.product, bits="auto"))


def _as_text(signs: np.ndarray) -> str:
    return "".join("+" if sign > 0 else "−" for sign in signs)


@figure(
    caption="The classic stencil for three factors. Each corner is a neuron, labelled with its "
    "signs; the two ends of every edge have opposite weights."
)
def sign_cube(view: View) -> None:
    ax = view.panel(
        alt="A cube whose eight corners are weighted plus and minus one eighth by turns.",
        legend={"weight +1/8": ADDED, "weight −1/8": SUBTRACTED},
        **BLANK,
    )
    corners = 0.5 + SIGNS @ np.array([[0.25, 0], [0.125, 0.11], [0, 0.27]])
    for i, j in itertools.combinations(range(8), 2):
        if SIGNS[i] @ SIGNS[j] == 1:
            ax.plot(*corners[[i, j]].T, **style.GUIDE)
    for signs, (x, y) in zip(SIGNS, corners, strict=True):
        ax.plot(x, y, markersize=33, **(ADDED if signs.prod() > 0 else SUBTRACTED))
        ax.text(x, y, _as_text(signs), color=style.PAPER, weight="bold", **style.CENTRED)


def _monomial(term: tuple[int, ...]) -> str:
    powers = {INPUTS[i]: term.count(i) for i in term}
    return "".join(x + (style.superscript(r) if r > 1 else "") for x, r in powers.items()) or "1"


@explorer(
    caption="The Taylor terms of degree at most 3, as the neurons are switched on. Each neuron "
    "adds +1 or −1 to the tally of each term; a term with tally 0 has cancelled.",
    main_panel=1,
    printed={"on": 8},
    on=Slider("neurons switched on", range(1, 9)),
)
def taylor_terms(view: View, on: int) -> str:
    S = SIGNS[:on]
    totals = {term: int(S.prod(axis=1) @ S[:, list(term)].prod(axis=1)) for term in TERMS}
    unwanted = [_monomial(term) for term in TERMS if totals[term] and term != PRODUCT]
    ax = view.panel("The gate", alt=f"Eight hidden neurons, with {on} switched on.", **BLANK)
    net = lc.Network([(SIGNS, np.zeros(8)), ([SIGNS.prod(axis=1)], [0])], "tanh")
    draw_network(ax, net, inputs=INPUTS, output="N", lit=range(on))

    remaining = ", ".join(unwanted) or "none"
    alt = f"Twenty Taylor terms. Besides the product, these remain: {remaining}."
    ax = view.panel("Which terms survive", alt=alt, **BLANK)
    tiles, corners = [], np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    # A tile for each term: one row for degrees 0 and 1, one for degree 2, and two for degree 3.
    for y, count in [(0.875, 4), (0.625, 6), (0.375, 5), (0.125, 5)]:
        width = 1 / max(5, count)
        xs = 0.5 + width * (np.arange(count) - (count - 1) / 2)
        tiles += [(x, y) + corners * (0.47 * width, 0.11) for x in xs]
    looks = [WANTED if term == PRODUCT else SURVIVES if totals[term] else GONE for term in TERMS]
    (fills, inks), middles = zip(*looks, strict=True), np.mean(tiles, axis=1)
    ax.add_collection(PolyCollection(tiles, fc=fills), autolim=False)
    tallies = [f"{total:+}".replace("-", "−") if total else "0" for total in totals.values()]
    plots.labels(ax, middles + np.array([0, 0.04]), [_monomial(term) for term in TERMS], inks)
    plots.labels(ax, middles - np.array([0, 0.05]), tallies, inks)
    if not unwanted:
        view.success("Only the product is left.")
    return f"newest neuron {_as_text(S[-1])} · unwanted terms left: {len(unwanted)}"


# The next chapter's explorers share this slider, and the three functions below.
TOLERANCES = {"10⁻¹": 1e-1, "10⁻³": 1e-3, "10⁻⁵": 1e-5, "10⁻⁷": 1e-7, "10⁻⁹": 1e-9}
EPS_SLIDER = Slider("tolerance ε", TOLERANCES)


def error_panel(view: View, title: str, t: Floats, error: Floats, xlabel: str) -> None:
    """Draw an error, given in units of ε, between the two lines that it must not cross."""
    alt = "The error is largest near the edge of the box, and stays between −ε and ε."
    legend = {"error": style.ERROR, "tolerance": style.TOLERANCE}
    ax = plots.tolerance_panel(view, title, alt, Axis(t[0], t[-1], xlabel), legend=legend)
    ax.plot(t, error, **style.ERROR)


def bits_panel(view: View, build: Callable[..., lc.Network], eps: float) -> None:
    """Draw the precision that `build` takes at each tolerance, and mark the one chosen."""
    alt = "The bits needed climb above the 53 of float64 as ε shrinks."
    stops = EPS_SLIDER.values
    across = LogAxis(stops[0] * 3, stops[-1] / 3, "tolerance ε", stops)
    ax = view.panel("Bits in each weight", alt=alt, x=across, y=Axis(0, 200))
    ax.plot(stops, [build(eps=stop).bits for stop in stops], label="bits used", **style.NETWORK)
    ax.axhline(53, label="float64", **style.TARGET)
    ax.plot(eps, build(eps=eps).bits, **style.HERE)


def readout(net: lc.Network, error: Floats) -> str:
    """The size of a shallow network, and how its sampled error compares with its bound."""
    assert net.bound is not None
    largest = max(abs(float(weight)) for weight in net.layers[-1][0].flat)
    return (
        f"{net.neurons} neurons · weights up to {style.number(largest)} · {net.bits} bits"
        f" · proved bound {style.upper(net.bound)}"
        f" · measured error {style.number(np.abs(error).max())}"
    )


@explorer(
    caption="The classic tanh gate meets every tolerance on every box with the same neurons. "
    "What grows is the size of its weights, and the precision that they need.",
    printed={"n": 6, "R": 2, "eps": 1e-7},
    n=Choice("factors n", [3, 4, 6]),
    R=Choice("half-width R", [1, 2, 5]),
    eps=EPS_SLIDER,
)
def product(view: View, n: int, R: float, eps: float) -> str:
    net, t = _product(n, R=R, eps=eps), np.linspace(-R, R, 61)
    error = net(*[t] * n) - t**n
    error_panel(view, "Error on the diagonal", t, error / eps, "x₁ = ⋯ = xₙ")
    bits_panel(view, partial(_product, n, R=R), eps)
    return readout(net, error)


@figure(
    caption="Base points for the half gate. For n factors we need a zero of the derivative of "
    "order n − 1; tanh has one for n = 3, two for n = 4 and three for n = 5."
)
def half_base_points(view: View) -> None:
    tanh, z = lc.activation("tanh"), np.linspace(-2.5, 2.5, 400)
    for order in (2, 3, 4):
        title = f"n = {order + 1}: tanh{'′″‴⁗'[order - 1]}"
        alt = f"Derivative {order} of tanh, with its {order - 1} crossings of zero marked."
        ax = view.panel(title, alt=alt, x=Axis(-2.5, 2.5, "x₀"), size=(2.4, 2.2))
        zeros = tanh.zeros(order)
        ax.axhline(0, **style.GUIDE)
        ax.plot(z, tanh.derivative(order, z), color=style.BLUE)
        ax.plot(zeros, np.zeros(len(zeros)), **style.HERE)
