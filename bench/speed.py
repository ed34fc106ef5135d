#!/usr/bin/env python3
"""Times texup beside its peers, in one run. Use an idle machine. Prints the tables of docs/speed.md."""

import argparse
import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from PIL import Image

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"
TEXUP = ROOT / "build" / "texup"
LARGE = SHARED / "textures" / "materials" / "marble_01" / "marble_01_diff_2k.jpg"
SMALL = SHARED / "textures" / "materials" / "Bricks037" / "Bricks037_1K-JPG_Color.jpg"
CORES = len(os.sched_getaffinity(0))


def run(*command: object) -> str:
    return subprocess.run([str(word) for word in command], check=True, capture_output=True, text=True).stdout


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The best of several runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def timed(*command: object, repeats: int = 3) -> float:
    return seconds(partial(run, *command), repeats)


def megabytes(*command: object) -> str:
    run("/usr/bin/time", "-f", "%M", "-o", "peak.txt", *command)
    return f"{int(Path('peak.txt').read_text()) / 1000:.0f} MB"


def row(work: str, ours: float, peer: str, theirs: float, note: str = "") -> None:
    print(f"| {work} | {ours:.3f} s | {peer} | {theirs:.3f} s | {theirs / ours:.1f}× | {note} |", flush=True)


def opencv(source: str, output: str) -> None:
    import cv2

    cv2.imwrite(output, cv2.resize(np.asarray(cv2.imread(source)), None, fx=2, fy=2, interpolation=cv2.INTER_LANCZOS4))


def upscaling(source: object, output: str, *options: object) -> float:
    return timed(TEXUP, "upscale", source, "-o", output, "--overwrite", *options, repeats=5)


def whole_command() -> None:
    shutil.copy(LARGE, "in.jpg")
    Image.open(LARGE).save("in.png")
    Image.open(SMALL).save("small.png")
    for work, source, *options in [
        ("2048² PNG to PNG", "in.png"),
        ("1024² PNG to PNG", "small.png"),
        ("2048² JPEG to JPEG, `--model sharp`", "in.jpg", "--model", "sharp"),
        ("the same, `--filter lanczos`", "in.jpg", "--filter", "lanczos"),
    ]:
        ours, theirs = (
            upscaling(source, f"ours.{source}", *options),
            seconds(partial(opencv, source, f"cv.{source}"), 5),
        )
        row(
            work,
            ours,
            "OpenCV",
            theirs,
            f"file {os.path.getsize(f'ours.{source}') / os.path.getsize(f'cv.{source}'):.2f}×",
        )
    run("oiiotool", "in.png", "-d", "half", "-o", "in.exr")
    theirs = timed("oiiotool", "in.exr", "--resize:filter=lanczos3", "200%", "-o", "oiio.exr", repeats=2)
    theirs -= timed("oiiotool", "--version")
    ours = upscaling("in.exr", "ours.exr")
    row(
        "2048² half EXR",
        ours,
        "oiiotool",
        theirs,
        f"file {os.path.getsize('ours.exr') / os.path.getsize('oiio.exr'):.2f}×",
    )
    row(
        "2048² PNG to BC1, with mips",
        upscaling("in.png", "t.dds", "--dds-format", "bc1"),
        "texup to PNG",
        upscaling("in.png", "t.png"),
    )


