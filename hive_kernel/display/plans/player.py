"""The tab Play: a frame of the playback, with its caption and its controls."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from itertools import groupby

from markupsafe import Markup

from hive_kernel.display.markup import Content, tag
from hive_kernel.display.plans.playback import Frame, frames_of
from hive_kernel.display.plans.playback_drawing import WIDTH, draw_frame
from hive_kernel.display.plans.row_tables import button
from hive_kernel.display.plans.steps import Steps
from hive_kernel.display.theme import picture

_NO_SHUFFLE = "This plan has no shuffle, so there is nothing to play: no row moves to a reducer."


class Player:
    def __init__(self, steps: Steps) -> None:
        self._steps = steps

    @cached_property
    def _frames(self) -> list[Frame]:
        return frames_of(self._steps) or [Frame("", "", _NO_SHUFFLE)]

    def within(self, number: int) -> int:
        return max(0, min(number, len(self._frames) - 1))

    def live(self, number: int) -> Content:
        frame, svg = self._frames[number := self.within(number)], None
        if frame.lanes:
            shapes, height = draw_frame(frame)
            box = f"0 0 {WIDTH} {height:.0f}"
            svg = tag("svg", shapes, viewBox=box, style=f"width:{WIDTH}px", role="img", aria_label=_alt_text(frame))
        controls = self._controls(number) if len(self._frames) > 1 else None
        return [
            tag("div", controls, class_="hq-player", data_part="player"),
            tag("p", frame.caption, class_="hq-caption-line", data_part="caption", role="status"),
            tag("div", svg, class_="hq-stage", data_part="stage"),
        ]

    def still(self, number: int) -> Iterator[Markup]:
        """Before it has started there is little to see, so then it is how each shuffle ends."""
        ends = {frame.shuffle: frame for frame in self._frames}
        for frame in [self._frames[self.within(number)]] if number else ends.values():
            yield tag("p", tag("b", f"{frame.shuffle}. ") if frame.shuffle else None, frame.caption, class_="hq-step")
            if frame.lanes:
                shapes, height = draw_frame(frame)
                yield picture(
                    WIDTH, height, shapes, description=_alt_text(frame), styles=("plan-picture", "plan-frame")
                )

    def _controls(self, number: int) -> Iterator[Content]:
        is_last = number == len(self._frames) - 1
        yield tag("button", "Play", data_play="", data_key="play", data_last="" if is_last else None)
        yield button("‹ Back", "back", move=-1)
        yield button("Next ›", "next", move=1)
        yield tag("small", f"{number + 1} of {len(self._frames)}")
        for shuffle, frames in groupby(enumerate(self._frames), lambda each: each[1].shuffle):
            phases = [(phase, [at for at, _ in own]) for phase, own in groupby(frames, lambda each: each[1].phase)]
            buttons = [
                button(phase, f"{shuffle} {phase}", pressed=number in own, frame=own[0]) for phase, own in phases
            ]
            yield tag("span", tag("span", shuffle, class_="hq-label"), buttons, role="group", aria_label=shuffle)


def _alt_text(frame: Frame) -> str:
    return f"{frame.shuffle}: {frame.caption}"
