"""`@check`."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from autograder.checks.draw import Case, Draw

Body = Callable[..., float | None]


@dataclass(frozen=True)
class Check:
    id: str
    title: str
    body: Body
    name: str | None
    points: float
    cases: Callable[..., Case] | None
    count: int
    images: tuple[int, int] | None
    metric: str
    needs: tuple[str, ...]
    trusts: tuple[str, ...]
    borrows: tuple[tuple[str, ...], ...]
    edge: bool
    seconds: float | None

    @cached_property
    def parameters(self) -> frozenset[str]:
        return frozenset(inspect.signature(self.body).parameters)

    @property
    def place(self) -> str:
        code = self.body.__code__
        return f"{code.co_filename}, line {code.co_firstlineno}"

    def draw_case(self, draw: Draw) -> Case:
        if self.cases is None:
            return {}
        wants_name = "name" in inspect.signature(self.cases).parameters
        return self.cases(draw, name=self.name) if wants_name else self.cases(draw)

    def run(self, case: Case, **fixtures: Any) -> float | None:
        fixtures["name"] = self.name
        wanted = {key: value for key, value in fixtures.items() if key in self.parameters}
        return self.body(**wanted, **case)


class Checks(tuple[Check, ...]):
    """What `@check` makes of a function: one check, or one for each name in `each`."""

    def ids(self, name: str | None) -> list[str]:
        """The member with the same name, if there is one; else all."""
        return [c.id for c in self if c.name == name] or [c.id for c in self]

    def only(self, *names: str) -> "Checks":
        return Checks(c for c in self if c.name in names)


def check(
    *,
    points: float,
    cases: Callable[..., Case] | None = None,
    count: int = 50,
    images: tuple[int, int] | None = None,
    metric: str = "Accuracy",
    each: Sequence[str] = (),
    needs: Sequence[Checks] = (),
    trusts: Sequence[Checks] = (),
    borrows: Sequence[str | tuple[str, ...]] = (),
    edge: bool = False,
    seconds: float | None = None,
) -> Callable[[Body], Checks]:
    """Make a function a check. Its name is the id and its docstring the title.

    Args:
        points: Its worth, unless the settings say otherwise.
        cases: Draws one case. The case's entries become arguments of the function.
        count: How many public cases to draw. Grading adds half as many secret ones.
        images: How many training and test images an accuracy check gets, in place of cases.
        metric: What such a check returns, from 0 to 1, in a word.
        each: Make one check for each of these names, which is passed as `name`.
        needs: Checks that must pass, or show a known mistake, for this one to run.
        trusts: Checks of the forward pass, without which a numeric gradient proves nothing.
        borrows: Functions that may be swapped for right ones once they have lost their points.
            Those in a tuple are borrowed together.
        edge: Marks the check of an edge requirement.
        seconds: CPU time for all of its cases, if not the assignment's usual limit.
    """

    if not all(isinstance(group, Checks) for group in (*needs, *trusts)):
        raise TypeError("`needs` and `trusts` list earlier checks themselves, without quotes")
    if points < 0 or count < 1:
        raise ValueError("`points` must be at least 0, and `count` at least 1")

    def define(body: Body) -> Checks:
        if not body.__doc__:
            raise ValueError(f"{body.__name__} needs a docstring: the sentence that it tests")
        if "judge" in inspect.signature(body).parameters and not images:
            raise TypeError("only a check with `images` has a `judge`; call `solution` here")
        title = inspect.cleandoc(body.__doc__).splitlines()[0]
        names: Sequence[str | None] = each or [None]
        return Checks(
            Check(
                id=f"{name}_{body.__name__}" if name else body.__name__,
                title=title.replace("{name}", name or ""),
                body=body,
                name=name,
                points=points,
                cases=cases,
                count=count if cases else 1,
                images=images,
                metric=metric,
                needs=tuple(id for group in needs for id in group.ids(name)),
                trusts=tuple(id for group in trusts for id in group.ids(name)),
                borrows=tuple((item,) if isinstance(item, str) else item for item in borrows),
                edge=edge,
                seconds=seconds,
            )
            for name in names
        )

    return define
