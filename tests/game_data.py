#!/usr/bin/env python3
"""Converts the textures of five games in Debian, fails if any does not convert, and counts wrong choices."""

import io
import json
import subprocess
import sys
import tempfile
import zipfile
from collections import Counter
from pathlib import Path

import numpy as np
from PIL import Image

TEXUP = Path(__file__).resolve().parent.parent / "build" / "texup"
LABELS = Path(__file__).with_name("game_labels.tsv")
MOST_HARMED = 5  # of the half that was held out; it guards against a rise
SMOOTH = {"color", "data"}
GAMES = ("cube2", "megaglest", "minetest", "trigger-rally", "warzone2100")
EXTENSIONS = (".png", ".jpg", ".jpeg", ".tga", ".bmp", ".dds")


def gather(game, folder):
    for line in subprocess.check_output(["dpkg", "-L", f"{game}-data"], text=True).splitlines():
        link = folder / line.lstrip("/")
        if line.lower().endswith(EXTENSIONS) and Path(line).is_file():
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(line)
        elif line.endswith((".zip", ".wz")):
            with zipfile.ZipFile(line) as archive:
                archive.extractall(link, [name for name in archive.namelist() if name.lower().endswith(EXTENSIONS)])


def shows(entry, alpha):
    """Whether the result differs from that of the labelled alpha by 16 steps, in a thousandth of what is seen."""
    labelled = subprocess.check_output([TEXUP, "upscale", entry["path"], "--alpha", alpha, "-qo", "-"])
    chosen = subprocess.check_output([TEXUP, "upscale", entry["path"], "-qo", "-"])
    pair = [np.asarray(Image.open(io.BytesIO(file)).convert("RGBA"), float) for file in (labelled, chosen)]
    if alpha == "coverage":
        pair = [texels[..., :3] * texels[..., 3:] / 255 for texels in pair]
    return (np.abs(pair[0] - pair[1]).max(2) > 16).mean() > 0.001


def mistake(entry, kinds, alphas):
    """How the choice differs from the label, and whether that harms. Colour and data differ only in their grain."""
    kind, reasons = entry.get("kind", "copied"), " ".join(entry.get("reasons", []))
    if kind not in kinds and not (kind in SMOOTH and SMOOTH & set(kinds)):
        return f"{kinds[0]} taken for {kind}", True
    if kind != "pixel" and alphas != ["-"] and not any(f"alpha {alpha}:" in reasons for alpha in alphas):
        return f"alpha is {alphas[0]}", shows(entry, alphas[0])
    return None, False


def judge(root, entries):
    chosen = {Path(entry["path"]).relative_to(root).as_posix(): entry for entry in entries}
    rows = [line.split("\t") for line in LABELS.read_text().splitlines() if not line.startswith("#")]
    wrong, harmed = Counter(), Counter()
    for half, kinds, alphas, name in rows:
        what, harms = mistake(chosen[name], kinds.split("|"), alphas.split("|"))
        if what:
            wrong[half] += 1
            harmed[half] += harms
            print(f"{half}: {name}: {what}{'' if harms else ', which does not show'}")
    for half, count in Counter(row[0] for row in rows).items():
        print(f"{half}: of {count}, {wrong[half]} differ from their label, and {harmed[half]} are harmed")
    return harmed["held"]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as work:
        for game in GAMES:
            gather(game, Path(work, "in", game))
        files = json.loads(subprocess.check_output([TEXUP, "upscale", Path(work, "in"), "--json"]))["files"]
        print(f"{len(files)} files converted")
        sys.exit(judge(Path(work, "in"), files) > MOST_HARMED)
