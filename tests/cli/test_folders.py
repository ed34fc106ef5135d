"""Whole folders, unattended."""

import contextlib
import os
import pty
import random
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from helpers import ROOT, TEXUP, error, file_size_limit, load, plan, report, save, texture, texup, tree, u8

RUN = ("upscale", "in", "-o", "out")


def make(*names, size=24):
    for seed, name in enumerate(names):
        save(Path("in", name), u8(texture(size, size, seed=seed)))


def statuses(*options, code=0):
    return {Path(entry["output"]).name: entry["status"] for entry in report(*RUN, *options, code=code)["files"]}


def test_the_tree_is_mirrored_under_full_names():
    names = [
        "wall.200.png",
        "wall.300.png",
        "x.png",
        "x.dds",
        "a b/what?.tif",
        "-dash.png",
        "é/ü.PNG",
        "x_2x.png",
        os.fsdecode(b"\xe9.png"),
    ]
    make(*names)
    for other in ("Thumbs.db", "a b/model.obj", "._x.png"):
        Path("in", other).write_text(other)
    os.symlink("..", "in/é/loop")
    os.symlink("..", "in/up")
    assert report(*RUN)["summary"] == {"upscaled": 9, "copied": 0, "current": 0, "failed": 0, "passed_over": 3}
    assert tree("out").keys() == set(names)
    texup(*RUN, "--copy-other")
    assert Path("out/a b/model.obj").read_text() == "a b/model.obj"


def test_an_output_folder_inside_the_input():
    make("a.png")
    for output in ("in/big", "in/other", "in/big"):
        texup("upscale", "in", "-o", output)
    assert tree("in").keys() == {"a.png", "big/a.png", "other/a.png"}


def test_include_exclude_and_max_size():
    make("a.png", "b.tga", "ui/c.png")
    make("large.png", size=64)
    assert statuses("--include", "*.png", "--exclude", "ui", "--max-size", 64) == {
        "a.png": "upscaled",
        "large.png": "copied",
    }
    assert tree("out")["large.png"] == tree("in")["large.png"]


def test_clashes_fail_and_the_rest_go_on():
    make("x.png", "x.tga", "y.png")
    lines = texup(*RUN, "--format", "bmp", code=1).stderr.splitlines()
    assert len(lines) == 2 and all("x.png" in line and "x.tga" in line for line in lines)
    assert tree("out").keys() == {"y.bmp"}
    before = tree("in")
    os.symlink("in", "alias")
    assert texup("upscale", "in", "-o", "alias", "--overwrite", code=1).stderr.count("is an input") == 3
    assert tree("in") == before


def test_dry_run():
    make("rock.png")
    assert "in/rock.png -> out/rock.png (24x24 to 48x48, color, wrap, sharp)" in texup(*RUN, "--dry-run").stdout
    assert os.listdir() == ["in"]


def test_one_bad_file_stops_nothing():
    make("a.png", "z.png", "sub/b.png")
    Path("in/m.png").write_bytes(Path("in/a.png").read_bytes()[:200])
    os.mkfifo("in/pipe.png")
    os.mkdir("out")
    Path("out/sub").write_text("in the way")
    result = texup(*RUN, code=1)
    assert "2 upscaled" in result.stdout and "3 failed" in result.stdout
    assert "in/m.png: the file is cut short" in result.stderr


def test_a_second_run_does_only_what_is_missing_or_stale():
    make("a.png", "b.png", "c.png", "d.bmp")
    texup(*RUN)
    for folder in ("in", "out"):  # as after a checkout
        shutil.move(shutil.copytree(folder, "copy", copy_function=shutil.copy), shutil.rmtree(folder) or folder)
    assert set(statuses().values()) == {"current"}
    os.remove("out/a.png")
    times = os.stat("in/d.bmp")
    save("in/d.bmp", u8(texture(24, 24, seed=9)))
    os.utime("in/d.bmp", ns=(times.st_atime_ns, times.st_mtime_ns))
    assert statuses() == {"a.png": "upscaled", "b.png": "current", "c.png": "current", "d.bmp": "upscaled"}
    for model in ("paper", "faithful"):
        shutil.copy(ROOT / "weights" / f"{model}.safetensors", "m.safetensors")
        assert set(statuses("--model", "m.safetensors").values()) == {"upscaled"}
    assert set(statuses("--scale", 4).values()) == {"upscaled"}
    assert set(statuses("--scale", 4, "--threads", 1).values()) == {"current"}
    assert len(os.listdir("out/.texup-journal")) == 1


