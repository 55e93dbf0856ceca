"""Times `tilewave lines` on one core against the same filter bank through OpenCV's filter2D."""

import argparse
import itertools
import statistics
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
import tifffile
from one_core import time_on_one_core

Bank = list[tuple[np.ndarray, np.ndarray]]


def default_bank() -> Bank:
    """Each Gaussian and its scaled second derivative, cut to the box around their support."""
    y, x = np.mgrid[-23:24, -23:24]
    bank = []
    for width, length, degrees in itertools.product([1, 2, 3], [3, 5, 7], range(0, 180, 5)):
        cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
        along, across = (x * cosine - y * sine) / length, (x * sine + y * cosine) / width
        inside = np.maximum(abs(along), abs(across)) <= 3 + 1e-9
        bell = inside * np.exp(-(along**2 + across**2) / 2)
        bell /= bell.sum()
        shape = bell * (across**2 - 1) * length / width
        box = np.ix_(inside.any(1), inside.any(0))
        if width != length:
            bank.append((bell[box], (shape - shape.sum() * bell)[box]))
    return bank


def through_opencv(image: np.ndarray, bank: Bank) -> tuple[np.ndarray, float]:
    """The response, and the seconds of filter2D alone."""
    best = np.zeros_like(image)
    seconds = 0.0
    for kernels in bank:
        start = time.perf_counter()
        mean, shape = (
            cv2.filter2D(image, -1, kernel.astype(image.dtype), borderType=cv2.BORDER_REFLECT)
            for kernel in kernels
        )
        seconds += time.perf_counter() - start
        best = np.maximum(best, abs(shape) / np.maximum(mean, 1))
    return best, seconds


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/dev bench-lines", description=__doc__)
    parser.add_argument("--side", type=int, default=1536)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    image = np.random.default_rng(1).integers(0, 256, (arguments.side,) * 2, np.uint8)
    bank = default_bank()
    whole, ours, theirs = [], [], []
    with tempfile.TemporaryDirectory() as name:
        source, result = Path(name, "in.tif"), Path(name, "out.tif")
        tifffile.imwrite(source, image)
        for _ in range(arguments.repeats):
            times = time_on_one_core(arguments.build, Path(name), "lines", source, "-o", result)
            whole.append(times.process)
            ours.append(times.computing())
            expected, seconds = through_opencv(image.astype(np.float32), bank)
            theirs.append(seconds)
        difference = abs(tifffile.imread(result) - expected).max()
    print(f"{arguments.side} x {arguments.side} pixels, {2 * len(bank)} kernels")
    print("| Work | Seconds | filter2D over that |")
    for title, turns in [
        (f"OpenCV {cv2.__version__}, filter2D alone", theirs),
        ("tilewave lines, its filtering", ours),
        ("tilewave lines, the whole process", whole),
    ]:
        seconds = statistics.median(turns)
        print(f"| {title} | {seconds:.2f} | {statistics.median(theirs) / seconds:.1f} |")
    print(f"The responses differ by at most {difference:.1e}")


if __name__ == "__main__":
    main()
