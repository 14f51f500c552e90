"""Taking turns, checking that the answers agree, and printing."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from statistics import geometric_mean
from typing import TypeVar

from benchmarks.contenders import Run

Query = TypeVar("Query")
Ratio = tuple[str, str]  # the names of two runners


def interleaved(runners: Mapping[str, Callable[[], Run]], rounds: int, *, checked: bool = True) -> dict[str, Run]:
    """Each runner's median run. They take turns, so that a busy machine slows them all alike."""
    runs: dict[str, list[Run]] = {name: [] for name in runners}
    for _ in range(rounds):
        latest = {name: runner() for name, runner in runners.items()}
        first = next(iter(latest.values()))
        for name, run in latest.items():
            if checked and not run.agrees_with(first):
                raise AssertionError(f"{name} answers {run.rows[:3]}, and the first runner {first.rows[:3]}")
            runs[name].append(run)
    return {name: sorted(each)[len(each) // 2] for name, each in runs.items()}


def race(
    title: str,
    queries: Mapping[str, Query],
    runners: Mapping[str, Callable[[Query], Run]],
    ratios: Sequence[Ratio],
    rounds: int,
) -> None:
    """Prints each query's times and their ratios, and then the mean and the worst."""

    def rows() -> Iterator[list[object]]:
        results = {}
        for label, query in queries.items():
            runs = interleaved({name: partial(run, query) for name, run in runners.items()}, rounds)
            results[label] = {name: run.seconds for name, run in runs.items()}
            yield row(label, results[label])
        yield row("Geometric mean", {name: geometric_mean(each[name] for each in results.values()) for name in runners})
        worst = (max((each[ours] / each[peer], label) for label, each in results.items()) for ours, peer in ratios)
        yield ["Worst", *[""] * len(runners), *(f"{ratio:.2f} ({label})" for ratio, label in worst)]
        # Spark's memory is its Java process's, which is not counted.
        peaks = ("" if name == "Spark" else megabytes(run) for name, run in runs.items())
        yield ["Peak memory", *peaks, *[""] * len(ratios)]

    def row(label: str, seconds: Mapping[str, float]) -> list[object]:
        return [label, *map(milliseconds, seconds.values()), *(seconds[ours] / seconds[peer] for ours, peer in ratios)]

    print_table(title, ["Query", *runners, *(" / ".join(pair) for pair in ratios)], rows())


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """In Markdown, each row as soon as it is measured."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{' --- |' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(f'{cell:.2f}' if isinstance(cell, float) else str(cell) for cell in row)} |", flush=True)


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:,.{1 if seconds < 0.1 else 0}f} ms"


def megabytes(run: Run) -> str:
    return f"{run.peak_bytes / 1e6:,.0f} MB"
