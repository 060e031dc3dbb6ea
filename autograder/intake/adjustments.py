"""adjustments.csv: the staff's overrides, extensions and points for written answers."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from difflib import get_close_matches
from pathlib import Path

from autograder.errors import UserError
from autograder.intake.people import Directory, Person
from autograder.intake.sheets import read_sheet, simple
from autograder.intake.submission import Submission

_HEADINGS = {
    "student": "student studentid sid id email login name",
    "assignment": "assignment",
    "override": "override score",
    "points": "points extrapoints written",
    "extension": "extension due duedate",
    "submitted": "submitted",
    "reason": "reason note comment",
}
_LIKE = ",".join(_HEADINGS)


@dataclass(frozen=True)
class Adjustment:
    place: str
    student: str
    assignment: str
    reason: str
    override: float | None
    points: float | None
    extension: datetime | None
    submitted: datetime | None


def read_adjustments(
    path: Path, assignments: Collection[str], default: str = ""
) -> list[Adjustment]:
    """`default` is the assignment of rows that name none. We never write to this file."""
    sheet = read_sheet(path, _HEADINGS, _LIKE)
    # Staff may keep columns of their own, but a misspelt one of ours would lose its values.
    lacking = [
        name for f in _HEADINGS.keys() - sheet.columns.keys() for name in _HEADINGS[f].split()
    ]
    unknown = [h for h in sheet.header if get_close_matches(simple(h), lacking, cutoff=0.7)]
    if unknown or not {"student", "reason"} <= sheet.columns.keys():
        problem = f"has the unknown column {unknown[0]!r}" if unknown else "lacks student or reason"
        raise UserError(f"{path} {problem}. Its header should be like: {_LIKE}")
    names = {simple(name): name for name in assignments}
    adjustments = []
    for line in sheet.lines:
        values = line.number("override"), line.number("points")
        times = line.moment("extension"), line.moment("submitted")
        if not (assignment := names.get(simple(line["assignment"] or default))):
            raise line.error(f"the assignment must be one of {', '.join(assignments)}.")
        if not line["student"] or not line["reason"] or {*values, *times} == {None}:
            raise line.error("each row needs a student, a reason and something to adjust.")
        adjustment = Adjustment(
            line.place, line["student"], assignment, line["reason"], *values, *times
        )
        adjustments.append(adjustment)
    return adjustments


def assign_adjustments(
    adjustments: list[Adjustment], submissions: list[Submission]
) -> tuple[dict[str, list[Adjustment]], list[str]]:
    """Each student's adjustments, and a message for each one that fits no single student."""
    directory: Directory[str] = Directory()
    by_student: dict[str, list[Adjustment]] = {}
    for submission in submissions:
        for student, person in submission.people.items():
            directory.add(person, student)
            by_student[student] = []
    problems = []
    for each in adjustments:
        exact = each.student in by_student
        found = [each.student] if exact else directory.find(Person(handle=each.student))
        if len(found) == 1:
            by_student[found[0]].append(each)
        else:
            who = f"could be {' or '.join(found)}" if found else "is not in this class"
            problems.append(f"{each.place} was not applied: {each.student} {who}.")
    return by_student, problems
