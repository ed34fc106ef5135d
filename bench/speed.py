#!/usr/bin/env python3
"""Times texup beside its peers, in one run. Use an idle machine. Prints the tables of docs/speed.md."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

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


def whole_command() -> None:
    for source, extension in [(LARGE, "png"), (SMALL, "png"), (LARGE, "jpg"), (LARGE, "tga"), (LARGE, "exr")]:
        image = Image.open(source)
        image.save("in.png")
        ours = (TEXUP, "upscale", "in.png", "-o", f"ours.{extension}", "--overwrite")
        depth = ["-d", "half"] if extension == "exr" else []
        peers = {
            "oiiotool": timed(
                "oiiotool",
                "in.png",
                "--resize:filter=lanczos3",
                "200%",
                *depth,
                "-o",
                f"oiiotool.{extension}",
                repeats=2,
            )
        }
        if source == SMALL:
            peers["ImageMagick"] = timed(
                "convert", "in.png", "-filter", "Lanczos", "-resize", "200%", "ImageMagick.png"
            )
        peer, taken = min(peers, key=peers.__getitem__), timed(*ours, repeats=5)
        size = os.path.getsize(f"ours.{extension}") / os.path.getsize(f"{peer}.{extension}")
        row(
            f"{image.width}² PNG to {extension.upper()}",
            taken,
            peer,
            peers[peer],
            f"file {size:.2f}×, {megabytes(*ours)}",
        )


def onnx_seconds(side: int) -> float:
    """The default model's layers as convolutions. It leaves out the base and the limiter, which texup's time holds."""
    import onnxruntime
    from onnx import TensorProto, helper, numpy_helper
    from safetensors.numpy import load_file

    weights = load_file(ROOT / "weights" / "sharp.safetensors")
    first = weights.pop("input.weight")
    kernels = {name: values[..., None, None] for name, values in weights.items()}
    kernels["input.weight"] = (first - first.mean(1, keepdims=True)).reshape(-1, 1, 5, 5)
    steps = [
        ("Conv", ["x", "input.weight"], "a"),
        ("Relu", ["a"], "h"),
        ("Conv", ["h", "block0.inner.weight"], "b"),
        ("Relu", ["b"], "c"),
        ("Conv", ["c", "block0.outer.weight"], "d"),
        ("Add", ["d", "h"], "e"),
        ("Relu", ["e"], "f"),
        ("Conv", ["f", "output.weight"], "g"),
    ]
    nodes = [helper.make_node(kind, inputs, [output]) for kind, inputs, output in steps]
    nodes.append(helper.make_node("DepthToSpace", ["g"], ["y"], blocksize=2))
    ends = [[helper.make_tensor_value_info(name, TensorProto.FLOAT, ["n", 1, name + "h", name + "w"])] for name in "xy"]
    graph = helper.make_graph(
        nodes, "sharp", ends[0], ends[1], [numpy_helper.from_array(v, k) for k, v in kernels.items()]
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = CORES
    session = onnxruntime.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"])
    planes = np.random.default_rng(0).random((3, 1, side + 4, side + 4), np.float32)
    return seconds(lambda: session.run(None, {"x": planes}))


def network() -> None:
    run("cmake", "--build", TEXUP.parent, "--target", "texup_bench_kernel")
    rates = json.loads(run(TEXUP.parent / "texup_bench_kernel"))
    one, every = rates["one"], rates["all"]
    row("the network alone, 2048² RGB", 2048**2 * 8928 / every["sharp"] / 1e9, "ONNX Runtime", onnx_seconds(2048))
    for name in ("sharp", "paper"):
        share = every[name] / every["peak"]
        scaling = every[name] / one[name] / (every["peak"] / one["peak"])
        print(f"{name}, {rates['isa']}: {share:.0%} of {every['peak']:.0f} G multiply-adds/s; scaling {scaling:.2f}")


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


def small_textures(count: int) -> Path:
    folder, image = Path(f"small{count}"), Image.open(SMALL)
    folder.mkdir()
    for i in range(count):
        side, x, y = (32, 64, 128)[i % 3], i * 37 % 896, i * 101 % 896
        image.crop((x, y, x + side, y + side)).save(folder / f"{i}.png", compress_level=1)
    return folder


def fresh(folder: Path) -> float:
    shutil.rmtree("out", ignore_errors=True)
    return timed(TEXUP, "upscale", folder, "-o", "out", "-q", repeats=1)


def folders() -> None:
    thousand, many = small_textures(1000), small_textures(10000)
    os.mkdir("magick")
    mogrify = (
        f"ls {thousand}/* | xargs -P {CORES} -n 100 mogrify -limit thread 1 -path magick -filter Lanczos -resize 200%"
    )
    usual = min(fresh(thousand) for _ in range(3))
    row("1,000 PNGs of 32² to 128²", usual, "mogrify", timed("sh", "-c", mogrify, repeats=2))
    print(f"10,000 files: {min(fresh(many) for _ in range(2)) / 10 / usual:.2f}× the time for each;", end=" ")
    print(f"checked again in {timed(TEXUP, 'upscale', many, '-o', 'out'):.2f} s")
    Image.open(LARGE).save("usual.png", compress_level=1)
    Image.fromarray(np.tile(np.array(Image.open(LARGE)), (8, 8, 1))).save("huge.png", compress_level=1)
    usual, start = timed(TEXUP, "upscale", "usual.png", "--overwrite"), time.perf_counter()
    peak = megabytes(TEXUP, "upscale", "huge.png")
    print(f"16384²: {(time.perf_counter() - start) / 64 / usual:.2f}× the time for each texel, {peak}")


def block_compression() -> None:
    for name in ("bc1", "bc7"):
        taken = timed(TEXUP, "upscale", SMALL, "-o", "t.dds", "--dds-format", name, "--max-size", 1, "--overwrite")
        print(f"{name}: {1024**2 * 4 / 3 / taken / 1e6:.1f} million texels a second, mips included")


def main() -> None:
    parts = {part.__name__: part for part in (whole_command, network, metrics, folders, block_compression)}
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
