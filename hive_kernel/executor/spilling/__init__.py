"""How an operator that needs all of its input runs on more rows than the memory holds.

It holds batches for as long as they fit (`holding`). If they all do, nothing else happens. If not, the rows are
shuffled by its keys (`shuffle`) into the parts of a file (`row_files`), and the same operator runs on each part.
"""

from hive_kernel.executor.spilling.holding import Held, can_hold, drained, hold, size_of
from hive_kernel.executor.spilling.row_files import SpilledRows, kept
from hive_kernel.executor.spilling.shuffle import Keyed, Part, blaming_one_key, each_part, keyed, shuffle

__all__ = [
    "Held",
    "Keyed",
    "Part",
    "SpilledRows",
    "blaming_one_key",
    "can_hold",
    "drained",
    "each_part",
    "hold",
    "kept",
    "keyed",
    "shuffle",
    "size_of",
]
