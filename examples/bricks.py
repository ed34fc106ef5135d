#!/usr/bin/env python3
"""Draws a tiling brick wall as a TGA file, with the standard library alone. Usage: bricks.py OUT.tga"""

import math
import random
import struct
import sys
from functools import cache
from pathlib import Path

Color = tuple[float, ...]
SIDE = 256  # of the full-size wall; the file is half of it


@cache
def lattice(x: int, y: int, salt: int) -> float:
    return random.Random(f"{x} {y} {salt}").uniform(-1, 1)


def noise(x: float, y: float, cells: int, salt: int = 0) -> float:
    """Smooth noise with that many cells across the wall."""
    (column, right), (row, down) = divmod(x * cells / SIDE, 1), divmod(y * cells / SIDE, 1)
    right, down = (t * t * (3 - 2 * t) for t in (right, down))
    return sum(
        lattice(int(column + u) % cells, int(row + v) % cells, salt + cells) * abs(1 - u - right) * abs(1 - v - down)
        for u in (0, 1)
        for v in (0, 1)
    )


def wall(x: float, y: float) -> Color:
    bent_x, bent_y = x + 1.6 * noise(x, y, 24, 1), y + 1.6 * noise(x, y, 24, 2)
    row, v = divmod(bent_y, 32)
    column, u = divmod(bent_x + 32 * (row % 2), 64)
    inside = min(u, 64 - u, v, 32 - v) - 2.5
    grain = 0.10 * noise(x, y, 16) + 0.09 * noise(x, y, 48) + 0.10 * noise(x, y, 112)
    crack = math.exp(-((noise(x, y, 10, 3) + 0.2 * noise(x, y, 40, 4)) ** 2) / 0.0012) * max(noise(x, y, 6, 5), 0)
    shade = (1 + grain + 0.18 * lattice(int(column) % 4, int(row) % 8, 0)) * (1 - 0.8 * crack)
    brick = (shade * value for value in (0.62, 0.29, 0.20))
    mortar = ((1 + 1.3 * grain) * (0.55 if 0.5 < v < 4 else 1) * value for value in (0.72, 0.69, 0.62))
    share = min(max(inside + 0.5, 0), 1)
    return tuple(share * a + (1 - share) * b for a, b in zip(brick, mortar, strict=True))


def draw(path: Path, reduction: int) -> None:
    """Each texel is the mean of reduction² samples."""
    side, texels = SIDE // reduction, bytearray()
    for y in range(0, SIDE, reduction):
        for x in range(0, SIDE, reduction):
            samples = [wall(x + u + 0.5, y + v + 0.5) for u in range(reduction) for v in range(reduction)]
            texels += bytes(min(round(255 * sum(s[c] for s in samples) / len(samples)), 255) for c in (2, 1, 0))
    path.write_bytes(struct.pack("<3B9x2H2B", 0, 0, 2, side, side, 24, 32) + texels)


if __name__ == "__main__":
    draw(Path(sys.argv[1]), 2)
