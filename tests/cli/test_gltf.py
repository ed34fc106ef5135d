"""glTF models, and the loose images that models name."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
from helpers import error, load, plan, report, save, texture, texup, tree, u8, unit_normals, upscaled
from models3d import CLAMP, LINEAR, MIRROR, NEAREST, Model, Opened, encoded

COLOR = u8(texture(32, 32))
NORMALS = u8(unit_normals(32) / 2 + 0.5)
CUT_OUT = np.dstack([COLOR, u8((texture(32, 32, 1, seed=2, blur=1.5) - 0.5) * 12 + 0.5)])


def chosen(path, *options):
    return [entry for entry in plan(path, *options) if "kind" in entry]


@pytest.mark.parametrize(
    ("name", "place", "buffer"),
    [
        ("a.glb", "view", ""),
        ("a.glb", "side.png", ""),
        ("a.gltf", "view", "uri"),
        ("a.gltf", "view", "ab.bin"),
        ("a.gltf", "uri", "a.bin"),
        ("a.gltf", "maps/é 100%.png", "a.bin"),
    ],
)
@pytest.mark.parametrize("way", ["beside", "into", "folder"])
def test_only_the_images_change(name, place, buffer, way):
    model = Model().color(COLOR, place)
    model.material["normalTexture"] = model.texture(NORMALS, place.replace(".png", "n.png"))
    model.json["extras"] = {
        "big": 2**63,
        "small": 1e-7,
        "text": "é\n",
        "buffer": 0,
        "byteLength": 1,
        "byteOffset": 99999,
    }
    source = model.save(Path("in", name), buffer)
    before = tree("in")
    texup("upscale", *{"beside": [source], "into": [source, "-o", "out"], "folder": ["in", "-o", "out"]}[way])
    output = source.with_stem("a_2x") if way == "beside" else Path("out", name)
    old, new = Opened(source), Opened(output)
    assert before.items() <= tree("in").items()
    assert new.geometry() == old.geometry()
    assert all(new.json[key] == old.json[key] for key in old.json.keys() - {"buffers", "bufferViews", "images"})
    assert np.array_equal(new.pixels(0), upscaled(COLOR))
    assert np.array_equal(new.pixels(1), upscaled(NORMALS, "--kind", "normal"))
    assert "Faces:              2" in subprocess.check_output(["assimp", "info", output], text=True)
    subprocess.run(["gltfpack", "-i", output, "-o", "packed.glb"], check=True)
    assert Opened("packed.glb").pixels(0).shape == (64, 64, 3)


def test_meshopts_ranges_follow_and_old_images_go():
    subprocess.run(["gltfpack", "-cc", "-i", Model().color(COLOR).save("a.glb"), "-o", "b.glb"], check=True)
    texup("upscale", "b.glb")
    old, new = Opened("b.glb"), Opened("b_2x.glb")
    ranges = [
        [m.range(v["extensions"]["EXT_meshopt_compression"]) for v in m.json["bufferViews"] if "extensions" in v]
        for m in (old, new)
    ]
    assert ranges[0] == ranges[1] != []
    assert abs(len(new.binary) - len(new.file()) - (len(old.binary) - len(old.file()))) < 32


def test_the_use_decides_and_not_the_name_or_the_pixels():
    model = Model().color(NORMALS, name="wall_normal")
    model.material["normalTexture"] = model.texture(COLOR, name="wall_albedo", wrapS=CLAMP, wrapT=MIRROR)
    model.material["occlusionTexture"] = model.texture(COLOR)
    model.material["emissiveTexture"] = model.texture(COLOR, magFilter=NEAREST)
    model.material["extensions"] = {
        "KHR_materials_clearcoat": {
            "clearcoatNormalTexture": model.texture(NORMALS),
            "clearcoatTexture": model.texture(COLOR),
        },
        "KHR_materials_sheen": {"sheenColorTexture": model.texture(COLOR, magFilter=LINEAR)},
    }
    twice = model.texture(COLOR)
    model.add("materials", {"emissiveTexture": twice, "normalTexture": twice})
    entries = chosen(model.save("a.glb"))
    assert [entry["kind"] for entry in entries] == [
        "color",
        "normal",
        "data",
        "pixel",
        "normal",
        "data",
        "color",
        "data",
    ]
    assert [entry["edge"] for entry in entries[:2]] == ["wrap", "clamp,mirror"]


def test_repeat_wraps_only_what_tiles():
    assert chosen(Model().color(u8(texture(96, 96))[:48, :48]).save("a.glb"))[0]["edge"] == "mirror"


@pytest.mark.parametrize(("mode", "alpha"), [("OPAQUE", "data"), ("BLEND", "coverage"), ("MASK", "coverage")])
def test_alpha_mode_says_what_alpha_is(mode, alpha):
    model = Model().color(CUT_OUT)
    model.material["alphaMode"] = mode
    assert f"alpha {alpha}: the material's baseColorTexture" in chosen(model.save("a.glb"))[0]["reasons"]


@pytest.mark.parametrize("cutoff", [0.1, 0.5, 0.9])
@pytest.mark.parametrize("scale", [2, 4])
def test_a_mask_keeps_its_coverage(cutoff, scale):
    leaves = np.dstack([u8(texture(96, 96)), u8((texture(96, 96, 1, seed=2) - 0.55) * 30)])
    model = Model().color(leaves)
    model.material |= {"alphaMode": "MASK", "alphaCutoff": cutoff}
    texup("upscale", model.save("a.glb"), "--scale", scale, "-o", "b.glb")
    shares = [(pixels[..., 3] >= 255 * cutoff).mean() for pixels in (leaves, Opened("b.glb").pixels())]
    assert shares[1] == pytest.approx(shares[0], abs=0.02)


@pytest.mark.parametrize("place", ["view", "uri", "c.png"])
def test_formats(place):
    source = Model().color(COLOR, place).save("a.gltf")
    texup("upscale", source, "--format", "webp", "-o", "w/")
    webp = Opened("w/a.gltf")
    assert webp.file()[8:12] == b"WEBP" and webp.json["images"][0]["mimeType"] == "image/webp"
    assert webp.json["textures"] == [{"extensions": {"EXT_texture_webp": {"source": 0}}}]
    assert webp.json["extensionsUsed"] == webp.json["extensionsRequired"] == ["EXT_texture_webp"]
    texup("upscale", "w/a.gltf", "--format", "jpg", "-o", "j/")
    jpeg = Opened("j/a.gltf")
    assert jpeg.file()[:2] == b"\xff\xd8" and jpeg.json["images"][0]["mimeType"] == "image/jpeg"
    assert jpeg.json["textures"] == [{"source": 0}] and "extensionsUsed" not in jpeg.json
    assert "glTF does not allow .dds" in error("upscale", source, "--format", "dds", "-o", "d/")
    assert not Path("d").exists()


@pytest.mark.parametrize("place", ["view", "c.png"])
def test_an_image_that_fails_or_is_unknown_is_kept(place):
    ktx = b"\xabKTX 20\xbb\r\n\x1a\n" + bytes(50)
    model = Model().color(encoded(COLOR)[:200], place)
    model.material["normalTexture"] = model.texture(ktx, place.replace("png", "ktx2"))
    model.material["emissiveTexture"] = model.texture(COLOR)
    model.save("in/a.glb")
    errors = [texup("upscale", "in", "-o", "out", "--format", "jpg", code=1).stderr for _ in range(2)]
    assert "image 1 is kept as it is" in errors[0] and "cut short" in errors[1]
    new = Opened("out/a.glb")
    assert (new.file(0), new.file(1), new.pixels(2).shape) == (encoded(COLOR)[:200], ktx, (64, 64, 3))


@pytest.mark.parametrize(
    "uri",
    ["../secret.png", "%2e%2e/secret.png", "..\\secret.png", "link.png", "ABSOLUTE", "http://example.invalid/a.png"],
)
@pytest.mark.parametrize("given", ["in", "in/a.gltf"])
def test_a_uri_never_leads_outside(uri, given):
    secret = save("secret.png", COLOR).resolve()
    model = Model().color(COLOR, "uri")
    uri = model.json["images"][0]["uri"] = uri.replace("ABSOLUTE", str(secret))
    model.save("in/a.gltf")
    if uri == "link.png" and given != "in":
        Path("in/link.png").symlink_to(secret)
    assert "no file inside the input's folder" in texup("upscale", given, "-o", "deep/out/").stderr
    assert Opened("deep/out/a.gltf").json["images"][0]["uri"] == uri
    assert list(tree("deep")) == ["out/a.gltf"]


def test_the_journal_covers_a_model_and_what_it_says_of_loose_images():
    Model().color(COLOR).save("in/a.glb")
    source = Model().color(COLOR, "../maps/c.png").save("in/models/b.gltf", "b.bin")

    def statuses(*more):
        return {Path(e["path"]).name: e["status"] for e in report("upscale", "in", "-o", "out", *more)["files"]}

    assert statuses()["0-image.png"] == "upscaled"
    assert set(statuses().values()) == {"current"}
    source.write_text(source.read_text().replace("baseColorTexture", "metallicRoughnessTexture"))
    assert statuses() == {"a.glb": "current", "b.bin": "current", "b.gltf": "packed", "c.png": "upscaled"}
    assert np.array_equal(load("out/maps/c.png"), upscaled(COLOR, "--kind", "data"))
    Path("c.toml").write_text('["a.glb/0-*"]\nscale = 3')
    assert statuses("--config", "c.toml")["a.glb"] == "packed" and Opened("out/a.glb").pixels().shape == (96, 96, 3)


def test_a_model_is_not_written_without_the_files_that_it_needs():
    for name in "ab":
        Model().color(COLOR).save(f"shared/{name}.gltf", "s.bin")
        Model().color(COLOR, "t.png").save(f"{name}/{name}.gltf")
    clash = Model().color(COLOR, "t.png")
    clash.material["emissiveTexture"] = clash.texture(encoded(COLOR, "jpeg"), "t.jpg")
    clash.save("clash/a.gltf")
    texup("a/a.gltf", "-o", "out/")
    for words in (["shared"], ["clash", "--format", "webp"], ["b/b.gltf", "-o", "out/"]):
        assert "it is not written" in texup(*words, code=1).stderr
    assert sorted(tree("out")) == ["a.gltf", "t.png"] and not list(Path().glob("*_2x/*.gltf"))


def test_a_wavefront_material_gives_kinds():
    for name in ("a b", "n", "r", "maps/h"):
        save(f"in/{name}.png", COLOR[..., 0] if name == "maps/h" else NORMALS if name == "a b" else COLOR)
    lines = [
        "newmtl m",
        "map_Kd -clamp on A B.PNG",
        r"map_Bump -bm 1.0 C:\art\n.png",
        "map_Pr r.png",
        r"bump maps\h.png",
    ]
    Path("in/m.mtl").write_text("\r\n".join(lines), "utf-8-sig")
    entries = chosen("in")
    assert [entry["kind"] for entry in entries] == ["color", "data", "normal", "data"]
    assert entries[0]["edge"] == "clamp"


def test_damaged_models_get_a_clear_error():
    whole = Model().color(COLOR).save("a.glb").read_bytes()
    text = json.loads(Model().color(COLOR).save("a.gltf").read_text())
    wrong = [
        {"images": [{"bufferView": 99}]},
        {"images": [{"uri": 5}]},
        {"bufferViews": [{"buffer": 0, "byteLength": 10**9}] * 3},
    ]
    files = [whole[:size] for size in (0, 3, 11, 19, 40, len(whole) - 9)] + [b"[" * 100000 + b"]" * 100000, b"{}"]
    for data in files + [json.dumps(text | change).encode() for change in wrong]:
        Path("b.glb").write_bytes(data)
        assert error("upscale", "b.glb").startswith("texup: b.glb: ")
        assert not Path("b_2x.glb").exists()
