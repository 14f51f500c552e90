"""Sends SIGINT at one new step of a statement in each run."""

import contextlib
import inspect
import signal
import sys

from hive_kernel import session
from hive_kernel.cli import console, driver
from hive_kernel.commands import scripts
from hive_kernel.commands.dml import storing
from hive_kernel.core import host
from hive_kernel.display import results
from hive_kernel.storage.metastore import catalog_file
from hive_kernel.storage.warehouse import folder, freshness, journal, placing, scratch, transaction
from hive_kernel.storage.warehouse.acid import compaction
from hive_magics import magic

_HELPERS = {contextlib.__file__, signal.__file__}  # A step in these is a new one for each caller.
_COMMITTING = folder, journal, transaction, scratch, placing, compaction, freshness, catalog_file, storing, host
_REPORTING = scripts, session, magic, results, console, driver
_SWEPT = _HELPERS | {module.__file__ for module in _COMMITTING + _REPORTING}


class Sweep:
    """Python takes a signal as a function begins, and after a call into C. `step` is None once all were tried."""

    def __init__(self, first_function):
        self._first_function, self._tried, self.step = first_function, set(), None

    def start(self, *_):
        self.step, self._has_begun = None, False
        sys.setprofile(self._watch)

    def stop(self, *_):
        sys.setprofile(None)

    def run(self, attempt, *arguments):
        self.start()
        try:
            return attempt(*arguments)
        finally:
            self.stop()

    def _watch(self, frame, event, argument):
        code = frame.f_code
        self._has_begun = self._has_begun or code.co_name == self._first_function
        # A profiler's exception would skip the handlers of a generator that is resuming, as no signal's does.
        takes_signals = event == "c_return" or (event == "call" and not code.co_flags & inspect.CO_GENERATOR)
        if self.step or not (self._has_begun and takes_signals and code.co_filename in _SWEPT):
            return
        caller = frame.f_back.f_code if code.co_filename in _HELPERS else None
        if caller and caller.co_filename not in _SWEPT:
            return
        if (step := (code.co_qualname, frame.f_lineno, event, caller and caller.co_qualname)) not in self._tried:
            self._tried.add(step)
            self.step = step
            signal.raise_signal(signal.SIGINT)
