"""`tilewave lines` against direct convolution in double precision."""

import itertools

import numpy as np
import pytest
import tifffile
from scipy import ndimage
from skimage import draw


def responses(image, kind, widths=(1, 2, 3), lengths=(3, 5, 7), orientations=36):
    y, x = np.mgrid[-23:24, -23:24]
    found = {}
    for width, length, turn in itertools.product(widths, lengths, range(orientations)):
        if width == length:
            continue
        angle = np.pi * turn / orientations
        u, v = x * np.cos(angle) - y * np.sin(angle), x * np.sin(angle) + y * np.cos(angle)
        inside = (abs(u) <= 3 * length + 1e-9) & (abs(v) <= 3 * width + 1e-9)
        bell = inside * np.exp(-((u / length) ** 2) / 2 - (v / width) ** 2 / 2)
        bell /= bell.sum()
        shape = bell * (v / width**2 if kind == "edges" else (v * v - width**2) / width**4)
        shape -= shape.sum() * bell
        signed, mean = (ndimage.convolve(image.astype(float), kernel) for kernel in (shape, bell))
        strength = {"dark": signed, "bright": -signed}.get(kind, abs(signed))
        found[180 * turn / orientations, width, length] = (
            width * length * strength / np.maximum(mean, 1)
        )
    return found


@pytest.mark.parametrize(
    ("kind", "bank"),
    [
        ("both", {}),
        ("edges", {}),
        ("dark", {"widths": [1.5], "lengths": [4], "orientations": 10}),
        ("bright", {"widths": [3], "lengths": [1, 2], "orientations": 2}),
    ],
)
def test_the_response_and_its_filter(tilewave, noise, kind, bank):
    image = ndimage.gaussian_filter(noise("uint8", (45, 59)), 0.7)
    image[:20, :25] = 0
    tifffile.imwrite("in.tif", image)
    flags = [f"--{key}={','.join(map(str, np.ravel(value)))}" for key, value in bank.items()]
    outputs = ["-o", "out.tif", "--orientation", "o.tif", "--scale", "w.tif", "--length", "l.tif"]
    tilewave("lines", "in.tif", *outputs, "--kind", kind, "--tile", 44, *flags)
    response, *best = (tifffile.imread(f"{name}.tif") for name in ["out", "o", "w", "l"])
    expected = responses(image, kind, **bank)
    assert abs(response - np.maximum(0, np.max(list(expected.values()), 0))).max() < 1e-3
    for at in zip(*np.nonzero(response), strict=True):
        assert expected[tuple(channel[at] for channel in best)][at] == pytest.approx(
            response[at], abs=1e-3
        )


def test_a_drawn_line_is_found_and_glass_is_zero(tilewave):
    image = np.full((90, 130, 3), 200, np.uint8)
    image[draw.line(80, 10, 10, 80)] = 20
    tifffile.imwrite("in.tif", image)
    tilewave(
        "lines", "in.tif", "-o", "out.tif", "--orientation", "o.tif", "--kind", "dark", ranks=2
    )
    response = tifffile.imread("out.tif")
    assert (response[45].argmax(), tifffile.imread("o.tif")[45, 45]) == (45, 45)
    assert not response[:, 110:].any()
