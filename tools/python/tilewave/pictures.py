"""Images as a notebook shows them."""

import numpy as np

from . import _core
from .arrays import as_pixels
from .nodes import Image, apply

SIDE = 768
# Of a larger image only the middle is shown, since all that is shown has to be computed.
LONGEST_SIDE = 4096


def picture_of(image: Image) -> bytes:
    depth, height, width, channels = image._core.shape
    are_labels = image.dtype == np.int32 and channels == 1
    side = SIDE if are_labels or max(width, height) > LONGEST_SIDE else LONGEST_SIDE
    size = {"width": min(width, side), "height": min(height, side)}
    x, y = (width - size["width"]) // 2, (height - size["height"]) // 2
    image = apply("crop", image, x=x, y=y, z=depth // 2, depth=1, **size)
    if (scale := SIDE / max(size.values())) < 1:
        image = apply(
            "resize-area", image, **{k: max(1, round(v * scale)) for k, v in size.items()}
        )
    pixels = np.atleast_3d(image.to_numpy())[..., : 3 if channels >= 3 else 1]
    if are_labels:
        pixels = (pixels * np.array([97, 57, 137]) % 192 + 64) * (pixels != 0)
    elif pixels.dtype != np.uint8:
        pixels = np.nan_to_num(pixels.astype(float), posinf=0, neginf=0)
        pixels = 255 * (pixels - pixels.min()) / (np.ptp(pixels) or 1)
    return bytes(_core.encode_png(as_pixels(pixels.astype(np.uint8), "yxc")))
