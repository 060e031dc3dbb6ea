"""Times cv-autograder and four other graders on the same assignment and the same class."""

import argparse
import sys
import tempfile
from pathlib import Path

from graders import (
    POINTS,
    ours,
    ours_by_differences,
    with_gradescope_utils,
    with_hypothesis,
    with_nbgrader,
    with_otter,
)
from graders.common import install
from measure import Seconds, median, met, print_table, right_submissions, with_mistake

OURS = [ours, ours_by_differences]
PEERS = [with_gradescope_utils, with_hypothesis, with_nbgrader, with_otter]
MISTAKE = "svm-true-class"
VERDICT = ["Our ratio", "In CPU time", "Target", "Result"]


def time_class(grader, home, size):
    """Seconds a submission, once the grader has shown that it tells right from wrong."""
    print(f"Timing {grader.NAME}", file=sys.stderr)
    sources = right_submissions(size)
    grader.set_up(home)
    # This also warms the bytecode and disk caches.
    pair = [sources[0], with_mistake(sources[0], MISTAKE)]
    _, (right, wrong) = grader.grade(home, Path(f"{home}-trial"), pair)
    if not 0 < wrong < right == POINTS:
        sys.exit(f"Of {POINTS}, {grader.NAME} gave right code {right} and wrong code {wrong}.")
    seconds, scores = grader.grade(home, Path(f"{home}-timed"), sources)
    if scores != [POINTS] * size:
        sys.exit(f"{grader.NAME} should give {size} submissions {POINTS} each, but gave {scores}.")
    return Seconds(seconds.wall / size, seconds.cpu / size)


def show(seconds):
    return f"{seconds.wall:.3f} ({seconds.cpu:.3f})"


def verdict(theirs, own, target):
    wall, cpu = theirs.wall / own.wall, theirs.cpu / own.cpu
    return f"{wall:.1f}x", f"{cpu:.1f}x", f"{target}x", met(wall >= target)


def compare_grading(homes, size, peer_size):
    own, by_differences = times = [time_class(each, homes[each], size) for each in OURS]
    blanks = [""] * (len(VERDICT) + 1)
    rows = [[g.NAME, size, g.CASES, show(t), *blanks] for g, t in zip(OURS, times, strict=True)]
    for peer in PEERS:
        theirs = time_class(peer, homes[peer], peer_size)
        ratio, *_, result = verdict(theirs, by_differences, peer.TARGET)
        cells = [*verdict(theirs, own, peer.TARGET), f"{ratio}, {result}"]
        rows.append([peer.NAME, peer_size, peer.CASES, show(theirs), *cells])
    header = ["Grader", "Class", "Cases a function", "Seconds a submission (CPU)"]
    print_table([*header, *VERDICT, "With differences on every case"], rows)


def compare_checking(homes, runs):
    """The student's loop. Every run is a new process, and the two graders take turns."""
    print("Timing a student's check", file=sys.stderr)
    [right] = right_submissions(1)
    ours.check(homes[ours], right, 0)  # Compiles the handout; pytest has already run.
    rows = []
    for label, source, status, target in [
        ("Right", right, 0, 4),
        ("One wrong function", with_mistake(right, MISTAKE), 1, 10),
    ]:
        turns = [
            [grader.check(homes[grader], source, status) for grader in (ours, with_hypothesis)]
            for _ in range(runs)
        ]
        own, theirs = map(median, zip(*turns, strict=True))
        rows.append([label, show(own), show(theirs), *verdict(theirs, own, target)])
    header = ["Student's code", "Our seconds (CPU)", f"{with_hypothesis.NAME} (CPU)"]
    print_table(header + VERDICT, rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=100, help="submissions that we grade")
    parser.add_argument("--peer-size", type=int, default=10, help="submissions for each peer")
    parser.add_argument("--runs", type=int, default=5, help="runs of a student's check")
    options = parser.parse_args()
    if min(vars(options).values()) < 1:
        parser.error("Each number must be at least 1.")
    install()
    with tempfile.TemporaryDirectory() as scratch:
        homes = {grader: Path(scratch, grader.__name__) for grader in [*OURS, *PEERS]}
        compare_grading(homes, options.size, options.peer_size)
        compare_checking(homes, options.runs)


if __name__ == "__main__":
    main()
