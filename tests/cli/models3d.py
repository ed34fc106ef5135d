"""Builds glTF models, and reads them back, with none of the program's code."""

import base64
import io
import json
import struct
from pathlib import Path
from urllib.parse import quote, unquote

import numpy as np
from PIL import Image

NEAREST, LINEAR, CLAMP, MIRROR = 9728, 9729, 33071, 33648


def encoded(pixels, kind="png"):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, kind)
    return file.getvalue()


def decoded(data):
    return np.array(Image.open(io.BytesIO(data)))


def data_uri(data, kind="application/octet-stream"):
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"


class Model:
    """A square with one material. Its indices come last in the buffer, so that they move when an image grows."""

    def __init__(self):
        self.buffer, self.files, self.material = b"", {}, {"pbrMetallicRoughness": {}}
        corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32)
        self.json = {"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}]}
        self.json["materials"] = [self.material]
        place = self.accessor(np.c_[corners, [0] * 4].astype(np.float32), "VEC3", min=[0, 0, 0], max=[1, 1, 0])
        self.primitive = {"attributes": {"POSITION": place, "TEXCOORD_0": self.accessor(corners, "VEC2")}}
        self.json["meshes"] = [{"primitives": [self.primitive]}]
        self.primitive["material"] = 0

    def add(self, name, item):
        self.json.setdefault(name, []).append(item)
        return len(self.json[name]) - 1

    def view(self, data):
        self.buffer += bytes(-len(self.buffer) % 4) + data
        return self.add(
            "bufferViews", {"buffer": 0, "byteOffset": len(self.buffer) - len(data), "byteLength": len(data)}
        )

    def accessor(self, values, kind, **more):
        component = 5126 if values.dtype == np.float32 else 5123
        view = self.view(values.tobytes())
        return self.add(
            "accessors", {"bufferView": view, "componentType": component, "count": len(values), "type": kind, **more}
        )

    def texture(self, image, place="view", name=None, **sampler):
        """`place` is "view", "uri", or a file's name. Gives what a material's slot holds."""
        data = image if isinstance(image, bytes) else encoded(image)
        entry = {"mimeType": "image/jpeg" if data.startswith(b"\xff\xd8") else "image/png"} | (
            {"name": name} if name else {}
        )
        if place == "view":
            entry["bufferView"] = self.view(data)
        else:
            entry["uri"] = data_uri(data, entry["mimeType"]) if place == "uri" else quote(place)
            self.files |= {} if place == "uri" else {place: data}
        texture = {"source": self.add("images", entry)} | (
            {"sampler": self.add("samplers", sampler)} if sampler else {}
        )
        return {"index": self.add("textures", texture)}

    def color(self, *arguments, **options):
        self.material["pbrMetallicRoughness"]["baseColorTexture"] = self.texture(*arguments, **options)
        return self

    def save(self, path, buffer="uri"):
        path = Path(path)
        self.primitive["indices"] = self.accessor(np.array([0, 1, 2, 0, 2, 3], np.uint16), "SCALAR")
        self.json["buffers"] = [{"byteLength": len(self.buffer)}]
        if path.suffix == ".gltf":
            self.json["buffers"][0]["uri"] = data_uri(self.buffer) if buffer == "uri" else quote(buffer)
            self.files |= {} if buffer == "uri" else {buffer: self.buffer}
        text = json.dumps(self.json).encode()
        if path.suffix == ".glb":
            chunks = [(b"JSON", text + b" " * (-len(text) % 4)), (b"BIN\0", self.buffer + bytes(-len(self.buffer) % 4))]
            body = b"".join(struct.pack("<I", len(chunk)) + kind + chunk for kind, chunk in chunks)
            text = b"glTF" + struct.pack("<II", 2, len(body) + 12) + body
        for name, data in {path.name: text, **self.files}.items():
            (path.parent / name).parent.mkdir(parents=True, exist_ok=True)
            (path.parent / name).write_bytes(data)
        return path


class Opened:
    def __init__(self, path):
        self.folder, data, self.binary = Path(path).parent, Path(path).read_bytes(), None
        if data.startswith(b"glTF"):
            whole, size = struct.unpack("<II", data[8:16])
            assert whole == len(data) and size % 4 == whole % 4 == 0
            data, self.binary = data[20 : 20 + size], data[28 + size :]
        self.json = json.loads(data)

    def fetch(self, uri):
        return (
            base64.b64decode(uri.split(",")[1], validate=True)
            if uri.startswith("data:")
            else (self.folder / unquote(uri)).read_bytes()
        )

    def range(self, view):
        buffer = self.json["buffers"][view["buffer"]]
        data, start = self.fetch(buffer["uri"]) if "uri" in buffer else self.binary, view.get("byteOffset", 0)
        assert (
            start % 4 == 0
            and start + view["byteLength"] <= buffer["byteLength"] <= len(data) < buffer["byteLength"] + 4
        )
        return data[start : start + view["byteLength"]]

    def file(self, index=0):
        image = self.json["images"][index]
        return self.fetch(image["uri"]) if "uri" in image else self.range(self.json["bufferViews"][image["bufferView"]])

    def pixels(self, index=0):
        return decoded(self.file(index))

    def geometry(self):
        return [self.range(self.json["bufferViews"][accessor["bufferView"]]) for accessor in self.json["accessors"]]
