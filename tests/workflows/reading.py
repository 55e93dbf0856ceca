import csv
import json
from pathlib import Path

import numpy as np

EVERYTHING = ["--write", "table,geojson,labels,mask,overlay"]
RESULTS = ["nuclei.csv", "nuclei.geojson", "labels.ome.tif", "mask.ome.tif", "overlay.jpg"]


def table_of(directory):
    with open(Path(directory) / "nuclei.csv") as file:
        rows = list(csv.DictReader(file))
    return {name: np.array([float(row[name] or "nan") for row in rows]) for name in rows[0]}


def report_of(directory):
    return json.loads((Path(directory) / "report.json").read_text())


def aggregated_jaccard_index(truth, found):
    columns = found.max() + 1
    pairs = np.bincount(
        (truth.astype(np.int64) * columns + found).ravel(), minlength=(truth.max() + 1) * columns
    )
    pairs = pairs.reshape(-1, columns)
    overlap, found_areas = pairs[1:, 1:], pairs.sum(axis=0)[1:]
    truth_areas = pairs.sum(axis=1)[1:]
    union = truth_areas[:, None] + found_areas - overlap
    rows, best = np.arange(len(overlap)), (overlap / union).argmax(axis=1)
    hit = overlap[rows, best] > 0
    unions = np.where(hit, union[rows, best], truth_areas).sum()
    return overlap[rows, best].sum() / (unions + np.delete(found_areas, best[hit]).sum())


def summary_of(directory):
    with open(Path(directory) / "summary.csv", newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def stained(vectors, amounts):
    """The RGB of stains with these optical densities."""
    vectors = np.array(vectors) / np.linalg.norm(vectors, axis=1, keepdims=True)
    return (245 * 10 ** -(np.stack(amounts, axis=-1) @ vectors)).round().clip(0, 255).astype("u1")
