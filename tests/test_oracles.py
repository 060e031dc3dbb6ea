"""The solutions agree with torch."""

import runpy
import sys

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from helpers import ROOT
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

sizes = st.integers(1, 5)
rngs = st.integers(0, 999).map(np.random.default_rng)


def load(name, file=None):
    folder = ROOT / "solutions" / name
    sys.path.insert(0, str(folder))
    try:
        return runpy.run_path(str(folder / f"{file or name}.py"))
    finally:
        sys.path.pop(0)


knn, svm, sgd, layers, cnn = map(load, ["knn", "svm", "sgd", "layers", "cnn"])
networks = load("layers", "networks")


def leaves(*arrays):
    return [torch.tensor(array, requires_grad=True) for array in arrays]


def close(got, expected):
    assert_allclose(got, expected.detach().numpy(), rtol=1e-8, atol=1e-9)


@given(rngs, sizes, sizes, sizes)
def test_distances(rng, M, N, D):
    X, X_train = rng.normal(size=(M, D)), rng.normal(size=(N, D))
    for function, p in {"l1_distances": 1, "l2_distances_loops": 2, "l2_distances": 2}.items():
        close(knn[function](X, X_train), torch.cdist(*leaves(X, X_train), p=p))


@given(rngs, sizes, st.integers(1, 8))
def test_vote(rng, M, k):
    dists, y = rng.random((M, 8)), rng.integers(3, size=8)
    voters = torch.tensor(y)[torch.tensor(dists).topk(k, largest=False).indices]
    close(knn["predict_labels"](dists, y, k), F.one_hot(voters).sum(1).argmax(1))


@given(rngs, sizes, sizes, st.integers(2, 5), st.sampled_from([0, 3.0]), st.floats(0.1, 3))
def test_linear_losses(rng, N, D, C, reg, delta):
    W, X, y = rng.normal(size=(D, C)), rng.normal(size=(N, D)), rng.integers(C, size=N)

    def hinge(scores, y):
        return C * F.multi_margin_loss(scores, y, margin=delta)

    for kind, oracle, options in [("svm", hinge, [delta]), ("softmax", F.cross_entropy, [])]:
        (weights,) = leaves(W)
        loss = oracle(torch.tensor(X) @ weights, torch.tensor(y)) + reg * weights.square().sum()
        loss.backward()
        for style in ("naive", "vectorized"):
            got, dW = svm[f"{kind}_loss_{style}"](W, X, y, reg, *options)
            close(got, loss)
            close(dW, weights.grad)
    single = hinge(torch.tensor(X[:1] @ W), torch.tensor(y[:1]))
    close(svm["svm_loss_single"](W, X[0], y[0], delta), single)


@pytest.mark.parametrize(
    ("rule", "config", "optimizer", "options"),
    [
        ("sgd", {}, "SGD", {}),
        ("sgd_momentum", {"momentum": 0.8}, "SGD", {"momentum": 0.8}),
        ("rmsprop", {"decay_rate": 0.7, "epsilon": 0.01}, "RMSprop", {"alpha": 0.7, "eps": 0.01}),
        (
            "adam",
            {"beta1": 0.8, "beta2": 0.9, "epsilon": 0.01},
            "Adam",
            {"betas": (0.8, 0.9), "eps": 0.01},
        ),
    ],
)
def test_update_rules(rule, config, optimizer, options):
    w, *gradients = np.random.default_rng(0).normal(size=(8, 3, 2))
    (weights,) = leaves(w)
    oracle = getattr(torch.optim, optimizer)([weights], lr=0.1, **options)
    config = config | {"learning_rate": 0.1}
    for dw in gradients:
        weights.grad = torch.tensor(dw)
        oracle.step()
        w, config = sgd[rule](w, dw, config)
        close(w, weights)


def test_numeric_gradient():
    x = np.random.default_rng(0).normal(size=(2, 3))
    (leaf,) = leaves(x)
    leaf.sin().prod().backward()
    close(sgd["numeric_gradient"](lambda x: np.sin(x).prod(), x), leaf.grad)


