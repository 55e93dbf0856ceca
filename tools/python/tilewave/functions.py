"""Python functions as parts of a workflow."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _core, session
from .arrays import Array, as_pixels, axes_of, stored_type
from .nodes import Image, Objects, apply

Function = Callable[[Array], Any]


def _prepared(function: Function, image: Image) -> tuple[str, Any, Function]:
    """The name for reports, the image in numbers, and the function from four axes to four."""
    is_mask = image.dtype == bool
    axes = axes_of(image._core.shape)

    def on_a_worker(pixels: Array) -> Array:
        try:
            # A block of a volume may have one slice.
            block = pixels.reshape([pixels.shape["zyxc".index(axis)] for axis in axes])
            result = np.asarray(function(block.view(bool) if is_mask else block))
            space = axes.removesuffix("c")
            return as_pixels(result, space + "c" * (result.ndim > len(space)))
        except BaseException as error:
            session.raised.append(error)
            raise

    name = re.sub(r"\W", "", getattr(function, "__name__", type(function).__name__), flags=re.ASCII)
    numbers = apply("cast", image, type="uint8") if is_mask else image
    return f"python-{name}", numbers._core, on_a_worker


def stencil(
    function: Function, image: Image, *, halo: int, dtype: Any = None, channels: int | None = None
) -> Image:
    """Calls the function with each tile and `halo` more pixels on each side, for an array as large.

    If it looks no further than that, and takes no notice of where a pixel lies, there are no
    seams. Beyond the image, its border is repeated. `dtype` and `channels` are the result's, if
    they are not the image's. It is called on several threads at once.
    """
    dtype = image.dtype if dtype is None else np.dtype(dtype)
    channels = channels or image._core.shape[3]
    core = _core.stencil(*_prepared(function, image), halo, stored_type(dtype), channels)
    result = Image(image.workflow, core)
    return result != 0 if dtype == np.bool_ else result


def segment(
    function: Function,
    image: Image,
    *,
    block: int = 512,
    halo: int = 64,
    leave_out_larger: bool = False,
) -> Objects:
    """The objects in the labels that the function gives for each block with its halo.

    Each is kept once, whatever the tiles and the ranks. One that is larger than the halo fails the
    run, unless such are left out. The function is called on several threads at once.
    """
    return Objects(
        image.workflow, _core.segment(*_prepared(function, image), block, halo, leave_out_larger)
    )
