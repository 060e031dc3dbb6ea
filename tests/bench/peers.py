"""Times cv-autograder and four other graders on the same assignment and the same class."""

import argparse
import sys
import tempfile
from pathlib import Path

from graders import (
    POINTS,
    ours,
    with_gradescope_utils,
    with_hypothesis,
    with_nbgrader,
    with_otter,
)
from graders.common import install
from measure import median, met, print_table, right_submissions, with_mistake

PEERS = [with_gradescope_utils, with_hypothesis, with_nbgrader, with_otter]
MISTAKE = "svm-true-class"


def time_class(grader, home, size, *setting):
    """Seconds a submission, once the grader has shown that it tells right from wrong."""
    print(f"Timing {grader.NAME}", file=sys.stderr)
    sources = right_submissions(size)
    grader.set_up(home, *setting)
    # This also warms the bytecode and disk caches.
    pair = [sources[0], with_mistake(sources[0], MISTAKE)]
    _, (right, wrong) = grader.grade(home, Path(f"{home}-trial"), pair)
    if not 0 < wrong < right == POINTS:
        sys.exit(f"Of {POINTS}, {grader.NAME} gave right code {right} and wrong code {wrong}.")
    seconds, scores = grader.grade(home, Path(f"{home}-timed"), sources)
    if scores != [POINTS] * size:
        sys.exit(f"{grader.NAME} should give {size} submissions {POINTS} each, but gave {scores}.")
    return seconds.wall / size


def verdict(theirs, own, target):
    return f"{theirs / own:.1f}x, {met(theirs / own >= target)}"


def compare_grading(scratch, size, peer_size):
    own = [
        time_class(ours, scratch / f"ours{number}", size, setting)
        for number, setting in enumerate(ours.SETTINGS.values())
    ]
    rows = [[ours.NAME, "", "", "", *(f"{seconds:.3f} s" for seconds in own)]]
    for peer in PEERS:
        theirs = time_class(peer, scratch / peer.__name__, peer_size)
        ratios = [verdict(theirs, seconds, peer.TARGET) for seconds in own]
        rows.append([peer.NAME, peer.CASES, f"{theirs:.2f} s", f"{peer.TARGET}x", *ratios])
    print_table(["Grader", "Cases", "A submission", "Target", *ours.SETTINGS], rows)


def compare_checking(scratch, runs):
    """The student's loop, on 50 cases. Every run is a new process, and the graders take turns."""
    print("Timing a student's check", file=sys.stderr)
    [right] = right_submissions(1)
    homes = {ours: scratch / "handout", with_hypothesis: scratch / with_hypothesis.__name__}
    ours.set_up(homes[ours])
    ours.check(homes[ours], right, 0)  # Compiles the handout; pytest has already run.
    rows = []
    for label, source, status, target in [
        ("Right", right, 0, 4),
        ("One wrong function", with_mistake(right, MISTAKE), 1, 10),
    ]:
        turns = [[g.check(home, source, status) for g, home in homes.items()] for _ in range(runs)]
        own, theirs = (median(times).wall for times in zip(*turns, strict=True))
        ratio = verdict(theirs, own, target)
        rows.append([label, f"{own:.2f} s", f"{theirs:.2f} s", f"{target}x", ratio])
    print_table(["Student's code", "check", with_hypothesis.NAME, "Target", "Ratio"], rows)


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
        compare_grading(Path(scratch), options.size, options.peer_size)
        compare_checking(Path(scratch), options.runs)


if __name__ == "__main__":
    main()
