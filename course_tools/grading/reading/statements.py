"""A cell as separate Python statements, so that one bad line need spoil nothing else."""

import ast
import re
import textwrap
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

_UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
_NEW_STATEMENT = re.compile(r"^(?=[^\s#)\]}])(?!(?:else|elif|except|finally)\b)", re.MULTILINE)
_MOST_PIECES = 40
_WRAPPING_MAGIC = re.compile(r"\A\s*%%(time|capture|prun)\b.*")
_DEFINITION = re.compile(r"^\s*(def \w+\(|class \w|import \w|from \S+ import |[\w, ]+=)", re.M)


@dataclass(frozen=True)
class Statement:
    """A stub is a function with nothing in it. A broken statement is one that cannot be parsed."""

    source: str
    is_stub: bool = False
    is_broken: bool = False


def statements(cell: str) -> list[Statement]:
    """The statements of one cell, or of a whole script. Magics become the calls that they mean."""
    with warnings.catch_warnings(action="ignore"):
        with suppress(*_UNPARSABLE):
            return _parsed(cell)
        code = _as_python(_WRAPPING_MAGIC.sub("", cell))
        with suppress(*_UNPARSABLE):
            return _parsed(code)
        return list(_salvaged(code))


def definitions_in(cell: str) -> list[Statement]:
    """The definitions in a text cell, which may be a code cell whose type was changed."""
    if not _DEFINITION.search(cell):
        return []
    code = textwrap.dedent(re.sub(r"^\s*```.*$", "", cell, flags=re.MULTILINE))
    found = [one for one in statements(code) if _DEFINITION.search(one.source)]
    return [one for one in found if not one.is_broken or one.source.startswith("def ")]


def defines(source: str, name: str) -> bool:
    """Whether the code seems to define this name. No mark is given on this evidence alone."""
    forms = rf"(def|class)\s+{name}\b|([\w, ]*,\s*)?{name}\b[\w, ]*=(?!=)|.*\bimport\b.*\b{name}\b"
    return any(re.match(forms, line.strip()[:500]) for line in source.splitlines() if name in line)


def _as_python(cell: str) -> str:
    from IPython.core.inputtransformer2 import TransformerManager

    try:
        return TransformerManager().transform_cell(cell)
    except Exception:  # IPython's tokeniser has many ways to reject broken code.
        return cell


def _salvaged(code: str) -> Iterator[Statement]:
    """Parse what can be parsed, starting afresh at each line that is not indented."""
    pieces = _NEW_STATEMENT.split(code)
    start = 0
    while start < len(pieces):
        for end in range(start + 1, min(start + _MOST_PIECES, len(pieces)) + 1):
            with suppress(*_UNPARSABLE):
                yield from _parsed("".join(pieces[start:end]))
                start = end
                break
        else:
            yield Statement(pieces[start], is_broken=True)
            start += 1


def _parsed(code: str) -> list[Statement]:
    return [Statement(ast.unparse(node), _is_stub(node)) for node in ast.parse(code).body]


def _is_stub(node: ast.stmt) -> bool:
    return isinstance(node, ast.FunctionDef) and all(map(_does_nothing, node.body))


def _does_nothing(node: ast.stmt) -> bool:
    match node:
        case ast.Pass() | ast.Expr(ast.Constant()) | ast.Return(None):
            return True
        case ast.Return(ast.Constant(value)):
            return value is None or value is Ellipsis
        case ast.Raise(ast.Name(name) | ast.Call(ast.Name(name))):
            return name == "NotImplementedError"
    return False
