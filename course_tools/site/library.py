"""Show the library in the book, so that no chapter keeps a copy: its source and its docstrings."""

import ast
import inspect
import pkgutil
import re
import textwrap
from collections.abc import Callable
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

WIDEST = 79  # columns that fit a page and a slide
EXAMPLE = re.compile(r"^( *>>>(?:.+\n?)+)", re.MULTILINE)
CODE_OR_MARKUP = re.compile(r"`([^`\n]+)`|(?<![\w*])\*[A-Za-z][\w ,-]*\w\*(?![\w*])|([|*_\\])")
BEFORE_NEW_INDENT = re.compile(r"^( *)\S.*\n(?!\1\S)", re.MULTILINE)


def listing(function: Callable) -> str:
    """The function's own lines, under a first line that leaves out the type annotations."""
    source = textwrap.dedent(inspect.getsource(function))
    [node] = ast.parse(source).body
    assert isinstance(node, ast.FunctionDef)
    for argument in ast.walk(node.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    body = source.splitlines()[node.body[0].lineno - 1 :]
    decorators = [f"@{ast.unparse(decorator)}" for decorator in node.decorator_list]
    return "\n".join([*decorators, f"def {node.name}({ast.unparse(node.args)}):", *body])


class Source(SphinxDirective):
    """Print the function with a dotted name, such as lecture_code.multiplication.four_neurons."""

    required_arguments = 1

    def run(self) -> list[nodes.Node]:
        [name] = self.arguments
        try:
            function = inspect.unwrap(pkgutil.resolve_name(name))
        except (ImportError, AttributeError, ValueError) as error:
            raise self.error(f"cannot find {name}: {error}") from None
        if not inspect.isfunction(function):
            raise self.error(f"{name} is not a function")
        self.env.note_dependency(inspect.getfile(function))
        text = f"# {function.__module__.replace('.', '/')}.py\n{listing(function)}"
        if max(map(len, text.splitlines())) > WIDEST:
            raise self.error(f"{name} has a line of more than {WIDEST} columns, too wide to print")
        return [nodes.literal_block(text, text, language="python")]


def escape_docstring(app: Sphinx, kind: str, name: str, obj: Any, _: Any, lines: list[str]) -> None:
    """Turn plain text, with `code`, *emphasis* and examples, into reStructuredText."""
    pieces = EXAMPLE.split("\n".join(lines))
    prose = (CODE_OR_MARKUP.sub(_escape, piece) for piece in pieces[::2])
    pieces[::2] = [BEFORE_NEW_INDENT.sub(r"\g<0>\n", piece) for piece in prose]
    lines[:] = "\n".join(pieces).split("\n")


def _escape(match: re.Match[str]) -> str:
    code, sign = match.groups()
    if code:
        return rf"\ ``{code}``\ "
    return "\\" + sign if sign else match[0]
