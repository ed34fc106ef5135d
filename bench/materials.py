#!/usr/bin/env python3
"""Prints the tables of docs/library.md: rendered error for each method, and the sampler beside block compression."""

import json
import re
import shutil
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean

from PIL import Image

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"
MATERIALS = sorted((SHARED / "textures" / "materials").iterdir())


def texup(*arguments: object) -> str:
    return subprocess.check_output([ROOT / "build" / "texup", *map(str, arguments)], text=True)


def panels(folders: list[Path], work: Path, *options: str) -> dict[str, list[float]]:
    """The mean FLIP, seconds and megabytes of each panel."""
    rows = defaultdict(list)
    for folder in folders:
        output = texup("preview", folder, "-o", work / "ball.png", "--overwrite", "--evaluate", *options)
        for name, *numbers in re.findall(r"^(\S.*?) +([\d.]+) +([\d.]+) +([\d.]+)$", output, re.M):
            rows[name].append([float(number) for number in numbers])
    return {name: [mean(column) for column in zip(*values, strict=True)] for name, values in rows.items()}


def renders(work: Path) -> None:
    rows = panels(MATERIALS, work)
    for name, (flip, seconds, megabytes) in rows.items():
        print(f"| {name} | {flip:.4f} | {flip / rows['bicubic'][0]:.2f} | {seconds:.2f} | {megabytes:.1f} |")
    for kind, pattern in {"diffuse": "_diff|Color", "normal": "_nor_|Normal", "roughness": "_rough|Roughness"}.items():
        folders = []
        for path in (path for folder in MATERIALS for path in folder.iterdir() if re.search(pattern, path.name)):
            folders.append(work / path.stem)
            folders[-1].mkdir()
            shutil.copy(path, folders[-1])
        sharp, faithful = (panels(folders, work, "--model", model) for model in ("sharp", "faithful"))
        print(f"| {kind} | {sharp['bicubic'][0]:.5f} | {sharp['neural'][0]:.5f} | {faithful['neural'][0]:.5f} |")


def compression(work: Path) -> None:
    full, half = work / "full", work / "half"
    for folder in (full, half):
        folder.mkdir()
    for path in (SHARED / "textures" / "validation").glob("*_diffuse.png"):
        shutil.copy(path, full)
        Image.open(path).reduce(2).save(half / path.name)
    nearest, bilinear = ("--max-size", "1"), ("--filter", "bilinear")
    for source, name, how in [
        (full, "bc7", nearest),
        (full, "bc1", nearest),
        (half, "bc7", ()),
        (half, "bc7", bilinear),
    ]:
        stored, shown = work / f"{source.name}-{name}", work / "shown"
        texup("upscale", source, "-o", stored, "--format", "dds", "--dds-format", name, "--max-size", 1)
        texup("upscale", stored, "-o", shown, "--format", "png", *how)
        weights = SHARED / "lpips" / "lpips_alex.safetensors"
        scores = json.loads(texup("compare", full, shown, "--json", "--lpips", weights))["summary"][0]
        size = mean(path.stat().st_size for path in stored.glob("*.dds")) / 1000
        print(f"| {stored.name} {' '.join(how)} | {size:.0f} kB | {scores['psnr']:.2f} | {scores['lpips']:.3f} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        renders(Path(scratch))
        compression(Path(scratch))
