"""Confinement on Linux: prepared once in the warm parent, and entered by each worker."""

import ctypes
import glob
import os
import resource
import signal
import sys
from contextlib import suppress
from pathlib import Path

import landlock
from landlock import FSAccess

from autograder.sandbox.confinement import libc, syscalls
from autograder.sandbox.confinement.jail import build_jail

_SYSTEM = [
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache", "/dev/null", "/dev/urandom"),
    # torch reads these to choose its kernels.
    "/proc/cpuinfo",
    *(f"/sys/devices/system/cpu/{name}" for name in ("possible", "present", "kernel_max")),
]
_GPU = ["/dev/nvidia*", "/proc/driver/nvidia", "/sys/module/nvidia*", "/sys/bus/pci/devices"]
_FIRST_UID, _UID_COUNT = 50_000, 10_000
_PR_SET_PDEATHSIG = 1
MAX_THREADS = 128


class Confinement:
    """Each layer is used if the kernel has it. The probe decides whether that was enough."""

    def __init__(self, jail: Path, gpu: bool) -> None:
        self._python = [path for path in sys.path if os.path.exists(path)]
        patterns = [*_SYSTEM, *(_GPU if gpu else []), glob.escape(f"{sys.base_prefix}/lib")]
        self._system = sorted({path for pattern in patterns for path in glob.glob(pattern)})
        self._filter = syscalls.compile_filter(gpu)
        self._jail = jail if os.geteuid() == 0 else None
        if self._jail:
            build_jail(jail, self._python, self._system)
        try:
            self._has_landlock = landlock.landlock_abi_version() > 0
        except OSError:
            self._has_landlock = False

    def enter(self, scratch: Path) -> Path:
        """Returns the path by which the worker now knows its scratch folder."""
        # When memory runs out, the kernel should end the worker and not the grader.
        with suppress(OSError):
            Path("/proc/self/oom_score_adj").write_text("1000")
        if self._jail:
            with suppress(OSError):
                os.chroot(self._jail)
                os.chdir("/")
                scratch = "/" / scratch.relative_to(self._jail)
                _become_nobody(scratch)
        libc.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        if self._has_landlock:
            self._apply_landlock(scratch)
        syscalls.load_filter(self._filter)
        return scratch

    def _apply_landlock(self, scratch: Path) -> None:
        ctypes.set_errno(0)
        ruleset = landlock.Ruleset()
        for path in map(Path, filter(os.path.exists, self._python + self._system)):
            rules = FSAccess.READ_FILE
            if path.is_char_device():
                rules = FSAccess.all_file()
            elif path.is_dir():
                rules |= FSAccess.READ_DIR
            ruleset.allow(path, rules=rules)
        ruleset.allow(scratch)
        ruleset.apply()
        os.close(ruleset._fd)


def _become_nobody(scratch: Path) -> None:
    uid = _FIRST_UID + os.getpid() % _UID_COUNT
    os.chown(scratch, uid, uid)
    os.setgroups([])
    os.setresgid(uid, uid, uid)
    resource.setrlimit(resource.RLIMIT_NPROC, (MAX_THREADS, MAX_THREADS))
    os.setresuid(uid, uid, uid)
