"""Pictures for the chapter that defines networks and states the goal."""

import math

import numpy as np

import lecture_code as lc
from lecture_code.explore import Slider, View, explorer, figure, plots, style
from lecture_code.explore.axes import Axis, LogAxis, symmetric


@explorer(
    caption="One tanh neuron with two inputs. Whatever its weights, its level lines are straight "
    "and at right angles to the arrow a.",
    angle=Slider("angle of a", {f"{d}°": math.radians(d) for d in range(0, 180, 30)}, "30°"),
    length=Slider("length of a", [0.5, 2, 8], start=2),
    bias=Slider("bias b", [-1, 0, 1], start=0),
)
def neuron(view: View, angle: float, length: float, bias: float) -> str:
    along = np.array([math.cos(angle), math.sin(angle)]).round(12)
    a = length * along
    u, v = plots.square(1, 145)
    output = np.tanh(a[0] * u + a[1] * v + bias)
    alt = "A surface that rises like a step in one direction and is level in the other."
    plots.surface(view.panel("The neuron's output", alt=alt, **plots.BLANK), output[::6, ::6], 1)
    alt = "Straight parallel bands of colour, with an arrow pointing across them."
    ax = plots.heatmap_panel(view, "Seen from above", alt, output, unit="1")
    across = np.array([-along[1], along[0]])
    for level in np.linspace(-0.8, 0.8, 5):
        centre = along * (np.arctanh(level) - bias) / length
        ax.plot(*np.transpose([centre - 2 * across, centre + 2 * across]), **style.GUIDE)
    tip = 0.4 * length**0.35 * along
    ax.arrow(0, 0, *tip, width=0.025, color=style.INK, length_includes_head=True, zorder=4)
    x, y = tip + 0.12 * across
    ax.text(x, y, "a", **style.CENTRED, style="italic", size=13)
    return f"weights a = ({style.number(a[0])}, {style.number(a[1])}) · bias {style.number(bias)}"


@explorer(
    caption="The errors of two networks that are within ε of x². Each cusp is a corner of the ReLU "
    "network, which must grow as ε shrinks. The tanh network only changes its weights.",
    printed={"eps": 1e-3},
    R=Slider("half-width R", [1, 2, 4]),
    eps=Slider("tolerance ε", [0.1, 0.03, 0.01, 3e-3, 1e-3, 3e-4, 1e-4], start=0.03),
)
def two_squares(view: View, R: float, eps: float) -> str:
    pieces = math.floor(R / math.sqrt(2 * eps)) + 1
    # Chords of x² over equal pieces of [−R, R], lowered by half of their largest error.
    chords = lc.bumps.broken_line(lambda t: (2 * R * t - R) ** 2 - (R / pieces) ** 2 / 2, pieces)
    relu = lc.compose(chords, lc.affine([[1 / (2 * R)]], [0.5]))
    tanh = lc.polynomial({(2,): 1}, eps=eps, R=R)
    x = np.linspace(-R, R, 2 * pieces * max(1, 200 // pieces) + 1)
    readout = []
    for name, net, shape in [
        ("ReLU", relu, "A row of arches, one for each neuron,"),
        ("tanh", tanh, "One smooth curve"),
    ]:
        error, title = net(x) - x**2, f"{name}: {net.neurons} neurons"
        alt = f"{shape} stays between −ε and ε: the error of the {name} network."
        legend = {"N(x) − x²": style.ERROR, "tolerance": style.TOLERANCE}
        ax = plots.tolerance_panel(view, title, alt, symmetric("x", "R"), legend=legend)
        ax.plot(x / R, error / eps, color=style.VERMILION, linewidth=min(2, 0.3 + 20 / net.neurons))
        readout.append(f"{title}, error {style.number(abs(error).max(), 3)}")
    return " · ".join(readout)


@figure(
    caption="Neurons to multiply n numbers with tanh: a lower bound for one hidden layer, "
    "and the networks that we shall build with more."
)
def depth_gap(view: View) -> None:
    ns = range(2, 33)
    ax = view.panel(
        "Wide or deep?",
        alt="On a logarithmic scale the lower bound for one layer climbs past a hundred million "
        "at 32 factors, while the deeper networks stay below a few hundred neurons.",
        x=Axis(2, 32, "number of factors n", [6, 10, 20, 30]),
        y=LogAxis(1, 1e9, "neurons"),
        size=style.WIDE,
    )
    two, many = ([lc.plan(n, depth=k, method="lean").neurons for n in ns] for k in (2, None))
    ax.plot(ns, [math.comb(n, n // 2) for n in ns], **style.BOUND)
    ax.plot(ns, two, color=style.BLUE)
    ax.plot(ns, many, "o-", color=style.GREEN, markersize=3, linewidth=1)
    ax.axvline(6, linestyle=":", **style.GUIDE)
    ax.text(25, 2e7, "one layer needs", ha="right")
    ax.text(32, 800, "two layers", ha="right")
    ax.text(32, 10, "any depth", ha="right")
