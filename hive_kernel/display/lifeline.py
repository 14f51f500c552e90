"""The widget that knows whether its kernel still runs. It has a module to itself, since anywidget is slow to import."""

from __future__ import annotations

from pathlib import Path

import anywidget
from traitlets import Unicode


class Lifeline(anywidget.AnyWidget):
    """It draws nothing, and hides the still of this identity until the kernel is gone."""

    _esm = Path(__file__).with_name("lifeline.js").read_text(encoding="utf-8")

    identity = Unicode().tag(sync=True)
