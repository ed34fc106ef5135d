#!/usr/bin/env python3
"""Prints the tables of docs/temporal.md, and exits 1 if a target is missed. Blender's references are kept for reuse."""

import argparse
import re
import subprocess
import sys
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "tests" / "cli"))
import sequences as seq  # noqa: E402
from helpers import SHARED, TEXUP, VALIDATION, load, texup  # noqa: E402

Pictures = np.ndarray[Any, Any]
misses: list[str] = []


def row(name: str, values: list[float], limits: list[float], digits: int = 1, most: bool = False) -> None:
    print(f"| {name} | " + " | ".join(f"{value:.{digits}f}" for value in values) + " |", flush=True)
    for method, value, limit in zip(seq.METHODS, values, limits, strict=True):
        if not (value <= limit if most else value >= limit):
            misses.append(f"{name}: {method} has {value:.3f}, and the target is {limit}")


def outputs(folder: Path, *options: str) -> list[Pictures]:
    return [seq.srgb(seq.run(folder, "--method", method, *options)[seq.SETTLED :, ..., :3]) for method in seq.METHODS]


def score(name: str, folder: Path, reference: Pictures, still: bool, prefix: str = "") -> None:
    pictures, size = outputs(folder, "--jitter", "halton"), reference.shape[2:0:-1]
    baseline, aligned = (seq.lanczos(folder, size, prefix, choice) for choice in (False, True))
    psnr, lead = 20 * np.log10(255 / seq.rms(baseline - reference)), seq.gain(aligned, baseline, reference)
    gains = [seq.gain(picture, baseline, reference) for picture in pictures]
    row(f"{name} | {psnr:.1f} | {lead:.1f}", gains, [4] * 3 if still else [2, 2.5, 3.5])
    if still:
        row("… its change between frames | |", [seq.flicker(picture) for picture in pictures], [0.5] * 3, 2, True)


def paint(name: str) -> Pictures:
    return np.asarray(seq.linear(load(VALIDATION / f"{name}_diffuse.png")[..., :3] / 255))


def exrs(folder: Path) -> Pictures:
    return np.asarray(seq.srgb(np.array([load(path)[..., :3] for path in seq.in_order(folder)], float)))


def blender(*arguments: object) -> None:
    subprocess.run(["blender", "--python-exit-code", "1", "-b", *map(str, arguments)], check=True, capture_output=True)


def gains(work: Path) -> None:
    bricks = paint("Bricks037")
    for motion in ("still", "moving"):
        still = motion == "still"
        scene = seq.Scene([seq.Layer(bricks)]) if still else seq.moving_scene(bricks, paint("Rock001"))
        score(f"flat layers, {motion}", scene.write(work / motion), scene.references(), still)

        orbit = work / f"orbit-{motion}"
        options = ("--orbit", 32, "--size", 256, "--turn", 0 if still else 0.5, "--references", "--overwrite")
        texup("preview", SHARED / "textures" / "materials" / "aerial_grass_rock", "-o", orbit, *options)
        score(f"orbit, {motion}", orbit, exrs(orbit / "reference")[seq.SETTLED :], still)

        for name in ("yard", "hall"):
            folder = work / f"{name}-{motion}"
            if not (folder / "in").exists():
                folder.mkdir(exist_ok=True)
                blender("-P", ROOT / "tests" / "blender" / "scenes.py", "--", name, motion, VALIDATION, folder)
                example = ("-P", ROOT / "examples" / "blender_temporal.py", "--", "--texup", TEXUP, "--overwrite")
                blender(folder / "scene.blend", *example, "-o", folder / "film", "--frames", folder / "in")
            score(f"Cycles {name}, {motion}", folder / "in", exrs(folder / "reference"), still, "ViewLayer.Combined.")


def hard_cases(work: Path) -> None:
    bricks = paint("Bricks037")
    scene = seq.box_scene(bricks)
    folder, reference = scene.write(work / "box"), scene.references()
    pictures, baseline = outputs(folder), seq.lanczos(folder, scene.size())
    wall, strip = seq.wall_and_strip(scene)
    row("box: the wall's gain in dB", [seq.gain(p, baseline, reference, wall) for p in pictures], [4] * 3)
    ratios = [10 ** (-seq.gain(p, baseline, reference, strip) / 20) for p in pictures]
    row("box: error in the uncovered strip, beside Lanczos's", ratios, [np.inf, 1.25, 1.25], 2, True)
    for name, pan in (("fence", 0), ("panning fence", 0.23)):
        scene = seq.fence_scene(bricks, 0.02, 0.05, pan=pan)
        folder, reference = scene.write(work / name), scene.references()
        pictures, baseline = outputs(folder), seq.lanczos(folder, scene.size())
        ratios = [seq.flicker(p - reference) / seq.flicker(baseline - reference) for p in pictures]
        row(f"{name}: flicker, beside Lanczos's", ratios, [np.inf] + [np.inf if pan else 0.1] * 2, 3, True)
        kept = [seq.weakest_wire(scene, p, reference) for p in pictures]
        row(
            f"{name}: contrast left at the weakest point of any wire",
            kept,
            [-np.inf] + [-np.inf if pan else 0.4] * 2,
            2,
        )


def speed(work: Path) -> None:
    scene = seq.moving_scene(seq.grain(), seq.grain(1))
    scene.width, scene.height, scene.frames = 1920, 1080, 8
    folder = scene.write(work / "1080p")
    times = []
    for method in seq.METHODS:
        log = texup("temporal", folder, "-o", work / "4k", "--overwrite", "--verbose", "--method", method).stdout
        times.append(median(float(seconds) for seconds in re.findall(r"([\d.]+) s apart", log)))
    row("1080p to 4K: seconds a frame", times, [np.inf] * 3, 2, True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, default=ROOT / "out" / "temporal")
    parts = {"gains": gains, "hard": hard_cases, "speed": speed}
    parser.add_argument("--only", choices=parts, action="append")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    for name in options.only or parts:
        parts[name](options.work.resolve())
    sys.exit("\n".join(misses) or 0)


if __name__ == "__main__":
    main()
