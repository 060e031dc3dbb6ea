"""Ends a worker that passes its limits."""

import functools
import math
import os
import signal
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from autograder.sandbox.scratch import is_overfull

TICK = 0.05
# A busy machine may stretch the clock this much before a worker is ended regardless.
WALL_FACTOR = 30
REFERENCE_LOOP_SECONDS = 0.004


@dataclass(frozen=True)
class Limits:
    """What one check may use. `deadline` is a `time.monotonic` at which all grading must stop."""

    seconds: float
    memory_mb: int = 1024
    deadline: float = math.inf


@functools.cache
def slowness() -> float:
    """How many times slower this machine is than the one that the time limits are meant for."""
    timings = []
    for _ in range(3):
        start = time.perf_counter()
        sum(number * number for number in range(100_000))
        timings.append(time.perf_counter() - start)
    return max(1.0, min(timings) / REFERENCE_LOOP_SECONDS)


class Watchdog:
    """Charges a worker for CPU time and for sleeping, but not for waiting on a busy machine."""

    def __init__(self, pid: int, scratch: Path) -> None:
        self._scratch = scratch
        self.verdict = ""
        # The number of the exchange that the grader is waiting on, or None.
        self.waiting_on: int | None = None
        self._process = psutil.Process(pid)
        self._baseline = self._process.memory_info().rss
        self._threads = self._process.num_threads()
        self._limits: Limits | None = None
        self._lock = threading.Lock()
        self._stopped = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def allow(self, limits: Limits) -> None:
        with self._lock, suppress(psutil.Error):
            self._cpu_at_start, self._started = self._cpu(), time.monotonic()
            self._limits, self._asleep = limits, 0.0
            self._last: tuple[int | None, float] = (None, 0.0)

    def gained_threads(self) -> bool:
        """A thread left running would spend the next check's time."""
        with suppress(psutil.Error):
            return self._process.num_threads() > self._threads
        return True

    def stop(self) -> None:
        self._stopped.set()

    def _cpu(self) -> float:
        return sum(self._process.cpu_times()[:2])

    def _watch(self) -> None:
        with suppress(psutil.Error):
            while not self._stopped.wait(TICK):
                with self._lock:
                    if self._limits and (verdict := self._judge(self._limits)):
                        self.verdict = verdict
                        # Unconfined code may have started processes that hold the pipe open.
                        with suppress(AttributeError, OSError):
                            os.killpg(self._process.pid, signal.SIGKILL)
                        self._process.kill()
                        return

    def _judge(self, limits: Limits) -> str:
        now, cpu = time.monotonic(), self._cpu()
        runnable = self._process.status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
        if self.waiting_on is not None and self._last == (self.waiting_on, cpu) and not runnable:
            self._asleep += TICK
        self._last = (self.waiting_on, cpu)
        used = max(cpu - self._cpu_at_start + self._asleep, (now - self._started) / WALL_FACTOR)
        if now > limits.deadline:
            return "deadline"
        if used > limits.seconds and used > limits.seconds * slowness():
            return "timeout"
        if self._process.memory_info().rss - self._baseline > limits.memory_mb << 20:
            return "memory"
        return "disk" if is_overfull(self._scratch) else ""
