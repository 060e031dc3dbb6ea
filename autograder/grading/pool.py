"""Graders side by side, each in a process with a warm parent of its own."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from autograder.course.assignment import Assignment
from autograder.errors import UserError
from autograder.grading.submission import Grader
from autograder.key.store import grading_keys
from autograder.sandbox.probe import prove_confinement
from autograder.sandbox.worker import ProcessWorker
from autograder.trials.suite import Suite, spawner_for

Item = TypeVar("Item")
T = TypeVar("T")


@dataclass(frozen=True)
class Job:
    """All that it takes to set up a grader."""

    assignment: Assignment
    seed: int | None = None
    device: str = "cpu"
    confined: bool = True
    # Beyond the assignment's own files, what a worker must not reach.
    secrets: tuple[Path, ...] = ()

    @contextmanager
    def grader(self) -> Iterator[Grader]:
        with spawner_for(self.assignment, self.confined, self.device) as spawner:
            suite = Suite.load(self.assignment, self.device)
            keys = grading_keys(self.assignment, self.seed)
            if self.confined:
                own = self.assignment.solution_folder, self.assignment.data_home
                prove_confinement(spawner, [*own, *self.secrets])
            yield Grader(suite, keys, partial(ProcessWorker, spawner), self.assignment.solution())


class Pool(ExitStack):
    """Use as a context manager. With one job, all happens in this process."""

    def __init__(self, job: Job, jobs: int) -> None:
        super().__init__()
        self._job, self._jobs = job, jobs
        self._grader: Grader | None = None
        self._executor: ProcessPoolExecutor | None = None

    def map(
        self, task: Callable[[Grader, Item], T], items: Iterable[Item]
    ) -> Iterator[tuple[Item, T]]:
        """Each item with its result, in the order in which they finish."""
        if self._jobs == 1:
            yield from ((item, self.run_here(task, item)) for item in items)
            return
        if not self._executor:
            context = multiprocessing.get_context("spawn")
            self._executor = ProcessPoolExecutor(self._jobs, context, _start_process, (self._job,))
            self.callback(self._executor.shutdown, cancel_futures=True)
        waiting = iter(items)
        running: dict[Future[T], Item] = {}
        try:
            while True:
                for item in islice(waiting, 2 * self._jobs - len(running)):
                    running[self._executor.submit(_run_in_process, task, item)] = item
                if not running:
                    return
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    yield running.pop(future), future.result()
        except BrokenProcessPool:
            raise UserError(
                "A grading process was killed, perhaps for lack of memory. Finished results are "
                "kept: run the command again, with fewer --jobs."
            ) from None

    def run_here(self, task: Callable[[Grader, Item], T], item: Item) -> T:
        self._grader = self._grader or self.enter_context(self._job.grader())
        return task(self._grader, item)


_process_pool: Pool


def _start_process(job: Job) -> None:
    global _process_pool
    _process_pool = Pool(job, 1)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)


def _run_in_process(task: Callable[[Grader, Any], T], item: Any) -> T:
    return _process_pool.run_here(task, item)
