import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import shapely
from reading import report_of, summary_of
from shapely.geometry import box, mapping, shape

STAR = shapely.Polygon(
    [
        (700 + r * np.cos(a), 520 + r * np.sin(a))
        for a, r in zip(np.arange(14) * np.pi / 7, [640, 330] * 7, strict=True)
    ]
)
DRAWN = [
    ("big", "Tumor", STAR.difference(box(640.3, 700.2, 760.9, 790.7))),
    ("nested", "Stroma", shapely.Point(600.2, 430.1).buffer(130.5)),
    ("nested", "Stroma", box(660.1, 380.3, 760.2, 470.4) | box(20.2, 20.3, 190.1, 160.7)),
    ("fold", "Ignore*", shapely.LineString([(300, 100), (1200, 900)]).buffer(35.3)),
    ('=SUM(1,"é")', "<b>", box(1200.3, 800.1, 1700, 1300)),
    (None, None, box(1300.4, 30.3, 1302.1, 31.7)),
]
NAMES = ["big", "nested", "nested (2)", '\'=SUM(1,"é")', "5"]


def write_geojson(path, drawn):
    features = [
        {
            "type": "Feature",
            "geometry": mapping(outline),
            "properties": {"name": name, "classification": {"name": kind}} if name else {},
        }
        for name, kind, outline in drawn
    ]
    Path(path).write_text(json.dumps({"type": "FeatureCollection", "features": features}))


def own_parts(drawn, bounds):
    ignored = [outline for _, kind, outline in drawn if kind == "Ignore*"]
    counted = [outline for _, kind, outline in drawn if kind != "Ignore*"]
    return [
        (outline & bounds)
        - shapely.union_all(ignored + [o for o in counted if o.area < outline.area])
        for outline in counted
    ]


def read(path):
    return pd.read_csv(path, dtype={"annotation": str})


def check_against_shapely(directory, everything, parts, mpp):
    nuclei, rows = read(f"{directory}/nuclei.csv"), read(f"{directory}/per-annotation.csv")
    for part, (_, row) in zip(parts, rows.iterrows(), strict=True):
        inside = everything[shapely.contains_xy(part, everything.x + 0.5, everything.y + 0.5)]
        own = nuclei[nuclei.annotation == row.annotation]
        assert own[["x", "y"]].to_numpy().tolist() == inside[["x", "y"]].to_numpy().tolist()
        assert set(own["class"]) <= {row["class"]}
        assert row.nuclei == len(inside)
        assert row.area_mm2 == pytest.approx(part.area * mpp**2 / 1e6, rel=1e-6)
        assert row.tissue_area_mm2 <= row.area_mm2 * (1 + 1e-9)
        expected = [
            inside.area_um2.mean(),
            inside.area_um2.std(),
            *inside.area_um2.quantile([0.25, 0.5, 0.75]),
        ]
        found = [row[f"area_um2_{name}"] for name in ["mean", "sd", "q1", "median", "q3"]]
        assert found == pytest.approx(expected, nan_ok=True)
    assert len(nuclei) == rows.nuclei.sum()
    assert report_of(directory)["signature"]["tissue_area_mm2"] == pytest.approx(
        rows.tissue_area_mm2.sum()
    )
    return rows


@pytest.fixture(scope="module")
def everything(tilewave, slide, tmp_path_factory):
    output = tmp_path_factory.mktemp("whole")
    tilewave("nuclei", slide, "-o", output, "--write", "table")
    return pd.read_csv(output / "synthetic/nuclei.csv")


@pytest.mark.parametrize("region", [(0, 0, 1500, 1100), (500, 300, 850, 600)])
def test_nested_and_ignored_annotations_equal_shapely(tilewave, slide, everything, region):
    write_geojson("roi.geojson", DRAWN)
    Path("list.csv").write_text(f"path,patient\n{slide},P7\n")
    x, y, width, height = region
    options = ["--roi", "roi.geojson", "--region", f"{x},{y},{width},{height}"]
    tilewave("nuclei", "list.csv", "-o", "out", *options)
    parts = own_parts(DRAWN, box(x, y, x + width, y + height))
    rows = check_against_shapely("out/synthetic", everything, parts, 0.5)
    assert rows.annotation.tolist() == NAMES
    assert rows["class"].tolist() == ["Tumor", "Stroma", "Stroma", "<b>", "Unclassified"]

    classes = pd.read_csv("out/per-class.csv").set_index("class")
    nuclei = read("out/synthetic/nuclei.csv")
    assert classes.nuclei.to_dict() == rows.groupby("class").nuclei.sum().to_dict()
    assert classes.area_mm2["Stroma"] == pytest.approx(rows.area_mm2[1:3].sum())
    assert classes.area_um2_median["Stroma"] == pytest.approx(
        nuclei.area_um2[nuclei["class"] == "Stroma"].median()
    )
    assert set(zip(classes.slide, classes.patient, strict=True)) == {("synthetic", "P7")}
    features = json.loads(Path("out/synthetic/nuclei.geojson").read_text())["features"]
    assert [f["properties"]["class"] for f in features] == nuclei["class"].tolist()

    tilewave("nuclei", "list.csv", "-o", "again", *options, "--tile", 173, ranks=3)
    for name in [
        "per-class.csv",
        "summary.csv",
        "synthetic/per-annotation.csv",
        "synthetic/nuclei.csv",
    ]:
        assert Path("again", name).read_bytes() == Path("out", name).read_bytes()


