"""Reads a folder, zip or file into memory, within limits and without following links."""

import io
import lzma
import os
import stat
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import IO

MAX_ENTRIES = 100_000
MAX_DEPTH = 24
MAX_ZIP_NESTING = 3
MAX_CODE_FILES = 500
MAX_CODE_BYTES = 2 << 20
MAX_NOTEBOOK_BYTES = 50 << 20
MAX_UNPACKED_BYTES = 200 << 20

CODE_SUFFIXES = (".py", ".py.txt", ".ipynb")
_CLUTTER = {"__MACOSX", "__pycache__", "autograder", "node_modules", "site-packages", "venv"}
BAD_ZIP = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    NotImplementedError,
    RuntimeError,
    ValueError,
)


class Unreadable(Exception):
    """The submission cannot be read. The text is for the student."""


def is_clutter(name: str) -> bool:
    return name.startswith(".") or name in _CLUTTER


def _readable(name: str) -> str:
    """A file name may hold bytes that are not text."""
    return name.encode(errors="replace").decode()


def safe_parts(member: zipfile.ZipInfo) -> tuple[str, ...] | None:
    """The path of a zip member, or None if it is a link or points outside the zip."""
    path = PurePosixPath(member.filename.replace("\\", "/"))
    outside = path.is_absolute() or ".." in path.parts or ":" in "".join(path.parts[:1])[:2]
    return None if outside or stat.S_ISLNK(member.external_attr >> 16) else path.parts


@dataclass
class Tree:
    """`code` holds the Python files and notebooks by path. `others` only names the rest."""

    code: dict[str, bytes] = field(default_factory=dict)
    others: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # The name of a file to pass over in any folder.
    skipped: str = ""
    _entries: int = 0
    _bytes: int = 0

    def add(self, path: Path, name: str = "") -> None:
        """Add a folder's contents, or a file under `name`."""
        if path.is_symlink():
            self._note_link(name or path.name)
        elif path.is_dir():
            self._add_folder(path, (name,) if name else ())
        elif path.is_file():
            self._add_file((name or path.name,), lambda: path.open("rb"), 0)

    def _add_folder(self, folder: Path, parts: tuple[str, ...]) -> None:
        for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
            path, inner = Path(entry.path), (*parts, entry.name)
            self._count(inner)
            if is_clutter(entry.name) or entry.name == self.skipped:
                continue
            if entry.is_symlink():
                self._note_link("/".join(inner))
            elif entry.is_dir() and not (path / "pyvenv.cfg").exists():
                self._add_folder(path, inner)
            elif entry.is_file():
                self._add_file(inner, lambda: path.open("rb"), 0)  # noqa: B023

    def _add_file(self, parts: tuple[str, ...], open_: Callable[[], IO[bytes]], zips: int) -> None:
        name = _readable("/".join(parts))
        if name.lower().endswith(".zip"):
            if zips == MAX_ZIP_NESTING:
                raise Unreadable(f"{name} is inside more than {zips} zips. Hand in just the code.")
            with open_() as file:
                source = io.BytesIO(self._read(file, name, MAX_UNPACKED_BYTES)) if zips else file
                self._add_zip(source, (*parts[:-1], parts[-1][:-4]), zips + 1)
        elif name.lower().endswith(CODE_SUFFIXES):
            if len(self.code) == MAX_CODE_FILES:
                raise Unreadable(f"There are more than {MAX_CODE_FILES} files of code.")
            limit = MAX_NOTEBOOK_BYTES if name.lower().endswith(".ipynb") else MAX_CODE_BYTES
            with open_() as file:
                self.code[name] = self._read(file, name, limit)
        else:
            self.others.append(name)

    def _add_zip(self, file: IO[bytes], parts: tuple[str, ...], zips: int) -> None:
        name = _readable("/".join(parts)) + ".zip"
        try:
            archive = zipfile.ZipFile(file)
            for member in archive.infolist():
                inner = safe_parts(member)
                self._count((*parts, *(inner or ())))
                if inner is None:
                    self._note_link(member.filename)
                elif not member.is_dir() and not any(map(is_clutter, inner)):
                    self._add_file((*parts, *inner), lambda: archive.open(member), zips)  # noqa: B023
        except (*BAD_ZIP, OSError):
            self.notes.append(f"{name} is damaged or has a password, so it could not be read.")

    def _read(self, file: IO[bytes], name: str, limit: int) -> bytes:
        content = file.read(limit + 1)
        self._bytes += len(content)
        if len(content) > limit:
            raise Unreadable(f"{name} is larger than {limit >> 20} MB. Hand in just the code.")
        if self._bytes > MAX_UNPACKED_BYTES:
            raise Unreadable(f"The code unpacks to more than {MAX_UNPACKED_BYTES >> 20} MB.")
        return content

    def _count(self, parts: tuple[str, ...]) -> None:
        self._entries += 1
        if self._entries > MAX_ENTRIES:
            raise Unreadable(f"There are more than {MAX_ENTRIES:,} files. Hand in just the code.")
        if len(parts) > MAX_DEPTH:
            raise Unreadable(f"Folders are nested more than {MAX_DEPTH} deep.")

    def _note_link(self, name: str) -> None:
        if len(self.notes) < 10:
            self.notes.append(
                f"{_readable(name)} was left out: it is a link, or points outside the folder."
            )
