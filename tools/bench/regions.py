"""Times `tilewave regions` on one core against scikit-image's felzenszwalb."""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
import skimage
import tifffile
from one_core import time_on_one_core
from PIL import Image


def compare(path: Path, side: int, build: Path, scratch: Path, repeats: int) -> None:
    picture = np.array(Image.open(path).convert("RGB"))[:side, :side]
    margins = [(0, side - picture.shape[0]), (0, side - picture.shape[1]), (0, 0)]
    picture = np.pad(picture, margins, "symmetric")
    tifffile.imwrite(scratch / "in.tif", picture, tile=(512, 512))
    command = ["regions", scratch / "in.tif", "-o", scratch / "out.tif"]
    runs, theirs = [], []
    for _ in range(repeats):
        runs.append(time_on_one_core(build, scratch, *command))
        start = time.perf_counter()
        skimage.segmentation.felzenszwalb(picture, scale=100, sigma=0.8, min_size=20)
        theirs.append(time.perf_counter() - start)
    other = statistics.median(theirs)
    computing = statistics.median(run.computing() for run in runs)
    process = statistics.median(run.process for run in runs)
    print(
        f"| {path.name} | {other:.2f} | {computing:.3f} | {other / computing:.0f} "
        f"| {process:.2f} | {other / process:.0f} |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/dev bench-regions", description=__doc__)
    parser.add_argument("pictures", type=Path, nargs="+", help="each is mirrored to fill the side")
    parser.add_argument("--side", type=int, default=3000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    print(f"Seconds for {arguments.side} x {arguments.side}; scikit-image {skimage.__version__}")
    print("| Picture | felzenszwalb | Tilewave, computing | Ratio | Whole process | Ratio |")
    with tempfile.TemporaryDirectory() as name:
        for path in arguments.pictures:
            compare(path, arguments.side, arguments.build, Path(name), arguments.repeats)


if __name__ == "__main__":
    main()
