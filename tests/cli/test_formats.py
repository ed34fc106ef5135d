"""Every file comes back in its own format, and a bad one is refused."""

import os
import re
import struct
import subprocess
import zlib
from pathlib import Path

import numpy as np
import OpenEXR
import pytest
import tifffile
from helpers import (
    SHARED,
    error,
    file_size_limit,
    for_pillow,
    load,
    load_exr,
    needs_shared,
    peak_megabytes,
    png_chunks,
    psnr,
    report,
    save,
    save_exr,
    texture,
    texup,
    tree,
    u8,
    upscaled,
)
from PIL import Image, ImageCms, ImageOps

RGBA = u8(texture(channels=4))
RGB = RGBA[..., :3]
WRITABLE = ["png", "jpg", "tga", "bmp", "webp", "dds", "tif", "exr", "hdr"]


def convert(*arguments):
    return subprocess.run(["convert", *map(str, arguments)], check=True, capture_output=True).stdout


def in_format(extension, pixels=RGB):
    texup("upscale", save("source.png", pixels), "-o", f"t.{extension}", "--filter", "nearest")
    return Path(f"t.{extension}")


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("interlaced.PNG", ["-interlace", "PNG"]),
        ("rle.tga", ["-compress", "RLE", "-orient", "TopLeft"]),
        ("upward.tga", ["-flip", "-orient", "BottomLeft"]),
        ("t.bmp", []),
        ("tiled.tif", ["-define", "tiff:tile-geometry=16x16"]),
        ("planar.tif", ["-interlace", "plane", "-compress", "LZW"]),
        ("t.webp", ["-define", "webp:lossless=true"]),
        ("t.dds", ["-define", "dds:compression=none", "-define", "dds:mipmaps=0"]),
    ],
)
def test_the_same_pixels_give_the_same_result(name, options):
    expected = upscaled(RGBA)
    convert("t.png", *options, name)
    texup("upscale", name, "-o", "new")
    assert Image.open(Path("new", name)).format == Image.open(name).format
    assert np.array_equal(load(Path("new", name)), expected)


@pytest.mark.parametrize("extension", ["png", "tga", "bmp", "tif"])
def test_palettes(extension):
    indexed = Image.fromarray(u8(texture(96, 96))).quantize(200)
    indexed.save(f"p.{extension}")
    texup("upscale", f"p.{extension}")
    direct = load(f"p_2x.{extension}")
    assert np.array_equal(direct, upscaled(np.array(indexed.convert("RGB"))))
    texup("upscale", f"p.{extension}", "--keep-palette", "--overwrite")
    kept = Image.open(f"p_2x.{extension}")
    assert kept.mode == "P" and kept.getpalette()[:600] == indexed.getpalette()[:600]
    assert np.array(kept).max() < 200 and psnr(kept.convert("RGB"), direct) > 28


def test_a_kept_palette_keeps_twin_entries_and_transparency():
    sprite = Image.fromarray(np.random.default_rng(0).integers(0, 4, (16, 16), np.uint8))
    sprite.putpalette([0, 0, 0, 200, 0, 0, 200, 0, 0, 0, 0, 200])
    sprite.save("s.png", transparency=0, bits=2)
    texup("upscale", "s.png", "--keep-palette")
    assert np.array_equal(load("s_2x.png"), np.array(sprite).repeat(2, 0).repeat(2, 1))
    assert Image.open("s_2x.png").info["transparency"] == 0 and png_chunks("s_2x.png")["IHDR"][8] == 2


def test_a_jpeg_named_png():
    save("t.jpg", RGB).rename("lie.png")
    assert "really JPEG" in texup("upscale", "lie.png").stderr
    texup("upscale", save("true.jpg", RGB), "-o", "true.png")
    assert np.array_equal(load("lie_2x.png"), load("true.png"))


