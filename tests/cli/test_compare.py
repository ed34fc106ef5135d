import json
import os
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import flip_evaluator
import numpy as np
import pytest
from helpers import (
    LPIPS,
    ROOT,
    SHARED,
    TEXUP,
    VALIDATION,
    error,
    load,
    needs_shared,
    psnr,
    report,
    save,
    save_exr,
    scorer,
    texture,
    texup,
    u8,
    unit_normals,
)
from PIL import Image
from skimage.metrics import structural_similarity

A = u8(texture(150, 203))
B = u8(texture(150, 203) + 0.3 * (texture(150, 203, seed=1) - 0.5))


def scored(a, b, *options, kind="png"):
    return report("compare", save(f"a.{kind}", a), save(f"b.{kind}", b), *options)["files"][0]


def check_against_peers(a, b, ours):
    ssim = structural_similarity(a, b, channel_axis=2, gaussian_weights=True, sigma=1.5, use_sample_covariance=False)
    assert ours["psnr"] == pytest.approx(psnr(a, b), abs=1e-4)
    assert ours["ssim"] == pytest.approx(ssim, abs=1e-4)
    assert ours["flip"] == pytest.approx(flip_evaluator.evaluate(a / 255, b / 255, "LDR")[1], abs=1e-3)


def test_metrics_agree_with_peers():
    check_against_peers(A, B, scored(A, B))


@needs_shared
@pytest.mark.parametrize(
    "name",
    ["validation/Bricks037_diffuse.png", "validation/Road007_normal.png", "materials/marble_01/marble_01_diff_2k.jpg"],
)
def test_metrics_agree_with_peers_on_real_textures(name):
    score = scorer()
    a = score.read(SHARED / "textures" / name)[:1190, :1050]  # past one LPIPS tile, and no multiple of it
    b = score.resize(score.resize(a, 0.5, "box"), 2, "bicubic")
    ours = scored(a, b, "--lpips", LPIPS)
    check_against_peers(a, b, ours)
    assert ours["lpips"] == pytest.approx(score.Lpips()(a, b), abs=1e-4)
    assert ours["grid"] == pytest.approx(score.grid(b), abs=1e-3)


@pytest.mark.parametrize("stops", [0, 6, 14])
def test_hdr_flip_agrees_with_its_authors(stops):
    a, b = ((2 ** (stops * (x / 255 - 0.5)) * x / 255).astype(np.float32) for x in (A, B))
    assert scored(a, b, kind="exr")["flip"] == pytest.approx(flip_evaluator.evaluate(a, b, "HDR")[1], abs=1e-3)


def test_mean_angle():
    a, b = unit_normals(), unit_normals(seed=1)
    expected = np.degrees(np.arccos((a * b).sum(2))).mean()
    assert scored(u8(a / 2 + 0.5), u8(b / 2 + 0.5))["angle"] == pytest.approx(expected, abs=0.05)


def test_identical_images():
    entry = scored(A, A, "--min-psnr", 500, "--min-ssim", 1, "--max-flip", 0)
    assert (entry["psnr"], entry["ssim"], entry["flip"], entry["lpips"]) == (999, 1, 0, None)


@pytest.mark.parametrize(("gate", "limit"), [("--min-psnr", 60), ("--min-ssim", 0.9999), ("--max-flip", 0.001)])
def test_a_miss_names_the_file_the_metric_and_both_values(gate, limit):
    metric = gate[6:]
    value = scored(A, B)[metric]
    line = error("compare", "a.png", "b.png", gate, limit, "--metrics", metric)
    assert all(word in line for word in ("b.png", metric.upper(), str(limit), f"{value:.2f}"[:3]))
    texup("compare", "a.png", "b.png", gate, value)


def test_a_gate_never_passes_by_accident():
    save("ref/x.png", A)
    os.mkdir("test")
    gate = ("compare", "ref", "test", "--min-psnr", 1, "--metrics", "psnr")
    assert "no textures" in error(*gate)
    save("test/x.png", A[:100])
    assert "sizes differ" in error(*gate)
    save("test/x.png", A)
    texup(*gate)
    assert "LPIPS" in error(*gate, "--max-lpips", 1)
    assert "nothing to score" in error(*gate, "--exclude", "*")
    for side in ("ref", "test"):
        save(f"{side}/deep/y.png", A)
        assert "deep/y.png: no such file" in error(*gate)
        os.remove(f"{side}/deep/y.png")


def test_alpha_alone_counts():
    for color in (0, 255):
        solid = np.full((32, 32, 4), (color, color, color, 255), np.uint8)
        assert scored(solid, solid - np.uint8([0, 0, 0, 128]))["psnr"] == pytest.approx(
            20 * np.log10(255 / 128), abs=1e-3
        )


def test_one_nan():
    a = np.full((2, 2, 3), 0.5, np.float32)
    b = a.copy()
    b[0, 1, 2] = np.nan
    assert "b.exr: texel (1, 0) is NaN" in error("compare", save("a.exr", a), save("b.exr", b))


def test_mostly_black_hdr():
    a, b = np.zeros((2, 16, 16, 3), np.float32)
    b[10, 11] = 50
    assert 0 < scored(a, b, kind="exr")["flip"] < 1
    a[3, 4] = 100
    assert 0 < scored(a, b, kind="exr")["flip"] < 1


