import json
import os
import shutil
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
import shapely
import tifffile
from PIL import Image
from reading import EVERYTHING, RESULTS, report_of, summary_of, table_of

MPP = ["--mpp", 0.5]


@pytest.fixture
def picture(slide):
    pixels = tifffile.imread(slide)

    def save(name, number=0):
        Path(name).parent.mkdir(exist_ok=True)
        Image.fromarray(pixels[350:650, 400 + 20 * number :][:, :300]).save(name, format="PNG")
        return name

    return save


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_folder_gives_what_its_slides_give_alone(tilewave, slide, picture, ranks):
    names = [picture(f"in/{number:02}.png", number) for number in range(6)]
    shutil.copy(slide, "in/large.SVS")
    Path("in/broken.tif").write_text("nothing")
    Path("in/notes.txt").write_text("nothing")
    # With so little memory, the large one is shared by all ranks.
    options = [*MPP, *EVERYTHING, "--memory", "100M"]
    result = tilewave("nuclei", "in", names[0], "-o", "out", *options, ranks=ranks, status=1)
    (complaint,) = result.stderr.splitlines()
    assert "broken.tif" in complaint
    rows = summary_of("out")
    assert [row["path"] for row in rows] == [*names, "in/large.SVS"]
    assert [len(report_of(f"out/{name}")["ranks"]) for name in ["00", "large"]] == [1, ranks]
    for row in [rows[3], rows[-1]]:
        tilewave("nuclei", row["path"], "-o", "alone", *options)
        assert summary_of("alone")[0] == row
        for name in RESULTS:
            alone = Path("alone", row["slide"], name).read_bytes()
            assert Path("out", row["slide"], name).read_bytes() == alone


def test_the_signature_sums_up_the_table(tilewave, slide):
    tilewave("nuclei", slide, "-o", ".", "--features", "full", "--no-tissue-mask", ranks=2)
    (row,), table = summary_of("."), table_of("synthetic")
    expected = {"nuclei": len(table["id"]), "tissue_area_mm2": 0.75 * 0.55}
    expected["nuclei_per_mm2"] = expected["nuclei"] / expected["tissue_area_mm2"]
    for name in set(table) - {"id", "x", "y", "box_x_um", "box_y_um"}:
        values = [
            table[name].mean(),
            table[name].std(ddof=1),
            *np.percentile(table[name], [25, 50, 75]),
        ]
        kinds = [f"{name}_{kind}" for kind in ["mean", "sd", "q1", "median", "q3"]]
        expected |= dict(zip(kinds, values, strict=True))
    signature = list(row)[2 : list(row).index("mpp")]
    assert {name: float(row[name]) for name in signature} == pytest.approx(
        expected, abs=1e-7, rel=1e-9
    )


def test_namesakes_keep_their_own_directories(tilewave, picture):
    names = ["a/x.png", "b/x.png", "b/X.jpg", "a/x-2.png", "a/summary.csv.png"]
    for number, name in enumerate(names):
        picture(name, number)
    tilewave("nuclei", *names[:4], "-o", "out", *MPP)
    owners = {row["slide"]: row["path"] for row in summary_of("out")}
    assert owners == dict(zip(["x", "x-3", "X-4", "x-2"], names, strict=False))
    tilewave("nuclei", picture("c/x.png", 7), names[4], names[1], "-o", "out", *MPP)
    later = {row["slide"]: row["path"] for row in summary_of("out")}
    assert later.items() > owners.items()
    assert sorted(later.values()) == sorted([*names, "c/x.png"])
    tilewave("nuclei", names[0], "-o", "out", *MPP, "--min-score", 0.3)
    rows = summary_of("out")
    assert [row["method"] for row in rows] == ["stain"] + ["learned"] * 5
    assert [row["confidence_mean"] == "" for row in rows] == [True] + [False] * 5
    assert len({row["parameters"] for row in rows[1:]} - {rows[0]["parameters"]}) == 1


@pytest.mark.parametrize("ranks", [1, 2])
def test_resume_repeats_only_what_has_changed(tilewave, picture, ranks):
    names = [picture(f"{name}.png", number) for number, name in enumerate("abcde")]

    def repeated(*options):
        output = tilewave("nuclei", *names, "-o", "out", *MPP, "--resume", *options, ranks=ranks)
        return "".join(
            sorted(line[0] for line in output.stdout.splitlines() if "skipped" not in line)
        )

    assert repeated() == "abcde"
    summary = Path("out/summary.csv").read_bytes()
    Path("out/summary.csv").unlink()
    assert repeated("--tile", 100, "--write", "table") == ""
    assert Path("out/summary.csv").read_bytes() == summary
    picture("a.png", 9)
    os.truncate("out/b/nuclei.csv", 100)
    Path("out/c/overlay.jpg").unlink()
    Path("out/d/report.json").write_text('{"format_version": 1, "input": 3}')
    assert repeated() == "abcd"
    assert repeated(*EVERYTHING) == "abcde"
    assert repeated("--threshold-factor", 1.2) == "abcde"


