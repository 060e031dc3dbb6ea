import sys
import time
from pathlib import Path

import click

from autograder.commands import options
from autograder.course.assignment import Assignment
from autograder.files import write_whole
from autograder.grading.pool import Job
from autograder.grading.result import Outcome, Result
from autograder.grading.submission import OUR_FAULT, check_result
from autograder.intake.choose import read_submission
from autograder.reports.gradescope import results_json

# Gradescope kills a run at its time-out and shows nothing, so we stop at this share of it.
SHARE_OF_TIMEOUT = 0.85


@click.command()
@click.argument("root", type=options.EXISTING)
@options.unconfined
def gradescope(root: Path, unconfined: bool) -> None:
    """Grade ROOT/submission into ROOT/results/results.json. `run_autograder` calls this."""
    assignment = Assignment.from_bundle(root / "source")
    deadline = time.monotonic() + 60 * assignment.settings.gradescope_minutes * SHARE_OF_TIMEOUT
    handed_in = read_submission(assignment, [(root / "submission", "")])

    def publish(result: Result) -> None:
        write_whole(root / "results" / "results.json", results_json(result))

    with Job(assignment, confined=not unconfined, secrets=(root / "results",)).grader() as grader:
        if handed_in.problem:
            return publish(grader.ungraded(handed_in))
        # If this process is killed, the file holds the credit so far and owns up to the rest.
        checks = [
            check_result(grader.suite, check, Outcome.ERROR, [("Problem", OUR_FAULT)])
            for check in grader.suite.checks.values()
        ]
        for index, result in enumerate(grader.results(handed_in.files, deadline=deadline)):
            checks[index] = result
            publish(Result(assignment.name, checks, handed_in.notes))
            print(result.error, end="", file=sys.stderr)
