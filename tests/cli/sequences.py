"""Jittered sequences with known answers, made without any of texup's code, and the measures of docs/temporal.md."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from helpers import load, load_exr, save_exr, texture, texup
from PIL import Image
from scipy.ndimage import binary_erosion, map_coordinates

METHODS = ("taau", "locks", "learned")
SETTLED = 16


def halton(frame, scale=2):
    def inverse(index, base):
        digits = np.base_repr(index, base)
        return int(digits[::-1], base) / base ** len(digits)

    index = frame % int(8 * scale * scale) + 1
    return inverse(index, 2) - 0.5, inverse(index, 3) - 0.5


def srgb(light):
    light = np.clip(light, 0, 1)
    return 255 * np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


def linear(stored):
    return np.where(stored <= 0.04045, stored / 12.92, ((stored + 0.055) / 1.055) ** 2.4)


def grain(seed=0):
    return linear(texture(256, 256, seed=seed, blur=0.7))


@dataclass
class Layer:
    """Places are complex numbers, in input pixels. A texel is half of one."""

    paint: object
    depth: float = 10
    velocity: complex = 0
    growth: complex = 1  # a frame's zoom and turn, about `centre`
    centre: complex = 0
    covers: object = None

    def local(self, place, time):
        return (place - self.centre - self.velocity * time) / self.growth**time

    def color(self, local):
        if np.ndim(self.paint) < 3:
            return np.broadcast_to(self.paint, (len(local), 3))
        at = [2 * local.imag, 2 * local.real]
        return np.stack([map_coordinates(self.paint[..., c], at, order=1, mode="grid-wrap") for c in range(3)], -1)


def box(half_width, half_height):
    return lambda local: (np.abs(local.real) < half_width) & (np.abs(local.imag) < half_height)


def wires(slope=0.0):
    return lambda local: (local.real + slope * local.imag) % 7.3 < 0.5 * np.hypot(1, slope)


def sample(layers, place, time):
    """The colour, motion and depth at each place."""
    color, motion, depth = np.zeros((*place.shape, 3)), np.zeros_like(place), np.zeros(place.shape)
    for layer in layers:
        local = layer.local(place, time)
        inside = layer.covers(local) if layer.covers else np.ones(place.shape, bool)
        color[inside] = layer.color(local[inside])
        step = local * (layer.growth ** (time - 1) - layer.growth**time) - layer.velocity
        motion[inside], depth[inside] = step[inside], layer.depth
    return color, motion, depth


def places(width, height):
    y, x = np.mgrid[:height, :width] + 0.5
    return x + 1j * y


def channels(color, motion, depth):
    planes = dict(zip("RGB", color.transpose(2, 0, 1), strict=True))
    return planes | {"motion.X": motion.real, "motion.Y": motion.imag, "Z": depth}


@dataclass
class Scene:
    layers: list
    frames: int = 32
    width: int = 64
    height: int = 48
    scale: float = 2

    def write(self, folder="in", edit=None, jitter=None, attribute=True, first=0):
        """`edit(frame, planes)` may change a frame's channels."""
        Path(folder).mkdir(exist_ok=True)
        for frame in range(first, first + self.frames):
            x, y = jitter or halton(frame, self.scale)
            planes = channels(*sample(self.layers, places(self.width, self.height) - (x + 1j * y), frame))
            if edit:
                edit(frame, planes)
            header = {"jitter": np.array([x, y], np.float32)} if attribute else {}
            save_exr(f"{folder}/f{frame}.exr", planes, **header)
        return Path(folder)

    def size(self):
        return round(self.width * self.scale), round(self.height * self.scale)

    def references(self, first=SETTLED):
        width, height = self.size()
        fine = places(4 * width, 4 * height) / (4 * self.scale)
        still = all(layer.velocity == 0 and layer.growth == 1 for layer in self.layers)
        times = [0] if still else range(first, self.frames)
        pictures = [sample(self.layers, fine, t)[0].reshape(height, 4, width, 4, 3).mean((1, 3)) for t in times]
        return srgb(np.broadcast_to(pictures, (self.frames - first, height, width, 3)))

    def covered(self, layer, time):
        return layer.covers(layer.local(places(*self.size()) / self.scale, time))


