"""Widgets while their kernel runs, and otherwise a still of what they last showed.

The two are outputs in a row. The still is in sight, and the widgets or JupyterLab's error about them are not, except
while a `Lifeline` among the widgets says that the kernel is there.
"""

from __future__ import annotations

import uuid
from collections.abc import Callable, Sequence
from typing import Any

from IPython.display import publish_display_data

from hive_kernel.core.errors import HiveError
from hive_kernel.display.markup import tag
from hive_kernel.display.outputs import Output, has_kernel, in_a_row, publish
from hive_kernel.display.tables import failure
from hive_kernel.display.theme import themed

_RERUN = "This is a saved view. Run this cell to make it live."


class Live:
    def __init__(self) -> None:
        self._identity = f"hq-{uuid.uuid4().hex}"

    def show(self, still: Output, widgets: Callable[[], Sequence[Any]]) -> None:
        """`widgets` are made only where they can run, and stand one above another."""
        if not has_kernel():
            publish(still)
            return
        import ipywidgets

        from hive_kernel.display.lifeline import Lifeline

        box = ipywidgets.VBox([Lifeline(identity=self._identity), *widgets()]).add_class("hq-widgets")
        view = {"version_major": 2, "version_minor": 0, "model_id": box.model_id}
        with in_a_row:
            publish_display_data({"application/vnd.jupyter.widget-view+json": view, "text/plain": ""})
            publish(self._labelled(still), self._identity, may_draw=True)

    def update(self, still: Output) -> None:
        """The widgets now show this."""
        publish(self._labelled(still), self._identity, update=True, may_draw=True)

    def _labelled(self, still: Output) -> Output:
        label = themed(tag("div", tag("small", tag("em", _RERUN)), class_="hq-rerun"), styles=("live",))
        return still._replace(html=tag("div", label, still.html, class_=f"hq-still {self._identity}"))


def show_live(draw: Callable[..., Output], **controls: Any) -> None:
    """Show ipywidgets controls above `draw(name=value, ...)`, which is called again when one changes.

    A HiveError from the first drawing is raised; from a later one, it takes the picture's place.
    """
    import ipywidgets

    def drawn() -> Output:
        return draw(**{name: control.value for name, control in controls.items()})

    def redraw(change: object) -> None:
        try:
            output = drawn()
        except HiveError as error:
            output = Output(themed(failure(error)), str(error))
        picture.value = str(output.html)
        live.update(output)

    first, live = drawn(), Live()
    picture = ipywidgets.HTML(str(first.html))
    for control in controls.values():
        control.observe(redraw, names="value")
    bar = ipywidgets.Box(list(controls.values()), layout={"flex_flow": "row wrap", "align_items": "center"})
    live.show(first, lambda: [bar, picture])
