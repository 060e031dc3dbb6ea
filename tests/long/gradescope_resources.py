"""Peak memory and CPU time of one Gradescope run: `make resources`."""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
import zipfile
from contextlib import suppress
from pathlib import Path
from shutil import copytree

import psutil


def memory(process):
    """Proportional set sizes, so that pages shared with the warm parent count once."""
    with suppress(psutil.Error):
        return sum(each.memory_full_info().pss for each in [process, *process.children(True)])
    return 0


def main(bundle, submission):
    with tempfile.TemporaryDirectory() as root:
        zipfile.ZipFile(bundle).extractall(f"{root}/source")
        copytree(submission, f"{root}/submission")
        env = os.environ | {"AUTOGRADER_ROOT": root, "AUTOGRADER_PYTHON": sys.executable}
        run, peak = (
            psutil.Popen(
                ["bash", f"{root}/source/run_autograder"], env=env, stdin=subprocess.DEVNULL
            ),
            0,
        )
        while run.poll() is None:
            peak = max(peak, memory(run))
            time.sleep(0.1)
        score = json.loads(Path(root, "results/results.json").read_text())["score"]
    seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    print(f"{submission}: score {score}, {peak / 1e6:.0f} MB at most, {seconds:.0f} CPU seconds")


if __name__ == "__main__":
    main(*sys.argv[1:])
