"""A stand-in for one point's value, which writes down what a function does to it."""

import math
import numbers
from collections.abc import Callable, Mapping
from functools import cache, partial, partialmethod
from importlib import import_module
from typing import Any, NoReturn

import numpy as np

from .array_functions import ARRAY_FUNCTIONS, LOGIC, ON_MASKS
from .elementary import ELEMENTARY, stand_in

Operations = Mapping[str, Callable[..., Any]]
Step = float | tuple[str, tuple[int, ...]]

MAX_PATHS = 256  # through a function's `if` statements


class NotAFormula(TypeError, ValueError):
    """A function does something that a proof cannot follow."""


@cache
def ufunc_named(name: str) -> Any:
    """NumPy's function of this name, or else SciPy's; or ours, where there is no SciPy."""
    if isinstance(found := getattr(np, name, None), np.ufunc) or name == "where":
        return found
    try:
        if isinstance(found := getattr(import_module("scipy.special"), name, None), np.ufunc):
            return found
    except ModuleNotFoundError:
        if name in [*ELEMENTARY, "ndtr"]:
            return stand_in(name)
    raise NotAFormula(f"it uses {name}")


class Tape:
    """The steps so far. Values 0, …, n − 1 are the inputs, and a repeated step is kept once."""

    def __init__(self, n: int, rules: Operations) -> None:
        self.n, self.rules = n, rules
        self.steps: dict[int, Step] = {}  # by the number of its value
        self.fault = ""
        self._numbers: dict[Step, int] = {}
        self._path: dict[int, bool] = {}  # the answer that each test has had in this run
        self._paths = 1

    def refuse(self, fault: str) -> NoReturn:
        self.fault = fault  # kept, since f may catch the error and go on another way
        raise TypeError(fault)

    def of(self, value: Any) -> "Recording":
        """A recording as it is, or a number as a constant step."""
        if isinstance(value, np.ndarray | np.generic) and value.size == 1:
            value = value.item()
        if isinstance(value, Recording):
            if value.updated:
                self.refuse("it uses += or *= on a value that has two names")
            return value
        if not isinstance(value, numbers.Real):
            self.refuse(f"it uses {value!r:.40} where a real number is needed")
        kind = type(value) if type(value) in (bool, int) else float
        return Recording(self, self.append(float(value)).index, kind)

    def fraction(self, p: int, q: int = 1) -> "Recording":
        """p/q exactly, as arithmetic on floats if it is not one itself."""
        if q & (q - 1) == 0 and abs(p) <= 2**53 and q < 2**1000:
            return self.of(p / q)
        if q == 1:
            return self.fraction(p >> 32) * 2.0**32 + p % 2**32
        return self.fraction(p) / self.fraction(q)

    def apply(self, name: str, *inputs: Any) -> "Recording":
        """The function of this name, or the rule that replaces it."""
        given = [self.of(x) for x in inputs]
        if name in self.rules:
            return Recording(self, self.of(self.rules[name](*given)).index)
        return self.append((name, tuple(x.index for x in given)))

    def append(self, step: Step) -> "Recording":
        index = self._numbers.setdefault(step, self.n + len(self.steps))
        self.steps[index] = step
        return Recording(self, index)

    def answer(self, test: "Recording") -> bool:
        """True, for a test that is new to this run. `every_path` comes back to try False."""
        self._paths += test.index not in self._path
        if self._paths > MAX_PATHS:
            self.refuse(f"if, while, min and max give it more than {MAX_PATHS} paths")
        return self._path.setdefault(test.index, True)

    def every_path(self, run: Callable[[], Any], start: tuple = ()) -> list["Recording"]:
        """The outputs of `run` on each path that begins with these answers, joined by `where`.

        A path that returns nothing, or raises an error, has no outputs: f is NaN there.
        """
        self._path = dict(start)
        try:
            result = run()
        except Exception as error:
            if not self._path or isinstance(error, TypeError | AttributeError):  # the stand-in's
                raise
            result = None
        if self.fault:
            raise TypeError(self.fault)
        parts = [] if result is None else result if isinstance(result, list | tuple) else [result]
        outputs = [self.of(y) for part in parts for y in np.asarray(part, object).flat]
        path, undefined = tuple(self._path.items()), [math.nan]
        for k in reversed(range(len(start), len(path))):
            test = Recording(self, path[k][0])
            other = self.every_path(run, (*path[:k], (test.index, False)))
            pairs = zip(
                outputs or undefined * len(other), other or undefined * len(outputs), strict=True
            )
            outputs = [self.apply("where", test, *pair) for pair in pairs]
        return outputs


