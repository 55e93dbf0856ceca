import json
from pathlib import Path

import duckdb
import geopandas
import numpy as np
import pandas as pd
import pytest
import shapely
import tifffile
from pyarrow import parquet

ROI = {
    "type": "Feature",
    "properties": {"name": "=é"},
    "geometry": shapely.box(0, 0, 900, 900).__geo_interface__,
}


def test_it_holds_the_table_and_the_outlines(tilewave, slide):
    Path("roi.geojson").write_text(json.dumps(ROI))
    options = ["--features", "full", "--roi", "roi.geojson", "--mpp", 0.37, "--stains", "hdab"]
    tilewave("nuclei", slide, "-o", ".", "--write", "table,geojson,parquet", *options)
    found, table = (
        geopandas.read_parquet("synthetic/nuclei.parquet"),
        pd.read_csv("synthetic/nuclei.csv"),
    )
    assert found.crs is None
    assert list(found.columns) == [*table.columns, "geometry"]
    assert set(found.annotation) == {"=é"}
    numbers = table.select_dtypes("number")
    assert np.allclose(found[numbers.columns].astype(float), numbers, 1e-7, 1e-6, equal_nan=True)
    features = json.loads(Path("synthetic/nuclei.geojson").read_text())["features"]
    outlines = [shapely.geometry.shape(feature["geometry"]) for feature in features]
    assert found.is_valid.all()
    assert shapely.equals_exact(found.geometry.to_numpy(), outlines, 0.011).all()
    query = "select count(*), sum(area), count(geometry) from 'synthetic/nuclei.parquet'"
    assert duckdb.sql(query).fetchall()[0] == pytest.approx(
        (len(table), table.area.sum(), len(table))
    )

    basic = set(features[0]["properties"]["measurements"])
    assert {"area_um2", "positive", "confidence"} < basic
    assert "solidity" not in basic
    tilewave("nuclei", slide, "-o", ".", "--geojson-columns", "all", "--resume", *options)
    features = json.loads(Path("synthetic/nuclei.geojson").read_text())["features"]
    assert set(features[0]["properties"]["measurements"]) == set(numbers.columns) - {"id"}


def test_row_groups_do_not_depend_on_tiles_or_ranks(tilewave):
    labels = np.arange(1, 40001, dtype="i4").reshape(200, 200).repeat(2, 0).repeat(3, 1)
    labels[0, 3] = 400  # So that one is in two pieces.
    tifffile.imwrite("labels.tif", labels)
    tifffile.imwrite("in.tif", labels.astype("f4"))
    for name, tile, ranks in [("one", 600, 1), ("three", 64, 3)]:
        tilewave(
            "apply",
            "measure",
            "labels.tif",
            "in.tif",
            "-o",
            f"{name}.parquet",
            "--tile",
            tile,
            ranks=ranks,
        )
    assert Path("one.parquet").read_bytes() == Path("three.parquet").read_bytes()
    assert parquet.ParquetFile("one.parquet").num_row_groups == 2
    found = geopandas.read_parquet("one.parquet")
    assert found.id.tolist() == list(range(1, 40001))
    assert found.label[found.geom_type == "MultiPolygon"].tolist() == [400]
    assert found.mean_intensity.tolist() == found.label.tolist()


@pytest.mark.parametrize(("shape", "value"), [((8, 8), 0), ((5, 8, 8), 255)])
def test_no_rows_and_no_outlines(tilewave, shape, value):
    tifffile.imwrite(
        "in.tif", np.full(shape, value, "u1"), imagej=True, metadata={"axes": "ZYX"[-len(shape) :]}
    )
    tilewave("apply", "measure", "in.tif", "in.tif", "-o", "out.parquet")
    found = pd.read_parquet("out.parquet")
    assert (len(found), "geometry" in found) == ((1, False) if value else (0, True))
    errors = tilewave(
        "apply", "measure", "in.tif", "in.tif", "-o", "out.parquet.gz", status=2
    ).stderr
    assert "only files of text" in errors
