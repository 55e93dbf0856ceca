"""Times CuPy on the inputs that tilewave_gpu_kernels has left, and sets its times beside ours."""

import json
import sys
from collections.abc import Callable
from pathlib import Path

import cupy as cp
import numpy as np
from cupyx.profiler import benchmark
from cupyx.scipy import ndimage


def contenders(directory: Path, side: int) -> dict[str, Callable[[], object]]:
    """The operations that CuPy has too. Its masks take a byte per pixel."""

    def load(name: str) -> np.ndarray:
        return np.fromfile(directory / f"{name}.raw", np.uint8).reshape(side, -1)

    dark, opened = cp.asarray(load("dark")), cp.asarray(load("opened"))
    mask = cp.asarray(np.unpackbits(load("mask"), axis=1, count=side, bitorder="little") != 0)
    y, x = np.ogrid[-9:10, -9:10]
    octagon = cp.asarray(abs(x) + abs(y) <= 14)
    square = cp.ones((3, 3), bool)
    return {
        "invert": lambda: ~dark,
        "subtract": lambda: dark - opened,
        "threshold": lambda: dark > 99,
        "erode 3 x 3": lambda: ndimage.grey_erosion(dark, size=(3, 3)),
        "erode octagon 9": lambda: ndimage.grey_erosion(dark, footprint=octagon),
        "dilate mask": lambda: ndimage.binary_dilation(mask),
        "histogram": lambda: cp.bincount(dark.ravel(), minlength=256),
        "fill holes": lambda: ndimage.binary_fill_holes(mask),
        "label": lambda: ndimage.label(mask, square),
        "distance": lambda: ndimage.distance_transform_edt(mask),
    }


def main() -> None:
    directory = Path(sys.argv[1])
    ours = json.loads((directory / "times.json").read_text())
    print(f"{'operation':<18}{'our ms':>10}{'CuPy ms':>10}{'speed-up':>10}")
    for name, work in contenders(directory, ours["side"]).items():
        seconds = ours["seconds"][name]
        theirs = benchmark(work, n_repeat=3, n_warmup=1).gpu_times.min()
        print(
            f"{name:<18}{1e3 * seconds:10.3f}{1e3 * theirs:10.3f}{theirs / seconds:10.2f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
