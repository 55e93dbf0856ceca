"""`tilewave diffuse` against a plain solver in double precision."""

import json

import nibabel
import numpy as np
import pytest
import tifffile
from PIL import Image
from scipy import linalg, ndimage


def squared_gradient(channels, sigma, spacing):
    total = 0
    for channel in channels:
        sigmas = [sigma / length for length in spacing]
        radii = [int(np.ceil(3 * each)) for each in sigmas]
        smooth = ndimage.gaussian_filter(channel, sigmas, mode="reflect", radius=radii)
        for axis, length in enumerate(spacing):
            rise = ndimage.correlate1d(smooth, [-1, 0, 1], axis, mode="reflect")
            total = total + (rise / (2 * length)) ** 2
    return total


def solved_along(channels, g, axis, scale):
    """All lines as one banded system, in which nothing couples a line to the next."""
    lines, g = np.moveaxis(channels, axis + 1, -1), np.moveaxis(g, axis, -1)
    after = np.zeros(g.shape)
    after[..., :-1] = scale * (g[..., :-1] + g[..., 1:]) / 2
    after = after.ravel()
    before = np.roll(after, 1)
    bands = np.stack([-before, 1 + before + after, -after])
    solution = linalg.solve_banded((1, 1), bands, lines.reshape(len(lines), -1).T)
    return np.moveaxis(solution.T.reshape(lines.shape), -1, axis + 1)


def plain(channels, contrast, sigma=1, tau=5, steps=10, spacing=None):
    channels = np.array(channels, float)
    spacing = spacing or [1] * (channels.ndim - 1)
    for _ in range(steps):
        with np.errstate(divide="ignore", over="ignore"):
            ratio = contrast**2 / squared_gradient(channels, sigma, spacing)
            g = -np.expm1(-3.31488 * ratio**4)
        scales = [len(spacing) * tau / length**2 for length in spacing]
        channels = np.mean([solved_along(channels, g, *each) for each in enumerate(scales)], 0)
    return channels


def channels_of(path):
    if ".nii" in str(path):
        return nibabel.load(path).get_fdata()[None]
    pixels = tifffile.imread(path) if str(path).endswith(".tif") else np.array(Image.open(path))
    return np.moveaxis(np.atleast_3d(pixels), -1, 0)


@pytest.mark.parametrize(
    ("name", "contrast", "tau", "steps"),
    [
        ("astronaut.png", 10, 5, 10),
        ("coffee.png", 6, 1000, 3),
        ("ihc.png", 12, 20, 50),
        ("tma-core-crop.png", 15, 5, 5),
        ("anatomical.nii", 700, 20, 50),
        ("avg152T1_LR_nifti.nii.gz", 8, 5, 5),
    ],
)
def test_real_images_on_any_ranks_and_tiles(tilewave, data, name, contrast, tau, steps):
    source = data / "other" / name
    start = channels_of(source)
    output = "out.nii" if ".nii" in name else "out.tif"
    flags = ["--lambda", contrast, "--tau", tau, "--steps", steps, "--type", "float32"]
    results = []
    for ranks, decomposition, parts in [
        (1, "auto", 1),
        (1, "slice", 2.3),
        (2, "mesh", 3.4),
        (3, "slice", 2.9),
        (4, "mesh", 2.6),
        (4, "auto", 2),
    ]:
        division = ["--decomposition", decomposition, "--tile", int(max(start.shape) / parts)]
        tilewave("diffuse", source, "-o", output, *flags, *division, ranks=ranks)
        results.append(channels_of(output))
    assert all(np.array_equal(result, results[0]) for result in results)
    error = abs(results[0] - plain(start, contrast, tau=tau, steps=steps)).max() / np.ptp(start)
    print(f"{name}: {error:.1e} of the range")
    assert error < 1e-4


