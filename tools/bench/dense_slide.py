"""Writes an Aperio slide of any size from real 20x tissue, all over or as on a thumbnail."""

import argparse
import tempfile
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
GLASS = 243


def make_sheet(images: Path, reduction: int = 2) -> Image.Image:
    """Sixteen patches of 40x images, halved by default. The slide repeats this sheet."""
    files = sorted(file for file in images.glob("*.png") if ".labels" not in file.name)
    if not files:
        raise SystemExit(f"{images}: no PNG images to make a slide from")
    side = PATCH * 2 // reduction
    sheet = Image.new("RGB", (4 * side, 4 * side))
    for index in range(16):
        patch = Image.open(files[index % len(files)]).reduce(reduction).crop((0, 0, side, side))
        sheet.paste(patch, (index % 4 * side, index // 4 * side))
    return sheet


def tissue_layout(thumbnail: Path | None, width: int, height: int) -> np.ndarray:
    """Which of the file's full-resolution tiles hold tissue."""
    size = -(-width // TILE), -(-height // TILE)
    if thumbnail is None:
        return np.ones(size[::-1], bool)
    small = Image.open(thumbnail).convert("RGB").resize(size, Image.Resampling.BOX)
    darkest = np.array(small).min(axis=2).astype(int)
    return darkest < np.percentile(darkest, 95) - 25


def encoded_tiles(
    sheet: Image.Image, tissue: np.ndarray, scale: int, width: int, height: int
) -> Iterator[bytes]:
    pixels = np.array(sheet.reduce(scale))
    period = len(pixels)
    span = np.arange(TILE)
    cell = span * scale // TILE

    @cache
    def encode(y: int, x: int, cells: bytes) -> bytes:
        tile = pixels[np.ix_((y + span) % period, (x + span) % period)]
        tile[~np.frombuffer(cells, bool).reshape(scale, scale)[np.ix_(cell, cell)]] = GLASS
        return bytes(
            imagecodecs.jpeg8_encode(tile, level=QUALITY, colorspace="rgb", outcolorspace="rgb")
        )

    padded = np.pad(tissue, (0, scale))
    for y in range(0, height, TILE):
        for x in range(0, width, TILE):
            row, column = y * scale // TILE, x * scale // TILE
            cells = padded[row : row + scale, column : column + scale]
            yield encode(y % period, x % period, cells.tobytes())


def write_level(
    slide: tifffile.TiffWriter,
    streams: Iterator[bytes],
    size: tuple[int, int],
    tile: int,
    description: str,
) -> None:
    slide.write(
        streams,
        shape=(size[1], size[0], 3),
        dtype="uint8",
        tile=(tile, tile),
        photometric="rgb",
        compression="jpeg",
        compressionargs={"outcolorspace": "rgb"},
        description=description,
        metadata=None,
    )


def write_slide(
    path: Path,
    size: tuple[int, int],
    images: Path,
    thumbnail: Path | None = None,
) -> float:
    """Returns the share of tissue."""
    sheet = make_sheet(images)
    tissue = tissue_layout(thumbnail, *size)
    with tifffile.TiffWriter(path, bigtiff=True) as slide:
        for scale in (1, 4, 16, 32):
            width, height = size[0] // scale, size[1] // scale
            header = f"Aperio Image Library\n{width}x{height} JPEG/RGB Q={QUALITY}"
            write_level(
                slide,
                encoded_tiles(sheet, tissue, scale, width, height),
                (width, height),
                TILE,
                f"{header}|AppMag = 20|MPP = 0.5",
            )
    return float(tissue.mean())


def write_slide_at_40x(path: Path, side: int, images: Path) -> None:
    """All tissue, with the tiles, quality and pixel size of Aperio's scanners."""
    tile, quality = 240, 30
    sheet = make_sheet(images, reduction=1).crop((0, 0, 14 * tile, 14 * tile))
    with tifffile.TiffWriter(path, bigtiff=True) as slide:
        for scale in (1, 4, 16):
            pixels = np.tile(np.array(sheet.reduce(scale)), (scale, scale, 1))
            streams = {
                (row, column): imagecodecs.jpeg8_encode(
                    pixels[row * tile :, column * tile :][:tile, :tile].copy(),
                    level=quality,
                    colorspace="rgb",
                    outcolorspace="rgb",
                )
                for row, column in np.ndindex(14, 14)
            }
            across = -(-(side // scale) // tile)
            write_level(
                slide,
                (bytes(streams[y % 14, x % 14]) for y, x in np.ndindex(across, across)),
                (side // scale, side // scale),
                tile,
                f"Aperio Image Library\nJPEG/RGB Q={quality}|AppMag = 40|MPP = 0.2485",
            )


def share_equal_tiles(source: Path, path: Path) -> None:
    """Copies a slide with each distinct tile stored once. It takes as long to decode."""
    firsts = []
    with tifffile.TiffFile(source) as whole, tifffile.TiffWriter(path, bigtiff=True) as slide:
        for page in whole.pages:
            assert isinstance(page, tifffile.TiffPage)
            seen: dict[bytes, int] = {}
            segments = whole.filehandle.read_segments(page.dataoffsets, page.databytecounts)
            first = [seen.setdefault(stream or b"", index) for stream, index in segments]
            distinct = {index: stream for stream, index in seen.items()}
            streams = (distinct.get(index, b"") for index in range(len(first)))
            size = page.imagewidth, page.imagelength
            write_level(slide, streams, size, page.tilewidth, page.description)
            firsts.append(first)
    with tifffile.TiffFile(path, mode="r+b") as shared:
        for page, first in zip(shared.pages, firsts, strict=True):
            assert isinstance(page, tifffile.TiffPage)
            for tag in page.tags["TileOffsets"], page.tags["TileByteCounts"]:
                tag.overwrite([tag.value[index] for index in first])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", type=Path, help="a directory of 40x PNG images")
    parser.add_argument("slide", type=Path)
    parser.add_argument("--size", type=int, nargs=2, default=(PERIOD, PERIOD))
    parser.add_argument("--thumbnail", type=Path)
    parser.add_argument("--share-tiles", action="store_true", help="for a file of a few MB")
    arguments = parser.parse_args()
    with tempfile.NamedTemporaryFile() as whole:
        path = Path(whole.name) if arguments.share_tiles else arguments.slide
        write_slide(path, arguments.size, arguments.images, arguments.thumbnail)
        if arguments.share_tiles:
            share_equal_tiles(path, arguments.slide)


if __name__ == "__main__":
    main()
