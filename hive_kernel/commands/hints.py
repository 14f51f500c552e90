"""Hints that offer a whole statement. Each candidate is parsed and bound, never run, and offered only if it binds."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator
from dataclasses import replace

from hive_kernel.commands.dml.queries import binder_for
from hive_kernel.commands.environment import Environment
from hive_kernel.commands.file_hints import file_hint
from hive_kernel.commands.trash_hints import trash_hint
from hive_kernel.core.datatypes import ArrayType, DataType
from hive_kernel.core.errors import ExecutionError, HiveError, ParseError, Span, closest
from hive_kernel.planner.logical.binding import Mentions, bind_insert, bind_result
from hive_kernel.planner.logical.binding.changes import bind_rewrite
from hive_kernel.planner.logical.binding.mistakes import UnknownColumnError, UnknownFunctionError
from hive_kernel.sql import parse_query, parse_statement
from hive_kernel.sql.commands.queries import Explain, Insert, QueryStatement, RowChange
from hive_kernel.sql.commands.tables import CreateTableAs
from hive_kernel.sql.commands.views import CreateView
from hive_kernel.sql.repairs import Repair, common_repairs, foreign_hint
from hive_kernel.sql.script import split_script

_MAX_STATEMENT_LENGTH = 5000
_MAX_TRIALS = 40


def improve_hint(error: HiveError, text: str, environment: Environment) -> None:
    """Give the error of the statement `text` a better hint, where there is one."""
    is_elsewhere = error.statement is not None or environment.server or isinstance(error, ExecutionError)
    if error.span is None or is_elsewhere or len(text) > _MAX_STATEMENT_LENGTH:
        return
    if isinstance(error, UnknownFunctionError) and error.is_in_another_hive:
        return
    if hint := file_hint(text, error):
        error.hint = hint
        return
    if hint := trash_hint(error, environment):
        error.hint = f"{hint}\n{error.hint}"
        return
    trials = _Trials(environment)
    if repairs := trials.find_repairs(text, error):
        reasons = " ".join(dict.fromkeys(repair.reason for repair in repairs))
        error.hint = f"{reasons} In HiveQL it may be written:\n{textwrap.indent(repairs[-1].text, '  ')}"
    elif isinstance(error, UnknownFunctionError):
        error.hint = error.hint or trials.typo_hint(text, error)
    elif isinstance(error, UnknownColumnError) and error.guesses:
        error.hint = trials.column_hint(text, error)
    elif isinstance(error, ParseError):
        error.hint = foreign_hint(text, error.span) or error.hint


class _Trials:
    def __init__(self, environment: Environment) -> None:
        self._environment = environment
        self._tried: set[str] = set()

    def find_repairs(self, text: str, error: HiveError) -> list[Repair]:
        """A chain of repairs, each applied to the result of the one before, that ends in a statement which binds."""
        self._tried.add(text)
        for repair in self._candidates(text, error):
            if repair.text in self._tried or len(self._tried) > _MAX_TRIALS:
                continue
            if (next_error := self._try_bind(repair.text)) is None:
                return [repair]
            if later := self.find_repairs(repair.text, next_error):
                return [repair, *later]
        return []

    def typo_hint(self, text: str, error: UnknownFunctionError) -> str | None:
        """Suggest the closest function that takes these arguments. Another database's function is not a typo."""
        from hive_kernel.sql.translation import is_foreign_function

        assert error.span is not None
        start, end = error.span
        for name in closest(error.name, self._environment.functions.names()):
            if name.replace("_", "") != error.name.replace("_", "") and is_foreign_function(error.name):
                continue
            call = name + text[text.index("(", start) : end]
            failure = self._try_bind(text[:start] + call + text[end:])
            if failure is None or failure.span != (start, start + len(call)):
                return f"Did you mean {name}?"
        return None

    def column_hint(self, text: str, error: UnknownColumnError) -> str | None:
        """The closest column that may stand there: not one that GROUP BY or DISTINCT has taken away."""
        assert error.span is not None
        start, end = error.span
        for name, reference in error.guesses.items():
            failure = self._try_bind(text[:start] + reference + text[end:])
            if failure is None or (failure.span.start != start if failure.span else failure.code != error.code):
                return f"Did you mean {name}?"
        return None

    def _candidates(self, text: str, error: HiveError) -> Iterator[Repair]:
        if error.span is None or error.statement is not None:
            return
        yield from common_repairs(text, error.span)
        if "(" in text or isinstance(error, ParseError):
            from hive_kernel.sql.translation import translations

            functions = self._environment.functions
            yield from translations(text, error.span, lambda name: functions.find(name) is not None, self._item_type)

    def _item_type(self, text: str, array: Span) -> DataType | None:
        mentions = Mentions()
        self._try_bind(text, mentions)
        return type_.element if isinstance(type_ := mentions.call_types.get(array), ArrayType) else None

    def _try_bind(self, text: str, mentions: Mentions | None = None) -> HiveError | None:
        """The error from binding a statement, if any. A statement without a query is only parsed."""
        environment = self._environment
        binder = replace(binder_for(environment, environment.new_context()), mentions=mentions)
        try:
            sources = list(split_script(text))
            if len(sources) != 1:
                return HiveError("not one statement")
            statement = parse_statement(text if sources[0].is_sql else sources[0].text, environment.settings)
            statement = statement.statement if isinstance(statement, Explain) else statement
            with environment.warehouse.reading():
                match statement:
                    case QueryStatement() | CreateTableAs():
                        bind_result(statement.query, binder)
                    case CreateView():  # Padded, so that spans point into the whole statement.
                        bind_result(parse_query(" " * statement.query.start + statement.query.text), binder)
                    case Insert():
                        bind_insert(statement, binder)
                    case RowChange():
                        bind_rewrite(statement, binder)
        except HiveError as error:
            return error
        return None