def test_the_users_files_are_never_replaced():
    make("edited.png")
    texup(*RUN)
    make("edited.png", "foreign.png")
    for name in ("edited.png", "foreign.png"):
        Path("out", name).write_text("mine")
    assert set(statuses("--scale", 4, code=1).values()) == {"failed"}
    assert set(tree("out").values()) == {b"mine"}
    assert set(statuses("--overwrite").values()) == {"upscaled"}


def test_a_journal_of_version_1_opens():
    # The fixture records the copy of a file that holds "notes".
    for folder in ("in", "out/.texup-journal"):
        os.makedirs(folder)
    for folder in ("in", "out"):
        Path(folder, "notes.txt").write_text("notes")
    journal = Path(shutil.copy(ROOT / "tests" / "fixtures" / "journal-v1.log", "out/.texup-journal"))
    assert statuses("--copy-other", "--dry-run") == {"notes.txt": "current"}
    journal.write_text(journal.read_text().replace("journal 1", "journal 3"))
    assert "journal version 3" in error(*RUN, "--copy-other")


def test_100_kills():
    make(*(f"{i % 3}/{i}.{('png', 'tga', 'jpg', 'bmp')[i % 4]}" for i in range(24)), size=96)
    inputs, variants = tree("in"), [("--model", "sharp"), ("--model", "faithful")]
    start = time.monotonic()
    for options in variants:
        texup("upscale", "in", "-o", options[1], *options)
    duration, whole, rng, killed = (
        (time.monotonic() - start) / 2,
        [tree("sharp"), tree("faithful")],
        random.Random(7),
        0,
    )
    while killed < 100:
        if rng.random() < 0.2:
            shutil.rmtree("out", ignore_errors=True)
        with subprocess.Popen([TEXUP, *RUN, "-q", *rng.choice(variants)]) as run:
            time.sleep(rng.uniform(0, duration))
            run.kill()
        assert run.returncode in (0, -signal.SIGKILL)
        killed += run.returncode != 0
        assert all(
            name.endswith(".tmp") or data in (whole[0][name], whole[1][name]) for name, data in tree("out").items()
        )
    texup(*RUN, *variants[0])
    assert tree("out") == whole[0] and tree("in") == inputs


def test_ctrl_c_leaves_no_temporary_file():
    make(*(f"{i}.png" for i in range(8)), size=320)
    with subprocess.Popen([TEXUP, *RUN, "--model", "paper"], stdout=subprocess.PIPE) as run:
        run.stdout.readline()
        run.send_signal(signal.SIGINT)
        run.communicate()
    assert run.returncode == -signal.SIGINT
    assert 0 < len(tree("out")) < 8 and all(load(Path("out", name)).shape == (640, 640, 3) for name in tree("out"))


