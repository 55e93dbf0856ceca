import csv
import json
from pathlib import Path

import numpy as np
import tifffile
from PIL import Image

EVERYTHING = ["--write", "table,geojson,labels,mask,overlay"]
RESULTS = ["nuclei.csv", "nuclei.geojson", "labels.ome.tif", "mask.ome.tif", "overlay.jpg"]


def table_of(directory):
    with open(Path(directory) / "nuclei.csv") as file:
        rows = list(csv.DictReader(file))
    names = [name for name in rows[0] if name not in ("annotation", "class")]
    return {name: np.array([float(row[name] or "nan") for row in rows]) for name in names}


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


def mean_agreement(tilewave, folder, *options):
    """The AJI and Dice of a folder's pictures, whose results go to the current directory."""
    truths = sorted(folder.glob("*.labels.png"))
    pictures = [path.with_name(path.name.replace(".labels", "")) for path in truths]
    tilewave("nuclei", *pictures, "-o", ".", "--write", "labels", *options)
    scores = []
    for picture, path in zip(pictures, truths, strict=True):
        with Image.open(path) as image:
            truth = np.array(image)
        found = tifffile.imread(f"{picture.stem}/labels.ome.tif")
        factor = len(truth) // len(found)
        found = found.repeat(factor, 0).repeat(factor, 1)
        both = ((truth > 0) & (found > 0)).sum()
        dice = 2 * both / ((truth > 0).sum() + (found > 0).sum())
        scores.append((aggregated_jaccard_index(truth, found), dice))
    return np.mean(scores, axis=0)


def summary_of(directory):
    with open(Path(directory) / "summary.csv", newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def stained(vectors, amounts):
    """The RGB of stains with these optical densities."""
    vectors = np.array(vectors) / np.linalg.norm(vectors, axis=1, keepdims=True)
    return (245 * 10 ** -(np.stack(amounts, axis=-1) @ vectors)).round().clip(0, 255).astype("u1")
