import json
from pathlib import Path

import numpy as np
import pytest
import shapely
import tifffile
from PIL import Image
from reading import EVERYTHING, aggregated_jaccard_index, report_of, stained, summary_of, table_of
from scipy import ndimage

HAEMATOXYLIN, EOSIN, DAB = (0.65, 0.70, 0.29), (0.216, 0.801, 0.558), (0.268, 0.570, 0.776)
Y, X = np.mgrid[:400, :400]
DISCS = np.where(np.hypot(Y % 40 - 20, X % 40 - 20) <= 8, Y // 40 * 10 + X // 40 + 1, 0)


def texture(sigma, seed=1):
    field = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=X.shape), sigma)
    return field / field.std()


def scan(name, vectors, amounts):
    rgb = stained(vectors, [ndimage.gaussian_filter(amount * 1.0, 0.7) for amount in amounts])
    noise = np.random.default_rng(2).normal(0, 2, rgb.shape)
    Image.fromarray((rgb + noise).round().clip(0, 255).astype("u1")).save(name, quality=80)


@pytest.mark.parametrize(("folder", "least_aji"), [("monuseg", 0.54), ("tnbc", 0.56)])
def test_accuracy_on_labelled_images(tilewave, data, folder, least_aji):
    truths = sorted((data / "nuclei" / folder).glob("*.labels.png"))
    pictures = [path.with_name(path.name.replace(".labels", "")) for path in truths]
    tilewave("nuclei", *pictures, "-o", ".", "--mpp", 0.25, "--write", "labels")
    scores = []
    for picture, path in zip(pictures, truths, strict=True):
        with Image.open(path) as image:
            truth = np.array(image)
        found = tifffile.imread(f"{picture.stem}/labels.ome.tif").repeat(2, 0).repeat(2, 1)
        both = ((truth > 0) & (found > 0)).sum()
        dice = 2 * both / ((truth > 0).sum() + (found > 0).sum())
        scores.append((aggregated_jaccard_index(truth, found), dice))
    assert all(np.mean(scores, axis=0) >= (least_aji, 0.77))


@pytest.mark.parametrize("strength", [0.2, 0.5, 1.1])
def test_the_threshold_follows_the_staining(tilewave, strength):
    amounts = [strength * (0.1 + (DISCS > 0)), 0.25 + 0.05 * texture(3)]
    scan("discs.jpg", [HAEMATOXYLIN, EOSIN], amounts)
    tilewave("nuclei", "discs.jpg", "-o", ".", "--mpp", 0.5, *EVERYTHING)
    assert report_of("discs")["nuclei"] == 100
    assert aggregated_jaccard_index(DISCS, tifffile.imread("discs/labels.ome.tif")) > 0.8


WITHOUT_NUCLEI = {
    "stroma": (EOSIN, (0.35 + 0.15 * texture((1.5, 12))).clip(0)),
    "fat": (EOSIN, 0.4 * (abs(texture(18)) < 0.08)),
    "blood": ((0.1, 0.8, 0.6), 0.7 * (np.hypot(Y % 17 - 8, X % 17 - 8) < 7)),
    "glass": ((1, 1, 1), 0.01 + 0.004 * texture(6)),
}


@pytest.mark.parametrize("kind", WITHOUT_NUCLEI)
def test_no_nuclei_are_invented(tilewave, kind):
    vector, amount = WITHOUT_NUCLEI[kind]
    scan("none.jpg", [vector], [amount])
    tilewave("nuclei", "none.jpg", "-o", ".", "--mpp", 0.5, "--no-tissue-mask")
    assert report_of("none")["nuclei"] == 0


@pytest.mark.parametrize("positives", [0, 30, 100])
def test_dab_gives_the_positive_fraction(tilewave, positives):
    brown = (DISCS > 0) & (positives >= DISCS)
    scan("ki67.jpg", [HAEMATOXYLIN, DAB], [0.05 + 0.25 * (DISCS > 0), 0.03 + 0.9 * brown])
    tilewave("nuclei", "ki67.jpg", "-o", ".", "--mpp", 0.5, "--stains", "hdab")
    (row,) = summary_of(".")
    assert (int(row["nuclei"]), float(row["positive_fraction"])) == (100, positives / 100)
    features = json.loads(Path("ki67/nuclei.geojson").read_text())["features"]
    names = [feature["properties"]["classification"]["name"] for feature in features]
    assert names == [
        "Positive" if verdict else "Negative" for verdict in table_of("ki67")["positive"]
    ]


def test_the_tissue_mask_loses_few_nuclei(tilewave, data):
    path = data / "slides/CMU-1-Small-Region.svs"
    tilewave("nuclei", path, "-o", "masked", "--write", "table")
    tilewave("nuclei", path, "-o", "all", "--write", "table", "--no-tissue-mask")
    masked, everything = (table_of(Path(name, path.stem)) for name in ["masked", "all"])
    kept = np.isin(everything["x"] + 1j * everything["y"], masked["x"] + 1j * masked["y"])
    assert kept.mean() > 0.995


@pytest.mark.parametrize("method", ["stain", "morphological"])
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


def test_it_reads_the_slide_once_and_spills_nothing(tilewave):
    tilewave("synth", "-o", "large.svs", "--size", "6144x6144")
    tilewave("nuclei", "large.svs", "-o", ".", "--tile", 256, "--memory", "36M", "--write", "table")
    report = report_of("large")
    assert (report["spilled_bytes"], report["wavefront_rounds"]) == (0, 0)
    decoded = {entry["name"]: entry["tasks"] for entry in report["operations"]}["read"]
    # The sample and the overview add a few.
    assert 1 < decoded / (report["tiles"] - report["tiles_skipped"]) < 1.2
