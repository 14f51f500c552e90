import hashlib
import subprocess
import sys
from pathlib import Path

import pytest

from hive_kernel import HiveError, Session
from hive_kernel.session.samples.files import FILES
from hive_kernel.session.samples.tables import TABLES


@pytest.fixture
def fresh(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Session("warehouse") as session:
        yield session


def count(session, source):
    return int(session.sql(f"SELECT count(*) FROM {source}").to_text())


def test_nothing_is_written_until_the_samples_are_used(fresh):
    assert fresh.sql("SHOW DATABASES").to_text() == "default\nsamples\n"
    with pytest.raises(HiveError, match=r"write samples\.staff"):
        fresh.sql("SELECT * FROM staff")
    assert not Path("warehouse").exists()
    assert count(fresh, "samples.staff") == 14


def test_a_failed_first_use_leaves_the_samples_usable(fresh):
    with pytest.raises(HiveError, match="already exists"):
        fresh.sql("CREATE TABLE samples.staff (a INT)")
    assert count(fresh, "samples.staff") == 14


def test_two_processes_make_them_once(tmp_path):
    code = "import sys, hive_kernel; print(hive_kernel.Session(sys.argv[1]).sql(sys.argv[2]).to_text())"
    command = [sys.executable, "-c", code, tmp_path, "SELECT count(*) FROM samples.orders"]
    both = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(2)]
    assert [int(process.communicate()[0]) for process in both] == [400, 400]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("staff WHERE dept_id IS NULL", 2),
        ("staff s LEFT JOIN departments d ON s.dept_id = d.dept_id WHERE d.dept_id IS NULL", 3),
        ("departments d LEFT JOIN staff s ON s.dept_id = d.dept_id WHERE s.name IS NULL", 1),
        ("users u LEFT JOIN orders o ON u.user_id = o.user_id WHERE o.order_id IS NULL", 4),
        ("(SELECT city FROM skewed_orders GROUP BY city HAVING count(*) > 1000) hot", 2),
        ("(SELECT DISTINCT dt, country FROM page_views) partitions_", 21),
        ("page_views WHERE get_json_object(device, '$.os') IS NULL OR parse_url(url, 'HOST') IS NULL", 0),
        ("orders TABLESAMPLE (BUCKET 2 OUT OF 4) WHERE user_id % 4 != 1", 0),
        ("recipes LATERAL VIEW OUTER explode(ingredients) i AS item WHERE item IS NULL", 2),
        ("poems WHERE length(body) = 24", 3),
    ],
)
def test_the_tables_have_the_shapes_that_lessons_need(sampled, query, expected):
    assert count(sampled, query) == expected


def test_the_data_is_the_same_everywhere():
    digest = hashlib.sha256(b"".join(contents() for contents in FILES.values())).hexdigest()
    assert digest[:16] == "2b1f22306c42280d", "the tutorials' saved outputs depend on these rows"


def test_each_table_can_be_loaded_from_its_file(fresh):
    for sample in (each for each in TABLES if not each.layout):
        loaded = fresh.sql(f"""
            CREATE TABLE {sample.name} LIKE samples.{sample.name};
            LOAD DATA LOCAL INPATH '${{samples}}/{sample.file_name}' INTO TABLE {sample.name};
            SELECT * FROM {sample.name}""")
        assert loaded.to_text() == fresh.sql(f"SELECT * FROM samples.{sample.name}").to_text()
        assert not loaded.notices


def test_the_scale_changes_only_the_large_tables(fresh):
    fresh.sql("USE samples; TRUNCATE TABLE poems; SET hive_kernel.samples.scale=3")
    assert (count(fresh, "orders"), count(fresh, "poems")) == (1200, 0)
    with Session("warehouse") as other:
        assert count(other, "samples.orders") == 1200
    fresh.sql("RESET")
    assert count(fresh, "orders") == 400
    with pytest.raises(HiveError, match="from 1 to 1000"):
        fresh.sql("SET hive_kernel.samples.scale=1001; SELECT * FROM orders")


def test_another_scale_keeps_a_learners_changes_in_the_trash(fresh):
    trash = fresh.environment.warehouse.folder / "trash"
    fresh.sql(
        "SELECT count(*) FROM samples.logins; SET hive_kernel.samples.scale=2; SELECT count(*) FROM samples.logins"
    )
    assert not trash.exists()
    fresh.sql("INSERT INTO samples.logins (user_id) VALUES (987654321); RESET hive_kernel.samples.scale")
    assert fresh.sql("SELECT count(*) FROM samples.logins WHERE user_id = 987654321").to_text() == "0\n"
    assert sum(b"987654321" in file.read_bytes() for file in trash.rglob("*") if file.is_file()) == 1


def test_a_reset_restores_ours_and_keeps_the_learners(fresh):
    fresh.sql("USE samples; DROP TABLE staff; CREATE TABLE mine AS SELECT 1 AS a")
    raw = Path(fresh.sql("SELECT '${samples}/staff.csv'").to_text().strip())
    raw.write_text("spoilt")
    fresh.reset_samples()
    assert (count(fresh, "staff"), count(fresh, "mine")) == (14, 1)
    assert raw.read_text().startswith("1,Amara")
    fresh.sql("TRUNCATE TABLE staff; DROP DATABASE samples CASCADE")
    assert count(fresh, "samples.staff") == 14


def test_someones_own_database_of_that_name_is_left_alone(session, tmp_path):
    session.sql("CREATE DATABASE samples; CREATE TABLE samples.orders AS SELECT 1 AS a")
    with Session(tmp_path / "warehouse") as other:
        other.sql("SET hive_kernel.samples.scale=2")
        with pytest.raises(HiveError, match="not the one"):
            other.reset_samples()
        assert count(other, "samples.orders") == 1


def test_the_manual_names_every_table_and_file():
    manual = (Path(__file__).parents[2] / "docs/samples.md").read_text(encoding="utf-8")
    own_files = {sample.file_name for sample in TABLES}
    names = [sample.name for sample in TABLES] + [name for name in FILES if name not in own_files]
    assert [name for name in names if f"`{name}`" not in manual] == []
