"""The still figures of the chapter on multiplication: the gate, and two ways to break it."""

import numpy as np
from matplotlib.patches import FancyBboxPatch

import lecture_code as lc
from lecture_code.explore import View, figure, plots, style
from lecture_code.explore.plots import BLANK

NEURON: style.Line = {"facecolor": style.FAINT, "edgecolor": style.INK, "zorder": 3}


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
    inputs, output = {"u": (0.06, 0.68), "v": (0.06, 0.32)}, (0.94, 0.5)
    stencil = lc.stencil((1, 1))

    def wire(start: tuple[float, float], end: tuple[float, float], weight: float) -> None:
        colour, dashes = (style.POSITIVE, "-") if weight > 0 else (style.NEGATIVE, (0, (3, 1.5)))
        ax.plot(*zip(start, end, strict=True), color=colour, linestyle=dashes, linewidth=1.6)

    heights = np.linspace(0.89, 0.11, stencil.neurons)
    for y, signs, weight in zip(heights, stencil.directions, stencil.weights, strict=True):
        terms = ""
        for (name, spot), sign in zip(inputs.items(), signs, strict=True):
            wire(spot, (0.34, y), sign)
            terms += f" {'+' if sign > 0 else '−'} {name}"
        wire((0.72, y), output, weight)
        ax.add_patch(FancyBboxPatch((0.36, y - 0.05), 0.34, 0.1, "round,pad=0.02", **NEURON))
        ax.text(0.53, y, f"σ(x₀{terms})", **style.CENTRED, size=12, zorder=4)
    circle = {"boxstyle": "circle,pad=0.4", "facecolor": style.PAPER, "edgecolor": style.INK}
    for name, spot in [*inputs.items(), ("G", output)]:
        ax.text(*spot, name, **style.CENTRED, size=12, bbox=circle, zorder=4)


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