def agree(rng, layer, oracle, inputs, *options):
    out, cache = layers[f"{layer}_forward"](*inputs, *options)
    tensors, dout = leaves(*inputs), rng.normal(size=out.shape)
    expected = oracle(*tensors)
    expected.backward(torch.tensor(dout))
    close(out, expected)
    gradients = layers[f"{layer}_backward"](dout, cache)
    for gradient, tensor in zip(gradients if inputs[1:] else [gradients], tensors, strict=True):
        close(gradient, tensor.grad)


@given(rngs, st.integers(2, 5), sizes, sizes)
def test_dense_layers(rng, N, D, M):
    x = rng.normal(size=(N, D))
    for layer in ("relu", "sigmoid", "tanh"):
        agree(rng, layer, getattr(torch, layer), [x])
    inputs = [rng.normal(size=shape) for shape in [(N, D, 2), (2 * D, M), M]]
    agree(rng, "affine", lambda x, w, b: F.linear(x.flatten(1), w.T, b), inputs)

    gamma, beta, mean = rng.normal(size=(3, D))
    var, theirs = np.ones(D), [torch.tensor(mean), torch.ones(D).double()]
    oracle = lambda x, gamma, beta: F.batch_norm(x, *theirs, gamma, beta, True, 0.3)  # noqa: E731
    agree(rng, "batchnorm", oracle, [x, gamma, beta], mean, var, True, 0.7)
    close(mean, theirs[0])
    # torch's running variance is unbiased, and the course's is not.
    close(var, 0.7 + (theirs[1] - 0.7) * (N - 1) / N)
    expected = F.batch_norm(*map(torch.tensor, (x, mean, var, gamma, beta)))
    close(layers["batchnorm_forward"](x, gamma, beta, mean, var, False)[0], expected)


@given(rngs, st.tuples(sizes, sizes), st.integers(1, 3), st.integers(0, 2))
def test_windowed_layers(rng, size, stride, pad):
    x, w, b = (rng.normal(size=shape) for shape in [(2, 2, 6, 7), (3, 2, *size), 3])
    agree(rng, "conv", lambda *args: F.conv2d(*args, stride, pad), [x, w, b], stride, pad)
    agree(rng, "max_pool", lambda x: F.max_pool2d(x, size, stride), [x], size, stride)


def test_networks():
    def dense(x, *params):
        return (x @ params[0] + params[1]).relu() @ params[2] + params[3]

    def conv(x, W1, b1, *rest):
        return dense(F.max_pool2d(F.conv2d(x, W1, b1, padding="same").relu(), 2).flatten(1), *rest)

    rng = np.random.default_rng(0)
    for net, oracle, shape in [
        (networks["FullyConnectedNet"]([4, 5, 3], rng, 0.2), dense, (4,)),
        (networks["ConvNet"]((2, 4, 6), 3, 3, 5, 3, rng, 0.2), conv, (2, 4, 6)),
    ]:
        X, y, params = rng.normal(size=(6, *shape)), np.arange(6) % 3, leaves(*net.params.values())
        scores = oracle(torch.tensor(X), *params)
        penalty = 0.2 * sum(W.square().sum() for W in params[::2])
        (loss := F.cross_entropy(scores, torch.tensor(y)) + penalty).backward()
        got, grads = net.loss(X, y)
        close(net.scores(X), scores)
        close(got, loss)
        for key, param in zip(net.params, params, strict=True):
            close(grads[key], param.grad)


@pytest.mark.parametrize(
    ("model", "args", "count"),
    [
        ("LeNet5", [], 61_706),
        ("AlexNet", [], 61_100_840),
        ("VGG", [11], 132_863_336),
        ("VGG", [16], 138_357_544),
        ("VGG", [19], 143_667_240),
        ("ResNet", [18], 11_689_512),
        ("ResNet", [34], 21_797_672),
        ("ResNet", [50], 25_557_032),
    ],
)
def test_published_parameter_counts(model, args, count):
    with torch.device("meta"):
        assert sum(parameter.numel() for parameter in cnn[model](*args).parameters()) == count
