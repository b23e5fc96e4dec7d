"""What depth buys, and what it cannot."""

import numpy as np

from lecture_code.problems.cases import Case, Drawn, Real, Whole, uniform
from lecture_code.problems.certificates import Sketch, Verdict, Verify, shaped
from lecture_code.problems.model import Array, Problem, ProblemSet, Question
from lecture_code.problems.networks import BOX, Approximate, Budget, product

FOUR_FACTORS = Problem(
    name="four_factors",
    arguments=("eps", "R"),
    title="A tree of three gates",
    level="warm-up",
    points=10,
    statement=r"""
Approximate $x_1 x_2 x_3 x_4$ by multiplying in pairs. Return `[(W1, b1), (W2, b2), (W3, b3)]`:
the activation follows every layer but the last, so the output map of one gate and the input map of
the next must become a single layer.
""",
    ranges=(Real("R", 0.5, 1e5), Real("eps", "1e-4 * R**4", "1e-2 * R**4")),
    task=Approximate(budget=Budget(inputs=4, neurons=12, depth=2), target=product, box=BOX),
    hint=(
        "Two gates stand side by side in the first layer, and a third multiplies their outputs.",
        "The last gate's inputs reach R², and it magnifies the first gates' errors by as much. It "
        "is simplest to build the tree for R = 1, divide W1 by R, and multiply W3 by R⁴.",
        "Let A and B be one gate's two matrices, and I = np.eye(2). Then W1 = np.kron(I, A)/R, W2 "
        "= A @ np.kron(I, B) and W3 = R⁴B. At x₀ = 1, take λ = √(ε/R⁴)/2.",
    ),
    inside=1,
)

CHEBYSHEV = Problem(
    name="chebyshev",
    arguments=("k", "eps"),
    title="Sixty-four zeros from twelve neurons",
    level="core",
    points=15,
    statement=r"""
Approximate the Chebyshev polynomial $T_{2^k}(x) = \cos(2^k \arccos x)$. Its coefficients are huge,
so do not multiply it out.
""",
    ranges=(Whole("k", 2, 6), Real("eps", 1e-3, 1e-1)),
    task=Approximate(
        budget=Budget(inputs=1, neurons="2 * k", depth="k"),
        target=lambda case, X: np.cos(2 ** case["k"] * np.arccos(X.clip(-1, 1))),
    ),
    hint=(
        "Use cos 2θ = 2cos²θ − 1, once in each layer.",
        "Two neurons square a number, as in the chapter on networks. Each later layer can "
        "multiply an error by 4, so every square must be far more accurate than ε.",
        "x² ≈ (σ(x₀ + λx) + σ(x₀ − λx) − 2σ₀)/(λ²σ₂). Take x₀ = 1 and λ = 0.001, or tanh² x₀ = "
        "2/3 and λ = 0.01. Join k copies of 2x² − 1 with lc.compose.",
    ),
    inside=1,
)


def _folds(case: Case, X: Array) -> Array:
    return 1 - np.abs(1 - (case["p"] * X) % 2)


ZIGZAG = Problem(
    name="zigzag",
    arguments=("p", "k"),
    title="Trading width for depth",
    level="core",
    points=15,
    statement=r"""
The zigzag with $p$ pieces joins the points $(0, 0)$, $(1/p, 1)$, $(2/p, 0)$, $(3/p, 1)$, and so on,
by straight lines, as far as $x = 1$. One ReLU layer needs about $p$ neurons for it. Build it from
$k$ layers of $\lceil p^{1/k} \rceil$ neurons, for any $p$: it need not be a perfect power.
""",
    ranges=(Whole("p", 7, 300), Whole("k", 2, 5)),
    task=Approximate(
        budget=Budget(
            inputs=1, neurons="k * ceil(p**(1 / k) + 1e-9)", depth="k", activation="relu"
        ),
        target=_folds,
        box=(0, 1),
        tolerance=1e-9,
        landmarks=lambda case: np.linspace(0, 1, 2 * case["p"] + 1),
        made_of_gates=False,
    ),
    hint=(
        "What is a zigzag of a zigzag?",
        "Composing k zigzags of m pieces gives one of mᵏ pieces. If that is too many, use only "
        "the first p of them.",
        "With m = ⌈p^(1/k)⌉, one layer is relu(mx) − 2·relu(mx − 1) + 2·relu(mx − 2) − …, with m "
        "terms. Compose k of them, and feed in px/mᵏ.",
    ),
    inside=2,
)

MAXIMUM = Problem(
    name="maximum",
    arguments=("n",),
    title="A tournament",
    level="core",
    points=10,
    statement=r"""
Compute $\max(x_1, \dots, x_n)$ exactly with ReLU. On the whole plane the larger of two numbers
takes three neurons, but on a box it takes only two.
""",
    ranges=(Whole("n", 3, 8),),
    task=Approximate(
        budget=Budget(
            inputs="n",
            neurons="2 * (n - 1) + ceil(log2(n))",
            depth="ceil(log2(n))",
            activation="relu",
        ),
        target=lambda case, X: X.max(axis=1),
        tolerance=1e-9,
        made_of_gates=False,
    ),
    hint=(
        "Play a knockout tournament, with a layer for each round.",
        "max(a, b) = a + relu(b − a). On the box, one more neuron can pass a on unchanged.",
        "A match is relu(a + 1) − 1 + relu(b − a). An odd player gets a bye, relu(a + 1) − 1. "
        "Join the matches with lc.side_by_side, and the rounds with lc.compose.",
    ),
    inside=3,
)


def _two_points(case: Case, p: Array, q: Array) -> tuple[Array, Array]:
    shape = (len(case["W"][0]),)
    return shaped("p", p, shape), shaped("q", q, shape)


