"""One case a function, with element-wise numeric gradients, as in a course notebook.

gradescope-utils, nbgrader and otter all run these. Each takes the student's names as a dict.
The conv gradient takes 1,288 forward calls. kNN and the losses get toy sizes, where a course would
use real images.
"""

import numpy as np
import reference
from numpy.testing import assert_allclose, assert_array_equal

STEP = 1e-6


def normal(*shapes):
    rng = np.random.default_rng(0)
    return [rng.standard_normal(shape) for shape in shapes]


def labels(count, classes):
    return np.random.default_rng(0).integers(classes, size=count)


def numeric_gradient(function, x, dout):
    """Central differences of `function()`, which reads x."""
    gradient = np.zeros(x.shape)
    for index in np.ndindex(x.shape):
        value = x[index]
        x[index] = value + STEP
        ahead = function()
        x[index] = value - STEP
        behind = function()
        x[index] = value
        gradient[index] = np.sum((ahead - behind) * dout) / (2 * STEP)
    return gradient


def arguments(name):
    if name == "affine":
        return normal((10, 2, 3), (6, 5), 5)
    if name == "conv":
        return [*normal((4, 3, 7, 7), (2, 3, 3, 3), 2), 1, 1]
    if name == "max_pool":
        return [*normal((3, 2, 8, 8)), (2, 2), 2]
    return [*normal((10, 5), (20, 10)), labels(20, 5), 0.1]


def distances(student, name):
    args = normal((10, 20), (50, 20))
    assert_allclose(student[name](*args), reference.l2_distances(*args), atol=1e-6)


def vote(student, name):
    args = np.abs(*normal((10, 50))), labels(50, 4), 5
    assert_array_equal(student[name](*args), reference.predict_labels(*args))


def loss(student, name):
    args = arguments(name)
    assert_allclose(student[name](*args)[0], getattr(reference, name)(*args)[0], atol=1e-6)


def gradient(student, name):
    args = arguments(name)
    numeric = numeric_gradient(lambda: student[name](*args)[0], args[0], 1)
    assert_allclose(student[name](*args)[1], numeric, atol=1e-6)


def forward(student, name):
    args, name = arguments(name), f"{name}_forward"
    assert_allclose(student[name](*args)[0], getattr(reference, name)(*args)[0], atol=1e-6)


def backward(student, name):
    args, layer = arguments(name), student[f"{name}_forward"]
    out, cache = layer(*args)
    dout = np.random.default_rng(1).standard_normal(out.shape)
    gradients = student[f"{name}_backward"](dout, cache)
    inputs = [arg for arg in args if isinstance(arg, np.ndarray)]
    for x, got in zip(inputs, gradients if len(inputs) > 1 else [gradients], strict=True):
        assert_allclose(got, numeric_gradient(lambda: layer(*args)[0], x, dout), atol=1e-6)
