"""What the explorer of columnar files draws as skipped is exactly what the scan does not read."""

import pytest

from hive_kernel import HiveError, explore
from hive_kernel.explore.models import columnar
from hive_kernel.explore.models.columnar import ColumnarQuestion, comparison_of
from hive_kernel.explore.models.inputs import Source
from hive_kernel.explore.models.trials import Snapshot
from hive_kernel.sql.tree import TableName
from hive_kernel.storage.formats.orc import OrcFile
from hive_kernel.storage.formats.parquet import ParquetFile

NUMBERS = "(SELECT posexplode(split(space(599), ' ')) AS (n, blank)) numbered"
SMALL_STRIPES = "TBLPROPERTIES ('orc.stripe.row.count' = '100', 'parquet.block.size' = '1')"


def compared(session, where, stored_as="ORC", file="000000_0"):
    question = ColumnarQuestion("n", where, file, "mixed", stored_as, 6)
    return comparison_of(Snapshot(session.environment), Source(TableName(None, "t")), question)


@pytest.mark.parametrize(("stored_as", "reader"), [("ORC", OrcFile), ("PARQUET", ParquetFile)])
@pytest.mark.parametrize(
    ("where", "unsorted", "in_order"),
    [
        ("n IN (5, 420)", [0, 4], None),
        ("mixed < 100", range(6), [0]),
        ("n > 600", [], []),
        ("n + 0 = 1", range(6), None),
    ],
)
def test_the_scan_decodes_just_the_stripes_that_are_drawn_as_read(
    session, monkeypatch, stored_as, reader, where, unsorted, in_order
):
    session.sql(
        f"CREATE TABLE t STORED AS {stored_as} {SMALL_STRIPES} AS SELECT n, n * 77 % 600 AS mixed FROM {NUMBERS}"
    )
    decoded, read = {}, reader.read

    def recording(self, split, *rest):
        decoded.setdefault(split.path, set()).update(split.stripes)
        return read(self, split, *rest)

    monkeypatch.setattr(reader, "read", recording)
    kept = session.sql(f"SELECT n FROM t WHERE {where}").row_count
    by_the_query = sorted(next(iter(decoded.values()), ()))
    own, copy = compared(session, where, stored_as).grids
    drawn = [[at for at, stripe in enumerate(grid.stripes) if not stripe.skipped_by] for grid in (own, copy)]
    assert drawn[0] == by_the_query == list(unsorted)
    assert drawn[1] == sorted(decoded.get(copy.scan.files[0].file.path, ()))
    assert in_order in (None, drawn[1])
    for grid in own, copy:
        assert (grid.rows_read, grid.rows_kept) == (sum(stripe.statistics.rows for stripe in grid.read), kept)
    assert 0.4 * own.scan.size < own.size < own.scan.size


def test_a_large_file_is_copied_in_part_and_the_warehouse_is_left_alone(session, tmp_path, monkeypatch):
    monkeypatch.setattr(columnar, "MAX_ROWS_COPIED", 240)
    session.sql(f"CREATE TABLE t STORED AS ORC {SMALL_STRIPES} AS SELECT n, -n AS mixed FROM {NUMBERS}")
    before = sorted(tmp_path.rglob("*"))
    comparison = compared(session, "")
    assert (comparison.part, [grid.rows_read for grid in comparison.grids]) == (240, [600, 240])
    assert (
        "Sorted by n, it would read 5 of 5 stripes and 100% of the bytes. A copy has only the first 240 rows."
        in explore.columnar(session, "t").draw().text
    )
    assert sorted(tmp_path.rglob("*")) == before
    assert not comparison.grids[1].scan.files[0].file.path.exists()


def test_a_transactional_table_is_drawn_as_copies_of_its_visible_rows(session):
    session.sql("""CREATE TABLE t (n INT) STORED AS ORC TBLPROPERTIES ('transactional' = 'true');
        INSERT INTO t VALUES (1), (2), (3); DELETE FROM t WHERE n = 2""")
    drawn = explore.columnar(session, "t", where="n = 3").draw()
    assert "would read 1 of 2 stripes" in drawn.text
    assert "so both pictures are of plain copies" in drawn.html


def test_a_partition_that_is_pruned_or_a_table_that_is_empty_says_so(sampled):
    explorer = explore.columnar(sampled, "page_views", where="country = 'DE' AND user_id < 3")
    assert "Sorted by user_id" in explorer.draw().text
    assert "reads no row of dt=2024-03-01/country=DE" in explorer.draw(where="country = 'CN'").text
    sampled.sql("CREATE TEMPORARY TABLE no_rows (n INT) STORED AS ORC")
    assert "reads no row" in explore.columnar(sampled, "no_rows").draw().text


def test_the_setting_that_hive_needs_is_named_only_while_it_is_off(session):
    session.sql("CREATE TABLE t (s STRING) STORED AS ORC; INSERT INTO t VALUES ('<b>x</b>')")
    html = explore.columnar(session, "t", where="s = '<b>y'").draw().html
    assert "SET hive.optimize.index.filter=true" in html
    assert "<b>y" not in html
    session.sql("SET hive.optimize.index.filter=true")
    assert "SET hive" not in explore.columnar(session, "t").draw().html


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"select": "city FROM users --"}, "expected nothing more"),
        ({"select": "INPUT__FILE__NAME"}, "no virtual column"),
        ({"where": "amont > 1"}, "Did you mean amount"),
        ({"sort": "nothing"}, "cannot be sorted by nothing"),
    ],
)
def test_a_bad_box_names_the_cause(sampled, change, complaint):
    with pytest.raises(HiveError, match=complaint):
        explore.columnar(sampled).draw(**change)
