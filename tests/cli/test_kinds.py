"""With no flags, no kind of texture is damaged."""

import os
from pathlib import Path

import numpy as np
import pytest
from helpers import (
    SHARED,
    halved,
    load,
    load_exr,
    needs_shared,
    plan,
    save,
    save_exr,
    texture,
    texup,
    u8,
    unit_normals,
    upscaled,
)
from PIL import Image, ImageDraw

Y, X = np.mgrid[:64, :64]
DISC = np.clip(20.5 - np.hypot(X - 31.7, Y - 32.2), 0, 1)
RED = np.dstack([texture(64, 64, 1) * 0.3 + 0.7, texture(64, 64, 2) * 0.2])


@pytest.mark.parametrize("options", [(), ("--scale", 8), ("--filter", "lanczos"), ("--model", "paper")])
@pytest.mark.parametrize("alpha", [DISC, DISC.round()], ids=["soft", "hard"])
@pytest.mark.parametrize("filler", [0, 1])
def test_a_cut_out_has_no_fringe(alpha, filler, options):
    result = upscaled(u8(np.dstack([np.where(u8(alpha)[..., None] > 0, RED, filler), alpha])), *options)
    shows = result[..., 3] > 0
    # A bilinear fetch also reads the texels beside those that show.
    fetched = np.any([np.roll(shows, (v, u), (0, 1)) for u in (-1, 0, 1) for v in (-1, 0, 1)], 0)
    assert result[fetched, 0].min() > 170 and result[fetched, 1].max() < 70


def test_alpha_is_as_sharp_as_colour():
    edge = u8(np.clip((X - 0.6 * Y - 12) / 1.2, 0, 1))
    result = upscaled(np.dstack([edge] * 4))
    assert np.array_equal(result[..., 3], upscaled(edge))
    assert (result[:8, -30:, 3] == 255).all() and (result[-8:, :30, 3] == 0).all()
    assert abs((result[..., 3] > 127).mean() / (edge > 127).mean() - 1) < 0.01
    # Colour is bled only where nothing shows, so where alpha is high the two still line up.
    assert np.abs(result[..., 0].astype(int) - result[..., 3])[result[..., 3] > 127].mean() < 2


@pytest.mark.parametrize("hardness", [4, 1000])
def test_foliage_keeps_its_coverage(hardness):
    alpha = u8((texture(128, 128, 1, blur=1.5)[..., 0] - 0.55) * hardness + 0.5)
    result = upscaled(np.dstack([u8(texture(128, 128)), alpha]))
    assert abs((result[..., 3] > 127).mean() - (alpha > 127).mean()) < 0.01


def test_a_premultiplied_exr_stays_so():
    color = np.array([0.9, 0.4, 0.1])
    result = upscaled(np.dstack([DISC[..., None] * color, DISC]), name="t.exr")
    assert np.abs(result[..., :3] - result[..., 3:] * color).max() < 1e-5
    texup("upscale", "t.exr", "-o", "straight.png", "--depth", 8)
    straight = load("straight.png")
    assert np.abs(straight[straight[..., 3] > 0, :3] - color * 255).max() < 1


@pytest.mark.parametrize("key", ["ff00ff", "#FF00FF", "255,0,255", "magenta"])
def test_a_key_stays_exact_and_tints_nothing(key):
    green = u8(RED[..., [1, 0, 2]])
    result = upscaled(np.where(DISC[..., None] > 0.5, green, np.uint8([255, 0, 255])), "--key", key)
    keyed = (result == [255, 0, 255]).all(2)
    assert abs(keyed.mean() - (DISC <= 0.5).mean()) < 0.01
    assert result[~keyed][:, [0, 2]].max() < 70


def test_packed_alpha_leaves_rgb_alone():
    rgb = u8(texture(64, 64))
    assert np.array_equal(upscaled(np.dstack([rgb, u8(X >= 32)]))[..., :3], upscaled(rgb))
    assert np.array_equal(upscaled(np.dstack([rgb, u8(0 * X)]))[..., :3], upscaled(rgb))


def lengths(pixels):
    return np.linalg.norm(pixels[..., :3] / 127.5 - 1, axis=2)


