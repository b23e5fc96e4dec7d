"""The usual mistakes, and the advice that each earns."""

from lecture_code.problems.conduct import TOOLS

_TOOLS = ", ".join(f"lc.{name}" for name in TOOLS)
SLIPS = {
    "missing": "Keep the function's name as the problem gives it, and hand in the saved notebook.",
    "syntax": "Python could not read this code. Check each answer after your last change to it.",
    "timeout": "Look for a loop that never ends. The self-check should finish in seconds.",
    "crash": "Restart the kernel and run all cells: the kernel should live to the end.",
    "blank": "Write the function's body, make it return the result, and run its cell again.",
    "no-return": "The function must return its result. To print it is not enough.",
    "exception": "Make the failing call yourself, below the function, to see the whole traceback.",
    "borrowed": (
        f"Build the answer yourself. From lecture_code it may use {_TOOLS} and the arithmetic of "
        "networks. Calling anything else there or in lecture_engine, such as lc.multiply or "
        "lc.fewest, earns no marks for the problem."
    ),
    "process": "Marking allows one process. Use a plain loop, not multiprocessing or subprocess.",
    "wrong-form": (
        "Return exactly what the problem asks for. A network is a list [(W1, b1), (W2, b2), ...], "
        "each W of shape (outputs, inputs), as in lc.Network."
    ),
    "zero-bias": (
        "With every hidden bias zero, a network of an odd activation is an odd function plus a "
        "constant, and the target is not. Put the biases at a base point where the derivative that "
        "you need is not zero."
    ),
    "wrong-factor": (
        "The network has the right shape and the wrong size. Check the constant in the output "
        "weights: the power of λ, the power of 2, the factorial, the derivative and its sign."
    ),
    "wrong-shape": (
        "The network is far from the target even near the origin. Check the signs of the weights: "
        "write out each neuron's Taylor series, and see that the unwanted terms cancel."
    ),
    "offset": "The network is out by a constant, which the output bias can remove.",
}
"""Mistakes that their own advice mends, so that the problem's hint is left out."""

HINTS = SLIPS | {
    "not-finite": (
        "Look for a division by zero or an overflow. A gate divides by a derivative of σ at its "
        "base point, and tanh''(0) = 0."
    ),
    "constant": "The result must be worked out from the arguments.",
    "too-many-neurons": (
        "Neurons are counted over all hidden layers. One whose input weights are all zero is a "
        "constant and belongs in the next bias; two with the same weights and bias can be merged."
    ),
    "too-deep": "Two affine maps in a row are one affine map: multiply them together.",
    "rounding": (
        "The output weights are so large that rounding swamps the result. A smaller scale λ is not "
        "always better: take about the largest that the Taylor series' error allows."
    ),
    "scale-too-large": (
        "The network is right near the origin and drifts away further out: that is the Taylor "
        "series' error. Work out how it grows with both λ and R, and choose λ from that."
    ),
}
