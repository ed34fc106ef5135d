#!/usr/bin/env python3
"""Converts the textures of five games in Debian, fails if any does not convert, and prints what was chosen for them."""

import json
import subprocess
import tempfile
import zipfile
from collections import Counter
from pathlib import Path

TEXUP = Path(__file__).resolve().parent.parent / "build" / "texup"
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


for game in GAMES:
    with tempfile.TemporaryDirectory() as work:
        gather(game, Path(work, "in"))
        output = subprocess.check_output([TEXUP, "upscale", Path(work, "in"), "--json"])
    files = json.loads(output)["files"]
    choices = Counter(reason.split(":")[0] for file in files for reason in file["reasons"])
    shown = ("kind color", "kind normal", "kind data", "kind pixel", "alpha coverage", "alpha data")
    wrapped = sum(file["edge"] == "wrap" for file in files)
    print(f"| {game} | {len(files)} |", " | ".join(str(choices[name]) for name in shown), f"| {wrapped} |", flush=True)
