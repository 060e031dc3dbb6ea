"""One hand-in, before any of its files is read."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from autograder.intake.people import Person


@dataclass(frozen=True)
class Submission:
    """`people` has each author under the name of their row and folder. No `sources`: absent."""

    people: dict[str, Person]
    sources: list[tuple[Path, str]]
    time: datetime | None = None
    # What the LMS says, where it gives no time; and a due date of the student's own.
    marked_late: bool | None = None
    due: datetime | None = None
    notes: list[str] = field(default_factory=list)
    # Why staff must decide before it gets a score.
    held: str = ""
    # For staff only.
    attention: list[str] = field(default_factory=list)

    @property
    def student(self) -> str:
        return next(iter(self.people))


def with_unique_names(submissions: list[Submission]) -> list[Submission]:
    """Some file systems ignore case, so names must differ in more than that."""
    taken: set[str] = set()

    def unique(name: str) -> str:
        candidate, number = name, 1
        while candidate.casefold() in taken:
            candidate = f"{name} ({(number := number + 1)})"
        taken.add(candidate.casefold())
        return candidate

    return [
        replace(each, people={unique(name): person for name, person in each.people.items()})
        for each in submissions
    ]
