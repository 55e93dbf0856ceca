"""Makes a patch of H&E look as if another laboratory had stained and scanned it, or as IHC."""

import cv2
import numpy as np
from decoys import with_decoys
from noise import Random, blur, clouds, log_uniform, mix

# Optical densities of haematoxylin, eosin, and what is neither.
H_AND_E = np.array([[0.65, 0.70, 0.29], [0.216, 0.801, 0.558], [0.316, -0.598, 0.737]])
COUNTERSTAIN = np.array([0.74, 0.58, 0.32])
DAB = np.array([0.33, 0.56, 0.76])
IHC_SHARE = 0.25


def as_other_h_and_e(density: np.ndarray, random: Random) -> np.ndarray:
    strengths = np.exp(random.uniform(-0.4, 0.4, 3) + random.uniform(-0.35, 0.45))
    stains = H_AND_E + random.uniform(-0.13, 0.13, (3, 3))
    matrix = np.linalg.inv(H_AND_E) * strengths @ stains
    if random.random() < 0.2:
        # Overstained or faded sections have little colour to tell the nuclei by.
        hue = random.uniform((0.25, 0.6, 0.3), (0.7, 0.85, 0.6))
        matrix += random.uniform(0.2, 0.9) * (matrix @ np.outer(hue, hue) / (hue @ hue) - matrix)
    return mix(density, matrix)


def as_ihc(
    density: np.ndarray, labels: np.ndarray, membrane: np.ndarray, random: Random
) -> np.ndarray:
    """Eosin fades, haematoxylin turns pale blue, and DAB marks some nuclei or cells."""
    side = len(labels)
    inside = blur((labels > 0).astype(np.float32), random.uniform(0.6, 1.2))
    green = random.uniform(-0.15, 0.3)
    amount = mix(density, np.array([[1 - green], [green], [0]])).clip(0)
    nuclear = float((amount * inside).sum() + 30) / float(inside.sum() + 30)
    amount = (amount / nuclear).clip(0, 2.5) ** random.uniform(1, 1.8)
    blue = amount * (1 - random.uniform(0, 0.5) * (1 - inside)) * log_uniform(random, 0.2, 1.1)
    brown = np.zeros_like(blue)
    is_nuclear = random.random() < 0.55
    if is_nuclear:
        count = labels.max() + 1
        marked = random.random(count) < random.uniform(0.05, 0.8)
        marked[0] = False
        strengths = marked * random.uniform(0.1, 1, count) * log_uniform(random, 1.2, 6)
        paint = blur(strengths.astype(np.float32).take(labels), random.uniform(0.5, 1.1))
        grain = 1 + random.uniform(0, 1) * (clouds(random, side, side // 3) - 0.5)
        brown += paint * grain * amount ** random.uniform(0.4, 1)
    if not is_nuclear or random.random() < 0.3:
        patchy = (clouds(random, side, 4) * 2 - random.uniform(0, 0.8)).clip(0, 1)
        texture = density[..., 1].clip(0) / (float(density[..., 1].clip(0).mean()) + 0.05)
        lines = membrane * clouds(random, side, 16) * random.uniform(0, 4)
        strength = log_uniform(random, 0.05, 0.25 if is_nuclear else 0.9)
        brown += (1 - 0.9 * inside) * patchy * texture * (lines + random.uniform(0.2, 1)) * strength
    stains = np.stack([COUNTERSTAIN, DAB]) + random.uniform(-0.1, 0.1, (2, 3))
    return mix(np.dstack([blue, brown]), stains)


def as_scanned(rgb: np.ndarray, random: Random) -> np.ndarray:
    """Focus, sharpening, a coarser scan that was enlarged, noise and JPEG. Gives bytes."""
    side, choice = len(rgb), random.random()
    if choice < 0.06:
        coarse = round(side / random.uniform(1.3, 2.6))
        small = cv2.resize(rgb, (coarse, coarse), interpolation=cv2.INTER_AREA)
        rgb = cv2.resize(small, (side, side), interpolation=cv2.INTER_CUBIC)
    elif choice < 0.3:
        rgb = blur(rgb, random.uniform(0.3, 1))
    elif choice < 0.72:
        rgb = rgb + (rgb - blur(rgb, random.uniform(0.7, 1.5))) * random.uniform(0, 1.2)
    if random.random() < 0.5:
        rgb = rgb + random.standard_normal(rgb.shape, np.float32) * random.uniform(0, 0.018)
    pixels = (rgb * 255 + 0.5).clip(0, 255).astype(np.uint8)
    if random.random() < 0.35:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(40, 95))]
        jpeg = cv2.imencode(".jpg", cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR), quality)[1]
        pixels = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR_RGB))
    return pixels


def restain(
    rgb: np.ndarray, glass: np.ndarray, labels: np.ndarray, membrane: np.ndarray, random: Random
) -> np.ndarray:
    densities = -np.log((np.arange(256)[:, None, None] + 2) / (255 * glass + 2))
    density = np.asarray(cv2.LUT(rgb, densities.astype(np.float32)))
    if random.random() < IHC_SHARE:
        density = as_ihc(density, labels, membrane, random)
    else:
        if random.random() < 0.5:
            # Scanners differ in their tone curves, and sections in how pale their stroma is.
            mean = float(density.mean())
            pivot = mean * random.uniform(0.6, 1.2)
            density = ((density - pivot) * log_uniform(random, 0.8, 1.7) + pivot).clip(-0.05)
        density = as_other_h_and_e(density, random)
        if random.random() < 0.4:
            # Else darkness would tell the set, and with it how wide its labellers drew.
            darkest = float(np.percentile(density[::4, ::4, 1], 95))
            density = density * min(2.5, random.uniform(1, 2.2) / max(darkest, 0.1))
        density = with_decoys(density, labels, random)
    if random.random() < 0.08:
        lamp = random.uniform(0.45, 0.9) * random.uniform(0.93, 1.07, 3)
    else:
        lamp = random.uniform(0.88, 1.02) * random.uniform(0.97, 1.03, 3)
    flare = random.uniform(0, 0.05)
    return as_scanned(mix(np.exp(-density), np.diag(lamp - flare)) + flare, random)


def vary_slightly(rgb: np.ndarray, random: Random) -> np.ndarray:
    """As the slides of one laboratory do."""
    power = np.exp(random.uniform(-0.25, 0.25) + random.uniform(-0.08, 0.08, 3)).astype(np.float32)
    return as_scanned((rgb / np.float32(255)) ** power * random.uniform(0.95, 1.03), random)