@pytest.mark.parametrize("name", ["t.png", "t_Normal.png"])
def test_unit_normals(name):
    full = unit_normals(128)
    small = halved(full)
    pixels = u8(small / np.linalg.norm(small, axis=2, keepdims=True) / 2 + 0.5)
    result = upscaled(pixels, name=name)
    assert np.abs(lengths(result) - 1).max() < 0.01
    assert np.array_equal(upscaled(np.dstack([pixels, u8(X / 63)]), "--edge", "wrap", name=name)[..., :3], result)

    def flipped(values):
        return values ^ np.uint8([0, 255, 0])

    assert np.abs(flipped(upscaled(flipped(pixels), name=name)).astype(int) - result).max() <= 1

    def mean_angle(values):
        return np.arccos(np.clip(((values / 127.5 - 1) * full).sum(2) / lengths(values), -1, 1)).mean()

    assert mean_angle(result) <= mean_angle(upscaled(pixels, "--filter", "lanczos"))


def test_a_real_surface_gives_one_result_in_both_conventions():
    down, right = np.gradient(texture(64, 64, 1)[..., 0] * 4)
    opengl = u8(np.dstack([-right, down, np.ones_like(down)]) / np.sqrt(1 + down**2 + right**2)[..., None] / 2 + 0.5)
    flip = np.uint8([0, 255, 0])
    assert np.abs((upscaled(opengl ^ flip) ^ flip).astype(int) - upscaled(opengl)).max() <= 1


def test_other_normal_maps():
    assert np.abs(lengths(upscaled(u8(unit_normals() * 0.35 + 0.5), name="t_n.png")) - 0.7).max() < 0.01
    growing = u8(unit_normals() * (0.25 + X[..., None] / 256) + 0.5)
    assert np.abs(halved(lengths(upscaled(growing, name="t_n.png"))) - lengths(growing)).mean() < 0.01
    two = u8(unit_normals() / 2 + 0.5) * np.uint8([1, 1, 0])
    assert not upscaled(two, name="t_normal.png")[..., 2].any()
    signed = upscaled(unit_normals(), name="t_normal.exr")
    assert np.abs(np.linalg.norm(signed, axis=2) - 1).max() < 1e-4


@pytest.mark.parametrize(
    "pixels", [texture(64, 64), texture(64, 64, blur=0), texture(64, 64, blur=4), 0.5 + 0.4 * np.sin(X * np.pi / 4)]
)
def test_a_periodic_texture_equals_the_centre_of_its_repeat(pixels):
    pixels = np.atleast_3d(u8(pixels))
    repeat = upscaled(np.tile(pixels, (3, 3, 1)), "--edge", "clamp", "--kind", "color")
    assert np.array_equal(upscaled(pixels, "--kind", "color"), repeat[128:256, 128:256])


def test_a_trim_strip_wraps_on_one_axis():
    strip = u8(texture(64, 64) * 0.4 + Y[..., None] / 110)
    assert np.array_equal(upscaled(strip), upscaled(np.tile(strip, (1, 3, 1)), "--edge", "mirror")[:, 128:256])
    assert np.array_equal(upscaled(strip), upscaled(strip, "--edge", "wrap,mirror"))


def test_an_atlas_does_not_bleed():
    result = upscaled(u8(texture(64, 64) * 0.1 + 0.8 * (X >= 32)[..., None]))
    assert result[:, :4].max() < 35 and result[:, -4:].min() > 195
    island = u8(texture(512, 64))
    island[100:124, :8] = 255
    assert plan(save("island.png", island))[0]["edge"] == "mirror,wrap"


def test_udim_tiles():
    for tile in (1001, 1002):
        save(f"t.{tile}.png", u8(texture()))
    assert plan("t.1001.png")[0]["edge"] == "mirror"
    for _ in range(2):
        texup("upscale", *os.listdir(), "--overwrite")
    assert sorted(os.listdir()) == ["t.1001.png", "t.1002.png", "t_2x.1001.png", "t_2x.1002.png"]


@pytest.mark.parametrize("scale", [2, 4])
@pytest.mark.parametrize(
    ("kind", "peak"), [(np.float32, 1e4), (np.float16, 1e4), (np.float16, 65504), (np.float32, 3e38)]
)
def test_hdr_keeps_its_energy(kind, peak, scale):
    pixels = np.full((32, 32, 3), 0.1, kind)
    pixels[15, 16] = peak
    result = upscaled(pixels, "--scale", scale, name="t.exr")
    assert result.dtype == kind and np.isfinite(result).all()
    assert result.min() >= 0.0999
    assert abs(result.mean(dtype=float) / pixels.mean(dtype=float) - 1) < 0.05


def test_roughness_and_metalness():
    arm = np.dstack([np.clip(texture(64, 64, 2) * 3 - 1, 0, 1), X > 1.3 * Y - 9])
    result = upscaled(arm, name="t_arm.exr")
    assert result.min() == 0 and result.max() == 1
    y, x = (np.mgrid[:128, :128] + 0.5) / 2 - 0.5
    distance = (x - 1.3 * y + 9) / np.hypot(1, 1.3)
    assert np.abs(result[..., 2] - (distance > 0))[np.abs(distance) > 1.5].max() < 0.02


