"""Small operations spelled out by hand."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

RECTIFIERS = {
    "clamp": lambda t: t.clamp(min=0),
    "maximum": lambda t: torch.maximum(t, torch.zeros_like(t)),
    "mask": lambda t: t * (t > 0).float(),
    "where": lambda t: torch.where(t > 0, t, 0.0),
}


def rectify(signal: Tensor, how: str) -> Tensor:
    return RECTIFIERS[how](signal)


def checked(images: Tensor) -> Tensor:
    if torch.isnan(images).any().item():
        raise ValueError("the images contain NaN")
    return images


class PaddedConv(nn.Conv2d):
    """A conv that adds its border of zeros as a step of its own."""

    def __init__(
        self, inputs: int, outputs: int, kernel: int, step: int, border: int, bias: bool = True
    ) -> None:
        super().__init__(inputs, outputs, kernel, stride=step, bias=bias)
        self.border = border

    def forward(self, signal: Tensor) -> Tensor:
        return super().forward(F.pad(signal, [self.border] * 4))


class ConvNorm(nn.Module):
    def __init__(self, inputs: int, outputs: int, kernel: int, step: int = 1) -> None:
        super().__init__()
        self.norm = nn.BatchNorm2d(outputs)
        if step == 1:
            self.conv = nn.Conv2d(inputs, outputs, kernel, padding="same", bias=False)
        else:
            self.conv = PaddedConv(inputs, outputs, kernel, step, kernel // 2, bias=False)

    def forward(self, signal: Tensor) -> Tensor:
        return self.norm(self.conv(signal))
