"""The widgets that keep a live view true. They have a module to themselves, since anywidget is slow to import.

An anywidget whose script starts late, as on a busy machine, is drawn but never hears from its kernel again. So a
`Lifeline` only brings the script, and all that changes is in a `State`, which is a plain widget with no time limit.
"""

from __future__ import annotations

from pathlib import Path

import anywidget
import ipywidgets
from traitlets import Dict, Instance, Unicode


def script(*files: Path, mount: str = "") -> str:
    """One module of `lifeline.js` and these files. `mount` names their function that draws the view."""
    sources = [path.read_text(encoding="utf-8") for path in (Path(__file__).with_name("lifeline.js"), *files)]
    return "\n".join([*sources, f"export default () => lifeline({mount});"])


class State(ipywidgets.Widget):  # type: ignore[misc]
    """What the kernel has drawn. The view is marked as waiting while the browser's controls say anything else."""

    drawn_from = Dict().tag(sync=True)  # {a widget's id: [a trait's name, its value]}

    def mark_drawn(self, *inputs: tuple[ipywidgets.Widget, str]) -> None:
        """Each input is a widget, and the name of the trait that the browser sets."""
        self.drawn_from = {widget.model_id: [name, getattr(widget, name)] for widget, name in inputs}


class Lifeline(anywidget.AnyWidget):
    """It hides the still of this identity while the kernel can be reached. No trait of it may ever change."""

    _esm = script()

    identity = Unicode().tag(sync=True)
    state = Instance(State).tag(sync=True, **ipywidgets.widget_serialization)
