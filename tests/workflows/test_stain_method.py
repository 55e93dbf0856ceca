import json
from pathlib import Path

import numpy as np
import pytest
import shapely
import tifffile
from reading import EVERYTHING, aggregated_jaccard_index, mean_agreement, report_of, table_of
from sections import DISCS, EOSIN, HAEMATOXYLIN, X, Y, scan, texture

STAIN = ["--method", "stain"]


@pytest.mark.parametrize(("folder", "least_aji"), [("monuseg", 0.54), ("tnbc", 0.56)])
def test_accuracy_on_labelled_images(tilewave, data, folder, least_aji):
    scores = mean_agreement(tilewave, data / "nuclei" / folder, "--mpp", 0.25, *STAIN)
    assert all(scores >= (least_aji, 0.77))


@pytest.mark.parametrize("strength", [0.2, 0.5, 1.1])
def test_the_threshold_follows_the_staining(tilewave, strength):
    amounts = [strength * (0.1 + (DISCS > 0)), 0.25 + 0.05 * texture(3)]
    scan("discs.jpg", [HAEMATOXYLIN, EOSIN], amounts)
    tilewave("nuclei", "discs.jpg", "-o", ".", "--mpp", 0.5, *EVERYTHING, *STAIN)
    assert report_of("discs")["nuclei"] == 100
    assert aggregated_jaccard_index(DISCS, tifffile.imread("discs/labels.ome.tif")) > 0.8


WITHOUT_NUCLEI = {
    "stroma": (EOSIN, (0.35 + 0.15 * texture((1.5, 12))).clip(0)),
    "fat": (EOSIN, 0.4 * (abs(texture(18)) < 0.08)),
    "blood": ((0.1, 0.8, 0.6), 0.7 * (np.hypot(Y % 17 - 8, X % 17 - 8) < 7)),
    "glass": ((1, 1, 1), 0.01 + 0.004 * texture(6)),
}


@pytest.mark.parametrize("method", ["learned", "stain"])
@pytest.mark.parametrize("kind", WITHOUT_NUCLEI)
def test_no_nuclei_are_invented(tilewave, kind, method):
    vector, amount = WITHOUT_NUCLEI[kind]
    scan("none.jpg", [vector], [amount])
    tilewave("nuclei", "none.jpg", "-o", ".", "--mpp", 0.5, "--no-tissue-mask", "--method", method)
    assert report_of("none")["nuclei"] == 0


@pytest.mark.parametrize("method", ["learned", "stain"])
def test_the_tissue_mask_loses_few_nuclei(tilewave, data, method):
    path = data / "slides/CMU-1-Small-Region.svs"
    tilewave("nuclei", path, "-o", "masked", "--write", "table", "--method", method)
    tilewave(
        "nuclei", path, "-o", "all", "--write", "table", "--method", method, "--no-tissue-mask"
    )
    masked, everything = (table_of(Path(name, path.stem)) for name in ["masked", "all"])
    kept = np.isin(everything["x"] + 1j * everything["y"], masked["x"] + 1j * masked["y"])
    assert kept.mean() > 0.995


@pytest.mark.parametrize("method", ["learned", "stain", "morphological"])
@pytest.mark.parametrize(
    "arguments",
    [
        ["CMU-1-Small-Region.svs"],
        ["OS-1-detail.ome.tif"],
        ["TCGA-CR-7395-01A-01-TS1.svs", "--mpp=2"],
    ],
)
def test_real_outlines_are_valid_and_match_rows_and_labels(tilewave, data, method, arguments):
    slide = data / "slides" / arguments[0]
    if method == "learned" and len(arguments) > 1:
        arguments = [slide, "--mpp=0.6"]  # It enlarges, and this is enough.
    tilewave("nuclei", slide, *arguments[1:], "-o", "out", "--method", method, *EVERYTHING)
    (directory,) = Path("out").glob("*/")
    features = json.loads((directory / "nuclei.geojson").read_text())["features"]
    table, labels = table_of(directory), tifffile.imread(directory / "labels.ome.tif")
    polygons = [shapely.geometry.shape(feature["geometry"]) for feature in features]
    assert shapely.is_valid(polygons).all()
    assert [int(feature["properties"]["name"]) for feature in features] == list(table["id"])
    size = report_of(directory)["input"]
    inside = shapely.get_coordinates(shapely.point_on_surface(polygons))
    x, y = (inside * labels.shape[::-1] / (size["width"], size["height"])).astype(int).T
    assert np.mean(labels[y, x] == table["id"]) > 0.999
    assert labels.max() == len(features)


# The network's maps have four bytes a pixel, where the stain's contrast has one.
@pytest.mark.parametrize(("method", "memory"), [("learned", "100M"), ("stain", "36M")])
def test_it_reads_the_slide_once_and_spills_nothing(tilewave, method, memory):
    tilewave("synth", "-o", "large.svs", "--size", "6144x6144")
    options = ["--tile", 256, "--memory", memory, "--write", "table", "--method", method]
    tilewave("nuclei", "large.svs", "-o", ".", *options)
    report = report_of("large")
    assert (report["spilled_bytes"], report["wavefront_rounds"]) == (0, 0)
    decoded = {entry["name"]: entry["tasks"] for entry in report["operations"]}["read"]
    # The sample and the overview add some, however large the slide is.
    assert 0 < decoded - (report["tiles"] - report["tiles_skipped"]) < 90
