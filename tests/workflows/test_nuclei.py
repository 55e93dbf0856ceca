import json
from pathlib import Path

import numpy as np
import pytest
import shapely
import tifffile
from PIL import Image
from reading import EVERYTHING, RESULTS, aggregated_jaccard_index, report_of, summary_of, table_of
from skimage import measure

MORPHOLOGICAL = ["--method", "morphological"]


@pytest.fixture(scope="module")
def results(tilewave, slide, tmp_path_factory):
    output = tmp_path_factory.mktemp("results")
    tilewave("nuclei", slide, "-o", output, *EVERYTHING)
    return output / "synthetic"


def test_a_real_slide_gives_what_scikit_image_gives(tilewave, data):
    path = data / "slides/CMU-1-Small-Region.svs"
    tilewave(
        "nuclei", path, "-o", ".", "--method", "morphological", "--no-tissue-mask", *EVERYTHING
    )
    expected = data / "expected"
    with Image.open(expected / f"{path.stem}.mask.png") as mask:
        assert np.array_equal(tifffile.imread(f"{path.stem}/mask.ome.tif"), mask)
    truth = tifffile.imread(expected / f"{path.stem}.labels.tif")
    assert aggregated_jaccard_index(truth, tifffile.imread(f"{path.stem}/labels.ome.tif")) >= 0.97
    assert report_of(path.stem)["nuclei"] == truth.max()


@pytest.mark.parametrize("source", ["synthetic", "real"])
@pytest.mark.parametrize(
    "method", [MORPHOLOGICAL, [], ["--method=stain", "--features=full", "--normalize=macenko"]]
)
def test_files_are_identical_however_the_work_is_cut(tilewave, slide, source, method, request):
    if source == "real":
        slide = request.getfixturevalue("data") / "slides/CMU-1-Small-Region.svs"
    runs = [
        (["--tile", 256], 1, {"STARPU_NCPU": "1"}),
        (["--tile", 1000], 1, {"STARPU_NCPU": "2"}),
        (["--tile", 4096], 1, {"STARPU_SCHED": "eager"}),
        ([], 3, {}),
        (["--tile", 100], 3, {"STARPU_SCHED": "dmda"}),
        (["--tile", 128, "--memory", "3M", "--scratch", "scratch"], 2, {"STARPU_NCPU": "1"}),
    ]
    for index, (options, ranks, env) in enumerate(runs):
        arguments = ["nuclei", slide, "-o", index, *EVERYTHING, *method, *options]
        tilewave(*arguments, ranks=ranks, env=env)
        assert Path(f"{index}/summary.csv").read_bytes() == Path("0/summary.csv").read_bytes()
        for name in RESULTS:
            first = Path("0", slide.stem, name).read_bytes()
            assert Path(str(index), slide.stem, name).read_bytes() == first, (options, name)
    assert report_of(f"5/{slide.stem}")["spilled_bytes"] > 0 or method != MORPHOLOGICAL
    assert not list(Path("scratch").iterdir())


def test_no_policy_hangs_when_memory_is_short(tilewave):
    tilewave("synth", "-o", "large.svs", "--size", "3000x3000")
    tables = set()
    for policy in ["dmda", "dmdas"] * 3 + ["eager", "lws", "prio", "ws"]:
        env = {"STARPU_SCHED": policy, "STARPU_NCPU": "3"}
        options = ["--tile", 128, "--memory", "4M", *EVERYTHING, *MORPHOLOGICAL]
        tilewave("nuclei", "large.svs", "-o", ".", *options, ranks=2, env=env)
        tables.add(Path("large/nuclei.csv").read_bytes())
    assert len(tables) == 1


def test_features_are_those_of_regionprops(results, slide):
    table = table_of(results)
    labels = tifffile.imread(results / "labels.ome.tif")
    grey = (tifffile.imread(slide) @ [77, 150, 29] + 128) // 256
    regions = measure.regionprops(labels, grey)
    assert len(regions) > 100
    assert list(table)[:4] == ["id", "x", "y", "area"]
    definitions = {
        "id": lambda r: r.label,
        "x": lambda r: r.centroid[1],
        "y": lambda r: r.centroid[0],
        "area": lambda r: r.area,
        "area_um2": lambda r: r.area / 4,
        "box_x_um": lambda r: r.bbox[1] / 2,
        "box_y_um": lambda r: r.bbox[0] / 2,
        "box_width_um": lambda r: r.image.shape[1] / 2,
        "box_height_um": lambda r: r.image.shape[0] / 2,
        "perimeter_um": lambda r: r.perimeter / 2,
        "major_axis_um": lambda r: r.axis_major_length / 2,
        "minor_axis_um": lambda r: r.axis_minor_length / 2,
        "eccentricity": lambda r: r.eccentricity,
        "circularity": lambda r: 4 * np.pi * r.area / r.perimeter**2,
        "extent": lambda r: r.extent,
        "mean_intensity": lambda r: r.intensity_mean,
    }
    assert set(table) == {*definitions, "orientation", "confidence"}
    for name, definition in definitions.items():
        assert table[name] == pytest.approx([definition(r) for r in regions], abs=1e-5), name
    # An axis has no direction, and a round nucleus has no axis.
    turn = table["orientation"] - [r.orientation for r in regions]
    assert np.abs(np.sin(turn))[table["eccentricity"] > 0.01].max() < 1e-5


