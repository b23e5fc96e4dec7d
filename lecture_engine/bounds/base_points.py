"""A stencil's moments, and the base point x₀ that suits them (*Numerical analysis*).

A gate of degree d divides by σ_d, so that must not vanish. If the derivative behind its leading
error vanishes, the error falls faster with λ and rounding starts to matter later.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from flint import arb, arb_series

from ..formulas.sigma import GRID, Sigma, taylor, taylor_table
from ..numbers.balls import BITS, coefficients, precision
from ..numbers.rounding import SUM_ROUNDINGS, library_error

Exponents = tuple[int, ...]

# One difference of each kind of stencil: two points, each with its weight.
CENTRAL, FORWARD = ((1, 0.5), (-1, -0.5)), ((1, 1.0), (0, -1.0))
STEPS = {"classic": CENTRAL, "forward": FORWARD, "half": CENTRAL}


def neuron_count(kind: str, r: Exponents) -> int:
    """How many non-zero directions the stencil of xʳ has."""
    if kind == "half":
        return math.prod(power + 1 for power in r[1:])
    has_zero = kind == "forward" or all(power % 2 == 0 for power in r)
    return math.prod(power + 1 for power in r) - has_zero


def total_weight(kind: str, degree: int) -> int:
    """Σ|w_j|, by which the stencil magnifies the errors of its neurons."""
    return 2**degree if kind == "forward" else 1


@lru_cache(maxsize=1024)
@precision(BITS, 12)
def moments(kind: str, degree: int) -> dict[int, arb]:
    """k ↦ Σ_j w_j (a_j·x)ᵏ / k! at x = (1, …, 1), for eleven k from the first that is not zero.

    These are the coefficients of Σ_j w_j exp(z a_j·x), a product with one factor for each
    difference. As a polynomial in x none has a negative coefficient, so each is largest here.
    """
    differences, z = degree - (kind == "half"), arb_series([0, 1])
    one_step = sum(arb(w) * (a * z).exp() for a, w in STEPS[kind])
    product = arb_series(coefficients(one_step, 12)[1:]) ** differences
    if kind == "half":
        product *= z.exp()
    return dict(enumerate(coefficients(product, 11), start=differences))


@dataclass(frozen=True)
class BasePoint:
    """The point `x`; or, if `zero_of` is r, the exact zero of σ⁽ʳ⁾ that `x` approximates."""

    sigma: Sigma
    x: float
    zero_of: int | None = None


@lru_cache(maxsize=256)
def located(base: BasePoint, bits: int) -> arb:
    """The point to within 2^−bits. A change of sign proves that a zero lies in the ball."""
    x, r, sigma = arb(base.x), base.zero_of, base.sigma.on_balls
    if r is None:
        return x
    with precision(bits + 64):
        for _ in range(bits.bit_length() if base.x else 0):  # Newton doubles the digits
            value, slope = taylor(sigma, x, r + 2, bits + 64)[r:]
            x = (x - value / (slope * (r + 1))).mid()
        radius = arb(2) ** -(bits + 1)
        left, right = (taylor(sigma, x + end, r + 1, bits + 64)[r] for end in (-radius, radius))
        if not left * right < 0:
            raise ValueError(f"cannot locate the zero of σ's derivative {r} near {base.x}")
        return x + arb(0, radius)


@lru_cache(maxsize=256)
@precision()
def derivative_sizes(base: BasePoint, count: int) -> list[arb]:
    """|σ_k| for k < count."""
    series = enumerate(taylor(base.sigma.on_balls, located(base, BITS + 4 * count), count))
    return [arb(0) if k == base.zero_of else abs(c * math.factorial(k)) for k, c in series]


def no_base_point(sigma: Sigma, kind: str, degrees: tuple[int, ...]) -> ValueError:
    """The refusal for when `best_base_point` finds none."""
    also = f", and that of order {degrees[0] - 1} is zero" if kind == "half" else ""
    return ValueError(
        f"the activation {sigma.name!r} cannot do this job: we found no point of [-4, 4] "
        f"where its derivatives of order {', '.join(map(str, degrees))} are non-zero{also}"
    )


@lru_cache(maxsize=1024)
@precision()
def best_base_point(sigma: Sigma, kind: str, degrees: tuple[int, ...]) -> BasePoint | None:
    """The point of [−4, 4] where these stencils promise the least error, if any will do."""
    top, count = max(degrees), max(degrees) + 5
    wanted = top + {"classic": 2, "forward": 1, "half": -1}[kind]
    rows: dict[float, list[arb]] = {}
    if kind != "half":
        rows.update(zip(GRID, taylor_table(sigma.on_balls, count), strict=True))
    if kind != "classic" or top <= 48:  # beyond that, a stack of gates takes too long to place
        rows |= {x: taylor(sigma.on_balls, arb(x), count) for x in sigma.zeros(wanted)}
    points = sorted(rows, key=lambda x: (abs(x), -x))  # ties go to the small and positive
    orders = {0, 1} | {k for d in degrees for k in range(d, d + 5)}
    logs = {k: _log_sizes([rows[x][k] for x in points]) + math.lgamma(k + 1) for k in orders}
    scores = _log_best_error(np.abs(points), logs, kind, degrees, sigma.built_in).round(6)
    if not (scores < np.inf).any():
        return None
    return BasePoint(sigma, points[int(np.nanargmin(scores))], wanted if kind == "half" else None)


@precision(53)
def _log_sizes(balls: list[arb]) -> np.ndarray:
    """Each log|c|, or −∞ if c may be zero. High derivatives overflow a float, but these do not."""
    return np.fmax([float(c.abs_lower().log()) for c in balls], -np.inf)


@np.errstate(all="ignore")
def _log_best_error(
    x: np.ndarray, logs: dict[int, np.ndarray], kind: str, degrees: tuple[int, ...], built_in: bool
) -> np.ndarray:
    """An estimate of the bound at its best λ, for many points at once, used only to rank them."""
    lam = 2.0 ** -np.arange(0, 30, 0.25)[:, None] / max(degrees)
    log_u = -max(53, 6 * max(degrees)) * math.log(2)
    height, slope, reach = np.exp(logs[0]), np.exp(logs[1]), x + lam * max(degrees)
    # A neuron's error in units of u: σ's own, then those of a gate's two sums.
    noise = library_error(height, reach if built_in else np.maximum(reach, 1), u=1)
    noise += (4 + SUM_ROUNDINGS) * height + (2 + SUM_ROUNDINGS) * slope * reach
    total = np.zeros_like(noise)
    for d in degrees:
        total += noise * float(total_weight(kind, d)) * np.exp(log_u - d * np.log(lam) - logs[d])
        for k in range(d + 1, d + 5):
            total += abs(float(moments(kind, d)[k])) * lam ** (k - d) * np.exp(logs[k] - logs[d])
    return np.log(total.min(axis=0))
