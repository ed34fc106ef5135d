"""Other people's upscalers, as tiny ONNX models whose answers are known."""

import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from helpers import BUILD, TEXUP, error, halved, load, plan, report, save, texture, texup, u8, unit_normals, upscaled

import onnx
from onnx import TensorProto, helper, numpy_helper

needs_module = pytest.mark.skipif(not (BUILD / "libtexup-onnx.so").exists(), reason="needs tools/setup-onnx")
COLOR = u8(texture(37, 45))


def chain(steps, shape=(1, 3, "h", "w"), half=False, name="m.onnx", **saving):
    """Each step is an operator, its constant inputs and its attributes."""
    number, nodes, constants = np.float16 if half else np.float32, [], []
    for index, (operator, arrays, attributes) in enumerate(steps):
        own = [numpy_helper.from_array(np.asarray(a, number), f"c{index}_{i}") for i, a in enumerate(arrays)]
        nodes.append(helper.make_node(operator, [f"v{index}", *(c.name for c in own)], [f"v{index + 1}"], **attributes))
        constants += own
    kind = TensorProto.FLOAT16 if half else TensorProto.FLOAT
    ends = (
        [helper.make_tensor_value_info("v0", kind, shape)],
        [helper.make_tensor_value_info(f"v{len(steps)}", kind, None)],
    )
    model = helper.make_model(
        helper.make_graph(nodes, "m", *ends, constants), opset_imports=[helper.make_opsetid("", 17)], ir_version=8
    )
    onnx.save(model, name, **saving)
    return name


def repeat(scale, channels=3):
    copies = np.repeat(np.eye(channels), scale**2, 0)[..., None, None]
    return [("Conv", [copies], {}), ("DepthToSpace", [], {"blocksize": scale, "mode": "CRD"})]


def blur(reach):
    return ("Conv", [np.full((3, 1, 3, 3), 1 / 9)], {"group": 3, "dilations": [reach] * 2, "pads": [reach] * 4})


DARKER = ("Mul", [0.8], {})


def repeated(pixels, scale):
    return pixels.repeat(scale, 0).repeat(scale, 1)


def whole(model, pixels):
    given = {"v0": pixels.transpose(2, 0, 1)[None].astype(np.float32) / 255}
    return u8(onnxruntime.InferenceSession(model).run(None, given)[0][0].transpose(1, 2, 0))


def differ(a, b):
    return np.abs(a.astype(float) - b).max()


@needs_module
@pytest.mark.parametrize(
    ("scale", "shape", "half", "first"),
    [
        (4, ("n", 3, "h", "w"), False, []),
        (3, (1, 1, "h", "w"), True, []),
        (2, (1, 4, "h", "w"), False, []),
        (1, (1, "c", "h", "w"), False, []),
        (2, (1, 3, 16, 24), False, []),
        (2, (1, 3, 64, "w"), False, []),
        *[
            (2, (1, 3, "h", "w"), False, [(name, [], {"blocksize": n}) for name in ("SpaceToDepth", "DepthToSpace")])
            for n in (2, 3, 32)
        ],
    ],
)
def test_every_form_of_model_gives_its_own_picture(scale, shape, half, first):
    model = chain([*first, DARKER, *repeat(scale, shape[1] if shape[1] != "c" else 3)], shape, half)
    for edge in ("mirror", "wrap"):
        assert (
            differ(upscaled(COLOR, "--model", model, "--anchor", 0, "--edge", edge), 0.8 * repeated(COLOR, scale)) < 0.7
        )
    assert upscaled(COLOR[:1, :2, 0], "--model", model, "--kind", "color").shape == (scale, 2 * scale)
    for option, size in [(("--scale", 1.5), (56, 68)), (("--scale", 5), (185, 225)), (("--size", 90), (74, 90))]:
        assert upscaled(COLOR, "--model", model, *option).shape[:2] == size


@needs_module
@pytest.mark.parametrize("shape", [(1, 3, "h", "w"), (1, 3, 160, 160)])
def test_tiles_leave_no_seam_and_a_tiling_texture_tiles(shape):
    steps = [blur(1), blur(20), blur(9), *repeat(8)]
    pixels = u8(texture(300, 600))
    expected = whole(chain(steps, name="free.onnx"), pixels)
    options = ("--model", chain(steps, shape), "--anchor", 0)
    assert differ(upscaled(pixels, *options, "--edge", "mirror"), expected) <= 1
    around = whole("free.onnx", np.pad(pixels[:50, :70], ((32, 32), (32, 32), (0, 0)), "wrap"))[256:-256, 256:-256]
    assert differ(upscaled(pixels[:50, :70], *options, "--edge", "wrap"), around) <= 1


