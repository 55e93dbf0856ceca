"""Operations that move pixels, against NumPy, SciPy, scikit-image and Pillow."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy import ndimage
from skimage import transform

PADDING = {"constant": "constant", "nearest": "edge", "reflect": "symmetric", "mirror": "reflect"}


def assert_sampled_alike(found, expected, dtype):
    if dtype != "float32":
        expected = np.clip(expected, np.iinfo(dtype).min, np.iinfo(dtype).max)
    assert found.dtype == dtype
    assert_allclose(found, expected, rtol=0, atol=1e-3 if dtype == "float32" else 0.52)


@pytest.mark.parametrize("border", PADDING)
def test_pad_by_more_than_the_image(apply, noise, border):
    image = noise("float32", (3, 5, 9), odd=True)
    found = apply("pad", image, left=21, right=2, top=1, bottom=12, front=7, border=border)
    assert_array_equal(found, np.pad(image, [(7, 0), (1, 12), (21, 2)], PADDING[border]))


def test_flips_crops_and_quarter_turns_are_exact(apply, noise, dtype):
    image = noise(dtype, (6, 9, 14, 2), odd=True)
    for axis, name in enumerate("zyx"):
        assert_array_equal(apply("flip", image, axis=name, channels=True), np.flip(image, axis))
    found = apply("crop", image, x=3, y=1, z=2, width=9, height=8, depth=3, channels=True)
    assert_array_equal(found, image[2:5, 1:9, 3:12])
    assert_array_equal(
        apply("rotate", image, degrees=90, channels=True), np.rot90(image, 1, (1, 2))
    )


@pytest.mark.parametrize(("sampling", "order"), [("nearest", 0), ("linear", 1)])
def test_resize(apply, noise, dtype, sampling, order):
    image = noise(dtype, (5, 23, 37))
    expected = transform.resize(image.astype(float), (9, 7, 61), order, "edge", anti_aliasing=False)
    assert_sampled_alike(
        apply("resize", image, depth=9, height=7, width=61, sampling=sampling), expected, dtype
    )


def test_cubic_sampling(apply, noise, dtype):
    image = noise(dtype) if dtype != "int32" else noise("int16").astype(dtype)
    expected = np.array(Image.fromarray(image.astype("float32")).resize((80, 51), Image.BICUBIC))
    found = apply("resize", image, width=80, height=51, sampling="cubic", tile=30)
    # Pillow has another rule for the border.
    assert_sampled_alike(found[4:-4, 4:-4], expected[4:-4, 4:-4], dtype)


def test_cubic_sampling_of_a_turned_parabola_is_exact(apply):
    def parabola(y, x):
        return 0.1 * x * x - 0.3 * x * y + y

    y, x = np.mgrid[:20, :20]
    found = apply(
        "affine",
        parabola(*np.mgrid[:50, :50]).astype("float32"),
        matrix=[[0.8, -0.6, 20.3], [0.6, 0.8, 5.1]],
        width=20,
        height=20,
        sampling="cubic",
    )
    assert_allclose(found, parabola(0.6 * x + 0.8 * y + 5.1, 0.8 * x - 0.6 * y + 20.3), atol=1e-3)


@pytest.mark.parametrize("canvas", ["same", "whole"])
def test_rotate(apply, noise, dtype, canvas):
    image = noise(dtype)
    expected = ndimage.rotate(
        image.astype(float), 33, reshape=canvas == "whole", order=1, mode="grid-constant", cval=77
    )
    assert_sampled_alike(
        apply("rotate", image, degrees=33, canvas=canvas, fill=77), expected, dtype
    )


@pytest.mark.parametrize("border", PADDING)
@pytest.mark.parametrize(("sampling", "order"), [("nearest", 0), ("linear", 1)])
def test_affine_in_a_volume(apply, noise, border, sampling, order):
    image = noise("float32", (9, 11, 13))
    matrix = np.array(
        [[0.913, 0.421, -0.2, -6.3071], [-1.7, 1.11, 0.1, 2.2533], [0.31, 0, -0.83, 9.1119]]
    )
    mode = "grid-constant" if border == "constant" else border
    expected = ndimage.affine_transform(
        image, matrix[::-1, 2::-1], matrix[::-1, 3], (10, 12, 17), order=order, mode=mode
    )
    found = apply(
        "affine",
        image,
        matrix=matrix,
        width=17,
        height=12,
        depth=10,
        border=border,
        sampling=sampling,
        tile=4,
    )
    assert_sampled_alike(found, expected, "float32")


@pytest.mark.parametrize("sampling", ["nearest", "linear", "cubic"])
@pytest.mark.parametrize("slope", [0, 0.03])
def test_vector_code_in_wide_tiles_gives_the_same_pixels(apply, noise, sampling, slope):
    matrix = [[0.9, 0.3, 0, -3.3], [-0.1, 1.1, 0, 2.5], [slope, 0, 1, 0]]
    options = {"matrix": matrix, "sampling": sampling, "channels": True}
    for dtype in ["uint8", "float32"]:
        image = noise(dtype, (7, 19, 110, 2), odd=True)
        assert_array_equal(*(apply("affine", image, tile=tile, **options) for tile in [9, 200]))
