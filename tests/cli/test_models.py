"""What the shipped models promise about any picture, and their scores on real ones."""

import io
import shlex
from pathlib import Path

import numpy as np
import pytest
from helpers import (
    LPIPS,
    TEXUP,
    VALIDATION,
    halved,
    load,
    needs_shared,
    report,
    save,
    scorer,
    texture,
    texup,
    u8,
    upscaled,
)
from PIL import Image

# The kind is named, so that flat test pictures reach the network too.
both = pytest.mark.parametrize(
    "model", [("--model", name, "--kind", "color") for name in ("sharp", "faithful")], ids=lambda m: m[1]
)


@both
def test_constant_channels_stay_constant(model):
    pixels = u8(texture())
    pixels[..., 0], pixels[..., 2] = 255, 77
    result = upscaled(pixels, *model, "--scale", 4)
    assert (result[..., 0] == 255).all() and (result[..., 2] == 77).all()
    assert (upscaled(np.full((9, 9), 0.123, np.float32), *model, name="t.exr") == np.float32(0.123)).all()


@both
@pytest.mark.parametrize("slope", [0.4, 1, 37.3, 500])
def test_a_16_bit_ramp_stays_smooth_and_monotonic(model, slope):
    y, x = np.mgrid[:32, :96]
    result = upscaled(np.rint(1000 + slope * (x + 0.3 * y)).astype(np.uint16), *model).astype(int)
    steps = np.diff(result, axis=1)
    assert steps.min() >= 0
    assert np.abs(steps[4:-4, 4:-4] - slope / 2).max() <= 1 + min(slope, 2)


@both
@pytest.mark.parametrize(("kind", "steps"), [("data", 0), ("color", 1)])
def test_unrelated_channels_stay_apart(model, kind, steps):
    pixels = u8(texture())
    grey = upscaled(pixels[..., [0, 0, 0]], *model[:2], "--kind", kind)
    result = upscaled(pixels, *model[:2], "--kind", kind)
    assert (grey == grey[..., :1]).all()
    assert np.quantile(np.abs(result[..., 0].astype(int) - grey[..., 0]), 0.99 if steps else 1) <= steps


@both
def test_no_drift_and_no_shift(model):
    pixels = u8(texture(192, 192, 1, blur=1.2))[..., 0]
    result = upscaled(pixels, *model).astype(float)
    reference = upscaled(pixels, "--filter", "lanczos").astype(float)
    assert abs(result.mean() - pixels.mean()) < 0.1
    for slope in np.gradient(reference):
        assert abs(np.sum((result - reference) * slope) / np.sum(slope**2)) < 0.02


@both
@pytest.mark.parametrize("degrees", [0, 10, 30, 45, 90, 160])
@pytest.mark.parametrize("samples", [1, 8])
def test_an_edge_overshoots_no_more_than_with_lanczos(model, degrees, samples):
    y, x = (np.mgrid[: 48 * samples, : 48 * samples] + 0.5) / samples - 24.3
    side = x * np.cos(np.radians(degrees)) + y * np.sin(np.radians(degrees)) > 0
    pixels = np.rint(60 + 130 * side.reshape(48, samples, 48, samples).mean((1, 3))).astype(np.uint8)
    ours, lanczos = upscaled(pixels, *model), upscaled(pixels, "--filter", "lanczos")
    assert ours.max() <= lanczos.max() and ours.min() >= lanczos.min()


def scores(command, how):
    return scorer().score(command, sorted(VALIDATION.glob("*.png")), how)["all"]


@needs_shared
@pytest.mark.parametrize(
    ("model", "how", "least_psnr", "most_lpips", "most_grid"),
    [
        ("paper", "box", 33.23, 0.65 * 0.190, 3),
        ("faithful", "box", 33.73, 1, 3),
        ("faithful", "bicubic", 33.84, 1, 3),
        ("sharp", "box", 33.25, 0.095, 1.35),
        ("sharp", "bicubic", 33.50, 0.110, 1.35),
        ("sharp", "jpeg", 31.50, 0.155, 1.35),
    ],
)
def test_targets_by_the_scorer(model, how, least_psnr, most_lpips, most_grid):
    psnr, lpips, grid = scores(f"{shlex.quote(TEXUP)} upscale {{in}} -o {{out}} --model {model}", how)
    assert psnr >= least_psnr and lpips <= most_lpips and grid <= most_grid


@needs_shared
def test_sharp_has_the_lowest_lpips():
    methods = "nearest,bilinear,bicubic,lanczos,sharp"
    means = report("evaluate", VALIDATION, "--methods", methods, "--metrics", "lpips", "--lpips", LPIPS)["summary"]
    for kind in ("color", "normal", "data"):
        assert min((m for m in means if m["kind"] == kind), key=lambda m: m["lpips"])["method"] == "sharp"


def through(pixels, *encoding, **options):
    stored = io.BytesIO()
    Image.fromarray(pixels).save(stored, *encoding, **options)
    return np.array(Image.open(stored).convert("RGB"))


@needs_shared
@pytest.mark.parametrize(
    ("degrade", "scale", "peer", "allowance"),
    [
        (lambda pixels: through(pixels, "JPEG", quality=75), 2, "bicubic", 0.3),
        (lambda pixels: through(pixels, "DDS", pixel_format="DXT1"), 2, "bicubic", 0.4),
        (lambda pixels: u8(halved(pixels) / 255), 4, "lanczos", 0.2),
    ],
    ids=["jpeg75", "bc1", "4x"],
)
def test_hard_inputs_cost_a_patch_model_little_psnr_and_lower_its_lpips(degrade, scale, peer, allowance):
    for path in VALIDATION.glob("*.png"):
        small = np.array(Image.fromarray(load(path)).convert("RGB").reduce(2))
        save(Path("in", path.name), degrade(small), compress_level=1)

    def score(*method):
        texup("upscale", "in", "-o", method[1], "--scale", scale, *method)
        return report("compare", VALIDATION, method[1], "--metrics", "psnr,lpips", "--lpips", LPIPS)["summary"][0]

    theirs = score("--filter", peer)
    for model in ("sharp", "faithful"):
        ours = score("--model", model)
        assert ours["lpips"] < theirs["lpips"] and ours["psnr"] > theirs["psnr"] - allowance


@needs_shared
@pytest.mark.parametrize(
    ("how", "scale", "least_psnr", "most_lpips"),
    [
        ("jpg", 2, 27.3, 0.095),
        ("dds", 2, 28.7, 0.055),
        ("box", 4, 24.8, 0.140),
        ("jpg", 4, 23.0, 0.200),
        ("dds", 4, 24.0, 0.165),
    ],
)
def test_the_defaults_reach_their_targets_on_painted_art(how, scale, least_psnr, most_lpips):
    files = sorted((VALIDATION.parent / "painted").glob("*.png"))
    command = f"{shlex.quote(TEXUP)} upscale {{in}} -o {{out}} --scale {scale} --format png"
    psnr, lpips, grid = scorer().score(command, files, how, scale)["all"]
    assert psnr >= least_psnr and lpips <= most_lpips and grid <= 1.35
