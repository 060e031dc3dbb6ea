from autograder.checks import check, expect_close


def vectors(draw):
    return {"x": draw.normal(draw.size())}


@check(points=1, cases=vectors, each=["double", "total"])
def values(student, solution, name, x):
    """{name} is right."""
    expect_close(student[name](x), solution[name](x))


@check(points=2, cases=vectors, borrows=["double", "total"])
def both(student, solution, x):
    """double_total is right."""
    expect_close(student.double_total(x), solution.double_total(x))


@check(points=6, images=(20, 20))
def accuracy(student, images):
    """classify tells light from dark."""
    return images.accuracy(student.classify(images.X_train, images.y_train, images.X_test))
