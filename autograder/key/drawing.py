"""Hypothesis's part: drawing a check's cases, and shrinking a case that shows a mistake."""

import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import hypothesis
import numpy as np
from hypothesis import HealthCheck, Phase, strategies

from autograder.checks.definition import Check
from autograder.checks.draw import Case, Draw, Unsuitable, assume
from autograder.files import digest

SEARCH_BUDGET = 250


class _Found(Exception):
    pass


def hide_own_literals() -> None:
    """Hypothesis mixes in literals from local modules, which would tie cases to our source text."""
    for name, module in list(sys.modules.items()):
        if name.partition(".")[0] in ("autograder", "__main__", "__mp_main__"):
            vars(module).pop("__file__", None)


def seed_for(check: Check, seed: int) -> int:
    return int(digest(seed, check.id), 16)


def array_sizes(value: Any) -> list[int]:
    if isinstance(value, dict | list | tuple):
        entries = value.values() if isinstance(value, dict) else value
        return [size for entry in entries for size in array_sizes(entry)]
    return [value.size if isinstance(value, np.ndarray) else 1]


def explore(
    check: Check, seed: int, count: int, visit: Callable[[Case], None], spread: bool = True
) -> None:
    """Call `visit` on drawn cases until it has accepted `count` of them."""
    numbers: set[int] = set()

    @hypothesis.seed(seed_for(check, seed))
    @hypothesis.settings(
        max_examples=count,
        database=None,
        deadline=None,
        phases=[Phase.generate, Phase.shrink],
        suppress_health_check=list(HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
        report_multiple_bugs=False,
        derandomize=False,
    )
    @hypothesis.given(strategies.data())
    def run(data: strategies.DataObject) -> None:
        try:
            draw = Draw(data.draw, seed_for(check, seed), spread)
            case = check.draw_case(draw)
            assume(not spread or draw.number not in numbers)
            numbers.add(draw.number)
            visit(case)
        except Unsuitable:
            hypothesis.reject()

    with suppress(hypothesis.errors.Unsatisfiable):
        run()


def smallest_failing(check: Check, seed: int, fails: Callable[[Case], bool]) -> Case | None:
    """The smallest case that Hypothesis finds within a fixed number of trials."""
    verdicts: dict[str, bool] = {}
    found: list[Case] = []

    def visit(case: Case) -> None:
        name = digest(repr(case))
        if name not in verdicts:
            verdicts[name] = len(verdicts) < SEARCH_BUDGET and fails(case)
            found.extend([case] * verdicts[name])
        if verdicts[name]:
            raise _Found

    with suppress(_Found):
        explore(check, seed, SEARCH_BUDGET // 2, visit, spread=False)
    return min(found, key=lambda case: sum(array_sizes(case)), default=None)
