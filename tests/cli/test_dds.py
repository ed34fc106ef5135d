"""DDS in and out, checked with Pillow's decoder."""

import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
from helpers import (
    LPIPS,
    SHARED,
    VALIDATION,
    error,
    for_pillow,
    halved,
    load,
    needs_shared,
    plan,
    psnr,
    report,
    save,
    texture,
    texup,
    u8,
    unit_normals,
)
from PIL import Image

NEAREST = ("--filter", "nearest")


class Dds:
    def __init__(self, path):
        self.data = Path(path).read_bytes()
        self.height, self.width, _, _, levels = struct.unpack("<5I", self.data[12:32])
        self.levels = max(levels, 1)
        self.start = 148 if self.data[84:88] == b"DX10" else 128
        extension = bytearray(self.data[128 : self.start])
        if extension:
            extension[12] = max(extension[12], 1)  # an array size of 0 means 1, and Direct3D refuses it
        self.format = self.data[76:108] + self.data[112:116] + bytes(extension)

    def level(self, index):
        """One level of a 32-bit BGRA file, as RGBA."""
        sizes = [(max(self.height >> i, 1), max(self.width >> i, 1), 4) for i in range(index + 1)]
        offset = self.start + sum(np.prod(size) for size in sizes[:-1])
        return np.frombuffer(self.data, np.uint8, np.prod(sizes[-1]), offset).reshape(sizes[-1])[..., [2, 1, 0, 3]]


def encoded(pixels, name, *options, source="t.png"):
    """`pixels` in that DDS format, at their own size."""
    texup(
        "upscale", save(source, pixels), "-o", "t.dds", "--dds-format", name, "--max-size", 1, "--overwrite", *options
    )
    return Path("t.dds")


def through_oiiotool(path):
    subprocess.run(["oiiotool", "--no-autopremult", path, "--unmip", "-o", "decoded.exr"], check=True)
    return load("decoded.exr").astype(float)


@pytest.mark.parametrize(
    ("name", "channels", "least"),
    [
        ("bc1", 3, 27),
        ("bc2", 4, 27),
        ("bc3", 4, 27),
        ("bc4", 1, 39),
        ("bc7", 3, 33),
        ("bc7-srgb", 4, 30),
        ("rgba8", 4, 99),
        ("bgra8", 4, 99),
        ("bgr8", 3, 99),
        ("r8", 1, 99),
        ("la8", 2, 99),
        ("b5g6r5", 3, 39),
    ],
)
def test_formats_decode_with_pillow(name, channels, least):
    pixels = u8(texture(45, 62, channels))
    theirs = np.atleast_3d(load(encoded(pixels, name)))[..., :channels]
    assert psnr(theirs, pixels) > least
    texup("upscale", "t.dds", "-o", "back.png", "--alpha", "data", *NEAREST)
    assert np.abs(np.atleast_3d(load("back.png"))[::2, ::2, :channels].astype(int) - theirs).max() <= 1


@pytest.mark.parametrize("name", ["bc5", "bc5s"])
def test_bc5_normals_get_their_z(name):
    normals = u8(unit_normals() / 2 + 0.5)
    normals[:8, :8] = (128, 128, 255)
    assert psnr(load(encoded(normals, name))[..., :2], normals[..., :2]) > 38
    texup("upscale", "t.dds", "-o", "back.png")
    back = load("back.png")
    assert tuple(back[7, 7]) == (128, 128, 255)
    assert np.abs(np.linalg.norm(back / 127.5 - 1, axis=2) - 1).max() < 0.01
    assert "--drop channels" in error("upscale", save("c.png", u8(texture())), "--format", "dds", "--dds-format", name)


@pytest.mark.parametrize("name", ["bc1", "bc7"])
def test_one_bit_alpha_survives(name):
    pixels = u8(texture(channels=4, blur=3))
    pixels[..., 3] = 255 * (pixels[..., 3] > 128)
    assert np.array_equal(load(encoded(pixels, name))[..., 3], pixels[..., 3])
    texup("upscale", "t.dds")
    assert abs((load("t_2x.dds")[..., 3] > 127).mean() - (pixels[..., 3] > 0).mean()) < 0.01


