"""Write labextension/words.js from the declarations: python -m tests.highlighted_words"""

from __future__ import annotations

import textwrap
from pathlib import Path

from hive_kernel.compute.functions import built_ins
from hive_kernel.session.completion import KEYWORDS
from hive_kernel.sql.types import TYPE_WORDS

MODULE = Path(__file__).parents[1] / "labextension" / "words.js"

_OPENING = """\
// Generated from the declarations in Python: python -m tests.highlighted_words

const words = (text) => new Set(text.trim().split(/\\s+/));
"""


def words_module() -> str:
    groups = {"KEYWORDS": KEYWORDS, "TYPES": TYPE_WORDS, "FUNCTIONS": filter(str.isidentifier, built_ins())}
    parts = [_OPENING]
    for name, words in groups.items():
        lines = textwrap.fill(" ".join(sorted(map(str.lower, words))), 120, initial_indent="  ", subsequent_indent="  ")
        parts.append(f"export const {name} = words(`\n{lines}\n`);\n")
    return "\n".join(parts)


if __name__ == "__main__":
    MODULE.write_text(words_module(), encoding="utf-8", newline="\n")
