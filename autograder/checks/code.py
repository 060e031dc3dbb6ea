"""`student` and `solution`: proxies for code that runs somewhere else."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, Protocol, TypeVar

from autograder.sandbox.protocol import KEEP_ALL, KEEP_LAST, KEEP_NOTHING
from autograder.sandbox.wire import Ref
from autograder.sandbox.worker import tool

T = TypeVar("T")


class Backend(Protocol):
    """A live worker, or the answer key's record of one."""

    def call(self, target: Ref, args: Sequence[Any], keep: int) -> Any: ...

    def remember(self, compute: Callable[[], T]) -> T: ...


class Remote:
    """A function or object in the worker. Call it, name its attributes, or pass it to a call."""

    def __init__(self, backend: Backend, ref: Ref) -> None:
        self._backend, self._ref = backend, ref

    def __getattr__(self, name: str) -> "Remote":
        if name.startswith("__"):
            raise AttributeError(name)
        return Remote(self._backend, Ref(self._ref.root, (*self._ref.path, name)))

    def __call__(self, *args: Any) -> Any:
        return self._backend.call(self._ref, args, KEEP_NOTHING)

    def __setitem__(self, key: Any, value: Any) -> None:
        use_tool(self, "set_item", key, value)


class Code:
    """The assignment's functions, classes and provided modules, as attributes or by name."""

    def __init__(self, backend: Backend, names: Mapping[str, Ref], credible: bool = True) -> None:
        self._backend, self._names = backend, names
        # Whether the checks that this one `trusts` passed, or showed a known mistake.
        self._credible = credible

    def __getitem__(self, name: str) -> Remote:
        if name not in self._names:
            raise AttributeError(f"the assignment has no {name!r}; it has {', '.join(self._names)}")
        return Remote(self._backend, self._names[name])

    def __getattr__(self, name: str) -> Remote:
        return self[name]


def use_tool(subject: Remote, name: str, *args: Any) -> Any:
    return subject._backend.call(tool(name), (subject, *args), KEEP_NOTHING)


def _call_keeping(function: Remote, keep: int, *args: Any) -> Any:
    result = function._backend.call(function._ref, args, keep)
    if isinstance(result, Ref):
        return Remote(function._backend, result)
    if isinstance(result, tuple) and result and isinstance(result[-1], Ref):
        return (*result[:-1], Remote(function._backend, result[-1]))
    return result


def keep(function: Remote) -> Callable[..., Remote]:
    """The same function, but its result stays in the worker: for models and other objects."""
    return partial(_call_keeping, function, KEEP_ALL)


def keep_last(function: Remote) -> Callable[..., Any]:
    """The same function, but its last result stays in the worker: for caches and other state."""
    return partial(_call_keeping, function, KEEP_LAST)


def hold(code: Code | Remote, value: Any) -> Remote:
    """Put a value in the worker, to pass to calls that may change it."""
    return keep(Remote(code._backend, tool("same")))(value)


def read(remote: Remote) -> Any:
    """The present value of something in the worker."""
    return use_tool(remote, "same")


def remember(solution: Code, compute: Callable[[], T]) -> T:
    """Run `compute` when the key is built, and from then on give its recorded result."""
    return solution._backend.remember(compute)
