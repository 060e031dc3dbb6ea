"""The solution's answers to one case: recorded once, then replayed by call number."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from autograder.checks.code import Backend
from autograder.sandbox.wire import Ref

T = TypeVar("T")


class Recorder:
    def __init__(self, live: Backend) -> None:
        self.answers: list[Any] = []
        self._live = live

    def call(self, target: Ref, args: Sequence[Any], keep: int) -> Any:
        return self.remember(lambda: self._live.call(target, args, keep))

    def remember(self, compute: Callable[[], T]) -> T:
        count = len(self.answers)
        value = compute()
        # Calls made inside `compute` will not be replayed.
        self.answers[count:] = [value]
        return value


class Replay:
    def __init__(self, answers: list[Any]) -> None:
        self._answers = iter(answers)

    def call(self, target: Ref, args: Sequence[Any], keep: int) -> Any:
        return self._next()

    def remember(self, compute: Callable[[], T]) -> T:
        return self._next()

    def _next(self) -> Any:
        for answer in self._answers:
            return answer
        raise LookupError(
            "the check asks more of the solution than when the key was built. Call it alike for "
            "every student; in a check with `images`, call `judge` instead"
        )
