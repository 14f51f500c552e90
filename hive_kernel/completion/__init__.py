"""What may come next at the cursor, help on the name under it, and whether a script is finished.

The text is still being typed and seldom parses, so all of this reads it loosely, and runs none of it.
"""

from hive_kernel.completion.candidates import Completions, complete
from hive_kernel.completion.help import help_at, inspection_reply
from hive_kernel.completion.reading import is_finished
from hive_kernel.completion.surroundings import environment_for

__all__ = ["Completions", "complete", "environment_for", "help_at", "inspection_reply", "is_finished"]
