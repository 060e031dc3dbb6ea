"""Provided for the checks: small models that note how they are trained and used."""

import os
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import Any
from unittest import mock

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader

Function = Callable[..., Any]
CPU = torch.device("cpu")
CLASSES = 10


def _stay_in_one_process() -> None:
    """Graded code cannot start processes, so loaders and torch.compile must do without."""
    original = DataLoader.__init__

    def init(self: Any, *args: Any, **kwargs: Any) -> None:
        original(self, *args, **kwargs)
        self.num_workers = self.timeout = 0

    DataLoader.__init__ = init  # type: ignore[method-assign]
    os.environ["TORCHDYNAMO_DISABLE"] = "1"


_stay_in_one_process()


def device_picked(pick_device: Function, cuda: bool, mps: bool) -> str:
    """What pick_device says on a machine with these accelerators."""
    fakes: dict[Function, Any] = {
        torch.cuda.is_available: cuda,
        torch.cuda.device_count: int(cuda),
        torch.backends.mps.is_available: mps,
        torch.backends.mps.is_built: mps,
        torch.mps.device_count: int(mps),
    }
    if cuda:
        fakes |= {torch.cuda.current_device: 0, torch.cuda.get_device_name: "GPU"}
    own_module = sys.modules.get(getattr(pick_device, "__module__", ""), torch.cuda)
    with ExitStack() as patches:
        for module in (torch.cuda, torch.backends.mps, torch.mps, own_module):
            for name, value in list(vars(module).items()):
                for real, answer in fakes.items():
                    if value is real:
                        patches.enter_context(mock.patch.object(module, name, return_value=answer))
        picked = pick_device()
    return picked.type if isinstance(picked, torch.device) else f"a {type(picked).__name__}"


def _numbered_images(count: int, seed: int) -> tuple[Tensor, Tensor]:
    """An image's first row of pixels holds its number and label, and its second row noise."""
    rng = np.random.default_rng(seed)
    y = torch.tensor(rng.integers(CLASSES, size=count))
    X = torch.zeros(count, 1, 28, 28)
    X[:, 0, 0, 0] = torch.arange(count) / count
    X[torch.arange(count), 0, 0, 1 + y] = 1
    X[:, 0, 1] = torch.tensor(rng.random((count, 28)))
    return X, y


class Trainee(nn.Module):
    """Notes each batch that is differentiated, and the state of its gradient at that moment."""

    def __init__(self, X: Tensor) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(CLASSES, CLASSES))
        self.steps: list[dict[str, Any]] = []
        self._X, self._seen = X.clone(), 0
        self._last_weight = self.weight.detach().clone()

    def forward(self, x: Tensor) -> Tensor:
        pixels = x.reshape(len(x), 28, 28)
        rows = (pixels[:, 0, 0] * len(self._X)).round().long().clamp(0, len(self._X) - 1)
        label, noise = pixels[:, 0, 1 : 1 + CLASSES], pixels[:, 1, :CLASSES]
        # The true score rises as rows go by, so that the epochs' losses differ.
        progress = self._seen / len(self._X)
        scores = 0.1 * torch.tanh(label @ self.weight) + 4 * noise + 0.4 * progress * label
        step = {
            "rows": rows.numpy(),
            "scores": scores.detach().numpy().copy(),
            "training": self.training,
            "as_given": x.shape[1:] == self._X.shape[1:] and torch.equal(x, self._X[rows]),
        }
        if scores.requires_grad:
            scores.register_hook(lambda dscores: self._note(step, dscores))
        return scores.clone()

    def _note(self, step: dict[str, Any], dscores: Tensor) -> None:
        step["dscores"] = dscores.numpy().copy()
        step["moved"] = not torch.equal(self.weight, self._last_weight)
        step["cleared"] = self.weight.grad is None or not self.weight.grad.any()
        self._last_weight = self.weight.detach().clone()
        self._seen += len(dscores)
        self.steps.append(step)


def watch_training(train_model: Function, count: int, epochs: int, seed: int) -> dict[str, Any]:
    X, y = _numbered_images(count, seed)
    model, given = Trainee(X).eval(), (X.clone(), y.clone())
    losses = train_model(model, *given, epochs, CPU)
    with suppress(TypeError, ValueError, RuntimeError):
        losses = [float(loss) for loss in losses]
    weight = model.weight.detach()
    return {
        "steps": model.steps,
        "y": y.numpy(),
        "losses": losses,
        "learned": float(weight.diagonal().mean() - weight.mean()),
        "data_unchanged": torch.equal(given[0], X) and torch.equal(given[1], y),
    }


class Expert(nn.Module):
    """Reads the label from the image. In training mode it would also update its batch norm."""

    def __init__(self) -> None:
        super().__init__()
        self.norm = nn.BatchNorm2d(1)
        self.modes: list[bool] = []

    def forward(self, x: Tensor) -> Tensor:
        self.modes.append(self.training)
        return self.norm(x)[:, 0, 0, 1 : 1 + CLASSES] - 3


def watch_predicting(predict: Function, count: int, seed: int) -> dict[str, Any]:
    X, y = _numbered_images(count, seed)
    model, given = Expert().train(), X.clone()
    before = {name: value.clone() for name, value in model.state_dict().items()}
    labels = predict(model, given, CPU)
    return {
        "is_tensor": isinstance(labels, Tensor),
        "labels": labels.detach() if isinstance(labels, Tensor) else labels,
        "y": y.numpy(),
        "in_training_mode": any(model.modes),
        "model_unchanged": all(torch.equal(v, before[k]) for k, v in model.state_dict().items()),
        "data_unchanged": torch.equal(given, X),
    }


def train_on_images(
    make: Function, train_model: Function, X: Any, y: Any, X_test: Any, seed: int, device: str
) -> dict[str, Any]:
    """Scores for the test images after three epochs, and how many passes were really made."""
    torch.manual_seed(seed)
    model, seen = make(), []
    model.register_forward_pre_hook(
        lambda m, x: seen.append(len(x[0]) * (m.training and torch.is_grad_enabled()))
    )
    try:
        train_model(model, torch.tensor(X) / 255, torch.tensor(y), 3, torch.device(device))
        model.to(device).train(False)
        parts = (torch.tensor(part, device=device) / 255 for part in np.array_split(X_test, 20))
        scores = np.concatenate([model(part).numpy(force=True) for part in parts])
    except RuntimeError:
        if device == "cpu":
            raise
        # An accelerator must not cost points that the CPU would give.
        return train_on_images(make, train_model, X, y, X_test, seed, "cpu")
    return {"scores": scores, "passes": sum(seen) / len(X)}
