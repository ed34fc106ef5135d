"""Upscale textures, as the texup command does.

Each keyword is one of the options of `texup upscale`, with `_` for `-`. A wrong option or array raises ValueError or
TypeError, and a file that fails raises RuntimeError. Other threads run meanwhile, and Ctrl-C stops a call.
"""

import os
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _texup

__all__ = ["Comparison", "compare", "upscale", "upscale_file"]

_Texel = TypeVar("_Texel", np.uint8, np.uint16, np.float16, np.float32)
_File = str | os.PathLike[str]


class Comparison(NamedTuple):
    """How far one picture is from another. A score that does not apply is None."""

    psnr: float  # in dB; higher is better, and equal pictures give infinity
    ssim: float | None  # up to 1; higher is better
    flip: float  # from 0 to 1; lower is better
    lpips: float | None  # lower is better; it needs its weights
    angle: float | None  # the mean, in degrees, for normal maps
    worst_error: float  # of any texel, in steps of 255


def _flags(options: dict[str, object]) -> list[tuple[str, str]]:
    flags = []
    for name, value in options.items():
        if isinstance(value, tuple | list) and name in ("size", "cells", "edge", "key"):
            value = ("x" if name in ("size", "cells") else ",").join(map(str, value))
        for one in value if isinstance(value, tuple | list) else [value]:
            if one is not None and one is not False:
                flags.append((name.replace("_", "-"), "true" if one is True else str(one)))
    return flags


def _texels(array: NDArray[Any]) -> NDArray[Any]:
    array = np.asarray(array)
    if array.dtype.char not in "BHef":
        raise TypeError(f"a texture's type is uint8, uint16, float16 or float32, not {array.dtype}")
    if array.ndim not in (2, 3) or array.size == 0 or (array.ndim == 3 and array.shape[2] > 4):
        raise ValueError(f"a texture's shape is H×W or H×W×C, with 1 to 4 channels, not {array.shape}")
    return np.ascontiguousarray(array if array.ndim == 3 else array[..., None], array.dtype.char)


def upscale(array: NDArray[_Texel], *, name: str = "", threads: int = 0, **options: object) -> NDArray[_Texel]:
    """Return a texture enlarged, in its own type, as in `upscale(rock, scale=4, kind="normal")`.

    The array is H×W, or H×W×C for grey, grey and alpha, RGB or RGBA, with straight alpha. `name` is its file's, which
    helps to tell what it holds. The options are scale, size, model, filter, kind, edge, alpha, denoise, anchor, cells,
    key and device. With `threads` at 0, it uses every core.
    """
    result = _texup.upscale(_texels(array), _flags(options), name, threads)
    return result if np.ndim(array) == 3 else result[..., 0]


def upscale_file(source: _File, output: _File | None = None, *, threads: int = 0, **options: object) -> list[Path]:
    """Upscale a file, folder, model or pack, as in `upscale_file("rock.dds", "out/rock.dds", size=2048)`.

    Without `output`, the result lies beside the source. Nothing is replaced without `overwrite=True`. It returns the
    files that it wrote. If any fails, it raises once the rest are done.
    """
    os.stat(source)  # for Python's own FileNotFoundError
    return _texup.upscale_file(source, output or "", _flags(options), threads)


def compare(
    reference: NDArray[Any] | _File, test: NDArray[Any] | _File, *, lpips: _File | None = None, threads: int = 0
) -> Comparison:
    """Score two arrays, or two files, of one size. `lpips` names the weights that `texup-make-lpips` makes."""
    if isinstance(reference, str | os.PathLike) or isinstance(test, str | os.PathLike):
        return Comparison(*_texup.compare_files(reference, test, lpips or "", threads))
    return Comparison(*_texup.compare(_texels(reference), _texels(test), lpips or "", threads))
