"""What the peers share: their virtual environment, the fixed tests, and notebooks."""

import json
import os
import shutil
import subprocess
import sys

import numpy as np
from measure import HERE, ROOT, SOLUTION, timed

VENV = ROOT / ".cache" / "bench-venv"
BIN = VENV / "bin"
# Each test's name, and its call of suites/fixed.py. `student` is a dict of the student's names.
FIXED_TESTS = {
    f"{name}_{test}": f"fixed.{test}(student, {name!r})"
    for names, tests in [
        (["l2_distances"], ["distances"]),
        (["predict_labels"], ["vote"]),
        (["svm_loss", "softmax_loss"], ["loss", "gradient"]),
        (["affine", "conv", "max_pool"], ["forward", "backward"]),
    ]
    for name in names
    for test in tests
}


def install():
    """Make the peers' environment, with our numpy, unless it is up to date."""
    wanted = [*(HERE / "requirements.txt").read_text().split(), f"numpy=={np.__version__}"]
    stamp = VENV / "installed"
    if not stamp.exists() or stamp.read_text().split() != wanted:
        print(f"Installing the peers in {VENV}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", "--clear", VENV], check=True)
        subprocess.run([BIN / "python", "-m", "pip", "install", "--quiet", *wanted], check=True)
        stamp.write_text("\n".join(wanted))


def run_peer(command, cwd, env=None, statuses=(0,)):
    """Time a command of the peers' environment, away from the user's own Jupyter settings."""
    names = "IPYTHONDIR", "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR"
    own = {name: str(VENV / name.lower()) for name in names}
    own["PATH"] = f"{BIN}{os.pathsep}{os.environ['PATH']}"
    return timed([BIN / command[0], *command[1:]], cwd, own | (env or {}), statuses)


def copy_suite(suite, target):
    """Put a file of suites/ at `target`, and the solution beside it."""
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(HERE / "suites" / suite, target)
    shutil.copy(SOLUTION, target.with_name("reference.py"))


def code_cell(id, source, **metadata):
    blank = {"cell_type": "code", "execution_count": None, "outputs": []}
    return blank | {"id": id, "source": source, "metadata": metadata}


def write_notebook(path, cells):
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = {"nbformat": 4, "nbformat_minor": 5, "metadata": {"kernelspec": kernel}}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(notebook | {"cells": cells}))
