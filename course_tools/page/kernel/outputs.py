"""What a cell prints, raises or gives, as outputs of a notebook. None is allowed to be long."""

import pprint
import traceback
from collections.abc import Callable
from io import StringIO
from typing import Any

Output = dict[str, Any]
FIRST, LAST = 20_000, 10_000  # The characters that are kept of a flood.
GAP = "\n[… more output, left out …]\n"
MOST_FRAMES, MOST_CHARACTERS = 5, 2000


class Stream(StringIO):
    """Stands in for stdout or stderr, and gives `show` each piece as it comes."""

    def __init__(self, name: str, show: Callable[[Output], None]) -> None:
        super().__init__()
        self.show = lambda text: show({"output_type": "stream", "name": name, "text": text})
        self.room, self.rest = FIRST, ""

    def write(self, text: str) -> int:
        now, later = text[: self.room], text[self.room :]
        if now:
            self.room -= len(now)
            self.show(now)
        self.rest = (self.rest + later)[-LAST - 1 :]
        return len(text)

    def show_rest(self) -> None:
        if self.rest:
            self.show(GAP * (len(self.rest) > LAST) + self.rest)


def displayed(value: Any) -> list[Output]:
    if value is None or hasattr(type(value), "_ipython_display_"):
        return []
    if len(text := pprint.pformat(value, sort_dicts=False, compact=True)) > FIRST + LAST:
        text = text[:FIRST] + GAP + text[-LAST:]
    return [{"output_type": "display_data", "data": {"text/plain": text}, "metadata": {}}]


def describe(error: BaseException) -> Output:
    """A short traceback: the reader's own lines, and the error."""
    frames = [
        (frame.filename, frame.lineno, frame.line)
        for frame in traceback.extract_tb(error.__traceback__)
        if frame.filename.startswith("[")
    ]
    name, message = type(error).__name__, str(error)
    # Unlike the function of that name, this method suggests a cure for a mistyped name.
    ending = "".join(traceback.TracebackException.from_exception(error).format_exception_only())
    if isinstance(error, SyntaxError) and (error.filename or "").startswith("["):
        line, message = (error.text or "").strip(), error.msg
        frames.append((str(error.filename), error.lineno, line))
        ending = f"{name}: {message}"
    lines = [f"In {file[1:-1]}, line {number}:\n    {line}" for file, number, line in frames]
    lines = [*list(dict.fromkeys(lines))[-MOST_FRAMES:], ending.strip()]
    return {
        "output_type": "error",
        "ename": name,
        "evalue": message[:MOST_CHARACTERS],
        "traceback": [line[:MOST_CHARACTERS] for line in lines],
    }
