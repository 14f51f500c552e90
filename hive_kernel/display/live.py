"""Widgets while their kernel runs, and otherwise a still of what they last showed.

The two are outputs in a row. The still is in sight, and the widgets or JupyterLab's error about them are not, except
while a `Lifeline` among the widgets says that the kernel is there. A picture fades while it is behind its controls.
"""

from __future__ import annotations

import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from IPython.display import publish_display_data

from hive_kernel.core.errors import HiveError
from hive_kernel.display.markup import tag
from hive_kernel.display.outputs import Output, has_kernel, in_a_row, publish
from hive_kernel.display.tables import failure
from hive_kernel.display.theme import themed

WAITING = "Waiting for the kernel…"
_RERUN = "This is a saved view. Run this cell to make it live."


class Live:
    def __init__(self) -> None:
        self.identity = f"hq-{uuid.uuid4().hex}"

    def show(self, still: Output, widgets: Callable[[], Sequence[Any]]) -> None:
        """`widgets` are made only where they can run, and stand one above another. One is a `Lifeline`."""
        if not has_kernel():
            publish(still)
            return
        import ipywidgets

        box = ipywidgets.VBox(widgets()).add_class("hq-widgets")
        view = {"version_major": 2, "version_minor": 0, "model_id": box.model_id}
        with in_a_row:
            publish_display_data({"application/vnd.jupyter.widget-view+json": view, "text/plain": ""})
            publish(self._labelled(still), self.identity, may_draw=True)

    def update(self, still: Output) -> None:
        """The widgets now show this."""
        publish(self._labelled(still), self.identity, update=True, may_draw=True)

    def _labelled(self, still: Output) -> Output:
        label = themed(tag("div", tag("small", tag("em", _RERUN)), class_="hq-rerun"), styles=("live",))
        return still._replace(html=tag("div", label, still.html, class_=f"hq-still {self.identity}"))


@contextmanager
def showing_failure(show: Callable[[Output], None]) -> Iterator[None]:
    """A redraw that fails must not leave the old picture under the new controls. Only a HiveError ends here."""
    try:
        yield
    except HiveError as error:
        show(Output(themed(failure(error)), str(error)))
    except (Exception, KeyboardInterrupt) as error:
        cause = "it was interrupted" if isinstance(error, KeyboardInterrupt) else f"{type(error).__name__}: {error}"
        text = f"This could not be drawn ({cause})."
        show(Output(themed(tag("blockquote", text, class_="hq-notice hq-failure")), text))
        raise


def show_live(draw: Callable[..., Output], **controls: Any) -> None:
    """Show ipywidgets controls above `draw(name=value, ...)`, which is called again when one changes.

    A HiveError from the first drawing is raised; from a later one, it takes the picture's place.
    """
    import ipywidgets

    from hive_kernel.display.lifeline import Lifeline, State

    # Of a control with options, the browser knows only which is chosen.
    inputs = [(control, "index" if control.has_trait("index") else "value") for control in controls.values()]

    def drawn() -> Output:
        return draw(**{name: control.value for name, control in controls.items()})

    def show(output: Output) -> None:
        picture.value = str(output.html)
        state.mark_drawn(*inputs)
        live.update(output)

    def redraw(change: object) -> None:
        with showing_failure(show):
            show(drawn())

    first, live, state = drawn(), Live(), State()
    state.mark_drawn(*inputs)
    picture = ipywidgets.HTML(str(first.html)).add_class("hq-redrawn")
    for control in controls.values():
        control.observe(redraw, names="value")
    bar = ipywidgets.Box(list(controls.values()), layout={"flex_flow": "row wrap", "align_items": "center"})
    waiting = ipywidgets.HTML(WAITING).add_class("hq-wait-over")
    live.show(first, lambda: [Lifeline(identity=live.identity, state=state), bar, waiting, picture])
