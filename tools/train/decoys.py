"""Paints what looks like nuclei, but is none, into the optical densities of a patch."""

import cv2
import numpy as np
from noise import Random, blur, clouds, log_uniform


def between_nuclei(
    density: np.ndarray, labels: np.ndarray, paint: np.ndarray, random: Random
) -> np.ndarray:
    """Replaces some or all of what lies away from the nuclei."""
    away = (1 - 4 * blur((labels > 0).astype(np.float32), random.uniform(1.5, 4))).clip(0)
    cover = (
        clouds(random, len(labels), int(random.integers(3, 7))) - random.uniform(-0.3, 0.6)
    ) * 6
    return np.asarray(density + (cover.clip(0, 1) * away)[..., None] * (paint - density))


def hue_within(random: Random, red: tuple[float, float], blue: tuple[float, float]) -> np.ndarray:
    return np.array([random.uniform(*red), 1, random.uniform(*blue)], np.float32)


def dark_stroma(density: np.ndarray, random: Random) -> np.ndarray:
    """Keratin, mucin and folds take up haematoxylin too, so darkness alone makes no nucleus."""
    amount = density[..., 1:2].clip(0)
    amount = amount * (log_uniform(random, 0.6, 2.6) / (float(np.percentile(amount, 80)) + 0.1))
    return np.asarray(amount * hue_within(random, (0.45, 0.9), (0.45, 0.8)))


def red_cells(density: np.ndarray, random: Random) -> np.ndarray:
    side, radius = len(density), random.uniform(4.5, 8)
    pitch = 2 * radius * random.uniform(0.9, 1.8)
    places = np.mgrid[0 : side + pitch : pitch, 0 : side + pitch : pitch].reshape(2, -1).T
    places += random.normal(0, random.uniform(0, 0.3) * pitch, places.shape)
    cells = np.zeros((side, side), np.float32)
    flattest, pallor = random.uniform(0.4, 1), random.uniform(0.6, 1.3)
    for x, y in places:
        axes = 2 * radius, 2 * radius * random.uniform(flattest, 1)
        cv2.ellipse(cells, ((x, y), axes, random.uniform(0, 180)), random.uniform(0.8, 1), -1)
        if pallor < 1:
            cv2.circle(cells, (round(x), round(y)), round(radius / 3), pallor, -1)
    amount = blur(cells, random.uniform(0.5, 1.1))[..., None] * log_uniform(random, 0.6, 2.2)
    plasma = np.minimum(density, 0.5) * max(0.0, random.uniform(-0.7, 0.8))
    return np.asarray(amount * hue_within(random, (0.05, 0.25), (0.6, 0.95)) + plasma)


def fibres(density: np.ndarray, random: Random) -> np.ndarray:
    """Collagen, or thin membranes, of one hue."""
    side, is_membranes = len(density), random.random() < 0.4
    sigmas = random.uniform(8, 20, 2) if is_membranes else random.uniform((1, 3), (3, 14))
    noise = random.standard_normal((side, side), np.float32)
    field = cv2.GaussianBlur(noise, (0, 0), sigmas[0], sigmaY=sigmas[1])
    turn = cv2.getRotationMatrix2D(
        (side / 2, side / 2), random.choice([0, 90, random.uniform(0, 180)]), 1
    )
    field = cv2.warpAffine(field / field.std(), turn, (side, side), borderMode=cv2.BORDER_REFLECT)
    if is_membranes:
        amount = blur((abs(field) < random.uniform(0.05, 0.25)).astype(np.float32), 0.7)
    else:
        amount = (1 + random.uniform(0.2, 0.6) * field).clip(0)
    hue = hue_within(random, (0.15, 0.5), (0.5, 0.8))
    return np.asarray(amount[..., None] * log_uniform(random, 0.3, 1.3) * hue)


def with_ink(density: np.ndarray, labels: np.ndarray, random: Random) -> np.ndarray:
    """Specks of the green dye that marks a specimen's margin."""
    side = len(labels)
    specks = clouds(random, side, 5) * clouds(random, side, 16) * (0.5 + clouds(random, side, 48))
    amount = ((specks - random.uniform(0.35, 0.7)) * 5).clip(0, 1.5) * (labels == 0)
    hue = np.array([2, random.uniform(0.4, 1), random.uniform(0.5, 1)], np.float32)
    return np.asarray(density + amount[..., None] * hue)


def with_decoys(density: np.ndarray, labels: np.ndarray, random: Random) -> np.ndarray:
    for paint, chance in [(dark_stroma, 0.25), (red_cells, 0.06), (fibres, 0.04)]:
        if random.random() < chance:
            density = between_nuclei(density, labels, paint(density, random), random)
    return with_ink(density, labels, random) if random.random() < 0.04 else density
