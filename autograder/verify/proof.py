"""What `verify` demands of an assignment's checks."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from autograder.course.assignment import Assignment
from autograder.grading.pool import Pool
from autograder.grading.result import CheckResult, Outcome
from autograder.grading.submission import Grader
from autograder.key.edits import Files, Mistake, load_mistakes
from autograder.trials.suite import Suite
from autograder.verify.versions import correct_versions, trivial_versions

Results = list[CheckResult]
# A label, the files, and whether to run the checks that train.
Order = tuple[str, Files, bool]


def grade_version(grader: Grader, order: Order) -> Results:
    _, files, train = order
    chosen = [check for check in grader.suite.checks.values() if train or not check.images]
    return list(grader.results(files, chosen))


def lost(results: Results) -> Results:
    return [result for result in results if result.outcome is not Outcome.PASS]


def describe(result: CheckResult) -> str:
    return f"{result.id} ({result.error.strip() or result.details[0][1]})"


@dataclass
class Proof:
    """`caught` holds the checks that each mistake loses, and `faults` all that is amiss."""

    mistakes: list[Mistake]
    caught: dict[str, Results] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)
    correct: int = 0


def prove(assignment: Assignment, pool: Pool, train: bool, pattern: str = "") -> Proof:
    """With a `pattern`, only the mistakes whose id holds it are tried."""
    proof = Proof([each for each in load_mistakes(assignment) if pattern in each.id])
    solution = assignment.solution()

    def grade(versions: dict[str, Files], train: bool) -> Iterator[tuple[str, Results]]:
        orders = [(label, files, train) for label, files in versions.items()]
        for (label, _, _), results in pool.map(grade_version, orders):
            errors = [result for result in results if result.outcome is Outcome.ERROR]
            proof.faults += [f"The grader fails on {label} in {describe(r)}" for r in errors[:1]]
            yield label, results

    if not pattern:
        for label, results in grade(correct_versions(assignment), train):
            proof.correct += 1
            proof.faults += [f"Correct version {label} loses {describe(r)}" for r in lost(results)]
        for label, results in grade(trivial_versions(assignment), train):
            proof.faults += [f"Trivial version {label} earns {r.id}" for r in results if r.score]

    wrong = {mistake.id: mistake.apply(solution) for mistake in proof.mistakes}
    proof.caught = {id: lost(results) for id, results in grade(wrong, train=False)}
    checks = [c for c in Suite.load(assignment).checks.values() if train or not c.images]
    if train:
        # Training is slow, so only mistakes of which it can tell us something are trained.
        ids = [m.id for m in proof.mistakes if m.edge or not proof.caught[m.id]]
        ids += [id for id in sorted(wrong, key=lambda id: -len(proof.caught[id])) if id not in ids]
        needed = sum(m.edge or not proof.caught[m.id] for m in proof.mistakes)
        for index, id in enumerate(ids):
            if index >= needed and (
                pattern or {c.id for c in checks if c.images} <= _failed_ids(proof)
            ):
                break
            proof.caught[id] = lost(dict(grade({id: wrong[id]}, train=True))[id])

    for mistake in proof.mistakes:
        proof.faults += _judge(mistake, proof.caught[mistake.id])
    if not pattern:
        idle = [check.id for check in checks if check.id not in _failed_ids(proof)]
        proof.faults += [f"No mistake fails {id}" for id in idle]
    return proof


def _failed_ids(proof: Proof) -> set[str]:
    everything = (result for results in proof.caught.values() for result in results)
    return {result.id for result in everything if result.outcome is Outcome.FAIL}


def _judge(mistake: Mistake, results: Results) -> Iterator[str]:
    if not results:
        yield f"Mistake {mistake.id} is not caught"
    if mistake.edge and len(results) > 1:
        yield f"Edge mistake {mistake.id} costs {', '.join(result.id for result in results)}"
    for result in results:
        if result.mistake not in (None, mistake.id):
            yield f"Mistake {mistake.id} is named {result.mistake} by {result.id}"
