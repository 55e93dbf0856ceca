import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import shapely
import tilewave as tw


def test_the_table_is_the_commands_own(tilewave, slide):
    tilewave(
        "nuclei",
        slide,
        "-o",
        ".",
        "--neighbours-um",
        "25,50",
        "--no-tissue-mask",
        "--gzip",
        "--split",
        500,
    )
    expected = pd.read_csv("synthetic/nuclei.csv", float_precision="round_trip")
    found = tw.nuclei(slide, neighbours_um=[25, 50], tissue_mask=False, resume=False)
    stored = tw.read_nuclei("synthetic")
    for nuclei in [found, stored]:
        pd.testing.assert_frame_equal(nuclei.to_pandas(), expected)
        outlines = nuclei.to_geopandas()
        assert outlines.centroid.x.to_numpy() == pytest.approx(expected.x + 0.5, abs=0.01)
    data = found.to_anndata()
    assert np.array_equal(data.obsm["spatial"], expected[["x", "y"]])
    assert data[:, "area_um2"].X.ravel() == pytest.approx(expected.area_um2)
    assert "x" not in data.var_names
    assert found.report["parameters"] == stored.report["parameters"]


def test_users_text_stays_text(slide):
    feature = {"geometry": shapely.box(0, 0, 500, 500).__geo_interface__}
    feature["properties"] = {"name": "007", "classification": "=NA"}
    Path("roi.geojson").write_text(json.dumps(feature))
    Path("list.csv").write_text(f"path,patient\n{slide},012\nabsent.svs,013\n")
    with pytest.warns(UserWarning, match="names no such file"):
        summary = tw.cohort("list.csv", "out", roi=Path("roi.geojson"))
    assert summary.patient.tolist() == ["012"]
    nuclei = tw.read_nuclei("out/synthetic")
    assert set(zip(nuclei.to_pandas().annotation, nuclei.to_pandas()["class"], strict=True)) == {
        ("007", "=NA")
    }
    nuclei.to_anndata().write_h5ad("nuclei.h5ad")


def test_results_of_the_first_release():
    folder = Path(__file__).parents[1] / "released/0.1.0"
    summary = tw.read_summary(folder)
    assert len(tw.read_nuclei(folder / "first").to_geopandas()) == summary.nuclei[0]


def test_failures_are_exceptions(slide):
    Path("bad.svs").write_text("no slide")
    with pytest.raises(tw.Error, match=r"bad\.svs: not an image"):
        tw.nuclei("bad.svs")
    with pytest.raises(tw.UsageError, match="unknown option"):
        tw.nuclei(slide, mmp=0.5)
    with pytest.raises(tw.UsageError, match="cannot change"):
        tw.nuclei(slide, memory="3G")
    assert len(tw.nuclei(slide, region=(0, 0, 2, 2)).to_geopandas()) == 0
