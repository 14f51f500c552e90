"""`%explore NAME TABLES --option value`, whose names and options are those of `hive_kernel.explore`."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Iterator
from typing import Any, get_args, get_type_hints

from IPython.core.error import UsageError
from IPython.core.magic import Magics, line_cell_magic, magics_class, no_var_expand

from hive_kernel import Session, explore
from hive_kernel.commands.environment import Environment
from hive_kernel.core.errors import did_you_mean
from hive_kernel.session.completion import Candidate, Completions, complete
from hive_kernel.sql.tokens import QUOTED
from hive_magics.course import naming_prerequisites
from hive_magics.magic import HiveMagics

EXPLORERS: dict[str, Callable[..., explore.Explorer]] = {
    each.__name__: each
    for each in (
        explore.warehouse,
        explore.partitions,
        explore.buckets,
        explore.joins,
        explore.shuffle,
        explore.windows,
        explore.transactions,
        explore.columnar,
    )
}

_NAMES = [*EXPLORERS, "plan"]
_PLAN = re.compile(r"\s*plan[ \t]*\s", re.IGNORECASE)
# An option, or else something in quotes, which may look like one.
_OPTION = re.compile(rf"(?<!\S)--([a-z]*)(?![^\s=])=?|{QUOTED.pattern}", re.DOTALL)


@magics_class
class ExploreMagics(Magics):
    def __init__(self, hive: HiveMagics) -> None:
        super().__init__(hive.shell)
        self._hive = hive

    @no_var_expand
    @line_cell_magic
    def explore(self, line: str, cell: str = "") -> None:
        """Open an explorer: a picture of what Hive does with a table, and controls to try things with.

        ::

            %explore warehouse [TABLE]      tables, directories, and a file's bytes beside its rows
                --file PATH  --row N
            %explore partitions [TABLE]     the directories that a WHERE reads
                --where CONDITION
            %explore buckets [TABLE]        each key's hash and file, and what TABLESAMPLE reads
                --key COLUMNS  --count N  --hash hive2|hive3  --sample X OUT OF Y  --drawn N
            %explore joins [LEFT, RIGHT]    which rows match, and which rows each strategy moves
                --kind inner|left|right|full|semi|anti  --on CONDITION
                --condition CONDITION  --clause on|where
                --strategy shuffle|map|bucket|merge  --step 1|2|3  --reducers N
            %explore shuffle [TABLE]        the BY clauses side by side; with --salt, reducers' loads
                --key EXPRESSION  --sort EXPRESSION [DESC]  --reducers N  --salt N
            %explore windows [TABLE]        a row's peers, and its frame and value under ROWS and RANGE
                --function CALL  --partition KEYS  --order KEYS  --between START AND END  --row N
            %explore transactions [TABLE]   deltas along the writes, the rows that deletes hide, and compaction
                --write ID  --compaction minor|major  --partition NAME  --columns NAMES
            %explore columnar [TABLE]       the stripes and columns of ORC or Parquet that a query reads
                --select EXPRESSIONS  --where CONDITION  --file PATH
                --sort COLUMN  --format orc|parquet  --stripes N
            %%explore plan                  the plan that is pasted below, from any Hive's EXPLAIN

        Options set where the controls start. A value runs up to the next option, and needs no quotes::

            %explore partitions samples.page_views --where dt = '2024-03-01' AND country = 'CN'

        With `%%explore`, they may go on over the cell's lines. With no table, it opens on the samples.
        Nothing in an explorer changes the session or the warehouse.
        """

        text = f"{line}\n{cell}"
        if opening := _PLAN.match(text):
            explore.plan(text[opening.end() :]).show()
        else:
            with naming_prerequisites(self._hive.session):
                explorer_for(text, self._hive.session).show()


def explorer_for(text: str, session: Session) -> explore.Explorer:
    name, tables, options = _split(text)
    if (opener := EXPLORERS.get(name or "warehouse")) is None:
        hint = did_you_mean(name, _NAMES) or f"There are {', '.join(_NAMES)}."
        raise UsageError(f"There is no explorer {name}. {hint}")
    wanted, known = _parameters(opener)
    names = [table.strip() for table in tables.split(",")] if tables.strip() else []
    if len(names) not in (0, wanted):
        raise UsageError(f"%explore {name} takes {'one table' if wanted == 1 else 'two tables, with a comma between'}.")
    given = {}
    for option, value in options:
        if option not in known:
            flags = [f"--{each}" for each in known]
            hint = did_you_mean(f"--{option}", flags) or f"It has {', '.join(flags)}."
            raise UsageError(f"%explore {name} has no option --{option}. {hint}")
        given[option] = _value(option, value.strip(), known[option])
    return opener(session, *names, **given)


def complete_explorer(before: str, environment: Environment) -> Completions:
    """Explorers, tables, options and their choices; and in an option's HiveQL, columns and functions."""
    cursor = len(before)
    name, tables, options = _split(before)
    word = re.split(r"\s", before)[-1]
    known = _parameters(EXPLORERS[name])[1] if name in EXPLORERS else {}
    if before.lstrip() == word:
        offered = _NAMES
    elif word.startswith("-") and not word.strip("-")[:1].isdigit():
        offered = [f"--{option}" for option in known]
    elif not (offered := list(_choices(known.get(options[-1][0]))) if options else []):
        query = f"SELECT 1 FROM {tables} WHERE {options[-1][1]}" if options else f"FROM {tables.rpartition(',')[2]}"
        start, candidates = complete(query, len(query), environment)
        return Completions(cursor - (len(query) - start), candidates)
    return Completions(cursor - len(word), [Candidate(each, "keyword") for each in offered if each.startswith(word)])


def _split(text: str) -> tuple[str, str, list[tuple[str, str]]]:
    """The explorer's name, its tables, and its options, each of whose values runs up to the next."""
    matches = [match for match in _OPTION.finditer(text) if match[1]]
    ends = [*(found.start() for found in matches), len(text)]
    head = re.match(r"\s*(\S*)(.*)", text[: ends[0]], re.DOTALL)
    assert head is not None
    return (
        head[1].lower(),
        head[2],
        [(found[1], text[found.end() : end]) for found, end in zip(matches, ends[1:], strict=True)],
    )


def _parameters(opener: Callable[..., Any]) -> tuple[int, dict[str, Any]]:
    """How many tables it takes, and each option's type."""
    hints, (_, *parameters) = get_type_hints(opener), inspect.signature(opener).parameters.values()
    options = {each.name: hints[each.name] for each in parameters if each.kind is each.KEYWORD_ONLY}
    return len(parameters) - len(options), options


def _choices(type_: Any) -> Iterator[str]:
    for part in get_args(type_):
        yield from [part] if isinstance(part, str) else _choices(part)


def _value(option: str, text: str, type_: Any) -> str | int:
    if int not in (type_, *get_args(type_)):
        return text.lower() if any(_choices(type_)) else text
    if not (text.isdecimal() and len(text) < 14):
        raise UsageError(f"--{option} takes a whole number, and not {text or 'nothing'}.")
    return int(text)
