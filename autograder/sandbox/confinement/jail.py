"""For root: a folder to chroot into, which holds the libraries and nothing else."""

import ctypes
import os
import shutil
import stat
import sysconfig
from contextlib import suppress
from pathlib import Path

from autograder.sandbox.confinement import libc

_CLONE_NEWNS = 0x20000
_READ_ONLY, _REMOUNT, _BIND, _RECURSIVE, _PRIVATE = 1, 32, 1 << 12, 1 << 14, 1 << 18
_NEVER_IMPORTED = {"include", "test", "idlelib", "pip", "bin"}


def build_jail(jail: Path, python: list[str], system: list[str]) -> None:
    """Mount the paths in the jail. Containers forbid that, so there link or copy the files."""
    mask = os.umask(0o022)
    try:
        libc.call("unshare", _CLONE_NEWNS)
        libc.call("mount", None, b"/", None, _RECURSIVE | _PRIVATE, None)
    except OSError:
        _fill_by_links(jail, python, system)
    else:
        paths = sorted(map(Path, python + system))
        for path in paths:
            if not any(other in path.parents for other in paths):
                _mount(path, _place(jail, path))
    os.umask(mask)


def _place(jail: Path, path: Path) -> Path:
    place = jail / path.relative_to("/")
    place.parent.mkdir(parents=True, exist_ok=True)
    return place


def _mount(path: Path, place: Path) -> None:
    if path.is_dir():
        place.mkdir(exist_ok=True)
    else:
        place.touch()
    libc.call("mount", bytes(path), bytes(place), None, _BIND | _RECURSIVE, None)
    # The worker's uid owns none of these files, so this is only a second lock.
    with suppress(OSError):
        libc.call("mount", None, bytes(place), None, _REMOUNT | _BIND | _READ_ONLY, None)


def _fill_by_links(jail: Path, python: list[str], system: list[str]) -> None:
    # What is loaded now need not be copied: the system's libraries, and most of torch's bulk.
    for extension in Path(sysconfig.get_config_var("DESTSHARED") or "").glob("*.so"):
        with suppress(OSError):
            ctypes.CDLL(str(extension))
    loaded = {
        line.split(maxsplit=5)[-1]
        for line in Path("/proc/self/maps").read_text().split("\n")
        if line
    }
    for root in filter(os.path.isdir, python):
        for folder, inner, names in os.walk(root):
            inner[:] = set(inner) - _NEVER_IMPORTED - {"site-packages", "dist-packages"}
            os.makedirs(f"{jail}{folder}", exist_ok=True)
            for path in (f"{folder}/{name}" for name in names if not name.endswith(".a")):
                if path not in loaded or "lib-dynload" in folder:
                    _link(path, f"{jail}{path}")
    for special in map(Path, system):
        with suppress(OSError):
            if special.is_char_device():
                os.mknod(place := _place(jail, special), stat.S_IFCHR, special.stat().st_rdev)
                place.chmod(0o666)
            elif special.is_file():
                _place(jail, special).write_bytes(special.read_bytes())


def _link(path: str, place: str) -> None:
    try:
        os.link(os.path.realpath(path), place)
    except (FileExistsError, FileNotFoundError):
        pass
    except OSError:
        shutil.copy2(path, place)
