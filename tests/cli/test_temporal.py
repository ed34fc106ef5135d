"""What the three methods make of scenes with known answers."""

import numpy as np
import pytest
from helpers import VALIDATION, load, needs_shared, save, texture, texup, u8, unit_normals
from scipy.ndimage import binary_dilation
from sequences import (
    METHODS,
    SETTLED,
    Layer,
    Scene,
    box,
    box_scene,
    fence_scene,
    flicker,
    gain,
    grain,
    in_order,
    lanczos,
    linear,
    moving_scene,
    rms,
    run,
    srgb,
    wall_and_strip,
    weakest_wire,
)

LEAST_GAIN = {"taau": 2, "locks": 2.5, "learned": 3.5}
every_method = pytest.mark.parametrize("method", METHODS)
walls = pytest.mark.parametrize("wall", ["grain", pytest.param("Bricks037", marks=needs_shared)])


def paint(name):
    return grain() if name == "grain" else linear(load(VALIDATION / f"{name}_diffuse.png")[..., :3] / 255)


def results(scene, *options, methods=METHODS, **writing):
    """Each method's settled frames, then Lanczos's and the references."""
    folder = scene.write(**writing)
    pictures = {method: srgb(run(folder, "--method", method, *options)[SETTLED:]) for method in methods}
    return pictures, lanczos(folder, scene.size()), scene.references()


@walls
def test_a_still_camera(wall):
    pictures, baseline, reference = results(Scene([Layer(paint(wall))]))
    for picture in pictures.values():
        assert gain(picture, baseline, reference) > 4 and flicker(picture) < 0.5


@walls
def test_a_moving_camera_and_objects(wall):
    pictures, baseline, reference = results(moving_scene(paint(wall), grain(1)))
    gains = {method: gain(picture, baseline, reference) for method, picture in pictures.items()}
    assert all(gains[method] > least for method, least in LEAST_GAIN.items()), gains
    assert gains["taau"] < gains["locks"] < gains["learned"]


@walls
@pytest.mark.parametrize(("light", "speed"), [(1.0, 3.0), (4.0, 2.3), (30.0, 1.2)])
def test_a_bright_box_leaves_no_trail(wall, light, speed):
    scene = box_scene(paint(wall), light, speed)
    pictures, baseline, reference = results(scene)
    shows, strip = wall_and_strip(scene)
    for method, picture in pictures.items():
        assert gain(picture, baseline, reference, shows) > 4
        assert method == "taau" or rms((picture - reference)[strip]) < 1.25 * rms((baseline - reference)[strip])


@pytest.mark.parametrize(("wall", "light", "slope"), [(0.05, 0.9, 0), (0.6, 0.02, 0.13), (0.1, 8.0, 0.5)])
def test_a_fence_is_unbroken_and_steady(wall, light, slope):
    scene = fence_scene(wall, light, slope)
    pictures, baseline, reference = results(scene, methods=METHODS[1:])
    for picture in pictures.values():
        assert flicker(picture) < flicker(baseline) / 10
        assert weakest_wire(scene, picture, reference) > 0.5
    assert "cut" not in texup("temporal", "in").stdout


@pytest.mark.parametrize(("slope", "velocity", "pan"), [(0, 0, 0.1), (0, 0, 0.23), (0.05, 0, 0.23), (0, 0.25, 0)])
def test_a_fence_that_pans_slowly_stays_whole(slope, velocity, pan):
    scene = fence_scene(0.4 * grain(), 0.9, slope, velocity, pan)
    pictures, _, reference = results(scene, methods=["learned"])
    assert weakest_wire(scene, pictures["learned"], reference) > 0.5


@pytest.mark.parametrize("period", [2, 3, 4])
def test_wires_that_vanish_all_at_once_are_no_cut_and_the_borders_one_stays(period):
    scene = Scene([Layer(0.05), Layer(0.9, 5, covers=lambda local: local.real % period < 0.5)])
    pictures, _, reference = results(scene, methods=METHODS[1:])
    assert all(picture[reference > 200].min() > 170 for picture in pictures.values())
    assert "cut" not in texup("temporal", "in").stdout


@pytest.mark.parametrize("scale", [1, 1.3, 1.5, 2.5, 3])
def test_other_scales(scale):
    scene = Scene([Layer(grain(), velocity=0.31 - 0.12j)], 28, 60, 40, scale)
    pictures, baseline, reference = results(scene, "--scale", scale)
    for picture in pictures.values():
        assert gain(picture, baseline, reference) > 4


