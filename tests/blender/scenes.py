"""Runs inside Blender. Saves a test scene, and renders its full-size references: NAME still|moving TEXTURES FOLDER."""

import sys
from pathlib import Path

import bpy

NAME, MOTION, TEXTURES, FOLDER = sys.argv[sys.argv.index("--") + 1 :]
FRAMES, SETTLED = 28, 16


def material(texture=None, repeat=1, color=(0.8, 0.8, 0.8, 1), roughness=0.7, metallic=0):
    result = bpy.data.materials.new("material")
    result.use_nodes = True
    nodes, links = result.node_tree.nodes, result.node_tree.links
    inputs = nodes["Principled BSDF"].inputs
    for name, value in (("Base Color", color), ("Roughness", roughness), ("Metallic", metallic)):
        inputs[name].default_value = value
    if texture:
        image, mapping, place = (nodes.new(f"ShaderNode{kind}") for kind in ("TexImage", "Mapping", "TexCoord"))
        image.image = bpy.data.images.load(str(Path(TEXTURES, f"{texture}_diffuse.png").resolve()))
        mapping.inputs["Scale"].default_value = (repeat,) * 3
        links.new(place.outputs["UV"], mapping.inputs["Vector"])
        links.new(mapping.outputs["Vector"], image.inputs["Vector"])
        links.new(image.outputs["Color"], inputs["Base Color"])
    return result


def add(shape, surface, **options):
    getattr(bpy.ops.mesh, f"primitive_{shape}_add")(**options)
    bpy.context.object.data.materials.append(surface)
    return bpy.context.object


def move(thing, path, end):
    if MOTION == "still":
        return
    thing.keyframe_insert(path, frame=-1)
    setattr(thing, path, end)
    thing.keyframe_insert(path, frame=FRAMES)
    for curve in thing.animation_data.action.fcurves:
        for key in curve.keyframe_points:
            key.interpolation = "LINEAR"


def light(kind, energy, **options):
    bpy.ops.object.light_add(type=kind, **options)
    bpy.context.object.data.energy = energy


def camera(location, pitch):
    bpy.ops.object.camera_add(location=location, rotation=(pitch, 0, 0))
    scene.camera = bpy.context.object
    return scene.camera


def yard():
    """Sun and sky, a camera that tracks sideways and rises, a turning head and a sliding crate."""
    add("plane", material("aerial_grass_rock", 7), size=40)
    add("plane", material("Bricks037", 3), size=12, location=(0, 3, -3.5), rotation=(1.5708, 0, 0.2))
    head = add("monkey", material("Rock001"), location=(-1.3, 0, 1))
    crate = add("cube", material("Facade001"), size=1.2, location=(2.2, -0.8, 0.6))
    light("SUN", 3.5, rotation=(0.8, 0.3, -0.5))
    scene.world.color = (0.25, 0.35, 0.5)
    move(head, "rotation_euler", (0, 0, 0.6))
    move(crate, "location", (1.0, -0.5, 0.6))
    move(camera((-0.4, -8, 3), 1.3), "location", (0.6, -8, 3.4))


def hall():
    """A lamp, a railing and a metal ball, with a camera that goes forward and turns."""
    add("plane", material("dirty_concrete", 4, roughness=0.4), size=20)
    add("plane", material("Bricks037", 5), size=20, location=(0, 4, 0), rotation=(1.5708, 0, 0))
    iron = material(color=(0.05, 0.05, 0.06, 1))
    for index in range(14):
        add("cylinder", iron, radius=0.025, depth=1.6, location=(0.45 * index - 3, 2, 0.8))
    ball = add("uv_sphere", material(color=(0.9, 0.6, 0.2, 1), roughness=0.3, metallic=1), location=(-1.8, 0, 1))
    bpy.ops.object.shade_smooth()
    ring = add("torus", material("forest_leaves_02"), location=(1.5, 0, 1.2), rotation=(1, 0, 0))
    light("AREA", 900, location=(2, -2, 6), rotation=(0.4, 0.3, 0))
    scene.world.color = (0.1, 0.1, 0.1)
    move(ball, "location", (-0.9, -0.4, 1))
    move(ring, "rotation_euler", (1.3, 0.5, 0.4))
    eye = camera((0, -8, 2.5), 1.38)
    move(eye, "location", (0.2, -7, 2.5))
    move(eye, "rotation_euler", (1.38, 0, 0.08))


bpy.ops.wm.read_factory_settings(use_empty=True)
scene = bpy.context.scene
scene.world = bpy.data.worlds.new("world")
{"yard": yard, "hall": hall}[NAME]()
scene.render.engine = "CYCLES"
scene.render.resolution_x, scene.render.resolution_y = 320, 180
scene.frame_start, scene.frame_end = 0, FRAMES - 1
scene.cycles.use_denoising = scene.cycles.use_adaptive_sampling = False
scene.cycles.samples, scene.cycles.max_bounces = 32, 3
bpy.ops.wm.save_as_mainfile(filepath=f"{FOLDER}/scene.blend")

scene.cycles.samples, scene.cycles.pixel_filter_type = 128, "BOX"
scene.frame_start, scene.frame_end = SETTLED, SETTLED if MOTION == "still" else FRAMES - 1
scene.render.image_settings.file_format = "OPEN_EXR"
scene.render.filepath = f"{FOLDER}/reference/"
bpy.ops.render.render(animation=True)
