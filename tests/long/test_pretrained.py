"""The solution's ResNets with published weights: `make pretrained`. Downloads about 150 MB."""

import runpy
from pathlib import Path

import pytest
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from transformers import ResNetConfig, ResNetForImageClassification

SOLUTION = runpy.run_path(str(Path(__file__).parents[2] / "solutions/cnn/cnn.py"))
FIELDS = ["weight", "bias", "running_mean", "running_var", "num_batches_tracked"]


def place(key):
    """Sorts timm's names into the order in which the solution defines its layers."""
    *path, field = key.split(".")
    if path[0] == "fc":
        return (9, 0, 0, 0, FIELDS.index(field))
    stage, block = (int(path[0][-1]), int(path[1])) if path[0].startswith("layer") else (0, 0)
    if "downsample" in path:
        return (stage, block, 9, int(path[-1]), FIELDS.index(field))
    return (stage, block, int(path[-1][-1]), path[-1].startswith("bn"), FIELDS.index(field))


def load_in_order(model, tensors):
    model.load_state_dict(dict(zip(model.state_dict(), tensors, strict=True)))
    return model.eval()


def published(depth):
    weights = load_file(hf_hub_download(f"timm/resnet{depth}.a1_in1k", "model.safetensors"))
    return [(key, weights[key]) for key in sorted(weights, key=place)]


@pytest.mark.parametrize("depth", [18, 50])
def test_solution_takes_the_weights_and_matches_transformers(depth):
    weights = published(depth)
    ours = load_in_order(SOLUTION["ResNet"](depth), [tensor for _, tensor in weights])

    # transformers defines each block's shortcut before its convs.
    def shortcut_first(entry):
        stage, block, layer, *rest = place(entry[0])
        return (stage, block, layer % 9, *rest)

    basic = {"depths": [2] * 4, "hidden_sizes": [64, 128, 256, 512], "layer_type": "basic"}
    config = ResNetConfig(num_labels=1000, **(basic if depth == 18 else {}))
    tensors = [tensor for _, tensor in sorted(weights, key=shortcut_first)]
    theirs = load_in_order(ResNetForImageClassification(config), tensors)

    images = torch.randn(2, 3, 224, 224, generator=torch.Generator().manual_seed(0))
    with torch.no_grad():
        scores = ours(images)
        torch.testing.assert_close(scores, theirs(images).logits, rtol=1e-4, atol=1e-4)
    assert scores.std() > 0.5
