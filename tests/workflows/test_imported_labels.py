import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import scanners
import tifffile
from reading import summary_of


def test_our_own_labels_give_our_own_table(tilewave, slide):
    options = ["--features", "full", "--write", "table,labels,geojson,overlay"]
    tilewave("nuclei", slide, "-o", "first", *options)
    labels = ["--labels", "first/synthetic/labels.ome.tif"]
    tilewave("nuclei", slide, "-o", "again", *options, *labels, "--tile", 300, ranks=3)
    first, again = (pd.read_csv(f"{name}/synthetic/nuclei.csv") for name in ("first", "again"))
    assert list(again.label) == list(first.id)
    pd.testing.assert_frame_equal(again.drop(columns="label"), first.drop(columns="confidence"))
    assert summary_of("again")[0]["method"] == "labels"


def two_that_touch(shape):
    labels = np.zeros(shape, np.uint16)
    labels[70:80, 70:80], labels[70:80, 80:95] = 900, 7
    return labels


def test_each_slide_takes_its_labels_from_a_folder_or_a_list(tilewave):
    scanners.save_section("slides/a.png", 3)
    Path("labels").mkdir()
    tifffile.imwrite("labels/a.tif", two_that_touch(scanners.section(3).shape[:2]))
    shutil.copy("labels/a.tif", "other.tif")
    Path("list.csv").write_text("path,labels\nslides/a.png,other.tif\n")
    tilewave("nuclei", "slides", "-o", "by-folder", "--labels", "labels")
    tilewave("nuclei", "list.csv", "-o", "by-list")
    for name in ("by-folder", "by-list"):
        table = pd.read_csv(f"{name}/a/nuclei.csv")
        assert (list(table.label), list(table.area)) == ([900, 7], [100, 150])


def test_labels_of_another_size_are_refused(tilewave):
    scanners.save_section("a.png", 3)
    tifffile.imwrite("crop.tif", two_that_touch((128, 112)))
    result = tilewave("nuclei", "a.png", "-o", "out", "--labels", "crop.tif", status=1)
    assert "crop.tif" in result.stderr
    assert "112 x 128" in result.stderr
