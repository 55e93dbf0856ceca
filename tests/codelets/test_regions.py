"""`tilewave regions` on pictures. `regions_test.cpp` has the plain sweep."""

import json
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image
from scipy import ndimage
from skimage import measure

OUTPUTS = ["-o", "out.png", "--labels", "labels.tif", "--table", "table.csv"]


def check_outputs(picture, min_size):
    labels = tifffile.imread("labels.tif")
    assert np.array_equal(measure.label(labels, connectivity=2), labels)
    ids = np.arange(1, labels.max() + 1)
    y, x = np.indices(labels.shape)
    x, y, *means = (ndimage.mean(each, labels, ids) for each in [x, y, *picture.transpose(2, 0, 1)])
    areas = np.bincount(labels.ravel())[1:]
    assert areas.min() >= min_size
    assert Path("table.csv").read_text().startswith("id,x,y,area,mean_intensity_0,")
    table = np.loadtxt("table.csv", delimiter=",", skiprows=1, ndmin=2)
    assert np.allclose(table.T, [ids, x, y, areas, *means], rtol=0, atol=1e-6)
    painted = np.floor(np.transpose(means) + 0.5)[labels - 1]
    assert np.array_equal(np.array(Image.open("out.png")), painted)
    return labels


@pytest.mark.parametrize(("name", "min_size"), [("coffee.png", 20), ("ihc.png", 300)])
def test_a_photograph_on_any_ranks_and_tiles(tilewave, data, name, min_size):
    source = data / "other" / name
    results = []
    for ranks, tile in [(1, 1024), (1, 16), (2, 100), (3, 32), (4, 256)]:
        tilewave("regions", source, *OUTPUTS, "--min-size", min_size, "--tile", tile, ranks=ranks)
        results.append(check_outputs(np.array(Image.open(source)), min_size))
    assert results[0].max() > 20
    assert all(np.array_equal(labels, results[0]) for labels in results)


def test_noisy_shapes_come_out_whole(tilewave):
    y, x = np.indices((150, 210))
    truth = ((x - 60) ** 2 + (y - 70) ** 2 < 45**2) + 2 * ((x > 125) & (abs(y - 75) < 50))
    colours = np.array([[200, 200, 200], [200, 40, 40], [30, 60, 190]])
    picture = (colours[truth] + np.random.default_rng(2).integers(-12, 13, (150, 210, 3))).astype(
        np.uint8
    )
    Image.fromarray(picture).save("in.png")
    tilewave("regions", "in.png", *OUTPUTS, "--min-size", 1000, "--tile", 32, ranks=2)
    labels = check_outputs(picture, 1000)
    assert labels.max() == 3
    assert (labels - 1 != truth).mean() < 0.02


@pytest.mark.parametrize(
    ("pixels", "flags", "cause"),
    [
        (np.zeros((9, 9), np.uint16), [], "regions: image must be uint8, not uint16"),
        (np.zeros((5, 9, 9), np.uint8), [], "regions: takes flat images, not volumes"),
        (np.zeros((9, 9), np.uint8), ["--table", "t.geojson"], "regions have no outlines"),
        (np.zeros((9, 9), np.uint8), ["--labels", "out.tif"], "would replace another output"),
        (np.zeros((9, 9), np.uint8), ["--min-size", 1.5], "min-size must be a whole number"),
    ],
)
def test_what_it_cannot_do_is_named(tilewave, pixels, flags, cause):
    tifffile.imwrite("in.tif", pixels, photometric="minisblack")
    assert cause in tilewave("regions", "in.tif", "-o", "out.tif", *flags, status=2).stderr
    assert not Path("out.tif").exists()


@pytest.mark.parametrize("ranks", [1, 2])
def test_spilling_changes_nothing(tilewave, slide, ranks):
    flags = ["--threshold", 4, "--tile", 128]
    tilewave("regions", slide, "-o", "ample.tif", *flags)
    budget = ["--memory", "8M", "--report", "report.json"]
    tilewave("regions", slide, "-o", "tight.tif", *flags, *budget, ranks=ranks)
    assert np.array_equal(tifffile.imread("ample.tif"), tifffile.imread("tight.tif"))
    assert json.loads(Path("report.json").read_text())["spilled_bytes"] > 0
