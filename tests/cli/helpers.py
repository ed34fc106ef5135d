"""Runs the built program, and reads and writes images with libraries that are not ours."""

import io
import json
import os
import resource
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import OpenEXR
import pytest
from PIL import Image
from scipy.ndimage import gaussian_filter

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TEXUP_BUILD", ROOT / "build")).resolve()
TEXUP = str(BUILD / "texup")
SHARED = ROOT.parent / "shared"
LPIPS = SHARED / "lpips" / "lpips_alex.safetensors"
VALIDATION = SHARED / "textures" / "validation"

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="needs the test data in ../shared")


def texup(*arguments, code=0, **options):
    result = subprocess.run(
        [TEXUP, *map(str, arguments)], capture_output=True, text=True, errors="replace", timeout=600, **options
    )
    assert result.returncode == code, result.stdout + result.stderr
    return result


def report(*arguments, code=0):
    return json.loads(texup(*arguments, "--json", code=code).stdout, parse_constant=pytest.fail)


def error(*arguments, code=1, **options):
    """The one line that a failing command prints."""
    lines = texup(*arguments, code=code, **options).stderr.splitlines()
    (line,) = (line for line in lines if "DXGI" not in line)  # which ONNX Runtime misses under Wine
    return line


def peak_megabytes(*arguments, code=0):
    # Through time(1), because a child of this process would start with its peak.
    result = subprocess.run(["/usr/bin/time", "-f", "%M", TEXUP, *map(str, arguments)], capture_output=True, text=True)
    assert result.returncode == code, result.stderr
    return int(result.stderr.split()[-1]) / 1000


def file_size_limit(size):
    """For preexec_fn: makes writes fail, as on a full disk."""
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def scorer():
    sys.path.insert(0, str(SHARED / "tools"))
    import score

    return score


def texture(height=48, width=64, channels=3, seed=0, blur=0.8):
    """Periodic grain in [0.1, 0.9]."""
    values = np.random.default_rng(seed).normal(size=(height, width, channels))
    values = gaussian_filter(values, (blur, blur, 0), mode="wrap") + 3 * gaussian_filter(values, (4, 4, 0), mode="wrap")
    return 0.5 + 0.4 * values / max(np.abs(values).max(), 1e-9)


def unit_normals(size=64, seed=0, strength=1.5):
    slopes = (texture(size, size, 2, seed) - 0.5) * 2 * strength
    vectors = np.dstack([slopes, np.ones((size, size))])
    return vectors / np.linalg.norm(vectors, axis=2, keepdims=True)


def u8(values):
    return np.rint(np.clip(values, 0, 1) * 255).astype(np.uint8)


def save(path, pixels, **options):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    pixels = pixels[..., 0] if pixels.ndim == 3 and pixels.shape[2] == 1 else pixels
    if path.suffix == ".exr":
        planes = {"Y": pixels} if pixels.ndim == 2 else dict(zip("RGBA", pixels.transpose(2, 0, 1), strict=False))
        return save_exr(path, planes)
    Image.fromarray(pixels).save(path, **options)
    return path


def save_exr(path, planes, **header):
    planes = {k: np.ascontiguousarray(v, np.float32 if v.dtype == np.float64 else v.dtype) for k, v in planes.items()}
    OpenEXR.File({"compression": OpenEXR.ZIP_COMPRESSION, **header}, planes).write(str(path))
    return path


def load_exr(path, part=0):
    return {name: c.pixels for name, c in OpenEXR.File(str(path), separate_channels=True).channels(part).items()}


def load(path):
    if Path(path).suffix == ".exr":
        planes = load_exr(path)
        return planes["Y"] if "Y" in planes else np.dstack([planes[c] for c in "RGBA" if c in planes])
    return np.array(Image.open(path))


def for_pillow(path):
    """The file, with a DDS format that Pillow lacks renamed to one that it has and that is stored alike."""
    data = bytearray(Path(path).read_bytes())
    if data[84:88] == b"RXGB":
        data[84:88] = b"DXT5"
    if data[84:88] == b"DX10":
        data[128] = {72: 71, 75: 74, 78: 77}.get(data[128], data[128])
        masks = {
            91: (32, 0xFF0000, 0xFF00, 0xFF, 0xFF000000),
            93: (32, 0xFF0000, 0xFF00, 0xFF, 0),
            56: (16, 0xFFFF, 0xFFFF, 0xFFFF, 0),
        }
        masks[24] = (32, 0x3FF, 0xFFC00, 0x3FF00000, 0xC0000000)
        if packing := masks.get(data[128]):
            data[80:108] = struct.pack("<7I", 0x41 if packing[4] else 0x40, 0, *packing)
            del data[128:148]
    if data[:4] == b"DDS " and data[80] == 2:  # alpha alone
        data[80] = 0x41
    return io.BytesIO(data)


def upscaled(pixels, *options, name="t.png"):
    """Upscales an array by way of files."""
    output = "out" + Path(name).suffix
    texup("upscale", save(name, pixels), "-o", output, "--overwrite", *options)
    return load(output)


def plan(path, *options):
    return report("upscale", path, "--dry-run", "-o", "unused/", *options)["files"]


def png_chunks(path):
    data, at, chunks = Path(path).read_bytes(), 8, {}
    while at < len(data):
        (size,) = struct.unpack(">I", data[at : at + 4])
        kind = data[at + 4 : at + 8].decode()
        assert data[at + 8 + size : at + 12 + size] == struct.pack(">I", zlib.crc32(data[at + 4 : at + 8 + size]))
        chunks[kind] = chunks.get(kind, b"") + data[at + 8 : at + 8 + size]
        at += size + 12
    return chunks


def tree(folder):
    """The bytes of each file below a folder, apart from the journal."""
    files = (p for p in Path(folder).rglob("*") if p.is_file() and ".texup-journal" not in p.parts)
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in files}


def psnr(a, b):
    return 10 * np.log10(255**2 / max(np.mean((np.asarray(a, float) - b) ** 2), 1e-9))


def halved(pixels):
    return pixels.reshape(pixels.shape[0] // 2, 2, pixels.shape[1] // 2, 2, *pixels.shape[2:]).mean((1, 3))
