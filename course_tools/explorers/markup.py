"""The HTML of an explorer: native controls, an image for each panel, and a table of its states."""

from pathlib import Path

from jinja2 import Environment

from course_tools.explorers.frames import StoredFrame
from lecture_code.explore import Choice, Explorer, Switch, style

JINJA = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
JINJA.tests["choice"] = lambda control: isinstance(control, Choice)
JINJA.tests["switch"] = lambda control: isinstance(control, Switch)
TEMPLATE = JINJA.from_string(Path(__file__).with_name("explorer.html").read_text(encoding="utf-8"))


def render(explorer: Explorer, frames: list[StoredFrame], folder_url: str) -> str:
    """The element, showing the explorer's starting state. Its frames are under `folder_url`."""
    frame = frames[list(explorer.states()).index(explorer.start)]
    return TEMPLATE.render(
        explorer=explorer,
        controls=list(zip(explorer.controls.items(), explorer.start, strict=True)),
        frame=frame,
        printed=explorer.in_print().start,
        panels=zip(frame["files"], frame["sizes"], frame["alts"], strict=True),
        dpi=style.DPI,
        smallest_font=min(f["smallest_font"] for f in frames),
        folder=folder_url,
        states=[[f["files"], f["alts"], f["readout"], f["success"]] for f in frames],
    )
