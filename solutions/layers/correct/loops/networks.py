"""A careful beginner: every layer written out in turn, with the caches kept in a dict."""

import math

import numpy as np

import layers


def add_penalty(loss: float, grads: dict, params: dict, reg: float) -> list:
    for name in params:
        if name[0] == "W":
            loss += reg * np.sum(params[name] ** 2)
            grads[name] = np.array(grads[name]) + 2 * reg * params[name]
    return [float(loss), grads]


class FullyConnectedNet:
    def __init__(
        self, sizes: list[int], rng: np.random.Generator, reg: float = 0.0, keep: float = 1.0
    ) -> None:
        self.rng = rng
        self.reg = reg
        self.keep = keep
        self.depth = len(sizes) - 1
        self.params = {}
        for i in range(1, self.depth + 1):
            std = math.sqrt(2 / sizes[i - 1])
            self.params["W" + str(i)] = rng.normal(0, std, (sizes[i - 1], sizes[i]))
            self.params["b" + str(i)] = np.zeros(sizes[i])

    def forward(self, X: np.ndarray, train: bool) -> list:
        caches = {}
        out = X
        for i in range(1, self.depth + 1):
            W, b = self.params["W" + str(i)], self.params["b" + str(i)]
            out, caches["affine", i] = layers.affine_forward(out, W, b)
            if i < self.depth:
                out, caches["relu", i] = layers.relu_forward(out)
                out, caches["dropout", i] = layers.dropout_forward(out, self.keep, train, self.rng)
        return [out, caches]

    def scores(self, X: np.ndarray) -> list:
        return self.forward(X, False)[0]

    def loss(self, X: np.ndarray, y: np.ndarray) -> list:
        scores, caches = self.forward(X, True)
        loss, dout = layers.softmax_loss(scores, y)
        grads = {}
        for i in range(self.depth, 0, -1):
            if i < self.depth:
                dout = layers.dropout_backward(dout, caches["dropout", i])
                dout = layers.relu_backward(dout, caches["relu", i])
            dout, dW, db = layers.affine_backward(dout, caches["affine", i])
            grads["W" + str(i)] = dW
            grads["b" + str(i)] = db
        return add_penalty(loss, grads, self.params, self.reg)


class ConvNet:
    def __init__(
        self,
        input_shape: tuple[int, int, int],
        num_filters: int,
        filter_size: int,
        hidden: int,
        num_classes: int,
        rng: np.random.Generator,
        reg: float = 0.0,
    ) -> None:
        C, H, W = input_shape
        k = filter_size
        pooled = num_filters * (H // 2) * (W // 2)
        print("the hidden layer has", pooled, "inputs")
        self.reg = reg
        self.pad = (k - 1) // 2
        self.params = {}
        self.params["W1"] = rng.normal(0, math.sqrt(2 / (C * k * k)), (num_filters, C, k, k))
        self.params["b1"] = np.zeros(num_filters)
        self.params["W2"] = rng.normal(0, math.sqrt(2 / pooled), (pooled, hidden))
        self.params["b2"] = np.zeros(hidden)
        self.params["W3"] = rng.normal(0, math.sqrt(2 / hidden), (hidden, num_classes))
        self.params["b3"] = np.zeros(num_classes)

    def forward(self, X: np.ndarray) -> list:
        p = self.params
        caches = {}
        out, caches["conv"] = layers.conv_forward(X, p["W1"], p["b1"], 1, self.pad)
        out, caches["relu1"] = layers.relu_forward(out)
        out, caches["pool"] = layers.max_pool_forward(out, (2, 2), 2)
        out, caches["affine2"] = layers.affine_forward(out, p["W2"], p["b2"])
        out, caches["relu2"] = layers.relu_forward(out)
        out, caches["affine3"] = layers.affine_forward(out, p["W3"], p["b3"])
        return [out, caches]

    def scores(self, X: np.ndarray) -> list:
        return self.forward(X)[0]

    def loss(self, X: np.ndarray, y: np.ndarray) -> list:
        scores, caches = self.forward(X)
        loss, dout = layers.softmax_loss(scores, y)
        grads = {}
        dout, grads["W3"], grads["b3"] = layers.affine_backward(dout, caches["affine3"])
        dout = layers.relu_backward(dout, caches["relu2"])
        dout, grads["W2"], grads["b2"] = layers.affine_backward(dout, caches["affine2"])
        dout = layers.max_pool_backward(dout, caches["pool"])
        dout = layers.relu_backward(dout, caches["relu1"])
        dout, grads["W1"], grads["b1"] = layers.conv_backward(dout, caches["conv"])
        return add_penalty(loss, grads, self.params, self.reg)


if __name__ == "__main__":
    net = FullyConnectedNet([2, 4, 2], np.random.default_rng(0))
    print("loss:", net.loss(np.eye(2), np.array([0, 1]))[0])
