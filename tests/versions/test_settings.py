import pytest

from hive_kernel import HiveError, Session


@pytest.mark.parametrize(
    ("name", "defaults"),
    [
        ("hive.exec.dynamic.partition.mode", ["strict", "strict", "nonstrict"]),
        ("hive.stats.column.autogather", ["false", "true", "true"]),
        ("hive.execution.engine", ["mr", "mr", "tez"]),
    ],
)
def test_each_hive_has_its_own_defaults(on_each, name, defaults):
    assert on_each(f"SET {name}") == [f"{name}={value}\n" for value in defaults]


def test_a_chosen_hive_refuses_the_settings_that_it_lacks(on_each):
    refused = [answer != "" for answer in on_each("SET hive.create.as.acid=false")]
    assert refused == [False, True, False]
    refused = [answer != "" for answer in on_each("SET hive.strict.checks.large.query=false")]
    assert refused == [False, True, True]
    assert on_each("SET hive.enforce.bucketing=true") == ["", "", ""]


def test_the_hint_names_the_hives_that_have_a_setting(tmp_path):
    with Session(tmp_path, hive="3.1", samples=False) as session, pytest.raises(HiveError, match="setting of Hive 4"):
        session.sql("SET hive.default.nulls.last=true")


def test_each_hive_checks_a_value_against_its_own_choices(on_each):
    assert ["validation" in answer for answer in on_each("SET hive.execution.engine=spark")] == [False, False, True]


def test_strict_mode_has_one_setting_for_each_check_since_hive_3(session):
    session.sql("CREATE TABLE t (n INT); SET hive_kernel.version=3.1; SET hive.strict.checks.orderby.no.limit=true")
    with pytest.raises(HiveError, match=r"SET hive\.strict\.checks\.orderby\.no\.limit=false"):
        session.sql("SELECT n FROM t ORDER BY n")


def test_spark_is_not_pretended(session):
    assert not session.sql("SET hive.execution.engine").notices
    assert not session.sql("SET hive.execution.engine=tez").notices
    assert "not built" in str(session.sql("SET hive.execution.engine=spark").notices[0])
    assert not session.sql("SET hive_kernel.version=4; RESET hive.execution.engine; SET hive.execution.engine").notices
