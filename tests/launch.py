"""Runs a command as it would run on another kind of machine: `launch.py MACHINE COMMAND...`."""

import errno
import os
import sys
from pathlib import Path

import pyseccomp

from autograder.files import ENGINE
from autograder.sandbox.confinement import libc

USER = 40_001
NEW_MOUNTS, BIND, PRIVATE_TREE = 0x20000, 1 << 12, 1 << 14 | 1 << 18


def refuse(error, *calls):
    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    for call in calls:
        rules.add_rule(pyseccomp.ERRNO(error), call)
    rules.load()


def become_user():
    """In mounts of our own, uncover Python and the course if they lie in root's private folders."""
    libc.call("unshare", NEW_MOUNTS)
    libc.call("mount", None, b"/", None, PRIVATE_TREE, None)
    course = Path.cwd()
    needed = [Path(sys.base_prefix), ENGINE.parent, Path(sys.prefix), course.parent]
    handles = {path: os.open(path, os.O_PATH) for path in needed}
    for path, handle in handles.items():
        for parent in reversed(path.parents):
            if parent.exists() and not parent.stat().st_mode & 1:
                libc.call("mount", b"none", bytes(parent), b"tmpfs", 0, b"mode=755")
        path.mkdir(parents=True, exist_ok=True)
        libc.call("mount", b"/proc/self/fd/%d" % handle, bytes(path), None, BIND, None)
    for path in [course.parent, *course.parent.rglob("*")]:
        os.chown(path, USER, USER)
    os.chdir(course)
    os.setgroups([])
    os.setgid(USER)
    os.setuid(USER)


if __name__ == "__main__":
    machine = sys.argv[1]
    if "user" in machine and os.geteuid() == 0:
        become_user()
    if "no-landlock" in machine:
        refuse(errno.ENOSYS, 444, 445, 446)
    if "container" in machine:
        refuse(errno.EPERM, "unshare", "mount")
    os.execv(sys.argv[2], sys.argv[2:])
