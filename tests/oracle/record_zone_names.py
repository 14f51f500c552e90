"""Record what Java calls each time zone.

python -m tests.oracle.record_zone_names
"""

from __future__ import annotations

import json
import subprocess
from collections import defaultdict
from pathlib import Path

PROGRAM = Path(__file__).resolve().parent / "java" / "ZoneNames.java"
TABLE = Path(__file__).resolve().parents[2] / "hive_kernel" / "columns" / "times" / "zone_names.json"


def main() -> None:
    """A line for each group of zones that agree in names and offsets. Those named only by an offset are left out."""
    groups = defaultdict(list)
    for line in subprocess.check_output(["java", "-Dfile.encoding=UTF-8", PROGRAM], encoding="utf-8").splitlines():
        zone, offset, saving, *names = line.split("\t")
        if not all(name.startswith(("GMT+", "GMT-")) for name in names):
            groups[int(offset), int(saving), tuple(names)].append(zone)
    lines = ",\n".join(json.dumps([*key, zones], ensure_ascii=False) for key, zones in groups.items())
    TABLE.write_text(f"[\n{lines}\n]\n", encoding="utf-8")


if __name__ == "__main__":
    main()
