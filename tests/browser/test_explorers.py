"""Each explorer, used in JupyterLab."""

import re

import pytest
from playwright.sync_api import expect


def enter(output, label, text):
    output.get_by_label(label, exact=True).fill(text)
    output.get_by_label(label, exact=True).press("Enter")


def press(output, name):
    output.get_by_role("button", name=name, exact=True).click()


def slide(output, label, steps):
    handle = output.locator(".widget-slider", has_text=label).locator(".noUi-handle")
    for _ in range(steps):
        handle.press("ArrowRight")


def expect_finding(output, text):
    expect(output.locator(".hq-finding:visible")).to_contain_text(text)
    expect(output.locator("img:visible")).to_have_js_property("naturalWidth", 880)


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_the_window_explorer_moves_along_a_partition(open_notebook, theme):
    notebook = open_notebook(["%explore windows --row 3"]).run_all()
    notebook.use_theme(theme)
    windows = notebook.output(0)
    slide(windows, "Row", 1)
    expect_finding(windows, "with 1 peer. ROWS covers 2 rows and gives 14500. RANGE covers 3 rows and gives 22500.")
    enter(windows, "BETWEEN", "1500 PRECEDING AND 1 FOLLOWING")
    expect_finding(windows, "ROWS covers 3 rows")
    notebook.screenshot(f"windows-{theme}", notebook.cell(0))
    enter(windows, "Function", "rank()")
    expect_finding(windows, "The function gives 2.")
    assert notebook.errors() == []


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_the_transaction_explorer_steps_through_writes_and_compacts(open_notebook, theme):
    setup = """CREATE TABLE t (n INT) PARTITIONED BY (p INT) STORED AS ORC TBLPROPERTIES ('transactional' = 'true');
        INSERT INTO t PARTITION (p = 1) VALUES (1); INSERT INTO t PARTITION (p = 2) VALUES (2), (3);
        DELETE FROM t WHERE n = 3;"""
    notebook = open_notebook(["%explore transactions --write 2", setup, "%explore transactions t"]).run_all()
    notebook.use_theme(theme)
    example, own = notebook.output(0), notebook.output(2)
    expect_finding(example, "Write 2 added 2 rows. A reader opens 2 folders and sees 6 rows.")
    slide(example, "After write", 2)
    expect_finding(example, "Write 4 hid 1 row and added 1 row.")
    expect(example.locator("pre:visible")).to_contain_text("UPDATE stock")
    press(example, "Minor")
    expect_finding(example, "8 folders into 2 folders. It keeps every event.")
    expect(example.locator(".widget-slider")).to_be_hidden()
    press(example, "Major")
    expect_finding(example, "It drops 4 hidden rows")

    expect_finding(own, "Write 3 hid 1 row.")
    own.get_by_label("Partition").select_option("p=1")
    expect_finding(own, "Write 1 added 1 row.")
    own.get_by_label("Partition").select_option("p=2")
    expect_finding(own, "Write 3 hid 1 row.")
    notebook.screenshot(f"transactions-{theme}")
    assert notebook.errors() == []


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_the_columnar_explorer_skips_by_the_sorted_column(open_notebook, theme):
    notebook = open_notebook(["%explore columnar"]).run_all()
    notebook.use_theme(theme)
    columnar = notebook.output(0)
    expect_finding(columnar, "Sorted by amount, it would read 1 of 5 stripes")
    enter(columnar, "WHERE", "city = 'Harbin'")
    expect_finding(columnar, "Sorted by amount, it would read 5 of 5 stripes")
    columnar.get_by_label("Sort by").select_option("city")
    press(columnar, "Parquet")
    slide(columnar, "Stripes", 1)
    expect_finding(columnar, "Sorted by city, it would read 1 of 6 row groups")
    notebook.screenshot(f"columnar-{theme}", notebook.cell(0))
    assert notebook.errors() == []


def test_each_explorer_follows_its_controls_and_survives_saving(open_notebook):
    cells = ["%explore", "%explore partitions", "%explore buckets", "%explore joins --kind left"]
    cells += ["%%explore joins samples.orders o, samples.users u\n--strategy shuffle", "%explore shuffle"]
    notebook = open_notebook(cells).run_all()
    warehouse, partitions, buckets, joins, strategies, shuffle = map(notebook.output, range(len(cells)))

    warehouse.get_by_label("Database").select_option("samples")
    warehouse.get_by_label("Table").select_option("users")
    expect_finding(warehouse, "samples.users is a managed table")
    warehouse.get_by_label("File").select_option("000002_0")
    expect(warehouse.locator("td:visible").first).to_have_text(re.compile("^2,user_2,"))

    enter(partitions, "WHERE", "contry = 'CN'")
    expect(partitions.locator(".hq-failure:visible")).to_contain_text("Did you mean country?")
    enter(partitions, "WHERE", "country = 'CN'")
    expect_finding(partitions, "7 of 21 partitions read")

    slide(buckets, "Buckets", 2)
    expect_finding(buckets, "would fall into 6 buckets by user_id: 6 to 7 in each")
    enter(buckets, "TABLESAMPLE BUCKET", "1 OUT OF 3")
    expect_finding(buckets, "reads 2 of 6 buckets")
    press(buckets, "Hive 3 (Murmur3)")
    expect(buckets.locator("pre:visible")).to_contain_text("'bucketing_version'='2'")

    enter(joins, "Condition", "d.city = 'Beijing'")
    expect_finding(joins, "WHERE then drops 9")
    press(joins, "ON")
    expect_finding(joins, "14 rows: 5 matching pairs, 9 from staff with no match.")
    expect(joins.get_by_role("button", name="2 Move")).to_be_hidden()

    press(strategies, "2 Move")
    expect_finding(strategies, "440 rows moved")
    press(strategies, "Bucket map")
    expect_finding(strategies, "buckets of users: 40 rows moved")

    slide(shuffle, "Reducers", 1)
    expect_finding(shuffle, "under each BY clause, with 4 reducers")
    press(shuffle, "Skew")
    expect_finding(shuffle, "The busiest of 4 reducers")

    assert notebook.errors() == []
    notebook.save_and_reopen()
    expect_finding(partitions, "7 of 21 partitions read")
    expect_finding(strategies, "Bucket map join, step 2")


def test_an_explorer_opens_from_python(open_notebook):
    code = "from hive_kernel import Session, explore\nexplore.joins(Session(), kind='full')"
    output = open_notebook([code], kernel="python3").run_all().output(0)
    expect_finding(output, "FULL JOIN gives 15 rows")
    press(output, "ANTI")
    expect_finding(output, "LEFT ANTI JOIN gives 3 rows")