def test_colour_channels_are_found_by_name():
    planes = dict(zip("RGB", (A / 255).transpose(2, 0, 1), strict=True))
    save_exr("extra.exr", {**planes, "sampleCount.R": A[..., 0] * 7.0})
    save_exr("other.exr", {**planes, "sampleCount.R": A[..., 0] * 7.0 + 1})
    assert report("compare", "extra.exr", "extra.exr")["files"][0]["psnr"] == 999
    assert report("compare", "extra.exr", "other.exr")["files"][0]["psnr"] == pytest.approx(0, abs=0.01)
    assert "beyond colour and alpha" in texup("compare", "extra.exr", save_exr("plain.exr", planes), code=1).stderr


def test_too_small_for_some_metrics():
    save("ref/tiny.png", A[:8, :8])
    save("test/tiny.png", B[:8, :8])
    gate = ("compare", "ref", "test", "--min-ssim", 0)
    assert "too small for SSIM" in texup(*gate, "--min-psnr", 1).stderr
    assert "--exclude" in texup(*gate, code=1).stderr
    save("ref/big.png", A)
    save("test/big.png", B)
    texup(*gate, "--exclude", "tiny.*")


def test_outputs_keep_names_as_text():
    name = '<b>&"x".png'
    save(f"ref/{name}", A)
    save(f"test/{name}", B)
    document = report("compare", "ref", "test", "--min-psnr", 90, "--junit", "r.xml", "--diff", "maps", code=1)
    case = ElementTree.parse("r.xml").find(".//testcase")
    assert document["files"][0]["path"] == case.get("name") == name
    assert "PSNR" in case.find("failure").get("message")
    assert load(f"maps/{name}.flip.png").shape == A.shape


def test_the_heat_map_shows_where_and_spares_the_inputs():
    b = A.copy()
    b[20:30, 100:110] = 255
    scored(A, b, "--diff", "d.png")
    heat = load("d.png")
    assert heat[25, 105].sum() > 400 and not heat[60:].any()
    scored(A, B, "--diff", "d.png")
    assert "already exists" in texup("compare", "a.png", "b.png", "--diff", save("mine.png", A), code=1).stderr
    assert "among the inputs" in error("compare", "a.png", "b.png", "--diff", "a.png", code=2)


def test_evaluate_and_its_baseline():
    save("set/a.png", A)
    save("set/b_normal.png", u8(unit_normals() / 2 + 0.5))
    old = report("evaluate", "set")
    assert [e["method"] for e in old["files"][:8]] == [
        "nearest",
        "bilinear",
        "bicubic",
        "lanczos",
        "best",
        "sharp",
        "faithful",
        "paper",
    ]
    assert {e["kind"] for e in old["summary"]} == {"all", "color", "normal"}
    even = A[:, :202]
    blocks = np.array(Image.fromarray(even).reduce(2)).repeat(2, 0).repeat(2, 1)
    assert old["files"][0]["psnr"] == pytest.approx(psnr(even, blocks), abs=0.02)
    assert "(sharp): PSNR" in texup("evaluate", "set", "--min-psnr", 90, code=1).stderr

    check = ("evaluate", "set", "--baseline", "old.json")
    Path("old.json").write_text(json.dumps(old), "utf-16")  # as PowerShell's > saves it
    texup(*check)
    assert "another --reduce" in error(*check, "--reduce", "lanczos")
    assert "not scored now" in texup(*check, "--exclude", "a.png", code=1).stderr
    old["files"][4]["psnr"] += 0.2
    Path("old.json").write_text(json.dumps(old))
    assert "a.png (best): PSNR" in texup(*check, code=1).stderr
    texup(*check, "--tolerance", 10)


@needs_shared
@pytest.mark.parametrize("how", ["box", "bicubic", "lanczos"])
def test_evaluate_halves_as_the_scorer_does(how):
    path = VALIDATION / "Rock001_diffuse.png"
    expected = scorer().score("bicubic", [path], how.replace("lanczos", "lanczos3"))["all"]
    ours = report("evaluate", path, "--reduce", how, "--methods", "bicubic", "--lpips", LPIPS)["files"][0]
    assert [ours["psnr"], ours["lpips"], ours["grid"]] == pytest.approx(expected, rel=2e-3, abs=1e-3)


def test_the_example_ci_job():
    save("approved/a.png", A)
    for pixels, code in ((A, 0), (B, 1)):
        save("built/a.png", pixels)
        job = subprocess.run([ROOT / "examples" / "gate.sh", "approved", "built", "reports"], env={"TEXUP": TEXUP})
        assert job.returncode == code == int(ElementTree.parse("reports/texup.xml").getroot().get("failures"))


@pytest.mark.parametrize("gate", [("--max-error", 50), ("--min-tile-psnr", 35), ("--max-worst-angle", 20)])
def test_a_small_damaged_place_passes_the_mean_and_fails_its_own_gate(gate):
    normals = u8(unit_normals(256) / 2 + 0.5)
    save("ref/a_normal.png", normals)
    normals[200:203, 70:73] = (0, 128, 128)
    save("test/a_normal.tga", normals)
    assert report("compare", "ref", "test", "--min-psnr", 40, "--max-angle", 1)["passed"]
    (entry,) = report("compare", "ref", "test", *gate, code=1)["files"]
    x, y = entry["places"][gate[0][6:].replace("-", "_")]
    assert 64 <= x < 73 and 192 <= y < 203
    save("test/a_normal.bmp", normals)
    assert not report("compare", "ref", "test", code=1)["passed"]
