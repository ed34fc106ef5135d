#!/usr/bin/env python3
"""Trains the paper's ablations, and scores them beside every filter and patch model.

Prints the tables of docs/quality.md. Models that are already in the work folder are not trained again.
"""

import argparse
import json
import subprocess
from pathlib import Path
from statistics import mean

ROOT = Path(__file__).resolve().parent.parent
KINDS = {"diffuse": ["diffuse"], "normal": ["normal"], "data": ["arm", "rough"]}
ABLATIONS = {
    "width 8": ["--width", "8"],
    "width 32": ["--width", "32"],
    "width 64": ["--width", "64"],
    "width 128": ["--width", "128"],
    "width 64, no neighbours": ["--width", "64", "--window", "1"],
    "width 64, no base": ["--width", "64", "--base", "none"],
    "width 64, bicubic base": ["--width", "64", "--base", "bicubic"],
}
METRICS = {"psnr": 2, "lpips": 3, "ssim": 3, "flip": 4, "grid": 2}

Scores = list[dict[str, float]]


def maps(folder: Path, suffixes: list[str]) -> list[Path]:
    return sorted(path for suffix in suffixes for path in folder.glob(f"*_{suffix}.png"))


def trained(texup: Path, model: Path, textures: list[Path], options: list[str]) -> str:
    if not model.exists():
        subprocess.run(
            [texup, "train", *textures, "--recipe", "paper", *options, "-o", model],
            check=True,
            stdout=subprocess.DEVNULL,
        )
    return str(model)


def scored(texup: Path, shared: Path, textures: list[Path], method: str) -> Scores:
    lpips = shared / "lpips" / "lpips_alex.safetensors"
    output = subprocess.check_output([texup, "evaluate", *textures, "--methods", method, "--lpips", lpips, "--json"])
    files: Scores = json.loads(output)["files"]
    return files


def print_table(rows: dict[str, Scores]) -> None:
    print("| method | PSNR | LPIPS | SSIM | FLIP | grid |")
    print("|---" * 6 + "|")
    for name, files in rows.items():
        cells = [f"{mean(file[metric] for file in files):.{digits}f}" for metric, digits in METRICS.items()]
        print(f"| {name} | {' | '.join(cells)} |")
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--texup", type=Path, default=ROOT / "build" / "texup")
    parser.add_argument("--shared", type=Path, default=ROOT.parent / "shared")
    parser.add_argument("--work", type=Path, default=ROOT / "out" / "ablations")
    arguments = parser.parse_args()
    texup, shared, work = arguments.texup, arguments.shared, arguments.work
    train, validation = shared / "textures" / "train", shared / "textures" / "validation"

    models = {
        name: trained(texup, work / f"{name.replace(',', '')}.safetensors", [train], options)
        for name, options in ABLATIONS.items()
    }
    by_kind = {
        kind: trained(texup, work / f"{kind}.safetensors", maps(train, suffixes), ABLATIONS["width 64"])
        for kind, suffixes in KINDS.items()
    }
    ablations = {name: scored(texup, shared, [validation], model) for name, model in models.items()}
    ablations["width 64, one model for each kind"] = [
        file for kind, model in by_kind.items() for file in scored(texup, shared, maps(validation, KINDS[kind]), model)
    ]
    methods = ("nearest", "bilinear", "bicubic", "lanczos", "paper", "faithful", "sharp")
    shipped = {method: scored(texup, shared, [validation], method) for method in methods}
    print_table(shipped)
    print_table(ablations)


if __name__ == "__main__":
    main()
