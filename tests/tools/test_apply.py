"""`tilewave apply` against SciPy and scikit-image."""

import json
from pathlib import Path

import numpy as np
import pytest
import tifffile
from scipy import ndimage
from skimage import measure, morphology

RANDOM = np.random.default_rng(3)
FIELD = ndimage.gaussian_filter(RANDOM.random((180, 240)), 2.5)
GREY = np.interp(FIELD, (FIELD.min(), FIELD.max()), (0, 255)).astype(np.uint8)
MASK = GREY > 120
MARKER = np.where(RANDOM.random(GREY.shape) < 0.001, GREY, 0)
OCTAGON = abs(np.mgrid[-9:10, -9:10]).sum(axis=0) <= 14
SQUARE = np.ones((3, 3))
CROSS = morphology.diamond(1)

CASES = {
    "erode grey --radius 9": lambda: ndimage.grey_erosion(
        GREY, footprint=OCTAGON, mode="constant", cval=255
    ),
    "close grey --shape square": lambda: morphology.closing(GREY, SQUARE),
    "reconstruct marker grey": lambda: morphology.reconstruction(MARKER, GREY),
    "reconstruct marker grey --connectivity 4": lambda: morphology.reconstruction(
        MARKER, GREY, footprint=CROSS
    ),
    "h-maxima grey --height 20": lambda: morphology.reconstruction(np.maximum(GREY, 20) - 20, GREY),
    "fill-holes mask": lambda: 255 * ndimage.binary_fill_holes(MASK),
    "fill-holes mask --connectivity 8": lambda: 255 * ndimage.binary_fill_holes(MASK, SQUARE),
    "select-seeded mask marker": lambda: (
        255 * ndimage.binary_propagation((MARKER > 0) & MASK, SQUARE, MASK)
    ),
    "label mask": lambda: measure.label(MASK, connectivity=2),
    "label mask --connectivity 4": lambda: measure.label(MASK, connectivity=1),
    "distance mask": lambda: ndimage.distance_transform_edt(MASK).astype(np.float32),
    "add-number grey --value -100": lambda: np.maximum(GREY, 100) - 100,
    "threshold grey --value 99 --relation le": lambda: 255 * (GREY <= 99),
    "resize-area grey --width 80 --height 60": lambda: np.round(
        measure.block_reduce(GREY, 3, np.mean)
    ),
}


@pytest.fixture(autouse=True)
def inputs(work_in_an_empty_directory):
    for name, pixels in {"grey": GREY, "mask": MASK, "marker": MARKER}.items():
        tifffile.imwrite(name, pixels.astype(np.uint8))


@pytest.mark.parametrize("arguments", CASES)
def test_operation(tilewave, arguments):
    tilewave("apply", *arguments.split(), "-o", "out.tif", "--tile", 50)
    assert np.array_equal(tifffile.imread("out.tif"), CASES[arguments]())


def test_numbers_go_to_a_text_file(tilewave):
    tilewave("apply", "histogram", "grey", "-o", "out.txt", ranks=2)
    assert np.array_equal(np.loadtxt("out.txt"), np.bincount(GREY.ravel()))


def test_a_listed_operation_has_help(tilewave):
    lines = {line.split()[0]: line for line in tilewave("apply", "--list").stdout.splitlines()}
    for name in ["copy", "convolve", "reconstruct", "seeded-watershed-within"]:
        assert lines[name][-20:] in tilewave("apply", name, "--help").stdout


def test_the_reference_page_is_that_of_the_declarations(tilewave):
    page = (Path(__file__).parents[2] / "docs/reference.md").read_text()
    assert page == tilewave("apply", "--reference").stdout


def test_info_follows_starpu_variables(tilewave):
    env = {"STARPU_NCPU": "3", "STARPU_SCHED": "eager"}
    facts = json.loads(tilewave("info", "--json", env=env, ranks=2).stdout)
    assert (len(facts["workers"]), facts["scheduler"], facts["ranks"]) == (3, "eager", 2)


def test_a_synthetic_slide_depends_on_its_seed_alone(tilewave):
    for name, options in {"a": [], "b": ["--tile", 77], "c": ["--seed", 2]}.items():
        tilewave("synth", "-o", f"{name}.svs", "--size", "600x400", *options)
    a, b, c = (Path(f"{name}.svs").read_bytes() for name in "abc")
    assert a == b != c
    assert tifffile.imread("a.svs").shape == (400, 600, 3)


@pytest.mark.parametrize("density", [0.35, 0.6, 0.95])
def test_wide_and_ragged_objects_are_measured_as_regionprops_does(tilewave, density):
    mask = np.random.default_rng(3).random((60, 700)) < density
    tifffile.imwrite("mask.tif", mask.astype(np.uint8))
    tilewave("apply", "measure", "mask.tif", "mask.tif", "-o", "table.csv", "--tile", 300)
    table = np.atleast_1d(np.genfromtxt("table.csv", delimiter=",", names=True))
    regions = measure.regionprops(measure.label(mask))
    assert table["perimeter_px"] == pytest.approx([r.perimeter for r in regions], abs=1e-4)
    assert table["major_axis_px"] == pytest.approx([r.axis_major_length for r in regions], abs=1e-4)
