"""The import rules: a forbidden or missing package costs nothing until it is used."""

import ast
import sys
from collections.abc import Callable, Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

PRIVATE = ("autograder", "checks")


class ForbiddenUse(Exception):
    """The submission used a package that would do the exercise for it."""


class StandIn(ModuleType):
    """Takes the place of a package and of everything in it, and reports any real use."""

    def __init__(self, name: str, on_use: Callable[[], None]) -> None:
        super().__init__(name)
        self.__dict__.update(__path__=[], __all__=[], _on_use=on_use)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return StandIn(f"{self.__name__}.{name}", self.__dict__["_on_use"])

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        self.__dict__["_on_use"]()
        return self

    # What annotations, `isinstance` and base classes do with a leftover name.
    __getitem__ = __or__ = __ror__ = __call__

    def __instancecheck__(self, instance: object) -> bool:
        return False

    def __mro_entries__(self, bases: object) -> tuple[type, ...]:
        return ()


class Importer(MetaPathFinder, Loader):
    """Finds a submission's own modules, and stands in for those that it may not have."""

    def __init__(self, folder: str, forbidden: Sequence[str]) -> None:
        self.folder, self.forbidden = folder, forbidden
        self.importing = False
        # Kept here as well as raised, because the submission may catch the exception.
        self.violation: ForbiddenUse | None = None

    def install(self) -> None:
        for name in [name for name in sys.modules if name.partition(".")[0] in PRIVATE]:
            del sys.modules[name]
        sys.meta_path.insert(0, self)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        package = name.partition(".")[0]
        if package in sys.stdlib_module_names:
            return None
        if path is None and (own := PathFinder.find_spec(name, [self.folder])):
            return own
        importer = _importing_frame()
        if not importer.f_code.co_filename.startswith(self.folder):
            return None
        unusable = package in (*self.forbidden, *PRIVATE)
        if unusable or isinstance(sys.modules.get(package), StandIn):
            return ModuleSpec(name, self, is_package=True)
        if path is None and not self._installed(name) and not _inside_try(importer):
            return ModuleSpec(name, self, is_package=True)
        return None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return StandIn(spec.name, lambda: self._report_use(spec.name.partition(".")[0]))

    def exec_module(self, module: ModuleType) -> None:
        """A stand-in has no code to run."""

    def _installed(self, name: str) -> bool:
        return any(finder.find_spec(name, None) for finder in sys.meta_path if finder is not self)

    def _report_use(self, package: str) -> None:
        if self.importing:
            return
        if package not in (*self.forbidden, *PRIVATE):
            raise ModuleNotFoundError(f"No module named {package!r}", name=package)
        self.violation = ForbiddenUse(package)
        raise self.violation


def _importing_frame() -> FrameType:
    frame = sys._getframe(2)
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("importlib"):
        frame = frame.f_back
    return frame


def _inside_try(frame: FrameType) -> bool:
    """Whether the import has a fallback, which needs to see the ImportError."""
    tree = ast.parse(Path(frame.f_code.co_filename).read_bytes())
    blocks = [node for node in ast.walk(tree) if isinstance(node, ast.Try | ast.With)]
    return any(node.lineno <= frame.f_lineno <= (node.end_lineno or 0) for node in blocks)
