"""nn.Sequential throughout, in-place ReLU after pooling, scheduled SGD, a model near the limits."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor, nn

_relu = partial(nn.ReLU, inplace=True)


def _conv_norm(inputs: int, outputs: int, kernel: int, stride: int = 1) -> Iterator[nn.Module]:
    yield nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)
    yield nn.BatchNorm2d(outputs)


def _head(*sizes: int, dropout_before: tuple[int, ...] = ()) -> Iterator[nn.Module]:
    yield nn.Flatten()
    for i, fans in enumerate(pairwise(sizes)):
        if i:
            yield _relu()
        if i in dropout_before:
            yield nn.Dropout()
        yield nn.Linear(*fans)


class LeNet5(nn.Sequential):
    def __init__(self, num_classes: int = 10) -> None:
        super().__init__(
            nn.Sequential(nn.Conv2d(1, 6, 5, 1, 2), nn.MaxPool2d(2), _relu()),
            nn.Sequential(nn.Conv2d(6, 16, 5), nn.MaxPool2d(2), _relu()),
            *_head(400, 120, 84, num_classes),
        )


class AlexNet(nn.Sequential):
    def __init__(self, num_classes: int = 1000) -> None:
        super().__init__()
        relu, pool = _relu(), nn.MaxPool2d(3, 2)  # stateless, so one of each will do
        self.extend([nn.Conv2d(3, 64, 11, 4, 2), pool, relu])
        self.extend([nn.Conv2d(64, 192, 5, 1, 2), pool, relu])
        self.extend([nn.Conv2d(192, 384, 3, 1, 1), relu, nn.Conv2d(384, 256, 3, 1, 1), relu])
        self.extend([nn.Conv2d(256, 256, 3, 1, 1), pool, relu, nn.AdaptiveAvgPool2d(6)])
        self.extend(_head(9216, 4096, 4096, num_classes, dropout_before=(0, 1)))


def VGG(depth: int, num_classes: int = 1000) -> nn.Sequential:
    early, late = {11: (1, 2), 16: (2, 3), 19: (2, 4)}[depth]
    net = nn.Sequential()
    for stage, (inputs, width) in enumerate(pairwise((3, 64, 128, 256, 512, 512))):
        net.append(nn.Conv2d(inputs, width, 3, 1, 1))
        for _ in range(1, early if stage < 2 else late):
            net.extend([_relu(), nn.Conv2d(width, width, 3, 1, 1)])
        net.extend([nn.MaxPool2d(2), _relu()])
    net.append(nn.AdaptiveAvgPool2d((7, 7)))
    return net.extend(_head(25088, 4096, 4096, num_classes, dropout_before=(1, 2)))


class _Residual(nn.Module):
    def __init__(self, inputs: int, stride: int, *convs: tuple[int, int, int]) -> None:
        """Each of convs is (width, kernel, stride)."""
        super().__init__()
        body, self.width = [], inputs
        for conv in convs:
            body += [*_conv_norm(self.width, *conv), _relu()]
            self.width = conv[0]
        same = (inputs, stride) == (self.width, 1)
        self.body = nn.Sequential(*body[:-1])
        self.skip = nn.Sequential(*(() if same else _conv_norm(inputs, self.width, 1, stride)))

    def forward(self, x: Tensor) -> Tensor:
        return self.body(x).add_(self.skip(x)).relu_()


class BasicBlock(_Residual):
    def __init__(self, in_channels: int, channels: int, stride: int = 1) -> None:
        super().__init__(in_channels, stride, (channels, 3, stride), (channels, 3, 1))


class Bottleneck(_Residual):
    def __init__(self, in_channels: int, channels: int, stride: int = 1) -> None:
        convs = (channels, 1, 1), (channels, 3, stride), (4 * channels, 1, 1)
        super().__init__(in_channels, stride, *convs)


class ResNet(nn.Sequential):
    def __init__(self, depth: int, num_classes: int = 1000) -> None:
        super().__init__(*_conv_norm(3, 64, 7, 2), nn.MaxPool2d(3, 2, 1), _relu())
        kind, width = {18: BasicBlock, 34: BasicBlock, 50: Bottleneck}[depth], 64
        for stage, count in enumerate((2,) * 4 if depth == 18 else (3, 4, 6, 3)):
            for i in range(count):
                block = kind(width, 64 << stage, 2 if stage and not i else 1)
                nn.init.zeros_(block.body[-1].weight)  # each block starts as its shortcut
                width = block.width
                self.append(block)
        self.extend([nn.AdaptiveAvgPool2d(1), *_head(width, num_classes)])


def pick_device() -> torch.device:
    backends = ("cuda", torch.cuda), ("mps", torch.backends.mps)
    return torch.device(next((name for name, b in backends if b.is_available()), "cpu"))


def train_model(
    model: nn.Module, X: Tensor, y: Tensor, epochs: int, device: torch.device
) -> Tensor:
    model.to(device).train().zero_grad()
    X, y = X.to(device), y.to(device)
    batches = -(-len(X) // 64)
    steps = max(epochs * batches, 1)
    optimiser = torch.optim.SGD(model.parameters(), 0.08, 0.9, weight_decay=5e-4, nesterov=True)
    # Up for the first fifth of the steps, then down to zero.
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda t: min(5 * (t + 1) / steps, 1.25 * (1 - t / steps), 1)
    )
    totals = torch.zeros(epochs, device=device)
    for epoch in range(epochs):
        for rows in torch.rand(len(X), device=device).argsort().tensor_split(batches):
            each = F.cross_entropy(model(X[rows]), y[rows], reduction="none")
            each.mean().backward()
            nn.utils.clip_grad_norm_(model.parameters(), 2.0)
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
            totals[epoch] += each.detach().sum()
    return totals.cpu() / len(X)


def predict(model: nn.Module, X: Tensor, device: torch.device) -> Tensor:
    was_training = model.training
    model.to(device).eval()
    with torch.inference_mode():
        labels = torch.cat([model(part.to(device)).max(1).indices for part in X.split(250)])
    model.train(was_training)
    return labels.cpu()


class _Normalise(nn.Module):
    """Standardise the pixels, and in training mirror a random quarter of the images."""

    def __init__(self, mean: float, std: float) -> None:
        super().__init__()
        self.register_buffer("moments", torch.tensor([mean, std]))

    def forward(self, x: Tensor) -> Tensor:
        if self.training:
            x = torch.where(torch.rand_like(x[:, :1, :1, :1]) < 0.25, x.flip(3), x)
        return (x - self.moments[0]) / self.moments[1]


def make_model(num_classes: int = 10) -> nn.Module:
    # With ten classes: 494,886 parameters and 9.6 million multiply-adds.
    return nn.Sequential(
        _Normalise(0.286, 0.353),
        nn.Sequential(*_conv_norm(1, 32, 3), nn.MaxPool2d(2), _relu()),
        nn.Sequential(*_conv_norm(32, 64, 3), nn.MaxPool2d(2), _relu()),
        nn.Sequential(*_conv_norm(64, 96, 3), _relu(), *_conv_norm(96, 64, 3), _relu()),
        *_head(64 * 7 * 7, 116, num_classes),
    )
