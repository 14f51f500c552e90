import re
from pathlib import Path

import pytest

import hive_kernel
from hive_kernel import HiveError
from hive_kernel.core.settings import Settings
from hive_kernel.core.settings.catalog import HONOURED, OWN_SETTINGS, VERSION, ZONE, catalog
from hive_kernel.core.settings.checks import is_known

SOURCE = Path(hive_kernel.__file__).parent
MANUAL = Path(__file__).parents[2] / "docs" / "settings.md"
OF_A_SERVER = ("address", "server", "service")  # These modules name settings that they send, and do not read.
SPELT_IN_PIECES = (
    "hive.groupby.position.alias",
    "hive.orderby.position.alias",
    "hive.strict.checks.cartesian.product",
    "hive.strict.checks.no.partition.filter",
    "hive.strict.checks.orderby.no.limit",
    "hive.strict.checks.type.safety",
)


def notices(session, script):
    return "\n".join(map(str, session.sql(script).notices))


def test_the_settings_said_to_be_honoured_are_those_that_the_source_reads():
    modules = (path for path in SOURCE.rglob("*.py") if path.parent.name != "settings" and path.stem not in OF_A_SERVER)
    source = "".join(path.read_text("utf-8") for path in modules)
    literals = {
        catalog().renamed.get(name, name)
        for name in re.findall(r'"((?:hive|mapre|orc|parquet|avro|dfs|tez)\w*\.[\w.-]+)"', source)
    }
    read = {name for name in literals if is_known(name, catalog())}
    assert read - {ZONE} == {*HONOURED, *OWN_SETTINGS} - {ZONE, VERSION, *SPELT_IN_PIECES}


def test_the_manual_names_every_setting_that_has_an_effect():
    assert {*HONOURED, *OWN_SETTINGS} <= set(re.findall(r"`([\w.-]+)`", MANUAL.read_text("utf-8")))


def test_an_old_name_and_its_new_one_are_one_setting(session):
    renamed = {old: new for old, new in catalog().renamed.items() if old.startswith(("hive.", "llap."))}
    assert renamed["hive.exec.orc.compression.strategy"] == "orc.compression.strategy"
    for old, new in renamed.items():
        assert session.sql(f"SET {old}=1; SET {new}").to_text() == f"{new}=1\n"
        assert session.sql(f"SET {new}=2; SET {old}").to_text() == f"{old}=2\n"


@pytest.mark.parametrize("name", ["textinputformat.record.delimiter", "parquet.column.index.access", "orc.block.size"])
def test_a_setting_of_a_file_format_is_not_ignored_in_silence(session, name):
    assert "no effect" in notices(session, f"SET {name}=1")
    assert not notices(session, "SET parquet.compression=SNAPPY; SET hive.exec.orc.default.compress=NONE; SET own=1")


def test_a_secret_is_not_shown_unasked(session, monkeypatch):
    monkeypatch.setenv("KEY", "hunter2")
    for name in ("javax.jdo.option.ConnectionPassword", "fs.oss.accessKeySecret", "hivevar:password"):
        assert "hunter2" not in session.sql(f"SET {name}=${{env:KEY}}").summary
    assert "hunter2" not in session.sql("SET -v").to_text()
    assert session.sql("SET fs.s3a.secret.key").to_text() == "fs.s3a.secret.key is a hidden config\n"
    assert session.sql("SELECT '${password}'").to_text() == "hunter2\n"


def test_a_copy_is_independent():
    settings = Settings()
    settings.set("mapred.reduce.tasks", "3")
    twin = settings.copy()
    twin.set("mapreduce.job.reduces", "5")
    assert (settings.number("mapreduce.job.reduces"), twin.number("mapred.reduce.tasks")) == (3, 5)


def test_a_flag_that_is_neither_true_nor_false_keeps_its_default(session):
    assert "true or false" in notices(session, "SET hive.map.aggr=no")
    assert session.environment.settings.flag("hive.map.aggr")


def test_a_number_that_hive_does_not_check_fails_when_it_is_read(session):
    session.sql("SET mapred.reduce.tasks=many")
    with pytest.raises(HiveError, match="many"):
        session.environment.settings.number("mapreduce.job.reduces")


@pytest.mark.parametrize("name", ["hive.exec.parallel", "tez.queue.name", "mapreduce.map.memory.mb"])
def test_a_setting_without_effect_says_so_once(session, name):
    assert "no effect" in notices(session, f"SET {name}=true")
    assert not notices(session, f"SET {name}=true")


def test_a_setting_with_effect_and_a_name_of_ones_own_are_quiet(session):
    assert not notices(session, "SET hive.exec.dynamic.partition.mode=nonstrict; SET day=1; SET mapred.reduce.tasks=2")


@pytest.mark.parametrize(
    ("statement", "advice"),
    [
        ("SET hive.exec.dynamic.partition.mode=nostrict", "mode=nonstrict;"),
        ("SET hive.enforce.bucketing=true", "not needed"),
        ("SET hive.optimize.cp=true", "another release"),
        ("SET HIVE.MAP.AGGR=false", "SET hive.map.aggr=false;"),
        ("SET hivevar: day = 1", "SET hivevar:day=1;"),
        ("SET hive.map.aggr false", "SET hive.map.aggr=false;"),
        ("SET hive.map.agr", "hive.map.aggr"),
        ("SET a=1\nSELECT 1", "semicolon"),
    ],
)
def test_a_slip_that_hive_accepts_gets_a_notice(session, statement, advice):
    assert advice in notices(session, statement)


@pytest.mark.parametrize("name", ["hive.exec.dynamic.partition.mod", "hive_kernel.notice"])
def test_a_misspelt_setting_gets_its_spelling(session, name):
    with pytest.raises(HiveError, match=f"Did you mean {name}.[?]"):
        session.sql(f"SET {name}=true")


def test_notices_can_be_turned_off(session):
    assert not notices(session, "SET hive_kernel.notices=false; SET hive.exec.parallel=true")


@pytest.mark.parametrize(
    ("zone", "time"),
    [("Asia/Shanghai", "08:00"), ("GMT+8", "08:00"), ("GMT-3:30", "20:30"), ("UTC", "00:00"), ("LOCAL", "16:00")],
)
def test_the_time_zone_is_a_setting(rows, zone, time):
    assert rows(f"SET hive.local.time.zone={zone}; SELECT from_unixtime(0, 'HH:mm')") == [time]


@pytest.mark.parametrize("zone", ["Mars/Olympus", "../../etc/passwd", "Asia", ""])
def test_an_unknown_time_zone_is_refused(session, zone):
    with pytest.raises(HiveError, match="time zone"):
        session.sql(f"SET hive.local.time.zone={zone}")


def test_listing_the_settings_does_not_show_the_environment(rows, monkeypatch):
    monkeypatch.setenv("SOME_TOKEN", "s3cret")
    listed = rows("SET hivevar:day=1; SET -v")
    assert {"hivevar:day=1", "hive.map.aggr=true", "mapreduce.job.reduces=-1"} <= set(listed)
    assert "s3cret" not in "".join(listed)
    assert rows("SET env:SOME_TOKEN") == ["env:SOME_TOKEN=s3cret"]


def test_show_conf_gives_default_and_type(rows):
    assert rows("SHOW CONF 'hive.exec.reducers.max'")[0].split("\t")[:2] == ["1009", "INT"]
