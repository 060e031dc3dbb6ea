"""`judge`, when grading: the solution's own measures, run on a submission's results."""

from collections.abc import Callable, Sequence
from typing import Any

from autograder.checks.failure import Failure
from autograder.grading.borrowing import admit
from autograder.sandbox.protocol import KEEP_NOTHING
from autograder.sandbox.wire import Ref
from autograder.trials.session import Session, T


class Judge:
    def __init__(self, reference: Session) -> None:
        self._reference = reference

    def call(self, target: Ref, args: Sequence[Any], keep: int) -> Any:
        data = admit(args, {})
        try:
            return self._reference.call(target, data, KEEP_NOTHING)
        except Failure as failure:
            # The check let these results through, so the fault is ours.
            raise RuntimeError(f"The judge failed. {failure.problem}") from None

    def remember(self, compute: Callable[[], T]) -> T:
        return compute()
