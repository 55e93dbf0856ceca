"""Labelled images, with the planes from which the network's targets are cut."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import tifffile
from PIL import Image
from scipy import ndimage

PICTURE_SUFFIXES = {".png", ".jpg", ".jpeg", ".tif", ".tiff"}
# A set without pixel sizes is taken to have nuclei of this median diameter, in micrometres.
TYPICAL_DIAMETER = 8


class BadInputError(Exception):
    """The user's files cannot be trained on."""


@dataclass(frozen=True)
class Pair:
    picture: Path
    labels: Path
    mpp: float


@dataclass
class Example:
    mpp: float
    # Bytes of RGB, or one channel of fluorescence from about 0 to 1.
    pixels: np.ndarray
    labels: np.ndarray
    # Bytes: inside a nucleus, depth within it, and a cell membrane for repainting as IHC.
    planes: np.ndarray
    # By label.
    centres: np.ndarray
    radii: np.ndarray


def mpp_by_nuclei(labels: np.ndarray) -> float:
    areas = np.bincount(labels.ravel())[1:]
    return TYPICAL_DIAMETER / float(np.sqrt(4 * np.median(areas[areas > 0]) / np.pi))


def stretched(glow: np.ndarray) -> np.ndarray:
    """From about 0 to 1, by the rule in workflows/nuclei/fluorescence/levels.cpp."""
    low, high, highest = np.quantile(glow, [0.02, 0.998, 0.99995])
    return np.asarray((glow - low) / max(high - low, (highest - low) / 3, 1e-9), np.float32)


def find_pairs(folder: Path, mpp: float | None) -> list[Pair]:
    """Pairs each NAME.png, .jpg or .tif with NAME.labels.png or .tif. None may be left over.

    Without a pixel size, each gets the one that gives its nuclei a typical size.
    """
    if not folder.is_dir():
        raise BadInputError(f"{folder}: no such directory")
    pictures: dict[str, Path] = {}
    labels: dict[str, Path] = {}
    for path in sorted(folder.iterdir()):
        if path.suffix.lower() not in PICTURE_SUFFIXES or path.name.startswith("."):
            continue
        name = path.stem.lower().removesuffix(".ome")
        kind = labels if name.endswith(".labels") else pictures
        if (other := kind.setdefault(name.removesuffix(".labels"), path)) != path:
            raise BadInputError(f"{path} and {other.name} have the same name; keep one")
    for name in sorted(pictures.keys() ^ labels.keys()):
        if name in pictures:
            raise BadInputError(f"{pictures[name]} has no {pictures[name].stem}.labels.png or .tif")
        raise BadInputError(f"{labels[name]} has no picture of the same name")
    if not pictures:
        raise BadInputError(f"{folder} has no pictures: NAME.png beside NAME.labels.png")
    return [
        Pair(path, labels[name], mpp or mpp_by_nuclei(read_labels(labels[name])))
        for name, path in pictures.items()
    ]


def read_rgb(path: Path) -> np.ndarray:
    try:
        with Image.open(path) as picture:
            if picture.mode not in ("RGB", "RGBA", "P"):
                raise BadInputError(f"{path} is not an 8-bit RGB picture")
            return np.array(picture.convert("RGB"))
    except OSError as error:
        raise BadInputError(f"{path}: {error}") from error


def read_glow(path: Path) -> np.ndarray:
    try:
        with Image.open(path) as picture:
            if len(picture.getbands()) > 1:
                raise BadInputError(f"{path} must have only the nuclear channel")
            return stretched(np.array(picture, np.float32))
    except OSError as error:
        raise BadInputError(f"{path}: {error}") from error


def read_labels(path: Path) -> np.ndarray:
    """Numbers the nuclei from 1, with 0 between them."""
    try:
        is_tiff = path.suffix.lower().startswith(".tif")
        values = tifffile.imread(path) if is_tiff else np.array(Image.open(path))
    except (OSError, ValueError) as error:
        raise BadInputError(f"{path}: {error}") from error
    if values.ndim != 2 or values.min() < 0 or (values % 1).any():
        raise BadInputError(f"{path} must have one channel of whole numbers, 0 for no nucleus")
    numbers = np.union1d(values, [0])
    if len(numbers) == 2 and ndimage.label(values, np.ones((3, 3)))[1] > 1:
        raise BadInputError(f"{path} is a mask; give each nucleus a number of its own")
    return np.searchsorted(numbers, values).astype(np.int32)


def depths(labels: np.ndarray) -> np.ndarray:
    """Each pixel's distance to its nucleus's edge, over the greatest in that nucleus."""
    result = np.zeros(labels.shape, np.float32)
    for label, box in enumerate(ndimage.find_objects(labels), 1):
        inside = labels[box] == label
        distance = ndimage.distance_transform_edt(np.pad(inside, 1))[1:-1, 1:-1]
        result[box][inside] = distance[inside] / distance.max()
    return result


def membranes(labels: np.ndarray, mpp: float) -> np.ndarray:
    """Lines halfway between nuclei, or 5 um from one that stands alone."""
    distance, nearest = ndimage.distance_transform_edt(labels == 0, return_indices=True)
    cells = np.where(distance * mpp < 5, labels[tuple(nearest)], 0)
    edges = (np.roll(cells, 1, 0) != cells) | (np.roll(cells, 1, 1) != cells)
    lines: np.ndarray = ndimage.gaussian_filter(edges.astype(np.float32), 0.5 / mpp) / mpp
    return lines.clip(0, 1)


def load_example(pair: Pair, glows: bool = False) -> Example:
    pixels, labels = (read_glow if glows else read_rgb)(pair.picture), read_labels(pair.labels)
    if pixels.shape[:2] != labels.shape:
        raise BadInputError(f"{pair.labels} and {pair.picture.name} differ in size")
    areas = np.maximum(np.bincount(labels.ravel()), 1)
    centres = [np.bincount(labels.ravel(), at.ravel()) / areas for at in np.indices(labels.shape)]
    planes = np.dstack([labels > 0, depths(labels), membranes(labels, pair.mpp)])
    return Example(
        pair.mpp,
        pixels,
        labels,
        (planes * 255).round().astype(np.uint8),
        np.stack(centres[::-1], 1).astype(np.float32),
        np.sqrt(areas / np.pi).astype(np.float32),
    )


def glass_of(examples: list[Example]) -> np.ndarray:
    """The colour of the lamp, from 0 to 1. Many images show no glass, so their set decides."""
    brightest = [np.percentile(example.pixels[::4, ::4], 99.5, axis=(0, 1)) for example in examples]
    glass: np.ndarray = np.percentile(brightest, 85, axis=0) / 255
    return glass.astype(np.float32)
