"""How sequences are found, read and written."""

import os
import subprocess
from pathlib import Path

import numpy as np
import OpenEXR
import pytest
from helpers import ROOT, error, file_size_limit, load, load_exr, peak_megabytes, save_exr, texup, tree
from sequences import METHODS, Layer, Scene, grain, halton, run, srgb

SCENE = Scene([Layer(grain(), velocity=0.4 - 0.7j)], 4, 24, 16)
RUN = ("temporal", "in", "-o", "out")
BLENDER = {"R": "Combined.R", "G": "Combined.G", "B": "Combined.B", "Z": "Depth.Z"}
BLENDER |= {"motion.X": "Vector.X", "motion.Y": "Vector.Y"}


def as_blender(*layers):
    def edit(frame, planes):
        own = {BLENDER[name]: planes.pop(name) for name in list(planes)}
        own["Vector.Y"] = -own["Vector.Y"]
        own["Vector.Z"] = own["Vector.W"] = own["Normal.X"] = np.ones_like(own["Depth.Z"])
        planes |= {f"Composite.Combined.{c}": own["Depth.Z"] for c in "RGB"}
        planes |= {f"{layer}.{name}": plane for layer in layers for name, plane in own.items()}

    return edit


def test_names_and_numeric_order():
    SCENE.write("in", first=8)
    for stray in ("notes.txt", "._f8.exr", "cover.exr"):
        Path("in", stray).write_text("x")
    result = texup("temporal", "in/", "--verbose")
    assert [line.split(":")[0] for line in result.stdout.splitlines()[:4]] == [f"in/f{i}.exr" for i in range(8, 12)]
    assert "cover.exr: passed over" in result.stderr
    assert sorted(os.listdir("in_2x")) == ["f10.exr", "f11.exr", "f8.exr", "f9.exr"]
    assert load_exr("in_2x/f9.exr").keys() == set("RGB") and load("in_2x/f9.exr").shape == (32, 48, 3)
    for i in range(8, 12):
        Path(f"in/f{i}.exr").rename(f"in/Shot 2 [é].{i:05}.EXR")
    texup("temporal", "in", "--scale", 1.5, "--format", "png")
    assert load("in_1.5x/Shot 2 [é].00010.png").shape == (24, 36, 3)


def test_png_is_the_exr_in_srgb():
    light = run(SCENE.write())
    texup(*RUN, "--format", "png")
    assert np.abs(load("out/f3.png") - srgb(light[3])).max() < 0.51


@pytest.mark.parametrize("scale", [2, 1.3])
def test_jitter_must_be_known(scale):
    scene = Scene(SCENE.layers, 4, 24, 16, scale)
    expected = run(scene.write("marked", first=30), "--scale", scale, "--jitter", "none")
    scene.write(attribute=False, first=30)
    assert "f30.exr: it has no jitter attribute; say --jitter halton or" in error(*RUN)
    assert np.abs(run("in", "--jitter", "halton", "--scale", scale) - expected).max() < 1e-4
    assert np.abs(run("in", "--jitter", "none", "--scale", scale) - expected).max() > 1e-2


def test_blenders_layers():
    expected = run(SCENE.write("plain"))
    assert np.array_equal(run(SCENE.write("one", as_blender("View Layer.001"))), expected)
    SCENE.write("in", as_blender("Back", "Front"))
    assert "Back and Front both have the passes; name one with --layer" in error(*RUN)
    assert "no view layer is named 'Side'" in error(*RUN, "--layer", "Side")
    assert np.array_equal(run("in", "--layer", "Front"), expected)


@pytest.mark.parametrize("options", [["--tile", "16", "16"], ["--compression", "piz"], ["--origin", "+6-4"]])
def test_the_way_of_saving_changes_nothing(options):
    expected = run(SCENE.write("plain"))
    os.mkdir("in")
    for name in os.listdir("plain"):
        subprocess.run(["oiiotool", f"plain/{name}", *options, "-o", f"in/{name}"], check=True)
    assert np.array_equal(run("in"), expected)
    corner = OpenEXR.File("in_out/f0.exr").header()["dataWindow"][0]
    assert tuple(corner) == ((12, -8) if "--origin" in options else (0, 0))


def test_passes_in_separate_parts_and_half_colour():
    def halve(frame, planes):
        planes |= {c: planes[c].astype(np.float16) for c in "RGB"}

    expected = run(SCENE.write("plain", halve))
    os.mkdir("in")
    for frame in range(4):
        planes = load_exr(f"plain/f{frame}.exr")
        header = {"jitter": np.array(halton(frame), np.float32), "owner": "me", "compression": OpenEXR.PIZ_COMPRESSION}
        groups = {"depth": ["Z"], "color": "RGB", "motion": ["motion.X", "motion.Y"]}
        parts = [OpenEXR.Part(dict(header), {c: planes[c] for c in names}, name) for name, names in groups.items()]
        OpenEXR.File(parts).write(f"in/f{frame}.exr")
    assert expected.dtype == np.float16 and np.array_equal(run("in"), expected)
    header = OpenEXR.File("in_out/f0.exr").header()
    assert header["owner"] == "me" and header["compression"] == OpenEXR.PIZ_COMPRESSION and "jitter" not in header


