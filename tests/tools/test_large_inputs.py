"""Inputs whose work or memory could grow faster than their pixels."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
import tifffile
from scipy import ndimage


def save_disc(path, side):
    y, x = np.ogrid[:side, :side]
    disc = np.hypot(x - side / 2, y - side / 2) < side / 2 - 3
    tifffile.imwrite(path, disc.astype(np.uint8), tile=(256, 256))
    return disc


def test_the_distance_in_an_object_over_many_tiles(tilewave):
    disc = save_disc("disc.tif", 1500)
    tilewave("apply", "distance", "disc.tif", "-o", "out.tif", "--tile", 100, ranks=2)
    expected = ndimage.distance_transform_edt(disc).astype(np.float32)
    assert np.array_equal(tifffile.imread("out.tif"), expected)


def test_a_watershed_beyond_the_budget_names_one_that_does(tilewave):
    disc = save_disc("disc.tif", 1500)
    command = ["apply", "watershed", "disc.tif", "-o", "out.tif", "--memory"]
    errors = tilewave(*command, "64M", status=1).stderr
    needed = re.search(rf"an object of {disc.sum()} pixels needs a budget of (\d+) MiB", errors)
    tilewave(*command, f"{int(needed[1]) - 1}M", status=1)
    tilewave(*command, f"{needed[1]}M")
    assert np.array_equal(tifffile.imread("out.tif"), disc)


def test_wide_strips_are_decoded_once(tilewave):
    pixels = np.zeros((1024, 98304, 3), np.uint8)
    tifffile.imwrite("wide.tif", pixels, compression="zstd", rowsperstrip=16)
    options = ["-o", "out.txt", "--memory", "256M", "--report", "report.json"]
    tilewave("apply", "histogram", "wide.tif", *options)
    assert json.loads(Path("report.json").read_text())["decodes"] == 64


@pytest.mark.parametrize(("memory", "tile"), [("4G", 128), ("128M", 32)])
def test_the_slices_of_a_stack_are_decoded_once(tilewave, memory, tile):
    volume = np.zeros((160, 700, 700), np.uint16)
    tifffile.imwrite("stack.tif", volume, compression="zstd", rowsperstrip=700)
    options = ["-o", "out.txt", "--memory", memory, "--report", "report.json"]
    tilewave("apply", "extremes", "stack.tif", *options)
    report = json.loads(Path("report.json").read_text())
    assert (report["decodes"], report["tile_size"]) == (160, tile)
