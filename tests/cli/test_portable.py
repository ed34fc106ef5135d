"""One binary runs on any x86-64 CPU."""

import os
import platform
import subprocess

import numpy as np
import pytest
from helpers import BUILD, TEXUP, error, load, save, texture, texup, u8, upscaled

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="about x86-64")


@pytest.mark.parametrize(("cpu", "kernel"), [("qemu64", "portable"), ("Haswell", "avx2")])
def test_older_cpus(cpu, kernel):
    expected = upscaled(u8(texture()))
    emulated = ["qemu-x86_64", "-cpu", cpu, TEXUP]
    assert f"({kernel})" in subprocess.run([*emulated, "--version"], capture_output=True, text=True).stdout
    subprocess.run([*emulated, "upscale", "t.png"], check=True)
    assert np.abs(load("t_2x.png").astype(int) - expected).max() <= 1


def test_the_path_can_be_forced():
    assert "(portable)" in texup("--version", env={**os.environ, "TEXUP_ISA": "portable"}).stdout
    assert "TEXUP_ISA" in error("upscale", save("t.png", u8(texture())), code=2, env={**os.environ, "TEXUP_ISA": "mmx"})


@pytest.mark.parametrize("kernel", ["avx2", "avx512"])
def test_wide_kernels_share_no_symbol_with_other_code(kernel):
    objects = list(BUILD.glob(f"CMakeFiles/texup_kernels_{kernel}.dir/**/*.o"))
    symbols = subprocess.check_output(["nm", "--extern-only", "--defined-only", "-j", *objects], text=True).split()
    assert symbols and [name for name in symbols if kernel not in name and "personality" not in name] == []
