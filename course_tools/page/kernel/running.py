"""Run a job: some cells, after what they need from above, in a namespace of their own."""

import ast
import linecache
import pprint
import sys
import warnings
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from io import StringIO
from types import ModuleType
from typing import Any

from .errors import describe
from .needs import direct_needs, needed, statements
from .printing import Printed

Cell = dict[str, str]  # its `name`, for tracebacks, and its `source`
Send = Callable[[dict[str, Any]], None]


def run(job: dict[str, Any], send: Send) -> None:
    """Run `job["cells"]` until one fails. Each message is a `status`, or an `output` of a `cell`.

    With `job["whole"]`, every cell `above` runs first, and may fail, as in marking.
    """
    main = sys.modules["__main__"] = ModuleType("__main__")
    for cell in job["above"] + job["cells"]:
        lines = cell["source"].splitlines(keepends=True)
        linecache.cache[_file(cell)] = (len(cell["source"]), None, lines, _file(cell))
    with warnings.catch_warnings():
        try:
            with redirect_stdout(StringIO()), redirect_stderr(StringIO()):
                (_run_whole if job["whole"] else _run_needed)(job, vars(main), send)
        except BaseException as error:
            _send_output(send, 0, describe(error))
            return
        send({"status": "Running…"})
        for number, cell in enumerate(job["cells"]):
            if not _show(cell, vars(main), partial(_send_output, send, number)):
                return


def _send_output(send: Send, number: int, output: dict[str, Any]) -> None:
    send({"cell": number, "output": output})


def _run_whole(job: dict[str, Any], names: dict[str, Any], send: Send) -> None:
    for cell in job["above"]:
        send({"status": f"Running {cell['name']}, above…"})
        try:
            exec(compile(cell["source"], _file(cell), "exec"), names)
        except BaseException as error:
            send({"warning": f"{cell['name']}, above, stopped with {type(error).__name__}."})


def _run_needed(job: dict[str, Any], names: dict[str, Any], send: Send) -> None:
    cells = {_file(cell): cell for cell in job["above"]}
    above = [one for file, cell in cells.items() for one in statements(cell["source"], file)]
    own = [one for cell in job["cells"] for one in statements(cell["source"], _file(cell))]
    for one in needed(direct_needs(above + own), own):
        send({"status": f"Running what it needs from {cells[one.cell]['name']}…"})
        code = cells[one.cell]["source"] if one.is_broken else one.tree
        exec(compile(code, one.cell, "exec"), names)


def _show(cell: Cell, names: dict[str, Any], show: Send) -> bool:
    """Run a cell, and show what Jupyter would. Returns whether it reached its end."""
    printed, ending = Printed(show), None
    try:
        with redirect_stdout(printed.stream("stdout")), redirect_stderr(printed.stream("stderr")):
            value = _value(cell, names)
            if value is not None and not hasattr(type(value), "_ipython_display_"):
                text = pprint.pformat(value, sort_dicts=False, compact=True)
                data = {"text/plain": printed.shortened(text)}
                ending = {"output_type": "display_data", "data": data, "metadata": {}}
    except BaseException as error:
        ending = describe(error)
    printed.finish()
    if ending:
        show(ending)
    return not ending or ending["output_type"] != "error"


def _value(cell: Cell, names: dict[str, Any]) -> Any:
    tree, file = ast.parse(cell["source"], _file(cell)), _file(cell)
    match tree.body:
        case [*rest, ast.Expr(value=last)] if not cell["source"].rstrip().endswith(";"):
            exec(compile(ast.Module(rest, []), file, "exec"), names)
            return eval(compile(ast.Expression(last), file, "eval"), names)
    exec(compile(tree, file, "exec"), names)
    return None


def _file(cell: Cell) -> str:
    return f"[{cell['name']}]"
