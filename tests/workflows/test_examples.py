import re

import numpy as np
import pytest
import tifffile
from scipy import ndimage
from skimage import graph


def numbers_in(result):
    return [int(number) for number in re.findall(r"\d+", result.stdout)]


def test_own_functors(example):
    rgb = np.random.default_rng(1).integers(100, 165, (60, 70, 3), np.uint8)
    tifffile.imwrite("in.tif", rgb)
    example("own_functors")("in.tif", "out.tif")
    blue = rgb[..., 2] - rgb[..., 0].astype(float)
    tolls = 1 + sum(
        abs(ndimage.correlate1d(blue, [-1, 0, 1], axis, mode="nearest")) for axis in (0, 1)
    )
    ways = graph.MCP(np.where(blue > 60, 0, tolls), fully_connected=False)
    assert np.array_equal(tifffile.imread("out.tif"), ways.find_costs(np.argwhere(blue > 60))[0])


@pytest.mark.parametrize("ranks", [1, 2])
def test_with_opencv(example, ranks):
    assert numbers_in(example("with_opencv")(37, ranks=ranks)) == [0] * ranks


def test_skip_empty(example):
    rgb = np.full((640, 640, 3), 230, np.uint8)
    rgb[90:100, 90:100] = 20
    tifffile.imwrite("in.tif", rgb)
    assert numbers_in(example("skip_empty")("in.tif", "out.tif")) == [9, 100]
    assert tifffile.imread("out.tif")[[95, 110, 500], 95].tolist() == [20, 230, 255]


def test_sweep(example, slide):
    *counts, decodes = numbers_in(example("sweep")(slide))
    assert len(set(counts[::2])) == 3
    assert decodes == len(tifffile.TiffFile(slide).pages[0].dataoffsets)
