"""A check's calls, recorded so that a worker can make them all without waiting for the grader.

The solution passes the check, so code that gives the solution's results passes too. A script
never fails anyone: where any result differs, the check is run call by call.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import msgspec
import numpy as np

from autograder.checks.code import Remote
from autograder.checks.definition import Check
from autograder.checks.failure import Failure
from autograder.sandbox import protocol, transcript, wire
from autograder.sandbox.channel import WireError
from autograder.trials.session import Session

# With fewer cases or more data, the time goes on the work itself and not on the pipe.
MIN_CASES, MAX_BYTES = 12, 1 << 20
# Code that differs mostly does so at once, so these cases have a script of their own.
FIRST_CASES = 4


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


class ScriptWriter(Session):
    """Notes the `requests` of the present case. They are None if it needs a conversation."""

    requests: list[bytes] | None = None

    def begin(self, check: Check) -> None:
        self.requests = None
        super().begin(check)
        self.requests = []
        self._answers: list[bytes] = []

    def call(self, target: wire.Ref, args: Sequence[Any], keep: int) -> Any:
        try:
            result = super().call(target, args, keep)
        except Failure:
            self.requests = None
            raise
        if self.requests is not None:
            try:
                request = wire.encode([protocol.CALL, target, list(args), keep], _handle)
            except WireError:
                request = b""
            # A script that passed an answer on to a later call would give that answer away.
            if not request or any(answer in request for answer in self._answers):
                self.requests = None
                return result
            self.requests.append(request)
            sent = b"".join(self.requests)
            self._answers += [answer for answer in _telling_arrays(result) if answer not in sent]
        return result

    def record(
        self, check: Check, requests: list[list[bytes] | None], public: bool
    ) -> list[Script]:
        """The scripts that between them cover every case, or none."""
        if None in requests or len(requests) < MIN_CASES:
            return []
        parts = [requests[:FIRST_CASES], requests[FIRST_CASES:]] if public else [requests]
        calls = [msgspec.msgpack.encode(part) for part in parts]
        self.begin(check)
        scripts = [
            Script(each, *got) for each, got in zip(calls, self.perform(calls), strict=False)
        ]
        size = len(msgspec.msgpack.encode(scripts))
        return scripts if len(scripts) == len(calls) and size <= MAX_BYTES else []


def _handle(value: Any) -> wire.Ref:
    if not isinstance(value, Remote):
        raise WireError("a call back cannot be scripted")
    return value._ref


def _telling_arrays(value: Any) -> Iterator[bytes]:
    """The bytes of the arrays that are too varied to turn up elsewhere by chance."""
    if isinstance(value, np.ndarray) and len(set(value.flat[:16])) > 2:
        yield value.tobytes()
    elif isinstance(value, tuple | list | dict):
        for entry in value.values() if isinstance(value, dict) else value:
            yield from _telling_arrays(entry)
