"""Writes a check's scripts, from what it says to the solution while the key is built."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import msgspec
import numpy as np

from autograder.checks.code import Remote
from autograder.checks.definition import Check
from autograder.key.model import Recorded
from autograder.sandbox import protocol, wire
from autograder.sandbox.channel import WireError
from autograder.sandbox.transcript import TranscriptWriter
from autograder.sandbox.worker import tool
from autograder.trials.script import Script
from autograder.trials.session import Session

# With fewer cases or more data, the time goes on the work itself and not on the pipe.
MIN_CASES, MAX_BYTES, MAX_SCENE_BYTES = 12, 1 << 20, 1 << 18
# Code that differs mostly does so at once, so these cases have a script of their own.
FIRST_CASES = 4


class Scene:
    """One case's part of a script: each request, and then the answers to its calls back."""

    def __init__(self, numbers: Iterator[int]) -> None:
        self.messages: list[bytes] = []
        self.transcript = TranscriptWriter(repr)
        self.usable = True
        self._numbers = numbers
        self._results: list[Any] = []
        self._size = 0

    def note_request(self, target: wire.Ref, args: Sequence[Any], keep: int) -> None:
        self._note([protocol.CALL, target, [self._stand_in(arg) for arg in args], keep])

    def note_answer(self, answer: Any) -> None:
        self._note([protocol.RETURN, answer])

    def note_result(self, target: wire.Ref, result: Any) -> None:
        leaves = list(_leaves(result))
        if self._has_room(sum(getattr(leaf, "nbytes", 8) for leaf in leaves)):
            self.transcript.add(result, exactly=target == tool("same"))
            self._results += leaves

    def give_up(self) -> None:
        self.usable, self.messages, self._results = False, [], []
        self.transcript = TranscriptWriter(repr)

    def _note(self, value: list[Any]) -> None:
        try:
            message = wire.encode(value, _handle)
        except WireError:
            return self.give_up()
        if self._gives_answer_away(value, message):
            self.give_up()
        if self._has_room(len(message)):
            self.messages.append(message)

    def _has_room(self, size: int) -> bool:
        self._size += size
        if self._size > MAX_SCENE_BYTES:
            self.give_up()
        return self.usable

    def _stand_in(self, arg: Any) -> Any:
        """Where an earlier result is passed on, each worker passes on its own."""
        if callable(arg) and not isinstance(arg, Remote):
            return wire.Callback(next(self._numbers))
        if back := self.transcript.how_far_back(arg):
            return wire.Ref(-back)
        return arg

    def _gives_answer_away(self, value: Any, message: bytes) -> bool:
        """Whether the message holds an earlier result, a view of one or a copy."""
        leaves = list(_leaves(value))
        if {*map(id, leaves)} & {*map(id, self._results)}:
            return True
        views = [leaf for leaf in leaves if isinstance(leaf, np.ndarray) and leaf.base is not None]
        arrays = [each for each in self._results if isinstance(each, np.ndarray)]
        if any(np.may_share_memory(view, array) for view in views for array in arrays):
            return True
        # Only a varied array is unlikely to turn up by chance.
        copies = (each.tobytes() for each in arrays if len(set(each.flat[:16])) > 2)
        return any(copy in message and copy not in b"".join(self.messages) for copy in copies)


@dataclass(frozen=True)
class Drawn(Recorded):
    scene: Scene | None = None


class ScriptWriter(Session):
    """Notes the `scene` of the present case."""

    scene: Scene | None = None

    @cached_property
    def _numbers(self) -> Iterator[int]:
        """One for each call back, so that an earlier case's cannot pass for the present one."""
        return itertools.count()

    def begin(self, check: Check) -> None:
        self.scene = None
        super().begin(check)
        if check.count >= MIN_CASES:
            self.scene = Scene(self._numbers)

    def call(self, target: wire.Ref, args: Sequence[Any], keep: int) -> Any:
        assert self.worker
        if not ((scene := self.scene) and scene.usable):
            return super().call(target, args, keep)
        scene.note_request(target, args, keep)
        self.worker.on_answer = scene.note_answer
        try:
            result = super().call(target, args, keep)
        except Exception:
            scene.give_up()
            raise
        finally:
            self.worker.on_answer = None
        scene.note_result(target, result)
        return result

    def record(self, check: Check, cases: list[Drawn], public: bool) -> list[Script]:
        """The scripts that between them cover every case, or none."""
        usable = [each.scene for each in cases if each.scene and each.scene.usable]
        if len(usable) < max(len(cases), MIN_CASES):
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
