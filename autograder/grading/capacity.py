"""How many graders this machine has room for."""

import os
from contextlib import suppress
from pathlib import Path

import psutil

_CGROUP = Path("/sys/fs/cgroup")
BYTES_PER_JOB = 1 << 30


def default_jobs() -> int:
    """One for each core that we may really use, if there is memory for it."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    limits = [cores or 1, psutil.virtual_memory().available // BYTES_PER_JOB]
    # A container's quota. Each file says "max" where there is none.
    with suppress(OSError, ValueError):
        quota, period = map(int, (_CGROUP / "cpu.max").read_text().split())
        limits.append(round(quota / period))
    with suppress(OSError, ValueError):
        limits.append(int((_CGROUP / "memory.max").read_text()) // BYTES_PER_JOB)
    return max(1, min(limits))
