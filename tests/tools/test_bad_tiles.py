import json
from pathlib import Path

import numpy as np
import pytest
import scanners
import tifffile
from faults import ON_1_AND_3_RANKS, damage_a_tile

RGB = np.random.default_rng(2).integers(0, 200, (70, 90, 3), np.uint8)


@pytest.fixture
def copy_around(tilewave):
    def copy(name, tile, ranks=1):
        options = ["--skip-bad-tiles", "--tile", tile, "--report", "report.json"]
        result = tilewave("apply", "copy", name, "-o", "copy.tif", *options, ranks=ranks)
        assert result.stderr.startswith(f"tilewave: warning: {name}: ")
        assert len(result.stderr.splitlines()) == 1
        listed = json.loads(Path("report.json").read_text())["bad_tiles"]
        assert all(entry["file"] == name and entry["level"] == 0 for entry in listed)
        boxes = [[entry[key] for key in ["x", "y", "z", "width", "height"]] for entry in listed]
        return tifffile.imread("copy.tif"), boxes

    return copy


@ON_1_AND_3_RANKS
@pytest.mark.parametrize("tile", [100, 1024])
def test_only_the_bad_tiles_become_glass(copy_around, slide, tile, ranks):
    damage_a_tile(slide, "bad.svs", 29)
    damage_a_tile("bad.svs", "bad.svs", 14)
    pixels, boxes = copy_around("bad.svs", tile, ranks)
    expected = tifffile.imread(slide)
    expected[512:768, 512:768] = expected[1024:, 1280:] = 255
    assert np.array_equal(pixels, expected)
    assert boxes == [[512, 512, 0, 256, 256], [1280, 1024, 0, 220, 76]]


@pytest.mark.parametrize(
    ("orientation", "turns", "box"),
    [(1, 0, [0, 8, 0, 90, 8]), (3, 2, [0, 54, 0, 90, 8]), (6, -1, [54, 0, 0, 8, 90])],
)
def test_a_bad_strip_turns_with_its_image(copy_around, orientation, turns, box):
    tag = (274, "H", 1, orientation)
    tifffile.imwrite("in.tif", RGB, compression="zlib", rowsperstrip=8, extratags=[tag])
    damage_a_tile("in.tif", "in.tif", 1)
    expected = RGB.copy()
    expected[8:16] = 255
    pixels, boxes = copy_around("in.tif", 37)
    assert np.array_equal(pixels, np.rot90(expected, turns))
    assert boxes == [box]


def test_a_bad_tile_of_a_volume_spoils_one_slice(copy_around, refused):
    volume = RGB.transpose(2, 0, 1).copy()
    tifffile.imwrite("in.tif", volume, photometric="minisblack", compression="zlib", tile=(32, 32))
    damage_a_tile("in.tif", "in.tif", 1, page=2)
    refused(["apply", "copy", "in.tif", "-o", "copy.tif"], 1, ["x 32, y 0, z 2"])
    volume[2, :32, 32:64] = 0
    pixels, boxes = copy_around("in.tif", 20)
    assert np.array_equal(pixels, volume)
    assert boxes == [[32, 0, 2, 32, 32]]


@ON_1_AND_3_RANKS
@pytest.mark.parametrize("reader", ["OpenSlide", "OpenJPEG"])
def test_other_readers_go_on_after_a_bad_tile(copy_around, refused, reader, ranks):
    expected = np.resize(RGB, (512, 600, 3))
    if reader == "OpenSlide":
        scanners.leica("in.svs", [expected], (512, 0))
    else:
        coding = {"compression": 33005, "compressionargs": {"codecformat": "J2K", "level": 0}}
        tifffile.imwrite("in.svs", expected, tile=(256, 256), **coding)
    damage_a_tile("in.svs", "in.svs", 4)
    words = ["the tile at x 256, y 256", "--skip-bad-tiles"]
    refused(["apply", "copy", "in.svs", "-o", "copy.tif"], 1, words, ranks=ranks)
    expected[256:, 256:512] = 255
    pixels, boxes = copy_around("in.svs", 200, ranks)
    assert np.array_equal(pixels, expected)
    assert boxes == [[256, 256, 0, 256, 256]]


@ON_1_AND_3_RANKS
def test_a_cohort_is_finished_around_a_bad_tile(tilewave, slide, ranks):
    damage_a_tile(slide, "bad.svs")
    command = ["nuclei", slide, "bad.svs", "-o", "out", "--resume"]
    tilewave(*command, status=1, ranks=ranks)
    result = tilewave(*command, "--skip-bad-tiles", ranks=ranks)
    assert result.stdout.count("skipped as finished") == 1
    assert "1 bad tile(s)" in result.stderr
    assert "1 bad tile(s)" in Path("out/bad/report.html").read_text()
    assert len(Path("out/summary.csv").read_text().splitlines()) == 3

    def in_the_tile(name):
        centres = np.loadtxt(f"out/{name}/nuclei.csv", delimiter=",", skiprows=1)[:, 1:3]
        return (np.abs(centres - 640) < 120).all(axis=1).sum()

    assert in_the_tile("bad") == 0 < in_the_tile("synthetic")
    assert "x 512, y 512" in tilewave(*command, status=1, ranks=ranks).stderr, "not finished"


def test_the_sample_for_the_stains_goes_around_bad_tiles(tilewave):
    tilewave("synth", "-o", "large.svs", "--size", "2560x2304")
    for tile in range(0, 90, 2):
        damage_a_tile("large.svs", "large.svs", tile)
    tilewave("nuclei", "large.svs", "-o", "out", "--skip-bad-tiles", "--no-tissue-mask")
    listed = json.loads(Path("out/large/report.json").read_text())["bad_tiles"]
    assert [entry["y"] // 256 * 10 + entry["x"] // 256 for entry in listed] == [*range(0, 90, 2)]
