"""Lends a submission the right behaviour of functions that have already lost their points."""

import ast
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from autograder.checks.definition import Check
from autograder.checks.failure import Failure
from autograder.grading.result import CheckResult, Outcome
from autograder.sandbox.protocol import KEEP_LAST, KEEP_NOTHING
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


def lend(check: Check, names: Collection[str], borrower: Session, reference: Session) -> None:
    """Route the borrower's calls of these functions to the reference worker.

    The first of a pair returns a cache. That stays with the reference, behind a ticket.
    """
    reference.begin(check)
    forwards = {group[0] for group in check.borrows if len(group) > 1}
    caches: dict[str, Ref] = {}

    def admit(value: Any) -> Any:
        """Only data goes to the reference. A Ref could name anything in its process."""
        if isinstance(value, list | tuple):
            return type(value)(map(admit, value))
        if isinstance(value, dict):
            return {key: admit(entry) for key, entry in value.items()}
        if isinstance(value, str):
            return caches.get(value, value)
        if value is None or isinstance(value, np.ndarray | np.generic | int | float | Rng):
            return value
        raise Failure("A borrowed function was passed an object.", cause="exception")

    def answer(name: str, /, *args: Any, **kwargs: Any) -> Any:
        keep = KEEP_LAST if name in forwards else KEEP_NOTHING
        try:
            call = reference.names[name], admit(args), admit(kwargs)
            result = reference.call(tool("apply"), call, keep)
        except Failure:
            # Its text would quote the solution.
            raise Failure(f"The borrowed {name} was misused.", cause="exception") from None
        if name not in forwards:
            return result
        ticket = f"<cache {len(caches)}>"
        caches[ticket] = result[-1]
        return (*result[:-1], ticket)

    for name in names:
        borrower.call(tool("replace"), [borrower.names[name], partial(answer, name)], KEEP_NOTHING)
