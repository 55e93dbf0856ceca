import json
from pathlib import Path

import numpy as np
import pytest
import tifffile
from scipy import optimize, spatial
from skimage import draw


def table(path):
    return np.atleast_1d(np.genfromtxt(path, delimiter=",", names=True))


def centres(rows):
    return np.column_stack([rows["x"], rows["y"]])


@pytest.mark.parametrize("name", ["158871", "ABC_105_1_010_1"])
def test_real_arrays(tilewave, data, name):
    tilewave("cores", data / f"tma/{name}.png", "-o", "cores.csv")
    found = table("cores.csv")
    marked = json.loads((data / f"tma/{name}.json").read_text())
    apart = spatial.distance.cdist(centres(found), [(core["x"], core["y"]) for core in marked])
    is_near = apart < marked[0]["radius"]
    matched = is_near[optimize.linear_sum_assignment(is_near, maximize=True)].sum()
    print(f"{matched} of {len(marked)} cores, and {len(found) - matched} false ones")
    assert matched >= 0.95 * len(marked)
    assert matched >= 0.95 * len(found)


@pytest.mark.parametrize(
    ("degrees", "radius", "pitch"), [(0, 40, 2.6), (-12, 100, 2.15), (25, 18, 3.5), (0, 60, 2.02)]
)
def test_a_turned_and_uneven_grid_with_gaps(tilewave, degrees, radius, pitch):
    random = np.random.default_rng(radius)
    side = int(12 * pitch * radius)
    image = np.clip(random.normal(238, 1.5, (side, side, 1)) + np.zeros(3), 0, 255).astype(np.uint8)
    drawn = {}
    for row, column in np.ndindex(6, 8):
        if row == 3 or (column not in (0, 7) and random.random() < 0.15):
            continue
        place = complex(column - 3.5, 1.15 * (row - 2.5)) * pitch + complex(
            *random.normal(0, 0.04, 2)
        )
        place = place * radius * np.exp(1j * np.radians(degrees)) + complex(side, side) / 2
        drawn[row + 1, column + 1] = place.real, place.imag
        image[draw.disk((place.imag, place.real), radius)] = random.integers(120, 225, 3)
    image[-side // 50 :] = 90  # The coverslip's edge.
    tifffile.imwrite("in.tif", image)
    tilewave("cores", "in.tif", "-o", "cores.csv", "--picture", "cores.png", ranks=2)
    found = table("cores.csv")
    assert [(core["row"], core["column"]) for core in found] == list(drawn)
    assert abs(centres(found) - list(drawn.values())).max() < 0.15 * radius
    assert radius < found["radius"][0] < 1.3 * radius


@pytest.mark.parametrize(("width", "pitch"), [(0.7, 150), (0.6, 210)])
def test_cores_that_the_blade_has_pressed_oval(tilewave, width, pitch):
    image = np.full((900, 1200, 3), 240, np.uint8)
    ovals = [
        draw.ellipse(120 + row * pitch, 140 + column * pitch, 70, 70 * width)
        for row, column in np.ndindex(4, 5)
    ]
    for oval in ovals:
        image[oval] = 190, 120, 170
    tifffile.imwrite("in.tif", image)
    tilewave("cores", "in.tif", "-o", "cores.csv")
    for core, (y, x) in zip(table("cores.csv"), ovals, strict=True):
        assert np.mean(np.hypot(x - core["x"], y - core["y"]) < core["radius"]) > 0.98


def test_bare_glass_has_no_cores(tilewave):
    tifffile.imwrite("in.tif", np.full((300, 400), 240, np.uint8))
    tilewave("cores", "in.tif", "-o", "cores.csv")
    assert Path("cores.csv").read_text() == "row,column,x,y,radius\n"


def test_nuclei_core_by_core(tilewave, slide):
    Path("cores.csv").write_text(
        '"note","x",y,radius,row,column\r\n"a, b",600,500,200,1,1\r\n'
        ",950,520,140,1,2\r\n,20,20,9,2,1\r\n"
    )
    tilewave("nuclei", slide, "-o", "all", "--write", "table")
    for ranks in [1, 3]:
        tilewave(
            "nuclei", slide, "-o", ranks, "--roi", "cores.csv", "--tile", 300 * ranks, ranks=ranks
        )
    assert (
        Path("1/synthetic/per-core.csv").read_bytes()
        == Path("3/synthetic/per-core.csv").read_bytes()
    )
    everything, nuclei, cores = map(
        table, ["all/synthetic/nuclei.csv", "1/synthetic/nuclei.csv", "1/synthetic/per-core.csv"]
    )
    assert (cores["nuclei"] > 10).tolist() == [True, True, False]
    for core in cores[:2]:
        inside = everything[
            np.hypot(everything["x"] - core["x"], everything["y"] - core["y"]) < core["radius"]
        ]
        own = nuclei[
            (nuclei["core_row"] == core["row"]) & (nuclei["core_column"] == core["column"])
        ]
        assert abs(len(inside) - len(own)) <= 2  # Those within half a pixel of the rim.
        assert [core["nuclei"], core["area_mean"], core["area_sd"]] == pytest.approx(
            [len(own), own["area"].mean(), own["area"].std(ddof=1)]
        )

    again = ["nuclei", slide, "-o", 1, "--roi", "cores.csv", "--resume"]
    assert "skipped" in tilewave(*again).stdout
    Path("1/synthetic/per-core.csv").unlink()
    assert "skipped" not in tilewave(*again).stdout
    tilewave("nuclei", slide, "-o", 1)
    assert not Path("1/synthetic/per-core.csv").exists()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("row,column,x,y\n1,1,5,5\n", "no column radius"),
        ("row,column,x,y,radius\n1,1,5,five,9\n", "line 2 has no usable y"),
        ("row,column,x,y,radius\n1,1,5,5,9\n1,1,50,5,9\n", "line 3 repeats"),
        ("row,column,x,y,radius\n1,1,5,5,5,9\n", "line 2 has more fields"),
        ("row,column,x,y,radius\n", "no core"),
        ('row,column,x,y,radius\n1,1,"1,040",5,9\n', "'1,040' is ambiguous"),
        ("row;column;x;y;radius\n1;1;1.040;5;9\n", "'1.040' is ambiguous"),
    ],
)
def test_a_bad_table_of_cores_is_explained(tilewave, slide, text, cause):
    Path("cores.csv").write_text(text)
    assert cause in tilewave("nuclei", slide, "-o", "out", "--roi", "cores.csv", status=1).stderr


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffRow;Column;X;Y;Radius\r\n1;2;600,5;500;90\r\n",
        'sep=;\nArray 7\n\n Row ;Column;X;Y;Radius;Note\n;;\n1;2;600,500;500;90,0;"a\nb"\n',
        "row\tcolumn\tx\ty\tradius\n1\t2\t600.5\t500\t90",
    ],
)
def test_cores_as_a_spreadsheet_saves_them(tilewave, slide, text):
    Path("cores.csv").write_text(text)
    tilewave("nuclei", slide, "-o", "out", "--roi", "cores.csv", "--write", "table")
    assert table("out/synthetic/per-core.csv")[0].tolist()[:6] == (1, 1, 2, 600.5, 500, 90)


@pytest.mark.parametrize(
    "row", ['1,2,"1,040",500.5,90', "1;2;1.040;500,5;90", "1;2;1 040;500,5;90"]
)
def test_thousands_where_other_numbers_show_the_decimal_mark(tilewave, slide, row):
    Path("cores.csv").write_text("row,column,x,y,radius\n".replace(",", row[1]) + row)
    tilewave("nuclei", slide, "-o", "out", "--roi", "cores.csv", "--write", "table")
    assert table("out/synthetic/per-core.csv")[0].tolist()[3:5] == (1040, 500.5)
