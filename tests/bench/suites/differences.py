"""Appended to our checks, to take finite differences even of a gradient that is the solution's."""

import numpy as np

from autograder.checks import expect_close, remember

STEP = 1e-6


def expect_gradients(student, solution, forward, at, backward=None):
    shape = remember(solution, lambda: np.shape(forward(solution, **at)[0]))
    rng = np.random.default_rng(0)
    dout = rng.standard_normal(shape) if backward else 1.0
    _, cache = forward(student, **at)
    gradients = backward(student, dout, cache) if backward else cache
    for name, gradient in zip(at, gradients if len(at) > 1 else [gradients], strict=True):
        direction = rng.standard_normal(at[name].shape)
        ahead, behind = (
            forward(student, **at | {name: at[name] + step * direction})[0]
            for step in (STEP, -STEP)
        )
        slope = np.vdot(dout, ahead - behind) / (2 * STEP)
        expect_close(np.vdot(gradient, direction), slope, f"d{name}", scale=10)