def onnx_seconds(name: str, side: int) -> float:
    """A model's layers as convolutions. It leaves out the base and the limiter, which texup's time holds."""
    import onnxruntime
    from safetensors.numpy import load_file

    from onnx import NodeProto, TensorProto, helper, numpy_helper

    weights, deep = load_file(ROOT / "weights" / f"{name}.safetensors"), name != "sharp"
    channels, window = (3, 3) if deep else (1, 1)
    first = weights.pop("input.weight")[:, : 25 * channels]  # without the hints
    kernels = {
        key: values.reshape(len(values), window, window, -1).transpose(0, 3, 1, 2) for key, values in weights.items()
    }
    kernels["input.weight"] = first.reshape(-1, channels, 5, 5)
    nodes: list[NodeProto] = []

    def node(kind: str, *inputs: str, attributes: dict[str, Any] | None = None) -> str:
        nodes.append(helper.make_node(kind, inputs, [f"v{len(nodes)}"], **(attributes or {})))
        return f"v{len(nodes) - 1}"

    def layer(key: str, values: str) -> str:
        return node("Conv", values, f"{key}.weight", attributes={"auto_pad": "SAME_UPPER"})

    state = layer("input", "x") if deep else node("Relu", layer("input", "x"))
    for block in range(len(weights) - 1 if deep else 0):
        state = node("Add", layer(f"block{block}", node("Relu", state)), state)
    if not deep:
        state = node("Relu", node("Add", layer("block0.outer", node("Relu", layer("block0.inner", state))), state))
    last = node("DepthToSpace", layer("output", state), attributes={"blocksize": 4 if deep else 2})
    ends = [[helper.make_tensor_value_info(end, TensorProto.FLOAT, ["n", channels, None, None])] for end in ("x", last)]
    graph = helper.make_graph(
        nodes, name, ends[0], ends[1], [numpy_helper.from_array(v, k) for k, v in kernels.items()]
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = CORES
    session = onnxruntime.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"])
    planes = np.random.default_rng(0).random((3 // channels, channels, side, side), np.float32)
    return seconds(lambda: session.run(None, {"x": planes}))


def network() -> None:
    run("cmake", "--build", TEXUP.parent, "--target", "texup_bench_kernel")
    rates = json.loads(run(TEXUP.parent / "texup_bench_kernel"))["all"]
    for name, file, side, cost in [("sharp", "sharp", 2048, 8928), ("best", "best4", 512, 252912)]:
        ours, share = side**2 * cost / rates[name] / 1e9, f"{rates[name] / rates['peak']:.2f}× the fp32 peak"
        row(f"`{name}` alone, {side}² RGB", ours, "ONNX Runtime", onnx_seconds(file, side), share)


def library() -> None:
    """The module is built as tests/python/run builds it."""
    build = {"SKBUILD_BUILD_DIR": str(TEXUP.parent / "wheel"), "CMAKE_ARGS": "-DTEXUP_WITHOUT=oiio"}
    install = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", "module", str(ROOT)]
    subprocess.run(install, check=True, env=os.environ | build)
    run("cmake", "--build", TEXUP.parent, "--target", "texup_bench_library")
    sys.path.insert(0, "module")
    import texup

    for side, calls in [(64, 2000), (2048, 10)]:
        pixels = np.array(Image.open(LARGE).crop((0, 0, side, side)))
        command = [str(word) for word in (TEXUP.parent / "texup_bench_library", side, calls)]
        turns = [
            (
                seconds(partial(texup.upscale, pixels), calls),
                float(subprocess.check_output(command, input=pixels.tobytes())),
            )
            for _ in range(3)
        ]
        python, native = np.min(turns, 0)
        print(f"a {side}² array: {1000 * native:.3f} ms in C++, and {python / native:.2f}× that in Python")


def metrics() -> None:
    import flip_evaluator
    from skimage.metrics import structural_similarity

    sys.path.insert(0, str(SHARED / "tools"))
    import score

    image = Image.open(LARGE)
    image.save("a.png")
    image.reduce(2).resize(image.size).save("b.png")
    lpips = score.Lpips()
    ssim = partial(structural_similarity, channel_axis=2, gaussian_weights=True, use_sample_covariance=False)
    peers: dict[str, tuple[str, Callable[[], object]]] = {
        "flip": ("flip-evaluator", lambda: flip_evaluator.evaluate("a.png", "b.png", "LDR", applyMagma=False)),
        "ssim": ("scikit-image", lambda: ssim(score.read("a.png"), score.read("b.png"))),
        "lpips": ("the scorer", lambda: lpips(score.read("a.png"), score.read("b.png"))),
    }
    weights = ("--lpips", SHARED / "lpips" / "lpips_alex.safetensors")
    for metric, (peer, work) in peers.items():
        ours = timed(TEXUP, "compare", "a.png", "b.png", "--metrics", metric, *weights)
        row(f"{metric.upper()} of two 2048² PNGs", ours, peer, seconds(work, 2))
    run(TEXUP, "upscale", "a.png", "b.png", "--scale", 4, "--filter", "bicubic")
    print("every metric of an 8192² pair:", megabytes(TEXUP, "compare", "a_4x.png", "b_4x.png", *weights))


def small_textures(count: int, sides: tuple[int, ...] = (32, 64, 128)) -> Path:
    folder, image = Path(f"small{count}"), Image.open(SMALL)
    folder.mkdir()
    for i in range(count):
        side, x, y = sides[i % len(sides)], i * 37 % 896, i * 101 % 896
        image.crop((x, y, x + side, y + side)).save(folder / f"{i}.png", compress_level=1)
    return folder


def fresh(folder: Path) -> float:
    shutil.rmtree("out", ignore_errors=True)
    return timed(TEXUP, "upscale", folder, "-o", "out", "-q", repeats=1)


def folders() -> None:
    thousand, many = small_textures(1000), small_textures(10000)
    os.mkdir("magick")
    mogrify = f"ls $0/* | xargs -P {CORES} -n 100 mogrify -limit thread 1 -path magick -filter Lanczos -resize 200%"
    for work, folder in [("5,000 PNGs of 32²", small_textures(5000, (32,))), ("1,000 PNGs of 32² to 128²", thousand)]:
        usual = min(fresh(folder) for _ in range(3))
        row(work, usual, "mogrify", timed("sh", "-c", mogrify, folder, repeats=2))
    print(f"10,000 files: {min(fresh(many) for _ in range(2)) / 10 / usual:.2f}× the time for each;", end=" ")
    print(f"checked again in {timed(TEXUP, 'upscale', many, '-o', 'out'):.2f} s")
    Image.open(LARGE).save("usual.png", compress_level=1)
    Image.fromarray(np.tile(np.array(Image.open(LARGE)), (8, 8, 1))).save("huge.png", compress_level=1)
    usual, start = timed(TEXUP, "upscale", "usual.png", "--overwrite"), time.perf_counter()
    peak = megabytes(TEXUP, "upscale", "huge.png")
    print(f"16384²: {(time.perf_counter() - start) / 64 / usual:.2f}× the time for each texel, {peak}")


def block_compression() -> None:
    """Our time holds reading and writing a file, and the peer's does not. It gets one band for each core."""
    import ispc_texcomp

    pixels = np.array(Image.open(LARGE).convert("RGBA"))
    Image.open(LARGE).save("in.tga")
    bands = [ispc_texcomp.RGBASurface(band.tobytes(), *band.shape[1::-1]) for band in np.array_split(pixels, CORES)]
    veryfast = ispc_texcomp.BC7EncSettings.from_profile("veryfast")
    size = pixels.size // 8 // CORES  # of a band in BC1, after which the peer gives zeros
    peers: dict[int, Callable[[Any], bytes]] = {
        1: lambda band: ispc_texcomp.compress_blocks_bc1(band)[:size],
        7: lambda band: ispc_texcomp.compress_blocks_bc7(band, veryfast),
    }
    for number, peer in peers.items():
        ours = upscaling("in.tga", "t.dds", "--dds-format", f"bc{number}", "--scale", 1, "--mips", "none")
        theirs = max(seconds(partial(peer, band)) for band in bands)
        decoded = Image.frombytes("RGBA", pixels.shape[1::-1], b"".join(map(peer, bands)), "bcn", number)
        errors = [
            np.mean((np.array(image, float) - pixels)[..., :3] ** 2)
            for image in (Image.open("t.dds").convert("RGBA"), decoded)
        ]
        row(
            f"encoding 2048² as BC{number}",
            ours,
            "ispc-texcomp",
            theirs,
            f"{10 * np.log10(errors[1] / errors[0]):+.2f} dB",
        )


def share_on_one_thread(*command: object) -> float:
    """By Amdahl's law, from one run's wall and processor time. Idle threads sleep, so that they do not count."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    run("env", "OMP_WAIT_POLICY=passive", *command)
    wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    busy = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return (CORES * wall / busy - 1) / max(CORES - 1, 1)


def cost(name: str, megapixels: float, *arguments: object) -> None:
    inputs = set(os.listdir())

    def remove_outputs() -> None:
        """Replacing a file would add a wait for the disk."""
        for output in set(os.listdir()) - inputs:
            os.remove(output)

    one, shares = timed(TEXUP, *arguments, "--threads", 1, repeats=2), []
    for _ in range(5):
        remove_outputs()
        shares.append(share_on_one_thread(TEXUP, *arguments))
    remove_outputs()
    print(f"| {name} | {one / megapixels:.3f} | {median(shares):.1%} |", flush=True)


def paths() -> None:
    image, normals = Image.open(SMALL), Image.open(str(SMALL).replace("Color", "NormalGL"))
    cut_out = image.convert("RGBA")
    cut_out.putalpha(image.getchannel(0).point(lambda value: min(max(8 * (value - 100), 0), 255)))
    for name, picture in {"in": image, "indexed": image.quantize(), "alpha": cut_out, "n_normal": normals}.items():
        picture.save(f"{name}.png")
    run("oiiotool", "in.png", "-d", "half", "--powc", 2, "--mulc", 20, "-o", "light.exr")
    print("\n| path | CPU seconds for an output megapixel | share on one thread |\n|---|---|---|")
    for name, source, output, *options in [
        *((extension.upper(), "in.png", extension) for extension in ("png", "jpg", "tga", "tif", "webp", "exr")),
        *((codec.upper(), "in.png", "dds", "--dds-format", codec) for codec in ("bc1", "bc7", "bc6h")),
        ("BC3 with a cut-out", "alpha.png", "dds", "--dds-format", "bc3"),
        ("BC5 of normals", "n_normal.png", "dds", "--dds-format", "bc5"),
        ("PNG with a cut-out", "alpha.png", "png"),
        ("PNG of normals", "n_normal.png", "png"),
        ("`--keep-palette`", "indexed.png", "png", "--keep-palette"),
        ("light, as EXR", "light.exr", "exr"),
        ("light, as HDR", "light.exr", "hdr"),
    ]:
        cost(name, 2048**2 / 1e6, "upscale", source, "-o", f"out.{output}", "--overwrite", *options)
    for extension, *options in [("png",), ("jpg",), ("dds", "--dds-format", "bc1")]:
        large = f"large.{extension}"
        run(TEXUP, "upscale", LARGE, "-o", large, "--scale", 1, *options)
        cost(f"a 2048² {extension.upper()}", 4096**2 / 1e6, "upscale", large, "--model", "sharp", "--overwrite")
    cost("`--scale 1.5`", 1536**2 / 1e6, "upscale", "in.png", "--scale", 1.5, "--overwrite")
    cost("`best` at 4×", 4096**2 / 1e6, "upscale", "in.png", "--scale", 4, "--overwrite")
    cost("`evaluate`, for an input megapixel", 1024**2 / 1e6, "evaluate", "in.png")


def main() -> None:
    parts = {
        part.__name__: part for part in (whole_command, network, block_compression, library, metrics, folders, paths)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, action="append")
    chosen = parser.parse_args().only or parts
    print(f"{run(TEXUP, '--version').strip()}, {CORES} cores")
    print("| work | texup | peer | its time | ratio | |\n|---|---|---|---|---|---|")
    for name in chosen:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            parts[name]()


if __name__ == "__main__":
    main()
