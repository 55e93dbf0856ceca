"""Every file under formats/ and slides/ of the test data, against readers that are not ours."""

import os
from pathlib import Path

import imagecodecs
import numpy as np
import pydicom
import pytest
import tifffile
from PIL import Image, ImageOps
from tifffile import PHOTOMETRIC

DATA = Path(os.environ.get("TILEWAVE_TEST_DATA") or "no data")
SAMPLES = sorted(
    str(path.relative_to(DATA))
    for folder in ["formats", "slides"]
    for path in (DATA / folder).rglob("*.*")
)
UPRIGHT = {
    2: np.fliplr,
    3: lambda pixels: np.rot90(pixels, 2),
    4: np.flipud,
    5: lambda pixels: pixels.swapaxes(0, 1),
    6: lambda pixels: np.rot90(pixels, -1),
    7: lambda pixels: np.rot90(pixels, 2).swapaxes(0, 1),
    8: np.rot90,
}


def on_white(pixels, is_premultiplied=False):
    full = np.iinfo(pixels.dtype).max
    colours, opacity = pixels[..., :-1], pixels[..., -1:] / full
    shown = (colours if is_premultiplied else colours * opacity) + full * (1 - opacity)
    return np.round(np.minimum(shown, full)).astype(pixels.dtype)


def read_png(path):
    pixels = imagecodecs.png_decode(path.read_bytes())
    has_alpha = pixels.ndim == 3 and pixels.shape[2] in (2, 4)
    return (on_white(pixels), 1) if has_alpha else (pixels, 0)


def read_jpeg(path):
    with Image.open(path) as picture:
        upright = ImageOps.exif_transpose(picture)
        return np.array(upright.convert("RGB") if picture.mode == "CMYK" else upright), 1


def as_shown(pixels, page):
    if page.photometric == PHOTOMETRIC.PALETTE:
        colours = page.colormap >> (8 if page.colormap.max() > 255 else 0)
        return colours.T[pixels.astype(int)].astype(np.uint8)
    if page.bitspersample < 8:
        pixels = pixels.astype(np.uint8) * (255 // (2**page.bitspersample - 1))
    if page.photometric == PHOTOMETRIC.MINISWHITE:
        pixels = np.iinfo(pixels.dtype).max - pixels
    if any(page.extrasamples):
        pixels = on_white(pixels, page.extrasamples[0] == tifffile.EXTRASAMPLE.ASSOCALPHA)
    return pixels.astype(
        {"float64": "float32", "int8": "int16"}.get(pixels.dtype.name, pixels.dtype)
    )


def read_tiff(path):
    with tifffile.TiffFile(path) as tiff:
        series, page = tiff.series[0], tiff.pages[0]
        pixels = series.asarray()
        for axis in set(series.axes) & set("CS"):
            pixels = np.moveaxis(pixels, series.axes.index(axis), -1)
        upright = UPRIGHT.get(page.tags.valueof("Orientation"), np.asarray)
        is_rounded = any(page.extrasamples) or page.compression > 33000
        return upright(as_shown(pixels, page)), int(is_rounded)


def read_dicom(path):
    """The first level's file holds the slide's tiles as JPEG streams, in raster order."""
    slide = pydicom.dcmread(min(path.parent.iterdir()))
    width, height = slide.TotalPixelMatrixColumns, slide.TotalPixelMatrixRows
    tiles = slide.pixel_array.reshape(-1, -(-width // slide.Columns), slide.Rows, slide.Columns, 3)
    return np.vstack([np.hstack(row) for row in tiles])[:height, :width], 1


READERS = {".png": read_png, ".jpg": read_jpeg, ".dcm": read_dicom}


REFUSED = {"ycbcr-cat.tif": "YCbCr outside JPEG is not supported"}


def test_there_are_samples(data):
    assert {Path(name).parts[0] for name in SAMPLES} == {"formats", "slides"}


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_gives_the_right_pixels_or_says_why_not(tilewave, name):
    path = DATA / name
    if reason := REFUSED.get(path.name):
        assert reason in tilewave("apply", "copy", path, "-o", "copy.tif", status=1).stderr
        return
    tilewave("apply", "copy", path, "-o", "copy.tif")
    result = np.squeeze(tifffile.imread("copy.tif"))
    expected, tolerance = READERS.get(path.suffix, read_tiff)(path)
    expected = np.squeeze(expected)
    assert (result.shape, result.dtype) == (expected.shape, expected.dtype)
    assert (np.maximum(result, expected) - np.minimum(result, expected)).max() <= tolerance


def test_a_fluorescence_slide_gets_no_table(tilewave, data):
    (path,) = (data / name for name in SAMPLES if "DAPI" in name)
    for options in [[], ["--no-tissue-mask", "--method", "morphological", "--write", "table"]]:
        assert "fluorescence" in tilewave("nuclei", path, "-o", "out", *options, status=1).stderr
    assert not Path("out", path.stem).exists()
