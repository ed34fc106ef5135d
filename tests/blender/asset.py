#!/usr/bin/env python3
"""Renders a model with its full textures, with small ones, and with those enlarged. The last must be the closer."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "cli"))
import numpy as np
from helpers import VALIDATION, halved, load, psnr, texup, u8
from models3d import Model

# Debian's importer of glTF still names NumPy's old alias.
RENDER = """
import bpy, numpy, sys
numpy.bool = bool
bpy.data.objects.remove(bpy.data.objects["Cube"])
bpy.ops.import_scene.gltf(filepath=sys.argv[-1])
scene = bpy.context.scene
scene.camera.location, scene.camera.rotation_euler = (0.5, -1.3, 0.5), (1.5708, 0, 0)
bpy.data.objects["Light"].location = (3, -4, 4)
scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 8, False
scene.render.resolution_x = scene.render.resolution_y = 400
scene.render.filepath = sys.argv[-1] + ".png"
bpy.ops.render.render(write_still=True)
"""


def rendered(path):
    command = ["blender", "-b", "--python-exit-code", "1", "--python-expr", RENDER, "--", Path(path).resolve()]
    subprocess.run(command, check=True, capture_output=True)
    return load(f"{path}.png")[..., :3]


with tempfile.TemporaryDirectory() as work:
    os.chdir(work)
    maps = [load(VALIDATION / f"Bricks037_{name}.png")[:256, :256, :3] for name in ("diffuse", "normal")]
    for name, (color, normals) in {"full": maps, "small": [u8(halved(pixels) / 255) for pixels in maps]}.items():
        model = Model().color(np.ascontiguousarray(color))
        model.material["normalTexture"] = model.texture(np.ascontiguousarray(normals))
        model.material["pbrMetallicRoughness"]["metallicFactor"] = 0
        model.save(f"{name}.glb")
    texup("small.glb")
    full = rendered("full.glb")
    small, enlarged = (psnr(rendered(name), full) for name in ("small.glb", "small_2x.glb"))
    print(f"beside the render of the full textures: {small:.1f} dB with the small ones, and {enlarged:.1f} dB enlarged")
    sys.exit(int(enlarged <= small))
