"""What EXPLAIN shows of a statement that has no query to run: one step, and perhaps a fetch of its listing."""

from __future__ import annotations

from hive_kernel.commands.ddl.views import defined_view
from hive_kernel.commands.definitions.clauses import defined_columns, resolve_storage
from hive_kernel.commands.definitions.partition_specs import format_spec
from hive_kernel.commands.definitions.tables import described_table
from hive_kernel.commands.dml.storing import destination_values
from hive_kernel.commands.environment import Environment
from hive_kernel.core.context import Context
from hive_kernel.core.errors import UnsupportedError
from hive_kernel.planner.logical.hive_settings import runs_on_tez
from hive_kernel.planner.stages import attributes, mapreduce, tez
from hive_kernel.planner.stages.graph import Stage, StageKind, StagePlan, Vertex, VertexKind
from hive_kernel.planner.stages.operators import Attributes, Operator, OperatorKind
from hive_kernel.sql import alterations as alter
from hive_kernel.sql.commands import data, databases, functions, indexes, inspection
from hive_kernel.sql.commands.session import ShowConf
from hive_kernel.sql.commands.tables import CreateTable, CreateTableLike, DropTable
from hive_kernel.sql.commands.views import CreateView
from hive_kernel.sql.tree import Statement
from hive_kernel.storage.metastore.model import Table

# Hive shows a stage for these, with no details.
_UNDESCRIBED = (
    databases.CreateDatabase
    | databases.AlterDatabase
    | databases.DropDatabase
    | databases.Use
    | data.CheckPartitions
    | functions.CreateFunction
    | functions.CreateMacro
    | functions.DropFunction
    | indexes.CreateIndex
    | indexes.SetIndexProperties
    | indexes.DropIndex
)
_UNDESCRIBED_LISTINGS = inspection.ShowProperties | inspection.ShowTableStatus | inspection.DescribeDatabase | ShowConf
_ALTERATION_TYPES: dict[type[alter.Alteration], str] = {
    alter.ChangeColumn: "rename column",
    alter.SetLocation: "alter location",
    alter.SetBuckets: "add cluster sort column",
    alter.NotSorted: "add cluster sort column",
    alter.SetBucketCount: "alter bucket number",
    alter.SetSkew: "add skew column",
    alter.NotStoredAsDirectories: "add skew column",
    alter.SetSkewedLocations: "alter skew location",
    alter.AddConstraint: "add constraint",
}


def jobless_plan(statement: Statement, environment: Environment, context: Context) -> StagePlan:
    stages = _definition(statement, environment, context) or _change(statement, environment, context)
    if listing := _listing(statement, environment, context):
        client = Vertex(VertexKind.CLIENT, [Operator(OperatorKind.LIST_SINK)])
        stages = [listing, Stage(StageKind.FETCH, vertices=[client], attributes={"limit:": "-1"})]
    if not stages:
        raise UnsupportedError("EXPLAIN of this kind of statement is not supported")
    for number, stage in enumerate(stages):
        stage.name, stage.depends_on = f"Stage-{number}", stages[:number][-1:]
    return StagePlan(stages)


def _definition(statement: Statement, environment: Environment, context: Context) -> list[Stage]:
    match statement:
        case CreateTable():
            table = described_table(statement, defined_columns(statement.columns, context), environment, context)
            return [Stage(StageKind.CREATE, attributes=attributes.created(table, statement))]
        case CreateTableLike():
            table = described_table(statement, (), environment, context)
            return [Stage(StageKind.CREATE, attributes=attributes.created_like(table, statement))]
        case CreateView():
            view = defined_view(statement, environment, context)
            return [_step("Create View", attributes.created_view(view, statement))]
        case DropTable(name):
            return [_step("Drop Table", {"table:": str(name)})]
    return [Stage(StageKind.OTHER)] if isinstance(statement, _UNDESCRIBED) else []


