"""Operations that reach any distance, in images and volumes, against SciPy and scikit-image."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage
from skimage import morphology, segmentation


@pytest.fixture(params=[4, 8, 6, 26])
def connectivity(request):
    return request.param


@pytest.fixture
def shape(connectivity):
    return (41, 53) if connectivity in (4, 8) else (11, 17, 19)


@pytest.fixture
def near(connectivity, shape):
    return ndimage.generate_binary_structure(len(shape), 1 if connectivity < 8 else 3)


@pytest.fixture
def hills(shape):
    field = ndimage.gaussian_filter(np.random.default_rng(2).random(shape), 1)
    return np.interp(field, (field.min(), field.max()), (20, 60)).astype(np.uint8)


@pytest.fixture
def run(apply, connectivity):
    return lambda *arguments, **options: apply(*arguments, connectivity=connectivity, **options)


def test_reconstruction(run, noise, dtype, shape, near):
    mask, marker = noise(dtype, shape), noise(dtype, shape)
    lower, upper = np.minimum(marker, mask).astype(float), np.maximum(marker, mask).astype(float)
    assert_array_equal(
        run("reconstruct", marker, mask),
        morphology.reconstruction(lower, mask.astype(float), "dilation", near),
    )
    assert_array_equal(
        run("reconstruct-by-erosion", marker, mask),
        morphology.reconstruction(upper, mask.astype(float), "erosion", near),
    )


def test_nan_stays_and_is_a_wall(run, noise, shape, near):
    mask, marker = noise("float32", shape, odd=True), noise("float32", shape, odd=True)
    walled, seeds = (np.where(np.isnan(image), -np.inf, image) for image in (mask, marker))
    expected = morphology.reconstruction(np.minimum(seeds, walled), walled, footprint=near)
    assert_array_equal(run("reconstruct", marker, mask), np.where(np.isnan(mask), np.nan, expected))


def test_holes_and_basins(run, hills, near):
    assert_array_equal(
        run("fill-holes", hills > 32) > 0, ndimage.binary_fill_holes(hills > 32, near)
    )
    seed = hills.copy()
    seed[(slice(1, -1),) * hills.ndim] = 255
    assert_array_equal(
        run("fill-basins", hills), morphology.reconstruction(seed, hills, "erosion", near)
    )


def test_h_extrema(run, hills, near):
    assert_array_equal(
        run("h-maxima", hills, height=5),
        morphology.reconstruction(hills - 5, hills, "dilation", near),
    )
    assert_array_equal(
        run("h-minima", hills, depth=5),
        morphology.reconstruction(hills + 5, hills, "erosion", near),
    )


@pytest.mark.parametrize("dtype", ["uint8", "float32"])
def test_regional_extrema(run, hills, noise, near, dtype):
    for image in [hills.astype(dtype), noise(dtype, hills.shape)]:
        assert_array_equal(run("regional-maxima", image) > 0, morphology.local_maxima(image, near))
    assert_array_equal(run("regional-minima", image) > 0, morphology.local_minima(image, near))


def test_a_constant_image_has_no_extrema(apply):
    assert not apply("regional-maxima", np.full((9, 9), 7, np.int16)).any()


def test_hysteresis(run, hills, near):
    assert_array_equal(
        run("hysteresis", hills, low=43, high=53) > 0,
        ndimage.binary_propagation(hills > 53, near, hills > 43),
    )


def test_seeded_watershed(run, hills, near):
    random = np.random.default_rng(3)
    # Where levels tie, scikit-image goes by the order of its queue.
    ranks = np.argsort(np.argsort(hills + random.random(hills.shape), None)).reshape(hills.shape)
    relief = (ranks - 500).astype("float32") / 8
    markers = random.integers(1, 9, hills.shape, np.uint8) * (random.random(hills.shape) < 0.01)
    assert_array_equal(
        run("seeded-watershed", relief, markers), segmentation.watershed(relief, markers, near)
    )
    found = run("seeded-watershed-within", ranks.astype("uint16"), markers, hills < 44, ranks=2)
    assert_array_equal(found, segmentation.watershed(ranks, markers, near, mask=hills < 44))


def test_a_watershed_parts_a_plateau_half_way(apply):
    markers = np.zeros((5, 40), np.uint8)
    markers[:, 0], markers[:, -1] = 1, 2
    assert_array_equal(apply("seeded-watershed", 0 * markers, markers), [[1] * 20 + [2] * 20] * 5)


@pytest.mark.parametrize("density", [0, 0.1, 0.35, 1])
def test_labels(run, shape, near, density):
    mask = np.random.default_rng(4).random(shape) < density
    assert_array_equal(run("label", mask, tile=5), ndimage.label(mask, near)[0], strict=True)


@pytest.mark.parametrize(
    ("shape", "spacing"),
    [((21, 33, 19), [1, 1, 1]), ((21, 33, 19), [2.5, 0.7, 1]), ((90, 70), [1, 0.4])],
)
@pytest.mark.parametrize("density", [0.7, 0.9995])
def test_distance(apply, shape, spacing, density):
    mask = np.random.default_rng(5).random(shape) < density
    expected = ndimage.distance_transform_edt(mask, spacing).astype("float32")
    assert_allclose(
        apply("distance", mask, spacing=spacing[::-1]),
        expected,
        0 if spacing == [1, 1, 1] else 3e-7,
    )


def test_a_full_volume_is_infinitely_deep(apply):
    assert np.isposinf(apply("distance", np.ones((5, 6, 7), bool))).all()


def test_a_ghost_zone_leaves_exact_what_it_could_not_guess(apply, hills):
    markers = np.zeros_like(hills)
    markers.flat[[0, -1]] = 1, 2
    cases = [("fill-basins", hills), ("seeded-watershed", hills, markers), ("label", hills > 38)]
    if hills.ndim == 3:
        cases += [("fill-holes", hills > 38), ("reconstruct", 99 * markers, hills)]
    for case in cases:
        assert_array_equal(apply(*case, ghost=1), apply(*case), case[0])
