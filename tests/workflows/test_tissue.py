"""The tissue's area and nuclei do not depend on what else the slide shows."""

from pathlib import Path

import numpy as np
import pytest
import tifffile
from reading import stained, summary_of
from scipy import spatial
from sections import DISCS, EOSIN, HAEMATOXYLIN, texture
from skimage import draw

PIECE = np.s_[405:805, 310:710]


def slide_with_a_piece():
    rgb = np.full((1200, 1400, 3), 245.0)
    rgb[PIECE] = stained([HAEMATOXYLIN, EOSIN], [0.05 + 0.6 * (DISCS > 0), 0.3 + 0.03 * texture(3)])
    return rgb


def filled(rgb, value, margin):
    result = np.full_like(rgb, value)
    kept = np.s_[405 - margin : 805 + margin, 100:1100]
    result[kept] = rgb[kept]
    return result


def inked(rgb, colour):
    rgb = rgb.copy()
    rgb[100:1100, 950:1380] = colour
    return rgb


TINT = np.array([0.98, 0.955, 0.985])
VARIANTS = {
    "clear glass": lambda rgb: rgb,
    "yellow glass": lambda rgb: rgb * (0.95, 0.92, 0.8),
    "a dim lamp": lambda rgb: rgb * 0.5,
    "a very dim lamp": lambda rgb: rgb * 0.3,
    "white fill around tinted glass": lambda rgb: filled(rgb * TINT, 255, 130),
    "black fill": lambda rgb: filled(rgb, 0, 130),
    "black fill up to the tissue": lambda rgb: filled(rgb, 0, 0),
    "green ink": lambda rgb: inked(rgb, (60, 150, 120)),
    "red ink": lambda rgb: inked(rgb, (210, 30, 45)),
    "black ink": lambda rgb: inked(rgb, (35, 30, 35)),
}


def measured(tilewave, rgb, *options):
    noise = np.random.default_rng(0).normal(0, 1, rgb.shape) * ((rgb > 0) & (rgb < 255))
    tifffile.imwrite("slide.tif", (rgb + noise).round().clip(0, 255).astype("u1"))
    tilewave("nuclei", "slide.tif", "-o", ".", "--mpp", 0.5, "--write", "table", *options)
    (row,) = summary_of(".")
    return int(row["nuclei"]), float(row["tissue_area_mm2"])


@pytest.mark.parametrize("method", ["learned", "stain"])
@pytest.mark.parametrize("variant", VARIANTS)
def test_a_piece_keeps_its_area_and_its_nuclei(tilewave, variant, method):
    nuclei, area = measured(tilewave, VARIANTS[variant](slide_with_a_piece()), "--method", method)
    assert nuclei == 100
    assert area == pytest.approx(0.04, rel=0.05)


def test_fat_is_tissue(tilewave):
    random = np.random.default_rng(3)
    y, x = np.mgrid[:1600, :1600]
    centres = np.mgrid[:1700:150, :1700:150].reshape(2, -1).T + random.uniform(-40, 40, (144, 2))
    nearest, _ = spatial.KDTree(centres).query(np.dstack([y, x]), 2)
    walls = nearest[..., 1] - nearest[..., 0] < 3
    nuclei = np.zeros(walls.shape)
    for centre in centres[::7].clip(100, 1500):
        nuclei[draw.disk(centre + 60, 7, shape=walls.shape)] = 1
    fat = stained([HAEMATOXYLIN, EOSIN], [0.7 * nuclei, 0.3 * walls]).astype(float)
    _, area = measured(tilewave, np.pad(fat, [(400, 400), (400, 400), (0, 0)], constant_values=245))
    assert area == pytest.approx(0.64, rel=0.1)


def test_a_real_slides_area_is_that_of_a_threshold(tilewave, data):
    tilewave("nuclei", data / "slides/CMU-1-Small-Region.svs", "-o", ".", "--write", "table")
    assert 0.61 <= float(summary_of(".")[0]["tissue_area_mm2"]) <= 0.64


def test_tinted_glass_and_fill_change_little_on_real_tissue(tilewave, data):
    pairs = [
        "yellow-glass.tif",
        "glass-control.tif",
        "tinted-glass.scn",
        "tinted-glass-control.svs",
    ]
    pairs += ["black-margin.tif", "black-margin-control.tif"]
    tilewave("nuclei", *(data / "cases" / name for name in pairs), "-o", ".", "--write", "table")
    rows = np.array([[row["nuclei"], row["tissue_area_mm2"]] for row in summary_of(".")], float)
    assert rows[::2] == pytest.approx(rows[1::2], rel=0.05)
    assert rows[0, 1] == pytest.approx(0.066, rel=0.05)


def test_dim_pictures_without_glass_are_tissue(tilewave, data):
    pictures = sorted((data / "training/nuinsseg").glob("*_01.jpg"))
    tilewave("nuclei", *pictures, "-o", ".", "--mpp", 0.25, "--write", "table")
    rows = summary_of(".")
    assert len(rows) > 25
    assert all(float(row["tissue_area_mm2"]) > 0 and row["stains"] == "he" for row in rows)


@pytest.mark.parametrize("variant", VARIANTS)
def test_cores_are_found_whatever_surrounds_them(tilewave, variant):
    rgb = np.full((1200, 1400, 3), 245.0)
    centres = [(y, x) for y in range(470, 750, 90) for x in range(200, 800, 90)]
    for centre in centres:
        rgb[draw.disk(centre, 30)] = 215, 175, 210
    tifffile.imwrite("array.tif", VARIANTS[variant](rgb).round().astype("u1"))
    tilewave("cores", "array.tif", "-o", "cores.csv")
    found = np.genfromtxt(Path("cores.csv"), delimiter=",", names=True)
    assert np.c_[found["y"], found["x"]] == pytest.approx(np.array(centres), abs=4)
