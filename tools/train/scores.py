"""Scores what `tilewave nuclei` finds against labelled images."""

import csv
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import tifffile
from examples import BadInputError, Pair, read_labels, read_rgb
from PIL import Image

NAMES = ("AJI", "Dice", "PQ", "F1")
# Takes pictures and their pixel size, and gives the labels of each, in any size.
Method = Callable[[list[Path], float], list[np.ndarray]]


def score(truth: np.ndarray, found: np.ndarray) -> list[float]:
    """Kumar's aggregated Jaccard index, Dice, panoptic quality, and F1 at an overlap above 0.5."""
    image = Image.fromarray(found.astype(np.int32))
    found = np.array(image.resize(truth.shape[::-1], Image.Resampling.NEAREST))
    truth_areas, found_areas = np.bincount(truth.ravel())[1:], np.bincount(found.ravel())[1:]
    if not len(truth_areas) or not len(found_areas):
        return [float(len(truth_areas) == len(found_areas))] * len(NAMES)
    overlap = np.zeros((len(truth_areas), len(found_areas)), np.int32)
    both = (truth > 0) & (found > 0)
    np.add.at(overlap, (truth[both] - 1, found[both] - 1), 1)
    union = truth_areas[:, None] + found_areas - overlap
    jaccard = overlap / np.maximum(union, 1)
    hit = np.flatnonzero(overlap.any(axis=1))
    best = jaccard.argmax(axis=1)[hit]
    missed = np.delete(truth_areas, hit).sum() + np.delete(found_areas, best).sum()
    matches = jaccard[jaccard > 0.5]
    mean_count = (np.count_nonzero(truth_areas) + np.count_nonzero(found_areas)) / 2
    return [
        overlap[hit, best].sum() / (union[hit, best].sum() + missed),
        2 * overlap.sum() / (truth_areas.sum() + found_areas.sum()),
        matches.sum() / mean_count,
        len(matches) / mean_count,
    ]


def run(*command: object) -> None:
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise BadInputError(result.stderr.strip())


def run_nuclei(
    program: Path, options: Sequence[object], pictures: list[Path], mpp: float
) -> list[np.ndarray]:
    with tempfile.TemporaryDirectory() as output:
        run(program, "nuclei", *pictures, "-o", output, "--mpp", mpp, "--write", "labels", *options)
        return [tifffile.imread(Path(output, path.stem, "labels.ome.tif")) for path in pictures]


def mean_scores(method: Method, pairs: list[Pair], reduction: int = 1) -> np.ndarray:
    """The pairs are of one pixel size. Their pictures are reduced first; their labels are not."""
    with tempfile.TemporaryDirectory() as scratch:
        pictures = [Path(scratch, f"{n}-{pair.picture.stem}.x.png") for n, pair in enumerate(pairs)]
        for pair, path in zip(pairs, pictures, strict=True):
            picture = Image.fromarray(read_rgb(pair.picture))
            size = round(picture.width / reduction), round(picture.height / reduction)
            picture.resize(size, Image.Resampling.BOX).save(path, compress_level=0)
        found = method(pictures, pairs[0].mpp * reduction)
    truths = (read_labels(pair.labels) for pair in pairs)
    means: np.ndarray = np.mean([score(*both) for both in zip(truths, found, strict=True)], axis=0)
    return means


def as_row(*cells: object) -> str:
    return "| " + " | ".join(c if isinstance(c, str) else f"{c:.3f}" for c in cells) + " |"


def fluorescence_scores(program: Path, options: Sequence[object], pairs: list[Pair]) -> np.ndarray:
    """Each has its own pixel size."""
    with tempfile.TemporaryDirectory() as name:
        listing, output = Path(name, "list.csv"), Path(name, "out")
        with listing.open("w", newline="") as file:
            rows = [(pair.picture.resolve(), pair.mpp) for pair in pairs]
            csv.writer(file).writerows([("path", "mpp"), *rows])
        run(
            program,
            "nuclei",
            listing,
            "-o",
            output,
            "--write=labels",
            "--nuclear-channel=0",
            *options,
        )
        with (output / "summary.csv").open(newline="") as file:
            found = [
                tifffile.imread(output / row["slide"] / "labels.ome.tif")
                for row in csv.DictReader(file)
            ]
    truths = (read_labels(pair.labels) for pair in pairs)
    means: np.ndarray = np.mean([score(*both) for both in zip(truths, found, strict=True)], axis=0)
    return means
