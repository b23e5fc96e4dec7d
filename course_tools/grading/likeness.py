"""Fingerprints that are equal for work that differs only in names, spacing and comments."""

import ast
import re
import warnings
from contextlib import suppress

from course_tools.grading.downloads.file_names import Student
from course_tools.grading.folder.versions import fingerprint
from course_tools.grading.reading.pictures import DATA

_UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
_NAME_FIELD = {ast.Name: "id", ast.arg: "arg", ast.FunctionDef: "name"}


def code_likeness(statements: list[str], answers: list[str]) -> str:
    """A fingerprint of the functions called `answers` and all that they use, or "" for none."""
    defined: dict[str, ast.stmt] = {}
    for source in statements:
        with suppress(*_UNPARSABLE), warnings.catch_warnings(action="ignore"):
            for node in ast.parse(source).body:
                names = [node.name] if isinstance(node, ast.FunctionDef) else _assigned(node)
                defined |= dict.fromkeys(names, node)
    used = [defined[name] for name in answers if name in defined]
    shapes = [name for name in answers if name in defined]
    for node in used:  # The list grows as they are found to use others.
        own, numbers = _assigned(node), dict[str, int]()
        for part in ast.walk(node):
            if isinstance(part, ast.FunctionDef) and ast.get_docstring(part):
                del part.body[0]
            name = getattr(part, field := _NAME_FIELD.get(type(part), ""), None)
            if name in own:
                setattr(part, field, str(numbers.setdefault(name, len(numbers))))
            elif name in defined:
                used += [defined[name]] * (defined[name] not in used)
                setattr(part, field, f"#{used.index(defined[name])}")
        with suppress(RecursionError):
            shapes.append(ast.dump(node))
    return fingerprint(shapes) if shapes else ""


def _assigned(node: ast.AST) -> set[str]:
    """The names that a statement gives values to, with those inside its functions."""
    parts = list(ast.walk(node))[1:]
    named = (one for one in parts if not isinstance(getattr(one, "ctx", None), ast.Load))
    return {getattr(one, _NAME_FIELD[type(one)]) for one in named if type(one) in _NAME_FIELD}


def proof_likeness(proof: str, author: Student) -> str:
    """A fingerprint that ignores the author's name, and which letters the formulas use."""
    for name in (author.name, author.id):
        proof = re.sub(rf"(?i)\b{re.escape(name)}\b", "", proof) if len(name) > 2 else proof
    signs, numbers, in_formula = [], dict[str, int](), False
    for sign in re.findall(rf"{DATA.pattern}|\\[A-Za-z]+|\\.|\$\$|\S", proof):
        in_formula ^= sign[0] == "$"
        is_letter = in_formula and sign.isalpha()
        signs.append(f"#{numbers.setdefault(sign, len(numbers))}" if is_letter else sign)
    return fingerprint(["".join(signs)])
