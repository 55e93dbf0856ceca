"""What the augmentations have in common."""

from typing import TypeAlias

import cv2
import numpy as np

Random: TypeAlias = np.random.Generator


def blur(image: np.ndarray, sigma: float) -> np.ndarray:
    return np.asarray(cv2.GaussianBlur(image, (0, 0), sigma))


def mix(image: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Multiplies each pixel, as a row, by the matrix."""
    return np.asarray(cv2.transform(image, matrix.T))


def log_uniform(random: Random, low: float, high: float) -> float:
    return float(np.exp(random.uniform(np.log(low), np.log(high))))


def clouds(random: Random, side: int, cells: int) -> np.ndarray:
    """Smooth noise from about 0 to 1."""
    coarse = random.random((cells, cells), np.float32)
    return np.asarray(cv2.resize(coarse, (side, side), interpolation=cv2.INTER_CUBIC)).clip(0, 1)
