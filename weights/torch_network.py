"""The deep form of docs/models.md in PyTorch, on the weights of a texup model file."""

from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional

HALO = 2
HINTS = 10


def spread(planes: Tensor, side: int) -> Tensor:
    """From the lowest to the highest texel of a square, for each texel inside the halo."""
    inner = functional.pad(planes, [side // 2 - HALO] * 4)
    return functional.max_pool2d(inner, side, 1) + functional.max_pool2d(-inner, side, 1)


def bend(planes: Tensor) -> Tensor:
    def at(x: int, y: int) -> Tensor:
        return functional.pad(planes, [-HALO - x, -HALO + x, -HALO - y, -HALO + y])

    total = (at(1, 1) - at(-1, 1) - at(1, -1) + at(-1, -1)).abs()
    for i in (-1, 0, 1):
        total += (at(i + 1, 0) - 2 * at(i, 0) + at(i - 1, 0)).abs() + (at(0, i + 1) - 2 * at(0, i) + at(0, i - 1)).abs()
    return (0.5 * total - 2**-14).relu()


def hint_planes(facts: Tensor, places: Tensor) -> Tensor:
    """A row of `facts` has the strengths of the three codecs, and the flag for data. `places` count from a block."""
    flat = torch.ones(len(places), len(places), device=facts.device)
    patterns, strengths = [], []
    for codec, block in enumerate((8, 16, 4)):
        across = flat * (places % block * (2 / (block - 1)) - 1)
        patterns += [flat, across, across.T]
        strengths += [facts[:, codec]] * 3
    return torch.stack([*strengths, facts[:, 3]], 1)[..., None, None] * torch.stack([*patterns, flat])


class Deep(nn.Module):  # type: ignore[misc]
    def __init__(self, file: Path) -> None:
        super().__init__()
        with safe_open(file, "pt") as opened:
            self.metadata = opened.metadata()
        tensors = load_file(file)
        self.scale = int(self.metadata["scale"])
        self.first, self.last = (nn.Parameter(tensors[f"{name}.weight"][None]) for name in ("input", "output"))
        blocks = [tensors[f"block{index}.weight"] for index in range(int(self.metadata["blocks"]))]
        self.blocks = nn.Parameter(torch.stack(blocks))

    def save(self, file: Path, recipe: str) -> None:
        layers = {"input": self.first[0], "output": self.last[0]} | {f"block{i}": w for i, w in enumerate(self.blocks)}
        tensors = {f"{name}.weight": weights.detach().cpu().clone() for name, weights in layers.items()}
        save_file(tensors, file, self.metadata | {"recipe": recipe})

    def later_layers(self, state: Tensor) -> Tensor:
        def convolved(values: Tensor, weights: Tensor) -> Tensor:
            return functional.conv2d(values, weights.unflatten(1, (3, 3, -1)).permute(0, 3, 1, 2), padding=1)

        for weights in self.blocks.to(state.dtype):
            state = state + convolved(state.relu(), weights)
        return convolved(state, self.last[0].to(state.dtype))

    def forward(self, planes: Tensor, hints: Tensor, precision: torch.dtype) -> tuple[Tensor, Tensor]:
        """The result and its base. `planes` have a halo that `hints` lack. Later layers see zeros past the border."""
        contrast = spread(planes, 5)
        green = contrast[:, 1:2]
        features = torch.cat([hints[:, :6], hints[:, 6:9] * (0.02 + green / 6), hints[:, 9:] * green / 4], 1)
        windows = self.first[0, :, :-HINTS].unflatten(1, (3, 5, 5))
        state = functional.conv2d(planes - 0.5, windows - windows.mean((2, 3), keepdim=True))
        state = state + functional.conv2d(features, self.first[0, :, -HINTS:, None, None])
        change = self.later_layers(state.to(precision, memory_format=torch.channels_last))
        lost = 2 * hints[:, :1] + 0.03 * hints[:, 6:7]
        reach = (torch.minimum(3 * spread(planes, 3), 4 * bend(planes)) + torch.minimum(lost, contrast))[:, :, None]
        change = change.contiguous().float().unflatten(1, (3, -1)).clamp(-reach, reach).flatten(1, 2)
        base = functional.interpolate(planes, scale_factor=self.scale, mode="bilinear")
        base = functional.pad(base, [-HALO * self.scale] * 4)
        return base + functional.pixel_shuffle(change, self.scale), base
