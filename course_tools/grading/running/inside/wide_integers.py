"""In Pyodide NumPy's integers have 32 bits, and overflow in silence. This gives a student 64.

Every call in the student's code goes through `widened`, so operators meet only wide integers.
"""

import ast
import builtins
import sys
from contextlib import suppress
from importlib.machinery import FileFinder, SourceFileLoader
from pathlib import Path
from typing import Any

import numpy as np


def widened(function: Any) -> Any:
    """One of NumPy's functions or methods, made to give 64-bit integers; any other as it is."""
    owner = type(getattr(function, "__self__", None))
    home = str(getattr(function, "__module__", None) or owner.__module__)
    if isinstance(function, type) or not home.startswith("numpy"):
        return function

    def call(*arguments: Any, **options: Any) -> Any:
        if any(one is np.int32 for one in [*arguments, *options.values()]):  # As was asked.
            return function(*arguments, **options)
        try:
            result = function(*map(_wide, arguments), **{k: _wide(v) for k, v in options.items()})
        except TypeError:  # Counts, as for np.repeat, must be narrow.
            options = {name: _narrow(value) for name, value in options.items()}
            result = function(*map(_narrow, arguments), **options)
        is_plain = arguments and isinstance(arguments[0], int | list | tuple | range)
        if _is_narrow(result) and is_plain and "random" not in home:
            with suppress(TypeError, ValueError):  # As np.prod([2**20, 2**20]) has overflowed.
                result = function(_wide(np.array(arguments[0])), *arguments[1:], **options)
        return type(result)(map(_wide, result)) if type(result) in (tuple, list) else _wide(result)

    return call


def _is_narrow(value: Any) -> bool:
    return isinstance(value, np.ndarray | np.generic) and value.dtype == np.int32


def _wide(value: Any) -> Any:
    return np.int64 if value is int else value.astype(np.int64) if _is_narrow(value) else value


def _narrow(value: Any) -> Any:
    is_wide = isinstance(value, np.ndarray | np.generic) and value.dtype == np.int64
    return value.astype(np.int32) if is_wide and np.all(abs(value) < 2**31) else value


def _through(function: str, node: ast.expr) -> ast.expr:
    call = ast.Call(ast.Name(function, ast.Load()), [node], [])
    return ast.fix_missing_locations(ast.copy_location(call, node))


class _Widening(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        node.func = _through("__widened__", node.func)
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.op, ast.Pow):  # Its operands may come from no call, as with np.r_[1, 2].
            node.left, node.right = (_through("__wide__", one) for one in (node.left, node.right))
        return node


class _WideningLoader(SourceFileLoader):
    def source_to_code(self, data: Any, path: Any, *_: Any, **__: Any) -> Any:  # type: ignore[override]
        return compile(_Widening().visit(ast.parse(data, path)), path, "exec")


def install(shell: Any) -> None:
    """Widen the calls in the cells that this shell runs, and in the student's own modules."""
    vars(builtins).update(__widened__=widened, __wide__=_wide)
    shell.ast_transformers.append(_Widening())
    here = str(Path.cwd())
    sys.path_importer_cache[here] = FileFinder(here, (_WideningLoader, [".py"]))
