#!/usr/bin/env python3
"""Trains the paper's ablations, scores them beside every filter and shipped model, and draws quality against cost.

Prints the tables of docs/quality.md. Models that are already in the work folder are not trained again.
"""

import argparse
import json
import subprocess
from pathlib import Path
from statistics import mean

import matplotlib.pyplot as plt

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
# For one RGB input texel. A filter is separable: two outputs in the first pass and four in the second.
COSTS = {"bilinear": 36, "bicubic": 72, "lanczos": 108, "sharp": 8928, "faithful": 8928, "paper": 534272}
COSTS |= {f"width {width}": 39 * width + 8 * width**2 for width in (8, 32, 64, 128)}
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
    kinds = ("color", "normal", "data")
    print("| method | PSNR | LPIPS | SSIM | FLIP | grid |" + "".join(f" LPIPS, {kind} |" for kind in kinds))
    print("|---" * 9 + "|")
    for name, files in rows.items():
        cells = [f"{mean(file[metric] for file in files):.{digits}f}" for metric, digits in METRICS.items()]
        cells += [f"{mean(file['lpips'] for file in files if str(file['kind']) == kind):.3f}" for kind in kinds]
        print(f"| {name} | {' | '.join(cells)} |")
    print()


def plot(rows: dict[str, Scores], path: Path) -> None:
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "texup", "font.size": 9})
    figure, panels = plt.subplots(1, 2, figsize=(9, 3.4), layout="constrained")
    titles = {"lpips": "LPIPS (lower is better)", "psnr": "PSNR in dB (higher is better)"}
    for panel, (metric, title) in zip(panels, titles.items(), strict=True):
        points = {name: (cost, mean(file[metric] for file in rows[name])) for name, cost in COSTS.items()}
        widths = [points[name] for name in points if name.startswith("width")] + [points["paper"]]
        panel.plot(*zip(*widths, strict=True), ".-", color="grey", label="the paper's form, widths 8 to 256")
        for name, point in points.items():
            if not name.startswith("width"):
                panel.plot(*point, "o", color="tab:red" if name in ("sharp", "faithful") else "tab:blue")
                panel.annotate(name, point, xytext=(6, 3), textcoords="offset points")
        panel.set(xscale="log", xlabel="multiply-adds per RGB input texel", title=title, xlim=(20, 3e6))
        panel.margins(y=0.1)
    panels[1].legend(loc="lower right")
    figure.savefig(path, metadata={"Date": None, "Creator": None})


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
    plot(shipped | ablations, ROOT / "docs" / "quality.svg")


if __name__ == "__main__":
    main()
