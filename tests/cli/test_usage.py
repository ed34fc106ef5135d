"""What a new user meets first, and the walkthroughs of the manual."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from helpers import BUILD, ROOT, error, load, save, texture, texup, u8
from models3d import Model, encoded

COLOR = u8(texture(32, 32))
COMMANDS = re.findall(r"^  (\w+) ", texup("--help").stdout.split("Commands:")[1], re.M)


@pytest.mark.parametrize("words", [("t.png",), ("t.png", "--scale", 2), ("--scale", 2, "t.png")])
def test_a_path_alone_is_upscaled(words):
    save("t.png", COLOR)
    assert texup(*words).stdout == "t.png -> t_2x.png\n"
    assert load("t_2x.png").shape == (64, 64, 3)


@pytest.mark.parametrize("command", COMMANDS)
def test_each_help_starts_with_three_examples(command):
    text = texup("help", command).stdout
    assert text == texup(command, "--help").stdout
    assert re.match(r"Examples:\n(  .*texup .*\n){3}\n", text) and f"Usage: texup {command}" in text
    assert max(map(len, text.splitlines())) <= 100


@pytest.mark.parametrize(
    ("words", "meant"),
    [
        ("upscael t.png", "upscale"),
        ("help comapre", "compare"),
        ("t.png --sacle=2", "--scale"),
        ("t.png --over", "--overwrite"),
        ("compare a b --min-pnsr 3", "--min-psnr"),
        ("t.png --model Best", "best"),
        ("t.png --format pgn", "png"),
        ("t.png --kind colour", "color"),
        ("t.png --dds-format rgab8", "rgba8"),
    ],
)
def test_a_slip_gets_a_guess(words, meant):
    assert f"did you mean '{meant}'?" in error(*words.split(), code=2)


@pytest.mark.parametrize(
    ("words", "code", "advice"),
    [
        ("in/t.png --scale", 2, "--scale needs a value"),
        ("in/t.png --kind data --kind color", 2, "--kind is given too often"),
        ("in/t.png --config no.toml", 2, "no.toml: cannot read it"),
        ("in/t.png big.png", 1, "put -o before it"),
        ("in --dds-format bc7", 0, "add --format dds"),
    ],
)
def test_a_usual_mistake_gets_advice(words, code, advice):
    save("in/t.png", COLOR)
    assert advice in texup(*words.split(), code=code).stderr


def test_a_word_that_is_like_nothing_gets_no_guess():
    assert "did you mean" not in error("t.png", "--zzz", code=2)


def test_a_run_ends_with_where_its_output_is_or_why_there_is_none():
    for name in ("a", "deep/b"):
        save(f"in/{name}.png", COLOR)
    assert texup("in", "--dry-run").stdout.endswith("nothing was written, because this is a dry run\n")
    assert texup("in", "--include", "*.tga").stdout.endswith("nothing was written, because no texture was chosen\n")
    assert texup("in").stdout.endswith("the output is in in_2x\n")
    assert texup("in").stdout.endswith("nothing was written, because all is up to date in in_2x\n")


def test_the_walkthroughs_run():
    save("game/textures/wall.jpg", COLOR)
    save("game/gfx/hud.tga", COLOR)
    shutil.move(shutil.make_archive("pak0", "zip", "game"), "pak0.pk3")
    Model().color(encoded(COLOR, "jpeg")).save("helmet.glb")
    for folder in ("rock", "art"):
        save(f"{folder}/rock_color.png", COLOR)
        save(f"{folder}/rock_roughness.png", COLOR[..., 0])
    blocks = re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs" / "walkthroughs.md").read_text(), re.S)
    assert len(blocks) > 6
    for kind, text in blocks:
        if kind == "toml":
            Path("texup.toml").write_text(text)
        else:
            subprocess.run(
                ["bash", "-ec", text], env={**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}"}, check=True
            )
    assert all(Path(name).exists() for name in ("zz_hd.pk3", "helmet_2x.glb", "rock_2x/rock_color.dds", "texup.xml"))
