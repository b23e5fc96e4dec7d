"""What else four neurons, or fewer, can be made to do."""

import numpy as np

from lecture_code.problems.cases import Case, Drawn, Real, Whole, uniform
from lecture_code.problems.certificates import Verify, positive, within
from lecture_code.problems.model import Array, Problem, ProblemSet, Question, Sketch, Verdict
from lecture_code.problems.networks import BOX, Approximate, Budget, product

MULTIPLIER = Problem(
    name="multiplier",
    arguments=("eps", "R"),
    title="Four neurons",
    level="warm-up",
    points=10,
    statement=r"""
Build a network that multiplies its two inputs $u$ and $v$. Return it as `[(W1, b1), (W2, b2)]`,
so that $N(x) = W_2 \tanh(W_1 x + b_1) + b_2$. You have two things to choose, the base point $x_0$
and the scale $\lambda$, and the cases punish a scale that is too small (rounding then swamps the
result) as well as one too large.
""",
    ranges=(Real("R", 0.5, 5000), Real("eps", "1e-6 * R**2", "1e-2 * R**2")),
    task=Approximate(budget=Budget(inputs=2, neurons=4), target=product, box=BOX),
    hint=(
        "Copy the matrices from the chapter's construction. At which base points does tanh bend?",
        "Take x₀ = 1, and get σ₂ from lc.activation('tanh').derivative(2, x0). Choose λ from the "
        "theorem's bound, and no smaller than you must.",
        "W1 is λ times the rows (1, 1), (−1, −1), (1, −1), (−1, 1), and W2 is (1, 1, −1, "
        "−1)/(4λ²σ₂). The error is about λ²R⁴|σ₄|/(3|σ₂|), so at x₀ = 1 you can take λ = √ε/R².",
    ),
)


def _unscaled_error(case: Case, r: Array) -> Array:
    """The gate's error at (r, r), where it is largest."""
    c = case["c"]
    return np.abs((2 * np.cos(2 * c * r) - 2) / (-4 * c**2) - r**2)


def _verify_radius(case: Case, r: Array) -> Verdict:
    share = float(_unscaled_error(case, np.array(positive("r", r)))) / case["eps"]
    return within(abs(share - 1), 1e-5, f"The gate's error on your square is {share:.6f} × eps.")


def _draw_radius(case: Case, r: Array) -> Sketch:
    radii = np.linspace(0, r.item(), 200)
    errors = _unscaled_error(case, radii)
    return Sketch(radii, errors, "r", "gate's error", case["eps"], (radii[-1], errors[-1]))


SAFE_RADIUS = Problem(
    name="safe_radius",
    arguments=("c", "eps"),
    title="How far the bare gate reaches",
    level="core",
    points=10,
    statement=r"""
Take $\sigma(z) = \cos cz$ and $x_0 = 0$, and do not scale. The gate is

$$
\begin{gathered}
G(u, v) = \\
\frac{\sigma(u+v) + \sigma(-u-v) - \sigma(u-v) - \sigma(v-u)}{-4c^2}.
\end{gathered}
$$

Find the half-width $r$ at which the largest value of $|G(u, v) - uv|$ on $[-r, r]^2$ reaches
$\varepsilon$. The leading term of the Taylor series is not accurate enough: begin by factorising
$G$, to see where the error is largest.
""",
    ranges=(Real("c", 2, 25), Real("eps", 1e-3, 0.1)),
    task=Verify(
        parts=("r",),
        requirement="Return `r`. The gate's largest error must be within `1e-5 * eps` of `eps`.",
        verify=_verify_radius,
        draw=_draw_radius,
    ),
    hint=(
        "The cosine is even, so the four terms are equal in pairs. Turn the difference of two "
        "cosines into a product.",
        "G is a function of u times the same function of v, and its error is largest at (r, r). "
        "That error grows with r, so you can bisect.",
        "G = sin(cu)·sin(cv)/c². Solve r² − sin²(cr)/c² = ε by halving the interval [0, 1] about "
        "forty times.",
    ),
    inside=6,
)