def in_order(folder):
    return sorted(Path(folder).glob("*.exr"), key=lambda path: (len(path.name), path.name))


def run(folder, *options):
    """The linear frames that texup makes."""
    texup("temporal", folder, "-o", f"{folder}_out", "--overwrite", *options)
    return np.array([load(path) for path in in_order(f"{folder}_out")])


def lanczos(folder, size, prefix="", aligned=False, scale=2):
    """Each frame enlarged alone, in sRGB. `aligned` takes its jitter out."""
    pictures = []
    for path in in_order(folder)[SETTLED:]:
        planes = load_exr(path)
        x, y = halton(int(path.stem.lstrip("f")), scale) if aligned else (0, 0)
        padded = [np.pad(srgb(planes[prefix + c]), 4, "edge").astype(np.float32) for c in "RGB"]
        area = (4 + x, 4 + y, padded[0].shape[1] - 4 + x, padded[0].shape[0] - 4 + y)
        pictures.append(np.dstack([Image.fromarray(p).resize(size, Image.Resampling.LANCZOS, area) for p in padded]))
    return np.clip(pictures, 0, 255)


def rms(values):
    return float(np.sqrt(np.mean(np.square(values))))


def gain(result, baseline, reference, where=...):
    """In dB of PSNR."""
    return 20 * np.log10(rms((baseline - reference)[where]) / rms((result - reference)[where]))


def flicker(pictures):
    return float(np.abs(np.diff(pictures, axis=0)).mean())


def moving_scene(wall, thing):
    return Scene(
        [
            Layer(wall, 10, 0.63 + 0.21j, 1.002 * np.exp(0.001j), 40 + 30j),
            Layer(thing, 6, -0.8 + 0.33j, np.exp(0.015j), 80 + 20j, box(16, 12)),
            Layer(np.array([0.7, 0.2, 0.05]), 4, 1.37 - 0.4j, 1, 10 + 60j, lambda local: np.abs(local) < 9),
        ],
        width=112,
        height=80,
    )


def box_scene(wall, light=4.0, speed=2.3):
    layers = [Layer(wall, 10, -0.41 + 0.17j), Layer(light, 5, speed, 1, 56 - 24 * speed + 32j, box(8, 14))]
    return Scene(layers, width=112, height=64)


def wall_and_strip(scene):
    """Where the wall shows, and where it has just come out from behind the box."""
    wall, thing = scene.layers
    walls, strips = [], []
    for time in range(SETTLED, scene.frames):
        shows = ~scene.covered(thing, time)
        before = places(*scene.size()) / scene.scale - wall.velocity
        # Lanczos's own blur of the box is left out, or it would be too easy to beat.
        clear = binary_erosion(shows, iterations=2, border_value=1)
        walls.append(clear)
        strips.append(clear & thing.covers(thing.local(before, time - 1)))
    return np.array(walls), np.array(strips)


def fence_scene(wall, light=0.9, slope=0.0, velocity=0, pan=0):
    return Scene([Layer(wall, 10, pan), Layer(light, 5, velocity + pan, covers=wires(slope))], frames=40)


def weakest_wire(scene, pictures, references):
    """The least share of a wire's contrast that any row of any wire keeps, in any frame."""
    backdrop = Scene(scene.layers[:1], scene.frames).references()
    wanted, found = (references - backdrop).mean(-1), (pictures - backdrop).mean(-1)
    windows = np.lib.stride_tricks.sliding_window_view
    wanted, found = (windows(values[:, 4:-4, 4:-4], 5, axis=2).sum(-1) for values in (wanted, found))
    whole = np.abs(wanted) > 0.9 * np.abs(wanted).max(-1, keepdims=True)
    return float((found[whole] / wanted[whole]).min())
