"""Which statements of the cells above a cell needs, found by reading them.

A statement is needed if it gives a value to a name that is read later, or may change that value.
"""

import ast
import dis
import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from types import CodeType

_USED_UP = re.compile(r"\b(default_rng|RandomState|Random|iter|count|cycle)\(")
_DRAWS = re.compile(r"(\w+\.)?random\.(?!default_rng)[a-z_]+")  # from a module's own generator
_METHODS_THAT_CHANGE = {"pop", "popitem", "popleft", "setdefault"}  # and also return a value
_MAY_NOT_BIND = (ast.If, ast.While, ast.Try, ast.Match)
_STAR = "*"  # stands for whatever `from ... import *` binds


@dataclass(eq=False)
class Statement:
    """One top-level statement. `later` are the names that its functions read when called."""

    cell: str
    tree: ast.Module
    is_broken: bool = False
    reads: set[str] = field(default_factory=lambda: {_STAR})
    binds: set[str] = field(default_factory=set)
    later: set[str] = field(default_factory=set)


Needs = dict[Statement, set[Statement]]


@dataclass
class _Name:
    """What gave a name its value, and tokens for the objects that the value may be a part of.

    A random generator or an iterator `is_used_up`: it changes as it is read.
    """

    makers: set[Statement] = field(default_factory=set)
    values: set[object] = field(default_factory=set)
    is_used_up: bool = False


@cache  # Each run reads all the cells above again.
def statements(source: str, cell: str) -> list[Statement]:
    """A cell's statements. One that Python cannot read is a single, broken statement."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return [_read(node, cell) for node in ast.parse(source).body]
    except (SyntaxError, ValueError):
        guesses = re.findall(r"(?m)^(?:def|class) (\w+)|^([\w, ]+)=|import .*?(\w+)$", source)
        binds = set(re.findall(r"\w+", " ".join(map(" ".join, guesses))))
        return [Statement(cell, ast.Module([], []), is_broken=True, binds=binds)]


def needed(needs: Needs, own: list[Statement]) -> list[Statement]:
    """The other statements that must run before a cell's `own`, in order.

    >>> *above, last = statements("x = 1; y = [x]; z = 2; print(y); y.append(3); len(y)", "cell")
    >>> [ast.unparse(one.tree) for one in needed(direct_needs([*above, last]), [last])]
    ['x = 1', 'y = [x]', 'y.append(3)']
    """
    wanted = _closure(set(own), needs) - set(own)
    return [one for one in needs if one in wanted]


def direct_needs(program: Iterable[Statement]) -> Needs:
    """For each statement, the earlier ones that made or changed what it reads."""
    names: dict[str, _Name] = defaultdict(_Name)
    changers: dict[object, set[Statement]] = defaultdict(set)
    later: dict[str, set[str]] = defaultdict(set)
    needs: Needs = {}
    for one in program:
        reads = _closure(one.reads, later)
        values = {value for name in reads for value in names[name].values}
        needs[one] = {maker for name in reads for maker in names[name].makers}
        needs[one].update(*(changers[value] for value in values))
        changed = {*_changes(one.tree, later), *(n for n in reads if names[n].is_used_up)}
        viewed = {value for name in _views(one.tree) for value in names[name].values}
        carried = one.later.union(*(later[name] for name in reads))
        is_used_up = bool(one.binds and _USED_UP.search(ast.unparse(one.tree)))
        before = {name: names[name].values for name in changed}
        for name in one.binds:
            kept = names[name].values if name in one.reads else set()
            names[name] = _Name({one}, {(one, name)} | viewed | kept, is_used_up)
            later[name] = carried
        for name in changed:
            for value in before[name] | names[name].values:
                changers[value].add(one)
    return needs


def _closure(start: set, links: dict) -> set:
    found, new = set(), start
    while new:
        found |= new
        new = {other for one in new for other in links.get(one, ())} - found
    return found


def _read(node: ast.stmt, cell: str) -> Statement:
    one = Statement(cell, ast.Module([node], []))
    for step in dis.get_instructions(compile(one.tree, cell, "exec")):
        if step.opname in ("LOAD_NAME", "DELETE_NAME"):
            one.reads |= {step.argval} - one.binds
        if step.opname in ("STORE_NAME", "STORE_GLOBAL", "DELETE_NAME"):
            one.binds.add(step.argval)
        if isinstance(step.argval, CodeType):
            one.later |= set(_globals(step.argval))
            one.reads |= one.later - one.binds
    if isinstance(node, _MAY_NOT_BIND):
        one.reads |= one.binds
    if isinstance(node, ast.ImportFrom) and node.names[0].name == _STAR:
        one.binds.add(_STAR)
    return one


def _globals(code: CodeType) -> Iterator[str]:
    for step in dis.get_instructions(code):
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME", "STORE_GLOBAL"):
            yield step.argval
        elif isinstance(step.argval, CodeType):
            yield from _globals(step.argval)


def _changes(node: ast.AST, later: dict[str, set[str]]) -> Iterator[str]:
    """The names whose values may be changed in place. A call made for nothing else may do so."""
    match node:
        case ast.FunctionDef() | ast.Lambda():
            return
        case ast.Subscript(ctx=ast.Store() | ast.Del()) | ast.Attribute(ctx=ast.Store()):
            yield from _root(node)
        case ast.AugAssign(target=target) | ast.keyword(arg="out", value=target):
            yield from _root(target)
        case ast.Call(func=ast.Attribute(attr=method) as target) if method in _METHODS_THAT_CHANGE:
            yield from _root(target)
        case ast.Call(func=ast.Attribute() as target) if _DRAWS.fullmatch(ast.unparse(target)):
            yield from _root(target)
        case ast.Expr(value=ast.Call() as call) if not {"print", "lc"} & set(_root(call.func)):
            for part in (call.func, *call.args):
                yield from _root(part)
            if isinstance(call.func, ast.Name):
                yield from later[call.func.id] - {"lc", "np"}
    for child in ast.iter_child_nodes(node):
        yield from _changes(child, later)


def _views(tree: ast.Module) -> Iterator[str]:
    """`W` in `V = W.T` and in `for row in W`: to change the new name's value changes this one's."""
    for node in ast.walk(tree):
        match node:
            case ast.Assign(value=value) | ast.For(iter=value):
                for part in getattr(value, "elts", [value]):
                    yield from _root(part)


def _root(node: ast.AST) -> Iterator[str]:
    """The `a` of `a.b[c]`, if there is one."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    if isinstance(node, ast.Name):
        yield node.id
