"""The CNN checks judge a model or a loop by what it does, however it is written."""

import importlib
import math
import runpy
import sys
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from autograder.checks import Failure

torch = pytest.importorskip("torch")
nn, F, optim, data = torch.nn, torch.nn.functional, torch.optim, torch.utils.data
ROOT = Path(__file__).parents[1]
PROVIDED = ("flow", "architecture", "probes")
IMAGES = np.random.default_rng(0).normal(size=(2, 3, 8, 8))


@pytest.fixture(scope="module")
def cnn():
    """The provided modules and the checks. What importing them changes is undone afterwards."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(ROOT / "assignments/cnn")
        patch.setattr(data.DataLoader, "__init__", data.DataLoader.__init__)
        patch.setenv("TORCHDYNAMO_DISABLE", "1")
        modules = {name: importlib.import_module(name) for name in PROVIDED}
        yield SimpleNamespace(**modules, **runpy.run_path(str(ROOT / "assignments/cnn/checks.py")))
    for name in PROVIDED:
        del sys.modules[name]
    torch.set_num_threads(threads)


# Models


def with_bias(conv, x):
    return F.conv2d(x, conv.weight, padding=1) + conv.bias.view(1, -1, 1, 1)


def zero_negatives(x):
    x[x < 0] = 0
    return x


def add_in_place(a, b):
    a += b
    return a


USUAL = {
    "conv": lambda conv, x: conv(x),
    "relu": F.relu,
    "add": lambda a, b: a + b,
    "pool": lambda x: F.max_pool2d(x, 2),
    "head": lambda x: x.flatten(1),
    "make_linear": lambda: nn.Linear(48, 5),
    "linear": lambda linear, x: linear(x),
    "dropout": lambda x, training: x,
    "end": lambda x: x,
}
AVERAGING = {"make_linear": lambda: nn.Linear(3, 5), "head": lambda x: x.mean((2, 3))}
DROPPING = {"dropout": lambda x, training: F.dropout(x, 0.5, training)}


class Net(nn.Module):
    """One of each kind of step, any of which can be written another way."""

    def __init__(self, **ways):
        super().__init__()
        self.way = SimpleNamespace(**USUAL | ways)
        self.conv, self.linear = nn.Conv2d(3, 3, 3, padding=1), self.way.make_linear()

    def forward(self, x):
        way = self.way
        x = way.pool(way.relu(way.add(way.conv(self.conv, x), x)))
        return way.end(way.linear(self.linear, way.dropout(way.head(x), self.training)))


def verdict(cnn, usual, ways):
    student, solution = (
        type("Code", (dict,), {"architecture": cnn.architecture})(Net=partial(Net, **each))
        for each in (usual | ways, usual)
    )
    uses = [((), IMAGES.shape, True), ((), (1, *IMAGES.shape[1:]), False)]
    try:
        cnn.expect_architecture(student, solution, "Net", uses)
        if "dropout" not in usual:
            cnn.expect_same_numbers(student, solution, "Net", (), IMAGES, 0)
    except Failure as failure:
        return failure.cause
    return "right"


RIGHT = {
    "clamp": {"relu": lambda x: x.clamp(min=0)},
    "clamp_min in place": {"relu": lambda x: x.clamp_min_(0)},
    "maximum": {"relu": lambda x: torch.maximum(x, torch.tensor(0.0))},
    "where": {"relu": lambda x: torch.where(x > 0, x, 0)},
    "mask": {"relu": lambda x: x * (x > 0).float()},
    "assignment": {"relu": zero_negatives},
    "hardtanh": {"relu": lambda x: F.hardtanh(x, 0, math.inf)},
    "ReLU after pool": {"relu": lambda x: x, "pool": lambda x: F.max_pool2d(x, 2).relu()},
    "+=": {"add": add_in_place},
    "explicit pad": {"conv": lambda c, x: F.conv2d(F.pad(x, (1,) * 4), c.weight, c.bias)},
    "conv bias by hand": {"conv": with_bias},
    "view": {"head": lambda x: x.view(-1, 48)},
    "channels last": {"head": lambda x: x.permute(0, 2, 3, 1).reshape(len(x), -1)},
    "matmul": {"linear": lambda linear, x: linear.bias[None] + x @ linear.weight.T},
    "lazy": {"make_linear": lambda: nn.LazyLinear(5)},
    "full-size conv": {
        "head": lambda x: x,
        "make_linear": lambda: nn.Conv2d(3, 5, 4),
        "end": lambda x: x.flatten(1),
    },
    "item and cpu": {"end": lambda x: (x.sum().item(), x.to("cpu"))[1]},
}
WRONG = {
    "ReLU6": {"relu": F.relu6},
    "leaky ReLU": {"relu": F.leaky_relu},
    "ReLU discarded": {"relu": lambda x: (x.relu(), x)[1]},
    "average pool": {"pool": lambda x: F.avg_pool2d(x, 2)},
    "detached shortcut": {"add": lambda a, b: a + b.detach()},
    "images mixed": {"head": lambda x: x.reshape(48, -1).T},
    "no bias": {"linear": lambda linear, x: x @ linear.weight.T},
    "made in forward": {"linear": lambda _, x: nn.Linear(48, 5)(x)},
    "softmax": {"end": lambda x: x.softmax(1)},
    "batch squeezed": {"end": lambda x: x.squeeze()},
}
UNKNOWN = {
    "einsum": {"linear": lambda fc, x: torch.einsum("ni,oi->no", x, fc.weight) + fc.bias},
    "image by image": {"head": lambda x: torch.stack([image.flatten() for image in x])},
    "adaptive max pool": {"pool": lambda x: F.adaptive_max_pool2d(x, 4)},
}


@pytest.mark.parametrize(
    ("ways", "expected"),
    [
        pytest.param(ways, expected, id=name)
        for expected, table in (("right", RIGHT), ("wrong", WRONG), ("review", UNKNOWN))
        for name, ways in table.items()
    ],
)
def test_a_step_is_known_by_its_effect(cnn, ways, expected):
    assert verdict(cnn, {}, ways) == expected


@pytest.mark.parametrize(
    ("head", "expected"),
    [
        (lambda x: x.mean(3).mean(2), "right"),
        (lambda x: x.flatten(2).mean(-1), "right"),
        (lambda x: x.sum(3).sum(2) / 16, "right"),
        (lambda x: F.avg_pool2d(x, 4)[:, :, 0, 0], "right"),
        (lambda x: F.adaptive_avg_pool2d(x, 1).flatten(1), "right"),
        (lambda x: x.sum((2, 3)), "wrong"),
        (lambda x: x.amax((2, 3)), "wrong"),
        (lambda x: x.reshape(len(x), 16, 3).mean(1), "wrong"),
        (lambda x: F.avg_pool2d(x, 4, padding=1).flatten(1), "wrong"),
        (lambda x: x.permute(0, 2, 3, 1).mean((1, 2)), "review"),
    ],
)
def test_global_average(cnn, head, expected):
    assert verdict(cnn, AVERAGING, {"head": head}) == expected


def by_hand(make_mask):
    return lambda x, training: x * make_mask(x) if training else x


@pytest.mark.parametrize(
    ("dropout", "expected"),
    [
        (by_hand(lambda x: 2 * (torch.rand_like(x) > 0.5)), "right"),
        (by_hand(lambda x: 2 * (torch.empty_like(x).uniform_() > 0.5)), "right"),
        (by_hand(lambda x: 2 * torch.bernoulli(torch.full_like(x, 0.5))), "right"),
        (by_hand(lambda x: 2 * torch.bernoulli(torch.full_like(x, 0.8))), "wrong"),
        (by_hand(lambda x: torch.rand_like(x) > 0.5), "wrong"),
        (lambda x, training: F.dropout(x), "wrong"),
    ],
)
def test_dropout(cnn, dropout, expected):
    assert verdict(cnn, DROPPING, {"dropout": dropout}) == expected


# Loops


def loop(make=optim.Adam, loss_of=F.cross_entropy, every=1, mixed=False, mean=np.mean, **loading):
    def train_model(model, X, y, epochs, device):
        optimizer, scaler = make(model.parameters()), torch.amp.GradScaler("cpu", enabled=mixed)
        loader = data.DataLoader(data.TensorDataset(X, y), 128, shuffle=True, **loading)
        means = []
        for _ in range(epochs):
            model.train()
            losses = []
            for number, (images, labels) in enumerate(loader, start=1):
                with torch.autocast("cpu", enabled=mixed):
                    loss = loss_of(model(images), labels)
                scaler.scale(loss).backward()
                losses.append(loss.item())
                if number % every == 0:
                    scaler.unscale_(optimizer)
                    nn.utils.clip_grad_norm_(model.parameters(), 1.0)
                    scaler.step(optimizer)
                    scaler.update()
                    optimizer.zero_grad()
            means.append(mean(losses))
            with torch.no_grad():
                model(X)
        return means

    return train_model


LOOPS = {
    "momentum": (loop(partial(optim.SGD, lr=0.05, momentum=0.9, weight_decay=5e-4)), None),
    "workers": (loop(num_workers=1, drop_last=True), None),
    "accumulation": (loop(every=3), None),
    "mixed precision": (loop(mixed=True), None),
    "label smoothing": (loop(loss_of=nn.CrossEntropyLoss(label_smoothing=0.1)), None),
    "NLL of raw scores": (loop(loss_of=F.nll_loss), "learns"),
    "ascent": (loop(partial(optim.Adam, maximize=True)), "learns"),
    "summed losses": (loop(mean=sum), "losses"),
}


@pytest.mark.parametrize(("train_model", "first_failure"), LOOPS.values(), ids=LOOPS)
def test_a_loop_is_known_by_its_effect(cnn, train_model, first_failure):
    student = SimpleNamespace(probes=cnn.probes, train_model=train_model)
    for name in ("learns", "fresh_gradients", "mode", "epochs", "losses"):
        (check,) = getattr(cnn, f"train_model_{name}")
        run = partial(check.body, student, count=1031, epochs=2, seed=0)
        if name == first_failure:
            with pytest.raises(Failure):
                run()
            return
        run()


def test_measuring_between_epochs_is_not_a_pass_of_training(cnn):
    def make():
        return nn.Sequential(nn.Flatten(), nn.Linear(4, 2))

    X, y = np.zeros((20, 1, 2, 2), np.uint8), np.arange(20) % 2
    assert cnn.probes.train_on_images(make, loop(), X, y, X, 0, "cpu")["passes"] == 3


def test_pick_device_may_ask_more_about_the_machine(cnn):
    def pick_device():
        if torch.cuda.is_available():
            print(torch.cuda.get_device_name(0))
            return torch.device("cuda", torch.cuda.current_device())
        has_mps = torch.backends.mps.is_available() and torch.backends.mps.is_built()
        return torch.device("mps" if has_mps else "cpu")

    (check,) = cnn.pick_device_order
    check.body(SimpleNamespace(probes=cnn.probes, pick_device=pick_device))
