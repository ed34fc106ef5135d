"""The losses of src/train/loss.cpp in PyTorch, each with a value for every picture of a batch, and a critic."""

from collections.abc import Iterator
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.parametrizations import spectral_norm

NOISE = 0.5 / 255
PICTURE = (1, 2, 3)


def squared_error(error: Tensor) -> Tensor:
    return error.square().mean(PICTURE) + NOISE**2


def uneven(sums: Tensor) -> Tensor:
    """The mean distance of a block's places, which axis 2 counts, from their mean."""
    return (sums - sums.mean(2, keepdim=True)).abs().flatten(1).mean(1)


def pattern_loss(target: Tensor, output: Tensor, scale: int) -> Tensor:
    """How much the blocks that replace each texel show, by their steps and by a weave, beside the target's steps."""
    loss, total = 0, NOISE
    for axis in (2, 3):
        wanted = target.diff(dim=axis).abs().mean(1, keepdim=True)
        excess = output.diff(dim=axis).abs().mean(1, keepdim=True) - wanted
        excess = (excess if axis == 2 else excess.mT)[:, :, : 1 - scale].unflatten(2, (-1, scale))
        loss = loss + uneven(functional.avg_pool2d(excess[:, 0].transpose(1, 2), (8, 8 * scale))[:, None])
        total = total + wanted.mean(PICTURE) / 2
    weave = functional.avg_pool2d(functional.pixel_unshuffle(output - target, scale), 6)
    return (loss + 5 * uneven(weave.unflatten(1, (3, -1)))) / total


class Lpips:
    def __init__(self, file: Path, device: str) -> None:
        self.weights = {name: values.float().to(device) for name, values in load_file(file).items()}
        self.shift = torch.tensor([-0.030, -0.088, -0.188], device=device)[:, None, None]
        self.spread = torch.tensor([0.458, 0.448, 0.450], device=device)[:, None, None]
        # The first layer's stride of 4 becomes channels, which matrix units need more than three of.
        first = functional.pad(self.weights["features.0.weight"], (0, 1, 0, 1))
        self.weights["features.0.weight"] = functional.pixel_unshuffle(first, 4)

    def features(self, picture: Tensor) -> Iterator[Tensor]:
        values = functional.pad((2 * picture - 1 - self.shift) / self.spread, [2] * 4)
        values = functional.pixel_unshuffle(values, 4).contiguous(memory_format=torch.channels_last)
        for index, padding in ((0, 0), (3, 2), (6, 1), (8, 1), (10, 1)):
            values = functional.max_pool2d(values, 3, 2) if index in (3, 6) else values
            weight, bias = (self.weights[f"features.{index}.{name}"] for name in ("weight", "bias"))
            values = functional.conv2d(values, weight, bias, padding=padding).relu()
            yield values * (values.square().sum(1, keepdim=True) + 1e-8).rsqrt()

    def __call__(self, target: Tensor, output: Tensor) -> Tensor:
        pairs = enumerate(zip(self.features(target), self.features(output), strict=True))
        return sum((a - b).square().mean((2, 3)) @ self.weights[f"lin{i}"] for i, (a, b) in pairs)


class Critic(nn.Module):  # type: ignore[misc]
    """Tells real detail from made detail, place by place and at two sizes, given the base that it was added to."""

    def __init__(self) -> None:
        super().__init__()

        def layer(inputs: int, outputs: int, stride: int) -> nn.Module:
            convolution = nn.Conv2d(inputs, outputs, 2 + stride, stride, 1)
            return nn.Sequential(spectral_norm(convolution), nn.LeakyReLU(0.2))

        self.near = nn.Sequential(layer(8, 64, 2), layer(64, 96, 1), layer(96, 128, 2), layer(128, 128, 1))
        self.far = nn.Sequential(layer(128, 256, 2), layer(256, 256, 1))
        self.verdicts = nn.ModuleList([nn.Conv2d(128, 1, 1), nn.Conv2d(256, 1, 1)])

    def forward(self, detail: Tensor, base: Tensor) -> Tensor:
        values = functional.pad(torch.cat([detail, base], 1), (0, 0, 0, 0, 0, 2))
        with torch.autocast(values.device.type, torch.bfloat16, cache_enabled=False, enabled=values.is_cuda):
            near = self.near(values.contiguous(memory_format=torch.channels_last))
            verdicts = self.verdicts[0](near), self.verdicts[1](self.far(near))
        return torch.cat([verdict.flatten(1) for verdict in verdicts], 1).float()
