"""Running one script as each Hive, to show where their answers part and which difference is the cause."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from hive_kernel.commands.environment import Environment
from hive_kernel.commands.result import Result
from hive_kernel.commands.scripts import run_source
from hive_kernel.core.context import Context
from hive_kernel.core.errors import HiveError, UnsupportedError
from hive_kernel.core.settings import Settings
from hive_kernel.core.settings.catalog import VERSION
from hive_kernel.core.versions import Difference, Version
from hive_kernel.sql.script import SourceText, split_script

# Any other statement may write, and so is run in a transaction that is rolled back.
_READ_ONLY_OPENINGS = ("SELECT", "SET", "RESET", "USE", "SHOW", "DESC", "DESCRIBE", "EXPLAIN", "VALUES")

Rule = Difference | str  # a declared difference, or the name of a setting whose default differs


@dataclass
class Answer:
    """What one statement gave under one Hive."""

    outcome: Result | HiveError

    @cached_property
    def lines(self) -> Sequence[str]:
        return self.outcome.to_text().splitlines() if isinstance(self.outcome, Result) else ()

    def departure_from(self, other: Answer) -> str | None:
        """The first respect in which the two differ."""
        first, second = self.outcome, other.outcome
        if isinstance(first, HiveError) and isinstance(second, HiveError):
            return None if (first.kind, first.code) == (second.kind, second.code) else "errors"
        if isinstance(first, HiveError) or isinstance(second, HiveError):
            return "errors"
        if sorted(self.lines) != sorted(other.lines):
            return "rows"
        if first.schema != second.schema:
            return "column names" if list(first.names) != list(second.names) else "types"
        return None if self.lines == other.lines else "order of rows"


class Change(NamedTuple):
    """How a statement's answer changes from one Hive to the next."""

    earlier: Version
    later: Version
    respect: str
    causes: Sequence[str]  # a sentence for each


class Comparison(NamedTuple):
    statement: str
    answers: dict[Version, Answer]
    changes: Sequence[Change]  # none where all agree


def compare_versions(script: str, environment: Environment) -> list[Comparison]:
    """One for each statement. A Hive goes on after an error, and neither the warehouse nor the session changes."""
    if environment.server:
        raise UnsupportedError("Only the local engine can run as each Hive", hint="Run !close first.")
    runs = _Runs(list(split_script(script)), environment)
    answers = {version: runs.answers(version) for version in Version}
    return [
        Comparison(
            source.text,
            {version: answers[version][at] for version in Version},
            [
                Change(earlier, later, respect, runs.causes(at, earlier, later))
                for earlier, later in pairwise(Version)
                if (respect := answers[earlier][at].departure_from(answers[later][at]))
            ],
        )
        for at, source in enumerate(runs.sources)
    ]


class _TracedSettings(Settings):
    """Notes each rule that is asked for, and can take one rule from another Hive."""

    def __init__(self, settings: Settings, version: Version, asked: dict[Rule, None]) -> None:
        vars(self).update(vars(settings.copy()))
        self._asked = asked
        self.borrowed: dict[Rule, Settings] = {}
        self.set_default_version(version)

    def has(self, difference: Difference) -> bool:
        self._asked[difference] = None
        lender = self.borrowed.get(difference)
        return lender.has(difference) if lender else super().has(difference)

    def get(self, name: str) -> str | None:
        self._asked[name] = None
        lender = self.borrowed.get(name)
        return lender.get(name) if lender and name not in self.changed else super().get(name)

    def set(self, name: str, value: str) -> None:
        if name == VERSION:
            raise UnsupportedError(f"A script that is run as each Hive cannot set {VERSION}")
        super().set(name, value)


class _Runs:
    """The script under each Hive, and under a Hive that has one rule of another."""

    def __init__(self, sources: Sequence[SourceText], environment: Environment) -> None:
        self.sources, self._environment = sources, environment
        self._asked: dict[Rule, None] = {}
        self._answers: dict[tuple[Version, Rule | None, Version | None], list[Answer]] = {}

    def answers(self, version: Version, rule: Rule | None = None, lender: Version | None = None) -> list[Answer]:
        if (key := (version, rule, lender)) not in self._answers:
            settings = self._settings(version)
            if rule and lender:
                settings.borrowed[rule] = self._settings(lender)
            self._answers[key] = self._run(settings)
        return self._answers[key]

    def causes(self, at: int, earlier: Version, later: Version) -> list[str]:
        """The rules with which the later Hive, given the earlier one's, would answer otherwise."""
        answer = self.answers(later)[at]
        if answer.departure_from(self.answers(later, lender=later)[at]):
            return ["It gives another answer each time that it is run."]
        old, new = self._settings(earlier), self._settings(later)
        named = {rule.setting for rule in self._asked if isinstance(rule, Difference)}
        rules = [rule for rule in list(self._asked) if rule not in named and _value(rule, old) != _value(rule, new)]
        return [
            rule.explanation if isinstance(rule, Difference) else _default_changed(rule, old, new)
            for rule in rules
            if answer.departure_from(self.answers(later, rule, earlier)[at])
        ]

    def _settings(self, version: Version) -> _TracedSettings:
        return _TracedSettings(self._environment.settings, version, self._asked)

    def _run(self, settings: Settings) -> list[Answer]:
        session = self._environment
        environment = replace(
            session,
            settings=settings,
            variables=dict(session.variables),
            resources=dict(session.resources),
            idle_settings=set(session.idle_settings),
            route=_refuse_commands,
        )
        environment.functions.temporary.update(session.functions.temporary)
        is_read_only = all(source.text.upper().split()[0] in _READ_ONLY_OPENINGS for source in self.sources)
        answers = []
        with nullcontext() if is_read_only else environment.warehouse.rolled_back():
            for source in self.sources:
                try:
                    answers.append(Answer([Result(), *run_source(source, environment, None)][-1]))
                except HiveError as error:
                    answers.append(Answer(error))
        return answers


def _refuse_commands(statement: str, context: Context) -> None:
    if statement.startswith("!"):
        raise UnsupportedError("A !command is not run as each Hive, since it could not be undone")


def _value(rule: Rule, settings: Settings) -> object:
    return settings.has(rule) if isinstance(rule, Difference) else settings.get(rule)


def _default_changed(name: str, old: Settings, new: Settings) -> str:
    now, before = (f"{settings.get(name) or 'unset'} in {settings.version}" for settings in (new, old))
    return f"By default {name} is {now}, and {before}."
