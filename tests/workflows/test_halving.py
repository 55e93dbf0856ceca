"""Scans at 40x are halved as they are read."""

from pathlib import Path

import numpy as np
import pytest
import tifffile
from reading import report_of, table_of
from scipy.spatial import KDTree

ODD_SIZE = (1401, 1703)


def save(path, rgb, **options):
    note = "Aperio Image Library\n|AppMag = 40|MPP = 0.2485"
    tifffile.imwrite(path, rgb, description=note, metadata=None, tile=(240, 240), **options)


def centres_of(folder):
    table = table_of(folder)
    return np.column_stack([table["x"], table["y"]])


@pytest.fixture
def fine(slide):
    rgb = tifffile.imread(slide).repeat(2, axis=0).repeat(2, axis=1)
    return rgb[: ODD_SIZE[0], : ODD_SIZE[1]]


def test_the_table_is_that_of_the_means_of_four(tilewave, fine):
    fine = np.roll(fine, (1, 1), (0, 1))
    save("fine.svs", fine, compression="zlib")
    quarters = [fine[y:-1:2, x:-1:2].astype(int) for y in (0, 1) for x in (0, 1)]
    tifffile.imwrite("half.tif", ((sum(quarters) + 2) // 4).astype(np.uint8))
    tilewave("nuclei", "fine.svs", "-o", "out", "--write", "table")
    tilewave("nuclei", "half.tif", "--mpp", 0.497, "-o", "out", "--write", "table")
    ours, theirs = centres_of("out/fine"), centres_of("out/half")
    assert len(ours) > 100
    # The glass is estimated from other pixels, so a few outlines differ.
    away, _ = KDTree(2 * theirs + 0.5).query(ours)
    assert np.mean(away < 0.05) > 0.9


@pytest.mark.parametrize("colours", ["rgb", "ycbcr"])
def test_jpeg_tiles_give_the_same_on_any_tiling(tilewave, fine, colours):
    save("jpeg.svs", fine, compression="jpeg", compressionargs={"outcolorspace": colours})
    save("plain.svs", tifffile.imread("jpeg.svs"), compression="zlib")
    tilewave("nuclei", "jpeg.svs", "plain.svs", "-o", "out", "--write", "table")
    tilewave("nuclei", "jpeg.svs", "-o", "tiled", "--write", "table", "--tile", 173, ranks=2)
    assert Path("tiled/jpeg/nuclei.csv").read_bytes() == Path("out/jpeg/nuclei.csv").read_bytes()
    away, _ = KDTree(centres_of("out/plain")).query(centres_of("out/jpeg"))
    assert np.mean(away < 1) > 0.97


def test_a_bad_tile_is_reported_where_it_is_in_the_file(tilewave, fine):
    save("bad.svs", fine, compression="jpeg")
    with tifffile.TiffFile("bad.svs") as tiff:
        offset = tiff.pages[0].dataoffsets[15]
    with Path("bad.svs").open("r+b") as file:
        file.seek(offset)
        file.write(bytes(64))
    tilewave("nuclei", "bad.svs", "-o", "out", "--skip-bad-tiles")
    listed = report_of("out/bad")["bad_tiles"]
    assert [[tile[key] for key in ["x", "y", "width", "height"]] for tile in listed] == [
        [1680, 240, 23, 240]
    ]
