"""Images of a nuclear stain that glows: their levels, and how they vary."""

import cv2
import numpy as np
from examples import stretched
from noise import Random, blur, clouds, log_uniform


def as_levels(glow: np.ndarray) -> np.ndarray:
    """The root keeps dim nuclei beside bright ones, and there is room for twice the range."""
    return np.asarray(np.sqrt((glow / 2).clip(0, 1)) * 255 + 0.5, np.uint8)


def vary_glow(glow: np.ndarray, labels: np.ndarray, random: Random) -> np.ndarray:
    """Another exposure, camera and focus, with the haze and fibres of a section. Gives bytes."""
    side = len(glow)
    if random.random() < 0.25:
        gains = np.exp(random.normal(0, 0.35, labels.max() + 1)).astype(np.float32)
        gains[0] = 1
        glow = glow * blur(gains.take(labels), 1)
    if random.random() < 0.3:
        glow = blur(glow, random.uniform(0.4, 1.3))
    if random.random() < 0.25:
        glow = glow + blur(glow, random.uniform(3, 9)) * random.uniform(0.2, 1.2)
    if random.random() < 0.3:
        haze = clouds(random, side, int(random.integers(2, 7))) * random.uniform(0, 0.3)
        fibres = cv2.resize(random.random((30, 8), np.float32), (side, side))
        glow = glow + haze * (1 + random.uniform(0, 0.7) * (fibres if random.random() < 0.4 else 0))
    noise = log_uniform(random, 0.002, 0.07)
    glow = glow + noise * (2 + random.standard_normal(glow.shape, np.float32)) * (
        random.random() < 0.6
    )
    return as_levels(glow * (log_uniform(random, 0.08, 2.5) if random.random() < 0.5 else 1))


def empty_field(side: int, random: Random) -> np.ndarray:
    """Where there are no nuclei at all, the stretch magnifies the camera's noise."""
    noise = blur(random.standard_normal((side, side), np.float32), random.uniform(0.2, 0.9))
    return as_levels(
        stretched(noise / noise.std() + clouds(random, side, 2) * log_uniform(random, 0.1, 20))
    )
