"""Grades a class."""

from collections.abc import Iterator

from autograder.files import ENGINE, digest, read_tree
from autograder.grading.pool import Job, Pool
from autograder.grading.records import Record, Records
from autograder.grading.result import Result
from autograder.grading.submission import Grader
from autograder.intake.choose import HandedIn, read_submission
from autograder.intake.classlist import Submission
from autograder.key.store import grading_keys

Pending = tuple[str, str, HandedIn]


def grade_class(
    job: Job, submissions: list[Submission], records: Records, jobs: int
) -> Iterator[Record]:
    """Each student's record, saved as soon as it is finished."""
    keys = [key.digest for key in grading_keys(job.assignment, job.seed) if key]
    rules = digest(keys, job.assignment.settings, job.device, job.confined, read_tree(ENGINE))

    def read(submission: Submission) -> Pending:
        handed_in = read_submission(job.assignment, submission.sources)
        inputs = digest(rules, handed_in.files, handed_in.notes, handed_in.problem)
        return submission.student, inputs, handed_in

    missing = []
    for submission in submissions:
        record = records.load(submission.student)
        if record and record.result.complete and record.inputs == read(submission)[1]:
            yield record
        else:
            missing.append(submission)
    with Pool(job, max(1, min(jobs, len(missing)))) as pool:
        for (student, inputs, _), result in pool.map(_grade, map(read, missing)):
            records.save(record := Record(student, inputs, result))
            yield record


def _grade(grader: Grader, pending: Pending) -> Result:
    return grader.grade(pending[2])
