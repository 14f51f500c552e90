"""An explorer: a way to draw, and the controls whose values it is drawn from."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from hive_kernel.core.errors import HiveError
from hive_kernel.display.live import show_live
from hive_kernel.display.outputs import Output

State = Mapping[str, Any]


@dataclass(frozen=True)
class Control:
    label: str
    value: Any

    def check(self, name: str, value: Any) -> None:
        """Refuse a value that the widget could not hold."""

    def widget(self) -> Any:
        raise NotImplementedError

    def follow(self, widget: Any, state: State) -> None:
        """Bring the widget into line with the other controls."""

    def watch(self, widget: Any, widgets: Mapping[str, Any]) -> None:
        """Make the widget answer to changes of the others."""


@dataclass(frozen=True)
class TextBox(Control):
    example: str = ""
    width: str = "22em"

    def widget(self) -> Any:
        import ipywidgets

        # Half of a condition is only an error, so the picture waits for Enter.
        return ipywidgets.Text(
            self.value, placeholder=self.example, continuous_update=False, layout={"width": self.width}
        )


@dataclass(frozen=True)
class Buttons(Control):
    choices: Mapping[Any, str]  # each value's label

    def check(self, name: str, value: Any) -> None:
        if value not in self.choices:
            raise HiveError(f"{name} is one of {', '.join(map(str, self.choices))}, and not {value}")

    def widget(self) -> Any:
        import ipywidgets

        options = [(label, value) for value, label in self.choices.items()]
        buttons = ipywidgets.ToggleButtons(options=options, value=self.value, style={"button_width": "auto"})
        return buttons.add_class("hq-buttons")


@dataclass(frozen=True)
class Menu(Control):
    choices: Callable[[State], Sequence[Any]]
    # Which choice takes over when the chosen one is no longer offered.
    fallback: ClassVar[int] = 0

    def widget(self) -> Any:
        import ipywidgets

        return ipywidgets.Dropdown(options=[self.value], layout={"width": "auto", "max_width": "28em"})

    def follow(self, widget: Any, state: State) -> None:
        if (choices := tuple(self.choices(state)) or ("",)) != widget.options:
            chosen = widget.value
            widget.options = choices  # A value is checked against options that have taken effect.
            widget.value = chosen if chosen in choices else choices[self.fallback]


class Steps(Menu):
    """A slider over numbers that may have gaps."""

    fallback = -1

    def widget(self) -> Any:
        import ipywidgets

        return ipywidgets.SelectionSlider(options=[self.value], layout={"width": "26em"})


@dataclass(frozen=True)
class Slider(Control):
    usual_maximum: int
    maximum: int

    def check(self, name: str, value: Any) -> None:
        if not (isinstance(value, int) and 1 <= value <= self.maximum):
            raise HiveError(f"{name} is a number from 1 to {self.maximum:,}, and not {value}")

    def widget(self) -> Any:
        import ipywidgets

        return ipywidgets.IntSlider(
            self.value, min=1, max=max(self.usual_maximum, self.value), layout={"width": "19em"}
        )


@dataclass(frozen=True)
class NumberBox(Slider):
    starts_again_with: Sequence[str] = ()  # the controls whose change puts it back to 1

    def watch(self, widget: Any, widgets: Mapping[str, Any]) -> None:
        for name in self.starts_again_with:
            widgets[name].observe(lambda change: setattr(widget, "value", 1), names="value")

    def widget(self) -> Any:
        import ipywidgets

        return ipywidgets.BoundedIntText(self.value, min=1, max=self.maximum, layout={"width": "11em"})


class Explorer:
    """Shows itself in a notebook, as controls above a picture that stays when the notebook is saved."""

    def __init__(
        self,
        draw: Callable[..., Output],
        *,
        hidden: Callable[[State], Sequence[str]] = lambda state: (),
        **controls: Control,
    ) -> None:
        self._draw, self._hidden, self._controls = draw, hidden, controls
        self._checked({})

    def draw(self, **changes: Any) -> Output:
        """The picture as `.html` and its finding as `.text`, with any of the controls changed."""
        return self._draw(**self._checked(changes))

    def _checked(self, changes: State) -> State:
        state = {name: control.value for name, control in self._controls.items()} | dict(changes)
        for name, control in self._controls.items():
            control.check(name, state[name])
        return state

    def show(self) -> None:
        """Show it in the notebook, as ending a cell with it does."""
        widgets = {name: control.widget() for name, control in self._controls.items()}

        def state() -> State:
            return {name: widget.value for name, widget in widgets.items()}

        def follow() -> None:
            for name, widget in widgets.items():
                self._controls[name].follow(widget, state())
                widget.layout.display = "none" if name in self._hidden(state()) else "flex"

        def draw(**_: Any) -> Output:
            follow()
            return self._draw(**state())

        follow()
        for name, widget in widgets.items():
            widget.description, widget.style.description_width = self._controls[name].label, "initial"
            widget.layout.margin = "2px 16px 2px 0"
            self._controls[name].watch(widget, widgets)
        show_live(draw, **widgets)

    _ipython_display_ = show
