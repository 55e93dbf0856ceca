"""Objects from label images, among each other, and in volumes."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import shapely
import tifffile
from scipy import ndimage, spatial
from skimage import measure, segmentation

ANY_DIVISION = [(7, 1), (16, 3), (500, 1)]


def blobs(shape=(60, 83), seed=0, count=40):
    """Labels that touch, in no order, and of which one has two pieces."""
    random = np.random.default_rng(seed)
    labels = np.zeros(shape, np.int32)
    grid = np.indices(shape)
    for value in [*random.permutation(count) + 1, 1]:
        centre = (random.random(len(shape)) * shape).reshape(-1, *[1] * len(shape))
        labels[((grid - centre) ** 2).sum(axis=0) < random.uniform(2, 30)] = value
    return labels


def in_raster_order(labels):
    """The values but 0, by their first pixels."""
    return pd.unique(labels[labels != 0])


def ids_of(labels):
    ids = np.zeros(labels.shape, np.int32)
    for place, value in enumerate(in_raster_order(labels)):
        ids[labels == value] = place + 1
    return ids


@pytest.fixture
def on_any_division(tilewave):
    def run(operation, *arguments, output="out.csv"):
        contents = set()
        for tile, ranks in ANY_DIVISION:
            tilewave("apply", operation, *arguments, "-o", output, "--tile", tile, ranks=ranks)
            contents.add(Path(output).read_bytes())
        assert len(contents) == 1
        read = {"csv": pd.read_csv, "tif": tifffile.imread, "txt": np.loadtxt}[output[-3:]]
        return read(output)

    return run


@pytest.mark.parametrize(
    ("kind", "factor"),
    [("u1", 1), ("u2", 1500), ("i2", -7), ("u4", 10**7), ("i8", 3), ("u8", 1), ("f4", 9)],
)
def test_labels_of_any_type_keep_their_values(tilewave, kind, factor):
    labels = blobs()
    image = np.random.default_rng(1).integers(0, 255, labels.shape, np.uint8)
    tifffile.imwrite("labels.tif", (labels * factor).astype(kind))
    tifffile.imwrite("image.tif", image)
    tilewave("apply", "measure", "labels.tif", "image.tif", "-o", "out.csv", "--tile", 9)
    table = pd.read_csv("out.csv")
    assert list(table.label) == list(in_raster_order(labels) * factor)
    regions = measure.regionprops(ids_of(labels), image)
    for column, expected in {
        "area": [region.area for region in regions],
        "x": [region.centroid[1] for region in regions],
        "perimeter_px": [region.perimeter for region in regions],
        "major_axis_px": [region.axis_major_length for region in regions],
        "mean_intensity": [region.intensity_mean for region in regions],
    }.items():
        assert list(table[column]) == pytest.approx(expected, abs=1e-5), column


def test_a_label_in_pieces_is_one_valid_outline(tilewave):
    labels = blobs()
    tifffile.imwrite("labels.tif", labels)
    tilewave("apply", "measure", "labels.tif", "labels.tif", "-o", "out.geojson", "--tile", 11)
    features = json.loads(Path("out.geojson").read_text())["features"]
    shapes = [shapely.geometry.shape(feature["geometry"]) for feature in features]
    assert any(shape.geom_type == "MultiPolygon" for shape in shapes)
    y, x = np.indices(labels.shape) + 0.5
    for shape, value in zip(shapes, in_raster_order(labels), strict=True):
        assert shape.is_valid
        assert np.array_equal(shapely.contains_xy(shape, x, y), labels == value)


def test_the_label_files_of_other_tools(tilewave, data):
    cases = data / "cases"
    tilewave("apply", "count", cases / "labels-16-bit.tif", "-o", "count.txt")
    assert np.loadtxt("count.txt") == 12
    for bits in (8, 16):
        inputs = [cases / f"touching-labels-{name}.png" for name in (f"{bits}-bit", "image")]
        tilewave("apply", "measure", *inputs, "-o", "out.csv")
        assert len(pd.read_csv("out.csv")) == 3


def test_a_mask_is_told_from_labels(tilewave):
    mask = blobs() > 0
    for value in (1, 255):
        tifffile.imwrite("mask.tif", mask * np.uint8(value))
        tilewave("apply", "count", "mask.tif", "-o", "count.txt")
        assert np.loadtxt("count.txt") == measure.label(mask).max()
    tifffile.imwrite("soft.tif", ndimage.gaussian_filter(mask * np.uint8(255), 0.6))
    assert (
        "soft edges" in tilewave("apply", "count", "soft.tif", "-o", "count.txt", status=1).stderr
    )


@pytest.mark.parametrize("shape", [(150, 200), (30, 40, 50)])
def test_neighbours_are_those_of_scipy(on_any_division, shape):
    labels = blobs(shape)
    tifffile.imwrite("labels.tif", labels, photometric="minisblack")
    table = on_any_division("neighbours", "labels.tif", "--radius-px", 21)
    centres = np.array([region.centroid for region in measure.regionprops(ids_of(labels))])
    tree = spatial.KDTree(centres)
    assert list(table.neighbours_21px) == list(
        tree.query_ball_point(centres, 21, return_length=1) - 1
    )
    assert list(table.nearest_px) == pytest.approx(tree.query(centres, 2)[0][:, 1], abs=1e-5)


@pytest.mark.parametrize("shape", [(60, 83), (20, 30, 35)])
def test_expansion_is_that_of_scikit_image(on_any_division, shape):
    ids = ids_of(blobs(shape, count=20))
    tifffile.imwrite("labels.tif", ids, photometric="minisblack")
    grown = on_any_division("expand", "labels.tif", "--distance-px", 5, output="out.tif")
    assert np.array_equal(grown > 0, segmentation.expand_labels(ids, 5) > 0)
    # Where two are as near, scikit-image has no rule, and ours is the lower id.
    distances = [ndimage.distance_transform_edt(ids != value) for value in range(1, ids.max() + 1)]
    assert np.array_equal(grown, (np.argmin(distances, axis=0) + 1) * (grown > 0))


def test_scores_are_those_of_the_whole_table_of_overlaps(on_any_division):
    truth = segmentation.relabel_sequential(blobs())[0]
    found = np.roll(truth, (1, 1), (0, 1)) * (truth % 9 != 3) + (blobs(seed=5, count=3) > 0) * 50
    found = segmentation.relabel_sequential(found)[0]
    tifffile.imwrite("truth.tif", truth)
    tifffile.imwrite("found.tif", found)
    pairs = pd.crosstab(truth.ravel(), found.ravel()).to_numpy()
    common, true_areas, found_areas = pairs[1:, 1:], pairs.sum(1)[1:], pairs.sum(0)[1:]
    unions = true_areas[:, None] + found_areas - common
    ratios, both = common / unions, sum(common.shape)
    hit = np.flatnonzero(common.any(axis=1))
    best = ratios.argmax(axis=1)[hit]
    left = np.delete(true_areas, hit).sum() + np.delete(found_areas, best).sum()
    expected = [
        2 * (ratios > 0.5).sum() / both,
        2 * ratios[ratios > 0.5].sum() / both,
        common[hit, best].sum() / (unions[hit, best].sum() + left),
        2 * common.sum() / (true_areas.sum() + found_areas.sum()),
        (ratios > 0.5).sum(),
        *common.shape[::-1],
    ]
    assert 0.2 < expected[0] < 0.9
    scores = on_any_division("match", "found.tif", "truth.tif", output="out.txt")
    assert list(scores) == pytest.approx(expected, abs=1e-5)


def save_volume(path, volume):
    spacing = {"axes": "ZYX", "PhysicalSizeX": 0.5, "PhysicalSizeY": 0.5, "PhysicalSizeZ": 2}
    tifffile.imwrite(path, volume, ome=True, photometric="minisblack", metadata=spacing)


@pytest.mark.parametrize("is_mask", [False, True])
def test_objects_of_a_volume_are_measured_with_its_spacing(on_any_division, is_mask):
    labels = blobs((20, 30, 35), count=15)
    image = np.random.default_rng(1).integers(0, 9000, labels.shape, np.uint16)
    save_volume("labels.tif", (labels > 0).astype("u1") if is_mask else labels)
    save_volume("image.tif", image)
    table = on_any_division("measure", "labels.tif", "image.tif")
    regions = measure.regionprops(ids_of(measure.label(labels > 0) if is_mask else labels), image)
    for column, expected in {
        "volume": [region.area for region in regions],
        "volume_um3": [region.area * 0.5 for region in regions],
        "x": [region.centroid[2] for region in regions],
        "z": [region.centroid[0] for region in regions],
        "box_y_um": [region.bbox[1] * 0.5 for region in regions],
        "box_depth_um": [(region.bbox[3] - region.bbox[0]) * 2 for region in regions],
        "mean_intensity": [region.intensity_mean for region in regions],
        "max_intensity": [region.intensity_max for region in regions],
    }.items():
        assert list(table[column]) == pytest.approx(expected, abs=1e-5), column


def test_balls_that_touch_are_split_as_by_scikit_image(on_any_division):
    z, y, x = np.indices((24, 26, 50))
    centres = [(11, 12, 12), (12, 13, 27), (11, 12, 40)]
    mask = np.any([(z - c) ** 2 + (y - b) ** 2 + (x - a) ** 2 < 75 for c, b, a in centres], axis=0)
    tifffile.imwrite("mask.tif", mask.astype("u1"), photometric="minisblack")
    parts = on_any_division("watershed", "mask.tif", output="out.tif")
    markers = np.zeros_like(parts)
    markers[*np.transpose(centres)] = parts[*np.transpose(centres)]
    assert sorted(markers[markers > 0]) == [1, 2, 3] == list(np.unique(parts[mask]))
    heights = -ndimage.distance_transform_edt(mask)
    expected = segmentation.watershed(heights, markers, connectivity=3, mask=mask)
    assert (parts == expected)[mask].mean() > 0.97
