import sys
import tempfile
from pathlib import Path

import click

from autograder.commands import options
from autograder.course.assignment import Assignment, Course
from autograder.course.finding import find_course
from autograder.errors import UserError
from autograder.files import write_whole
from autograder.grading.capacity import default_jobs
from autograder.grading.classroom import grade_class
from autograder.grading.pool import Job
from autograder.grading.records import Record, Records
from autograder.intake.classlist import find_submissions
from autograder.intake.tree import is_clutter
from autograder.key.store import prepare_keys
from autograder.reports import text
from autograder.reports.gradebook import write_gradebook
from autograder.reports.gradescope import results_json
from autograder.reports.summary import ClassSummary, console, progress
from autograder.verify.versions import write_example_class


@click.command()
@click.argument("path", type=options.EXISTING, required=False)
@options.assignment
@click.option("--out", type=options.PATH, default="results", show_default=True)
@options.seed
@options.jobs
@options.device
@options.unconfined
def grade(
    path: Path | None,
    name: str | None,
    out: Path,
    seed: int | None,
    jobs: int | None,
    device: str,
    unconfined: bool,
) -> None:
    """Grade PATH, which holds a folder, zip or file for each student.

    With no PATH it grades each submissions/NAME/, or an example class if there are none.
    Exits with 0 when all were graded, whatever the scores.
    """
    course, jobs = find_course(), jobs or default_jobs()
    with tempfile.TemporaryDirectory() as scratch:
        classes = _find_classes(course, path, name)
        if not classes:
            out = out / "example"
            console.print(
                "There is nothing in submissions/, so this grades an example class, made from "
                "the solutions, the stubs and known mistakes."
            )
            for each in course.assignments(name):
                classes.append((each, write_example_class(each, Path(scratch, each.name))))
        with console.status("Preparing answer keys (once for each change to an assignment)"):
            prepare_keys([assignment for assignment, _ in classes], seed, jobs)
        ungraded = 0
        for assignment, folder in classes:
            job = Job(assignment, seed, device, not unconfined, secrets=(folder, out))
            ungraded += _grade(job, folder, out, jobs)
    console.print(f"\nGrades: {out / 'grades.csv'}\nFeedback: {out / 'NAME' / 'STUDENT'}")
    sys.exit(bool(ungraded))


def _find_classes(
    course: Course, path: Path | None, name: str | None
) -> list[tuple[Assignment, Path]]:
    if path:
        if not name and path.name not in course.names():
            raise UserError(f"Say which assignment with -a: one of {', '.join(course.names())}.")
        return [(course.assignment(name or path.name), path)]
    entries = [e for e in sorted(course.root.glob("submissions/*")) if not is_clutter(e.name)]
    for entry in entries:
        if entry.stem not in course.names():
            raise UserError(
                f"{entry} is not named after an assignment. Put each class in submissions/NAME/, "
                f"where NAME is one of {', '.join(course.names())}."
            )
    entries = [entry for entry in entries if entry.is_file() or any(entry.iterdir())]
    classes = [(course.assignment(e.stem), e) for e in entries if name in (None, e.stem)]
    if entries and not classes:
        raise UserError(f"There is nothing in submissions/{course.assignment(name or '').name}/.")
    return classes


def _grade(job: Job, folder: Path, out: Path, jobs: int) -> int:
    """Grade and report one class. Returns how many were left without a score."""
    name = job.assignment.name
    submissions = find_submissions(folder, job.assignment)
    summary = ClassSummary(name)
    records = grade_class(job, submissions, Records(out, name), jobs)
    for record in progress(records, len(submissions), name):
        _write_reports(record, out / name / record.student)
        summary.add(record.student, record.result)
    write_gradebook(out, name, summary.rows)
    summary.print()
    return sum(not row.score for row in summary.rows)


def _write_reports(record: Record, folder: Path) -> None:
    write_whole(folder / "results.json", results_json(record.result))
    write_whole(folder / "feedback.txt", text.feedback(record.result))
