"""The command: names, options, safety and errors."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from helpers import TEXUP, error, load, needs_shared, save, scorer, texture, texup, tree, u8, upscaled
from PIL import Image

ROCK = u8(texture())


def test_names_beside_the_input():
    save("rock.png", ROCK)
    texup("upscale", "rock.png", "--references")
    texup("upscale", "rock.png", "--scale", 4)
    names = {
        "rock.png",
        "rock_2x.png",
        "rock_4x.png",
        *(f"rock_2x.{f}.png" for f in ("bilinear", "bicubic", "lanczos")),
    }
    assert set(os.listdir()) == names
    assert load("rock_4x.png").shape == (192, 256, 3)
    assert np.array_equal(load("rock_2x.lanczos.png"), upscaled(ROCK, "--filter", "lanczos"))
    texup("upscale", *names, "--overwrite")
    assert set(os.listdir()) == names | {"t.png", "out.png"}


def test_an_output_alone_can_be_upscaled_again():
    texup("upscale", save("rock_2x.png", ROCK))
    assert Path("rock_2x_2x.png").exists()


def test_output_is_a_file_or_a_folder():
    save("maps/rock.png", ROCK)
    texup("upscale", "maps/")
    texup("upscale", "maps/rock.png", "-o", "new/deep")
    texup("upscale", "maps/rock.png", "-o", "big.tga")
    assert tree("maps_2x") == tree("new/deep")
    assert Image.open("big.tga").format == "TGA"
    assert np.array_equal(load("big.tga"), load("maps_2x/rock.png"))


def test_existing_files_stay():
    save("rock.png", ROCK)
    Path("rock_2x.png").write_text("mine")
    assert "rock_2x.png" in error("upscale", "rock.png")
    assert Path("rock_2x.png").read_text() == "mine"
    texup("upscale", "rock.png", "--overwrite")
    assert load("rock_2x.png").shape == (96, 128, 3)
    assert "is an input" in error("upscale", "rock.png", "-o", "./rock.png", "--overwrite")
    assert np.array_equal(load("rock.png"), ROCK)


@pytest.mark.parametrize("model", ["sharp", "paper"])
@pytest.mark.parametrize(("height", "width", "channels"), [(1, 1, 3), (1, 7, 1), (5, 1, 4), (2, 3, 2), (67, 259, 3)])
def test_any_size_and_channels(height, width, channels, model):
    result = upscaled(u8(texture(height, width, channels)), "--model", model, "--kind", "color")
    assert np.atleast_3d(result).shape == (2 * height, 2 * width, channels)


@pytest.mark.parametrize("scale", [2, 4, 8])
@pytest.mark.parametrize("name", ["nearest", "bilinear", "bicubic", "lanczos"])
def test_filters_agree_with_pillow(name, scale):
    grey = texture(channels=1)[..., 0].astype(np.float32)
    padded = Image.fromarray(np.pad(grey, 4, mode="wrap"))
    expected = padded.resize((padded.width * scale, padded.height * scale), getattr(Image.Resampling, name.upper()))
    result = upscaled(grey, "--filter", name, "--scale", scale, "--edge", "wrap", name="t.exr")
    assert np.abs(result - np.array(expected)[4 * scale : -4 * scale, 4 * scale : -4 * scale]).max() < 1e-5


@needs_shared
@pytest.mark.parametrize("name", ["nearest", "bilinear", "bicubic", "lanczos"])
def test_filters_agree_with_the_scorer(name):
    noise = np.random.default_rng(0).integers(0, 256, (33, 47, 3), np.uint8)
    expected = scorer().resize(noise, 2, name.replace("lanczos", "lanczos3"))
    assert np.abs(upscaled(noise, "--filter", name, "--edge", "mirror").astype(int) - expected).max() <= 1


def test_threads_change_no_byte():
    save("t.png", u8(texture(300, 300)))
    for threads in (1, 2, 5):
        texup("upscale", "t.png", "-o", f"out/{threads}.png", "--threads", threads)
    assert len(set(tree("out").values())) == 1


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["enlarge"],
        ["upscale"],
        ["upscale", "t.png", "--scale", "17"],
        ["upscale", "t.png", "--threads", "0"],
        ["upscale", "t.png", "--filter", "best"],
        ["upscale", "t.png", "--model", "finest"],
        ["upscale", "t.png", "--key", "300,0,0"],
        ["upscale", "t.png", "--shard", "3/2"],
        ["upscale", "t.png", "--nonsense"],
        ["upscale", "t.png", "-o", "t.xyz"],
        ["upscale", "t.png", "t.png", "-o", "one.png"],
        ["compare", "t.png"],
        ["compare", "t.png", "t.png", "--min-psnr", "nan"],
        ["train", ".", "-o", "m.safetensors", "--window", "4"],
    ],
)
def test_wrong_usage_exits_2(arguments):
    save("t.png", ROCK)
    assert error(*arguments, code=2).startswith("texup: ")
    assert os.listdir() == ["t.png"]


def test_errors_name_the_file_and_the_cause():
    Path("text.png").write_text("no picture")
    Path("lfs.png").write_text("version https://git-lfs.github.com/spec/v1\n")
    Path("cut.safetensors").write_bytes(b"\x40" + bytes(7) + b"{")
    assert error("upscale", "gone\n.png") == "texup: gone\\x0a.png: cannot read: No such file or directory"
    assert "text.png: not a PNG file" in error("upscale", "text.png")
    assert "Git LFS" in error("upscale", "lfs.png")
    assert "cut.safetensors: the file is cut short" in error("upscale", "text.png", "--model", "cut.safetensors")


def test_help_and_models():
    for command in ([], ["upscale"], ["compare"], ["evaluate"], ["train"]):
        assert "Examples:" in texup(*command, "--help").stdout
    assert [line.split()[0] for line in texup("models").stdout.splitlines()[1:]] == [
        "best",
        "sharp",
        "faithful",
        "paper",
    ]


def test_completions_offer_options_and_values():
    def run(*command):
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()

    for shell in ("bash", "zsh", "fish"):
        Path(shell).write_text(subprocess.check_output([TEXUP, "completion", shell], text=True))
    ask = "source ./bash; COMP_WORDS=(texup upscale); COMP_CWORD=3; _texup texup {}; echo ${{COMPREPLY[@]}}"
    assert run("bash", "-c", ask.format("bi --filter")) == ["bilinear", "bicubic"]
    assert run("bash", "-c", ask.format("--ove x.png")) == ["--overwrite"]
    assert run("fish", "-c", "source ./fish; complete -C 'texup upscale --kind n'") == ["normal"]
    spy = "_arguments() { print -l $@ }; words=(texup upscale x); CURRENT=3; source ./zsh"
    assert "*--mips=:value:(keep" in run("zsh", "-c", spy)


def test_names_that_look_like_something_else():
    for name in ("-x.png", "[a,b]/t.png", "a.png", "a_2x.tga"):
        save(name, ROCK)
    texup("upscale", "[a,b]", "a.png", "a_2x.tga", "--", "-x.png")
    assert {"-x_2x.png", "[a,b]_2x/t.png", "a_2x_2x.tga"} < tree(".").keys()
