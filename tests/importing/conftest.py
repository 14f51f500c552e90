from pathlib import Path

import pytest


@pytest.fixture(params=["2.3", "3.1", "4"])
def each_hive(request, session):
    session.sql(f"SET hive_kernel.version={request.param}")


@pytest.fixture
def imported(session):
    """Imports a file, checks that it is unchanged and that the script makes the same table."""

    def run(name, content=None, **options):
        if content is not None:
            Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        before = Path(name).read_bytes()
        result = session.import_file(name, "t", **options)
        table = session.sql("SELECT * FROM t")
        assert session.sql("SHOW TABLES").to_text() == "t\n"
        session.sql("DROP TABLE t")
        again = session.sql(f"{result.script} SELECT * FROM t")
        session.sql("DROP TABLE t")
        assert (again.schema, again.to_text()) == (table.schema, table.to_text())
        assert Path(name).read_bytes() == before
        rows = list(zip(*(column.array.to_pylist() for column in table.columns), strict=True))
        return Made(", ".join(map(" ".join, table.schema)), rows, table.to_text(), result)

    return run


class Made:
    def __init__(self, schema, rows, text, result):
        self.schema, self.rows, self.text, self.script = schema, rows, text, result.script
        self.notices = " ".join(map(str, result.notices))
        self.is_converted = "converted copy" in result.script
