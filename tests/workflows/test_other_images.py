"""What is no stained bright-field slide gets a clear message or a right result."""

from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image
from reading import report_of

OPTIONS = ["--mpp", 0.5, "--write", "table"]
BY_SHAPE = ["--method", "morphological", "--no-tissue-mask"]


@pytest.fixture(scope="module")
def stained(slide):
    return tifffile.imread(slide)


def glowing(stained, tint):
    darkness = np.clip(235 - stained[..., :1].astype(float), 0, None)
    return (darkness**2 / darkness.max() ** 2 * tint).astype(np.uint8)


@pytest.mark.parametrize("options", [[], BY_SHAPE])
@pytest.mark.parametrize("tint", [(255, 255, 255), (0, 40, 255), (250, 120, 255), (0, 30, 0)])
def test_fluorescence_is_refused(tilewave, stained, tint, options):
    Image.fromarray(glowing(stained, tint)).save("a.png")
    result = tilewave("nuclei", "a.png", "-o", "out", *OPTIONS, *options, status=1)
    assert "fluorescence" in result.stderr
    assert not Path("out/a").exists()


def test_grey_needs_the_method_that_does_without_colours(tilewave, stained):
    Image.fromarray(stained).save("colour.png")
    Image.fromarray(stained[..., [0, 0, 0]]).save("grey.png")
    error = tilewave("nuclei", "grey.png", "-o", "out", *OPTIONS, status=1).stderr
    assert " ".join(BY_SHAPE) in error
    tilewave("nuclei", "grey.png", "colour.png", "-o", "out", *OPTIONS, *BY_SHAPE)
    in_colour = report_of("out/colour")["nuclei"]
    assert report_of("out/grey")["nuclei"] == pytest.approx(in_colour, rel=0.05)
    assert in_colour > 100


def test_black_around_a_scan_is_no_fluorescence(tilewave, stained):
    Image.fromarray(np.pad(stained, [(0, 1500), (0, 1500), (0, 0)])).save("a.png")
    tilewave("nuclei", "a.png", "-o", "out", *OPTIONS)
    assert report_of("out/a")["nuclei"] > 100
