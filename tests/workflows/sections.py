"""Synthetic sections of 400 x 400 pixels, stained by the law of Beer and Lambert."""

import numpy as np
from PIL import Image
from reading import stained
from scipy import ndimage

HAEMATOXYLIN, EOSIN, DAB = (0.65, 0.70, 0.29), (0.216, 0.801, 0.558), (0.268, 0.570, 0.776)
Y, X = np.mgrid[:400, :400]
DISCS = np.where(np.hypot(Y % 40 - 20, X % 40 - 20) <= 8, Y // 40 * 10 + X // 40 + 1, 0)


def texture(sigma, seed=1):
    field = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=X.shape), sigma)
    return field / field.std()


def scan(name, vectors, amounts):
    rgb = stained(vectors, [ndimage.gaussian_filter(amount * 1.0, 0.7) for amount in amounts])
    noise = np.random.default_rng(2).normal(0, 2, rgb.shape)
    Image.fromarray((rgb + noise).round().clip(0, 255).astype("u1")).save(name, quality=80)