def _verify_blind_spot(case: Case, p: Array, q: Array) -> Verdict:
    W = np.array(case["W"])
    p, q = _two_points(case, p, q)
    if np.abs([p, q]).max() > 1 + 1e-9:
        return Verdict("inaccurate", "A point lies outside the box.")
    seen, gap = np.abs(W @ (p - q)).max(), abs(p.prod() - q.prod())
    message = f"Wp and Wq differ by {seen:.2g}, and the products differ by {gap:.4g}."
    return Verdict(None if seen < 1e-9 and gap > 1 - 1e-9 else "inaccurate", message)


def _draw_blind_spot(case: Case, p: Array, q: Array) -> Sketch:
    """The product on the way from p to q, along which the network must be constant."""
    t = np.linspace(0, 1, 200)
    change = np.linspace(*_two_points(case, p, q), len(t)).prod(axis=1) - p.prod()
    return Sketch(
        t, change, "from p (0) to q (1)", "change in product", 1, (1, change[-1]), "q", "needed"
    )


BLIND_SPOT = Problem(
    name="blind_spot",
    arguments=("W",),
    title="What depth cannot mend",
    level="core",
    points=10,
    statement=r"""
A network for $x_1 \cdots x_n$ has a first layer $\sigma(Wx + b)$ of only $n - 1$ neurons. Show that
its error on $[-1, 1]^n$ is at least $1/2$, whatever comes after that layer, by finding two points
of the box that it cannot tell apart and whose products differ by at least $1$.
""",
    ranges=(
        Whole("n", 2, 12),
        Drawn(
            "W",
            "a list of `n - 1` rows of `n` numbers",
            lambda random, case: [
                [uniform(random, -2, 2) for _ in range(case["n"])] for _ in range(case["n"] - 1)
            ],
        ),
    ),
    task=Verify(
        parts=("p", "q"),
        requirement=(
            "Return `(p, q)`, two points of the box with $Wp = Wq$ whose products differ by at "
            "least 1. Each condition is allowed 1e−9 for rounding."
        ),
        verify=_verify_blind_spot,
        draw=_draw_blind_spot,
    ),
    hint=(
        "W has more columns than rows, so Wz = 0 for some z ≠ 0. The network is constant along z.",
        "Start at a corner, where the product is ±1, from which −z points into the box. When is a "
        "product zero?",
        "The last row of np.linalg.svd(W)[2] is such a z. Let p hold the signs of its entries, "
        "and put q = p − z/max|zᵢ|.",
    ),
)

RUNNING_PRODUCTS = Problem(
    name="running_products",
    arguments=("n", "eps"),
    title="Every partial product",
    level="hard",
    points=20,
    statement=r"""
Give all of $x_1$, $x_1 x_2$, ..., $x_1 \cdots x_n$ as outputs, in that order. A chain of gates
would do it in $n - 1$ layers, and you have only $\lceil \log_2 n \rceil$. No connection may skip a
layer, so a number that must wait has to be carried by a neuron.
""",
    ranges=(Whole("n", 3, 8), Real("eps", 1e-3, 1e-2)),
    task=Approximate(
        budget=Budget(
            inputs="n", outputs="n", neurons="5 * n * ceil(log2(n)) // 2", depth="ceil(log2(n))"
        ),
        target=lambda case, X: X.cumprod(axis=1),
    ),
    hint=(
        "Suppose that you have the partial products of each half of the inputs. What is left to "
        "do?",
        "One more layer finishes the job: it carries the first half, and multiplies each of the "
        "second by the same number. So blocks double in length with each layer.",
        "Count from 0. In the layer for h = 1, 2, 4, …, multiply value i by value i − (i mod h) − "
        "1 if i // h is odd, and otherwise carry it as tanh(μt)/μ. Take μ = 1e-4, and gates with "
        "tanh² x₀ = 2/3 and λ = 0.01.",
    ),
    inside=1,
)

THREE_WAY_MAXIMUM = Question(
    name="three_way_maximum",
    title="A corner that needs two layers",
    level="core",
    points=10,
    statement=r"""
Prove that no ReLU network with one hidden layer, however wide, equals $\max(x, y, 0)$ everywhere on
$[-1, 1]^2$, and that one with two hidden layers does. (Near the origin, what sort of function is
$N(x, y) - N(-x, -y)$?)
""",
)

SMOOTH_SEPARATION = Question(
    name="smooth_separation",
    title="An exponential gap with one input",
    level="hard",
    points=10,
    statement=r"""
Let $\sigma(z) = e^z$, let $k \ge 1$, and let the target be $T_{2^k}(x) = \cos(2^k \arccos x)$ on
$[-1, 1]$.

1. Prove that for every $\varepsilon > 0$ some network of $k$ hidden layers and $2k$ neurons has an
   error below $\varepsilon$. Take care: an approximate value may leave $[-1, 1]$.
2. Prove that a network of one hidden layer with an error below $1$ has at least $2^k$ neurons. You
   may use the fact that such a network of $m$ neurons vanishes everywhere or has at most $m$ zeros.
""",
)

SET = ProblemSet(
    name="depth",
    title="Depth",
    introduction="""
Composition does with a few neurons what addition does with very many. Here you build deep networks
by hand, and prove that shallow or narrow ones cannot match them. You need the chapters on lower
bounds, on depth and on networks with corners.
""",
    items=(
        FOUR_FACTORS,
        BLIND_SPOT,
        MAXIMUM,
        THREE_WAY_MAXIMUM,
        ZIGZAG,
        CHEBYSHEV,
        RUNNING_PRODUCTS,
        SMOOTH_SEPARATION,
    ),
)
