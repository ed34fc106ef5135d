"""What is true of a whole source stays true, and what is no picture is not treated as one."""

import numpy as np
import pytest
from helpers import load, plan, report, save, texture, texup, u8, upscaled

methods = pytest.mark.parametrize("options", [(), ("--scale", 3), ("--model", "best", "--scale", 4)], ids=str)


@methods
def test_weights_keep_their_sum(options):
    weights = texture(channels=4, blur=2) ** 4
    pixels = np.floor(255 * weights / weights.sum(2, keepdims=True)).astype(np.uint8)
    pixels[..., 0] += 255 - pixels.sum(2, dtype=np.uint8)
    assert np.abs(upscaled(pixels, *options).sum(2, dtype=int) - 255).max() <= 2


@methods
def test_a_channel_of_codes_gains_no_values(options):
    pixels = u8(texture())
    pixels[..., 2] = np.kron(np.random.default_rng(1).choice([3, 64, 200], (6, 8)), np.ones((8, 8)))
    assert set(upscaled(pixels, *options, name="t_orm.png")[..., 2].ravel()) == {3, 64, 200}


@methods
def test_no_data_does_not_leak(options):
    heights = (100 + 50 * texture(channels=1, blur=3)[..., 0]).astype(np.float32)
    heights[10:20, 30:40] = -9999
    result = upscaled(heights, *options, name="t_height.exr")
    assert (result == -9999).any() and result[result != -9999].min() >= 100


def test_premultiplied_colour_may_be_brighter_than_any_stored_value():
    alpha = (0.2 + 0.3 * texture(channels=1)).astype(np.float32)
    texup("upscale", save("t.exr", np.dstack([0.8 * alpha] * 3 + [alpha])))
    result = load("t_2x.exr")
    assert np.abs(result[..., 0] / result[..., 3] - 0.8).max() < 1e-3


def test_a_colour_table_is_copied_and_a_strip_of_its_size_is_not():
    green, blue, red = np.mgrid[:16, :16, :16] * 17
    table = np.stack([red, green, blue], -1).reshape(16, 256, 3).astype(np.uint8)
    assert np.array_equal(upscaled(table), table)
    assert upscaled(u8(texture(16, 256))).shape == (32, 512, 3)


def test_the_pixels_outrank_the_name():
    y, x = np.mgrid[:48, :64]
    inside = np.clip(18 - np.hypot(x - 32, y - 24), 0, 1)[..., None]
    sprite = np.dstack([texture(channels=1) * (0.9, 0.6, 0.3) * (inside > 0), inside])
    assert plan(save("robot_arm.png", u8(sprite)))[0]["kind"] == "color"


def test_a_model_is_obeyed_on_few_colours():
    pixels = np.kron(np.random.default_rng(2).choice([0, 255], (8, 8)), np.ones((4, 4))).astype(np.uint8)
    assert plan(save("t.png", pixels))[0]["method"] == "nearest"
    assert plan("t.png", "--model", "sharp")[0]["method"] == "sharp"


def test_cells_do_not_bleed():
    pixels = u8(texture(32, 64))
    options = ("--kind", "color", "--edge", "mirror")
    sheet = upscaled(pixels, "--cells", "32x32", *options)
    assert np.abs(sheet[:, 64:].astype(int) - upscaled(pixels[:, 32:], *options)).max() <= 1


def test_a_materials_maps_share_one_edge_mode():
    y, x = np.mgrid[:64, :64] * np.pi / 32
    waves = 0.5 + 0.2 * np.sin(3 * x + 1) + 0.2 * np.sin(2 * y + x)
    save("in/rock_diffuse.png", u8(waves[..., None] * (1, 0.8, 0.5)))
    save("in/rock_roughness.png", u8(waves))
    save("in/rock_ao.png", u8(0.6 + 0.01 * waves + 0.002 * x))
    assert len({entry["edge"] for entry in report("upscale", "in")["files"]}) == 1
