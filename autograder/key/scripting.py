"""Writes a check's scripts, from what it says to the solution while the key is built."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import msgspec
import numpy as np

from autograder.checks.code import Remote
from autograder.checks.definition import Check
from autograder.sandbox import protocol, wire
from autograder.sandbox.channel import WireError
from autograder.sandbox.transcript import TranscriptWriter
from autograder.sandbox.worker import tool
from autograder.trials.script import Script
from autograder.trials.session import Session

# With fewer cases or more data, the time goes on the work itself and not on the pipe.
MIN_CASES, MAX_BYTES = 12, 1 << 20
# Code that differs mostly does so at once, so these cases have a script of their own.
FIRST_CASES = 4


class Scene:
    """One case's part of a script: each request, and then the answers to its calls back."""

    def __init__(self) -> None:
        self.messages: list[bytes] = []
        self.transcript = TranscriptWriter(repr)
        self.usable = True
        self._results: list[Any] = []
        self._numbers = itertools.count()

    def note_request(self, target: wire.Ref, args: Sequence[Any], keep: int) -> None:
        scripted = [self._stand_in(arg) for arg in args]
        sent = b"".join(self.messages)
        self._note([protocol.CALL, target, scripted, keep])
        if self.usable and self._gives_answer_away(scripted, self.messages[-1], sent):
            self.usable = False

    def note_result(self, target: wire.Ref, result: Any) -> None:
        self.transcript.add(result, exactly=target == tool("same"))
        self._results += _leaves(result)

    def noting_answers(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def noting(*args: Any, **kwargs: Any) -> Any:
            answer = function(*args, **kwargs)
            self._note([protocol.RETURN, answer])
            return answer

        return noting

    def _note(self, message: list[Any]) -> None:
        try:
            self.messages.append(wire.encode(message, _handle))
        except WireError:
            self.usable = False

    def _stand_in(self, arg: Any) -> Any:
        """Where an earlier result is passed on, each worker passes on its own."""
        if _is_called_back(arg):
            return wire.Callback(next(self._numbers))
        if back := self.transcript.how_far_back(arg):
            return wire.Ref(-back)
        return arg

    def _gives_answer_away(self, args: Sequence[Any], request: bytes, sent: bytes) -> bool:
        """Whether the call still holds an earlier result, or a copy of one."""
        if {*map(id, _leaves(args))} & {*map(id, self._results)}:
            return True
        # Only a varied array is unlikely to turn up by chance.
        arrays = (each for each in self._results if isinstance(each, np.ndarray))
        copies = (each.tobytes() for each in arrays if len(set(each.flat[:16])) > 2)
        return any(copy in request and copy not in sent for copy in copies)


class ScriptWriter(Session):
    """Notes the `scene` of the present case."""

    scene: Scene | None = None

    def begin(self, check: Check) -> None:
        self.scene = None
        super().begin(check)
        if check.count >= MIN_CASES:
            self.scene = Scene()

    def call(self, target: wire.Ref, args: Sequence[Any], keep: int) -> Any:
        if not ((scene := self.scene) and scene.usable):
            return super().call(target, args, keep)
        scene.note_request(target, args, keep)
        args = [scene.noting_answers(arg) if _is_called_back(arg) else arg for arg in args]
        try:
            result = super().call(target, args, keep)
        except Exception:
            scene.usable = False
            raise
        scene.note_result(target, result)
        return result

    def record(self, check: Check, scenes: list[Scene | None], public: bool) -> list[Script]:
        """The scripts that between them cover every case, or none."""
        usable = [scene for scene in scenes if scene and scene.usable]
        if len(usable) < max(len(scenes), MIN_CASES):
            return []
        parts = [usable[:FIRST_CASES], usable[FIRST_CASES:]] if public else [usable]
        calls = [msgspec.msgpack.encode([scene.messages for scene in part]) for part in parts]
        floats = b"".join(each for scene in usable for each in scene.transcript.floats)
        if sum(map(len, calls)) + len(floats) > MAX_BYTES:
            return []
        self.begin(check)
        scripts = [
            Script(each, *got) for each, got in zip(calls, self.perform(calls), strict=False)
        ]
        # A script stands for the check only if it gave the very results that the check passed.
        faithful = len(scripts) == len(calls) and b"".join(s.floats for s in scripts) == floats
        return scripts if faithful and len(msgspec.msgpack.encode(scripts)) <= MAX_BYTES else []


def _is_called_back(value: Any) -> bool:
    return callable(value) and not isinstance(value, Remote)


def _handle(value: Any) -> wire.Ref:
    if not isinstance(value, Remote):
        raise WireError("it cannot be scripted")
    return value._ref


def _leaves(value: Any) -> Iterator[Any]:
    """The data in a value, less what Python shares between unrelated values, such as small ints."""
    if isinstance(value, tuple | list | dict):
        for entry in value.values() if isinstance(value, dict) else value:
            yield from _leaves(entry)
    elif isinstance(value, np.ndarray | np.number | float | str):
        yield value