@needs_module
def test_the_anchor_gives_the_colours_back():
    assert differ(halved(upscaled(COLOR, "--model", chain([DARKER, *repeat(2)]))), COLOR) <= 1
    repaired = upscaled(COLOR, "--model", chain([DARKER, blur(1)]))
    assert abs(repaired.mean() - COLOR.mean()) < 2 < differ(repaired, COLOR)


@needs_module
def test_alpha_normals_and_data_stay_with_ours_unless_a_section_says():
    rgba, normals = u8(texture(32, 32, 4)), u8(unit_normals(32) / 2 + 0.5)
    save("in/a.png", rgba)
    save("in/b_normal.png", normals)
    save("in/c_rough.png", rgba[..., 0])
    model = chain(repeat(2))
    assert [entry["method"] for entry in plan("in", "--model", model)] == [model, "faithful", "faithful"]
    texup("upscale", "in", "-o", "out", "--model", model)
    assert np.array_equal(load("out/a.png")[..., :3], repeated(rgba, 2)[..., :3])
    assert np.array_equal(load("out/a.png")[..., 3], upscaled(rgba)[..., 3])
    assert report("upscale", "in", "-o", "out", "--model", model)["summary"]["current"] == 3
    Path("c.toml").write_text('["*"]\nmodel = "m.onnx"')
    texup("upscale", "in", "-o", "out", "--config", "c.toml")
    assert np.array_equal(load("out/a.png"), repeated(rgba, 2))
    assert np.array_equal(load("out/c_rough.png"), repeated(rgba[..., 0], 2))
    scores = {entry["method"]: entry["psnr"] for entry in report("evaluate", "in/a.png", "--model", model)["files"]}
    assert 20 < scores[model] < scores["lanczos"]


@needs_module
def test_external_weights_are_read_from_the_models_folder_alone():
    Path("models").mkdir()
    model = chain(repeat(2), name="models/m.onnx", save_as_external_data=True, location="w.bin", size_threshold=0)
    assert np.array_equal(upscaled(COLOR, "--model", model), repeated(COLOR, 2))
    Path("models/w.bin").rename("w.bin")
    Path("models/w.bin").symlink_to("../w.bin")
    assert "no file in its own folder" in error("upscale", "t.png", "--model", model)
    Path(model).write_bytes(Path(model).read_bytes().replace(b"w.bin", b"../wb"))
    shutil.copy("w.bin", "wb")
    assert "no file in its own folder" in error("upscale", "t.png", "--model", model)


@needs_module
@pytest.mark.parametrize(
    ("steps", "shape", "cause"),
    [
        ([DARKER], (1, 64, 64, 3), "NCHW"),
        ([DARKER], (1, 10), "NCHW"),
        ([("GlobalAveragePool", [], {})], (1, 3, "h", "w"), "no whole scale"),
        ([("Conv", [np.ones((3, 3, 3, 3))], {})], (1, 3, "h", "w"), "no whole scale"),
        ([("Mul", [np.nan], {}), *repeat(2)], (1, 3, "h", "w"), "NaN"),
        ([("Log", [], {}), *repeat(2)], (1, 3, "h", "w"), "NaN"),
        ([("Unheard", [], {})], (1, 3, "h", "w"), "cannot be run"),
    ],
)
def test_a_wrong_model_gets_an_error_and_no_output(steps, shape, cause):
    save("t.png", COLOR * (COLOR > 100))
    assert cause in error("upscale", "t.png", "--model", chain(steps, shape))
    assert not list(Path().glob("t_*"))


@needs_module
def test_the_gpu_is_never_replaced_in_silence():
    assert "no GPU provider" in error("upscale", save("t.png", COLOR), "--model", chain(repeat(2)), "--device", "gpu")


@needs_module
def test_a_long_file_shows_progress_and_stops_at_once():
    wide = [
        ("Conv", [np.full((outputs, inputs, 3, 3), 1 / 9 / inputs)], {"pads": [1] * 4})
        for inputs, outputs in [(3, 64), *[(64, 64)] * 4, (64, 3)]
    ]
    command = [TEXUP, "upscale", save("t.jpg", np.tile(COLOR, (200, 50, 1))), "--model", chain(wide)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert "%" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        asked = time.monotonic()
        assert "interrupted" in process.stderr.read()
    assert time.monotonic() - asked < 10 and not list(Path().glob("t_*"))


def test_other_files_say_what_to_do():
    save("t.png", COLOR)
    Path("m.pth").write_bytes(b"PK")
    assert "Convert To ONNX" in error("upscale", "t.png", "--model", "m.pth")
    shutil.copy(TEXUP, "alone")
    result = subprocess.run(
        ["./alone", "upscale", "t.png", "--model", chain(repeat(2))], capture_output=True, text=True
    )
    assert result.returncode == 1 and "docs/onnx.md says how" in result.stderr
