"""Write the pictures that the shipped models train on beside the material textures: 256² PNG files.

    make_pictures.py TEXTURES ART OUT [--count N] [--calm]

TEXTURES holds colour maps named *_diffuse.png. ART holds the unpacked Debian packages that weights/train fetches. Of
the games' files, only those that the package's copyright file gives as CC0 or public domain are read.
"""

import argparse
import functools
import string
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import numpy as np
from debian.copyright import Copyright
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

Values = NDArray[np.float32]
T = TypeVar("T")
SIDE = 256
FINE = 3  # shapes are drawn this many times larger, and reduced
GAMES = {"endless-sky-data": "usr/share/games/endless-sky", "supertuxkart-data": "usr/share/games/supertuxkart"}
Image.MAX_IMAGE_PIXELS = None  # some clip art is huge, and is passed over by its size


def free_pictures(art: Path, package: str) -> list[Path]:
    with (art / package / "usr/share/doc" / package / "copyright").open() as text:
        terms = Copyright(text, strict=False)
    root = art / package / GAMES[package]

    def is_free(path: Path) -> bool:
        paragraph = terms.find_files_paragraph(str(path.relative_to(root)))
        return bool(paragraph and str(paragraph["License"]).startswith(("CC0", "public-domain")))

    found = [path for path in sorted(root.rglob("*")) if path.suffix in (".png", ".jpg") and is_free(path)]
    # The track editor's pictures are small icons on a large, empty ground.
    return [path for path in found if "editor" not in path.parts and min(Image.open(path).size) >= SIDE]


def values_of(image: Image.Image) -> Values:
    return np.asarray(image, np.float32) / np.float32(255)


def blurred(values: Values, sigma: float) -> Values:
    return np.asarray(ndimage.gaussian_filter(values, sigma, axes=(0, 1), truncate=3), np.float32)


@functools.cache
def opened(path: Path) -> Image.Image:
    return Image.open(path).convert("RGBA")


