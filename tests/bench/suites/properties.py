"""The course's checks, over the same sizes, written for pytest with Hypothesis."""

import numpy as np
import pytest
import reference
import tenfold
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from numpy.testing import assert_allclose, assert_array_equal

# A busy machine must not fail a student, nor one student's failures steer the next one's examples.
settings.register_profile(
    "grading",
    max_examples=50,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("grading")

STEP = 1e-6
LOSSES = ["svm_loss", "softmax_loss"]
rngs = st.integers(0, 2**16).map(np.random.default_rng)


def sizes(low=1, high=5, rarely=None):
    usual = list(range(low, high + 1))
    # The large size comes up one time in eight.
    return st.sampled_from(usual * 7 + [rarely] * len(usual)) if rarely else st.integers(low, high)


def floats(*shape):
    return arrays(float, shape, elements=st.floats(-3, 3))


def labels(count, classes):
    return arrays(int, count, elements=st.integers(0, classes - 1))


def distinct(*shape):
    """Values well apart. A shuffle is much cheaper than `unique=True`."""
    return rngs.map(lambda rng: rng.permutation(np.prod(shape)).reshape(shape) / 8)


@st.composite
def rows(draw):
    M, N, D = draw(sizes()), draw(sizes(rarely=30)), draw(sizes(rarely=40))
    return draw(floats(M, D)), draw(floats(N, D))


@st.composite
def neighbours(draw):
    M, N, C = draw(sizes()), draw(sizes(1, 9)), draw(sizes(2, 4))
    return draw(distinct(M, N)), draw(labels(N, C)), draw(sizes(1, N))


@st.composite
def batches(draw):
    N, D, C = draw(sizes(rarely=20)), draw(sizes(1, 4)), draw(sizes(2, 5, rarely=12))
    reg = draw(st.sampled_from([0.0, 0.1, 5.0]))
    return draw(floats(D, C)), draw(floats(N, D)), draw(labels(N, C)), reg


def image_shape(draw, window, stride, pad):
    sides = [(draw(sizes(1, 3)) - 1) * stride + length - 2 * pad for length in window]
    sides = [side if side > 0 else side % stride + stride for side in sides]
    return draw(sizes(1, 2)), draw(sizes(1, 3)), *sides


@st.composite
def affine_cases(draw):
    x, M = draw(floats(*draw(array_shapes(min_dims=2, max_dims=4, max_side=3)))), draw(sizes(1, 4))
    return x, draw(floats(x[0].size, M)), draw(floats(M))


@st.composite
def conv_cases(draw):
    window, F = (draw(sizes(1, 3)), draw(sizes(1, 4))), draw(sizes(1, 3))
    stride, pad = draw(sizes(1, 3)), draw(sizes(0, 2))
    x = draw(floats(*image_shape(draw, window, stride, pad)))
    return x, draw(floats(F, x.shape[1], *window)), draw(floats(F)), stride, pad


@st.composite
def max_pool_cases(draw):
    size, stride = (draw(sizes(1, 3)), draw(sizes(1, 3))), draw(sizes(1, 3))
    x = draw(distinct(*image_shape(draw, size, stride, 0)))
    return x - x.mean(), size, stride


LAYERS = {"affine": affine_cases(), "conv": conv_cases(), "max_pool": max_pool_cases()}


def assert_gradients(function, args, dout, gradients, rng):
    """Each gradient gives the slope of sum(dout * out) along a random direction."""
    for place, gradient in enumerate(gradients):
        assert gradient.shape == args[place].shape
        direction = rng.standard_normal(gradient.shape)
        ahead, behind = (
            function(*args[:place], args[place] + step * direction, *args[place + 1 :])[0]
            for step in (STEP, -STEP)
        )
        slope = np.vdot(dout, ahead - behind) / (2 * STEP)
        assert np.vdot(gradient, direction) == pytest.approx(slope, rel=1e-5, abs=1e-5)


@given(rows())
def test_l2_distances(args):
    assert_allclose(tenfold.l2_distances(*args), reference.l2_distances(*args), atol=1e-5)


@given(neighbours())
def test_predict_labels(args):
    assert_array_equal(tenfold.predict_labels(*args), reference.predict_labels(*args))


@pytest.mark.parametrize("name", LOSSES)
@given(args=batches())
def test_loss(name, args):
    got, expected = (getattr(code, name)(*args)[0] for code in (tenfold, reference))
    assert got == pytest.approx(expected, rel=1e-6, abs=1e-6)


@pytest.mark.parametrize("name", LOSSES)
@given(args=batches(), rng=rngs)
def test_gradient(name, args, rng):
    W, X, y, _ = args
    if name == "svm_loss":
        # The hinge has a kink where a margin is zero.
        scores = X @ W
        assume(np.abs(scores - scores[np.arange(len(X)), y][:, None] + 1).min() > 1e-3)
    function = getattr(tenfold, name)
    assert_gradients(function, args, 1.0, [function(*args)[1]], rng)


@pytest.mark.parametrize("name", LAYERS)
@given(data=st.data())
def test_forward(name, data):
    args = data.draw(LAYERS[name])
    got, expected = (getattr(code, f"{name}_forward")(*args)[0] for code in (tenfold, reference))
    assert_allclose(got, expected, atol=1e-6)


@pytest.mark.parametrize("name", LAYERS)
@given(data=st.data(), rng=rngs)
def test_backward(name, data, rng):
    args, forward = data.draw(LAYERS[name]), getattr(tenfold, f"{name}_forward")
    out, cache = forward(*args)
    dout = rng.standard_normal(out.shape)
    gradients = getattr(tenfold, f"{name}_backward")(dout, cache)
    assert_gradients(forward, args, dout, [gradients] if name == "max_pool" else gradients, rng)
