"""A static output that survives saving, and live controls that draw it again."""

from __future__ import annotations

import uuid
from collections.abc import Callable
from typing import Any

from IPython.display import publish_display_data

from hive_kernel.core.errors import HiveError
from hive_kernel.display.markup import tag
from hive_kernel.display.outputs import Output, publish
from hive_kernel.display.tables import failure
from hive_kernel.display.theme import themed

_WITHOUT_A_KERNEL = "Run this cell to get its controls."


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
        publish(output, identity, update=True)

    first, identity = drawn(), uuid.uuid4().hex
    for control in controls.values():
        control.observe(redraw, names="value")
    bar = ipywidgets.Box(list(controls.values()), layout={"flex_flow": "row wrap", "align_items": "center"})
    publish_widget(bar)
    publish(first, identity)


def publish_widget(widget: Any) -> None:
    """Show a widget, or where there is no kernel a line that says how to get it."""
    publish_display_data(
        {
            "application/vnd.jupyter.widget-view+json": {
                "version_major": 2,
                "version_minor": 0,
                "model_id": widget.model_id,
            },
            "text/html": str(tag("small", _WITHOUT_A_KERNEL)),
            "text/plain": "",
        }
    )
