"""grades.csv."""

import csv
import io
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from autograder.files import write_whole
from autograder.grading.result import Outcome, Result
from autograder.reports.text import printable

# The causes that tell a lost point from an honestly wrong answer.
_STATUSES = {
    "timeout": "timed out",
    "deadline": "timed out",
    "crash": "crashed",
    "memory": "out of memory",
    "disk": "filled the disk",
    "import": "forbidden import",
    "missing": "file missing",
    "unimportable": "cannot be imported",
    "unreadable": "nothing to grade",
    "review": "needs review",
}


class Row(NamedTuple):
    student: str
    assignment: str
    score: str
    max_score: str
    status: str
    notes: str

    @classmethod
    def of(cls, student: str, result: Result) -> "Row":
        faults = defaultdict(list)
        for check in result.checks:
            status = _STATUSES.get(check.cause, "grader error" * (check.outcome is Outcome.ERROR))
            if status:
                faults["needs review" if result.held else status].append(check.id)
        notes = [
            f"{status.capitalize()}: {', '.join(ids)}."
            for status, ids in faults.items()
            if len(ids) < len(result.checks)
        ]
        return cls(
            student,
            result.assignment,
            f"{result.score:g}" if result.complete else "",
            f"{result.max_score:g}",
            "; ".join(faults) or "graded",
            " ".join(result.notes + notes),
        )


def as_text(cell: str) -> str:
    """A spreadsheet would run a cell that begins like a formula."""
    cell = printable(cell).replace("\n", " ")
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def write_gradebook(out: Path, assignment: str, rows: list[Row]) -> None:
    """Replace one assignment's rows, and keep those of the others that were graded into `out`."""
    table = io.StringIO()
    csv.writer(table).writerows(map(as_text, row) for row in sorted(rows))
    parts = out / ".records"
    parts.mkdir(parents=True, exist_ok=True)
    with FileLock(parts / "gradebook.lock"):
        write_whole(parts / f"{assignment}.csv", table.getvalue())
        header = ",".join(Row._fields).encode() + b"\r\n"
        sections = [path.read_bytes() for path in sorted(parts.glob("*.csv"))]
        write_whole(out / "grades.csv", b"".join([header, *sections]))
