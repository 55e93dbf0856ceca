"""How far a peer's result lies from ours. Each measure is 0 for the same result."""

from collections.abc import Callable
from typing import Any

import numpy as np

# Libraries differ in their rules for the border.
INNER = np.s_[18:-18, 18:-18]
COLUMNS = {
    "x": "centroid-1",
    "y": "centroid-0",
    "area": "area",
    "perimeter_px": "perimeter",
    "major_axis_px": "axis_major_length",
    "extent": "extent",
    "mean_intensity_0": "intensity_mean-0",
}


def of_values(ours: np.ndarray, theirs: np.ndarray) -> float:
    return float(np.abs(ours.astype(np.float32) - theirs).max())


def of_maps(ours: np.ndarray, theirs: np.ndarray) -> float:
    """In levels, as the mean of the pixels that a network's border does not reach."""
    return float(np.abs(ours.astype(np.float32) - theirs)[96:-96, 96:-96].mean())


def share_astray(labels: np.ndarray, others: np.ndarray) -> float:
    """Of the pixels that lie outside the other label with which their own has most in common."""
    pairs, counts = np.unique(labels << 32 | others, return_counts=True)
    most = np.zeros(labels.max() + 1, np.int64)
    np.maximum.at(most, pairs >> 32, counts)
    return float(1 - most.sum() / len(labels))


def of_partitions(ours: np.ndarray, theirs: np.ndarray) -> float:
    """A peer may leave lines of zeros between its regions, so its zeros count apart."""
    both = (ours > 0) & (theirs > 0)
    first, second = ours[both].astype(np.int64), theirs[both].astype(np.int64)
    unlabelled = 1 - both.sum() / ((ours > 0) | (theirs > 0)).sum()
    return max(share_astray(first, second), share_astray(second, first), float(unlabelled))


def of_tables(ours: np.ndarray, theirs: dict[str, np.ndarray]) -> float:
    """Relative, or absolute below 1. Both number their objects in raster order."""
    rows = np.sort(ours, order="id")
    return max(
        float((abs(rows[own] - theirs[other]) / np.maximum(1, rows[own])).max())
        for own, other in COLUMNS.items()
    )


MEASURES: dict[str, Callable[[Any, Any], float]] = {
    "values": of_values,
    "inner values": lambda ours, theirs: of_values(ours[INNER], theirs[INNER]),
    "maps": of_maps,
    "masks": lambda ours, theirs: of_values(ours > 0, theirs > 0),
    "partitions": of_partitions,
    "tables": of_tables,
}
