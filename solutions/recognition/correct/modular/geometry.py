"""What the other modules share."""

from typing import NamedTuple


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def area(self):
        return max(self.right - self.left, 0) * max(self.bottom - self.top, 0)

    def __and__(self, other):
        return Box(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))

    def iou(self, other):
        shared = (self & other).area
        return shared and shared / (self.area + other.area - shared)


def assign(pairs):
    """Take the pairs in order, and skip any with a member that is already taken."""
    chosen = {}
    for key, value in pairs:
        if key not in chosen and value not in chosen.values():
            chosen[key] = value
    return chosen
