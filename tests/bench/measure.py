"""What benchmark scripts share: timing, tables, and a scratch course with a class."""

import ast
import itertools
import os
import random
import resource
import runpy
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
SOLUTIONS = HERE / "course" / "solutions" / "tenfold"
SOLUTION = SOLUTIONS / "tenfold.py"
AUTOGRADER = [sys.executable, "-m", "autograder"]
# This checkout's engine, whichever one is installed.
OUR_ENV = {"PYTHONPATH": str(ROOT)}


class Seconds(NamedTuple):
    wall: float
    cpu: float


def total(times):
    return Seconds(*map(sum, zip(*times, strict=True)))


def median(times):
    return Seconds(*map(statistics.median, zip(*times, strict=True)))


def timed(command, cwd, env=None, statuses=(0,)):
    """Run a command, and stop the benchmark unless it exits with one of `statuses`."""
    # Our engine asks for one BLAS thread, so everybody gets one.
    env = os.environ | {"OPENBLAS_NUM_THREADS": "1"} | (env or {})
    # Without bytecode caches, start-up would be mostly compilation.
    env.pop("PYTHONDONTWRITEBYTECODE", None)
    cpu, start = _cpu_of_children(), time.perf_counter()
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    seconds = Seconds(time.perf_counter() - start, _cpu_of_children() - cpu)
    if done.returncode not in statuses:
        words = " ".join(map(str, command))
        sys.exit(f"{done.stdout}{done.stderr}\n`{words}` exited with {done.returncode}.")
    return seconds


def _cpu_of_children():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def print_table(header, rows):
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(str, row)), "|")
    print(flush=True)


def make_course(folder):
    """Copy the course to `folder`, and build its keys and its bundles, in dist/."""
    shutil.copytree(HERE / "course", folder)
    (folder / "data").mkdir()
    shutil.copy(ROOT / "data" / "fashion-mnist.npz", folder / "data")
    timed([*AUTOGRADER, "build"], folder, OUR_ENV)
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
