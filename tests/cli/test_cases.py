"""The independent cases that come with the test data."""

import subprocess

import pytest
from helpers import SHARED, TEXUP, needs_shared


@needs_shared
@pytest.mark.parametrize("script", ["textures", "formats", "folders"])
@pytest.mark.parametrize("seed", [0, 1])
def test_every_case_passes(script, seed):
    command = ["/usr/bin/python3", SHARED / "cases" / f"{script}.py", "--texup", TEXUP, "--seed", str(seed)]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, [line for line in result.stdout.splitlines() if not line.startswith("ok")]
