"""Times a class of 200 and one of 2,000, and two jobs against one."""

import sys
import tempfile
from pathlib import Path

from graders import POINTS, ours
from measure import met, print_table, right_submissions


def main(small=200):
    runs = {}
    with tempfile.TemporaryDirectory() as scratch:
        ours.set_up(home := Path(scratch, "course"))
        for size, jobs in [(small, 1), (10 * small, 1), (10 * small, 2)]:
            print(f"Grading {size} with --jobs {jobs}", file=sys.stderr)
            run = Path(scratch, f"{size}-{jobs}")
            runs[size, jobs], scores = ours.grade(home, run, right_submissions(size), jobs)
            if scores != [POINTS] * size:
                sys.exit("A right submission lost points.")
    rows = [[*run, f"{each.wall:.1f}", f"{each.peak_mb:.0f}"] for run, each in runs.items()]
    print_table(["Class", "Jobs", "Seconds", "The largest process, MB"], rows)
    few, many, shared = runs.values()
    time, memory, gain = many.wall / few.wall, many.peak_mb / few.peak_mb, many.wall / shared.wall
    rows = [
        ["Time, for ten times the class", f"{time:.1f}x", "at most 11x", met(time <= 11)],
        ["Memory, for ten times the class", f"{memory:.2f}x", "at most 1.2x", met(memory <= 1.2)],
        ["Speed, with two jobs", f"{gain:.2f}x", "at least 1.8x", met(gain >= 1.8)],
    ]
    print_table(["Growth", "Ratio", "Target", "Result"], rows)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
