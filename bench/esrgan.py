#!/usr/bin/env python3
"""Times a 512² texture at 4×, file to file, beside Real-ESRGAN's network alone. Use an idle machine."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import onnxruntime
from PIL import Image
from speed import CORES, SMALL, TEXUP, row, seconds, timed

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="RealESRGAN_x4plus as an ONNX file")
    parser.add_argument("--through", action="store_true", help="time texup with that model, and not with its own")
    arguments = parser.parse_args()
    model = arguments.model
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = CORES
    session = onnxruntime.InferenceSession(model, options)
    image = Image.open(SMALL).convert("RGB").reduce(2)
    planes = np.asarray(image, np.float32).transpose(2, 0, 1)[None] / 255
    with tempfile.TemporaryDirectory() as work:
        image.save(source := Path(work, "in.png"))
        ours = timed(
            TEXUP,
            "upscale",
            source,
            "--scale",
            4,
            "--overwrite",
            "--model",
            model if arguments.through else "auto",
            repeats=5,
        )
    theirs = seconds(
        lambda: session.run(None, {session.get_inputs()[0].name: planes}), repeats=3 if arguments.through else 1
    )
    row("512² PNG to PNG at 4×", ours, model.stem, theirs)
