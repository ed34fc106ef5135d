#!/usr/bin/env python3
"""Makes docs/comparison.png from pictures that it draws. Needs a build, and Pillow."""

import math
import subprocess
import tempfile
from pathlib import Path

from bricks import draw
from PIL import Image, ImageDraw, ImageFilter, ImageFont

ROOT = Path(__file__).resolve().parent.parent
SIDE, FINE, CAPTION = 256, 4, 24


def painting(wall: Image.Image) -> Image.Image:
    """A shield with a sun, on the wall."""
    picture = wall.resize((SIDE * FINE, SIDE * FINE), Image.Resampling.BICUBIC)
    outline = [(200, 130), (512, 70), (824, 130), (800, 600), (680, 830), (512, 970), (344, 830), (224, 600)]
    shadow = Image.new("L", picture.size)
    ImageDraw.Draw(shadow).polygon([(x + 25, y + 25) for x, y in outline], 200)
    picture.paste("black", mask=shadow.filter(ImageFilter.GaussianBlur(18)))
    pen = ImageDraw.Draw(picture)
    pen.polygon(outline, "#27508f", "#d9dde3", 34)
    rays = [(250 - 110 * (i % 2), i * math.pi / 11) for i in range(22)]
    pen.polygon(
        [(512 + reach * math.sin(turn), 470 + reach * math.cos(turn)) for reach, turn in rays], "#f2b632", "#3a2410", 10
    )
    pen.ellipse((422, 380, 602, 560), "#d8452b", "#3a2410", 12)
    return picture.reduce(FINE)


def lettering() -> Image.Image:
    picture = Image.new("RGB", (SIDE * FINE, SIDE * FINE), "#e3c53f")
    pen = ImageDraw.Draw(picture)
    pen.rounded_rectangle((40, 40, 984, 984), 90, None, "#22242a", 24)
    pen.multiline_text(
        (512, 500),
        "Gate 47\nDANGER\nKeep out",
        "#22242a",
        ImageFont.load_default(195),
        "mm",
        70,
        "center",
        stroke_width=5,
    )
    return picture.reduce(FINE)


def main() -> None:
    sheet = Image.new("RGB", (3 * (SIDE + 4) - 4, 3 * (SIDE + CAPTION)), "white")
    with tempfile.TemporaryDirectory() as folder:
        draw(Path(folder, "wall.tga"), 1)
        shield = painting(Image.open(Path(folder, "wall.tga")))
        sources = {"painted.png": shield, "lettering.png": lettering(), "painted.jpg": shield}
        for row, (name, full) in enumerate(sources.items()):
            full.reduce(4).save(Path(folder, name), quality=80)
            command = [str(ROOT / "build" / "texup"), name, "--scale", "4", "-o", f"{row}.png", "--references"]
            subprocess.run(command, cwd=folder, check=True)
            panels = {f"{name}, 64 texels wide": name, "Lanczos": f"{row}.lanczos.png", "texup": f"{row}.png"}
            for column, (caption, file) in enumerate(panels.items()):
                left, top = column * (SIDE + 4), row * (SIDE + CAPTION)
                sheet.paste(Image.open(Path(folder, file)).resize((SIDE, SIDE), Image.Resampling.NEAREST), (left, top))
                ImageDraw.Draw(sheet).text(
                    (left + SIDE / 2, top + SIDE + 3), caption, "black", ImageFont.load_default(14), "ma"
                )
    sheet.save(ROOT / "docs" / "comparison.png", optimize=True)


if __name__ == "__main__":
    main()
