import numpy as np
import pytest
import tifffile
from skimage import color

USUAL = np.array([[0.65, 0.70, 0.29], [0.216, 0.801, 0.558]])
OTHER = np.array([[0.52, 0.78, 0.35], [0.1, 0.93, 0.35]])
CONES = np.array([[0.3811, 0.5783, 0.0402], [0.1967, 0.7244, 0.0782], [0.0241, 0.1288, 0.8444]])
OPPONENTS = np.array([[1, 1, 1], [1, 1, -2], [1, -1, 0]]) / np.sqrt([[3], [6], [2]])


def units(vectors):
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def section(vectors, strengths):
    """A third each of the first stain, of the second, and of both; below a strip of glass."""
    amounts = np.random.default_rng(1).uniform(0.5, 1, (200, 300, 2)) * strengths
    amounts[:, :100, 1] = amounts[:, 100:200, 0] = amounts[:20] = 0
    return (255 * 10 ** -(amounts @ units(vectors))).round().astype("u1")


@pytest.fixture
def apply(tilewave):
    def run(operation, *images, options=(), output="out.tif"):
        for index, image in enumerate(images):
            tifffile.imwrite(f"{index}.tif", image)
        inputs = [f"{index}.tif" for index in range(len(images))]
        tilewave("apply", operation, *inputs, "-o", output, "--tile", 70, *options)
        return (
            np.loadtxt(output) if output.endswith(".txt") else tifffile.imread(output).astype(float)
        )

    return run


def test_deconvolution_is_that_of_scikit_image(apply):
    rgb = np.random.default_rng(1).integers(1, 256, (90, 110, 3), "u1")
    colours = ["red", "green", "blue"]
    flags = [
        f"--{stain}-{colour}={value}"
        for stain, vector in zip(["first", "second"], OTHER, strict=True)
        for colour, value in zip(colours, vector, strict=True)
    ]
    for vectors, options in [(USUAL, []), (OTHER, flags)]:
        basis = units(np.vstack([vectors, np.cross(*vectors)]))
        # It counts in units of six decades, and drops what is negative.
        expected = 6 * color.separate_stains(rgb, np.linalg.inv(basis))
        assert apply("deconvolve", rgb, options=options).clip(0) == pytest.approx(
            expected, abs=1e-5
        )


def test_the_stains_that_were_mixed_are_found(apply):
    rgb = section(OTHER, (0.9, 0.5))
    found = apply("estimate-stains", rgb, output="out.txt")
    assert found == pytest.approx([*units(OTHER).ravel(), 0.9, 0.5], abs=0.02)
    unmixed = apply("deconvolve", rgb, options=["--stains", "estimated"])
    assert abs(unmixed[:, :100, 1:]).max() < 0.03


def test_macenko_gives_the_targets_look(apply):
    source, target = section(OTHER, (0.5, 0.7)), section(USUAL, (0.86, 0.45))
    assert abs(apply("macenko", source) - target).max() < 6
    assert abs(apply("macenko-to", target, source) - source).max() < 6


def test_reinhard_follows_its_formula(apply):
    source, target = section(OTHER, (0.5, 0.7)), section(USUAL, (0.86, 0.45))
    own, wanted = (np.log10(rgb @ CONES.T) @ OPPONENTS.T for rgb in [source, target])
    tissue, wanted = own[source.min(axis=-1) <= 180], wanted[target.min(axis=-1) <= 180]
    matched = (own - tissue.mean(0)) / tissue.std(0) * wanted.std(0) + wanted.mean(0)
    expected = (10 ** (matched @ OPPONENTS) @ np.linalg.inv(CONES).T).clip(0, 255)
    assert abs(apply("reinhard-to", source, target) - expected).max() < 0.7


@pytest.mark.parametrize("method", ["reinhard", "macenko"])
def test_images_that_give_no_statistics(apply, method):
    glass = np.random.default_rng(1).integers(230, 250, (80, 80, 3), "u1")
    tissue = section(USUAL, (0.8, 0.4))
    assert np.array_equal(apply(method, glass), glass)
    assert np.array_equal(apply(f"{method}-to", tissue, glass), tissue)
    for colour in [(0, 0, 0), (120, 120, 120), (200, 90, 150)]:
        flat = apply(method, np.full((80, 80, 3), colour, "u1"))
        assert np.ptp(flat, axis=(0, 1)).max() == 0
        assert 10 < flat.mean() < 245


def test_one_stain_is_not_taken_for_two(apply):
    eosin = section(USUAL, (0, 0.6))
    assert np.isnan(apply("estimate-stains", eosin, output="out.txt")).nonzero()[0] == [6]
    assert abs(apply("macenko", eosin) - section(USUAL, (0, 0.45))).max() < 4
