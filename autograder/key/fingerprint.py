"""Knowing a mistake by how it fails."""

from collections.abc import Iterable, Sequence

import msgspec

from autograder.checks.failure import NOT_FINITE, OVERFLOW, Evidence
from autograder.key.edits import NamedBy

# Fewer wrong results than this could agree by chance.
MIN_WITNESSES = 3


class Fingerprint(msgspec.Struct, frozen=True):
    """How one mistake fares on each public case of one check. None is a pass."""

    mistake: str
    when: str
    advice: str
    named_by: NamedBy
    evidence: list[Evidence | None]

    def allows(self, index: int, seen: Evidence | None) -> bool:
        if self.named_by == "property":
            labels = {own.label for own in (*self.evidence, OVERFLOW) if own}
            return seen is None or seen.label in labels
        own = self.evidence[index]
        if own and self.named_by == "values" and (own.faint or own.label == NOT_FINITE):
            return True  # Another style of code could give anything here.
        return own.matches(seen) if own and seen else own is seen

    def is_telling(self) -> bool:
        """An exception, NaN or zeros alone name nothing, unless the author says that they do."""
        if self.named_by == "values":
            witnesses = sum(bool(own and own.sketch and not own.faint) for own in self.evidence)
            return witnesses >= min(MIN_WITNESSES, len(self.evidence))
        return self.named_by == "property" or None in self.evidence


def identify(
    prints: Sequence[Fingerprint], observed: Iterable[Evidence | None]
) -> Fingerprint | None:
    """The one mistake that fits every case. Reads no further than it must."""
    count = 0
    for count, seen in enumerate(observed, start=1):
        prints = [each for each in prints if each.allows(count - 1, seen)]
        if not prints:
            return None
    fitting = [each for each in prints if len(each.evidence) == count]
    exact = [each for each in fitting if each.named_by != "property" and each.is_telling()]
    rivals = [each for each in fitting if (each.named_by == "property") != bool(exact)]
    return rivals[0] if len({each.mistake for each in rivals}) == 1 else None
