"""Any size, streams, and the formats that only OpenImageIO reads."""

import io
import subprocess
from pathlib import Path

import numpy as np
import pytest
from helpers import TEXUP, error, load, report, save, texture, texup, u8, upscaled
from PIL import Image


@pytest.mark.parametrize(
    ("options", "name", "size"),
    [
        (("--scale", 1.5), "t_1.5x.png", (96, 72)),
        (("--scale", 3), "t_3x.png", (192, 144)),
        (("--size", 100), "t_100.png", (100, 75)),
        (("--size", "70x200"), "t_70x200.png", (70, 200)),
        (("--scale", 4, "--size", 128), "t_4x_128.png", (128, 96)),
        (("--size", 32), "t_32.png", (64, 48)),
    ],
)
def test_sizes_and_names(options, name, size):
    [entry] = report("upscale", save("t.png", u8(texture())), *options)["files"]
    assert Image.open(name).size == size == (entry["output_width"], entry["output_height"])


@pytest.mark.parametrize("option", ["--scale", "--size"])
@pytest.mark.parametrize("value", ["0", "-2", "nan", "two", "1e9"])
def test_a_bad_size_is_wrong_usage(option, value):
    assert option in error("upscale", save("t.png", u8(texture())), f"{option}={value}", code=2)


@pytest.mark.parametrize(("scale", "shift"), [(1.5, 24), (3, 48)])
def test_a_tiling_texture_has_no_seam(scale, shift):
    pixels, options = u8(texture()), ("--scale", scale, "--edge", "wrap")
    moved = upscaled(np.roll(pixels, (16, 16), (0, 1)), *options).astype(int)
    assert np.abs(moved - np.roll(upscaled(pixels, *options), (shift, shift), (0, 1))).max() <= 1


def test_pixel_art_gains_no_values_at_a_fractional_scale():
    pixels = np.random.default_rng(0).choice(np.uint8([10, 90, 250]), (20, 20))
    assert set(upscaled(pixels, "--kind", "pixel", "--scale", 2.7).ravel()) == {10, 90, 250}


def test_streams_give_the_picture_that_files_do():
    pixels = u8(texture())
    data = Path(save("in.png", pixels)).read_bytes()
    piped = subprocess.run([TEXUP, "upscale", "-", "-o", "-"], input=data, capture_output=True, check=True).stdout
    assert np.array_equal(np.array(Image.open(io.BytesIO(piped))), upscaled(pixels))


@pytest.mark.parametrize("extension", ["ppm", "sgi", "jp2"])
def test_guest_formats_give_the_picture_that_png_does(extension):
    pixels = u8(texture())
    Image.fromarray(pixels).save(f"g.{extension}")
    texup("upscale", f"g.{extension}")
    [output] = Path().glob("g_2x.*")
    assert np.array_equal(np.array(Image.open(output)), upscaled(pixels))


def test_a_folder_passes_over_an_animation():
    frames = [Image.fromarray(u8(texture(seed=seed))) for seed in (0, 1)]
    Path("in").mkdir()
    frames[0].save("in/still.gif")
    frames[0].save("in/moving.gif", save_all=True, append_images=frames[1:])
    assert report("upscale", "in", "-o", "out")["summary"]["passed_over"] == 1
    assert [path.name for path in Path("out").glob("*.png")] == ["still.gif.png"]
    assert load("out/still.gif.png").shape[:2] == (96, 128)


@pytest.mark.parametrize(("mips", "levels"), [("none", 1), ("full", 8)])
def test_mips_as_asked(mips, levels):
    texup("upscale", save("t.png", u8(texture())), "-o", "t.dds", "--mips", mips)
    assert max(1, int.from_bytes(Path("t.dds").read_bytes()[28:32], "little")) == levels
