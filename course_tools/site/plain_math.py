"""A formula as one line of ordinary characters, for the excerpts of a search."""

import re
from functools import cache

from math_core import LatexError, LatexToMathML
from selectolax.lexbor import LexborHTMLParser, LexborNode

RAISED = dict(zip("0123456789+−=()abdijkmnrtx", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ᵃᵇᵈⁱʲᵏᵐⁿʳᵗˣ", strict=True))
LOWERED = dict(zip("0123456789+−=()aijklmnprstvx", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐᵢⱼₖₗₘₙₚᵣₛₜᵥₓ", strict=True))
ACCENTS = {"ˆ": "\u0302", "˜": "\u0303", "¯": "\u0304", "\u0332": "\u0304", "\u20d7": "\u20d7"}
RESPELT = {"...": "…", "···": "…", "⋅": "·", "∗": "*", "𝖳": "T", "\u2061": "", "\ufe00": ""}
SPACED = set("=<>≤≥≠≈∈∉⊂⊆→↦⇒⇔+−×")
LEFT_OUT = "…"
# What Sphinx puts round a formula.
_WRAPPING = re.compile(r"^\s*\\[(\[]|\\[)\]]\s*$|\\(begin|end)\{split\}")
_CONVERTER = LatexToMathML(ignore_unknown_commands=True, allow_unreliable_rendering=True)
_ONE_TERM = re.compile(rf"([0-9]+|.)[{''.join({*RAISED.values(), *LOWERED.values()})}]*")


@cache
def plain_math(tex: str) -> str:
    r"""
    >>> plain_math(r"\frac{\lambda^2 M_4}{12 |\sigma''(x_0)|} \le \varepsilon")
    '(λ²M₄)/(12|σ″(x₀)|) ≤ ε'
    >>> plain_math(r"\binom{n}{k} < 2^{n-1} \sqrt{\sin x}")
    '(n choose k) < 2ⁿ⁻¹√(sin x)'
    """
    try:
        mathml = _CONVERTER.convert_with_local_state(_WRAPPING.sub("", tex), displaystyle=True)
    except LatexError:  # MathJax may know better
        return LEFT_OUT
    text = _words(LexborHTMLParser(mathml).css("math")[0])
    for old, new in RESPELT.items():
        text = text.replace(old, new)
    return " ".join(text.split())


def _words(node: LexborNode) -> str:
    parts = [_words(child) for child in node.iter()]
    match node.tag, parts:
        case "mfrac", [top, bottom] if "linethickness" in node.attrs:  # a binomial has no bar
            return f"{top} choose {bottom}"
        case "mfrac", [top, bottom]:
            return f"{_bracketed(top)}/{_bracketed(bottom)}"
        case "msqrt", _:
            return "√" + _bracketed("".join(parts))
        case "mroot", [base, degree]:
            return f"{_script(degree, RAISED)}√{_bracketed(base)}"
        case "mover", [base, accent] if accent in ACCENTS:
            return base + ACCENTS[accent]
        case "msup" | "mover", [base, high]:
            return _with_scripts(base, "", high)
        case "msub" | "munder", [base, low]:
            return _with_scripts(base, low, "")
        case "msubsup" | "munderover", [base, low, high]:
            return _with_scripts(base, low, high)
        case "mtable", [_, _, *_] if node.prev:  # after a bracket, so a matrix
            return LEFT_OUT
        case "mspace" | "mtd", _:
            return " " + "".join(parts)
        case _, []:
            return _symbol(node)
    return re.sub(r"\( +", "(", "".join(parts))


def _symbol(node: LexborNode) -> str:
    text = node.text()
    if text.startswith("\\"):  # a command that only MathJax knows
        return " "
    is_operation = text in SPACED and node.attrs.get("lspace") != "0"  # and not a sign
    is_name = len(text) > 1 and text.isalpha() and node.tag != "mtext"
    if is_operation or is_name:
        return f" {text} "
    return f"{text} " if text in (",", "∑", "∏", "∫") else text


def _bracketed(text: str) -> str:
    text = text.strip()
    return text if _ONE_TERM.fullmatch(text) else f"({text})"


def _with_scripts(base: str, low: str, high: str) -> str:
    space = " " * base.endswith(" ")
    return base.rstrip() + _script(low, LOWERED) + _script(high, RAISED) + space


def _script(text: str, small: dict[str, str]) -> str:
    letters = text.replace(" ", "")
    if set(letters) <= {*small, *"′″‴"}:
        return "".join(small.get(letter, letter) for letter in letters)
    return f"^{_bracketed(letters)}" if small is RAISED else f"[{letters}]"
