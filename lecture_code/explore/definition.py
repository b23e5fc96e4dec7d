"""An explorer: one function that draws, and the controls that choose its arguments."""

import itertools
import math
import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import matplotlib

from lecture_code.explore import stills, style
from lecture_code.explore.canvas import Canvas
from lecture_code.explore.controls import OWN, Control, Function, State
from lecture_code.explore.view import Frame, View

Draw = Callable[..., str | None]

# Set while the book is built, where no kernel will be there to answer a widget.
STILLS_ONLY = "LECTURE_CODE_STILLS"


@dataclass(eq=False, repr=False)
class Explorer:
    """Shows itself in a notebook. Calling it gives a copy that starts at the stops named."""

    draw: Draw
    caption: str
    controls: dict[str, Control]
    start: State
    main_panel: int
    printed: Mapping[str, Any]

    def __post_init__(self) -> None:
        self.name, self.__doc__ = self.draw.__name__, self.draw.__doc__ or self.caption
        self._canvases: dict[str, Canvas] = {}

    def __call__(self, **stops: Any) -> "Explorer":
        if unknown := stops.keys() - self.controls.keys():
            raise TypeError(
                f"{self.name} has no control called {', '.join(sorted(unknown))}; "
                f"it has {', '.join(self.controls) or 'none'}"
            )
        controls, start = dict(self.controls), dict(zip(self.controls, self.start, strict=True))
        for name, wanted in stops.items():
            control = controls[name]
            if isinstance(control, Function) and not isinstance(wanted, str):
                controls[name], wanted = control.with_own(wanted), OWN
            start[name] = controls[name].stop(wanted)
        return replace(self, controls=controls, start=tuple(start.values()))

    def at(self, state: State) -> "Explorer":
        """A copy that starts with its controls in these positions."""
        return replace(self, start=state)

    def in_print(self) -> "Explorer":
        """A copy in the state for paper, unless a call has already chosen another start."""
        unmoved = self.start == tuple(control.start for control in self.controls.values())
        return self(**self.printed) if unmoved else self

    def __len__(self) -> int:
        return math.prod(len(control.values) for control in self.controls.values())

    def states(self) -> Iterator[State]:
        """Every state, with the last control changing fastest."""
        return itertools.product(*(range(len(c.values)) for c in self.controls.values()))

    def frame(self, state: State | None = None, kind: type[View] = View) -> Frame:
        """Compute and draw one state, by default the first shown."""
        stops = zip(self.controls.items(), state or self.start, strict=True)
        arguments = {name: control.values[position] for (name, control), position in stops}
        with matplotlib.rc_context(style.RC):
            view = kind(self._canvases, still=not self.controls)
            return view.finish(self.draw(view, **arguments) or "")

    def settings(self, state: State | None = None) -> str:
        """A state in words, for a still that has no controls to show it."""
        stops = zip(self.controls.values(), state or self.start, strict=True)
        return ";  ".join(f"{control.label}: {control.texts[at]}" for control, at in stops)

    def save(self, path: str | Path) -> None:
        """Write the starting state as one picture, with its read-out and caption."""
        stills.compose(self.frame(), self.settings(), self.caption).save(path)

    def __repr__(self) -> str:
        # The site knows an explorer by this text, and has no frames for a reader's function.
        own = any(OWN in control.texts for control in self.controls.values())
        return f"<explorer {self.name} at {list(self.start)}{' with your function' * own}>"

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        frame = self.frame()
        still = stills.compose(frame, self.settings(), self.caption)
        data, metadata = stills.bundle(still, repr(self), alt=" ".join(frame.alts))
        if self.controls and not os.environ.get(STILLS_ONLY):
            from lecture_code.explore.widget import ExplorerWidget

            controls = list(self.controls.values())
            widget = ExplorerWidget(self.frame, controls, self.start, frame, self.caption)
            data["text/html"] = widget.display_above(data["image/png"], metadata["image/png"])
        return data, metadata


def explorer(
    *,
    caption: str,
    main_panel: int = 0,
    printed: Mapping[str, Any] | None = None,
    **controls: Control,
) -> Callable[[Draw], Explorer]:
    """Make an explorer of `draw(view, **values)`, which returns its read-out.

    A phone shows the panel numbered `main_panel` next to the controls. `printed` names the stops
    for paper, where nobody can move on from a start that hides the point.
    """
    start = tuple(control.start for control in controls.values())
    return lambda draw: Explorer(draw, caption, controls, start, main_panel, printed or {})


figure = explorer  # a figure is an explorer with no controls
