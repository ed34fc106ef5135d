"""The block codecs alone, on every instruction set, beside other decoders and Intel's encoder."""

import os
import subprocess
from pathlib import Path

import ispc_texcomp
import numpy as np
import pytest
from helpers import load, psnr, save, texture, texup, u8
from PIL import Image

PICTURE = np.dstack(
    [u8(texture(64, 100, 1) * [0.9, 0.7, 0.5] + 0.2 * texture(64, 100, seed=1)), np.full((64, 100), 255, np.uint8)]
)


def encoded(pixels, name, **options):
    texup(
        "upscale",
        save("t.png", pixels),
        "-o",
        "t.dds",
        "--scale",
        1,
        "--mips",
        "none",
        "--dds-format",
        name,
        "--overwrite",
        **options,
    )
    return Path("t.dds")


def with_random_blocks(name):
    header = encoded(PICTURE[..., :3], name).read_bytes()[:148]
    blocks = np.random.default_rng(1).integers(0, 256, (400, 16), np.uint8)
    if name == "bc7":  # each mode as often as any other
        blocks[:, 0] = (blocks[:, 0] | 1) << np.arange(400, dtype=np.uint8) % 8
    Path("t.dds").write_bytes(header + blocks.tobytes())


def test_bc1_cuts_out_at_one_half():
    pixels = PICTURE.copy()
    pixels[..., 3] = np.where(np.arange(100) < 50, 0, 255)
    pixels[0, 48:52, 3] = 70, 127, 128, 200
    assert np.array_equal(load(encoded(pixels, "bc1"))[..., 3] == 255, pixels[..., 3] >= 128)


def test_any_bc7_block_is_decoded_as_pillow_does():
    with_random_blocks("bc7")
    texup("upscale", "t.dds", "-o", "ours.png", "--scale", 1)
    assert np.array_equal(load("ours.png"), load("t.dds"))


@pytest.mark.parametrize("name", ["bc6h", "bc6hs"])
def test_any_bc6h_block_is_decoded_as_openimageio_does(name):
    with_random_blocks(name)
    texup("upscale", "t.dds", "-o", "ours.exr", "--scale", 1)
    subprocess.run(["oiiotool", "t.dds", "-o", "theirs.exr"], check=True)
    assert np.array_equal(load("ours.exr"), load("theirs.exr"))


@pytest.mark.parametrize("isa", ["", "portable"])
@pytest.mark.parametrize(("number", "lead"), [(1, 0.3), (7, 0)])
def test_our_blocks_are_closer_than_intels(number, lead, isa):
    surface = ispc_texcomp.RGBASurface(PICTURE.tobytes(), 100, 64)
    settings = [ispc_texcomp.BC7EncSettings.from_profile("veryfast")] if number == 7 else []
    blocks = getattr(ispc_texcomp, f"compress_blocks_bc{number}")(surface, *settings)
    theirs = np.array(Image.frombytes("RGBA", (100, 64), blocks, "bcn", number))
    ours = load(encoded(PICTURE, f"bc{number}", env={**os.environ, "TEXUP_ISA": isa}))
    assert psnr(ours[..., :3], PICTURE[..., :3]) > psnr(theirs[..., :3], PICTURE[..., :3]) + lead
    assert (ours[..., 3] == 255).all()


@pytest.mark.parametrize(("name", "most"), [("bc1", 2), ("bc3", 2), ("bc7", 1)])
def test_flat_blocks_keep_their_colour(name, most):
    pixels = np.kron(np.random.default_rng(0).integers(0, 256, (16, 16, 3)), np.ones((4, 4, 1))).astype(np.uint8)
    assert np.abs(load(encoded(pixels, name))[..., :3].astype(int) - pixels).max() <= most


@pytest.mark.parametrize("name", ["bc2", "bc3", "bc7"])
def test_clear_and_solid_texels_stay_so(name):
    alpha = u8((texture(64, 100, 1, seed=3)[..., 0] - 0.5) * 9 + 0.5)
    made = load(encoded(np.dstack([PICTURE[..., :3], alpha]), name))[..., 3]
    assert (made[alpha == 0] == 0).all() and (made[alpha == 255] == 255).all() and psnr(made, alpha) > 26


@pytest.mark.parametrize(
    ("dxgi", "word", "expected"),
    [
        (26, 15 << 6 | (14 << 6 | 32) << 11 | (16 << 5) << 22, (1, 0.75, 2)),  # R11G11B10
        (67, 256 | 128 << 9 | 64 << 18 | 17 << 27, (2, 1, 0.5)),  # R9G9B9E5
    ],
)
def test_packed_floats_have_their_known_values(dxgi, word, expected):
    header = bytearray(encoded(PICTURE, "bc7").read_bytes()[:148])
    header[128] = dxgi
    Path("t.dds").write_bytes(header + word.to_bytes(4, "little") * 6400)
    texup("upscale", "t.dds", "-o", "t.exr")
    assert (load("t.exr") == expected).all()