class Recording(np.lib.mixins.NDArrayOperatorsMixin):
    """Stands in for a number, or an array of one. A mask is the number 0 or 1, of type bool."""

    def __init__(self, tape: Tape, index: int, dtype: Any = float) -> None:
        self.tape, self.index, self.dtype, self.updated = tape, index, np.dtype(dtype), False
        if self.dtype != float and self.dtype.kind not in "bi":
            tape.refuse(f"it computes in {self.dtype}")

    @property
    def constant(self) -> float:
        """Its value if it is a constant, and otherwise NaN."""
        step = self.tape.steps.get(self.index)
        return step if isinstance(step, float) else math.nan

    def _update(self, operator: str, other: Any) -> Any:
        """After p = x and p *= 2, an array x has changed and a number has not. So x is unusable."""
        result, self.updated = getattr(self, f"__{operator}__")(other), True
        return result

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        name, (out, *_) = ufunc.__name__, options.pop("out", [None])
        if method != "__call__" or not isinstance(out, Recording | None):
            self.tape.refuse(f"it applies {name} to a whole array")
        if ufunc is not ufunc_named(name) and name not in ("log1p", "expm1", "exp2", "cbrt"):
            self.tape.refuse(f"its {name} is not NumPy's")  # SciPy has those four too
        mask, given = options.pop("where", True), [self.tape.of(x) for x in inputs]
        dtype = ufunc(*(np.empty(0, x.dtype) for x in given), **options).dtype  # as NumPy decides
        name = ON_MASKS.get(name, name) if dtype.kind == "b" else name
        if name in LOGIC:
            y = LOGIC[name](*(x.astype(bool) for x in given))
        else:
            y = self.tape.apply(name, *(x if dtype.kind == "b" else x.as_number() for x in given))
        y = Recording(self.tape, y.index, dtype)
        if out is None:
            return y if mask is True else y.chosen(mask, math.nan)
        out[mask] = y
        return out

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        if function not in ARRAY_FUNCTIONS:
            self.tape.refuse(f"it uses {function.__name__}")
        return ARRAY_FUNCTIONS[function](self.tape.of, *args, **kwargs)

    def chosen(self, test: Any, otherwise: Any) -> "Recording":
        """np.where(test, self, otherwise)."""
        test, otherwise = self.tape.of(test).astype(bool), self.tape.of(otherwise)
        y = self.tape.apply("where", test, self, otherwise)
        return Recording(self.tape, y.index, np.result_type(self.dtype, otherwise.dtype))

    def as_number(self) -> "Recording":
        """A mask as 0.0 or 1.0: NumPy would add two masks with `or`."""
        return self.tape.apply("where", self, 1, 0) if self.dtype == bool else self

    def astype(self, dtype: Any) -> "Recording":
        if np.dtype(dtype) == bool:
            return self.copy() if self.dtype == bool else self != 0
        if not np.can_cast(self.dtype, dtype):
            self.tape.refuse(f"it rounds to {np.dtype(dtype)}")
        return Recording(self.tape, self.tape.of(self).as_number().index, dtype)

    def copy(self) -> "Recording":
        return Recording(self.tape, self.tape.of(self).index, self.dtype)

    def __getitem__(self, mask: Any) -> "Recording":
        """x[mask] is x at the points where it exists, so `y[mask] = g(x[mask])` is a `where`."""
        if getattr(mask, "dtype", None) != np.dtype(bool):
            self.tape.refuse("it indexes an array by something other than a mask")
        return self.copy()

    def __setitem__(self, mask: Any, value: Any) -> None:
        value = self.tape.of(value).astype(self.dtype)
        self.index = (value if mask is True else value.chosen(mask, self[mask])).index

    def __getattr__(self, name: str) -> Callable[..., Any]:
        """Methods such as x.clip(0, 1). After np.asarray(x), np.sin too calls the method `sin`."""
        function: Any = vars(np).get(name)
        if not (isinstance(function, np.ufunc) or name in ("clip", "any", "all")):
            raise AttributeError(f"it uses the attribute {name}")
        return partial(function, self)

    def __bool__(self) -> bool:
        return self.tape.answer(self.astype(bool))

    def __float__(self) -> float:
        self.tape.refuse("it needs a plain real number, as the math module and dtype=float do")


for _operator in ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "and", "or", "xor"):
    setattr(Recording, f"__i{_operator}__", partialmethod(Recording._update, _operator))
