"""impyla, PyHive and our own client."""

import datetime
from decimal import Decimal

import pytest
import sqlalchemy
from impala.dbapi import connect

from hive_kernel import Session
from tests.remote.test_real_servers import AWKWARD
from tests.serving.test_robustness import ENDLESS


def test_impyla(server):
    login = {"auth_mechanism": "PLAIN", "user": "ann", "password": server.password}
    with connect("127.0.0.1", server.port, **login) as connection, connection.cursor() as cursor:
        cursor.execute("CREATE TABLE of_impyla (id INT, price DECIMAL(5,2), day DATE, note STRING)")
        cursor.execute("INSERT INTO of_impyla VALUES (%s, 1.5, '2024-03-01', %s), (2, NULL, NULL, NULL)", [1, "it's é"])
        cursor.execute("SELECT * FROM of_impyla")
        assert cursor.description[1] == ("of_impyla.price", "DECIMAL", None, None, 5, 2, None)
        assert cursor.fetchall() == [(1, Decimal("1.50"), datetime.date(2024, 3, 1), "it's é"), (2, None, None, None)]
        assert cursor.database_exists("default") and cursor.table_exists("of_impyla", "default")
        assert cursor.get_table_schema("of_impyla", "default")[:2] == [("id", "INT"), ("price", "DECIMAL")]
        with pytest.raises(Exception, match="Table not found"):
            cursor.execute("SELECT * FROM nowhere")
        cursor.execute_async(ENDLESS)
        assert cursor.is_executing()
        cursor.cancel_operation()
        cursor.execute("SELECT * FROM samples.orders")
        assert len(cursor.fetchall()) == 400


def test_pyhive_under_sqlalchemy(server):
    engine = sqlalchemy.create_engine(f"hive://ann:{server.password}@127.0.0.1:{server.port}/samples?auth=CUSTOM")
    inspector = sqlalchemy.inspect(engine)
    assert "samples" in inspector.get_schema_names() and "staff" in inspector.get_table_names()
    assert inspector.has_table("staff") and not inspector.has_table("nowhere")
    staff = sqlalchemy.Table("staff", sqlalchemy.MetaData(), autoload_with=engine)
    query = sqlalchemy.select(staff.c.name, staff.c.dept_id).where(staff.c.salary > 5000).order_by(staff.c.name)
    with engine.connect() as connection, Session(server.home / "warehouse") as local:
        rows = connection.execute(query).all()
        expected = local.sql("SELECT name, dept_id FROM samples.staff WHERE salary > 5000 ORDER BY name").columns
    assert rows and rows == list(zip(*(column.to_list() for column in expected), strict=True))
    engine.dispose()


def test_our_own_client_gets_what_a_local_session_does(server, session):
    query = "SELECT * FROM awkward ORDER BY id"
    with Session(server.home / "warehouse") as local:
        expected = local.sql(f"{AWKWARD}; {query}")
    with pytest.warns(match="unencrypted"):
        session.connect(f"jdbc:hive2://127.0.0.1:{server.port}", "ann", server.password)
    served = session.sql(query)
    assert (served.schema, served.to_text()) == (expected.schema, expected.to_text())
