"""Convolution, morphology and the median against SciPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage
from skimage import morphology, segmentation

BORDERS = ["constant", "nearest", "reflect", "mirror"]
LOPSIDED = np.array([[1, 0, 0, 1], [0, 1, 1, 0], [0, 0, 1, 1]])


def assert_within_float_rounding(actual, expected, more=0):
    largest = abs(expected[np.isfinite(expected)]).max()
    assert_allclose(actual, expected, rtol=0, atol=2e-6 * largest + more)


@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize(
    ("shape", "sides"), [((23, 75), (4, 19)), ((9, 11, 13), (3, 2, 5)), ((2, 3), (7, 5))]
)
def test_convolution_by_any_kernel(apply, noise, border, shape, sides):
    image, kernel = noise("int16", shape), noise("float32", sides)
    expected = ndimage.convolve(image.astype(float), kernel, mode=border, cval=900)
    for tile in [4, 70]:
        assert_within_float_rounding(
            apply("convolve", image, kernel=kernel, border=border, fill=900, tile=tile), expected
        )


def test_nan_reaches_as_far_as_the_kernel(apply, noise):
    image = noise("float32")
    image[5, 6] = np.nan
    assert_within_float_rounding(
        apply("convolve", image, kernel=LOPSIDED), ndimage.convolve(image, LOPSIDED, mode="nearest")
    )


@pytest.mark.parametrize("border", BORDERS)
def test_separable_convolution(apply, noise, border):
    image, x, y, z = noise("uint16", (9, 11, 13)), [1, 2, -1, 5], [3, 1, 1], [0.5, 2]
    expected = ndimage.convolve(
        image.astype(float), np.einsum("i,j,k", z, y, x), mode=border, cval=4e4
    )
    found = apply(
        "convolve-separable", image, along_x=x, along_y=y, along_z=z, border=border, fill=4e4
    )
    assert_within_float_rounding(found, expected)


@pytest.mark.parametrize(
    ("shape", "sigma", "border"),
    [((23, 37), [3, 3], "mirror"), ((9, 11, 13), [2, 0.7, 1], "reflect")],
)
def test_gaussian(apply, noise, dtype, shape, sigma, border):
    image = noise(dtype, shape)
    radius = [int(np.ceil(3 * value)) for value in sigma]
    expected = ndimage.gaussian_filter(image.astype(float), sigma, mode=border, radius=radius)
    found = apply("gaussian", image, sigma=sigma[::-1], border=border)
    assert found.dtype == dtype
    assert_within_float_rounding(found, expected, more=0 if dtype == "float32" else 0.5)


@pytest.mark.parametrize("order", [(0, 1), (2, 0), (1, 3), (1, 0, 4)])
def test_gaussian_derivatives(apply, noise, order):
    image = noise("uint8", (9, 21, 23)[-len(order) :])
    orders = dict(zip(["order_x", "order_y", "order_z"], order[::-1], strict=False))
    expected = ndimage.gaussian_filter(image.astype(float), 1.3, order, mode="nearest")
    assert_allclose(apply("gaussian-derivative", image, sigma=1.3, **orders), expected, atol=1e-4)


def test_morphology_by_any_element(apply, noise, dtype):
    image = noise(dtype, (11, 150))
    cases = {
        "erode": ndimage.grey_erosion,
        "dilate": ndimage.grey_dilation,
        "open": ndimage.grey_opening,
        "close": ndimage.grey_closing,
    }
    for (name, function), border in zip(cases.items(), BORDERS, strict=True):
        expected = function(image, footprint=LOPSIDED, mode=border, cval=9)
        assert_array_equal(
            apply(name, image, element=LOPSIDED, border=border, fill=9, tile=140), expected
        )


@pytest.mark.parametrize("border", ["constant", "mirror"])
@pytest.mark.parametrize(
    ("shape", "element"),
    [
        ("disc", morphology.disk(5)[None]),
        ("diamond", morphology.diamond(5)[None]),
        ("cube", np.ones((5, 5, 5))),
        ("ball", morphology.ball(2)),
    ],
)
def test_named_elements_in_a_volume(apply, noise, shape, element, border):
    image = noise("uint16", (7, 13, 15))
    options = {
        "shape": shape,
        "radius": element.shape[1] // 2,
        "border": border,
        "fill": 3000,
        "tile": 4,
    }
    expected = ndimage.grey_erosion(image, footprint=element, mode=border, cval=3000)
    assert_array_equal(apply("erode", image, **options), expected)


def test_hats(apply, noise):
    image, disc = noise("uint8"), morphology.disk(3)
    options = {"shape": "disc", "radius": 3, "border": "reflect"}
    assert_array_equal(
        apply("top-hat", image, **options), ndimage.white_tophat(image, footprint=disc)
    )
    assert_array_equal(
        apply("bottom-hat", image, **options), ndimage.black_tophat(image, footprint=disc)
    )


@pytest.mark.parametrize("shape", ["diamond", "disc"])
def test_nan_and_the_border_never_win(apply, noise, shape):
    image = noise("float32", odd=True)
    expected = ndimage.generic_filter(
        image, np.nanmax, footprint=morphology.disk(2), mode="constant", cval=np.nan
    )
    assert_array_equal(apply("dilate", image, shape=shape, radius=2), expected)


def test_median(apply, noise, dtype):
    image = noise(dtype, (19, 150))
    for radius, tile in [(1, 140), (8, 140), (5, 4)]:
        expected = ndimage.median_filter(image, 2 * radius + 1, mode="nearest")
        assert_array_equal(apply("median", image, radius=radius, tile=tile), expected)


def test_median_in_a_volume_takes_nan_as_highest(apply, noise):
    image = noise("float32", (7, 9, 11), odd=True)
    element = np.stack([LOPSIDED, 1 - LOPSIDED])
    expected = ndimage.generic_filter(image, lambda values: np.sort(values)[6], footprint=element)
    assert_array_equal(apply("median", image, element=element, border="reflect"), expected)


@pytest.mark.parametrize("sigma", [2, [2, 1]])
def test_a_constant_border_is_of_the_images_type(apply, noise, sigma):
    image = noise("uint8")
    assert_array_equal(
        *(
            apply("gaussian", image, sigma=sigma, border="constant", fill=fill)
            for fill in [255, 900]
        )
    )


@pytest.mark.parametrize("shape", [(23, 75), (9, 11, 13)])
@pytest.mark.parametrize(("thick", "mode"), [("no", "inner"), ("yes", "thick")])
def test_boundaries_between_labels(apply, noise, shape, thick, mode):
    labels = ndimage.median_filter(noise("uint16", shape) % 3, 3).astype(np.int32) * 70000
    expected = segmentation.find_boundaries(labels, mode=mode)
    assert_array_equal(apply("boundaries", labels, thick=thick) != 0, expected)
