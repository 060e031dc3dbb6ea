"""A check's calls, recorded so that a worker can make them all without waiting for the grader.

The solution passes the check, so code that gives the solution's results passes too. A script
never fails anyone: where any result differs, the check is run call by call.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import msgspec
import numpy as np

from autograder.sandbox import transcript
from autograder.trials.session import Session


class Script(msgspec.Struct, dict=True):
    """The calls, and the transcript of the solution's results."""

    calls: bytes
    outline: bytes
    floats: bytes

    @cached_property
    def _margins(self) -> Any:
        return transcript.margins(self.outline, self.floats)

    def is_matched_by(self, results: Any) -> bool:
        match results:
            case (bytes(outline), bytes(floats)) if len(floats) == len(self.floats):
                return outline == self.outline and (floats == self.floats or self._is_near(floats))
        return False

    def _is_near(self, floats: bytes) -> bool:
        with np.errstate(all="ignore"):
            errors = np.abs(np.frombuffer(floats) - np.frombuffer(self.floats))
            return bool((errors <= self._margins).all())


def follows(session: Session, scripts: Sequence[Script]) -> bool:
    """Whether the session's code gives the solution's results. It must have begun the check."""
    answers = session.perform(script.calls for script in scripts)
    return all(script.is_matched_by(next(answers, None)) for script in scripts)
