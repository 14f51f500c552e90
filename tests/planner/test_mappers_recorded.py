"""Our mappers against those of real Hives, as `mapper_layouts` recorded them."""

import json
from contextlib import ExitStack

import pytest

from hive_kernel import Session
from hive_kernel.planner.stages.graph import VertexKind
from tests.planner.mapper_layouts import (
    LAYOUTS,
    MAPS,
    ON_TEZ,
    RECORDED,
    TRANSACTIONAL,
    create_statements,
    make_tables,
    rows_in_files,
)

SEEN = json.loads(RECORDED.read_text())


@pytest.fixture(scope="module")
def sessions(tmp_path_factory):
    with ExitStack() as stack:
        made = {}
        for hive in sorted({key.partition(":")[0] for key in SEEN}):
            folder = tmp_path_factory.mktemp("layouts")
            made[hive] = stack.enter_context(Session(folder / "ours", samples=False, hive=hive.removesuffix(ON_TEZ)))
            make_tables(made[hive], folder / "data")
            for name in TRANSACTIONAL:
                made[hive].sql(";".join([*LAYOUTS["deltas"].set_statements(hive), *create_statements(name, folder)]))
        yield made


@pytest.mark.parametrize("key", [key for name in LAYOUTS for key in SEEN if key.endswith(f": {name}")])
def test_the_mappers_are_hives(key, sessions, tmp_path):
    hive, name = key.split(": ")
    session, layout, seen = sessions[hive], LAYOUTS[name], SEEN[key]
    # Hadoop's local runner, on which the recording was made, always asks for one map.
    session.sql(";".join(["RESET", *layout.set_statements(hive), f"SET {MAPS}=1"]))
    insert = f"INSERT OVERWRITE DIRECTORY '{(tmp_path / 'out').as_uri()}' {layout.map_only}"

    # Only a run can tell the mappers of a job that reads an earlier one's files.
    stages = session.sql(f"EXPLAIN {'ANALYZE' * ('GROUP BY' in insert)} {insert}").stages.expected().stages
    mappers = [each.mappers.number for stage in stages for each in stage.vertices if each.mappers]
    if not layout.merges:
        assert sorted(mappers) == (seen["tasks"] or [0])  # Tez logs no vertex that has no task.

    session.sql(insert)
    assert rows_in_files(tmp_path) == (seen["files"] or [0])  # With no mapper, we still write an empty file.

    if "sent" in seen:
        plan = session.sql(f"EXPLAIN ANALYZE {layout.grouped}").stages
        ((vertex, [sender]),) = plan.shuffles()
        assert vertex.kind is VertexKind.REDUCE
        assert sender.counted.rows == seen["sent"]
