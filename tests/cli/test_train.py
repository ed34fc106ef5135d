import json
import re
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from helpers import LPIPS, ROOT, TEXUP, error, needs_shared, save, texture, texup, u8, upscaled
from safetensors import safe_open
from safetensors.numpy import load_file

SMALL = ("--batch", 4, "--crop", 16)


@pytest.fixture(autouse=True)
def _textures(_own_folder):
    for seed in range(3):
        save(f"set/{seed}.png", u8(texture(128, 128, seed=seed)))


def test_a_trained_model_is_safetensors_and_upscales():
    shape = ("--window", 3, "--width", 12, "--blocks", 2, "--base", "bicubic")
    log = texup("train", "set", "-o", "m.safetensors", "--steps", 60, *SMALL, *shape).stdout
    scores = [float(score) for score in re.findall(r"validation PSNR (\S+)", log)]
    assert scores[-1] > scores[0]
    with safe_open("m.safetensors", "np") as model:
        assert model.get_tensor("input.weight").shape == (12, 9)
        assert model.metadata()["version"] == "2"
        assert json.loads(model.metadata()["recipe"])["steps"] == 60
    assert upscaled(u8(texture()), "--model", "m.safetensors").shape == (96, 128, 3)
    assert "already exists" in error("train", "set", "-o", "m.safetensors")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_resumes_to_the_same_model(stop):
    arguments = ["train", "set", "--steps", 1500, *SMALL, "-o"]
    with subprocess.Popen([TEXUP, *map(str, arguments), "a.safetensors"], stdout=subprocess.PIPE, text=True) as run:
        next(line for line in run.stdout if line.startswith("step"))
        run.send_signal(stop)
        run.communicate()
    assert not Path("a.safetensors").exists()
    assert "other options" in error(*arguments, "a.safetensors", "--seed", 5)
    assert "resuming from step" in texup(*arguments, "a.safetensors").stdout
    texup(*arguments, "b.safetensors", "--threads", 1)
    assert Path("a.safetensors").read_bytes() == Path("b.safetensors").read_bytes()
    assert sorted(p.name for p in Path().iterdir()) == ["a.safetensors", "b.safetensors", "set"]


def test_a_fit_is_never_worse():
    log = texup("train", "set", "--from", "faithful", "-o", "m.safetensors", "--steps", 30, "--rate", 50, *SMALL).stdout
    assert "keeping the one it started from" in log
    ours, start = load_file("m.safetensors"), load_file(ROOT / "weights" / "faithful.safetensors")
    assert all(np.array_equal(ours[name], start[name]) for name in start)


@needs_shared
def test_a_fit_lowers_lpips_on_held_out_tiles():
    log = texup(
        "train", "set", "--from", "sharp", "-o", "m.safetensors", "--steps", 150, "--batch", 4, "--lpips", LPIPS
    ).stdout
    before, after = (map(float, pair) for pair in re.findall(r"held out +\w+ +PSNR (\S+) +LPIPS (\S+)", log))
    gain, change = np.array(list(after)) - list(before)
    assert gain >= 0 and change < 0


def test_refusals():
    save("flat/a.png", np.zeros((64, 64, 3), np.uint8))
    assert "texup-make-lpips" in error("train", "set", "--from", "sharp", "-o", "m.safetensors")
    assert "too little to train on" in error("train", "flat", "-o", "m.safetensors")