def annotation(shape, kind="annotation"):
    geometry = shapely.geometry.mapping(shape)
    return {"type": "Feature", "geometry": geometry, "properties": {"objectType": kind}}


@pytest.mark.parametrize(("region", "has_roi"), [(True, False), (False, True), (True, True)])
def test_a_selection_keeps_the_whole_slides_nuclei_within_it(tilewave, slide, region, has_roi):
    ring = shapely.Point(600, 500).buffer(250) - shapely.Point(620, 480).buffer(90)
    pair = shapely.MultiPolygon(
        [shapely.box(700, 400, 950, 600), shapely.box(1000, 700, 1900, 800)]
    )
    others = [
        annotation(shapely.Point(5, 5)),
        annotation(shapely.box(0, 0, 1500, 1100), "detection"),
    ]
    features = [annotation(ring), annotation(pair), *others]
    Path("rois").mkdir()
    Path("rois/synthetic.geojson").write_text(
        json.dumps({"type": "FeatureCollection", "features": features})
    )
    area, options = shapely.box(0, 0, 1500, 1100), ["--no-tissue-mask", *EVERYTHING]
    tilewave("nuclei", slide, "-o", "whole", *options)
    if region:
        area, options = (
            area & shapely.box(450, 301, 1100, 2000),
            [*options, "--region=450,301,650,5000"],
        )
    if has_roi:
        roi = "rois" if region else "rois/synthetic.geojson"
        area, options = area & (ring | pair), [*options, "--roi", roi]
    tilewave("nuclei", slide, "-o", "part", "--tile", 128, *options, ranks=2)

    whole, part = table_of("whole/synthetic"), table_of("part/synthetic")
    inside = shapely.contains_xy(area, whole["x"] + 0.500001, whole["y"] + 0.500001)
    assert 10 < inside.sum() < len(inside)
    assert all(np.array_equal(part[name], whole[name][inside]) for name in list(part)[1:])
    assert float(summary_of("part")[0]["tissue_area_mm2"]) == pytest.approx(
        area.area / 4e6, rel=0.01
    )
    labels = tifffile.imread("part/synthetic/labels.ome.tif")
    assert labels.shape == ((799, 650) if region else (1100, 1500))
    assert np.array_equal(np.unique(labels)[1:], part["id"])
    assert report_of("part/synthetic")["tiles_skipped"] > 0


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "not valid JSON"),
        ('{"type": "Point", "coordinates": [1, 2]}', "no annotation with an area"),
        ('{"type": "Polygon", "coordinates": [[1, 2]]}', "corners"),
        ('{"type": "Polygon", "coordinates": [[[0, 0], [1e300, 0], [0, 9]]]}', "corner"),
        ('{"type": "Polygon", "coordinates": [[[-9, -9], [-5, -9], [-5, -5]]]}', "lies on it"),
    ],
)
def test_bad_annotations_are_refused(tilewave, slide, text, cause):
    Path("roi.geojson").write_text(text)
    (line,) = tilewave(
        "nuclei", slide, "-o", "out", "--roi", "roi.geojson", status=1
    ).stderr.splitlines()
    assert "roi.geojson" in line
    assert cause in line
    assert not Path("out/synthetic").exists()


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.sources, self.texts = [], [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.sources += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)


@pytest.mark.parametrize(
    "name", ["<script>alert(1)<p>", '=1+1,"x" & {0}', "-@é 組織\n2", os.fsdecode(b"caf\xe9")]
)
def test_a_files_name_stays_text(tilewave, picture, name):
    picture(f"./{name}.png")
    for _ in range(2):
        tilewave("nuclei", "-o", "out", *MPP, "--resume", "--", f"{name}.png")
    shown = os.fsencode(name).decode(errors="replace")
    (row,) = summary_of("out")
    guard = "'" if name[0] in "=-" else ""
    assert (row["slide"], row["path"]) == (guard + shown, f"{guard}{shown}.png")
    page = Page(Path("out", name, "report.html"))
    assert f"{shown}.png" in page.texts
    assert "script" not in page.tags
    assert page.tags.count("svg") == 13
    assert len(page.sources) == 4
    assert all(source.startswith("data:image/jpeg;base64,/9j/") for source in page.sources)