class Painter:
    def __init__(self, textures: Path, art: Path, seed: int = 1) -> None:
        self.random = np.random.default_rng(seed)
        self.textures = sorted(textures.glob("*_diffuse.png"))
        self.photographs, self.game_art = (free_pictures(art, package) for package in GAMES)
        clip_art = sorted((art / "openclipart-png").rglob("*.png"))
        self.clip_art = [path for path in clip_art if not path.is_symlink() and path.stat().st_size < 200_000]
        fonts = [path for path in sorted(art.glob("fonts-*/**/*.[ot]tf")) if not path.is_symlink()]
        self.fonts = [path for path in fonts if "Math" not in path.name]

    def chance(self, share: float) -> bool:
        return bool(self.random.random() < share)

    def pick(self, items: list[T]) -> T:
        return items[self.random.integers(len(items))]

    def size(self, least: float, most: float) -> float:
        """Each doubling is as likely as any other."""
        return float(np.exp(self.random.uniform(np.log(least), np.log(most))))

    def color(self) -> Values:
        color = self.random.random(3)
        style = self.random.random()
        if style < 0.2:
            color = np.full(3, self.pick([0, 0, 1, 1, color[0], color[0] / 3]))
        elif style < 0.35:
            color = np.round(color) * self.random.uniform(0.6, 1.2)
        elif style < 0.75:
            color = color[0] + (self.random.random(3) - 0.5) * 0.35
        return np.asarray(color.clip(0, 1), np.float32)

    def crop(self, path: Path) -> Values:
        """A JPEG is reduced, so that its artefacts are not learnt as detail."""
        image = opened(path)
        most = min(image.size)
        side = int(self.size(min(most, SIDE * (1.5 if path.suffix == ".jpg" else 0.9)), min(most, SIDE * 3)))
        x, y = (int(self.random.integers(length - side + 1)) for length in image.size)
        part = image.crop((x, y, x + side, y + side))
        ground = Image.new("RGBA", part.size, (*(int(value * 255) for value in self.color()), 255))
        kernel = self.pick([Image.Resampling.LANCZOS, Image.Resampling.BICUBIC])
        return values_of(Image.alpha_composite(ground, part).convert("RGB").resize((SIDE, SIDE), kernel))

    def material(self) -> Values:
        """As published, or four at half the size, which is how old games' textures look."""
        if self.chance(0.5):
            return values_of(opened(self.pick(self.textures)).convert("RGB"))
        sheet = Image.new("RGB", (2 * SIDE, 2 * SIDE))
        for corner in range(4):
            sheet.paste(opened(self.pick(self.textures)), (corner % 2 * SIDE, corner // 2 * SIDE))
        return values_of(sheet.resize((SIDE, SIDE), Image.Resampling.LANCZOS))

    def graded(self, picture: Values) -> Values:
        """With more contrast, and sometimes another colour, as an artist adjusts a photograph."""
        mean = picture.mean((0, 1))
        picture = mean + (picture - mean) * self.size(0.9, 2.2)
        if self.chance(0.3):
            picture = picture.mean(2, keepdims=True) * (self.color() + 0.1) * 1.6
        return np.asarray(picture.clip(0, 1), np.float32)

    def clouds(self) -> Values:
        cells = int(self.size(2, 24))
        coarse = Image.fromarray(self.random.random((cells, cells), np.float32))
        return np.asarray(coarse.resize((SIDE, SIDE), Image.Resampling.BICUBIC))[..., None]

    def fill(self) -> Values:
        style = self.random.random()
        flat = np.ones((SIDE, SIDE, 1), np.float32) * self.color()
        if style < 0.48:
            return flat
        if style < 0.66:
            return flat + (self.color() - flat) * self.clouds() * self.size(0.2, 1)
        if style < 0.78:
            grain = self.material().mean(2, keepdims=True)
            return np.asarray(flat * (1 + (grain - grain.mean()) * self.size(0.4, 4)), np.float32)
        if style < 0.9:
            return self.graded(self.material())
        return self.crop(self.pick(self.photographs + self.game_art))

    def points(self, count: int, spread: float) -> Values:
        centre = self.random.uniform(0, SIDE, 2)
        return np.asarray((centre + self.random.uniform(-spread, spread, (count, 2))) * FINE, np.float32)

    def curve(self, closed: bool) -> list[float]:
        knots = self.points(int(self.random.integers(3, 7)), self.size(20, 220))
        for _ in range(self.pick([0, 5, 5])):  # Chaikin's corner cutting
            start, end = (knots, np.roll(knots, -1, 0)) if closed else (knots[:-1], knots[1:])
            knots = np.stack([0.75 * start + 0.25 * end, 0.25 * start + 0.75 * end], 1).reshape(-1, 2)
        return [float(value) for value in knots.ravel()]

    def stroke(self) -> int:
        return round(self.size(0.7, 9) * FINE)

    def blob(self, pen: ImageDraw.ImageDraw) -> None:
        pen.polygon(self.curve(True), 255)

    def strokes(self, pen: ImageDraw.ImageDraw) -> None:
        width = self.stroke()
        for _ in range(int(self.size(1, 7))):
            pen.line(self.curve(False), 255, width, "curve" if width > 8 else None)

    def panel(self, pen: ImageDraw.ImageDraw) -> None:
        (left, top), (right, bottom) = np.sort(self.points(2, self.size(15, 200)) // FINE * FINE, 0).tolist()
        box = (left, top, right + 4 * FINE - 1, bottom + 4 * FINE - 1)
        fill, width = (255, 0) if self.chance(0.7) else (None, self.stroke())
        if self.chance(0.25):
            pen.ellipse(box, fill, 255, width)
        else:
            pen.rounded_rectangle(box, self.pick([0, 0, int(self.size(4, 60))]), fill, 255, width)

    def pattern(self, pen: ImageDraw.ImageDraw) -> None:
        """Stripes, grilles and rivets."""
        left, top = (self.points(1, 1)[0] - 40 * FINE).tolist()
        across, down = (self.size(5, 40) * FINE for _ in range(2))
        wide, high = across * self.pick([1, self.random.uniform(0.15, 0.9)]), down * self.random.uniform(0.15, 0.9)
        shift, draw = self.pick([0, 0.5]), self.pick([pen.rectangle, pen.rectangle, pen.ellipse])
        columns, rows = (int(self.size(40, 200) * FINE / step) + 1 for step in (across, down))
        for row, column in np.ndindex(rows, columns):
            x, y = left + (column + row % 2 * shift) * across, top + row * down
            draw((x, y, x + wide, y + high), 255)

    def lettering(self, pen: ImageDraw.ImageDraw) -> None:
        height = self.size(10, 90)
        letters = list(self.pick([string.ascii_uppercase, string.ascii_lowercase * 3 + string.ascii_uppercase]))
        letters += list(string.digits[: self.pick([0, 10])] + " " * (len(letters) // 7))
        lines = ["".join(self.random.choice(letters, int(self.size(4, 22)))) for _ in range(int(self.size(1, 5)))]
        font = ImageFont.truetype(self.pick(self.fonts), height * FINE)
        x, y = self.points(1, 1)[0].tolist()
        pen.multiline_text((x, y), "\n".join(lines), 255, font, "mm")

    def mask(self, draw: Callable[[ImageDraw.ImageDraw], None]) -> Values:
        fine = Image.new("L", (SIDE * FINE, SIDE * FINE))
        draw(ImageDraw.Draw(fine))
        if self.chance(0.2):
            fine = fine.rotate(self.random.uniform(0, 360))
        aliased = draw != self.lettering and self.chance(0.1)
        mask = values_of(fine.resize((SIDE, SIDE), Image.Resampling.NEAREST) if aliased else fine.reduce(FINE))
        return (blurred(mask, self.size(0.4, 3)) if self.chance(0.15) else mask)[..., None]

    def sticker(self) -> tuple[Values, Values]:
        path = self.pick(self.clip_art)
        while max(Image.open(path).size) > 3000:
            path = self.pick(self.clip_art)
        image = Image.open(path).convert("RGBA")
        factor = min(self.size(90, 600) / max(image.size), 0.9)
        size = max(int(image.width * factor), 1), max(int(image.height * factor), 1)
        sheet = Image.new("RGBA", (SIDE, SIDE))
        x, y = (int(self.random.integers(40, SIDE - 40)) - length // 2 for length in size)
        sheet.paste(image.resize(size, self.pick([Image.Resampling.HAMMING, Image.Resampling.LANCZOS])), (x, y))
        return values_of(sheet)[..., :3], values_of(sheet)[..., 3:]

    def layer(self, picture: Values) -> Values:
        """One more shape, with the effects that a paint program offers."""
        if self.chance(0.22):
            fill, mask = self.sticker()
        else:
            shapes = [self.blob, self.strokes, self.panel, self.lettering] * 2 + [self.pattern]
            fill, mask = self.fill(), self.mask(self.pick(shapes))
        if self.chance(0.2):  # a shadow, a glow or an outline
            spread = np.roll(blurred(mask, self.size(0.7, 5)), self.random.integers(-2, 3, 2), (0, 1))
            picture = picture + (self.color() * self.pick([0, 1]) - picture) * (spread * self.size(0.6, 6)).clip(0, 1)
        if self.chance(0.3):  # a bevel, or light along the rim
            soft = blurred(mask, self.size(0.8, 9))
            slope = np.gradient(soft, axis=self.pick([0, 1])) if self.chance(0.5) else (1 - soft) * mask
            fill = fill + slope / (np.abs(slope).max() + 1e-6) * self.random.uniform(-0.7, 0.7)
        opacity = self.pick([1, 1, 1, self.size(0.2, 1)])
        return np.asarray(picture + (fill.clip(0, 1) - picture) * mask * opacity, np.float32)

    def drawing(self) -> Values:
        picture = self.fill()
        for _ in range(int(self.size(3, 16))):
            picture = self.layer(picture)
        if self.chance(0.15):  # dirt over everything
            grain = self.material().mean(2, keepdims=True)
            picture = picture * (1 + (grain - grain.mean()) * self.size(0.3, 2))
        return blurred(picture, self.size(0.4, 0.9)) if self.chance(0.12) else picture

    def ramp(self) -> Values:
        y, x = np.mgrid[:SIDE, :SIDE].astype(np.float32) / SIDE - 0.5
        slopes = self.random.normal(0, self.size(0.1, 0.8), 2)
        tint = self.color()
        along = (slopes[0] * x + slopes[1] * y)[..., None]
        return np.asarray(0.25 + 0.5 * tint + along * (tint if self.chance(0.6) else self.color()), np.float32)

    def calm(self) -> Values:
        """Gradients under a few hard edges, as in skies and panels, where a codec's blocks show most."""
        stark = self.chance(0.4)  # or two plain tones, where speckle does
        tones = self.random.permutation(np.eye(2, dtype=np.float32)[0]) * self.pick([1, 1, self.size(0.6, 1)])
        picture = np.full((SIDE, SIDE, 3), tones[0], np.float32) if stark else self.ramp()
        for layer in range(int(self.size(6, 24) if stark else self.size(1, 5))):
            mask = Image.new("L", (SIDE * FINE, SIDE * FINE))
            if stark and self.chance(0.6):
                ImageDraw.Draw(mask).line(self.curve(closed=False), 255, int(self.size(15, 60)), "curve")
            else:
                ImageDraw.Draw(mask).polygon(self.curve(closed=True), fill=255)
            cover = values_of(mask.reduce(FINE))[..., None]
            other = self.ramp() if self.chance(0.5) else picture + self.random.uniform(-0.4, 0.4) * self.color()
            picture = picture + ((tones[1 - layer % 2] if stark else other) - picture) * cover
        return picture

    def picture(self) -> Values:
        style = self.random.random()
        if style < 0.55:
            return self.drawing()
        if style < 0.72:
            return self.crop(self.pick(self.photographs))
        return self.crop(self.pick(self.game_art)) if style < 0.87 else self.graded(self.material())


def is_busy(picture: Values) -> bool:
    """A picture that is nearly all sky or ground costs as much to train on, and teaches little."""
    return bool((np.abs(np.diff(picture, axis=1)).max(2) > 4 / 255).mean() > 0.07)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("textures", "art", "out"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--count", type=int, default=4000)
    parser.add_argument("--calm", action="store_true", help="gradients with few edges, in place of busy pictures")
    arguments = parser.parse_args()
    painter = Painter(arguments.textures, arguments.art)
    arguments.out.mkdir(parents=True, exist_ok=True)
    for index in range(arguments.count):
        picture = painter.calm() if arguments.calm else painter.picture()
        while not (arguments.calm or is_busy(picture)):
            picture = painter.picture()
        texels = np.rint(picture.clip(0, 1) * 255).astype(np.uint8)
        Image.fromarray(texels).save(arguments.out / f"{index:05}_color.png", compress_level=1)


if __name__ == "__main__":
    main()
