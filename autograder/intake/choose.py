"""Picks the files to grade from all that a student handed in."""

import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from autograder.course.assignment import RESERVED, Assignment
from autograder.course.stubs import STAMP
from autograder.intake.notebook import notebook_source
from autograder.intake.tree import Tree, Unreadable

MAX_RUN_BYTES = 3 << 20


@dataclass(frozen=True)
class HandedIn:
    """With a `problem` nothing is run. If it is `held`, staff decide, and the score is blank."""

    files: dict[str, bytes] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    problem: str = ""
    held: bool = False


class Ambiguous(Exception):
    pass


def read_submission(
    assignment: Assignment, sources: Sequence[tuple[Path, str]], skipped: str = ""
) -> HandedIn:
    """Each source is a folder, or a file with the name that the student gave it."""
    if not sources:
        return HandedIn(problem="Nothing was handed in.")
    tree = Tree(skipped=skipped)
    try:
        for path, name in sources:
            tree.add(path, name)
        return _choose(assignment, tree)
    except Unreadable as error:
        return HandedIn(problem=str(error))
    except Ambiguous as error:
        return HandedIn(notes=tree.notes, problem=str(error), held=True)
    except OSError as error:
        return HandedIn(problem=f"The files could not be opened: {error.strerror}.", held=True)


def _choose(assignment: Assignment, tree: Tree) -> HandedIn:
    _convert_notebooks(tree)
    wanted, notes = assignment.settings.files, list(tree.notes)
    stubs = assignment.stubs()
    chosen = {name: path for name in wanted if (path := _find(name, tree, stubs.get(name), notes))}
    if not chosen:
        seen = [*tree.code, *tree.others]
        found = f"Found only: {', '.join(seen[:8])}." if seen else "No files were found."
        return HandedIn(notes=notes, problem=f"{' and '.join(wanted)} must be handed in. {found}")
    for name, path in chosen.items():
        theirs, ours = (
            STAMP.search(_text(text)) for text in (tree.code[path], stubs.get(name, b""))
        )
        if theirs and ours and theirs[1] != ours[1]:
            notes.append(
                f"{name} was made from an outdated handout. Get the new one, read its docstrings "
                "for changes, and copy your code into it."
            )
    files = {}
    for folder in dict.fromkeys(PurePosixPath(path).parent for path in reversed(chosen.values())):
        for path, content in tree.code.items():
            if path.endswith(".py") and PurePosixPath(path).is_relative_to(folder):
                files[PurePosixPath(path).relative_to(folder).as_posix()] = content
    files = {name: content for name, content in files.items() if _is_helper(name, assignment)}
    files |= {name: tree.code[path] for name, path in chosen.items()}
    if sum(map(len, files.values())) > MAX_RUN_BYTES:
        files = files_in_use(files, wanted)
    if sum(map(len, files.values())) > MAX_RUN_BYTES:
        raise Unreadable(f"The code and what it imports is larger than {MAX_RUN_BYTES >> 20} MB.")
    return HandedIn(files, notes)


def _convert_notebooks(tree: Tree) -> None:
    for path in [path for path in tree.code if path.lower().endswith(".ipynb")]:
        try:
            tree.code[path] = notebook_source(tree.code[path])
        except (ValueError, RecursionError, MemoryError):
            del tree.code[path]
            tree.notes.append(f"{path} is not a notebook that can be read.")


def _is_helper(name: str, assignment: Assignment) -> bool:
    parts = PurePosixPath(name).parts
    module = parts[0].removesuffix(".py")
    ours = (*assignment.settings.files, *assignment.settings.provided)
    shadows = module in sys.stdlib_module_names or module in ("numpy", "torch")
    importable = all(len(part) < 100 and part.isidentifier() for part in name[:-3].split("/"))
    return importable and not (module in RESERVED or shadows or f"{module}.py" in ours)


def _text(content: bytes) -> str:
    return content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n").strip()


def names_defined(source: bytes) -> set[str]:
    return set(re.findall(r"^(?:def|class) (\w+)", _text(source), re.MULTILINE))


def files_in_use(files: dict[str, bytes], wanted: list[str]) -> dict[str, bytes]:
    """The assignment's files, and the helpers that they import."""
    needed = [name for name in wanted if name in files]
    for name in needed:
        lines = re.findall(r"^[^#\n]*import.*", _text(files[name]), re.MULTILINE)
        words = set(re.findall(r"\w+", " ".join(lines)))
        imported = (other for other in files if other.split("/")[0].removesuffix(".py") in words)
        needed += [other for other in imported if other not in needed]
    return {name: files[name] for name in needed}


def _find(name: str, tree: Tree, stub: bytes | None, notes: list[str]) -> str | None:
    """The path of the one file that is meant as `name`."""
    stem = re.escape(name.removesuffix(".py"))
    copies = re.compile(rf"{stem}( ?\(\d+\)|-\d+)?\.py(\.txt|\.py)?", re.IGNORECASE)
    renamed = re.compile(rf"(.*[\W_])?{stem}([\W_\d].*)?\.py(\.txt)?", re.IGNORECASE)
    asked = names_defined(stub or b"")
    likely = [path for path in tree.code if copies.fullmatch(PurePosixPath(path).name)]
    worked = [path for path in tree.code if _text(tree.code[path]) != _text(stub or b"")]
    defining = [path for path in worked if asked & names_defined(tree.code[path])]
    notebooks = [path for path in defining if path.lower().endswith(".ipynb")]
    paths = (
        [path for path in likely if path in worked]
        or [path for path in defining if renamed.fullmatch(PurePosixPath(path).name)]
        or [path for path in defining if path not in notebooks]
        or notebooks
        or likely[:1]
    )
    if not paths:
        return None
    top = min(path.count("/") for path in paths)
    nearest = [path for path in paths if path.count("/") == top]
    if len({_text(tree.code[path]) for path in nearest}) > 1:
        raise Ambiguous(
            f"{' and '.join(nearest[:5])} differ, and each could be {name}. Hand in only one."
        )
    path = min(nearest, key=len)
    if path != name:
        part = "The imports and definitions of " * (path in notebooks)
        notes.append(f"{part}{path} {'were' if part else 'was'} graded as {name}.")
    if ignored := [other for other in paths if _text(tree.code[other]) != _text(tree.code[path])]:
        notes.append(f"Not graded, being in a deeper folder: {', '.join(ignored[:5])}.")
    return path