@pytest.mark.parametrize("extension", ["png", "jpg", "tga", "bmp", "webp", "dds", "tif", "exr", "hdr"])
def test_failing_writes(extension):
    make("a.png", size=96)
    texup("upscale", "in", "-o", "whole", "--format", extension)
    size = len(tree("whole")[f"a.{extension}"])
    for limit in (0, 500, size // 2, size - 1):
        line = error(*RUN, "--format", extension, preexec_fn=file_size_limit(limit))
        assert f"out/a.{extension}: cannot write: File too large" in line
        assert not tree("out")
    texup(*RUN, "--format", extension)
    assert tree("out") == tree("whole")


def on_a_terminal(*options, **environment):
    ours, theirs = pty.openpty()
    subprocess.run(
        [TEXUP, *RUN, *options],
        stdout=theirs,
        stderr=theirs,
        env={**os.environ, "TERM": "xterm", "NO_COLOR": "", **environment},
    )
    os.close(theirs)
    # A terminal hands its text over in pieces, and marks the end with an error.
    shown = b""
    with open(ours, "rb", buffering=0) as terminal, contextlib.suppress(OSError):
        while piece := terminal.read(4096):
            shown += piece
    return shown.decode()


def test_terminals_get_progress_and_logs_plain_lines():
    make("a.png", "b.png")
    Path("in/bad.png").touch()
    shown = on_a_terminal()
    assert "/3 files" in shown and "left" in shown and "\x1b[" in shown
    assert "\x1b" not in on_a_terminal(NO_COLOR="1")
    assert on_a_terminal("--quiet", NO_COLOR="1") == "texup: in/bad.png: the file is empty\r\n"
    log = texup(*RUN, "--scale", 4, code=1)
    assert len(log.stdout.splitlines()) == 3 and "\x1b" not in log.stdout + log.stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_config_with_globs(encoding):
    make("a.png", "b.old.png", "luts/c.png", "ui/d.png")
    text = 'scale = 4\nexclude = ["*.tga"]\n["*.old.png"] # note\nkind = "pixel"\nedge = "clamp,wrap"\n'
    text += '[luts/**]\nskip = true\n[ui]\nmodel = "paper"\n'
    Path("texup.toml").write_text(text, encoding, newline="\r\n")
    chosen = {Path(e["path"]).name: (e["method"], e["edge"]) for e in plan("in", "--config", "texup.toml")}
    assert chosen == {"a.png": ("best", "wrap"), "b.old.png": ("nearest", "clamp,wrap"), "d.png": ("paper", "wrap")}
    texup(*RUN, "--config", "texup.toml")
    assert load("out/a.png").shape[0] == 96
    texup(*RUN, "--config", "texup.toml", "--scale", 2)
    assert load("out/a.png").shape[0] == 48


@pytest.mark.parametrize("text", ["scael = 4", "scale = 0", '["*.png"]\nkind = "shiny"', '["*.png"]\nthreads = 4'])
def test_a_wrong_config_is_named(text):
    make("a.png")
    Path("texup.toml").write_text(text)
    assert text.split("\n")[-1].split()[0] in error(*RUN, "--config", "texup.toml", code=2)


def test_shards_are_disjoint_and_balanced():
    make(*(f"{i % 4}/{i}.png" for i in range(31)))
    parts = [statuses("--shard", f"{k}/3").keys() for k in (1, 2, 3)]
    assert sorted(map(len, parts)) == [10, 10, 11] and len(set().union(*parts)) == 31
    assert statuses("--shard", "2/3").keys() == parts[1]


@pytest.mark.parametrize(
    "data",
    [
        b"in/a.png \nsub/b.png\n",
        b'\xef\xbb\xbf"in/a.png"\r\n\r\n./in/sub/b.png',
        b"a.png\0sub/b.png\0",
        "a.png\r\nsub/b.png\r\n".encode("utf-16"),
    ],
)
def test_files_from(data):
    make("a.png", "sub/b.png", "c.png")
    Path("list").write_bytes(data)
    texup(*RUN, "--files-from", "list")
    assert tree("out").keys() == {"a.png", "sub/b.png"}


def test_the_gnu_parallel_example():
    make(*(f"{i % 5}/{i}.png" for i in range(120)))
    environment = {**os.environ, "TEXUP": TEXUP, "PARALLEL_HOME": "."}
    subprocess.run([ROOT / "examples" / "parallel.sh", "in", "out", "6"], check=True, env=environment)
    assert list(statuses().values()) == ["current"] * 120
    texup("upscale", "in", "-o", "alone")
    assert tree("out") == tree("alone")


def test_config_corners():
    make("models/a.png", "models/keep.png", "b.tga", "c.bmp")
    text = 'key = "#ff00ff" # note\nexclude = [\n "*.tga",\n "*.bmp",\n]\n[train]\nsteps = 3\n'
    Path("texup.toml").write_text(text + '[models]\nskip = true\n["keep.*"]\nskip = false\n')
    assert statuses("--config", "texup.toml") == {"keep.png": "upscaled"}
    assert plan("in/models/a.png", "--config", "texup.toml") == []
