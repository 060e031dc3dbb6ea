"""Helper modules, dataclass caches, renamed parameters, matrices, and a slope of 1 at the kink."""

import numpy as np
from arrays import tidy
from caches import AffineCache, NormCache, PointwiseCache
from spatial import conv_backward, conv_forward, max_pool_backward, max_pool_forward  # noqa: F401

Pointwise = tuple[np.ndarray, PointwiseCache]

# name: (the function, its slope given the input and the output)
ACTIVATIONS = {
    "relu": (lambda z: np.clip(z, 0, None), lambda z, a: z >= 0),
    # For very negative z the exponential overflows, and 1 / inf is the right answer.
    "sigmoid": (lambda z: 1 / (1 + np.exp(-z)), lambda z, a: a * (1 - a)),
    "tanh": (np.tanh, lambda z, a: 1 - a**2),
}


def affine_forward(
    inputs: np.ndarray, weight: np.ndarray, bias: np.ndarray
) -> tuple[np.matrix, AffineCache]:
    rows = np.matrix(np.asarray(inputs).reshape(len(inputs), -1))
    saved = AffineCache(np.shape(inputs), rows, np.asmatrix(weight))
    return saved.rows * saved.weight + bias, saved


def affine_backward(upstream: np.ndarray, saved: AffineCache) -> tuple[np.ndarray, ...]:
    upstream = np.asmatrix(upstream)
    dinputs = (upstream * saved.weight.T).A.reshape(saved.shape)
    return tidy(dinputs), saved.rows.T * upstream, upstream.sum(axis=0).A1


def activate(name: str, inputs: np.ndarray) -> Pointwise:
    function, slope = ACTIVATIONS[name]
    inputs = np.asarray(inputs)
    outputs = function(inputs)
    return tidy(outputs), PointwiseCache(slope(inputs, outputs))


def relu_forward(inputs: np.ndarray) -> Pointwise:
    return activate("relu", inputs)


def sigmoid_forward(inputs: np.ndarray) -> Pointwise:
    return activate("sigmoid", inputs)


def tanh_forward(inputs: np.ndarray) -> Pointwise:
    return activate("tanh", inputs)


def dropout_forward(
    inputs: np.ndarray, p_keep: float, training: bool, generator: np.random.Generator
) -> Pointwise:
    factor = 1.0
    if training:
        factor = generator.choice([0, 1 / p_keep], np.shape(inputs), p=[1 - p_keep, p_keep])
    return tidy(np.multiply(inputs, factor)), PointwiseCache(factor)


def pointwise_backward(upstream: np.ndarray, saved: PointwiseCache) -> np.ndarray:
    return tidy(np.multiply(upstream, saved.slope))


relu_backward = sigmoid_backward = tanh_backward = dropout_backward = pointwise_backward


def batchnorm_forward(
    inputs: np.ndarray,
    scale: np.ndarray,
    shift: np.ndarray,
    avg_mean: np.ndarray,
    avg_var: np.ndarray,
    training: bool,
    memory: float = 0.9,
    tiny: float = 1e-5,
) -> tuple[np.matrix, NormCache]:
    inputs = np.asarray(inputs)
    mean, var = (inputs.mean(axis=0), inputs.var(axis=0)) if training else (avg_mean, avg_var)
    if training:
        for average, batch in (avg_mean, mean), (avg_var, var):
            np.copyto(average, memory * average + (1 - memory) * batch)
    saved = NormCache(inputs - mean, np.sqrt(var + tiny), scale)
    return tidy(scale * saved.centred / saved.std + shift), saved


def batchnorm_backward(upstream: np.ndarray, saved: NormCache) -> tuple[np.ndarray, ...]:
    upstream = np.asarray(upstream)
    dnormal = upstream * saved.scale
    dvar = -0.5 * (dnormal * saved.centred).sum(axis=0) / saved.std**3
    dcentred = dnormal / saved.std + 2 * saved.centred * dvar / len(upstream)
    dscale = (upstream * saved.centred / saved.std).sum(axis=0)
    return tidy(dcentred - dcentred.mean(axis=0)), dscale, upstream.sum(axis=0)


def softmax_loss(logits: np.ndarray, labels: np.ndarray) -> tuple[np.float64, np.matrix]:
    logits = np.asarray(logits)
    shifted = logits - logits.max(axis=1, keepdims=True)
    mass = np.exp(shifted).sum(axis=1, keepdims=True)
    right = np.arange(logits.shape[1]) == np.reshape(labels, (-1, 1))
    loss = np.log(mass).mean() - shifted[right].mean()
    return loss, tidy((np.exp(shifted) / mass - right) / len(logits))