def _change(statement: Statement, environment: Environment, context: Context) -> list[Stage]:
    if not isinstance(statement, data.Load | data.Truncate | inspection.Analyze | alter.Alteration):
        return []
    name = statement.target.table if isinstance(statement, alter.Alteration) else statement.table
    table = environment.warehouse.metastore.table(name, context.database)
    statistics = [Stage(StageKind.STATISTICS)] if context.settings.flag("hive.stats.autogather") else []
    match statement:
        case data.Truncate(_, partition):
            facts = {"Partition Spec:": partition, "TableName:": str(name)}
            return [_step("Truncate Table", facts, "Truncate Table or Partition")]
        case data.Load(partition=partition, overwrite=overwrite):
            destination_values(table, partition, len(table.partition_columns), context)
            return [Stage(StageKind.MOVE, attributes=attributes.loaded(table, partition, overwrite)), *statistics]
        case inspection.Analyze(columns=None, scan=None):
            scan = Operator(OperatorKind.TABLE_SCAN, describe=lambda: {"alias:": table.name})
            job_of = tez.job_of if runs_on_tez(context.settings) else mapreduce.job_of
            return [job_of([scan]), Stage(StageKind.STATISTICS)]
        case inspection.Analyze(columns=None, scan="NOSCAN"):
            return [Stage(StageKind.STATISTICS)]
        case alter.Concatenate(target):
            moved = attributes.loaded(table, target.partition or {}, overwrite=True)
            return [Stage(StageKind.OTHER), Stage(StageKind.MOVE, attributes=moved), *statistics]
        case alter.Alteration():
            return [_alteration(statement, table, context)]
    return []


def _alteration(statement: alter.Alteration, table: Table, context: Context) -> Stage:
    kind, old = _ALTERATION_TYPES.get(type(statement)), {"old name:": table.qualified_name}
    facts: Attributes = old
    match statement:
        case alter.AddPartitions(_, partitions):
            locations = ", ".join(location or "null" for _, location in partitions)
            specs = ", ".join(format_spec(spec) for spec, _ in partitions)
            return Stage(
                StageKind.OTHER, label="Add Partition Operator:", attributes={"Location:": locations, "Spec:": specs}
            )
        case alter.DropPartitions():
            return _step("Drop Table", {"table:": table.qualified_name})
        case alter.RenameTable(_, new):
            kind, facts = "rename", {"new name:": f"{new.database or context.database}.{new.name}", **old}
        case alter.AddColumns(_, columns, replaces):
            kind = "replace columns" if replaces else "add columns"
            facts = {"new columns:": attributes.declared(defined_columns(columns, context)), **old}
        case alter.SetProperties(_, properties):
            kind, facts = "add props", {**old, "properties:": properties}
        case alter.UnsetProperties(_, keys):
            kind, facts = "drop props", {**old, "properties:": dict.fromkeys(keys)}
        case alter.SetSerde(_, serde, properties, ()):
            kind = "add serde" if serde else "add serde props"
            facts = {**old, "properties:": properties, "deserializer library:": serde}
        case alter.SetFileFormat(_, clause):
            kind, storage = "add fileformat", resolve_storage(clause, context.settings)
            facts = {"input format:": storage.input_format, **old, "output format:": storage.output_format}
            facts = {**facts, "deserializer library:": storage.serde}
        case alter.DropConstraint(_, name):
            kind, facts = "drop constraint", {"drop constraint name:": name, **old}
    return _step("Alter Table", {"type:": kind, **facts}) if kind else Stage(StageKind.OTHER)


def _listing(statement: Statement, environment: Environment, context: Context) -> Stage | None:
    if isinstance(statement, inspection.Describe | inspection.ShowPartitions | inspection.ShowCreateTable):
        environment.warehouse.metastore.table(statement.table, context.database)  # Refuses one that is not there.
    match statement:
        case inspection.ShowDatabases(pattern):
            return _step("Show Databases", {"pattern:": pattern})
        case inspection.ShowTables(_, database, pattern):
            scope = {"database name:": database or context.database, "pattern:": pattern}
            return _step("Show Table", scope, "Show Tables")
        case inspection.ShowColumns(name):
            return Stage(StageKind.OTHER, label="Show Columns Operator:", attributes={"table name:": str(name)})
        case inspection.ShowPartitions(name, partition):
            return _step("Show Partitions", {"partSpec:": partition, "table:": str(name)})
        case inspection.ShowCreateTable(name):
            return _step("Show Create Table", {"table name:": str(name)})
        case inspection.ShowCreateDatabase(database):
            return _step("Show Create Database", {"database name:": database})
        case inspection.Describe(table=name, partition=partition):
            return _step("Describe Table", {"partition:": partition, "table:": str(name)})
        case indexes.ShowIndexes():
            return _step("Show Index", {}, "Show Indexes")
        case functions.ShowFunctions(pattern):
            return _step("Show Function", {"pattern:": pattern}, "Show Functions")
        case functions.DescribeFunction(function):
            return _step("Show Function", {"name:": function}, "Describe Function")
    return Stage(StageKind.OTHER) if isinstance(statement, _UNDESCRIBED_LISTINGS) else None


def _step(operator: str, facts: Attributes, title: str | None = None) -> Stage:
    return Stage(
        StageKind.OTHER, label=f"{operator} Operator:", attributes={title or operator: attributes.present(facts)}
    )
