"""Keeping passwords out of IPython's history, which is a file that outlasts the notebook."""

from __future__ import annotations

from typing import Any

from hive_kernel.settings.secrets import LEFT_OUT, may_hold_secret


def keep_secrets_out(history: Any) -> None:
    """IPython has no hook before it stores a cell, so this one history's method is wrapped."""
    store = history.store_inputs

    def store_inputs(line_num: int, source: str, source_raw: str | None = None) -> None:
        if may_hold_secret(source_raw or source):
            source = source_raw = f"# {LEFT_OUT}"  # A line stays, since In[n] goes by position.
        store(line_num, source, source_raw)

    history.store_inputs = store_inputs
