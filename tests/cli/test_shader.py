"""Exported shaders compile with glslang, and on Mesa's software driver give the CPU's picture."""

import os
import subprocess
from pathlib import Path

import moderngl
import numpy as np
import pytest
from helpers import error, save, texture, texup, u8, upscaled
from scipy.ndimage import map_coordinates

PIXELS = u8(np.clip(texture(20, 28, 4) * 2 - 0.5, 0, 1))
PIXELS[0, 0], PIXELS[9, 9] = 0, 255  # the command keeps data within its range, which a shader does not know
SRGB8_ALPHA8 = 0x8C43


@pytest.fixture(scope="module")
def gl():
    os.environ["LIBGL_ALWAYS_SOFTWARE"] = "1"
    context = moderngl.create_context(standalone=True, backend="egl")
    yield context
    context.release()


@pytest.fixture
def model(request, _own_folder):
    """A shipped model's name, or the options for a small one of another shape."""
    if isinstance(request.param, str):
        return request.param
    texup(
        "train",
        save("set.png", u8(texture(128, 128))),
        "-o",
        "m.safetensors",
        "--steps",
        40,
        "--batch",
        2,
        *request.param,
    )
    return "m.safetensors"


def exported(model, language):
    texup("export", "--model", model, f"--{language}", "-o", f"texup.{language}", "--overwrite")
    return Path(f"texup.{language}").read_text()


def drawn(gl, model, expression, size, srgb=False):
    vertex = "#version 330\nvoid main() { gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1); }"
    fragment = f"""#version 330
        {exported(model, "glsl")}
        uniform sampler2D small;
        out vec4 color;
        void main() {{ vec2 uv = gl_FragCoord.xy / vec2{size}; color = {expression}; }}"""
    small = gl.texture(PIXELS.shape[1::-1], 4, PIXELS.tobytes(), **({"internal_format": SRGB8_ALPHA8} if srgb else {}))
    small.build_mipmaps()
    small.use()
    target = gl.framebuffer([gl.texture(size, 4, dtype="f4")])
    target.use()
    gl.vertex_array(gl.program(vertex_shader=vertex, fragment_shader=fragment), []).render(vertices=3)
    return np.frombuffer(target.read(components=4, dtype="f4"), np.float32).reshape(size[1], size[0], 4).copy()


def on_the_cpu(model):
    return upscaled(PIXELS, "--model", model, "--kind", "data", "--alpha", "data", "--edge", "wrap")


def test_a_model_too_large_for_a_shader():
    assert "16384" in error("export", "--model", "paper", "--glsl", "-o", "a.glsl")


@pytest.mark.parametrize("name", ["sharp", "faithful"])
def test_both_languages_compile(name):
    glsl = "uniform sampler2D t; in vec2 uv; out vec4 c; void main() { c = texup_sample(t, uv, true); }"
    hlsl = "Texture2D<float4> t; SamplerState s;"
    hlsl += "float4 main(float2 uv : UV) : SV_Target { return texup_sample(t, s, uv, true); }"
    Path("a.frag").write_text(f"#version 330\n{exported(name, 'glsl')}\n{glsl}\n")
    Path("b.frag").write_text(f"{exported(name, 'hlsl')}\n{hlsl}\n")
    subprocess.run(["glslangValidator", "a.frag"], check=True)
    subprocess.run(["glslangValidator", "-D", "-V", "-Od", "-e", "main", "b.frag"], check=True)


OTHER_SHAPES = [
    ("--window", 7, "--width", 6, "--blocks", 2, "--base", "bicubic"),
    ("--recipe", "paper", "--width", 8, "--blocks", 1),
]


@pytest.mark.parametrize("model", ["sharp", "faithful", *OTHER_SHAPES], indirect=True)
def test_texels_match_the_cpu(gl, model):
    result = drawn(gl, model, "texup_texel(small, ivec2(gl_FragCoord.xy), false)", (56, 40))
    assert np.abs(result * 255 - on_the_cpu(model)).max() <= 1


def test_an_srgb_texture(gl):
    result = drawn(gl, "sharp", "texup_texel(small, ivec2(gl_FragCoord.xy), true)", (56, 40), srgb=True)
    light = result[..., :3]
    result[..., :3] = np.where(light < 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)
    # Rounded, because Mesa decodes sRGB by a polynomial.
    assert np.abs(np.rint(result * 255) - on_the_cpu("sharp")).max() <= 1


def test_samples_are_bilinear_from_near_and_ordinary_from_afar(gl):
    places = (np.mgrid[:60, :84] + 0.5) / 1.5 - 0.5
    planes = on_the_cpu("sharp").astype(float).transpose(2, 0, 1)
    expected = np.dstack([map_coordinates(plane, places, order=1, mode="grid-wrap") for plane in planes])
    assert np.abs(drawn(gl, "sharp", "texup_sample(small, uv, false)", (84, 60)) * 255 - expected).max() <= 1
    assert not drawn(gl, "sharp", "texup_sample(small, uv, false) - texture(small, uv)", (14, 10)).any()