@pytest.mark.parametrize("name", ["t.exr", "t_disp.exr"])
def test_signed_data(name):
    pixels = (3 * np.sin(X / 5) * np.cos(Y / 7)).astype(np.float32)
    result = upscaled(pixels, name=name)
    assert pixels.min() <= result.min() < -2.95 and 2.95 < result.max() <= pixels.max()
    assert np.abs(halved(result) - pixels).max() < 0.05


@pytest.mark.parametrize("bad", [np.nan, np.inf])
@pytest.mark.parametrize("options", [(), ("--filter", "lanczos")])
def test_a_non_finite_texel_does_not_spread(bad, options):
    pixels = texture()
    pixels[10, 20, 1] = bad
    assert "texel (20, 10)" in texup("upscale", save("t.exr", pixels), *options).stderr
    result = load("t_2x.exr")
    assert not np.isfinite(result[20:22, 40:42, 1]).any()
    result[20:22, 40:42, 1] = 0.5
    assert result.min() >= 0 and result.max() <= 1


def test_identifiers_are_not_mixed():
    ids = (X // 9 + 1000 * (Y // 7)).astype(np.uint32)
    texup("upscale", save_exr("t.exr", {**dict(zip("RGB", texture(64, 64).T, strict=True)), "id": ids}))
    assert np.array_equal(load_exr("t_2x.exr")["id"], ids.repeat(2, 0).repeat(2, 1))


def test_height_keeps_fine_steps():
    result = upscaled(np.tile(np.arange(30000, 30256, dtype=np.uint16), (16, 1)))
    assert result.dtype == np.uint16 and (result == result[0]).all()
    assert set(np.diff(result[0].astype(int))) == {0, 1} and len(np.unique(result)) == 256


def test_pixel_art_and_masks_get_no_new_colours():
    rng = np.random.default_rng(0)
    sprite = np.uint8([[0, 0, 0], [200, 40, 40], [250, 220, 150], [40, 60, 160]])[rng.integers(0, 4, (16, 16))]
    mask = Image.new("RGB", (256, 256))
    for _ in range(12):
        ImageDraw.Draw(mask).regular_polygon((*rng.uniform(0, 256, 2), 50), 5, fill=tuple(rng.integers(0, 256, 3)))
    for pixels in (sprite, np.array(mask)):
        assert np.array_equal(upscaled(pixels), pixels.repeat(2, 0).repeat(2, 1))


@pytest.mark.parametrize(
    "pixels", [texture(16, 16), texture(16, 16, 1), texture(16, 16, 1) * 0.05 + 0.4, DISC, X / 300]
)
def test_small_or_plain_pictures_are_no_pixel_art(pixels):
    assert plan(save("t.png", u8(pixels)))[0]["kind"] == "color"


def test_verbose_says_what_and_why():
    save("abnormal_wall.png", u8(texture()))
    assert "kind color: nothing says otherwise" in texup("upscale", "abnormal_wall.png", "-v").stdout
    assert (
        "kind data: as asked"
        in texup("upscale", "abnormal_wall.png", "-v", "--kind", "data", "--dry-run", "--overwrite").stdout
    )


@needs_shared
def test_real_maps_that_tile_are_wrapped():
    for entry in plan(SHARED / "textures" / "materials"):
        material = Path(entry["path"]).parent.name
        # The leaf's border is plain background, where wrapping changes nothing.
        if material != "Leaf001":
            assert entry["edge"] == ("mirror" if material in ("metal_tool_chest", "wooden_stool_02") else "wrap")


@needs_shared
def test_real_crops_are_not_wrapped_where_it_would_show():
    def shows(lines):
        def step(a, b):
            return np.abs(lines[a].astype(int) - lines[b]).mean()

        beside = max(step(0, 1), step(-1, -2))
        return step(0, -1) > max(1.5 * beside, beside + 2)

    files, wrong = plan(SHARED / "textures" / "train"), 0
    for entry in files:
        pixels, edges = load(entry["path"]), entry["edge"].split(",")
        wrong += (edges[0] == "wrap" and shows(pixels.swapaxes(0, 1))) or (edges[-1] == "wrap" and shows(pixels))
        assert (entry["kind"] == "normal") == entry["path"].endswith("_normal.png") and entry["kind"] != "pixel"
    assert wrong <= 0.02 * len(files)
