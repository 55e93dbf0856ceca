from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tifffile
from PIL import Image
from reading import aggregated_jaccard_index, summary_of
from scipy import ndimage
from sections import DISCS

RANDOM = np.random.default_rng(3)
GLOW = ndimage.gaussian_filter(RANDOM.uniform(0.4, 1, 101)[DISCS] * (DISCS > 0), 1)
GLOW += RANDOM.normal(0.05, 0.01, GLOW.shape)
MARKERS = RANDOM.integers(0, 60000, (2, *GLOW.shape))


def write_panel(names):
    planes = np.stack([MARKERS[0], 3000 * GLOW, MARKERS[1]]).astype("u2")
    metadata = {
        "axes": "CYX",
        "Channel": {"Name": names},
        "PhysicalSizeX": 0.5,
        "PhysicalSizeY": 0.5,
    }
    tifffile.imwrite("panel.ome.tif", planes, photometric="minisblack", metadata=metadata)
    return planes


def test_each_channel_is_measured_in_nucleus_cytoplasm_and_cell(tilewave):
    names = ["CD3, ε", "DAPI", "PanCK"]
    planes = write_panel(names)
    options = ["--write", "table,labels,geojson,overlay", "--expand-um", 4, "--features", "full"]
    tilewave("nuclei", "panel.ome.tif", "-o", "out", *options)
    nuclei, labels = (
        pd.read_csv("out/panel/nuclei.csv"),
        tifffile.imread("out/panel/labels.ome.tif"),
    )
    assert len(nuclei) == 100
    assert aggregated_jaccard_index(DISCS, labels) > 0.8
    assert summary_of("out")[0]["stains"] == "fluorescence"
    away, nearest = ndimage.distance_transform_edt(labels == 0, return_indices=True)
    cells = labels[tuple(nearest)] * (away <= 8)
    parts = {"nucleus": labels, "cell": cells, "cytoplasm": cells - labels}
    for name, plane in zip(names, planes, strict=True):
        for part, owners in parts.items():
            expected = ndimage.mean(plane, owners, nuclei.id)
            assert nuclei[f"{name}_{part}_mean"].to_numpy() == pytest.approx(expected, abs=1e-5)
    assert {"solidity", "haralick_contrast"} < set(nuclei.columns)
    tilewave("nuclei", "panel.ome.tif", "-o", "again", *options, "--tile", 90, ranks=2)
    assert Path("again/panel/nuclei.csv").read_bytes() == Path("out/panel/nuclei.csv").read_bytes()


@pytest.mark.parametrize(
    ("names", "options"),
    [
        (["a", "Hoechst 33342", "b"], []),
        (["DAPI_2", "dapi", "b"], []),
        (["DAPI", "DNA", "b"], ["--nuclear-channel", "dna"]),
        (["1", "405", "b"], ["--nuclear-channel", 1]),
        (["1", "405", "b"], ["--nuclear-channel", 405]),
    ],
)
def test_the_nuclear_channel_is_found(tilewave, names, options):
    write_panel(names)
    tilewave("nuclei", "panel.ome.tif", "-o", "out", *options)
    assert summary_of("out")[0]["nuclei"] == "100"


@pytest.mark.parametrize(
    ("names", "options", "cause"),
    [
        (["DAPI 1", "DAPI 2", "b"], [], "channels 0 and 1 may each be"),
        (["a", "b", "c"], ["--nuclear-channel", 3], "no channel 3; give"),
        (["a", "b", "c"], [], "--nuclear-channel"),
        (["a", "DAPI", "c"], ["--method", "stain"], "--method stain is for bright-field"),
    ],
)
def test_a_doubt_is_refused(tilewave, names, options, cause):
    write_panel(names)
    assert cause in tilewave("nuclei", "panel.ome.tif", "-o", "out", *options, status=1).stderr


@pytest.mark.parametrize(
    ("kind", "gain", "offset"), [("u1", 90, 0), ("u2", 500, 9000), ("f4", 1e-3, -1)]
)
def test_neither_the_bits_nor_the_exposure_count(tilewave, kind, gain, offset):
    tifffile.imwrite("in.tif", (GLOW * gain + offset).astype(kind))
    tilewave("nuclei", "in.tif", "-o", "out", "--mpp", 0.5, "--nuclear-channel", 0)
    assert summary_of("out")[0]["nuclei"] == "100"


@pytest.mark.parametrize("noise", [0, 20])
def test_an_empty_field_has_no_nuclei(tilewave, noise):
    tifffile.imwrite("in.tif", np.random.default_rng(1).normal(500, noise, (600, 600)).astype("u2"))
    tilewave("nuclei", "in.tif", "-o", "out", "--mpp", 0.5, "--nuclear-channel", 0)
    assert summary_of("out")[0]["nuclei"] == "0"


def test_a_bright_field_slide_is_not_taken_for_it(tilewave, slide):
    errors = tilewave("nuclei", slide, "-o", "out", "--nuclear-channel", "blue", status=1).stderr
    assert "dark on bright" in errors


def test_held_out_images(tilewave, data):
    truths = sorted((data / "training/dsb2018-fluorescence").glob("*.labels.png"))[2::5]
    rows, labels = ["path,mpp"], []
    for path in truths:
        with Image.open(path) as image:
            labels.append(np.array(image))
        areas = np.bincount(labels[-1].ravel())[1:]
        diameter = np.sqrt(4 * np.median(areas[areas > 0]) / np.pi)
        rows.append(f"{str(path).replace('.labels', '')},{8 / diameter}")
    Path("list.csv").write_text("\n".join(rows))
    tilewave("nuclei", "list.csv", "-o", "out", "--write", "labels", "--nuclear-channel", 0)
    scores = []
    for truth, row in zip(labels, summary_of("out"), strict=True):
        found = Image.fromarray(tifffile.imread(f"out/{row['slide']}/labels.ome.tif"))
        found = np.array(found.resize(truth.shape[::-1], Image.Resampling.NEAREST))
        scores.append(aggregated_jaccard_index(truth, found))
    assert np.mean(scores) >= 0.72