def test_the_report_counts_the_work(tilewave, slide):
    nuclei = ["nuclei", slide, *MORPHOLOGICAL]
    tilewave(*nuclei, "-o", "all", "--tile", 256, "--no-tissue-mask", "--write", "table")
    tilewave(*nuclei, "-o", "tissue", "--tile", 64, "--report", "copy.json", "--dot", "g.dot")
    everything, tissue = report_of("all/synthetic"), report_of("tissue/synthetic")
    assert everything["format_version"] == 1
    assert [everything[key] for key in ("tiles", "tiles_skipped")] == [30, 0]
    (reading,) = (entry for entry in everything["operations"] if entry["name"] == "read")
    assert reading["tasks"] == 30 < everything["decodes"], "once, and for the overview"
    assert everything["wavefront_rounds"] > 0
    assert everything["spilled_bytes"] == 0
    assert everything["nuclei"] == len(table_of("all/synthetic")["id"])
    assert everything["working_resolution"]["mpp"] == 0.5
    assert everything["parameters"]["opening-radius"] == 9
    assert tissue["tiles_skipped"] > tissue["tiles"] / 10
    assert tissue["nuclei"] == everything["nuclei"]
    assert json.loads(Path("copy.json").read_text()) == tissue
    assert "reconstruct" in Path("g.dot").read_text()
    names = {path.name for path in Path("tissue/synthetic").iterdir()}
    assert names == {"nuclei.csv", "nuclei.geojson", "overlay.jpg", "report.json", "report.html"}


def test_finer_input_is_averaged_and_reported_at_full_resolution(tilewave, slide, results):
    doubled = tifffile.imread(slide).repeat(2, axis=0).repeat(2, axis=1)
    tifffile.imwrite("fine.tif", doubled, tile=(240, 240))
    tilewave("nuclei", "fine.tif", "-o", ".", "--mpp", 0.25, *EVERYTHING)
    fine, coarse = table_of("fine"), table_of(results)
    assert fine["x"] == pytest.approx(2 * coarse["x"] + 0.5, abs=1e-5)
    assert np.array_equal(fine["area"], 4 * coarse["area"])
    assert np.array_equal(fine["perimeter_um"], coarse["perimeter_um"])
    labels = tifffile.imread("fine/labels.ome.tif")
    assert np.array_equal(labels, tifffile.imread(results / "labels.ome.tif"))
    features = json.loads(Path("fine/nuclei.geojson").read_text())["features"]
    centres = np.array([shapely.geometry.shape(f["geometry"]).centroid.coords[0] for f in features])
    assert centres == pytest.approx(np.c_[fine["x"], fine["y"]] + 0.5, abs=0.02)


def test_coarser_input_scales_the_sizes(tilewave, slide, results):
    Image.fromarray(tifffile.imread(slide)).reduce(2).save("coarse.png")
    tilewave("nuclei", "coarse.png", "-o", ".", "--mpp", 1, "--method", "stain")
    assert report_of("coarse")["working_resolution"] == {"width": 750, "height": 550, "mpp": 1}
    assert report_of("coarse")["nuclei"] == pytest.approx(report_of(results)["nuclei"], rel=0.1)


@pytest.mark.parametrize("size", [(1, 1), (700, 3), (600, 500)])
@pytest.mark.parametrize("method", [MORPHOLOGICAL, ["--features=full", "--normalize=reinhard"]])
def test_bare_glass_gives_valid_empty_results(tilewave, size, method):
    Image.new("RGB", size, (242, 242, 242)).save("glass.png")
    tilewave("nuclei", "glass.png", "-o", ".", "--mpp", 0.5, *EVERYTHING, *method)
    assert [(row["nuclei"], row["area_mean"]) for row in summary_of(".")] == [("0", "")]
    assert len(Path("glass/nuclei.csv").read_text().splitlines()) == 1
    assert json.loads(Path("glass/nuclei.geojson").read_text())["features"] == []
    assert not tifffile.imread("glass/labels.ome.tif").any()
    assert report_of("glass")["tiles_skipped"] == report_of("glass")["tiles"]


def test_clumps_beyond_the_limit_are_reported(tilewave, slide):
    nuclei = ["nuclei", slide, *MORPHOLOGICAL, "--write", "table"]
    tilewave(*nuclei, "-o", "all")
    result = tilewave(*nuclei, "-o", ".", "--clump-max-side", 25)
    report = report_of("synthetic")
    assert f"{report['dropped_objects']} clump(s)" in result.stderr
    assert 0 < report["dropped_objects"] <= report_of("all/synthetic")["nuclei"] - report["nuclei"]


def test_the_overlay_shows_outlines_on_the_nuclei(results):
    with Image.open(results / "overlay.jpg") as picture:
        red, green, blue = np.array(picture).astype(int).transpose(2, 0, 1)
    outlines = (green > red + 100) & (green > blue + 80)
    tissue_border = (blue > red + 120) & (blue > green + 60)
    assert outlines[:, -900:].sum() > 3000
    assert not outlines[:, :-900].any()
    assert tissue_border[:, :-900].sum() > 1000


def test_the_examples_run(example, slide):
    example("measure_nuclei")(slide, "nuclei.csv", ranks=2)
    assert len(table_of(".")["id"]) > 100
    example("own_operation")(slide, "edges.ome.tif")
    red = np.pad(tifffile.imread(slide)[..., 0].astype(int), ((0, 0), (2, 2)), constant_values=255)
    assert np.array_equal(tifffile.imread("edges.ome.tif"), abs(red[:, 4:] - red[:, :-4]))
