"""Runs a known mistake over a key's cases, to take its fingerprints."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from autograder.checks.definition import Check
from autograder.checks.failure import Evidence, Failure
from autograder.key.edits import Mistake
from autograder.key.fingerprint import Fingerprint
from autograder.key.model import Recorded
from autograder.trials.session import Session
from autograder.trials.suite import blame_author


@dataclass
class Survey:
    """How one wrong version fares, case by case, on the checks that it fails."""

    mistake: Mistake
    session: Session
    seen: dict[str, list[tuple[Recorded, Evidence | None]]] = field(default_factory=dict)

    def visit(self, check: Check, cases: Sequence[Recorded]) -> None:
        evidence = list(evidence_of(self.session, check, cases))
        if any(evidence) or check.id in self.seen:
            self.seen.setdefault(check.id, []).extend(zip(cases, evidence, strict=True))

    def fingerprint(self, check: Check, cases: Sequence[Recorded]) -> Fingerprint:
        """Over the final cases, which the search for other mistakes may have added to."""
        known = {id(recorded) for recorded, _ in self.seen[check.id]}
        with self.session:
            self.visit(check, [recorded for recorded in cases if id(recorded) not in known])
        by_case = {id(recorded): evidence for recorded, evidence in self.seen[check.id]}
        about = self.mistake.id, self.mistake.when, self.mistake.advice, self.mistake.named_by
        return Fingerprint(*about, [by_case[id(recorded)] for recorded in cases])


def evidence_of(
    session: Session, check: Check, cases: Sequence[Recorded]
) -> Iterator[Evidence | None]:
    for index, recorded in enumerate(cases):
        with blame_author(session.suite.assignment.folder / "checks.py", check):
            if not (index and session.alive):
                session.begin(check)
            try:
                session.run(check, recorded.case, recorded.solution(session))
                yield None
            except Failure as failure:
                yield failure.evidence
