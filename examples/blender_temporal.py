"""Renders a Blender scene small and jittered, then brings it to full size with `texup temporal`.

    blender -b scene.blend --python-exit-code 1 -P examples/blender_temporal.py -- -o film --format png

The scene's frame range, size and Cycles settings are used, and the .blend file is not changed. Options that are not
listed here go to `texup temporal`.
"""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path

import bpy


def halton(index: int, base: int) -> float:
    return 0.0 if index == 0 else (index % base + halton(index // base, base)) / base


def jitter(frame: int, scale: float) -> tuple[float, float]:
    """As `texup temporal --jitter halton` takes it."""
    index = frame % int(8 * scale * scale) + 1
    return halton(index, 2) - 0.5, halton(index, 3) - 0.5


def prepare(scene: bpy.types.Scene, scale: float) -> None:
    render = scene.render
    share = render.resolution_percentage / 100 / scale
    render.resolution_x, render.resolution_y = round(render.resolution_x * share), round(render.resolution_y * share)
    render.resolution_percentage = 100
    render.engine = "CYCLES"  # no other writes motion vectors
    # Each pixel must be one point of the scene. The history does the antialiasing.
    scene.cycles.pixel_filter_type = "BLACKMAN_HARRIS"
    scene.cycles.filter_width = 0.01
    # New noise in each frame averages out. Debian's Blender has no denoiser.
    scene.cycles.use_animated_seed = True
    scene.cycles.use_denoising = False
    render.use_motion_blur = render.use_border = render.use_compositing = render.use_sequencer = False
    render.use_multiview = render.use_stamp = False
    render.use_file_extension = True
    if bpy.app.version >= (5, 0):
        render.image_settings.media_type = "MULTI_LAYER_IMAGE"
    render.image_settings.file_format = "OPEN_EXR_MULTILAYER"
    render.image_settings.color_depth = "32"
    render.image_settings.exr_codec = "ZIP"
    for layer in scene.view_layers:
        layer.use_pass_combined = layer.use_pass_z = layer.use_pass_vector = True


def keyed_curves(animation: bpy.types.AnimData) -> list[bpy.types.FCurve]:
    """From Blender 4.4 on, an action holds the curves of several objects, each in a slot."""
    if animation.action is None or bpy.app.version < (4, 4):
        return list(animation.action.fcurves) if animation.action else []
    strips = [strip for layer in animation.action.layers for strip in layer.strips] if animation.action_slot else []
    return [curve for strip in strips if (bag := strip.channelbag(animation.action_slot)) for curve in bag.fcurves]


def render_frame(scene: bpy.types.Scene, frame: int, scale: float, path: Path) -> None:
    scene.frame_set(frame)  # a marker may change the camera
    if scene.camera is None or scene.camera.data.type == "PANO":
        sys.exit("the scene needs a perspective or orthographic camera")
    camera, render = scene.camera.data, scene.render
    # A shift is measured in the side that the sensor is fitted to.
    width, height = render.resolution_x * render.pixel_aspect_x, render.resolution_y * render.pixel_aspect_y
    side = {"AUTO": max(width, height), "HORIZONTAL": width, "VERTICAL": height}[camera.sensor_fit]
    # An animated shift would overwrite the jitter.
    animation = camera.animation_data
    curves = [*animation.drivers, *keyed_curves(animation)] if animation else []
    curves = [curve for curve in curves if curve.data_path.startswith("shift_") and not curve.mute]
    for curve in curves:
        curve.mute = True
    shift, (x, y) = (camera.shift_x, camera.shift_y), jitter(frame, scale)
    camera.shift_x -= x * render.pixel_aspect_x / side
    camera.shift_y += y * render.pixel_aspect_y / side
    render.filepath = str(path.resolve())
    bpy.ops.render.render(write_still=True)
    camera.shift_x, camera.shift_y = shift
    for curve in curves:
        curve.mute = False


def main() -> None:
    built = Path(__file__).resolve().parent.parent / "build" / "texup"
    parser = argparse.ArgumentParser("blender_temporal.py", description=__doc__, allow_abbrev=False)
    parser.add_argument("-o", "--output", type=Path, required=True, help="the folder for the full-size frames")
    parser.add_argument("--frames", type=Path, help="the folder for the small ones (default: OUTPUT_small)")
    parser.add_argument("--scale", type=float, default=2)
    parser.add_argument("--texup", default=built if built.exists() else "texup")
    parser.add_argument("--overwrite", action="store_true", help="replace files in both folders")
    options, rest = parser.parse_known_args(sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else [])
    output = options.output.resolve()
    small = (options.frames or Path(f"{output}_small")).resolve()
    command = [options.texup, "temporal", small, "-o", output, "--jitter", "halton", "--scale", str(options.scale)]
    command += rest + ["--overwrite"] * options.overwrite

    # All that can be known is checked before the hours of rendering.
    scene = bpy.context.scene
    if not shutil.which(options.texup):
        parser.error("texup was not found; build it, or name it with --texup")
    # A file is no folder of frames, so this does nothing but check the options.
    trial = subprocess.run([*command[:2], __file__, *command[3:]], capture_output=True, text=True, check=False)
    if trial.returncode == 2:
        parser.error(trial.stderr.strip())
    if scene.frame_step != 1:
        parser.error("the scene's frame step must be 1")
    if small == output:
        parser.error("--frames and --output must differ")
    for folder in () if options.overwrite else (small, output):
        if any(path.suffix in (".exr", ".png") for path in folder.glob("*")):
            parser.error(f"{folder} holds frames already; --overwrite replaces them")

    prepare(scene, options.scale)
    for frame in range(scene.frame_start, scene.frame_end + 1):
        render_frame(scene, frame, options.scale, small / f"{frame:04}.exr")
    sys.exit(subprocess.run(command, check=False).returncode)


if __name__ == "__main__":
    main()
