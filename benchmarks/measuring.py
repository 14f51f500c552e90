"""Taking turns, checking that the answers agree, and printing."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence

from benchmarks.contenders import Run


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


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """In Markdown, each row as soon as it is measured."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{' --- |' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(f'{cell:.2f}' if isinstance(cell, float) else str(cell) for cell in row)} |", flush=True)


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:,.{1 if seconds < 0.1 else 0}f} ms"


def megabytes(run: Run) -> str:
    return f"{run.peak_bytes / 1e6:,.0f} MB"
