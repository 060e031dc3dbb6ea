"""Residual blocks that compute the shortcut first, and the networks built from them."""

import torch
import torch.nn.functional as F
from ops import ConvNorm, checked, rectify
from torch import Tensor, nn


def shortcut(inputs: int, outputs: int, step: int) -> nn.Module:
    return nn.Identity() if inputs == outputs and step == 1 else ConvNorm(inputs, outputs, 1, step)


class BasicBlock(nn.Module):
    expansion = 1

    def __init__(self, inplanes: int, planes: int, step: int = 1) -> None:
        super().__init__()
        self.bypass = shortcut(inplanes, planes, step)
        self.second = ConvNorm(planes, planes, 3)
        self.first = ConvNorm(inplanes, planes, 3, step)

    def forward(self, signal: Tensor) -> Tensor:
        bypassed = self.bypass(signal)
        return rectify(bypassed + self.second(rectify(self.first(signal), "mask")), "maximum")


class Bottleneck(nn.Module):
    expansion = 4

    def __init__(self, inplanes: int, planes: int, step: int = 1) -> None:
        super().__init__()
        self.widen = ConvNorm(planes, 4 * planes, 1)
        self.bypass = shortcut(inplanes, 4 * planes, step)
        self.narrow = ConvNorm(inplanes, planes, 1)
        self.mix = ConvNorm(planes, planes, 3, step)

    def forward(self, signal: Tensor) -> Tensor:
        bypassed = self.bypass(signal)
        for unit in self.narrow, self.mix:
            signal = rectify(unit(signal), "clamp")
        return rectify(torch.add(bypassed, self.widen(signal)), "mask")


PLANS = {
    18: (BasicBlock, (2, 2, 2, 2)),
    34: (BasicBlock, (3, 4, 6, 3)),
    50: (Bottleneck, (3, 4, 6, 3)),
}


class ResNet(nn.Module):
    def __init__(self, layers: int, classes: int = 1000) -> None:
        super().__init__()
        block, counts = PLANS[layers]
        self.output = nn.Linear(512 * block.expansion, classes)
        self.trunk = nn.ModuleDict()
        inplanes = 64
        for planes, step, count in zip((64, 128, 256, 512), (1, 2, 2, 2), counts, strict=True):
            for i in range(count):
                self.trunk[f"w{planes}_{i}"] = block(inplanes, planes, 1 if i else step)
                inplanes = planes * block.expansion
        self.stem = ConvNorm(3, 64, 7, 2)

    def forward(self, images: Tensor) -> Tensor:
        h = F.max_pool2d(rectify(self.stem(checked(images)), "clamp"), 3, 2, 1)
        for block in self.trunk.values():
            h = block(h)
        h = nn.AvgPool2d(tuple(h.shape[2:]))(h)
        return self.output(h.squeeze(3).squeeze(2))


class Compact(nn.Module):
    """A small design with one residual block, a grouped conv and functional dropout."""

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.output = nn.Linear(48 * 7 * 7, classes)
        self.block = BasicBlock(32, 48)
        self.grouped = nn.Conv2d(16, 32, 3, padding="same", groups=2)
        self.stem = ConvNorm(1, 16, 5)

    def forward(self, images: Tensor) -> Tensor:
        h = rectify(F.max_pool2d(self.stem(checked(images)), 2), "clamp")
        h = self.block(rectify(F.max_pool2d(self.grouped(h), 2), "clamp"))
        return self.output(F.dropout(h.reshape(len(h), -1), 0.1, self.training))
