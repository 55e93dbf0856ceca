import json
from itertools import product
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import tifffile
from reading import report_of, stained
from scipy import ndimage, spatial
from sections import DAB, HAEMATOXYLIN

GRADES = [0.2, 0.45, 0.7]
Y, X = np.mgrid[:1000, :1200]
AWAY = np.hypot(Y % 40 - 20, X % 40 - 20)


def amounts(seed):
    """Of DAB, for each square of 40 pixels. There is more near one place."""
    random = np.random.default_rng(seed)
    chance = 0.2 + 0.6 * np.exp(-np.hypot(*(np.mgrid[:25, :30].T - [15, 20]).T) / 5)
    levels = random.choice([0.35, 0.6, 0.9], chance.shape) * (random.random(chance.shape) < chance)
    return levels[Y // 40, X // 40]


def write_ihc(dab):
    blue = 0.08 + 0.6 * (AWAY <= 8) * (dab == 0)
    smooth = [ndimage.gaussian_filter(amount, 0.7) for amount in [blue, dab]]
    tifffile.imwrite("ihc.tif", stained([HAEMATOXYLIN, DAB], smooth))


def analyse(tilewave, output, *options, **how):
    tilewave("nuclei", "ihc.tif", "--mpp", 0.5, "--stains", "hdab", "-o", output, *options, **how)
    return pd.read_csv(f"{output}/ihc/nuclei.csv"), pd.read_csv(f"{output}/summary.csv").iloc[0]


def plain_hot_spot(nuclei, side, fewest):
    x, y, step = nuclei.x + 0.5, nuclei.y + 0.5, side / 8
    places = product(np.arange(0, 1000 - 7 * step, step), np.arange(0, 1200 - 7 * step, step))
    found = []
    for top, left in places:
        own = nuclei.positive[(x >= left) & (x < left + side) & (y >= top) & (y < top + side)]
        if len(own) >= fewest:
            found.append((own.mean(), len(own), -top, -left))
    share, count, top, left = max(found)
    return [share, count, -left, -top, side]


def test_grades_h_score_and_hot_spot_equal_plain_versions(tilewave):
    write_ihc(amounts(1) * (AWAY <= 8))
    options = [
        "--dab-threshold",
        ",".join(map(str, GRADES)),
        "--hot-spot-mm2",
        0.02,
        "--hot-spot-nuclei",
        40,
    ]
    nuclei, summary = analyse(tilewave, "out", *options)
    painted = amounts(1)[nuclei.y.round().astype(int), nuclei.x.round().astype(int)]
    assert len(nuclei) == pytest.approx(750, abs=15)
    assert np.mean(nuclei.grade == np.digitize(painted, GRADES)) > 0.97
    assert (
        nuclei.grade.tolist() == (np.digitize(nuclei.dab_mean, GRADES) * nuclei.positive).tolist()
    )
    shares = [np.mean(nuclei.grade == grade) for grade in [1, 2, 3]]
    assert summary[[f"grade_{grade}_fraction" for grade in "123"]].tolist() == pytest.approx(shares)
    assert summary.h_score == pytest.approx(100 * np.dot(shares, [1, 2, 3]))
    spot = [
        summary[f"hot_spot_{name}"] for name in ["positive_fraction", "nuclei", "x", "y", "width"]
    ]
    assert spot == pytest.approx(plain_hot_spot(nuclei, 2000 * np.sqrt(0.02), 40))
    features = json.loads(Path("out/ihc/nuclei.geojson").read_text())["features"]
    classes = [feature["properties"]["classification"]["name"] for feature in features]
    assert classes == [["Negative", "1+", "2+", "3+"][grade] for grade in nuclei.grade]

    analyse(tilewave, "again", *options, "--tile", 211, ranks=2)
    for name in ["summary.csv", "ihc/nuclei.csv"]:
        assert Path("again", name).read_bytes() == Path("out", name).read_bytes()
    _, summary = analyse(tilewave, "few", "--hot-spot-mm2", 0.02)
    assert np.isnan(summary.hot_spot_positive_fraction)


def test_dab_around_the_nucleus_counts_for_the_cell(tilewave):
    dab = amounts(2) * (AWAY > 9) * (AWAY <= 18)
    write_ihc(dab)
    labels = np.where(AWAY <= 8, Y // 40 * 30 + X // 40 + 1, 0)
    tifffile.imwrite("labels.tif", labels.astype("i4"))
    own, _ = analyse(tilewave, "own", "--labels", "labels.tif")
    cells, _ = analyse(
        tilewave,
        "cells",
        "--labels",
        "labels.tif",
        "--dab-compartment",
        "cell",
        "--dab-threshold",
        0.15,
    )
    assert own.positive.sum() == 0
    assert cells.positive.tolist() == (amounts(2)[20::40, 20::40].ravel() > 0).tolist()
    within = ndimage.distance_transform_edt(labels == 0) <= 10
    assert set(cells.cell_area_um2) == {within[:40, :40].sum() / 4}


def test_neighbours_equal_scipy(tilewave, slide):
    options = ["--neighbours-um", "50,25", "--region", "100,100,1200,900", "--expand-um", 3]
    tilewave("nuclei", slide, "-o", "out", *options)
    nuclei = pd.read_csv("out/synthetic/nuclei.csv")
    tree = spatial.KDTree(nuclei[["x", "y"]] * 0.5)
    for radius in [25, 50]:
        counts = tree.query_ball_point(tree.data, radius, return_length=True) - 1
        assert nuclei[f"neighbours_{radius}um"].tolist() == counts.tolist()
    assert nuclei.nearest_um.to_numpy() == pytest.approx(
        tree.query(tree.data, 2)[0][:, 1], abs=1e-5
    )
    assert (nuclei.cell_area_um2 > nuclei.area_um2).all()
    tilewave("nuclei", slide, "-o", "again", *options, "--tile", 150, ranks=3)
    assert (
        Path("again/synthetic/nuclei.csv").read_bytes()
        == Path("out/synthetic/nuclei.csv").read_bytes()
    )


def place_of(path):
    root = ElementTree.fromstring(tifffile.tiffcomment(path))
    plane = root.find(".//{*}Plane").attrib
    assert plane["PositionXUnit"] == plane["PositionYUnit"] == "µm"
    values = {entry.get("K"): float(entry.text) for entry in root.findall(".//{*}M")}
    return [float(plane["PositionX"]), float(plane["PositionY"])], values


def test_the_density_and_the_labels_say_where_they_lie(tilewave, slide):
    options = ["--mpp", 0.25, "--region", "300,200,1000,800", "--write", "table,density,labels"]
    tilewave("nuclei", slide, "-o", "out", *options, "--density-um", 50, ranks=2)
    nuclei = pd.read_csv("out/synthetic/nuclei.csv")
    counts, *_ = np.histogram2d(nuclei.y + 0.5, nuclei.x + 0.5, (4, 5), [[200, 1000], [300, 1300]])
    assert tifffile.imread("out/synthetic/density.ome.tif") == pytest.approx(counts / 0.05**2)
    for name, scale in [("density", 200), ("labels", 2)]:
        expected = {"origin_x": 300, "origin_y": 200, "scale_x": scale, "scale_y": scale}
        assert place_of(f"out/synthetic/{name}.ome.tif") == ([75, 50], expected)
    labels = tifffile.imread("out/synthetic/labels.ome.tif")
    rows, columns = (
        ((nuclei.y + 0.5 - 200) // 2).astype(int),
        ((nuclei.x + 0.5 - 300) // 2).astype(int),
    )
    assert np.mean(labels[rows, columns] == nuclei.id) > 0.97

    tilewave("nuclei", slide, "-o", "out", *options, "--resume")
    assert report_of("out/synthetic")["density_um"] == 100


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--dab-threshold", "0.2,0.4"], "one value or three"),
        (["--dab-threshold", "0.4,0.2,0.6"], "must rise"),
        (["--hot-spot-mm2", 1, "--stains", "he"], "needs --stains hdab"),
        (["--hot-spot-nuclei", 5], "needs --hot-spot-mm2"),
        (["--density-um", 50], "needs density in --write"),
        (["--neighbours-um", "25,0"], "neighbours-um must be"),
    ],
)
def test_options_that_cannot_be_meant_are_refused(tilewave, slide, options, cause):
    assert cause in tilewave("nuclei", slide, "-o", "out", *options, status=2).stderr
