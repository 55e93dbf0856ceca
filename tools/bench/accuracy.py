"""Scores the nuclei methods against the labels of MoNuSeg and TNBC, at two pixel sizes."""

import argparse
import os
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import tifffile
from PIL import Image

# Takes pictures and their pixel size, and gives the labels of each.
Method = Callable[[list[Path], float], list[np.ndarray]]


def score(truth: np.ndarray, found: np.ndarray) -> tuple[float, float]:
    """Kumar's aggregated Jaccard index, and Dice. Coarser labels are enlarged to the truth."""
    factor = truth.shape[0] // found.shape[0]
    found = found.repeat(factor, axis=0).repeat(factor, axis=1)
    columns = max(2, int(found.max()) + 1)
    keys = truth.astype(np.int64) * columns + found
    pairs = np.bincount(keys.ravel(), minlength=(int(truth.max()) + 1) * columns)
    pairs = pairs.reshape(-1, columns)
    overlap = pairs[1:, 1:]
    truth_areas, found_areas = pairs.sum(axis=1)[1:], pairs.sum(axis=0)[1:]
    union = truth_areas[:, None] + found_areas - overlap
    rows, best = np.arange(len(overlap)), (overlap / np.maximum(union, 1)).argmax(axis=1)
    hit = overlap[rows, best] > 0
    unions = np.where(hit, union[rows, best], truth_areas).sum()
    unions += np.delete(found_areas, best[hit]).sum()
    dice = 2 * overlap.sum() / (truth_areas.sum() + found_areas.sum())
    return overlap[rows, best].sum() / unions, dice


def run_tilewave(
    program: Path, options: list[str], pictures: list[Path], mpp: float
) -> list[np.ndarray]:
    with tempfile.TemporaryDirectory() as output:
        command = [program, "nuclei", *pictures, "-o", output, "--mpp", mpp, "--write", "labels"]
        subprocess.run([*map(str, command), "--quiet", *options], check=True)
        return [tifffile.imread(Path(output, path.stem, "labels.ome.tif")) for path in pictures]


def run_histomicstk(python: Path, pictures: list[Path], _mpp: float) -> list[np.ndarray]:
    """Its default sizes are in pixels, whatever they measure."""
    with tempfile.TemporaryDirectory() as output:
        command = [python, Path(__file__).parent / "histomicstk_nuclei.py", output, *pictures]
        subprocess.run(list(map(str, command)), check=True)
        return [np.load(Path(output, f"{path.stem}.npy")) for path in pictures]


def mean_scores(method: Method, folder: Path, reduction: int) -> np.ndarray:
    truths = sorted(folder.glob("*.labels.png"))
    with tempfile.TemporaryDirectory() as scratch:
        pictures = [Path(scratch, path.name.replace(".labels", "")) for path in truths]
        for picture in pictures:
            with Image.open(folder / picture.name) as image:
                image.convert("RGB").reduce(reduction).save(picture, compress_level=1)
        labels = method(pictures, 0.25 * reduction)
    scores = []
    for path, found in zip(truths, labels, strict=True):
        with Image.open(path) as truth:
            scores.append(score(np.array(truth), found))
    means: np.ndarray = np.mean(scores, axis=0)
    return means


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/dev bench-accuracy", description=__doc__)
    parser.add_argument("--histomicstk", type=Path, help="a Python that has it installed")
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if not (data := os.environ.get("TILEWAVE_TEST_DATA")):
        parser.error("TILEWAVE_TEST_DATA must name the labelled images")
    methods: dict[str, Method] = {
        name: partial(run_tilewave, arguments.build / "bin/tilewave", f"--method {name}".split())
        for name in ["stain", "stain --working-mpp 0.25", "morphological"]
    }
    if arguments.histomicstk:
        methods["HistomicsTK"] = partial(run_histomicstk, arguments.histomicstk)
    print("| Method | Input, um | MoNuSeg AJI | Dice | TNBC AJI | Dice |")
    for name, method in methods.items():
        for reduction in [1, 2]:
            folders = [Path(data, "nuclei", folder) for folder in ["monuseg", "tnbc"]]
            scores = np.concatenate([mean_scores(method, folder, reduction) for folder in folders])
            cells = " | ".join(f"{value:.3f}" for value in scores)
            print(f"| {name} | {0.25 * reduction} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
