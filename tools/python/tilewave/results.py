"""Tables in memory, and results on the disk."""

import gzip
import json
from pathlib import Path
from typing import Any

import numpy as np

from ._core import Error
from .arrays import Array
from .session import FilePath

# Where an object is, or what it was called: no feature of it.
POSITIONS = {"id", "x", "y", "z", "label", "core", "core_row", "core_column"}


class Rows:
    """A row for each object. Polars, DuckDB and pyarrow take it by Arrow's C interface."""

    def __init__(self, table: Any) -> None:
        self._table = table

    def __len__(self) -> int:
        return int(self._table.num_rows)

    def __repr__(self) -> str:
        return (
            f"<tilewave.{type(self).__name__}: {len(self)} rows, {self._table.num_columns} columns>"
        )

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._table.__arrow_c_stream__(requested_schema)

    def to_pandas(self) -> Any:
        return self._table.to_pandas()

    def to_anndata(self) -> Any:
        """The features are `X`, the centroids `obsm["spatial"]`, and all else is in `obs`."""
        import anndata

        frame = self.to_pandas()
        frame.index = frame["id"].astype(str).astype(object).rename(None)
        features = [
            name
            for name in frame.select_dtypes(["number", "bool"])
            if name not in POSITIONS and not name.startswith(("box_x_", "box_y_", "box_z_"))
        ]
        others = frame.drop(columns=features)
        for name in others.select_dtypes(exclude="number"):
            others[name] = others[name].astype(object).astype("category")
        axes = [axis for axis in "xyz" if axis in frame]
        data = anndata.AnnData(frame[features].to_numpy(np.float32), obs=others)
        data.var_names = features
        if axes:
            data.obsm["spatial"] = frame[axes].to_numpy(float)
        return data


def rows_of(names: list[str], types: list[int], values: Array) -> Rows:
    import pyarrow

    kinds = [pyarrow.float64(), pyarrow.int64(), pyarrow.bool_()]  # As ColumnType.
    columns = [
        pyarrow.array(column, from_pandas=True).cast(kinds[kind])
        for column, kind in zip(values.T, types, strict=True)
    ]
    return Rows(pyarrow.table([np.arange(1, len(values) + 1), *columns], ["id", *names]))


class Nuclei(Rows):
    """The nuclei of a slide. `report` is its report.json."""

    def __init__(
        self, table: Any, report: dict[str, Any], outlines: Any, directory: Path | None
    ) -> None:
        super().__init__(table)
        self.report = report
        self.directory = directory
        self._outlines = outlines

    def to_geopandas(self) -> Any:
        """With the outlines, in full-resolution pixels."""
        import geopandas

        if self._outlines is not None:
            return geopandas.GeoDataFrame(
                self.to_pandas(), geometry=geopandas.GeoSeries.from_wkb(self._outlines)
            )
        from shapely.geometry import shape

        names = [name for name in self.report["files"] if ".geojson" in name]
        if self.directory is None or not names:
            raise Error("no outlines were written; give write='table,parquet'")
        outlines = []
        for name in sorted(names, key=lambda name: (len(name), name)):
            text = (self.directory / name).read_bytes()
            features = json.loads(gzip.decompress(text) if name.endswith(".gz") else text)[
                "features"
            ]
            outlines += [shape(feature["geometry"]) for feature in features]
        return geopandas.GeoDataFrame(self.to_pandas(), geometry=outlines)


def _read_csv(path: Path, texts: list[str]) -> Any:
    import pyarrow
    from pyarrow import compute, csv

    table = csv.read_csv(
        path,
        parse_options=csv.ParseOptions(newlines_in_values=True),
        convert_options=csv.ConvertOptions(
            column_types=dict.fromkeys(texts, pyarrow.string()),
            null_values=[""],
            true_values=[],
            false_values=[],
        ),
    )
    columns = []
    for column in table.columns:
        if column.type == pyarrow.string():
            # The apostrophe that keeps a spreadsheet from running it.
            column = compute.replace_substring_regex(column, r"^'([=+\-@\t\r])", r"\1")
        columns.append(column.cast(pyarrow.float64()) if column.type == pyarrow.null() else column)
    return pyarrow.table(columns, table.column_names)


def read_nuclei(directory: FilePath) -> Nuclei:
    """From a slide's directory of results, such as "results/slide"."""
    from pyarrow import parquet

    folder = Path(directory)
    if not (folder / "report.json").is_file():
        raise Error(f"{folder}: it has no report.json; name one slide's directory of results")
    report = json.loads((folder / "report.json").read_bytes())
    files, outlines = report["files"], None
    if "nuclei.parquet" in files:
        outlines = parquet.read_table(folder / "nuclei.parquet", columns=["geometry"])[0].to_numpy()
    if "nuclei.csv" in files:
        table = _read_csv(folder / "nuclei.csv", ["annotation", "class"])
    elif outlines is not None:
        table = parquet.read_table(folder / "nuclei.parquet").drop_columns("geometry")
    else:
        raise Error(f"{folder}: no table was written; give write='table' or 'parquet'")
    return Nuclei(table, report, outlines, folder)


def read_summary(directory: FilePath) -> Any:
    """A cohort's summary.csv as a pandas table. The columns of its list stay text."""
    folder = Path(directory)
    texts = {"slide", "path", "parameters"}
    for report in folder.glob("*/report.json"):
        for name, _ in json.loads(report.read_bytes()).get("input", {}).get("columns", []):
            texts |= {name, f"list_{name}"}
    return _read_csv(folder / "summary.csv", sorted(texts)).to_pandas()
