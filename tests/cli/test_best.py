"""What the deep model promises."""

import numpy as np
import pytest
from helpers import error, load, plan, psnr, save, texture, texup, u8, upscaled
from PIL import Image

BEST = ("--model", "best", "--kind", "color")
scales = pytest.mark.parametrize("scale", [2, 4])


def block_means(pixels, side):
    height, width, channels = pixels.shape
    return pixels.reshape(height // side, side, width // side, side, channels).mean((1, 3))


@pytest.mark.parametrize(
    ("name", "saving", "scale", "model"),
    [
        ("t.png", {}, 2, "sharp"),
        ("t.png", {}, 2.5, "best"),
        ("t.jpg", {"quality": 98}, 2, "sharp"),
        ("t.jpg", {"quality": 75}, 2, "best"),
        ("t.dds", {"pixel_format": "DXT1"}, 2, "best"),
    ],
)
def test_the_default_for_colour(name, saving, scale, model):
    Image.fromarray(u8(texture())).save(name, **saving)
    assert plan(name, "--scale", scale)[0]["method"] == model


@scales
def test_flat_stays_flat_and_grey_stays_grey(scale):
    assert (upscaled(np.full((9, 9, 3), (9, 77, 200), np.uint8), *BEST, "--scale", scale) == (9, 77, 200)).all()
    grey = upscaled(u8(texture())[..., [0, 0, 0]], *BEST, "--scale", scale)
    assert (grey == grey[..., :1]).all()


@scales
def test_reducing_a_clean_result_gives_the_source(scale):
    pixels = u8(texture())
    assert np.abs(block_means(upscaled(pixels, *BEST, "--scale", scale), scale) - pixels).max() <= 0.5


@scales
@pytest.mark.parametrize("quality", [20, 75])
def test_a_jpeg_keeps_its_colours_over_8x8_texels(scale, quality):
    Image.fromarray(u8(texture())).save("t.jpg", quality=quality)
    texup("upscale", "t.jpg", "-o", "t.png", "--scale", scale)
    moved = block_means(load("t.png"), scale) - np.array(Image.open("t.jpg"))
    windows = np.lib.stride_tricks.sliding_window_view(moved, (8, 8), (0, 1))
    assert np.abs(windows.mean((3, 4))).max() <= 2


def test_denoise_cleans_a_png_that_was_a_jpeg():
    y, x = np.mgrid[:192, :192]
    truth = u8((0.2 + x / 600 + 0.4 * (np.hypot(x - 90, y - 100) < 55))[..., None] * (1, 0.9, 0.7))
    Image.fromarray(truth).reduce(2).save("t.jpg", quality=40)
    pixels = np.array(Image.open("t.jpg"))
    told, untold = (upscaled(pixels, *BEST, "--denoise", how) for how in (40, "off"))
    assert psnr(told, truth) > psnr(untold, truth) + 0.3


def test_threads_leave_no_mark():
    pixels = u8(texture(300, 300))
    assert np.array_equal(upscaled(pixels, *BEST, "--threads", 1), upscaled(pixels, *BEST, "--threads", 3))


def test_a_filter_is_not_anchored_and_a_shader_is_refused():
    path = save("t.png", u8(texture()))
    texup("upscale", path, "--filter", "bilinear")
    assert np.abs(block_means(load("t_2x.png"), 2) - load(path)).max() > 2
    assert "use sharp or faithful" in error("export", "--model", "best", "--glsl", "-o", "t.glsl")