def test_bc7_keeps_opaque_opaque():
    assert (load(encoded(u8(texture(blur=0)), "bc7"))[..., 3] == 255).all()


@pytest.mark.parametrize(("name", "signs"), [("bc6h", [1, 1, 1]), ("bc6hs", [1, -1, 1])])
@pytest.mark.parametrize("stops", [0.02, 0.2, 2, 8])
def test_bc6h(name, signs, stops):
    light = 3 * 2 ** (stops * (texture(64, 64, 1) + 0.2 * texture(64, 64, seed=1))) * signs
    errors = np.abs(through_oiiotool(encoded(light, name, source="t.exr")) / light - 1)
    assert errors.mean() < 0.005 + 0.006 * stops and errors.max() < 0.02 + 0.08 * stops


def test_a_source_keeps_its_levels_below_the_new_top():
    before = Dds(encoded(u8(texture(40, 56)), "bc1-srgb"))
    for scale, new_blocks in ((2, 20 * 28), (4, 40 * 56 + 20 * 28)):
        texup("upscale", "t.dds", "--scale", scale)
        after = Dds(f"t_{scale}x.dds")
        assert after.format == before.format and after.levels == before.levels + scale // 2
        assert after.data[after.start + 8 * new_blocks :] == before.data[before.start :]


def test_a_partial_chain_is_completed():
    data = bytearray(encoded(u8(texture(32, 32, 4)), "bgra8").read_bytes())
    data[28] = 2
    Path("short.dds").write_bytes(data[: 128 + 4 * (32 * 32 + 16 * 16)])
    texup("upscale", "short.dds")
    result = Dds("short_2x.dds")
    assert result.levels == 7 and np.abs(result.level(6).astype(int) - Dds("t.dds").level(5)).max() <= 2


def test_new_mips_suit_the_kind():
    checks = u8(np.indices((64, 64, 3))[:2].sum(0) % 2)
    assert (Dds(encoded(checks, "bgra8", "--kind", "color")).level(1)[..., :3] == 188).all()
    assert (np.abs(Dds(encoded(checks, "bgra8", "--kind", "data")).level(1)[..., :3] - 127.5) == 0.5).all()
    texup("upscale", save("n.png", u8(unit_normals() / 2 + 0.5)), "-o", "n.dds")
    assert np.abs(np.linalg.norm(Dds("n.dds").level(3)[..., :3] / 127.5 - 1, axis=2) - 1).max() < 0.01
    leaves = u8(texture(128, 128, 4))
    leaves[..., 3] = 255 * (leaves[..., 3] > 150)
    chain = Dds(encoded(leaves, "bgra8"))
    assert all(abs((chain.level(i)[..., 3] > 127).mean() - (leaves[..., 3] > 0).mean()) < 0.02 for i in (2, 3, 4))


def test_a_cube_array_takes_borders_from_neighbours():
    faces = np.uint8([texture(16, 16, 4, seed) * 20 + 18 * seed for seed in range(12)])
    header = bytearray(encoded(faces[0], "rgba8-srgb").read_bytes()[:148])
    header[28] = 1
    header[136:144] = struct.pack("<2I", 4, 2)
    Path("cube.dds").write_bytes(header + faces.tobytes())
    texup("upscale", "cube.dds", "--filter", "bilinear")
    result = np.frombuffer(Path("cube_2x.dds").read_bytes()[148:], np.uint8).reshape(12, 32, 32, 4)
    assert Dds("cube_2x.dds").format == Dds("cube.dds").format
    # Left of +X lies +Z, and above it +Y.
    assert result[6, 8:24, 0].mean() == pytest.approx(0.75 * faces[6].mean() + 0.25 * faces[10].mean(), abs=2)
    assert result[0, 0, 8:24].mean() == pytest.approx(0.75 * faces[0].mean() + 0.25 * faces[2].mean(), abs=2)


