"""Between NumPy's arrays and images, whose axes are slices, rows, columns and channels."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._core import UsageError

Array: TypeAlias = NDArray[Any]
WIDENED = {"int8": "int16", "float16": "float32", "float64": "float32"}
WIDENED |= dict.fromkeys(["uint32", "int64", "uint64"], "int32")


def axes_of(shape: tuple[int, ...]) -> str:
    """Those that an image of four sides shows to the user."""
    return "z" * (shape[0] > 1) + "yx" + "c" * (shape[3] > 1)


def as_shown(pixels: Array) -> Array:
    return pixels.reshape([pixels.shape["zyxc".index(axis)] for axis in axes_of(pixels.shape)])


def stored_type(dtype: Any) -> str:
    name = str(np.dtype(dtype).name)
    return "uint8" if name == "bool" else WIDENED.get(name, name)


def as_pixels(array: Array, axes: str | None) -> Array:
    """A view if the array's layout and type allow it, and else a copy."""
    if axes is None:
        if array.ndim == 3 and array.shape[2] not in (1, 3, 4):
            raise UsageError(
                f"an array of the shape {array.shape} needs axes='zyx', 'yxc' or 'cyx'"
            )
        axes = {3: "yxc", 4: "zyxc"}.get(array.ndim, "yx")
    axes = axes.lower()
    if (
        len(set(axes)) != array.ndim
        or len(axes) != array.ndim
        or not {*"yx"} <= {*axes} <= {*"zyxc"}
    ):
        raise UsageError(f"the axes {axes!r} do not suit an array of the shape {array.shape}")
    missing = "".join(axis for axis in "zc" if axis not in axes)
    array = array.reshape(array.shape + (1,) * len(missing))
    array = array.transpose([(axes + missing).index(axis) for axis in "zyxc"])

    dtype = np.dtype(stored_type(array.dtype))
    if dtype.name not in ("uint8", "uint16", "int16", "int32", "float32") or array.size == 0:
        raise UsageError(f"an array of {array.dtype} in the shape {array.shape} is no image")
    if dtype == np.int32 != array.dtype and not -(2**31) <= array.min() <= array.max() < 2**31:
        raise UsageError(f"an array of {array.dtype} has values that do not fit in int32")
    array = array.view(dtype) if array.dtype == bool else array.astype(dtype, copy=False)
    span = array.shape[2] * array.shape[3] * dtype.itemsize
    has_rows = array[0, 0].flags.c_contiguous and array.flags.aligned
    for axis in (1, 0):
        if array.shape[axis] > 1:
            has_rows = has_rows and array.strides[axis] >= span
            span = array.strides[axis] * array.shape[axis]
    return array if has_rows else array.copy()
