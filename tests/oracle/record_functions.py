"""Record the names that SHOW FUNCTIONS lists in each Hive.

python -m tests.oracle.record_functions
"""

from __future__ import annotations

import json
from pathlib import Path

from hive_kernel.core.versions import Version
from tests.oracle.replay import reference

NAMES = Path(__file__).resolve().parents[2] / "hive_kernel" / "compute" / "functions" / "hive_names.json"


def main() -> None:
    listed = {}
    for version in Version:
        with reference(version) as hive:
            listed[version] = sorted(hive("SHOW FUNCTIONS").rows)
    NAMES.write_text(json.dumps(listed, indent=0) + "\n")


if __name__ == "__main__":
    main()
