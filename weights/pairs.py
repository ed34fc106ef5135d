"""An endless stream of full-size pictures, each with several small, degraded copies, for train_gpu.py."""

import io
from collections.abc import Iterator
from pathlib import Path

import ispc_texcomp
import numpy as np
from make_pictures import Painter, blurred, is_busy, opened, values_of
from numpy.typing import NDArray
from PIL import Image

Texels = NDArray[np.uint8]
Pair = tuple[Texels, Texels, NDArray[np.float32]]
SMALL = 64  # a multiple of every codec's block, so that flips leave the blocks in place
COPIES = 8
BOX, BILINEAR, BICUBIC, LANCZOS = (Image.Resampling[name] for name in ("BOX", "BILINEAR", "BICUBIC", "LANCZOS"))


def jpeg_hint(quality: int) -> float:
    """As hint_planes() in src/network/hints.cpp gives it."""
    return 57.625 * (5000 // quality if quality < 50 else 200 - 2 * quality) / 100 / 1000


def saved(image: Image.Image, kind: str, **options: object) -> Image.Image:
    file = io.BytesIO()
    image.save(file, kind, **options)
    return Image.open(file).convert("RGB")


class Pairs:
    def __init__(self, textures: Path, art: Path, scale: int, seed: int, jpeg_share: float) -> None:
        self.painter, self.scale = Painter(textures, art, seed), scale
        self.jpeg_share = jpeg_share
        self.data = sorted(set(textures.glob("*.png")) - set(self.painter.textures))

    def degraded(self, full: Image.Image) -> tuple[Image.Image, list[float]]:
        """The facts are the coarseness of JPEG's luma, of its chroma and of blocks, and the share of LPIPS."""
        painter = self.painter
        codec = painter.pick(["none"] * 6 + ["jpeg"] * 7 + ["blocks"] * 3)
        small = full.resize((SMALL, SMALL), painter.pick([BOX] * 8 + [BILINEAR, BICUBIC, BICUBIC, LANCZOS, LANCZOS]))
        if codec == "none":
            return small, [0, 0, 0, 1]
        if codec == "blocks" and painter.chance(0.4):
            return saved(small, "DDS", pixel_format="DXT1"), [0, 0, 1, 1]
        if codec == "blocks":
            surface = ispc_texcomp.RGBASurface(small.convert("RGBA").tobytes(), SMALL, SMALL)
            blocks = ispc_texcomp.compress_blocks_bc1(surface)
            return Image.frombytes("RGBA", small.size, blocks, "bcn", 1).convert("RGB"), [0, 0, 1, 1]
        # Most programs save at 75 to 90, and old games went lower.
        quality = painter.pick([25, 45, 55, 65, 70, 70, 75, 80, 85, 88]) + int(painter.random.integers(12))
        subsampling = 0 if painter.chance(0.6 if quality > 85 else 0.15) else painter.pick([1] + [2] * 11)
        step = jpeg_hint(quality)
        # A usual JPEG has the most to get back for the least PSNR. A coarse one has lost all sign of its grain.
        share = self.jpeg_share * float(np.interp(quality, [55, 70], [0.4, 1]))
        small = saved(small, "JPEG", quality=quality, subsampling=subsampling)
        return small, [step, step + 0.01 if subsampling else 0, 0, share]

    def picture(self) -> tuple[Texels, float]:
        """With its share of LPIPS: none for data, and less for bare grain, where it costs the most PSNR."""
        painter = self.painter
        style = painter.random.random()
        if style < 0.11:
            return np.asarray(opened(painter.pick(self.data)))[..., :3], 0
        if style < 0.23:
            picture, share = values_of(opened(painter.pick(painter.textures)))[..., :3], 0.45
        elif style < 0.32:
            picture, share = painter.calm(), 0.7
        else:
            while not is_busy(picture := painter.picture()):
                pass
            share = 1
            if painter.chance(0.15):  # as artists sharpen what they have reduced
                picture = picture + (picture - blurred(picture, painter.size(0.6, 1.5))) * painter.size(0.2, 1)
        if painter.chance(0.4):  # so that the few materials do not teach that grain is brown
            picture = picture[..., painter.random.permutation(3)]
        return np.rint(picture.clip(0, 1) * 255).astype(np.uint8), share

    def __iter__(self) -> Iterator[Pair]:
        side = SMALL * self.scale
        while True:
            whole, share = self.picture()
            for row, column in np.ndindex(len(whole) // side, len(whole) // side):
                full = whole[row * side :, column * side :][:side, :side]
                copies = [self.degraded(Image.fromarray(full)) for _ in range(COPIES)]
                small = np.stack([np.asarray(image) for image, _ in copies])
                facts = np.array([[*hints, share == 0, part * share] for _, (*hints, part) in copies], np.float32)
                # Data goes through the model a channel at a time, and so does grey.
                if share == 0 or self.painter.chance(1 / 24):
                    channel = [1 if share else self.painter.pick([0, 0, 1, 1, 2])] * 3
                    full, small = full[..., channel], small[..., channel]
                yield full, small, facts
