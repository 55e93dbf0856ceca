"""Which stain a slide has, and which of its nuclei are positive."""

import json
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image
from reading import report_of, stained, summary_of, table_of
from scipy import ndimage
from sections import DAB, DISCS, EOSIN, HAEMATOXYLIN, scan, texture

OPTIONS = ["--mpp", 0.5, "--write", "table"]
NUCLEI = DISCS > 0
BROWN = NUCLEI & (DISCS <= 30)


@pytest.fixture
def both_kinds():
    scan("he.jpg", [HAEMATOXYLIN, EOSIN], [0.05 + 0.6 * NUCLEI, 0.3 + 0.03 * texture(3)])
    scan("ki67.jpg", [(0.72, 0.6, 0.33), DAB], [0.05 + 0.3 * NUCLEI, 0.03 + 0.9 * BROWN])
    return ["he.jpg", "ki67.jpg"]


@pytest.mark.parametrize("method", ["learned", "stain"])
@pytest.mark.parametrize(("positives", "density"), [(0, 1), (30, 0.5), (30, 2.5), (100, 0.9)])
def test_dab_gives_the_positive_fraction(tilewave, method, positives, density):
    brown = NUCLEI & (positives >= DISCS)
    scan("ki67.jpg", [HAEMATOXYLIN, DAB], [0.05 + 0.25 * NUCLEI, 0.03 + density * brown])
    tilewave("nuclei", "ki67.jpg", "-o", ".", "--mpp", 0.5, "--stains", "hdab", "--method", method)
    (row,) = summary_of(".")
    assert (int(row["nuclei"]), float(row["positive_fraction"])) == (100, positives / 100)
    features = json.loads(Path("ki67/nuclei.geojson").read_text())["features"]
    names = [feature["properties"]["classification"]["name"] for feature in features]
    assert names == [
        "Positive" if verdict else "Negative" for verdict in table_of("ki67")["positive"]
    ]


@pytest.mark.parametrize("method", ["learned", "stain"])
def test_pale_nuclei_are_found_beside_black_ones(tilewave, data, method):
    picture = data / "cases/dark-dab.png"
    tilewave("nuclei", picture, "-o", ".", "--mpp", 0.25, "--method", method)
    (row,) = summary_of(".")
    assert (row["nuclei"], row["positive_fraction"]) == ("100", "0.2")


@pytest.mark.parametrize("dark", [(1, 1, 1), (0.55, 0.75, 0.45), (0.35, 0.8, 0.45)])
def test_a_nucleus_that_is_dark_but_not_brown_is_negative(tilewave, dark):
    scan("dark.jpg", [HAEMATOXYLIN, dark], [0.05 + 0 * DISCS, 1.3 * NUCLEI])
    tilewave("nuclei", "dark.jpg", "-o", ".", *OPTIONS, "--stains", "hdab", "--method", "stain")
    table = table_of("dark")
    assert len(table["id"]) == 100
    assert (table["dab_mean"] > 0.25).all()
    assert not table["positive"].any()


def test_dab_that_scans_as_bluish_black_is_positive_by_its_rim(tilewave):
    rgb = stained([DAB], [ndimage.gaussian_filter(3.0 * NUCLEI, 1.5)]).astype(int)
    rgb[NUCLEI] = 8, 5, 15
    Image.fromarray(rgb.astype("u1")).save("black.png")
    tilewave("nuclei", "black.png", "-o", ".", *OPTIONS, "--stains", "hdab")
    assert table_of("black")["positive"].tolist() == [1] * 100


def test_each_slide_of_a_cohort_gets_its_own_stain(tilewave, both_kinds):
    assert tilewave("nuclei", *both_kinds, "-o", ".", *OPTIONS).stderr == ""
    rows = [(row["stains"], row["positive_fraction"], row["nuclei"]) for row in summary_of(".")]
    assert rows == [("he", "", "100"), ("hdab", "0.3", "100")]


def test_a_large_slide_is_told_from_its_patches(tilewave, both_kinds):
    for name in both_kinds:
        tifffile.imwrite(f"{name[:-4]}.tif", np.tile(Image.open(name), (6, 6, 1)), tile=(256, 256))
    tilewave("nuclei", "he.tif", "ki67.tif", "-o", ".", *OPTIONS, "--region", "0,0,200,200")
    assert [row["stains"] for row in summary_of(".")] == ["he", "hdab"]


@pytest.mark.parametrize(("stated", "other"), [("he", "ki67"), ("hdab", "he")])
def test_a_stated_stain_that_the_slide_contradicts_is_warned_of(
    tilewave, both_kinds, stated, other
):
    (line,) = tilewave(
        "nuclei", *both_kinds, "-o", ".", *OPTIONS, "--stains", stated
    ).stderr.splitlines()
    assert f"warning: {other}.jpg" in line
    assert report_of(other)["stains"] == stated
    assert report_of(other)["warnings"][0] in line


@pytest.mark.parametrize("option", ["--normalize=macenko", "--method=morphological"])
def test_what_is_only_for_h_and_e_refuses_dab(tilewave, both_kinds, option):
    result = tilewave("nuclei", *both_kinds, "-o", ".", *OPTIONS, option, status=1)
    assert "ki67.jpg: it looks like haematoxylin with DAB" in result.stderr
    assert [row["slide"] for row in summary_of(".")] == ["he"]


@pytest.mark.parametrize("method", ["learned", "stain"])
def test_normalising_makes_no_nuclei_of_noise(tilewave, method):
    noise = np.random.default_rng(1).normal(0, 2, (256, 256, 3))
    Image.fromarray((noise + np.array([224, 160, 200])).astype("u1")).save("even.png")
    tilewave("nuclei", "even.png", "-o", ".", *OPTIONS, "--normalize=reinhard", "--method", method)
    assert report_of("even")["nuclei"] == 0
