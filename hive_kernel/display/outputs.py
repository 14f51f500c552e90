"""Sending HTML to the notebook, with plain text for a console."""

from __future__ import annotations

from typing import NamedTuple

from IPython.display import publish_display_data
from markupsafe import Markup


class Output(NamedTuple):
    html: Markup  # from `theme.themed`
    text: str


def publish(output: Output, identity: str | None = None, *, update: bool = False) -> None:
    """Show an output, or with `update` put it in the place of the one that has this identity."""
    data = {"text/html": str(output.html), "text/plain": output.text}
    publish_display_data(data, transient={"display_id": identity} if identity else None, update=update)
