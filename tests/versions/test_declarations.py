"""What differs between the Hives is declared once, and everything else follows from that."""

import re
from pathlib import Path

import hive_kernel
from hive_kernel.core.versions import DIFFERENCES
from tests.version_reference import PAGE, escaped, with_table

SOURCES = {path: path.read_text(encoding="utf-8") for path in Path(hive_kernel.__file__).parent.rglob("*.py")}


def test_the_manuals_table_is_up_to_date():
    """If not, run `python -m tests.version_reference`."""
    page = PAGE.read_text(encoding="utf-8")
    assert with_table(page) == page
    assert all(escaped(difference.sentence) in page for difference in DIFFERENCES)


def test_each_difference_is_asked_for():
    used = "".join(text for path, text in SOURCES.items() if path.name != "versions.py")
    assert [each.name for each in DIFFERENCES if each.name.upper() not in used] == []


def test_no_code_compares_a_version():
    comparison = re.compile(r"(==|!=|\bis|\bis not|[<>]=?) Version\.V\d")
    assert [path.name for path, text in SOURCES.items() if comparison.search(text)] == []