def rewrite(edit, **header):
    header = {"jitter": np.zeros(2, np.float32)} | header
    save_exr("in/f2.exr", edit(load_exr("in/f2.exr")), **header)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda: os.remove("in/f2.exr"), "frame 2 is missing, between f1.exr and f3.exr"),
        (lambda: os.link("in/f2.exr", "in/f02.exr"), "have the same number"),
        (lambda: os.link("in/f2.exr", "in/g4.exr"), "different sequences"),
        (lambda: Path("in/f2.exr").write_bytes(b""), "f2.exr: the file is empty"),
        (lambda: Path("in/f2.exr").write_text("no picture at all"), "f2.exr: not an EXR file"),
        (lambda: os.truncate("in/f2.exr", 60), "f2.exr: damaged"),
        (lambda: rewrite(lambda p: {c: p[c] for c in "RGBZ"}), "f2.exr: it lacks the channels motion.X, motion.Y"),
        (lambda: rewrite(lambda p: {c: v for c, v in p.items() if c != "Z"}), "f2.exr: it lacks the channel Z"),
        (lambda: rewrite(lambda p: {f"L.Combined.{c}": p[c] for c in "RGB"}), "L.Depth.Z; render with Cycles"),
        (lambda: rewrite(lambda p: {c: v[1:] for c, v in p.items()}), "size is 24×15, but the sequence's is 24×16"),
        (lambda: rewrite(dict, jitter="left"), "f2.exr: its jitter attribute is not two floats"),
        (lambda: rewrite(dict, jitter=np.array([8, 0], np.float32)), "not two floats from -1 to 1"),
    ],
)
def test_a_fault_is_named_before_anything_is_written(damage, message):
    SCENE.write()
    damage()
    assert message in error(*RUN)
    assert not os.path.exists("out")


def test_a_frame_that_is_cut_short():
    SCENE.write()
    os.truncate("in/f2.exr", os.path.getsize("in/f2.exr") - 100)
    assert "f2.exr: damaged" in error(*RUN)
    assert tree("out").keys() == {"f0.exr", "f1.exr"}


def test_wrong_usage():
    os.mkdir("in")
    assert "no numbered EXR frames" in error(*RUN)
    assert "cannot list" in error("temporal", "absent")
    SCENE.write()
    for options in (["--scale", 3.1], ["--scale", "1,5"], ["--sharpen", 2], ["--method", "taau", "--model", "m"]):
        assert options[-2] in error(*RUN, *options, code=2)
    assert "for textures, not for frames" in error(*RUN, "--model", ROOT / "weights" / "sharp.safetensors")
    Scene([Layer(0.5)], 1, 6000, 1).write("wide")
    assert "past the limit of 16384" in error("temporal", "wide", "--scale", 3)


def test_existing_files_are_safe():
    before = tree(SCENE.write())
    os.mkdir("out")
    Path("out/f3.exr").write_text("mine")
    assert "out/f3.exr: already exists" in error(*RUN)
    assert tree("out") == {"f3.exr": b"mine"}
    assert "cannot write" in error(*RUN, "--overwrite", preexec_fn=file_size_limit(2000))
    assert tree("out") == {"f3.exr": b"mine"}
    os.symlink("in", "link")
    for output in ("in", "link"):
        assert "would replace the input" in error("temporal", "in", "-o", output, "--overwrite")
    texup(*RUN, "--overwrite")
    assert tree("in") == before and load("out/f3.exr").shape == (32, 48, 3)


@pytest.mark.parametrize("method", METHODS)
def test_any_size_and_thread_count(method):
    for width, height in ((1, 1), (2, 37), (67, 35)):
        layers = [Layer(grain(), velocity=0.3j), Layer(0.9, 5, 1.2 + 3.1j, covers=lambda local: np.abs(local) < 9)]
        folder = Scene(layers, 4, width, height).write(f"{width}")
        one, three = (run(folder, "--method", method, "--threads", count, "--scale", 2.5) for count in (1, 3))
        assert np.array_equal(one, three) and one.min() > 0 and one.max() < 1.5


def test_instruction_sets_agree(monkeypatch):
    fastest = run(SCENE.write())
    monkeypatch.setenv("TEXUP_ISA", "portable")
    assert np.abs(srgb(run("in")) - srgb(fastest)).max() < 1


def test_memory_does_not_grow_with_the_frames():
    Scene(SCENE.layers, 1, 128, 128).write("one")
    for count in (4, 120):
        os.mkdir(f"{count}")
        for frame in range(count):
            os.link("one/f0.exr", f"{count}/f{frame}.exr")
    assert peak_megabytes("temporal", "120") < peak_megabytes("temporal", "4") + 10


def test_a_version_1_model_still_opens():
    model = ROOT / "tests" / "fixtures" / "temporal-v1.safetensors"
    result = run(SCENE.write(), "--model", model)
    assert np.abs(srgb(result[-1]) - srgb(load(model.with_suffix(".exr")))).max() < 1