def test_frames_without_jitter_come_out_no_worse_than_with_lanczos():
    pictures, baseline, reference = results(Scene([Layer(grain())], 24), jitter=(0, 0))
    for picture in pictures.values():
        assert gain(picture, baseline, reference) > -0.5


@every_method
@pytest.mark.parametrize("level", [0, 0.18, 1, 5e4, -0.5])
def test_a_flat_picture_stays_exact(method, level):
    assert (run(Scene([Layer(level, velocity=0.4)], 4).write(), "--method", method) == np.float32(level)).all()


@every_method
@pytest.mark.parametrize("exposure", [0.01, 1000])
def test_light_keeps_its_energy_at_any_exposure(method, exposure):
    wall = grain() * exposure
    result = run(Scene([Layer(wall, velocity=0.3)], 24, 128, 128).write(), "--method", method)[-1]
    assert result.min() >= 0 and result.mean() == pytest.approx(wall.mean(), rel=0.005)


@every_method
@pytest.mark.parametrize("exposure", [1, 0.9])
def test_a_cut_starts_anew(method, exposure):
    first, second = (Scene([Layer(grain(seed) * exposure**seed, velocity=0.3)], 6) for seed in (0, 1))
    first.write("both")
    second.write("both", first=6)
    second.write("alone", first=6)
    assert np.array_equal(run("both", "--method", method)[6:], run("alone", "--method", method))
    assert [line for line in texup("temporal", "both").stdout.splitlines() if "cut" in line] == [
        "both/f6.exr: a cut; the history starts again"
    ]


@every_method
@pytest.mark.parametrize(
    ("names", "value", "side"),
    [
        (["R"], np.nan, 1),
        ("RGB", np.inf, 1),
        ("RGB", 1e4, 1),
        ("G", 20, 1),
        ("RGB", 3e38, 2),
        ("RGB", -1e4, 1),
        (["motion.X", "Z"], np.nan, 3),
        (["motion.Y", "Z"], -np.inf, 1),
        ("RGB", np.nan, 64),
    ],
)
def test_bad_samples_do_not_poison_later_frames(method, names, value, side):
    def spoil(frame, planes):
        for name in names if frame == 12 else []:
            planes[name][21 % (65 - side) :, 30 % (65 - side) :][:side, :side] = value

    scene = Scene([Layer(grain())], 20)
    clean, spoilt = (run(scene.write(name, edit), "--method", method) for name, edit in (("a", None), ("b", spoil)))
    assert np.isfinite(spoilt).all()
    errors = np.abs(srgb(spoilt) - srgb(clean))
    # Where the history had to go, a pixel is as far off as in a first frame.
    afresh = np.abs(srgb(clean[0]) - srgb(clean[-1])).max()
    assert errors[13:].max() < (afresh / 2 if side == 1 and value > 0 else 1.5 * afresh)


@pytest.mark.parametrize("method", METHODS[1:])
def test_a_star_is_no_firefly(method):
    star = Layer(3.0, centre=20.3 + 20.4j, covers=box(0.35, 0.35))
    result = run(Scene([Layer(0.0), star]).write(), "--method", method)[SETTLED:]
    energy = result[..., 0].sum((1, 2)) / (3 * 1.4**2)
    assert energy.min() > 0.4 and energy.max() < 1.5


@pytest.mark.parametrize("method", METHODS[1:])
def test_the_reactive_mask_drops_the_history(method):
    def smoke(frame, planes):
        planes["reactive"] = np.zeros((48, 64))
        planes["reactive"][:, :32] = frame >= 8

    scene = Scene([Layer(grain())], 10)
    result = run(scene.write("all", smoke), "--method", method)[-1]
    scene.frames = 2
    fresh = run(scene.write("end", smoke, first=8), "--method", method)[-1]
    assert rms(srgb(result[:, :60]) - srgb(fresh[:, :60])) < 0.3 < 1 < rms(srgb(result[:, 68:]) - srgb(fresh[:, 68:]))


