"""The installed Python package, beside the command that comes with it."""

import _thread
import subprocess
import threading
import time
from pathlib import Path

import numpy as np
import pytest
import texup
from PIL import Image

COLOR = np.array(Image.fromarray(np.random.default_rng(0).integers(0, 256, (20, 24, 3), np.uint8)).resize((60, 50)))


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(COLOR).save("t.png")


@pytest.mark.parametrize(
    "options", [{}, {"scale": 4, "kind": "data"}, {"scale": 1.5, "edge": "wrap"}, {"size": 100, "denoise": 70}]
)
def test_gives_the_commands_texels(options):
    subprocess.run(
        ["texup", "t.png", "-o", "command.png", *(f"--{name}={value}" for name, value in options.items())], check=True
    )
    assert np.array_equal(texup.upscale(COLOR, **options), np.array(Image.open("command.png")))
    assert texup.upscale_file("t.png", Path("out/t.png"), **options) == [Path("out/t.png")]
    assert Path("out/t.png").read_bytes() == Path("command.png").read_bytes()


@pytest.mark.parametrize("kind", [np.uint8, np.uint16, np.float16, np.float32, ">u2"])
def test_any_type_and_strides(kind):
    whole = (COLOR / 255 if np.dtype(kind).kind == "f" else COLOR).astype(kind)
    for view in (whole[::-1, ::2, ::-1], whole.transpose(1, 0, 2), whole[..., 1], whole[..., :1]):
        made = texup.upscale(view, filter="nearest")
        assert made.dtype.char == whole.dtype.char and np.array_equal(made, view.repeat(2, 0).repeat(2, 1))


def test_compare():
    other = COLOR ^ 1
    Image.fromarray(other).save("other.png")
    assert texup.compare(COLOR, other) == texup.compare("t.png", Path("other.png"))
    assert texup.compare(COLOR, other).psnr == pytest.approx(20 * np.log10(255), abs=1e-3)


def test_ordinary_exceptions():
    for kind, words, call in [
        (TypeError, "float64", lambda: texup.upscale(COLOR / 255)),
        (ValueError, "shape", lambda: texup.upscale(COLOR[None])),
        (ValueError, "did you mean 'scale'", lambda: texup.upscale(COLOR, sacle=2)),
        (ValueError, "from 1 to 16", lambda: texup.upscale(COLOR, scale=99)),
        (ValueError, "sizes differ", lambda: texup.compare(COLOR, COLOR[1:])),
        (FileNotFoundError, "none.png", lambda: texup.upscale_file("none.png")),
        (RuntimeError, "is an input", lambda: texup.upscale_file("t.png", "t.png", overwrite=True)),
    ]:
        with pytest.raises(kind, match=words):
            call()


def test_other_threads_run_and_ctrl_c_stops_it():
    large = np.tile(COLOR, (60, 60, 1))
    threading.Timer(0.3, _thread.interrupt_main).start()
    start = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        texup.upscale(large, scale=4, threads=1)
    assert time.monotonic() - start < 10  # the whole would take most of a minute


def test_a_type_checker_knows_the_calls():
    Path("user.py").write_text("import texup\nwrong: str = texup.compare('a', 'b').psnr\n")
    assert '"float"' in subprocess.run(["mypy", "user.py"], capture_output=True, text=True).stdout


def test_a_format_that_the_wheel_leaves_out_is_named():
    Image.fromarray(COLOR).save("t.tif")
    with pytest.raises(RuntimeError, match="built without OpenImageIO, which TIFF needs"):
        texup.upscale_file("t.tif", "out.tif")