@pytest.mark.parametrize("shape", [(60, 80), (20, 24, 80)])
def test_noise_falls_while_a_step_stays_sharp(tilewave, shape):
    clean = np.broadcast_to(np.where(np.arange(80) < 40, 60.0, 180.0), shape)
    noisy = clean + np.random.default_rng(1).normal(0, 10, shape)
    tifffile.imwrite("in.tif", noisy.round().astype(np.uint8), photometric="minisblack")
    tilewave("diffuse", "in.tif", "-o", "out.tif", "--tile", 20)
    result = tifffile.imread("out.tif")
    assert result.dtype == np.uint8
    assert np.delete(result - clean, range(37, 43), -1).std() < 1.5
    assert result[..., 40].mean() - result[..., 39].mean() > 110


def test_lambda_is_a_percentile_of_the_gradients_that_are_not_zero(tilewave, noise):
    image = ndimage.gaussian_filter(noise("uint16", (50, 200)), 1.5)
    image[:, 30:] = 0
    tifffile.imwrite("in.tif", image)
    tilewave("diffuse", "in.tif", "-o", "out.tif", "--steps", 2, "--type", "float32", "--tile", 33)
    gradients = np.sqrt(squared_gradient([image.astype(float)], 1, [1, 1]))
    contrast = np.percentile(gradients[gradients > 0], 90, method="inverted_cdf")
    assert abs(channels_of("out.tif") - plain([image], contrast, steps=2)).max() < 1


def test_a_scan_keeps_its_type_and_place_and_has_its_own_spacing(tilewave, noise):
    volume = ndimage.gaussian_filter(noise("int16", (21, 18, 9)), 1)
    affine = np.array([[-0.5, 0, 0, 10], [0, 0.75, 0, -4], [0, 0, 2, 7], [0, 0, 0, 1]])
    nibabel.save(nibabel.Nifti1Image(volume, affine), "in.nii")
    flags = ["--lambda", 900, "--steps", 3, "--tile", 8, "--report", "report.json"]
    tilewave("diffuse", "in.nii", "-o", "out.nii", *flags)
    result = nibabel.load("out.nii")
    assert result.get_data_dtype() == np.int16
    assert np.allclose(result.affine, affine)
    expected = plain([volume], 900, steps=3, spacing=[1, 1.5, 4])
    assert abs(result.get_fdata() - expected).max() < 0.6
    with open("report.json") as report:
        assert json.load(report)["decomposition"] in ["slice", "mesh"]


def test_an_image_of_one_shade_stays(tilewave):
    tifffile.imwrite("in.tif", np.full((30, 40), 0.3, np.float32))
    tilewave("diffuse", "in.tif", "-o", "out.tif", "--tile", 16)
    assert (tifffile.imread("out.tif") == np.float32(0.3)).all()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--tau=-1"], "diffuse: tau must be a number from 0"),
        (["--steps", 1001], "diffuse: steps must be a whole number from 0 up to 1000"),
        (["--spacing", "1,0"], "diffuse: the spacing must be above 0"),
        (["--spacing", "1,1,1,1"], "diffuse: spacing must be one number, or one for each axis"),
        (["--decomposition", "rows"], "rows"),
    ],
)
def test_wrong_options_are_named(tilewave, flags, cause):
    tifffile.imwrite("in.tif", np.zeros((9, 9), np.uint8))
    assert cause in tilewave("diffuse", "in.tif", "-o", "out.tif", *flags, status=2).stderr


@pytest.mark.parametrize(("decomposition", "ranks"), [("mesh", 1), ("slice", 2)])
def test_spilling_changes_nothing(tilewave, slide, decomposition, ranks):
    flags = ["--steps", 2, "--tile", 200, "--decomposition", decomposition]
    tilewave("diffuse", slide, "-o", "ample.tif", *flags)
    budget = ["--memory", "16M", "--report", "report.json"]
    tilewave("diffuse", slide, "-o", "tight.tif", *flags, *budget, ranks=ranks)
    assert np.array_equal(tifffile.imread("ample.tif"), tifffile.imread("tight.tif"))
    with open("report.json") as report:
        assert json.load(report)["spilled_bytes"] > 0
