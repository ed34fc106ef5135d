import re

import numpy as np
import pytest
from helpers import SHARED, error, load, needs_shared, save, texture, texup, u8, unit_normals

SMALL = ("--size", 96, "--overwrite")


def first_panel(folder):
    texup("preview", folder, "-o", "ball.png", *SMALL)
    return load("ball.png")[:96, :96].astype(int)


def evaluated(folder, *options):
    output = texup("preview", folder, "-o", "ball.png", "--evaluate", *options).stdout
    return {
        name: [float(n) for n in numbers]
        for name, *numbers in re.findall(r"^(\S.*?) +([\d.]+) +([\d.]+) +([\d.]+)$", output, re.M)
    }


def test_finds_the_maps_and_scores_the_panels():
    save("rock/Rock_BaseColor.png", u8(texture(256, 256)))
    save("rock/Rock_Normal.png", u8(unit_normals(256) / 2 + 0.5))
    save("rock/Rock_ORM.png", u8(texture(256, 256, seed=1)))
    save("rock/Rock_Height.png", u8(texture(256, 256, 1)))
    texup("upscale", "rock/Rock_Normal.png")
    panels = evaluated("rock", *SMALL)
    assert list(panels) == [
        "original",
        "nearest",
        "bilinear",
        "bicubic",
        "lanczos",
        "faithful",
        "neural",
        "neural, bounce too",
    ]
    assert 0 == panels["original"][0] < panels["neural"][0] < panels["bilinear"][0]
    assert panels["original"][2] == pytest.approx(3 * 256 * 256 * 3 * 4 / 3 / 1e6, abs=0.01)
    assert panels["neural"][2] == pytest.approx(panels["original"][2] / 4, abs=0.01)
    assert (load("ball.png")[96:126, :96] == 255).any()
    assert "already exists" in error("preview", "rock", "-o", "ball.png")


def test_normals_tilt_the_right_way_in_both_conventions():
    def flat(name, color):
        return first_panel(save(f"{name}{color}/t_{name}.png", np.full((8, 8, 3), color, np.uint8)).parent)

    # The key light is above and to the left.
    up, down = flat("nor_gl", (128, 200, 232)), flat("nor_gl", (128, 55, 232))
    assert up[48, 48].sum() > down[48, 48].sum() + 50
    assert flat("nor_gl", (55, 128, 232))[48, 48].sum() > flat("nor_gl", (200, 128, 232))[48, 48].sum() + 50
    assert np.abs(flat("nor_dx", (128, 55, 232)) - up).max() <= 1


def test_a_folder_that_is_no_single_material():
    save("set/photo.png", u8(texture()))
    assert "no name here" in error("preview", "set", "-o", "ball.png")
    save("set/a_diffuse.png", u8(texture()))
    save("set/b_diffuse.png", u8(texture()))
    assert "same kind of map" in error("preview", "set", "-o", "ball.png")


@needs_shared
def test_renders_are_closer_than_with_bicubic():
    scores = [
        evaluated(folder, "--size", 256, "--overwrite") for folder in (SHARED / "textures" / "materials").iterdir()
    ]
    total = {name: sum(panels[name][0] for panels in scores) for name in scores[0]}
    assert total["faithful"] <= 0.92 * total["bicubic"] and total["neural"] <= 0.97 * total["bicubic"]
