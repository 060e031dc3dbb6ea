"""The course that comes with the engine, and new courses and assignments made from it."""

import keyword
import re
import sys
from importlib.util import find_spec
from pathlib import Path

from autograder.course.assignment import RESERVED, Course
from autograder.errors import UserError
from autograder.files import ENGINE, Files, read_tree, write_whole

# The build hook reads this too. The secret seed, directly in solutions/, matches none of them.
CONTENTS = ENGINE / "course" / "contents.txt"
_TAKEN = {*RESERVED, *sys.stdlib_module_names, "forms", "mistakes", "torch"}


def bundled_root() -> Path | None:
    """A checkout, or the installation's share/ folder, which no worker may read."""
    from importlib.metadata import distributions

    if (ENGINE.parent / "starter").is_dir():
        return ENGINE.parent
    for distribution in distributions(name="cv-autograder", path=[str(ENGINE.parent)]):
        for file in distribution.files or []:
            if file.match("share/cv-autograder/constraints.txt"):
                return Path(str(file.locate())).resolve().parent
    return None


def _bundled(folder: str, *patterns: str) -> Files:
    root = bundled_root()
    if root is None or not root.is_dir():
        raise UserError("The bundled course is missing. Install cv-autograder again, with pip.")
    trees = (read_tree(root / folder, pattern) for pattern in patterns)
    return {name: content for tree in trees for name, content in tree.items()}


def create_course(root: Path) -> Course:
    files = _bundled("", *(p for p in CONTENTS.read_text().split() if not p.startswith("starter/")))
    files |= _bundled("starter/course", "*")
    files[".gitignore"] = files.pop("gitignore")
    for name in [*files, "solutions/secret-seed.txt"]:
        if (root / name).exists():
            raise UserError(f"{root / name} already exists. Give a new or empty folder.")
    _write(root, files)
    course = Course(root.resolve())
    course.secret_seed()
    return course


def create_assignment(course: Course, name: str) -> list[Path]:
    """Returns the files that it wrote."""
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,39}", name) or keyword.iskeyword(name):
        raise UserError(
            f"{name!r} cannot name a Python module. Use small letters, digits and _, as in hw_1."
        )
    if name in _TAKEN or find_spec(name):
        raise UserError(f"{name}.py would hide another module of that name. Choose another name.")
    files = {}
    for part in ("assignment", "solution"):
        if (course.root / f"{part}s" / name).exists():
            raise UserError(f"{part}s/{name} already exists. Choose another name, or remove it.")
        for file, content in _bundled(f"starter/{part}", "*").items():
            path = f"{part}s/{name}/{file.replace('NAME', name)}"
            files[path] = content.replace(b"NAME", name.encode())
    _write(course.root, files)
    return [course.root / path for path in files]


def _write(root: Path, files: Files) -> None:
    for name, content in files.items():
        write_whole(root / name, content)