def test_ignoring_alone_leaves_the_rest_of_the_slide(tilewave, slide, everything):
    write_geojson("roi.geojson", DRAWN[3:4])
    tilewave("nuclei", slide, "-o", "out", "--roi", "roi.geojson")
    check_against_shapely("out/synthetic", everything, [box(0, 0, 1500, 1100) - DRAWN[3][2]], 0.5)
    tilewave("nuclei", slide, "-o", "out")
    assert not Path("out/per-class.csv").exists()
    assert Path("out/synthetic/earlier-1/per-annotation.csv").exists()


def test_the_classes_on_the_cmu_slide(tilewave, data):
    slide, roi = data / "slides/CMU-1-Small-Region.svs", next(data.rglob("cmu-classes.geojson"))
    tilewave("nuclei", slide, "-o", "whole")
    tilewave("nuclei", slide, "-o", "out", "--roi", roi)
    drawn = [
        (None, feature["properties"]["classification"]["name"], shape(feature["geometry"]))
        for feature in json.loads(roi.read_text())["features"]
    ]
    rows = check_against_shapely(
        f"out/{slide.stem}",
        pd.read_csv(f"whole/{slide.stem}/nuclei.csv"),
        own_parts(drawn, box(0, 0, 2220, 2967)),
        float(summary_of("out")[0]["mpp"]),
    )
    assert rows["class"].tolist() == ["Tumor", "Stroma"]


def corners(tag, points, sign="."):
    lines = [f'<{tag} Order="{n}" X="{x}" Y="{y}"/>' for n, (x, y) in enumerate(points)]
    return "".join(lines).replace(".", sign)


TRIANGLE, HOLE = (
    [(100.5, 100.25), (1300.5, 200), (600, 1000.75)],
    [(500, 300), (800, 300), (700, 600)],
)


def test_imagescope_has_layers_ellipses_and_negative_regions(tilewave, slide, everything):
    def region(points, kind, more=""):
        vertices = corners("Vertex", points)
        return f'<Region Type="{kind}" {more}><Vertices>{vertices}</Vertices></Region>'

    tumour = region(TRIANGLE, 0, 'Text="first"') + region(HOLE, 0, 'NegativeROA="1"')
    other = region([(1100, 700), (1450, 900)], 2) + region(TRIANGLE, 4)
    Path("rois").mkdir()
    Path("rois/synthetic.xml").write_text(
        f'<Annotations><Annotation Id="1" Name="Tumour"><Regions>{tumour}</Regions></Annotation>'
        f'<Annotation Id="2" Name=""><Regions>{other}</Regions></Annotation></Annotations>',
        encoding="utf-16",
    )
    tilewave("nuclei", slide, "-o", "out", "--roi", "rois")
    ellipse = shapely.affinity.scale(shapely.Point(1275, 800).buffer(1, 180), 175, 100)
    parts = [shapely.Polygon(TRIANGLE, [HOLE]), ellipse]
    rows = check_against_shapely("out/synthetic", everything, parts, 0.5)
    assert rows[["annotation", "class"]].to_numpy().tolist() == [
        ["first", "Tumour"],
        ["2", "Layer 2"],
    ]


@pytest.mark.parametrize("sign", ".,")
def test_asap_has_groups(tilewave, slide, everything, sign):
    annotations = "".join(
        f'<Annotation Name="A{n}" Type="{kind}" PartOfGroup="{group}"><Coordinates>'
        f"{corners('Coordinate', points, sign)}</Coordinates></Annotation>"
        for n, (kind, group, points) in enumerate(
            [("Polygon", "tumor", TRIANGLE), ("Spline", "None", HOLE), ("PointSet", "None", HOLE)]
        )
    )
    Path("roi.xml").write_text(
        f"<ASAP_Annotations><Annotations>{annotations}</Annotations></ASAP_Annotations>"
    )
    tilewave("nuclei", slide, "-o", "out", "--roi", "roi.xml")
    parts = [shapely.Polygon(TRIANGLE, [HOLE]), shapely.Polygon(HOLE)]
    rows = check_against_shapely("out/synthetic", everything, parts, 0.5)
    assert rows["class"].tolist() == ["tumor", "Unclassified"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<Annotations>\n<Annotation>", "not valid XML on line 2"),
        ("<annotations><ndpviewstate/></annotations>", "neither ImageScope's nor ASAP's"),
        ("<Annotations/>", "no annotation with an area"),
        (
            '<Annotations><Annotation><Regions><Region><Vertices><Vertex X="1e" Y="2"/>'
            "</Vertices></Region></Regions></Annotation></Annotations>",
            "X is '1e', which is no number",
        ),
    ],
)
def test_bad_xml_is_refused(tilewave, slide, text, cause):
    Path("roi.xml").write_text(text)
    assert cause in tilewave("nuclei", slide, "-o", "out", "--roi", "roi.xml", status=1).stderr


def test_numbers_with_extreme_exponents_are_zero(tilewave, slide, everything):
    ring = "[[0e69, 1e-400], [700, 0], [700, 600], [0, 600], [0, 0]]"
    Path("roi.geojson").write_text(f'{{"type": "Polygon", "coordinates": [{ring}]}}')
    tilewave("nuclei", slide, "-o", "out", "--roi", "roi.geojson")
    check_against_shapely("out/synthetic", everything, [box(0, 0, 700, 600)], 0.5)
