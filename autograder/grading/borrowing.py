"""Lends a submission the right behaviour of functions that have already lost their points."""

import ast
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from autograder.checks.definition import Check
from autograder.checks.failure import Failure
from autograder.grading.result import CheckResult, Outcome
from autograder.sandbox.protocol import KEEP_ALL, KEEP_LAST, KEEP_NOTHING
from autograder.sandbox.wire import Ref, Rng
from autograder.sandbox.worker import tool
from autograder.trials.session import Session


def lost_functions(
    check: Check, earlier: Iterable[CheckResult], files: Mapping[str, bytes]
) -> dict[str, str]:
    """What the check may borrow now, each with the check in which it lost its points."""
    if not check.borrows:
        return {}
    lost: dict[str, str] = {}
    unwritten: set[str] = set()
    for result in earlier:
        if result.outcome is Outcome.FAIL:
            lost.setdefault(result.culprit, result.id)
        elif result.outcome is Outcome.TODO:
            unwritten.add(result.culprit)
    groups = [group for group in check.borrows if not lost.keys().isdisjoint(group)]
    unwritten |= _still_stubs(files) if groups else set()
    return {
        name: next(lost[member] for member in group if member in lost)
        for group in groups
        if unwritten.isdisjoint(group)
        for name in group
    }


def _still_stubs(files: Mapping[str, bytes]) -> set[str]:
    """A function whose check was skipped has not shown that it is unwritten."""
    names = set()
    for source in files.values():
        with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
            for node in ast.parse(source).body:
                if isinstance(node, ast.FunctionDef):
                    exits = [s for s in node.body if isinstance(s, ast.Raise | ast.Return)]
                    if exits and ast.unparse(exits[0]).startswith("raise NotImplementedError"):
                        names.add(node.name)
    return names


class _Lender:
    """Answers from the reference worker. Caches and objects stay there, behind tickets."""

    def __init__(self, reference: Session) -> None:
        self._reference = reference
        self._kept: dict[str, Ref] = {}

    def function(self, name: str, keep: int, /, *args: Any, **kwargs: Any) -> Any:
        return self._call(self._reference.names[name], args, kwargs, keep)

    def method(self, name: str, ticket: Any, method: Any, /, *args: Any, **kwargs: Any) -> Any:
        if ticket is None:
            return self.function(name, KEEP_ALL, *args, **kwargs)
        if str(ticket) not in self._kept or str(method).startswith("_"):
            raise _misuse()
        return self._call(Ref(self._kept[ticket].root, (str(method),)), args, kwargs, KEEP_NOTHING)

    def _call(self, target: Ref, args: Any, kwargs: Any, keep: int) -> Any:
        call = target, admit(args, self._kept), admit(kwargs, self._kept)
        try:
            result = self._reference.call(tool("apply"), call, keep)
        except Failure:
            raise _misuse() from None  # Its own text would quote the solution.
        if keep == KEEP_NOTHING:
            return result
        ticket = f"<ticket {len(self._kept)}>"
        self._kept[ticket] = result if keep == KEEP_ALL else result[-1]
        return ticket if keep == KEEP_ALL else (*result[:-1], ticket)


def admit(value: Any, kept: Mapping[str, Ref]) -> Any:
    """Only data and tickets go to the reference. A Ref could name anything in its process."""
    if isinstance(value, list | tuple):
        return type(value)(admit(entry, kept) for entry in value)
    if isinstance(value, dict):
        return {key: admit(entry, kept) for key, entry in value.items()}
    if isinstance(value, str):
        return kept.get(value, value)
    if value is None or isinstance(value, np.ndarray | np.generic | int | float | Rng):
        return value
    raise _misuse()


def _misuse() -> Failure:
    return Failure("A borrowed function was called in a way that it cannot be.", cause="exception")


def lend(check: Check, names: Iterable[str], borrower: Session, reference: Session) -> None:
    """Route the borrower's use of these names to the reference. A pair's first returns a cache."""
    reference.begin(check)
    lender = _Lender(reference)
    forwards = {group[0] for group in check.borrows if len(group) > 1}
    for name in names:
        as_function = partial(
            lender.function, name, KEEP_LAST if name in forwards else KEEP_NOTHING
        )
        arguments = borrower.names[name], as_function, partial(lender.method, name)
        borrower.call(tool("replace"), arguments, KEEP_NOTHING)
