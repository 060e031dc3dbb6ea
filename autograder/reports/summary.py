"""The instructor's terminal: a progress bar, then a summary of the class."""

import statistics
from collections import Counter
from collections.abc import Iterable
from typing import TypeVar

from rich.console import Console
from rich.progress import track

from autograder.grading.result import Outcome, Result
from autograder.reports.gradebook import Row
from autograder.reports.text import printable

T = TypeVar("T")
MAX_LISTED = 12

# No markup, so that a student called "[red]" stays text.
console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)


def progress(items: Iterable[T], total: int, title: str) -> Iterable[T]:
    return track(
        items, title, total, console=console, transient=True, disable=not console.is_terminal
    )


class ClassSummary:
    """Keeps a row for each student, and counts; never the results themselves."""

    def __init__(self, assignment: str) -> None:
        self.assignment = assignment
        self.rows: list[Row] = []
        self._failed: Counter[str] = Counter()
        self._mistakes: Counter[str] = Counter()
        self._errors: dict[str, str] = {}

    def add(self, student: str, result: Result) -> None:
        self.rows.append(Row.of(student, result))
        self._failed.update(c.id for c in result.checks if c.outcome is Outcome.FAIL)
        named = {c.mistake: dict(c.details)["Mistake"] for c in result.checks if c.mistake}
        self._mistakes.update(f"{id}: {sentence}" for id, sentence in named.items())
        self._errors |= {check.id: check.error for check in result.checks if check.error}

    def print(self) -> None:
        rows = sorted(self.rows)
        scores = [float(row.score) for row in rows if row.score]
        console.print(f"\n{self.assignment}: {len(scores)} of {len(rows)} graded", style="bold")
        if scores:
            console.print(
                f"  mean {statistics.mean(scores):.1f}, median {statistics.median(scores):g}, "
                f"from {min(scores):g} to {max(scores):g}, out of {rows[0].max_score}"
            )
        notable = [row for row in rows if len(rows) <= MAX_LISTED or row.status != "graded"]
        notable.sort(key=lambda row: bool(row.score))
        lines = [
            f"{row.score or '-':>5}  {row.student}" + f"  ({row.status})" * (row.status != "graded")
            for row in notable
        ]
        _print_list("Scores" if len(rows) <= MAX_LISTED else "To look at", lines)
        if len(rows) > MAX_LISTED:
            _print_list("Most failed", _commonest(self._failed))
        _print_list("Commonest mistakes", _commonest(self._mistakes))
        for id, error in self._errors.items():
            console.print(f"  The grader failed in {id}, so those scores are blank:", style="red")
            console.print(printable(error))


def _commonest(counts: Counter[str]) -> list[str]:
    ranked = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    return [f"{count:>5}  {name}" for name, count in ranked[:5]]


def _print_list(title: str, lines: list[str]) -> None:
    if lines:
        console.print(f"  {title}:")
    for line in lines[:MAX_LISTED]:
        console.print(f"  {printable(line)}")
    if len(lines) > MAX_LISTED:
        console.print(f"         and {len(lines) - MAX_LISTED} more in grades.csv")
