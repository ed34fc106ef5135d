#!/usr/bin/env python3
"""Draws docs/conventions.svg. Needs Matplotlib."""

from pathlib import Path

import matplotlib.pyplot as plt
from matplotlib.axes import Axes

JITTER = (-0.25, 0.3)


def grid(axes: Axes, title: str) -> None:
    axes.set(title=title, xlim=(0, 3), ylim=(2, 0), xticks=range(4), yticks=range(3), aspect="equal")
    axes.set_xticks([x + 0.5 for x in range(3)], minor=True)
    axes.set_yticks([0.5, 1.5], minor=True)
    axes.grid(color="0.3")
    axes.grid(which="minor", color="0.88")
    axes.set_axisbelow(True)


def arrow(axes: Axes, start: tuple[float, float], end: tuple[float, float]) -> None:
    axes.annotate("", end, start, arrowprops={"arrowstyle": "->", "color": "C3"})


def main() -> None:
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "texup"})
    figure, (left, right) = plt.subplots(1, 2, figsize=(8.5, 3.1), layout="constrained")
    grid(left, f"jitter {JITTER}: samples at p + 0.5 − jitter")
    for x, y in ((x + 0.5, y + 0.5) for x in range(3) for y in range(2)):
        left.plot(x, y, "+", color="0.4")
        left.plot(x - JITTER[0], y - JITTER[1], "o", color="C0")
        arrow(left, (x, y), (x - JITTER[0], y - JITTER[1]))
    grid(right, "motion (-1.5, -1): to the frame before")
    right.plot(2.25, 1.4, "o", color="C0", markersize=16)
    right.plot(0.75, 0.4, "o", color="C0", markersize=16, alpha=0.3)
    right.text(2.4, 1.44, "now")
    right.text(0.9, 0.34, "before")
    arrow(right, (2.25, 1.4), (0.75, 0.4))
    figure.savefig(
        Path(__file__).resolve().parent.parent / "docs" / "conventions.svg", metadata={"Date": None, "Creator": None}
    )


if __name__ == "__main__":
    main()
