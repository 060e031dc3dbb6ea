"""Known mistakes: an id, the function, the edit, what went wrong, and advice."""

from autograder.key.edits import Mistake

MISTAKES = [
    Mistake(
        "no-root",
        "unit_vector",
        {"np.sqrt(np.sum(x**2))": "np.sum(x**2)"},
        "the square root is left out",
        "A sum of squares is the square of a length.",
    ),
    Mistake(
        "in-place",
        "unit_vector",
        {"return x / length": "x /= length\n    return x"},
        "x is divided in place",
        "The caller still needs x. Make a new array.",
        named_by="property",
    ),
]