@needs_shared
def test_public_files_keep_their_header_and_decode_as_in_pillow():
    folder = SHARED / "formats" / "dds"
    texup("upscale", folder, "-o", "out")
    for path in folder.glob("*.dds"):
        before, after = Dds(path), Dds(Path("out", path.name))
        assert after.format == before.format and (after.width, after.height) == (2 * before.width, 2 * before.height)
        assert after.levels == (1 if before.levels == 1 else max(after.width, after.height).bit_length())
        if before.levels > 1 and "cube" not in path.name:
            assert after.data.endswith(before.data[before.start :])
    for name in ("dds_bc3nm", "dds_bc3rxgb", "dds_bc3ycocg", "nvtt_BC3n_Normals"):
        assert "alpha data: the file says so" in plan(folder / f"{name}.dds")[0]["reasons"]
    texup(
        "upscale",
        folder,
        "-o",
        "png",
        "--format",
        "png",
        "--depth",
        8,
        "--drop",
        "range,parts",
        "--alpha",
        "data",
        *NEAREST,
    )
    for path in folder.glob("*.dds"):
        try:
            theirs = np.array(Image.open(for_pillow(path)).convert("RGBA")).astype(int)
        except (OSError, NotImplementedError):
            continue
        ours = np.array(Image.open(Path("png", path.stem + ".png")).convert("RGBA"))[::2, ::2]
        compared = 2 if "bc5" in path.name.lower() else 4
        assert np.abs(ours - theirs)[..., :compared].max() <= 2, path.name


@needs_shared
@pytest.mark.parametrize("kind", ["diffuse", "normal"])
def test_bc7_is_6_db_above_bc1(kind):
    paths = sorted(VALIDATION.glob(f"*_{kind}.png"))
    scores = {}
    for name in ("bc1", "bc7"):
        texup("upscale", *paths, "-o", name, "--format", "dds", "--dds-format", name, "--max-size", 1)
        scores[name] = np.mean(
            [psnr(load(Path(name, p.stem + ".dds"))[..., :3], Image.open(p).convert("RGB")) for p in paths]
        )
    assert scores["bc7"] >= scores["bc1"] + 6


@needs_shared
def test_bc7_beats_bc3_with_unrelated_alpha_and_an_encoded_lanczos():
    color = load(VALIDATION / "Bricks037_diffuse.png")
    pixels = np.dstack([color, np.array(Image.open(VALIDATION / "Grass002_rough.png").convert("L"))])
    assert psnr(load(encoded(pixels, "bc7")), pixels) > psnr(load(encoded(pixels, "bc3")), pixels)
    save("small.png", u8(halved(color) / 255))
    texup("upscale", "small.png", "--format", "dds", "--dds-format", "bc7", "--references")
    ours, theirs = (
        report("compare", VALIDATION / "Bricks037_diffuse.png", name, "--lpips", LPIPS)["files"][0]
        for name in ("small_2x.dds", "small_2x.lanczos.dds")
    )
    assert ours["lpips"] < 0.6 * theirs["lpips"] and ours["psnr"] > theirs["psnr"] - 0.3


@needs_shared
@pytest.mark.parametrize("name", ["nvtt_16x4f_RGBA.dds", "nvtt_16x4f_RGBA_DX10.dds"])
def test_half_floats(name):
    def top(dds):
        return np.frombuffer(dds.data, "<f2", dds.width * dds.height * 4, dds.start).reshape(dds.height, dds.width, 4)

    texup("upscale", SHARED / "formats" / "dds" / name, "-o", "t.dds", "--alpha", "data", *NEAREST)
    assert np.array_equal(top(Dds("t.dds"))[::2, ::2], top(Dds(SHARED / "formats" / "dds" / name)))


@needs_shared
@pytest.mark.parametrize(
    ("name", "most"),
    # The last spans several stops within most blocks, which 8 or 16 steps cannot follow closely.
    [("dds/dds_bc6hu_hdr.dds", 0.02), ("exr/displaywindow_t01.exr", 0.02), ("hdr/image1.hdr", 0.065)],
)
def test_bc6h_on_public_hdr_files(name, most):
    path = SHARED / "formats" / name
    texup("upscale", path, "-o", "light.exr", "--max-size", 1, "--depth", "half")
    texup("upscale", "light.exr", "-o", "t.dds", "--dds-format", "bc6h", "--max-size", 1)
    light = load("light.exr").astype(float)
    assert (np.abs(through_oiiotool("t.dds") - light) / np.maximum(light, 0.01)).mean() < most
