"""Zip packs, read back with Python's zipfile and with unzip."""

import os
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import pytest
from helpers import error, file_size_limit, peak_megabytes, report, texture, texup, tree, u8
from models3d import Model, Opened, decoded, encoded

COLOR = u8(texture(32, 32))
ENTRIES = {
    "scripts/wall.shader": b"textures/wall { map textures/wall.tga }",
    "textures/wall.tga": encoded(COLOR, "tga"),
    "textures/é.jpg": encoded(COLOR, "jpeg"),
    "maps/a.bsp": bytes(range(256)) * 40,
    "textures/rock_color.png": encoded(COLOR),
    "textures/rock_rough.png": encoded(u8(texture(64, 64, 1))[:32, :32, 0]),
}


def pack(path, entries=ENTRIES, zip64=False):
    Path(path).parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        archive.comment = b"by a modder"
        for name, data in entries.items():
            info = zipfile.ZipInfo(name, (2003, 4, 5, 6, 7, 8))
            info.compress_type = zipfile.ZIP_STORED if name.endswith("jpg") else zipfile.ZIP_DEFLATED
            with archive.open(info, "w", force_zip64=zip64) as file:
                file.write(data)
    return path


def unpacked(path):
    subprocess.run(["unzip", "-tq", path], check=True)
    with zipfile.ZipFile(path) as archive:
        assert archive.comment == b"by a modder"
        assert {info.date_time for info in archive.infolist()} == {(2003, 4, 5, 6, 7, 8)}
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.mark.parametrize("options", [(), ("--format", "png"), ("--config", "c.toml", "--exclude", "*.jpg")])
@pytest.mark.parametrize("zip64", [False, True])
def test_a_pack_is_a_folder_by_another_name(options, zip64):
    Path("c.toml").write_text('["textures/wall.*"]\nscale = 3')
    zipfile.ZipFile(pack("pak0.pk3", zip64=zip64)).extractall("loose")
    as_folder = report("upscale", "loose", "-o", "out", *options)["summary"]
    assert report("upscale", "pak0.pk3", *options)["summary"] == as_folder
    made = unpacked("pak0_2x.pk3")
    assert [Path(name).stem for name in made] == [Path(name).stem for name in ENTRIES]
    assert made == {name: tree("out").get(name) or ENTRIES[name] for name in made}
    assert tree("out").keys() <= made.keys()
    assert not list(Path().glob(".texup*"))


def test_a_texture_that_fails_is_kept_and_tried_again():
    pack("in/a.zip", ENTRIES | {"bad.tga": b"no picture", "../up.png": encoded(COLOR), "empty/": b""})
    for _ in range(2):
        assert "a.zip/bad.tga" in texup("upscale", "in", "-o", "out", "--packs", "--format", "png", code=1).stderr
    made = unpacked("out/a.zip")
    assert made["bad.tga"] == b"no picture" and decoded(made["../up.png"]).shape == (64, 64, 3) and "empty/" in made
    assert list(tree("out")) == ["a.zip"] and not Path("up.png").exists()


def test_a_folders_packs_are_opened_on_request_and_journalled():
    pack("in/a.pk4")
    assert "--packs" in texup("upscale", "in", "-o", "out").stderr and not Path("out").exists()
    command = ("upscale", "in", "-o", "out", "--packs")
    assert report(*command, "--dry-run")["summary"]["upscaled"] == 4 and not Path("out").exists()
    assert report(*command, "--include", "*.tga")["summary"]["upscaled"] == 1
    assert report(*command)["summary"]["upscaled"] == 4
    assert [entry["status"] for entry in report(*command)["files"]] == ["current"]


def test_models_in_a_pack():
    Model().color(COLOR).save("in/a.glb")
    Model().color(COLOR, "c.png").save("in/b.gltf", "b.bin")
    Model().color(COLOR).save("in/d.gltf", "d.bin")
    texup("upscale", pack("a.zip", tree("in")), "--format", "jpg")
    zipfile.ZipFile("a_2x.zip").extractall("out")
    assert [Opened(f"out/{name}").pixels().shape for name in ("a.glb", "b.gltf", "d.gltf")] == [(64, 64, 3)] * 3


def test_minecrafts_frames_stand_alone_and_its_tables_keep_their_size():
    strip = np.vstack([COLOR, np.full_like(COLOR, 9)])
    top = "assets/minecraft/textures/"
    entries = {f"{top}{name}.png": encoded(strip) for name in ("fire", "sized", "colormap/grass")}
    entries |= {
        f"{top}fire.png.mcmeta": b'{"animation": {}}',
        f"{top}sized.png.mcmeta": b'{"animation": {"height": 8}}',
    }
    texup("upscale", pack("a.zip", entries))
    made = unpacked("a_2x.zip")
    assert (decoded(made.pop(f"{top}fire.png"))[64:] == 9).all()
    assert made.items() <= entries.items()


def test_refusals_leave_no_output():
    whole = Path(pack("a.zip")).read_bytes()
    Path("t.png").write_bytes(encoded(COLOR))
    subprocess.run(["zip", "-qP", "secret", "locked.zip", "t.png"], check=True)
    flipped = bytes(byte ^ (index == 60) for index, byte in enumerate(whole))
    for data, cause in [
        (Path("locked.zip").read_bytes(), "encrypted"),
        (whole[:-40], "damaged"),
        (flipped, "damaged"),
        (b"", "empty"),
    ]:
        Path("b.zip").write_bytes(data)
        assert cause in error("upscale", "b.zip")
    assert "cannot write" in texup("upscale", "a.zip", code=1, preexec_fn=file_size_limit(9000)).stderr
    assert sorted(os.listdir()) == ["a.zip", "b.zip", "locked.zip", "t.png"]


def test_memory_does_not_grow_with_what_a_pack_expands_to():
    with zipfile.ZipFile("a.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("c.png", encoded(COLOR))
        with archive.open("bomb.tga", "w") as file:
            file.writelines([bytes(1 << 20)] * 320)
    assert "bomb.tga expands to 320 MB" in error("upscale", "a.zip")
    assert peak_megabytes("upscale", "a.zip", "--exclude", "bomb.tga") < 60
