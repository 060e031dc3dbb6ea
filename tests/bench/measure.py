"""What benchmark scripts share: timing, tables, and a scratch course with a class."""

import ast
import itertools
import os
import random
import runpy
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from autograder.sandbox.spawner import ONE_THREAD

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
SOLUTIONS = HERE / "course" / "solutions" / "tenfold"
SOLUTION = SOLUTIONS / "tenfold.py"
AUTOGRADER = [sys.executable, "-m", "autograder"]


class Seconds(NamedTuple):
    wall: float
    # Until the command printed something.
    first_line: float = 0
    peak_mb: float = 0


def total(times):
    return Seconds(*map(sum, zip(*times, strict=True)))


def median(times):
    return Seconds(*map(statistics.median, zip(*times, strict=True)))


def environment():
    # Our engine asks for one BLAS thread, so everybody gets one.
    env = os.environ | ONE_THREAD
    # Without bytecode caches, start-up would be mostly compilation.
    env.pop("PYTHONDONTWRITEBYTECODE", None)
    return env


def timed(command, cwd, env=None, statuses=(0,)):
    """Run a command, and stop the benchmark unless it exits with one of `statuses`."""
    start, env = time.perf_counter(), environment() | (env or {})
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, cwd=cwd, env=env, **pipes) as process:
        output = process.stdout.readline()
        first_line = time.perf_counter() - start
        output += process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    wall, status = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
    if status not in statuses:
        sys.exit(f"{output}\n`{' '.join(map(str, command))}` exited with {status}.")
    return Seconds(wall, first_line, usage.ru_maxrss / 1024)


def met(condition):
    return "met" if condition else "missed"


def print_table(header, rows):
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(str, row)), "|")
    print(flush=True)


def make_course(folder, edit_checks):
    """Copy the course to `folder`, and build its keys and its bundles, in dist/."""
    shutil.copytree(HERE / "course", folder)
    checks = folder / "assignments/tenfold/checks.py"
    checks.write_text(edit_checks(checks.read_text()))
    timed([*AUTOGRADER, "build"], folder)
    return folder


def functions_of(source):
    """The source of each function, by name, without comments."""
    nodes = ast.parse(source).body
    return {node.name: ast.unparse(node) for node in nodes if isinstance(node, ast.FunctionDef)}


def _module_of(functions):
    return "\n\n\n".join(["import numpy as np", *functions]) + "\n"


def right_submissions(count, seed=0):
    """Sources that each take a different mix of the correct versions of the functions."""
    paths = sorted(SOLUTIONS.rglob(SOLUTION.name))
    versions = [functions_of(path.read_text()) for path in paths]
    mixes = list(itertools.product(*([each[name] for each in versions] for name in versions[0])))
    # Shuffled whole, so that a small class is the start of a larger one.
    random.Random(seed).shuffle(mixes)
    return [_module_of(mix) for mix in mixes[:count]]


def with_mistake(source, mistake_id):
    """`source`, with one function replaced by a known wrong one."""
    mistakes = runpy.run_path(str(SOLUTIONS / "mistakes.py"))["MISTAKES"]
    mistake = next(each for each in mistakes if each.id == mistake_id)
    functions = functions_of(source)
    wrong = functions_of(SOLUTION.read_text())[mistake.where]
    for old, new in mistake.edits.items():
        wrong = wrong.replace(old, new)
    return _module_of((functions | {mistake.where: wrong}).values())


def make_class(folder, sources):
    """Write a folder for each student."""
    for number, source in enumerate(sources):
        student = folder / f"student{number:04}"
        student.mkdir(parents=True)
        (student / SOLUTION.name).write_text(source)
    return folder
