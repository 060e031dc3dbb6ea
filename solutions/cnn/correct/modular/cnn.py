"""Helper modules, renamed parameters, forwards that need real data, and a leftover import."""

import math
from dataclasses import dataclass

import numpy as np
import torch
import torchvision  # noqa: F401
from classics import VGG, AlexNet, LeNet5  # noqa: F401
from residual import BasicBlock, Bottleneck, Compact, ResNet  # noqa: F401
from torch import Tensor, nn


@dataclass(frozen=True)
class Recipe:
    batch: int = 50
    peak_rate: float = 3e-3

    def rate(self, progress: float) -> float:
        return self.peak_rate * (1 + math.cos(math.pi * progress)) / 2


def pick_device() -> torch.device:
    found = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    return torch.device(next(filter(found.get, found), "cpu"))


def train_model(
    net: nn.Module, images: Tensor, labels: Tensor, passes: int, where: torch.device
) -> np.ndarray:
    recipe, count = Recipe(), len(labels)
    optimiser = torch.optim.AdamW(net.to(where).parameters())
    history = np.zeros(passes, dtype=np.float32)
    for done in range(passes):
        net.train()
        order = torch.randperm(count)
        for start in range(0, count, recipe.batch):
            rows = order[start : start + recipe.batch]
            optimiser.param_groups[0]["lr"] = recipe.rate((done + start / count) / passes)
            log_p = net(images[rows].to(where)).log_softmax(dim=1)
            loss = -log_p.gather(1, labels[rows, None].to(where)).mean()
            net.zero_grad(set_to_none=False)
            loss.backward()
            optimiser.step()
            history[done] += loss.item() * len(rows) / count
        net.eval()
    return history


def predict(net: nn.Module, images: Tensor, where: torch.device) -> Tensor:
    net.to(where).train(False)
    parts = [net(part.to(where)).detach().to("cpu") for part in images.split(100)]
    return torch.vstack(parts).softmax(dim=1).argmax(dim=1).int()


def make_model(classes: int = 10) -> nn.Module:
    return Compact(classes)
