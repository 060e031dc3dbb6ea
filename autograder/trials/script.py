"""A check's calls, recorded so that a worker can make them all without waiting for the grader.

The solution passes the check, so code that gives the solution's results passes too. A script
never fails anyone: where any result differs, the check is run call by call.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import msgspec
import numpy as np

from autograder.checks.code import Remote
from autograder.checks.definition import Check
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
        self._results: list[Any] = []

    def call(self, target: wire.Ref, args: Sequence[Any], keep: int) -> Any:
        requests, self.requests = self.requests, None
        result = super().call(target, args, keep)
        if requests is not None:
            with suppress(WireError):
                request = wire.encode([protocol.CALL, target, list(args), keep], _handle)
                if not self._gives_answer_away(args, request, b"".join(requests)):
                    self.requests = [*requests, request]
                    self._results += _leaves(result)
        return result

    def _gives_answer_away(self, args: Sequence[Any], request: bytes, sent: bytes) -> bool:
        """Whether the call passes on an earlier result, or a copy of one."""
        if {*map(id, _leaves(args))} & {*map(id, self._results)}:
            return True
        # Only a varied array is unlikely to turn up by chance.
        arrays = (each for each in self._results if isinstance(each, np.ndarray))
        copies = (each.tobytes() for each in arrays if len(set(each.flat[:16])) > 2)
        return any(copy in request and copy not in sent for copy in copies)

    def record(
        self, check: Check, requests: list[list[bytes] | None], public: bool
    ) -> list[Script]:
        """The scripts that between them cover every case, or none."""
        if None in requests or len(requests) < MIN_CASES:
            return []
        parts = [requests[:FIRST_CASES], requests[FIRST_CASES:]] if public else [requests]
        calls = [msgspec.msgpack.encode(part) for part in parts]
        if sum(map(len, calls)) > MAX_BYTES:
            return []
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


def _leaves(value: Any) -> Iterator[Any]:
    """The data in a value, less what Python shares between unrelated values, such as small ints."""
    if isinstance(value, tuple | list | dict):
        for entry in value.values() if isinstance(value, dict) else value:
            yield from _leaves(entry)
    elif isinstance(value, np.ndarray | np.number | float | str):
        yield value
