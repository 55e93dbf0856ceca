"""Writes an Aperio slide of any size that is covered with real 20x tissue."""

import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import imagecodecs
import numpy as np
import tifffile
from PIL import Image

TILE, PATCH = 256, 448
PERIOD = 4 * PATCH
QUALITY = 70


def make_sheet(images: Path) -> Image.Image:
    """Sixteen patches of 40x images, halved. The slide repeats this sheet."""
    files = sorted(file for file in images.glob("*.png") if ".labels" not in file.name)
    if not files:
        raise SystemExit(f"{images}: no PNG images to make a slide from")
    sheet = Image.new("RGB", (PERIOD, PERIOD))
    for index in range(16):
        patch = Image.open(files[index % len(files)]).reduce(2).crop((0, 0, PATCH, PATCH))
        sheet.paste(patch, (index % 4 * PATCH, index // 4 * PATCH))
    return sheet


def encoded_tiles(sheet: Image.Image, side: int) -> Iterator[bytes]:
    pixels = np.array(sheet)
    period = len(pixels)
    span = np.arange(TILE)

    @cache
    def encode(y: int, x: int) -> bytes:
        tile = pixels[np.ix_((y + span) % period, (x + span) % period)]
        return bytes(
            imagecodecs.jpeg8_encode(tile, level=QUALITY, colorspace="rgb", outcolorspace="rgb")
        )

    for y in range(0, side, TILE):
        for x in range(0, side, TILE):
            yield encode(y % period, x % period)


def write_dense_slide(path: Path, side: int, images: Path) -> None:
    sheet = make_sheet(images)
    with tifffile.TiffWriter(path, bigtiff=True) as slide:
        for scale in (1, 4, 16, 32):
            length = side // scale
            header = f"Aperio Image Library\n{length}x{length} JPEG/RGB Q={QUALITY}"
            slide.write(
                encoded_tiles(sheet.reduce(scale), length),
                shape=(length, length, 3),
                dtype="uint8",
                tile=(TILE, TILE),
                photometric="rgb",
                compression="jpeg",
                compressionargs={"outcolorspace": "rgb"},
                description=f"{header}|AppMag = 20|MPP = 0.5",
                metadata=None,
            )


if __name__ == "__main__":
    # Usage: dense_slide.py IMAGES SLIDE. The slide is one sheet.
    write_dense_slide(Path(sys.argv[2]), PERIOD, Path(sys.argv[1]))
