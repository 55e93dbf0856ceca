import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image
from reading import EVERYTHING, mean_agreement, report_of, summary_of, table_of

BUILT_IN = Path(__file__).parents[2] / "codelets/network/nuclei.safetensors"
TABLE = ["--write", "table"]


@pytest.mark.parametrize(
    ("folder", "mpp", "stains", "least_aji"),
    [("nuclei/monuseg", 0.25, "he", 0.565), ("ihc/epcam", 0.5, "hdab", 0.56)],
)
def test_accuracy_on_images_that_were_never_trained_on(
    tilewave, data, folder, mpp, stains, least_aji
):
    aji, _ = mean_agreement(tilewave, data / folder, "--mpp", mpp)
    assert aji >= least_aji
    assert {row["stains"] for row in summary_of(".")} == {stains}


def test_ki67_agrees_with_peoples_counts(tilewave, data):
    tilewave("nuclei", data / "ihc/ki67-bcdata", "-o", ".", "--mpp", 0.25, *TABLE)
    errors = []
    for row in summary_of("."):
        with Path(row["path"]).with_suffix(".points.csv").open() as file:
            marked = np.mean([point["class"] == "positive" for point in csv.DictReader(file)])
        errors.append(abs(float(row["positive_fraction"]) - marked))
    assert len(errors) == 13
    assert np.mean(errors) <= 0.08


def test_keratin_has_almost_no_nuclei(tilewave, data):
    slide, keratin = data / "slides/CMU-1-Small-Region.svs", data / "cases/cmu-keratin.geojson"
    tilewave("nuclei", slide, "-o", ".", "--roi", keratin, *TABLE)
    assert report_of(slide.stem)["nuclei"] <= 15


def test_halved_colour_resolution_loses_few_nuclei(tilewave, data):
    pictures = [data / "cases" / name for name in ["chroma-420.jpg", "chroma-444-control.jpg"]]
    tilewave("nuclei", *pictures, "-o", ".", "--mpp", 0.5, *TABLE)
    halved, whole = (int(row["nuclei"]) for row in summary_of("."))
    assert halved == pytest.approx(whole, rel=0.05)


def test_confidence_is_the_networks_and_filters_nuclei(tilewave, slide):
    options = ["nuclei", slide, "--no-tissue-mask", *EVERYTHING]
    tilewave(*options, "-o", "all", "--min-confidence", 0)
    tilewave("apply", "infer", slide, "-o", "maps.tif")
    maps, labels = tifffile.imread("maps.tif"), tifffile.imread("all/synthetic/labels.ome.tif")
    inside = maps[0] if len(maps) == 4 else maps[..., 0]
    levels = np.bincount(labels.ravel(), inside.ravel())[1:] / np.bincount(labels.ravel())[1:]
    confidence = table_of("all/synthetic")["confidence"]
    assert confidence == pytest.approx(1 / (1 + np.exp((128 - levels) / 16)), abs=1e-6)
    least = np.median(confidence) + 1.5e-6
    tilewave(*options, "-o", "sure", "--min-confidence", least)
    assert np.array_equal(table_of("sure/synthetic")["confidence"], confidence[confidence > least])


def test_normalising_changes_the_intensities_but_not_the_nuclei(tilewave, slide):
    for how in ["none", "reinhard"]:
        tilewave("nuclei", slide, "-o", how, "--normalize", how, *TABLE)
    plain, normalised = table_of("none/synthetic"), table_of("reinhard/synthetic")
    assert [name for name in plain if (plain[name] != normalised[name]).any()] == ["mean_intensity"]


def test_coarser_input_is_enlarged_up_to_a_limit(tilewave, slide):
    Image.fromarray(tifffile.imread(slide)).reduce(2).save("coarse.png")
    tilewave("nuclei", slide, "-o", ".", *TABLE)
    tilewave("nuclei", "coarse.png", "-o", ".", "--mpp", 1, *TABLE)
    coarse, fine = report_of("coarse"), report_of("synthetic")
    assert coarse["working_resolution"] == fine["working_resolution"]
    assert coarse["nuclei"] == pytest.approx(fine["nuclei"], rel=0.1)
    for method in ["learned", "stain"]:
        result = tilewave(
            "nuclei", "coarse.png", "-o", "4", "--mpp=4", "--method", method, status=1
        )
        assert "not 4; give a finer scan" in result.stderr


@pytest.mark.parametrize(
    ("options", "method"),
    [
        ([], "learned"),
        (["--model", BUILT_IN], "learned"),
        (["--threshold-factor", 1.03], "stain"),
        (["--working-mpp", 1], "stain"),
        (["--contrast", 40], "morphological"),
    ],
)
def test_a_methods_own_option_chooses_it(tilewave, slide, options, method):
    tilewave("nuclei", slide, "-o", ".", "--region", "600,500,200,200", *TABLE, *options)
    assert summary_of(".")[0]["method"] == method
    assert ("confidence" in table_of("synthetic")) == (method == "learned")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--method", "stain", "--model", BUILT_IN], "--model needs --method learned"),
        (["--min-score", 0.2, "--contrast", 40], "but --min-score another"),
        (["--method", "learned", "--working-mpp", 0.25], "its model's 0.5 um"),
    ],
)
def test_options_of_another_method_are_refused(tilewave, slide, options, cause):
    assert cause in tilewave("nuclei", slide, "-o", "out", *options, status=2).stderr


def test_resume_knows_a_model_by_its_contents(tilewave, slide):
    nuclei = ["nuclei", slide, "-o", "out", "--region", "600,500,200,200", "--resume", *TABLE]
    tilewave(*nuclei)
    model = Path(shutil.copy(BUILT_IN, "mine.safetensors"))
    assert "skipped" in tilewave(*nuclei, "--model", model).stdout
    model.write_bytes(model.read_bytes().replace(b'"mpp":"0.5"', b'"mpp":"0.6"'))
    assert "skipped" not in tilewave(*nuclei, "--model", model).stdout
    assert (
        json.loads(Path("out/synthetic/report.json").read_text())["parameters"]["working-mpp"]
        == 0.6
    )
