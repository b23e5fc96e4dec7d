"""What each colour means, and how numbers are written.

The hues are Okabe and Ito's, which colour-blind readers can tell apart. The site's dark mode
swaps light and dark but keeps hues, so captions should never say "black" or "darker".
"""

import math
from typing import Any

from matplotlib.colors import LinearSegmentedColormap
from matplotlib.rcsetup import cycler

from lecture_engine.numbers.balls import rounded_up

INK, MUTED, FAINT, PAPER = "#1f2430", "#697180", "#e3e6eb", "#ffffff"
BLUE, VERMILION, GREEN = "#0072b2", "#d55e00", "#009e73"
ORANGE, PURPLE, SKY = "#e69f00", "#b8609a", "#56b4e9"
GAP, BAND = "#f6dcc8", "#d6efe9"  # shading: between a network and its target; within ε of a target

POSITIVE, NEGATIVE = VERMILION, BLUE
SERIES = (BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY)  # for curves with no fixed meaning

# Lines with a fixed meaning, as in ax.plot(x, y, **TARGET). Dashes repeat what colour says.
Line = dict[str, Any]
TARGET: Line = {"color": INK, "linestyle": (0, (4, 2.5)), "linewidth": 1.4, "zorder": 2.5}
NETWORK: Line = {"color": BLUE, "linewidth": 2.4}
POLYNOMIAL: Line = {"color": ORANGE, "linewidth": 2.0}
ERROR: Line = {"color": VERMILION, "linewidth": 2.0}
BOUND: Line = {"color": PURPLE, "linestyle": (0, (5, 1.5, 1, 1.5)), "linewidth": 1.8}
TOLERANCE: Line = {"color": GREEN, "linestyle": (0, (1, 1.2)), "linewidth": 2.0}
MEASURED: Line = ERROR | {"marker": "o", "markersize": 4}  # an error at a few points
GUIDE: Line = {"color": MUTED, "linewidth": 0.9}
HERE: Line = {  # the point that the controls have chosen
    "color": INK,
    "linestyle": "none",
    "marker": "o",
    "markersize": 9,
    "markeredgecolor": PAPER,
    "markeredgewidth": 1.5,
    "zorder": 5,
}
CENTRED: Line = {"ha": "center", "va": "center"}  # for ax.text

SIGNED = LinearSegmentedColormap.from_list(
    "signed", ["#075a91", "#5fa8d6", "#f4f3f1", "#f0a060", "#b54400"]
)

# Panel sizes in inches. WIDE is for a panel that stands alone: any wider, and a phone shows its
# type at under 12 pixels.
NORMAL, WIDE = (3.4, 3.0), (4.2, 3.0)
DPI = 180
TYPE = 11  # points: on a slide, a panel is just tall enough to make this 24 pixels

RC: dict[Any, Any] = {
    "font.family": "DejaVu Sans",
    "font.size": TYPE,
    "text.color": INK,
    "figure.facecolor": PAPER,
    "axes.facecolor": PAPER,
    "axes.edgecolor": MUTED,
    "axes.labelcolor": INK,
    "axes.labelpad": 2,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.prop_cycle": cycler(color=SERIES),
    "grid.color": FAINT,
    "lines.linewidth": 2.0,
    "image.aspect": "auto",
    "image.origin": "lower",
    "legend.frameon": False,
    "legend.fontsize": TYPE,
    "legend.handlelength": 1.6,
    "legend.handletextpad": 0.4,
    "legend.columnspacing": 1.0,
    "legend.labelspacing": 0.25,
    **{f"{axis}tick.color": MUTED for axis in "xy"},
    **{f"{axis}tick.labelcolor": INK for axis in "xy"},
    **{f"{axis}tick.labelsize": TYPE for axis in "xy"},
    **{f"{axis}tick.major.size": 3 for axis in "xy"},
    **{f"{axis}tick.major.pad": 2 for axis in "xy"},
}


def tinted(line: Line, colour: str) -> Line:
    """The same line in another colour."""
    return line | {"color": colour}


def superscript(n: int) -> str:
    """A whole number as an exponent, such as the ⁻¹² of 2⁻¹²."""
    return str(n).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))


def subscript(n: int) -> str:
    """A whole number as an index, such as the ₁₀ of x₁₀."""
    return str(n).translate(str.maketrans("-0123456789", "₋₀₁₂₃₄₅₆₇₈₉"))


def number(x: float, digits: int = 2) -> str:
    """A number as the book prints it: rounded to `digits` figures, unless it is a count.

    >>> [number(x) for x in (3.21e-5, 1e-6, -0.254, 1234, 1234.5, 9.99e-4, 0.0)]
    ['3.2×10⁻⁵', '10⁻⁶', '−0.25', '1,234', '1,200', '10⁻³', '0']
    """
    x = float(x)
    if not math.isfinite(x):
        return "undefined" if math.isnan(x) else "∞" if x > 0 else "−∞"
    mantissa, exponent = f"{x:.{digits - 1}e}".split("e")
    if x.is_integer() and abs(x) < 1e6:
        text = f"{int(x):,}"
    elif -2 <= int(exponent) < 5:
        text = f"{float(f'{mantissa}e{exponent}'):,.{digits + 5}g}"
    else:
        factor = {1.0: "", -1.0: "-"}.get(float(mantissa), f"{float(mantissa):.{digits}g}×")
        text = f"{factor}10{superscript(int(exponent))}"
    return text.replace("-", "−")


def apart(x: float, threshold: float) -> str:
    """A number with enough figures to show which side of a threshold it is on.

    >>> apart(1.003e-5, 1e-5), apart(0.0996, 0.1), apart(0.123, 0.1)
    ('1.003×10⁻⁵', '0.0996', '0.12')
    """
    differing = (k for k in range(2, 18) if number(x, k) != number(threshold, k))
    return number(x, next(differing, 2))


def count(n: int, noun: str) -> str:
    """A number with its noun, such as "1 layer" or "2,048 neurons"."""
    return f"{n:,} {noun}{'s' * (n != 1)}"


def upper(x: float) -> str:
    """A bound as the book prints it: rounded up, so that it is still a bound.

    >>> upper(3.21e-5), upper(0.25)
    ('3.3×10⁻⁵', '0.25')
    """
    return number(rounded_up(float(x)))
