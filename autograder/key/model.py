"""What a key holds."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import msgspec

from autograder.checks.code import Code
from autograder.checks.draw import Case
from autograder.key.fingerprint import Fingerprint
from autograder.sandbox import wire
from autograder.trials.script import Script
from autograder.trials.session import Session
from autograder.trials.tape import Replay


@dataclass(frozen=True)
class Recorded:
    """A case, with the answers of the solution and then of each other permitted form."""

    case: Case
    answers: list[list[Any]]

    def solution(self, session: Session, form: int = 0) -> Code:
        return Code(Replay(self.answers[form]), session.names)


class CheckKey(msgspec.Struct, dict=True):
    packed_cases: bytes
    packed_fingerprints: bytes
    # The names that the check calls itself.
    uses: list[str]
    scripts: list[Script] = []
    # The names that it calls through `judge`.
    measures: list[str] = []

    @classmethod
    def pack(
        cls,
        cases: Sequence[Recorded],
        prints: list[Fingerprint],
        uses: set[str],
        scripts: list[Script],
    ) -> "CheckKey":
        packed_cases = wire.encode([[each.case, each.answers] for each in cases])
        return cls(packed_cases, msgspec.msgpack.encode(prints), sorted(uses), scripts)

    @cached_property
    def cases(self) -> list[Recorded]:
        return [Recorded(*entry) for entry in wire.decode(self.packed_cases)]

    @cached_property
    def fingerprints(self) -> list[Fingerprint]:
        return msgspec.msgpack.decode(self.packed_fingerprints, type=list[Fingerprint])


class Key(msgspec.Struct):
    # A hash of everything that shaped it.
    digest: str
    # The module of each name that students write.
    modules: dict[str, str]
    checks: dict[str, CheckKey]


class Keys(NamedTuple):
    """A student has the public key only."""

    public: Key
    secret: Key | None = None
