"""Finds each student's submission in a folder."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from autograder.course.assignment import Assignment
from autograder.errors import UserError
from autograder.intake.tree import is_clutter


@dataclass(frozen=True)
class Submission:
    """`student` is unique in the class and safe as a folder name."""

    student: str
    sources: list[tuple[Path, str]]


def find_submissions(folder: Path, assignment: Assignment) -> list[Submission]:
    """One for each folder, zip or file. A folder that holds the files itself is one student."""
    if not folder.is_dir():
        raise UserError(
            f"{folder} is not a folder. Give one with a folder or file for each student."
        )
    entries = sorted(entry for entry in folder.iterdir() if not is_clutter(entry.name))
    if not entries:
        raise UserError(f"{folder} is empty. Put a folder, zip or file in it for each student.")
    holds_files = all((folder / name).is_file() for name in assignment.settings.files)
    if holds_files and not any(entry.is_dir() or entry.suffix == ".zip" for entry in entries):
        return [Submission(folder.resolve().name, [(folder.resolve(), "")])]
    names = [entry.name if entry.is_dir() else entry.stem for entry in entries]
    uses = Counter(name.casefold() for name in names)
    return [
        Submission(name if uses[name.casefold()] == 1 else entry.name, [(entry, "")])
        for name, entry in zip(names, entries, strict=True)
    ]