KEEP_THE_FACTORS = Problem(
    name="keep_the_factors",
    arguments=("eps", "R"),
    title="Three outputs for the price of one",
    level="core",
    points=10,
    statement=r"""
The gate throws away its first-order terms, but the hidden layer still holds them. With the same
four neurons, give three outputs: $uv$, $u$ and $v$, in that order. So `W2` has three rows.
""",
    ranges=(Real("R", 0.5, 5000), Real("eps", "1e-6 * R**2", "1e-5 * R**2")),
    task=Approximate(
        budget=Budget(inputs=2, outputs=3, neurons=4),
        target=lambda case, X: np.column_stack([X.prod(axis=1), X]),
        box=BOX,
    ),
    hint=(
        "Write each neuron's Taylor series to second order. Which signs keep u and cancel the "
        "rest?",
        "Weight each neuron by the sign with which u enters it. The constants, v and all the "
        "second-order terms then cancel.",
        "For the rows (1, 1), (−1, −1), (1, −1), (−1, 1), the output u has the weights (1, −1, 1, "
        "−1)/(4λσ₁), and v has (1, −1, −1, 1)/(4λσ₁). At x₀ = 1, the scale λ = √ε/(2R²) serves "
        "all three outputs.",
    ),
    inside=2,
)

OFF_CENTRE = Problem(
    name="off_centre_multiplier",
    arguments=("a", "b", "eps"),
    title="Far from the origin",
    level="core",
    points=15,
    statement=r"""
Approximate $uv$ when $u$ is known to lie within $1$ of $a$, and $v$ within $1$ of $b$. A gate for
a box about the origin that holds this one would need more digits than float64 has, so you are
allowed one extra neuron.

That neuron will have to copy a large number to nine digits. At the book's usual base point,
$x_0 = 1$, it cannot: there $\tanh$ bends, and rounding swamps any scale small enough to hide the
bend. Give it the base point $0$, where $\tanh z = z - z^3/3 + \cdots$ has no square term, and no
constant to subtract. The four neurons of the gate still need a base point with $\sigma_2 \ne 0$.
""",
    ranges=(Real("a", 4e3, 1e4), Real("b", -1e4, -4e3), Real("eps", 1e-5, 1e-4)),
    task=Approximate(
        budget=Budget(inputs=2, neurons=5),
        target=product,
        box=("[a - 1, b - 1]", "[a + 1, b + 1]"),
    ),
    hint=(
        "Write uv in terms of u − a and v − b. The biases can do the subtracting.",
        "uv = (u − a)(v − b) + t + ab, where t = b(u − a) + a(v − b). The gate makes the first "
        "term, the fifth neuron copies t, and the output bias is ab.",
        "Give the gate x₀ = 1 and λ = √ε, so that its neuron with the weights w has the bias 1 − "
        "w·(a, b). Copy t as tanh(μt)/μ, with μ = 1e-10: the weights are μ(b, a), and the bias is "
        "−2μab.",
    ),
    inside=2,
)


def _complex_product(case: Case, X: Array) -> Array:
    a, b, c, d = X.T
    return np.column_stack([a * c - b * d, a * d + b * c])


COMPLEX_MULTIPLIER = Problem(
    name="complex_multiplier",
    arguments=("eps", "R"),
    title="Complex numbers",
    level="core",
    points=15,
    statement=r"""
The inputs are $a, b, c, d$, and the two outputs are the real and imaginary parts of
$(a + ib)(c + id)$. Four real products would take sixteen neurons.
""",
    ranges=(Real("R", 0.5, 1e5), Real("eps", "1e-5 * R**2", "1e-2 * R**2")),
    task=Approximate(
        budget=Budget(inputs=4, outputs=2, neurons=12), target=_complex_product, box=BOX
    ),
    hint=(
        "Twelve neurons are three gates. A gate can multiply any two linear functions of the "
        "inputs, and both outputs can use it.",
        "Expand (a + b)(c + d). Which two products must you take from it? Mind that its factors "
        "reach 2R.",
        "The real part is ac − bd, and the imaginary part is (a + b)(c + d) − ac − bd. The third "
        "gate's error is 16 times that of the others, so at x₀ = 1 take λ = √ε/(3R²).",
    ),
    inside=2,
)

