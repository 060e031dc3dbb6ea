"""Puts the course in the wheel's share/ folder, because workers may read site-packages."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BundleCourse(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        root = Path(self.root)
        for pattern in (root / "autograder/course/contents.txt").read_text().split():
            for path in filter(Path.is_file, root.glob(pattern)):
                place = f"share/cv-autograder/{path.relative_to(root).as_posix()}"
                build_data["shared_data"][str(path)] = place
