import csv
import json
from pathlib import Path

import numpy as np
import pytest
import shapely
import tifffile
from PIL import Image
from skimage import measure

RANDOM = np.random.default_rng(2)


def levels_of(path):
    with tifffile.TiffFile(path) as tiff:
        assert tiff.is_ome
        assert len(tiff.pages) == 1, "reduced levels are SubIFDs"
        assert all(page.is_tiled and page.is_reduced for page in tiff.pages[0].pages)
        return [level.asarray() for level in tiff.series[0].levels]


def test_labels_are_reduced_by_picking(tilewave):
    labels = RANDOM.integers(0, 2**31, (1100, 2100), np.int32)
    labels[:1030, :1200] = 0
    tifffile.imwrite("in.tif", labels)
    tilewave("apply", "copy", "in.tif", "-o", "out.ome.tif", "--tile", 300, "--mpp", 0.25)
    levels = levels_of("out.ome.tif")
    assert len(levels) == 5
    for index, level in enumerate(levels):
        assert np.array_equal(level, labels[:: 2**index, :: 2**index])
    with tifffile.TiffFile("out.ome.tif") as tiff:
        pixels = tifffile.xml2dict(tiff.ome_metadata)["OME"]["Image"]["Pixels"]
    assert [pixels[key] for key in ("PhysicalSizeX", "PhysicalSizeY", "Type")] == [
        0.25,
        0.25,
        "int32",
    ]


def test_pictures_are_reduced_by_averaging(tilewave):
    rgb = RANDOM.integers(0, 256, (300, 1030, 3), np.uint8)
    Image.fromarray(rgb).save("in.png")
    tilewave("apply", "copy", "in.png", "-o", "out.ome.tif", ranks=3)
    full, half, *_ = levels_of("out.ome.tif")
    assert np.array_equal(full, rgb)
    assert np.array_equal(half, (rgb.reshape(150, 2, 515, 2, 3).sum(axis=(1, 3)) + 2) // 4)


@pytest.mark.parametrize("density", [0, 0.3, 0.55, 0.9, 1])
def test_outlines_are_valid_and_hold_exactly_their_pixels(tilewave, density):
    """Noise is full of holes and of pixels that meet only at a corner."""
    mask = RANDOM.random((40, 50)) < density
    Image.fromarray(mask).save("mask.png")
    tilewave("apply", "measure", "mask.png", "mask.png", "-o", "out.geojson", "--tile", 16)
    labels = measure.label(mask, connectivity=2)
    features = json.loads(Path("out.geojson").read_text())["features"]
    assert len(features) == labels.max()
    y, x = np.indices(mask.shape) + 0.5
    for number, feature in enumerate(features, 1):
        assert feature["properties"]["name"] == str(number)
        assert feature["properties"]["objectType"] == "detection"
        assert all(ring[0] == ring[-1] for ring in feature["geometry"]["coordinates"])
        polygon = shapely.geometry.shape(feature["geometry"])
        assert polygon.is_valid
        assert np.array_equal(shapely.contains_xy(polygon, x, y), labels == number)


def test_more_rows_than_16_bits_count_from_three_ranks_under_a_small_budget(tilewave):
    mask = np.zeros((700, 800), bool)
    mask[::2, ::2] = True
    Image.fromarray(mask).save("mask.png")
    options = ["--tile", 64, "--memory", "2M", "--report", "report.json"]
    tilewave("apply", "measure", "mask.png", "mask.png", "-o", "out.csv", *options, ranks=3)
    with open("out.csv") as table:
        rows = [(int(row["id"]), int(row["y"]), int(row["x"])) for row in csv.DictReader(table)]
    assert rows == [(number, y, x) for number, (y, x) in enumerate(np.argwhere(mask), 1)]
    assert json.loads(Path("report.json").read_text())["spilled_bytes"] > 0


@pytest.mark.parametrize("size", [(1100, 700), (90, 70)])
@pytest.mark.parametrize("brightest", [0, 255])
def test_an_svs_file_has_aperios_pages(tilewave, size, brightest):
    rgb = np.linspace(0, brightest, size[0])[:, None].repeat(3, 1)[None].repeat(size[1], 0)
    tifffile.imwrite("in.tif", rgb.astype("u1"))
    tilewave("apply", "copy", "in.tif", "-o", "out.svs", "--mpp", 0.25)
    with tifffile.TiffFile("out.svs") as tiff:
        assert tiff.pages[0].description.startswith("Aperio Image")
        baseline, thumbnail = tiff.series
        assert (baseline.name, thumbnail.name) == ("Baseline", "Thumbnail")
        widths = [level.shape[1] for level in baseline.levels]
        assert widths == ([1100, 550, 275, 138] if size[0] > 256 else [90])
        assert not thumbnail.keyframe.is_tiled
        assert thumbnail.shape[1] not in widths, "Bio-Formats tells its pages by their widths"
        for image in [*baseline.levels, thumbnail]:
            assert image.asarray().mean() == pytest.approx(brightest / 2, abs=3)
    facts = json.loads(tilewave("info", "out.svs", "--json").stdout)
    assert (facts["mpp"], facts["levels"], facts["depth"]) == (0.25, len(widths), 1)


def test_only_one_rank_writes_unless_the_file_system_is_known_to_bear_more(tilewave, slide):
    def writers(folder, env):
        Path(folder).mkdir()
        trace = ["strace", "-f", "-y", "-e", "trace=openat", "-o", "calls"]
        everything = ["--write", "table,geojson,labels", "--gzip", "--tile", 256]
        for arguments in [
            ["nuclei", slide, "-o", folder, *everything],
            ["apply", "copy", slide, "-o", f"{folder}/a.nii", "--tile", 256],
        ]:
            tilewave(*arguments, ranks=2, within=trace, env=env)
            calls = [line for line in Path("calls").read_text().splitlines() if folder in line]
            yield len(
                {line.split()[0] for line in calls if "O_WRONLY" in line and ".journal" not in line}
            )

    assert list(writers("alone", {})) == [1, 1]
    assert list(writers("together", {"TILEWAVE_SHARED_WRITES": "1"})) == [2, 2]
    for name in ["a.nii", "synthetic/nuclei.csv", "synthetic/labels.ome.tif"]:
        assert Path("alone", name).read_bytes() == Path("together", name).read_bytes()
