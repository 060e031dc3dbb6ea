"""A careful beginner: attributes and F.relu, a DataLoader, default Adam and a small model."""

import torch
import torch.nn.functional as F
from torch import nn
from torch.utils.data import DataLoader, TensorDataset


class LeNet5(nn.Module):
    def __init__(self, num_classes: int = 10) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(1, 6, 5, padding=2)
        self.conv2 = nn.Conv2d(6, 16, 5)
        self.fc1 = nn.Linear(16 * 5 * 5, 120)
        self.fc2 = nn.Linear(120, 84)
        self.fc3 = nn.Linear(84, num_classes)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        x = F.max_pool2d(F.relu(self.conv1(x)), 2)
        x = F.max_pool2d(F.relu(self.conv2(x)), 2)
        x = torch.flatten(x, 1)
        x = F.relu(self.fc1(x))
        x = F.relu(self.fc2(x))
        return self.fc3(x)


class AlexNet(nn.Module):
    def __init__(self, num_classes: int = 1000) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(3, 64, 11, stride=4, padding=2)
        self.conv2 = nn.Conv2d(64, 192, 5, padding=2)
        self.conv3 = nn.Conv2d(192, 384, 3, padding=1)
        self.conv4 = nn.Conv2d(384, 256, 3, padding=1)
        self.conv5 = nn.Conv2d(256, 256, 3, padding=1)
        self.pool = nn.MaxPool2d(3, stride=2)
        self.dropout = nn.Dropout(0.5)
        self.fc1 = nn.Linear(256 * 6 * 6, 4096)
        self.fc2 = nn.Linear(4096, 4096)
        self.fc3 = nn.Linear(4096, num_classes)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        x = self.pool(F.relu(self.conv1(x)))
        x = self.pool(F.relu(self.conv2(x)))
        x = F.relu(self.conv3(x))
        x = F.relu(self.conv4(x))
        x = self.pool(F.relu(self.conv5(x)))
        x = torch.flatten(x, 1)
        x = F.relu(self.fc1(self.dropout(x)))
        x = F.relu(self.fc2(self.dropout(x)))
        return self.fc3(x)


class VGG(nn.Module):
    def __init__(self, depth: int, num_classes: int = 1000) -> None:
        super().__init__()
        if depth == 11:
            self.counts = [1, 1, 2, 2, 2]
        elif depth == 16:
            self.counts = [2, 2, 3, 3, 3]
        elif depth == 19:
            self.counts = [2, 2, 4, 4, 4]
        else:
            raise ValueError("depth must be 11, 16 or 19")
        widths = [64, 128, 256, 512, 512]
        self.convs = nn.ModuleList()
        channels = 3
        for stage in range(5):
            for _ in range(self.counts[stage]):
                self.convs.append(nn.Conv2d(channels, widths[stage], 3, padding=1))
                channels = widths[stage]
        self.dropout = nn.Dropout(0.5)
        self.fc1 = nn.Linear(512 * 7 * 7, 4096)
        self.fc2 = nn.Linear(4096, 4096)
        self.fc3 = nn.Linear(4096, num_classes)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        done = 0
        for count in self.counts:
            for i in range(count):
                x = F.relu(self.convs[done + i](x))
            done += count
            x = F.max_pool2d(x, 2)
        x = torch.flatten(x, 1)
        x = self.dropout(F.relu(self.fc1(x)))
        x = self.dropout(F.relu(self.fc2(x)))
        return self.fc3(x)


class BasicBlock(nn.Module):
    def __init__(self, in_channels: int, channels: int, stride: int = 1) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(in_channels, channels, 3, stride=stride, padding=1, bias=False)
        self.norm1 = nn.BatchNorm2d(channels)
        self.conv2 = nn.Conv2d(channels, channels, 3, padding=1, bias=False)
        self.norm2 = nn.BatchNorm2d(channels)
        self.changes_shape = stride != 1 or in_channels != channels
        if self.changes_shape:
            self.skip_conv = nn.Conv2d(in_channels, channels, 1, stride=stride, bias=False)
            self.skip_norm = nn.BatchNorm2d(channels)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        out = F.relu(self.norm1(self.conv1(x)))
        out = self.norm2(self.conv2(out))
        if self.changes_shape:
            x = self.skip_norm(self.skip_conv(x))
        return F.relu(out + x)


