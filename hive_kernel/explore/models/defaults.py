"""Where an explorer starts when it is given only a table."""

from __future__ import annotations

from hive_kernel.compute.columns.groups import Groups
from hive_kernel.core.errors import HiveError
from hive_kernel.explore.models.trials import Source, Trial
from hive_kernel.sql.quoting import backticked_if_needed

_ROWS_LOOKED_AT = 200
_COLUMNS_LOOKED_AT = 20


def bucket_key(trial: Trial, source: Source) -> str:
    return ", ".join(map(backticked_if_needed, _bucket_columns(trial, source) or _plain(trial, source)[:1]))


def repeating_key(trial: Trial, source: Source) -> str:
    """The column with the fewest values, but more than one, since rows that share a key show a shuffle."""
    names = [backticked_if_needed(name) for name in _plain(trial, source)[:_COLUMNS_LOOKED_AT]]
    columns = trial.query(f"SELECT {', '.join(names)} FROM {source} LIMIT {_ROWS_LOOKED_AT}").columns
    counts = [Groups.by([column]).count for column in columns]
    return min(zip(names, counts, strict=True), key=lambda pair: (pair[1] < 2, pair[1]))[0]


def sort_key(trial: Trial, source: Source, key: str) -> str:
    """A number that is not an id, if there is one."""
    types = trial.columns_of(source)
    best = min(_plain(trial, source), key=lambda name: (name == key, not types[name].is_numeric, _is_id(name)))
    return backticked_if_needed(best)


def join_condition(trial: Trial, left: Source, right: Source) -> str:
    others = trial.columns_of(right)
    if not (shared := [name for name in _plain(trial, left) if name in others and others[name].is_primitive]):
        raise HiveError(
            f"{left.name} and {right.name} have no column of the same name to join on",
            hint=f"Say how they match: --on {left.alias}.x = {right.alias}.y",
        )
    bucketed = _bucket_columns(trial, left)
    name = backticked_if_needed(min(shared, key=lambda name: (name not in bucketed, not _is_id(name))))
    return f"{left.alias}.{name} = {right.alias}.{name}"


def _plain(trial: Trial, source: Source) -> list[str]:
    """The columns that are not nested, if there are any."""
    types = trial.columns_of(source)
    return [name for name, type_ in types.items() if type_.is_primitive] or list(types)


def _bucket_columns(trial: Trial, source: Source) -> tuple[str, ...]:
    table = trial.stored_table(source)
    return table.bucketing.columns if table and table.bucketing else ()


def _is_id(name: str) -> bool:
    return name == "id" or name.endswith("_id")
