"""LeNet-5, AlexNet and VGG, each with its classifier defined before its convs."""

import torch.nn.functional as F
from ops import PaddedConv, checked, rectify
from torch import Tensor, nn

VGG_STAGES = {11: (1, 1, 2, 2, 2), 16: (2, 2, 3, 3, 3), 19: (2, 2, 4, 4, 4)}
VGG_WIDTHS = (3, 64, 128, 256, 512, 512)


class LeNet5(nn.Module):
    def __init__(self, classes: int = 10) -> None:
        super().__init__()
        self.output = nn.Linear(84, classes)
        self.f6 = nn.Linear(120, 84)
        self.c5 = nn.Linear(400, 120)
        self.c3 = nn.Conv2d(6, 16, (5, 5), padding="valid")
        self.c1 = PaddedConv(1, 6, 5, 1, 2)

    def forward(self, images: Tensor) -> Tensor:
        h = F.max_pool2d(rectify(self.c1(checked(images)), "clamp"), (2, 2))
        h = F.max_pool2d(rectify(self.c3(h), "maximum"), (2, 2))
        h = rectify(self.c5(h.view(-1, 400)), "mask")
        return self.output(rectify(self.f6(h), "clamp"))


class AlexNet(nn.Module):
    def __init__(self, classes: int = 1000) -> None:
        super().__init__()
        self.parts = nn.ModuleDict(
            {
                "fc8": nn.Linear(4096, classes),
                "fc7": nn.Linear(4096, 4096),
                "fc6": nn.Linear(9216, 4096),
                "conv5": nn.Conv2d(256, 256, 3, padding="same"),
                "conv4": nn.Conv2d(384, 256, 3, padding="same"),
                "conv3": nn.Conv2d(192, 384, 3, padding="same"),
                "conv2": nn.Conv2d(64, 192, 5, padding="same"),
                "conv1": PaddedConv(3, 64, 11, 4, 2),
            }
        )

    def forward(self, images: Tensor) -> Tensor:
        h = checked(images)
        for number in range(1, 6):
            h = rectify(self.parts[f"conv{number}"](h), "mask")
            if number in {1, 2, 5}:
                h = F.max_pool2d(h, kernel_size=3, stride=2)
        for name in "fc6", "fc7":
            h = F.dropout(h, 0.5, self.training).reshape(len(h), -1)
            h = rectify(self.parts[name](h), "where")
        return self.parts["fc8"](h)


class VGG(nn.Module):
    def __init__(self, layers: int, classes: int = 1000) -> None:
        super().__init__()
        self.output = nn.Linear(4096, classes)
        self.dense = nn.ModuleList(nn.Linear(inputs, 4096) for inputs in (25088, 4096))
        self.stages = nn.ModuleList(
            nn.ModuleList(
                nn.Conv2d(VGG_WIDTHS[s + min(i, 1)], VGG_WIDTHS[s + 1], 3, padding="same")
                for i in range(count)
            )
            for s, count in enumerate(VGG_STAGES[layers])
        )
        self.last_features: Tensor | None = None  # for plotting

    def forward(self, images: Tensor) -> Tensor:
        h = images
        for stage in self.stages:
            for conv in stage:
                h = rectify(conv(h), "clamp")
            h = F.max_pool2d(h, 2, 2)
        h = h.contiguous().view(h.size(0), -1)
        self.last_features = h.detach().to("cpu")
        for linear in self.dense:
            h = F.dropout(rectify(linear(h), "maximum"), training=self.training)
        return self.output(h)
