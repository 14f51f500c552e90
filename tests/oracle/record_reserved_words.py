"""Record the words that each Hive refuses as a bare name, and the other keywords, which it refuses as a macro's.

python -m tests.oracle.record_reserved_words
"""

from __future__ import annotations

import json
import os
import re
import zipfile
from collections.abc import Iterable
from pathlib import Path

from tests.oracle.releases import RELEASES
from tests.oracle.replay import Execute, reference

RECORD = Path(__file__).resolve().parents[2] / "hive_kernel" / "sql" / "reserved_words.json"
# The lexer names a token after its keyword. These are second spellings of a token.
SYNONYMS = {"DEC", "INTEGER", "NUMERIC"}


def keywords() -> set[str]:
    """Those of every release's lexer."""
    words = set(SYNONYMS)
    class_path = os.pathsep.join(entry for release in RELEASES.values() for entry in release.install().class_path)
    folders = {Path(entry).parent for entry in class_path.split(os.pathsep)}
    for jar in (jar for folder in folders for part in ("exec", "parser") for jar in folder.glob(f"hive-{part}-*.jar")):
        with zipfile.ZipFile(jar) as archive:
            for name in filter(re.compile(r"/HiveLexer\w*\.class$").search, archive.namelist()):
                words.update(word.decode() for word in re.findall(rb"KW_([A-Z_0-9]+)", archive.read(name)))
    return words


def record(words: set[str], execute: Execute) -> dict[str, str]:
    def refused(statement: str, tried: Iterable[str]) -> list[str]:
        return [word for word in sorted(tried) if "ParseException" in (execute(f"{statement} {word}").error or "")]

    reserved = refused("USE", words)
    others = refused("DROP TEMPORARY MACRO IF EXISTS", words.difference(reserved))
    return {"reserved": " ".join(reserved), "unreserved": " ".join(others)}


if __name__ == "__main__":
    candidates, found = keywords(), {}
    for version in RELEASES:
        with reference(version) as hive:
            found[version] = record(candidates, hive)
    RECORD.write_text(json.dumps(found, indent=0) + "\n")
