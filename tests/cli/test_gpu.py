"""The GPU module's own source, run on the CPU."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from helpers import BUILD, TEXUP, error, load, save, texture, texup, u8, unit_normals, upscaled

EMULATED = {**os.environ, "TEXUP_MODULES": str(BUILD / "tests" / "emulated")}
ON_GPU = ("upscale", "t.png", "--device", "gpu", "--overwrite")


def test_the_kernels_agree_with_the_oracle():
    output = subprocess.run(
        [BUILD / "texup_gpu_check"], env=EMULATED, capture_output=True, text=True, check=True
    ).stdout
    assert all(f"{name}: largest error" in output for name in ("sharp", "faithful", "paper"))


@pytest.mark.parametrize(
    ("pixels", "options"),
    [
        (texture(70, 21, 4), ("--edge", "wrap")),
        (texture(9, 11, 2), ("--model", "paper")),
        (unit_normals(17) / 2 + 0.5, ("--scale", 4)),
    ],
)
def test_gives_the_cpus_picture(pixels, options):
    expected = upscaled(u8(pixels), *options)
    texup(*ON_GPU, "-o", "gpu.png", *options, env=EMULATED)
    assert np.abs(load("gpu.png").astype(int) - expected).max() <= 1


@pytest.mark.skipif((BUILD / "libtexup-gpu.so").exists(), reason="this build has a GPU module")
def test_says_that_the_module_is_missing():
    save("t.png", u8(texture(8, 8)))
    assert "no GPU module" in error(*ON_GPU)
    assert "no GPU module" in texup("devices").stdout
    assert "emulating" in texup("devices", env=EMULATED).stdout


def test_a_card_that_the_module_lacks_gets_the_option_to_set():
    save("t.png", u8(texture(8, 8)))
    assert "-DTEXUP_HIP_ARCHITECTURES=gfx1201" in error(*ON_GPU, env={**EMULATED, "TEXUP_TEST_GPU_IS_NEW": "1"})


def test_every_failing_call_is_reported():
    save("t.png", u8(texture(10, 10, 1, blur=1.5)))
    assert "no GPU device" in error(*ON_GPU, env={**EMULATED, "TEXUP_TEST_GPU_FAILS": "1"})
    reported = 0
    for call in range(1, 60):
        Path("t_2x.png").unlink(missing_ok=True)
        run = subprocess.run(
            [TEXUP, *ON_GPU], env={**EMULATED, "TEXUP_TEST_GPU_FAILS": str(call)}, capture_output=True, text=True
        )
        # Only a failure to release comes after the picture is made.
        assert Path("t_2x.png").exists() == (run.returncode == 0) == (run.stderr == "" or "release" in run.stderr)
        reported += "injected failure" in run.stderr
        assert reported == call or run.stderr == ""
    assert 25 < reported < 59