class Bottleneck(nn.Module):
    def __init__(self, in_channels: int, channels: int, stride: int = 1) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(in_channels, channels, 1, bias=False)
        self.norm1 = nn.BatchNorm2d(channels)
        self.conv2 = nn.Conv2d(channels, channels, 3, stride=stride, padding=1, bias=False)
        self.norm2 = nn.BatchNorm2d(channels)
        self.conv3 = nn.Conv2d(channels, 4 * channels, 1, bias=False)
        self.norm3 = nn.BatchNorm2d(4 * channels)
        self.changes_shape = stride != 1 or in_channels != 4 * channels
        if self.changes_shape:
            self.skip_conv = nn.Conv2d(in_channels, 4 * channels, 1, stride=stride, bias=False)
            self.skip_norm = nn.BatchNorm2d(4 * channels)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        out = F.relu(self.norm1(self.conv1(x)))
        out = F.relu(self.norm2(self.conv2(out)))
        out = self.norm3(self.conv3(out))
        if self.changes_shape:
            x = self.skip_norm(self.skip_conv(x))
        return F.relu(out + x)


class ResNet(nn.Module):
    def __init__(self, depth: int, num_classes: int = 1000) -> None:
        super().__init__()
        if depth not in (18, 34, 50):
            raise ValueError("depth must be 18, 34 or 50")
        counts = [2, 2, 2, 2] if depth == 18 else [3, 4, 6, 3]
        widths = [64, 128, 256, 512]
        self.conv = nn.Conv2d(3, 64, 7, stride=2, padding=3, bias=False)
        self.norm = nn.BatchNorm2d(64)
        self.blocks = nn.ModuleList()
        channels = 64
        for stage in range(4):
            for i in range(counts[stage]):
                stride = 2 if stage > 0 and i == 0 else 1
                if depth == 50:
                    self.blocks.append(Bottleneck(channels, widths[stage], stride))
                    channels = 4 * widths[stage]
                else:
                    self.blocks.append(BasicBlock(channels, widths[stage], stride))
                    channels = widths[stage]
        self.fc = nn.Linear(channels, num_classes)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        x = F.relu(self.norm(self.conv(x)))
        x = F.max_pool2d(x, 3, stride=2, padding=1)
        for block in self.blocks:
            x = block(x)
        x = x.mean(dim=3).mean(dim=2)
        return self.fc(x)


def pick_device() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda")
    if torch.backends.mps.is_available():
        return torch.device("mps")
    return torch.device("cpu")


def train_model(
    model: nn.Module, X: torch.Tensor, y: torch.Tensor, epochs: int, device: torch.device
) -> list[float]:
    model.to(device)
    model.train()
    loader = DataLoader(TensorDataset(X, y), batch_size=128, shuffle=True)
    criterion = nn.CrossEntropyLoss()
    optimizer = torch.optim.Adam(model.parameters())
    losses = []
    for epoch in range(epochs):
        total = 0.0
        for images, labels in loader:
            optimizer.zero_grad()
            loss = criterion(model(images.to(device)), labels.to(device))
            loss.backward()
            optimizer.step()
            total += loss.item()
        losses.append(total / len(loader))
        print("epoch", epoch + 1, "loss", losses[-1])
    return losses


def predict(model: nn.Module, X: torch.Tensor, device: torch.device) -> torch.Tensor:
    model.to(device)
    model.eval()
    labels = torch.zeros(len(X))
    with torch.no_grad():
        for i in range(len(X)):
            scores = model(X[i].unsqueeze(0).to(device))
            labels[i] = scores.argmax().item()
    return labels


class SmallNet(nn.Module):
    def __init__(self, num_classes: int) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(1, 16, 3, padding=1)
        self.norm1 = nn.BatchNorm2d(16)
        self.conv2 = nn.Conv2d(16, 32, 3, padding=1)
        self.norm2 = nn.BatchNorm2d(32)
        self.fc = nn.Linear(32 * 7 * 7, num_classes)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        x = F.max_pool2d(F.relu(self.norm1(self.conv1(x))), 2)
        x = F.max_pool2d(F.relu(self.norm2(self.conv2(x))), 2)
        return self.fc(torch.flatten(x, 1))


def make_model(num_classes: int = 10) -> nn.Module:
    return SmallNet(num_classes)


if __name__ == "__main__":
    print("should be 61706:", sum(p.numel() for p in LeNet5().parameters()))
