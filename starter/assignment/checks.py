"""The checks of this assignment. Grading ignores any change that you make here."""

from autograder.checks import Array, Case, Code, Draw, check, expect_close, expect_unchanged


def vectors(draw: Draw) -> Case:
    return {"x": draw.normal(draw.size())}


@check(points=9, cases=vectors)
def unit_vector_values(student: Code, solution: Code, x: Array) -> None:
    """unit_vector divides a vector by its length."""
    expect_close(student.unit_vector(x), solution.unit_vector(x))


@check(points=1, cases=vectors, needs=[unit_vector_values])
def unit_vector_keeps_arguments(student: Code, x: Array) -> None:
    """unit_vector leaves its argument unchanged."""
    expect_unchanged(student.unit_vector, x=x)
