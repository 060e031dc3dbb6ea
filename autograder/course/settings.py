"""`assignment.toml`."""

from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from autograder.errors import UserError

Positive = Annotated[float, Meta(gt=0, le=1e6)]
Fraction = Annotated[float, Meta(gt=0, le=1)]
Visibility = Literal["visible", "hidden", "after_due_date", "after_published"]
PythonFile = Annotated[str, Meta(pattern=r"^[A-Za-z_]\w*\.py$")]


class Table(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A misspelt setting is an error, never a silent default."""


class CheckSettings(Table, frozen=True):
    """Overrides for one check."""

    points: Positive | None = None
    seconds: Positive | None = None
    visibility: Visibility = "visible"
    leaderboard: bool = False
    # By data set. Each threshold reached earns an equal share of the points.
    thresholds: dict[str, Annotated[list[Fraction], Meta(min_length=1)]] = {}


class Settings(Table, frozen=True):
    title: str
    files: Annotated[list[PythonFile], Meta(min_length=1)]
    # Written into bundles, whose folder may be called anything.
    name: str = ""
    provided: list[PythonFile] = []
    forbidden_imports: list[str] = []
    # Packages beyond numpy, and the modules to import once before workers fork.
    requires: list[str] = []
    preload: list[str] = []
    dataset: str = "fashion-mnist"
    seconds: Positive = 5
    memory_mb: Annotated[int, Meta(ge=64)] = 1024
    gradescope_minutes: Positive = 10
    checks: dict[str, CheckSettings] = {}


def read_settings(path: Path) -> Settings:
    try:
        return msgspec.toml.decode(path.read_text(encoding="utf-8-sig"), type=Settings)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        known = ", ".join(Settings.__struct_fields__)
        raise UserError(
            f"{path} is not valid: {error}.\nCorrect that line. The settings are: {known}."
        ) from None
