"""What EXPLAIN shows of a statement that runs no job: one step in the client, and perhaps a fetch of its listing."""

from __future__ import annotations

from hive_kernel.commands.defining.clauses import defined_columns
from hive_kernel.commands.defining.tables import described_table
from hive_kernel.commands.environment import Environment
from hive_kernel.commands.writing.rules import destination_values
from hive_kernel.context import Context
from hive_kernel.errors import UnsupportedError
from hive_kernel.planner.mapreduce import attributes
from hive_kernel.planner.mapreduce.stages import Attributes, Operator, Stage, StageKind, StagePlan
from hive_kernel.syntax.commands.data import CheckPartitions, Load, Truncate
from hive_kernel.syntax.commands.databases import CreateDatabase, DropDatabase, Use
from hive_kernel.syntax.commands.inspection import Describe, ShowCreateTable, ShowDatabases, ShowPartitions, ShowTables
from hive_kernel.syntax.commands.tables import CreateTable, DropTable
from hive_kernel.syntax.tree import Statement


def jobless_plan(statement: Statement, environment: Environment, context: Context) -> StagePlan:
    if isinstance(statement, Load | Truncate | Describe | ShowPartitions | ShowCreateTable):
        table = environment.warehouse.metastore.table(statement.table, context.database)
    match statement:
        case CreateDatabase() | DropDatabase() | Use() | CheckPartitions():
            return _in_turn(Stage(""))
        case CreateTable():
            table = described_table(statement, defined_columns(statement.columns, context), environment, context)
            return _in_turn(Stage(StageKind.CREATE, attributes=attributes.created(table, statement)))
        case DropTable(name):
            return _in_turn(_step("Drop Table", "Drop Table", {"table:": str(name)}))
        case Truncate(name, partition):
            facts = {"Partition Spec:": partition, "TableName:": str(name)}
            return _in_turn(_step("Truncate Table", "Truncate Table or Partition", facts))
        case Load():
            destination_values(table, statement.partition, len(table.partition_columns), context)
            move = Stage(StageKind.MOVE, attributes=attributes.loaded(table, statement.partition, statement.overwrite))
            gathers = context.settings.flag("hive.stats.autogather")
            return _in_turn(move, Stage(StageKind.STATISTICS)) if gathers else _in_turn(move)
        case ShowDatabases(pattern):
            return _listing("Show Databases", "Show Databases", {"pattern:": pattern})
        case ShowTables("TABLES", database, pattern):
            scope = {"database name:": database or context.database, "pattern:": pattern}
            return _listing("Show Table", "Show Tables", scope)
        case ShowPartitions(name, partition):
            return _listing("Show Partitions", "Show Partitions", {"partSpec:": partition, "table:": str(name)})
        case ShowCreateTable(name):
            return _listing("Show Create Table", "Show Create Table", {"table name:": str(name)})
        case Describe(table=name, partition=partition):
            return _listing("Describe Table", "Describe Table", {"partition:": partition, "table:": str(name)})
    hint = "EXPLAIN takes a query, INSERT, LOAD, CREATE TABLE, DROP, TRUNCATE, DESCRIBE and the common kinds of SHOW."
    raise UnsupportedError("EXPLAIN of this kind of statement is not supported", hint=hint)


def _step(operator: str, title: str, facts: Attributes) -> Stage:
    return Stage(f"{operator} Operator:", attributes={title: attributes.present(facts)})


def _listing(operator: str, title: str, facts: Attributes) -> StagePlan:
    fetch = Stage(StageKind.FETCH, map_trees=[Operator("ListSink")], attributes={"limit:": "-1"})
    return _in_turn(_step(operator, title, facts), fetch)


def _in_turn(*stages: Stage) -> StagePlan:
    for number, stage in enumerate(stages):
        stage.name, stage.depends_on = f"Stage-{number}", list(stages[:number][-1:])
    return StagePlan(stages)