@pytest.mark.parametrize(
    ("name", "channels", "options"),
    [
        *(("t.jpg", 3, {"subsampling": kind}) for kind in ("4:4:4", "4:2:2", "4:2:0")),
        ("t.jpg", 3, {"progressive": True}),
        ("t.jpg", 1, {}),
        ("t.png", 3, {}),
        ("t.png", 4, {}),
    ],
)
def test_threads_that_share_a_large_file_decode_it_as_pillow_does(name, channels, options):
    for height in (1008, 1021):
        save(name, u8(np.tile(texture(height, 150, channels), (1, 7, 1))), **options)
        for threads in (1, 5):
            texup(
                "upscale", name, "-o", "out.tga", "--scale", 1, "--alpha", "data", "--threads", threads, "--overwrite"
            )
            assert np.array_equal(np.array(Image.open("out.tga")), np.array(Image.open(name)))
    whole = Path(name).read_bytes()
    for tenths in (1, 5, 9):
        Path(name).write_bytes(whole[: len(whole) * tenths // 10])
        assert error("upscale", name, "--threads", 5).endswith("the file is cut short")


def test_our_png_is_one_valid_stream():
    save("t.png", (texture(200, 90, 1) * 65535).astype(np.uint16))
    texup("upscale", "t.png", "--filter", "nearest")
    chunks = png_chunks("t_2x.png")
    assert set(chunks) == {"IHDR", "IDAT", "IEND"}
    assert len(zlib.decompress(chunks["IDAT"])) == 400 * (1 + 180 * 2)
    assert np.array_equal(load("t_2x.png")[::2, ::2], load("t.png"))


@pytest.mark.parametrize("source", ["png", "jpg", "webp", "tif"])
@pytest.mark.parametrize("target", ["png", "jpg", "webp", "tif"])
def test_profile_and_orientation_carry_over(source, target):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    exif = Image.Exif()
    exif[0x112] = 5 + len(source) % 2 + 2 * (target == "png")
    save(f"t.{source}", RGB, icc_profile=profile, exif=exif)
    texup("upscale", f"t.{source}", "-o", f"out.{target}", "--filter", "nearest")
    assert Image.open(f"out.{target}").info["icc_profile"] == profile
    before, after = (np.array(ImageOps.exif_transpose(Image.open(name))) for name in (f"t.{source}", f"out.{target}"))
    assert psnr(after[::2, ::2], before) > 30


def test_jpeg_quality():
    texup("upscale", save("t.jpg", RGB))
    texup("upscale", "t.jpg", "-o", "low.jpg", "--quality", 60)
    assert convert("t_2x.jpg", "low.jpg", "-format", "%Q %[jpeg:sampling-factor] ", "info:").split() == [
        b"95",
        b"1x1,1x1,1x1",
        b"60",
        b"1x1,1x1,1x1",
    ]


def test_exr_keeps_names_types_windows_and_compression():
    planes = {"B": RGB[..., 2], "G": RGB[..., 1], "R": RGB[..., 0], "AO.Y": RGBA[..., 3]}
    planes = {name: (plane / 255).astype(np.float16) for name, plane in planes.items()} | {"Z": texture()[..., 0] * 900}
    windows = {"dataWindow": ((-3, 5), (60, 52)), "displayWindow": ((0, 0), (99, 79))}
    windows = {name: tuple(np.int32(corner) for corner in box) for name, box in windows.items()}
    texup(
        "upscale",
        save_exr("t.exr", planes, compression=OpenEXR.PIZ_COMPRESSION, owner="someone", **windows),
        "--filter",
        "nearest",
    )
    header = OpenEXR.File("t_2x.exr").header()
    assert np.array_equal(header["dataWindow"], ((-6, 10), (121, 105)))
    assert np.array_equal(header["displayWindow"], ((0, 0), (199, 159)))
    assert (header["compression"], header["owner"]) == (OpenEXR.PIZ_COMPRESSION, "someone")
    before, after = load_exr("t.exr"), load_exr("t_2x.exr")
    assert before.keys() == after.keys()
    assert all(after[c].dtype == before[c].dtype and np.array_equal(after[c][::2, ::2], before[c]) for c in before)


@pytest.mark.parametrize("extension", ["tif", "exr"])
def test_pages_and_mips_come_back_whole(extension):
    def oiiotool(*arguments):
        return subprocess.check_output(["oiiotool", *arguments], text=True)

    save("a.png", RGB)
    os.mkdir("in")
    oiiotool(
        "a.png",
        "--attrib",
        "name",
        "a",
        "a.png",
        "--flip",
        "--attrib",
        "name",
        "b",
        "--siappend",
        "-o",
        f"in/pages.{extension}",
    )
    oiiotool("a.png", "-otex", f"in/mips.{extension}")
    texup("upscale", "in", "-o", "out", "--scale", 4)
    assert "2 subimages: 256x192" in oiiotool("--info", "-v", "-a", f"out/pages.{extension}")
    assert "levels: 256x192 128x96 64x48 32x24 16x12 8x6 4x3 2x1 1x1" in oiiotool(
        "--info", "-v", "-a", f"out/mips.{extension}"
    )
    assert sorted(os.listdir()) == ["a.png", "in", "out"]
    for name, data in tree("out").items():
        # LLVM's OpenMP needs a file of 1,024 bytes for itself.
        for limit in (1100, len(data) // 2, len(data) - 1):
            failing = ("upscale", f"in/{name}", "-o", "full/", "--scale", 4)
            assert "cannot write" in error(*failing, preexec_fn=file_size_limit(limit))
    assert not tree("full")


def test_conversions_lose_nothing_unasked():
    save("alpha.png", RGBA)
    save("deep.png", (texture(channels=1) * 65535).astype(np.uint16))
    save("light.exr", texture() * 8)
    save_exr("layers.exr", {name: texture()[..., 0] for name in ("R", "G", "B", "Z")})
    tifffile.imwrite("pages.tif", np.stack([RGB, RGB]), photometric="rgb")
    for source, target, *consent in [
        ("alpha.png", "jpg", "--drop", "alpha"),
        ("deep.png", "tga", "--depth", "8"),
        ("light.exr", "png", "--drop", "range"),
        ("layers.exr", "png", "--drop", "channels"),
        ("pages.tif", "png", "--drop", "parts"),
    ]:
        assert " ".join(consent) in error("upscale", source, "--format", target)
        assert not list(Path().glob(Path(source).stem + "_2x*"))
        texup("upscale", source, "--format", target, *consent)
        assert load(f"{Path(source).stem}_2x.{target}").shape[:2] == (96, 128)


@pytest.mark.parametrize(
    ("depth", "kind"), [("8", np.uint8), ("16", np.uint16), ("half", np.float16), ("float", np.float32)]
)
def test_depth(depth, kind):
    texup("upscale", save("t.png", RGB), "-o", "t.tif", "--depth", depth, "--filter", "nearest")
    result = tifffile.imread("t.tif")
    top = np.iinfo(kind).max if depth.isdigit() else 1
    assert result.dtype == kind and np.abs(result[::2, ::2] / top - RGB / 255).max() < 1e-3


def test_two_runs_give_the_same_bytes():
    for extension in WRITABLE:
        in_format(extension)
    subprocess.run(["oiiotool", save("plain.png", RGB), "--tile", "80", "80", "-o", "tiled.tif"], check=True)
    texup("upscale", ".", "-o", "../first", "--threads", 1)
    texup("upscale", ".", "-o", "../second", env={**os.environ, "TZ": "Asia/Tokyo"})
    assert tree("../first") == tree("../second")


@pytest.mark.parametrize("extension", [*WRITABLE, "jpeg.tif", "rle.tga"])
def test_a_cut_file_gives_an_error_and_no_output(extension):
    if "." in extension:
        convert(save("source.png", RGB), "-compress", extension.split(".")[0], f"t.{extension}")
    data = (Path(f"t.{extension}") if "." in extension else in_format(extension)).read_bytes()
    os.mkdir("cut")
    for size in (0, 3, 17, 100, len(data) // 3, len(data) // 2, len(data) * 9 // 10):
        Path(f"cut/{size}.{extension}").write_bytes(data[:size])
    assert len(texup("upscale", "cut", "-o", "out", code=1).stderr.splitlines()) == 7
    assert not tree("out")


@pytest.mark.parametrize("method", ["none", "rle", "zip"])
@pytest.mark.parametrize("extension", ["psd", "psb"])
def test_a_psd_is_read_however_its_layers_are_packed(method, extension):
    convert(save("source.png", RGB), "-compress", method, f"t.{extension}")
    texup(f"t.{extension}", "-o", "t.png", "--scale", 1)
    assert np.array_equal(load("t.png"), RGB)


@pytest.mark.parametrize("extension", ["png", "jpg", "tif", "exr"])
def test_a_corrupt_file_gives_an_error(extension):
    data = bytearray(in_format(extension).read_bytes())
    # JPEG has no checksum, so only a stray marker shows its damage.
    data[len(data) // 2 : len(data) // 2 + 200] = b"\xff\xd0" * 100
    Path(f"bad.{extension}").write_bytes(data)
    assert "damaged" in error("upscale", f"bad.{extension}")


def test_a_huge_header_is_refused_cheaply():
    def patched(extension, marker, offset, value):
        data = bytearray(in_format(extension).read_bytes())
        at = data.index(marker) + offset
        data[at : at + len(value)] = value
        if extension == "png":
            data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
        Path(f"huge.{extension}").write_bytes(data)
        return f"huge.{extension}"

    for name in [
        patched("png", b"IHDR", 4, struct.pack(">2I", 60000, 60000)),
        patched("jpg", b"\xff\xc0", 5, struct.pack(">2H", 60000, 60000)),
        patched("tga", b"", 12, struct.pack("<2H", 60000, 60000)),
        patched("bmp", b"BM", 18, struct.pack("<2I", 60000, 60000)),
        patched("dds", b"DDS ", 12, struct.pack("<2I", 60000, 60000)),
        patched("hdr", b"-Y ", 0, b"-Y 60000 +X 60000\n"),
        patched("exr", b"dataWindow", 29, struct.pack("<2i", 60000, 60000)),
    ]:
        # OpenEXR misses the table of rows before we see the size.
        line = error("upscale", name)
        assert "past the limit of 32768" in line or (name == "huge.exr" and "end of file" in line)
        assert peak_megabytes("upscale", name, code=1) < 200


def test_an_output_too_large_for_its_format():
    save("wide.png", u8(texture(1, 9000)))
    assert "too large for WebP" in error("upscale", "wide.png", "--format", "webp")
    assert "too large for JPEG" in error("upscale", "wide.png", "--format", "jpg", "--scale", 8)


def pixels_by_peer(path):
    """RGBA in [0,1] with hidden colour blanked, from Pillow or else ImageMagick; None if neither reads the file."""
    path = Path(path)
    if path.suffix == ".exr":
        planes = {name: np.clip(plane, 0, 1) for name, plane in load_exr(path).items()}
        colors = [planes.get(name, planes.get("Y")) for name in "RGB"]
        return np.dstack([*colors, planes.get("A", np.ones_like(colors[0]))])
    try:
        image = Image.open(for_pillow(path))
        if path.suffix not in (".dds", ".bmp", ".jpg", ".webp") and path.name != "pattern2-8-indexed.psd":
            raise NotImplementedError
        values = np.array(image.convert("RGBA")) / 255
    except (OSError, NotImplementedError):
        try:
            orient = ["-auto-orient"] if path.suffix == ".tga" else []
            keep = ["-colorspace", "sRGB"] if "separated" in path.name else ["-set", "colorspace", "sRGB"]
            header, data = convert(
                f"{path}[0]", *orient, *keep, "-type", "TrueColorAlpha", "-depth", 16, "pam:-"
            ).split(b"ENDHDR\n", 1)
        except subprocess.CalledProcessError:
            return None
        width, height, depth = (int(word) for word in re.findall(rb"(?:WIDTH|HEIGHT|DEPTH) (\d+)", header))
        values = np.frombuffer(data, ">u2").reshape(height, width, depth) / 65535
    return np.dstack([values[..., :3] * values[..., 3:], values[..., 3:]])


def test_radiances_old_runs():
    red, green = bytes([128, 0, 0, 129]), bytes([0, 128, 0, 128])
    row = red + bytes([1, 1, 1, 3, 1, 1, 1, 1]) + green + bytes([1, 1, 1, 39])  # 1 + 3 + 256 red, then 1 + 39 green
    Path("t.hdr").write_bytes(b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 300\n" + 2 * row)
    texup("upscale", "t.hdr", "-o", "t.exr", "--filter", "nearest")
    assert np.abs(load("t.exr")[:, ::2] - np.repeat([[1, 0, 0], [0, 0.5, 0]], [260, 40], 0)).max() < 0.01


@needs_shared
def test_all_public_files():
    files = report("upscale", SHARED / "formats", "-o", "out", "--filter", "nearest", code=1)["files"]
    assert len(files) == 377
    refused = {Path(entry["path"]).name: entry["error"] for entry in files if entry["status"] == "failed"}
    reasons = {
        "Rec709_YC.exr": "Subsampled",
        "tinydeep.exr": "deep",
        "anim.webp": "animated",
        "pattern2-8-lab.psd": "Lab",
        "pattern2-8-multichannel.psd": "multichannel",
    }
    assert refused.keys() == reasons.keys() and all(reasons[name] in refused[name] for name in reasons)
    assert len(report("upscale", SHARED / "formats", "-o", "neural", code=1)["files"]) - len(tree("neural")) == len(
        refused
    )

    wrong, unchecked = {}, set()
    for entry in files:
        source, output = Path(entry["path"]), Path(entry["output"])
        if source.name in refused:
            continue
        if source.suffix == ".exr":
            for part in range(len(OpenEXR.File(str(source)).parts)):
                before, after = load_exr(source, part), load_exr(output, part)
                assert before.keys() == after.keys()
                for name, plane in before.items():
                    assert np.allclose(after[name][::2, ::2], plane, rtol=0.02, atol=2e-3, equal_nan=True), (
                        source,
                        name,
                    )
            continue
        before, after = pixels_by_peer(source), pixels_by_peer(output)
        if before is None or after is None:
            unchecked.add(source.name)
            continue
        lossy = source.suffix in (".jpg", ".webp", ".dds") or "jpeg" in source.name
        if (miss := np.abs(after[::2, ::2] - before).mean()) > (0.02 if lossy else 0.002):
            wrong[source.name] = miss
        if source.suffix == ".png":
            tags = [
                {k: v for k, v in png_chunks(p).items() if k in ("gAMA", "sRGB", "cHRM", "iCCP")}
                for p in (source, output)
            ]
            assert tags[0] == tags[1]
    assert not wrong
    # No peer reads these, so each kind has a test of its own.
    assert sorted(unchecked) == ["nvtt_16x4f_RGBA.dds", "nvtt_16x4f_RGBA_DX10.dds", "old-rle.hdr"]


def test_ambiguous_or_lossy_alpha_and_identifiers_are_not_converted_silently():
    glow = np.full((16, 16, 4), (0.4, 0.4, 0.4, 0.5), np.float32)
    glow[0, 0] = (0.1, 0.1, 0.1, 0)
    assert "--alpha coverage" in error("upscale", save("glow.exr", glow), "-o", "glow.png")
    texup("upscale", "glow.exr", "-o", "glow.png", "--alpha", "coverage", "--depth", 8)
    assert tuple(load("glow.png")[20, 20]) == (204, 204, 204, 128)

    assert "--drop alpha" in error("upscale", save("glass.png", RGBA), "--dds-format", "bc1")
    texup("upscale", "glass.png", "--dds-format", "bc1", "--drop", "alpha")
    assert (load("glass_2x.dds")[..., 3] == 255).all()

    save_exr("id.exr", {"Y": texture()[..., 0], "id": np.full((48, 64), 100000, np.uint32)})
    assert "identifiers" in error("upscale", "id.exr", "--depth", "half")