QUADRATIC_FORM = Problem(
    name="quadratic_form",
    arguments=("A", "eps"),
    title="Any quadratic form",
    level="hard",
    points=20,
    statement=r"""
Approximate $x^\top A x = \sum_{i,j} A_{ij} x_i x_j$, for an $n \times n$ matrix $A$ that need not
be symmetric. A gate for each term would take about $2n^2$ neurons, and a sum of $n$ squares $2n$.
Manage with $n + 1$.
""",
    ranges=(
        Whole("n", 2, 6),
        Drawn(
            "A",
            "a list of `n` rows, with entries from −2 to 2 and a first entry of at least 1",
            lambda random, case: [
                [uniform(random, -2 if i + j else 1, 2) for j in range(case["n"])]
                for i in range(case["n"])
            ],
        ),
        Real("eps", 1e-4, 1e-2),
    ),
    task=Approximate(
        budget=Budget(inputs="len(A)", neurons="len(A) + 1"),
        target=lambda case, X: ((X @ np.array(case["A"])) * X).sum(axis=1),
    ),
    hint=(
        "Diagonalise the symmetric part of A, to write the form as a combination of n squares.",
        "One neuron gives a square plus an unwanted linear term, and a sum of linear terms is one "
        "linear term. Let the last neuron cancel it, from the base point 0.",
        "Where tanh² x₀ = 1/3 we have σ₃ = 0, and t² ≈ 2(σ(x₀ + λt) − σ₀ − σ₁λt)/(λ²σ₂), with an "
        "error of about λ²t⁴/3. Copy the sum s of the linear terms as tanh(μs)/μ, with μ = 1e-15.",
    ),
)

EXACT_GATE = Question(
    name="exact_gate",
    title="When the gate is exact",
    level="warm-up",
    points=10,
    statement=r"""
Let $\sigma \colon \mathbb{R} \to \mathbb{R}$ be twice differentiable, with
$\sigma_2 = \sigma''(0) \ne 0$, and let

$$
\begin{aligned}
G(u, v) = \frac{1}{4\sigma_2}\big[& \sigma(u+v) + \sigma(-u-v) \\
&- \sigma(u-v) - \sigma(v-u)\big].
\end{aligned}
$$

1. Prove that $G(u, v) = uv$ for all real $u$ and $v$ if and only if
   $\sigma(t) - \sigma(0) - \sigma_2 t^2/2$ is an odd function of $t$.
2. Give an activation that is not a polynomial and whose gate is exact. Can a bounded one be exact?
""",
)

ONE_NEURON = Question(
    name="one_neuron",
    title="The best that one neuron can do",
    level="core",
    points=10,
    statement=r"""
Let $N(u, v) = c + w\,\sigma(\alpha u + \beta v + b)$ and $R > 0$. The chapter on networks shows
that, whatever $\sigma$ is, the error of $N$ against $uv$ on $[-R, R]^2$ is at least $R^2/2$.

1. Prove that if $\sigma$ is monotone, as $\tanh$ is, then the error is at least $R^2$: the neuron
   does no better than the constant $0$.
2. Find an activation and a network of one neuron whose error is exactly $R^2/2$.
3. Prove that an error of exactly $R^2/2$ is possible only if $|\alpha| = |\beta|$.
""",
)

SET = ProblemSet(
    name="multiplication",
    title="Multiplication",
    introduction="""
Four neurons can multiply. Here you build that gate, and then bend it: to other boxes, other
outputs and other products. You need the chapters on networks and on multiplication.

If this is your first network in NumPy, begin with the short page
[Writing layers as arrays](../chapters/layers-as-arrays.md).
""",
    items=(
        MULTIPLIER,
        EXACT_GATE,
        SAFE_RADIUS,
        KEEP_THE_FACTORS,
        ONE_NEURON,
        OFF_CENTRE,
        COMPLEX_MULTIPLIER,
        QUADRATIC_FORM,
    ),
)
