"""A student's check of their own code: public cases only, and no solution."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from autograder.checks.definition import Check
from autograder.checks.failure import Failure
from autograder.course.assignment import Assignment
from autograder.errors import UserError
from autograder.grading.attempt import Trial
from autograder.grading.submission import Grader, Marking
from autograder.intake.choose import read_submission
from autograder.key.store import public_keys
from autograder.sandbox.worker import ProcessWorker
from autograder.trials.session import Session
from autograder.trials.suite import Suite, spawner_for


@contextmanager
def local_marking(
    assignment: Assignment, folder: Path, device: str = "cpu"
) -> Iterator[tuple[Marking, list[str]]]:
    """The marking of the code in `folder`, and notes on which files were taken."""
    with spawner_for(assignment, device=device) as spawner:
        handed_in = read_submission(assignment, [(folder.resolve(), "")])
        if handed_in.problem:
            raise UserError(" ".join([*handed_in.notes, handed_in.problem]))
        suite = Suite.load(assignment, device)
        grader = Grader(suite, public_keys(assignment), partial(ProcessWorker, spawner))
        with Marking(grader, handed_in.files) as marking:
            yield marking, handed_in.notes


def debug(marking: Marking, check: Check) -> None:
    """Find the first case that fails, in this process, and run it again under pdb."""
    from autograder.sandbox.debugger import DebugWorker

    keys, start = marking.grader.keys, os.getcwd()
    cases = keys.public.checks[check.id].cases
    with tempfile.TemporaryDirectory() as scratch:
        debugger = partial(DebugWorker, scratch=Path(scratch))
        session = Session(marking.suite, keys.public.modules, marking.files, debugger)
        session.begin(check)
        failed_at = Trial(session, check, cases, len(cases), credible=True).run().failed_at
        assert isinstance(session.worker, DebugWorker)
        session.worker.stepping = True
        with suppress(Failure):
            session.run(check, cases[failed_at].case, cases[failed_at].solution(session))
        os.chdir(start)
