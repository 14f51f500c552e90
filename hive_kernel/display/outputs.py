"""Sending HTML to the notebook, with plain text for a console."""

from __future__ import annotations

import threading
from typing import NamedTuple

from IPython.core.getipython import get_ipython
from IPython.display import publish_display_data
from markupsafe import Markup

from hive_kernel.display.export import copy_of_pictures, exportable, hiding_its_copy

# Held while outputs are sent that must be neighbours, since progress is shown from another thread.
in_a_row = threading.RLock()


class Output(NamedTuple):
    html: Markup  # from `theme.themed`
    text: str


def has_kernel() -> bool:
    """IPython in a terminal has none, and so no widgets and nothing to export."""
    return hasattr(get_ipython(), "kernel")


def publish(output: Output, identity: str | None = None, *, update: bool = False, may_draw: bool = False) -> None:
    """Show an output, or with `update` put it in the place of the one that has this identity.

    A copy of its pictures follows it, for the HTML export. `may_draw` keeps that place for a later update's pictures.
    """
    copy = copy_of_pictures(output.html) if has_kernel() else None
    html = hiding_its_copy(output.html) if copy else output.html
    with in_a_row:
        _send({"text/html": exportable(str(html)), "text/plain": output.text}, identity, update)
        if copy or may_draw:
            pictures = {"image/svg+xml": str(copy)} if copy else {}
            _send({**pictures, "text/plain": ""}, identity and f"{identity}-copy", update)


def _send(data: dict[str, str], identity: str | None, update: bool) -> None:
    # A notebook saves the metadata, by which `lifeline.js` finds the output again after a reload.
    named = {"display_id": identity} if identity else None
    publish_display_data(data, metadata=named and {"hiveql": named}, transient=named, update=update)
