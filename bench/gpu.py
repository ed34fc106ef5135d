#!/usr/bin/env python3
"""Times the shipped models' layers in PyTorch with fp16, to set beside `texup_gpu_check --time`. Needs torch."""

import argparse
import time
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch.nn import functional

WEIGHTS = Path(__file__).resolve().parent.parent / "weights"


def seconds(name: str, device: str, side: int) -> float:
    """Leaves out the base and the limiter, which texup's time holds."""
    paper, deep = name == "paper", name.startswith("best")
    channels, window = (3, 3) if paper else (3 if deep else 1, 5)
    weights = {key: values.half().to(device) for key, values in load_file(WEIGHTS / f"{name}.safetensors").items()}
    weights["input.weight"] = weights["input.weight"][:, : channels * window**2]  # without the hints
    for key, values in weights.items():
        size = window if key == "input.weight" else 3 if deep else 1
        if key.endswith(".weight"):
            weights[key] = values.reshape(len(values), -1, size, size).contiguous(memory_format=torch.channels_last)

    def layer(key: str, values: torch.Tensor) -> torch.Tensor:
        return functional.conv2d(values, weights[f"{key}.weight"], weights.get(f"{key}.bias"), padding="same")

    planes = torch.rand(3 // channels, channels, side, side, device=device).half()
    planes = planes.contiguous(memory_format=torch.channels_last)
    times = []
    for _ in range(6):
        start = time.perf_counter()
        state = layer("input", planes)
        state = state if paper or deep else state.relu_()
        for block in range(11 if deep else 4 if paper else 1):
            if deep:
                state = layer(f"block{block}", state.relu()).add_(state)
            else:
                change = layer(f"block{block}.outer", layer(f"block{block}.inner", state).relu_())
                state = change.add_(state).clamp_(0, 1 if paper else None)
        functional.pixel_shuffle(layer("output", state), 4 if deep else 2)[0, 0, 0, 0].item()  # waits for the device
        times.append(time.perf_counter() - start)
    return min(times)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--side", type=int, default=2048)
    arguments = parser.parse_args()
    torch.backends.cudnn.benchmark = True
    for model in ("sharp", "best4", "paper"):
        print(f"{model}: {1e3 * seconds(model, arguments.device, arguments.side):.2f} ms")
