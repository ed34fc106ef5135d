"""What is particular to Windows. tests/windows runs these, with the build under Wine in place of the Linux one."""

import os
import pty
import re
import select
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT, TEXUP, error, load, save, texture, texup, tree, u8, unit_normals

pytestmark = pytest.mark.skipif("WINEPREFIX" not in os.environ, reason="needs tests/windows")
COLOR = u8(texture(40, 52))


@pytest.mark.parametrize("options", [("--scale", 2), ("--scale", 4), ("--filter", "lanczos")])
def test_gives_the_texels_of_the_linux_build(options):
    for name, pixels in {
        "a.png": COLOR,
        "b.tga": u8(texture(channels=4)),
        "c.bmp": u8(unit_normals() / 2 + 0.5),
        "d.jpg": COLOR,
        "e.webp": COLOR,
    }.items():
        save(f"in/{name}", pixels)
    texup("in", "-o", "windows", "--format", "png", *options)
    subprocess.run([ROOT / "build" / "texup", "in", "-o", "linux", "--format", "png", *map(str, options)], check=True)
    for name in tree("linux"):
        assert np.abs(load(f"windows/{name}").astype(int) - load(f"linux/{name}")).max() <= 1


def test_unicode_long_drive_and_unc_paths():
    inner = Path("é 日本", *["x" * 60] * 5, "岩😀.png")
    save("in" / inner, COLOR)
    share = Path(os.environ["WINEPREFIX"], "dosdevices", "unc", "server", f"share{os.getpid()}")
    share.parent.mkdir(parents=True, exist_ok=True)
    share.unlink(missing_ok=True)
    share.symlink_to(Path.cwd())
    texup("Z:" + str(Path("in").resolve()).replace("/", "\\"), "-o", "out")
    texup(save("é😀.png", COLOR))
    assert Path("é😀_2x.png").exists()
    texup(rf"\\server\{share.name}\in")
    assert load("out" / inner).shape == load("in_2x" / inner).shape == (80, 104, 3)
    assert "1 up to date" in texup("in", "-o", "out").stdout


def test_wildcards_are_expanded():
    for name in ("a.png", "B.PNG", "c.tga"):
        save(f"in/{name}", COLOR)
    texup("in\\*.png", "-o", "out")
    assert sorted(tree("out")) == ["B.PNG", "a.png"]


def test_names_that_windows_takes_for_one_or_reserves_are_refused():
    save("in/rock.png", COLOR)
    save("in/Rock.tga", COLOR)
    assert "would also be written" in texup("in", "--format", "jpg", code=1).stderr
    assert "Windows does not allow" in error("in/rock.png", "-o", "CON.png")


def test_an_output_that_another_program_holds_stays():
    save("t.png", COLOR)
    save("held.png", COLOR)
    program = os.environ["TEXUP_EXE"].replace("/", "\\")
    held = subprocess.run(
        ["wine", "cmd", "/c", f"{program} t.png -o held.png --overwrite <held.png"], capture_output=True
    )
    assert held.returncode == 1 and b"another program has it open" in held.stderr
    assert np.array_equal(load("held.png"), COLOR) and not list(Path().glob(".texup*"))


def test_standard_streams_are_binary():
    piped = subprocess.run(
        [TEXUP, "upscale", "-"], input=save("t.png", COLOR).read_bytes(), capture_output=True, check=True
    )
    texup("t.png")
    assert piped.stdout == Path("t_2x.png").read_bytes()


@pytest.mark.parametrize("extension", ["tif", "exr", "hdr", "psd"])
def test_openimageio_gives_the_linux_builds_texels(extension):
    maker = ["convert", "t.png"] if extension == "psd" else ["oiiotool", "t.png", "-o"]
    save("t.png", COLOR)
    subprocess.run([*maker, f"t.{extension}"], check=True)
    output = "png" if extension == "psd" else extension
    texup(f"t.{extension}", "-o", f"é.{output}")
    linux = ROOT / "build" / "texup"
    subprocess.run([linux, f"t.{extension}", "-o", f"linux.{output}"], check=True)
    subprocess.run([linux, "compare", f"linux.{output}", f"é.{output}", "--max-error", "1.01"], check=True)


def in_a_console(*arguments):
    """A terminal of its own stands for the window that Explorer opens."""
    child, terminal = pty.fork()
    if child == 0:
        os.execv(TEXUP, [TEXUP, *arguments])
    return child, terminal


def shown_until(terminal, text=None, typing=b""):
    """Without a text, it reads until the terminal closes."""
    shown, deadline = b"", time.monotonic() + 60
    while text is None or text not in shown:
        assert time.monotonic() < deadline, shown
        if not select.select([terminal], [], [], 0.5)[0]:
            os.write(terminal, typing)
            continue
        try:
            shown += re.sub(rb"\x1b\[[?\d]*[a-zA-Z]", b"", os.read(terminal, 4096))
        except OSError:
            assert text is None, shown
            break
    return shown


def test_dropped_files_are_upscaled_where_they_lie_and_the_window_waits():
    dropped = [Path(save("my art/a.png", COLOR)), Path(save("more/b.png", COLOR)).parent]
    child, terminal = in_a_console(*("Z:" + str(path.resolve()).replace("/", "\\") for path in dropped))
    shown_until(terminal, b"Enter")
    assert Path("my art/a_2x.png").exists() and Path("more_2x/b.png").exists()
    shown_until(terminal, typing=b"\r")
    assert os.waitpid(child, 0)[1] == 0


def test_ctrl_c_leaves_nothing_behind():
    child, terminal = in_a_console(str(save("t.png", u8(texture(600, 600)))), "--scale", "16")
    deadline = time.monotonic() + 60
    while not list(Path().glob(".texup*.tmp")):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    os.kill(child, signal.SIGINT)  # which Wine turns into the console's event
    assert b"interrupted" in shown_until(terminal)
    assert os.waitpid(child, 0)[1] != 0 and os.listdir() == ["t.png"]
