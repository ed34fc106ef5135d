#!/usr/bin/env python3
"""Makes docs/comparison.png from the generated brick wall. Needs a build, and Pillow."""

import subprocess
import tempfile
from pathlib import Path

from bricks import draw
from PIL import Image, ImageDraw, ImageFont

ROOT = Path(__file__).resolve().parent.parent
CROP, ZOOM, CAPTION = 72, 3, 26
PANELS = {
    "input": "small.tga",
    "bicubic": "big.bicubic.png",
    "Lanczos": "big.lanczos.png",
    "texup": "big.png",
    "full-size original": "full.tga",
}


def main() -> None:
    side = CROP * ZOOM
    picture = Image.new("RGB", (len(PANELS) * (side + 4) - 4, side + CAPTION), "white")
    with tempfile.TemporaryDirectory() as folder:
        draw(Path(folder, "small.tga"), 2)
        draw(Path(folder, "full.tga"), 1)
        command = [str(ROOT / "build" / "texup"), "upscale", "small.tga", "-o", "big.png", "--references"]
        subprocess.run(command, cwd=folder, check=True)
        for index, (caption, name) in enumerate(PANELS.items()):
            whole = Image.open(Path(folder, name)).resize((256 * ZOOM, 256 * ZOOM), Image.Resampling.NEAREST)
            left = index * (side + 4)
            picture.paste(whole.crop((140, 140, 140 + side, 140 + side)), (left, 0))
            ImageDraw.Draw(picture).text(
                (left + side / 2, side + 5), caption, "black", ImageFont.load_default(15), "ma"
            )
    picture.save(ROOT / "docs" / "comparison.png", optimize=True)


if __name__ == "__main__":
    main()