@every_method
def test_a_shadow_without_motion_vectors_does_not_lag(method):
    def shade(frame, planes):
        for name in "RGB":
            planes[name][:, : 2 * frame] *= 0.4

    scene = Scene([Layer(grain())], 24)
    result, reference = srgb(run(scene.write(edit=shade), "--method", method)[-1]), scene.references()[-1]
    reference = srgb(0.4 * linear(reference / 255))
    behind = np.s_[:, 80:88]
    assert rms((result - reference)[behind]) < 1.25 * rms((lanczos("in", scene.size())[-1] - reference)[behind])


@every_method
def test_alpha_follows_the_colour(method):
    def cut_out(frame, planes):
        planes["A"] = planes["R"] / 0.8

    disc = Layer(np.array([0.8, 0.4, 0.2]), 5, 0.37 + 0.2j, 1, 20 + 20j, lambda local: np.abs(local) < 12)
    result = run(Scene([Layer(0.0), disc], 20).write(edit=cut_out), "--method", method)[-1]
    alpha = result[..., 3]
    assert alpha.min() == 0 and alpha.max() == 1 and alpha.sum() == pytest.approx(np.pi * 24**2, rel=0.02)
    assert np.abs(result[..., :3] - alpha[..., None] * disc.paint).max() < 0.02
    texup("temporal", "in", "-o", "png", "--format", "png", "--method", method)
    stored = load("png/f19.png")
    assert np.abs(stored[..., 3] - 255 * alpha).max() < 0.51
    assert np.abs(stored[..., :3] - srgb(disc.paint))[alpha > 0.2].max() < 8


def test_sharpening_makes_no_halo_and_stays_out_of_the_history():
    folder = Scene([Layer(grain(), velocity=0.3)], 12).write()
    plain, sharp = (run(folder, "--method", "locks", "--sharpen", amount) for amount in (0, 1))
    ratios = [rms(np.diff(sharp[i], axis=0)) / rms(np.diff(plain[i], axis=0)) for i in (5, 11)]
    assert 1.1 < ratios[0] < 1.6 and ratios[1] == pytest.approx(ratios[0], abs=0.1)
    assert sharp.min() >= plain.min() and sharp.max() <= plain.max()


def orbit(*options):
    save("rock/rock_diffuse.png", u8(texture(256, 256)))
    save("rock/rock_normal.png", u8(unit_normals(256, strength=0.6) / 2 + 0.5))
    texup("preview", "rock", "-o", "orbit", "--references", "--size", 96, *options)


@pytest.mark.parametrize("turn", [0, 0.7])
def test_the_previews_orbit(turn):
    orbit("--orbit", 24, "--turn", turn)
    reference = srgb(np.array([load(path) for path in in_order("orbit/reference")[SETTLED:]], float))
    for method, least in LEAST_GAIN.items():
        picture = srgb(run("orbit", "--method", method)[SETTLED:])
        assert gain(picture, lanczos("orbit", (96, 96)), reference) > (least if turn else 4)
    assert "already exists" in texup("preview", "rock", "-o", "orbit", "--orbit", 2, code=1).stderr


def test_training_gives_a_model_that_works():
    orbit("--orbit", 8)
    training = ("train", "rock/rock_diffuse.png", "orbit", "--recipe", "temporal", "--crop", 16, "--batch", 4)
    texup(*training, "--steps", 1, "--rate", 1e-9, "-o", "start.safetensors")
    texup(*training, "--steps", 200, "--rate", 0.02, "--width", 16, "-o", "trained.safetensors")
    scene = box_scene(grain())
    folder = scene.write()
    start, trained = (srgb(run(folder, "--model", f"{name}.safetensors")[SETTLED:]) for name in ("start", "trained"))
    assert gain(trained, start, scene.references()) > 0.2
    assert "'texup temporal'" in texup("upscale", "rock", "--model", "start.safetensors", code=1).stderr
    assert "--perceptual is not for" in texup(*training, "-o", "x", "--perceptual", 1, code=2).stderr


def test_the_corners_of_a_moving_box_are_no_wires():
    dark = Layer(0.02, 6, -0.5 + 0.21j, np.exp(0.03j), 40 + 18j, box(10, 8))
    scene = Scene([Layer(0.6, 10, 0.3j), dark])
    pictures = srgb(run(scene.write()))
    for time in range(SETTLED, scene.frames):
        outside = ~binary_dilation(scene.covered(dark, time), iterations=3)
        assert np.abs(pictures[time][outside] - srgb(0.6)).max() < 12
