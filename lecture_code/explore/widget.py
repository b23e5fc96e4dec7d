"""An explorer in Jupyter: ipywidgets controls above one image for each panel."""

from collections.abc import Callable
from html import escape
from typing import Any
from uuid import uuid4

import ipywidgets as widgets
from IPython.display import display

from lecture_code.explore import stills, style
from lecture_code.explore.controls import Choice, Control, State, Switch
from lecture_code.explore.view import Frame

UNSEEN = "position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%)"
CAPTION = "max-width: 680px; line-height: 1.4; opacity: 0.75"
# In JupyterLab and Notebook, hide the output above a still unless it holds a working widget.
HIDE_DEAD_WIDGET = (
    ".jp-OutputArea-child:has(+ * .explorer-still):not(:has(.explorer-readout)) {display: none}"
)


class ExplorerWidget(widgets.VBox):
    """Shows `frame`, which is that of `start`, and calls `draw` whenever a control moves."""

    def __init__(
        self,
        draw: Callable[[State], Frame],
        controls: list[Control],
        start: State,
        frame: Frame,
        caption: str,
    ) -> None:
        self.draw = draw
        stops = zip(controls, start, strict=True)
        self.inputs = [_input(control, position) for control, position in stops]
        self.images = [
            widgets.Image(
                format="jpeg",
                width=round(picture.width * 100 / style.DPI),
                layout={"max_width": "100%", "object_fit": "contain", "margin": "0"},
            )
            for picture in frame.pictures
        ]
        # An image widget cannot carry alt text, so screen readers are given it separately.
        self.alt = widgets.HTML(layout={"height": "0", "margin": "0"})
        self.readout = widgets.HTML().add_class("explorer-readout")
        rows = [
            widgets.Box(row, layout={"flex_flow": "row wrap"}) for row in (self.inputs, self.images)
        ]
        self.still_class = f"still-{uuid4().hex}"
        footer = widgets.HTML(
            f'<div style="{CAPTION}">{escape(caption)}</div>'
            f"<style>.{self.still_class} {{display: none !important}}</style>"
        )
        super().__init__([*rows, self.alt, self.readout, footer])
        self._show(frame)
        for control in self.inputs:
            control.observe(self._redraw, "value")

    def display_above(self, png: str, shown: dict[str, Any]) -> str:
        """Display the widget, and return HTML for the output that follows: the still `png`.

        A widget dies with its kernel, so a saved notebook needs both. The widget hides the still
        for as long as it lives.
        """
        # Written out, since ipywidgets 7 (Colab's) and 8 display themselves in different ways.
        model = {"version_major": 2, "version_minor": 0, "model_id": self.model_id}
        words = "Run the cells down to this one, and the picture gets its controls."
        display({"application/vnd.jupyter.widget-view+json": model, "text/plain": words}, raw=True)
        return (
            f'<img class="explorer-still {self.still_class}" src="data:image/png;base64,{png}" '
            f'width="{shown["width"]}" alt="{escape(shown["alt"])}">'
            f'<style>{HIDE_DEAD_WIDGET}</style><p class="{self.still_class}"><em>{words}</em></p>'
        )

    def _redraw(self, _change: Any) -> None:
        try:
            self._show(self.draw(tuple(int(control.value) for control in self.inputs)))
        except Exception as error:
            # Jupyter hides a callback's traceback, and the old picture would pass for the new.
            self.readout.value = escape(f"This state cannot be drawn: {error!r}")
            raise

    def _show(self, frame: Frame) -> None:
        for image, picture in zip(self.images, frame.pictures, strict=True):
            # At this quality JPEG looks like PNG, and is encoded in a fraction of the time.
            image.value = stills.encode(picture, "jpeg", quality=92)
        self.alt.value = f'<span style="{UNSEEN}">{escape(" ".join(frame.alts))}</span>'
        success = f' <b style="color: {style.GREEN}">{escape(frame.success)}</b>'
        self.readout.value = escape(frame.readout) + (success if frame.success else "")


def _input(control: Control, position: int) -> widgets.ValueWidget:
    """A widget whose value is the position of the control's stop."""
    look = {"description": control.label, "style": {"description_width": "initial"}}
    if isinstance(control, Switch):
        return widgets.Checkbox(bool(position), indent=False, layout={"width": "auto"}, **look)
    options = [(text, index) for index, text in enumerate(control.texts)]
    kind = widgets.Dropdown if isinstance(control, Choice) else widgets.SelectionSlider
    return kind(options=options, value=position, layout={"width": "336px"}, **look)
