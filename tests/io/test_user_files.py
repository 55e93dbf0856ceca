"""Text is taken as editors and spreadsheets save it."""

import json
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image
from scipy import ndimage

SAVED = {
    "plain": lambda text: text.encode(),
    "notepad": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac": lambda text: text.replace("\n", "\r").encode(),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "big-endian": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "untidy": lambda text: ("\n \n" + text.replace("\n", " \t\n\n  ")).encode(),
    "no last line end": lambda text: text.rstrip().encode(),
}
HOWEVER_SAVED = pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
KERNEL = np.array([[0.5, -1, 2], [0, 1.25, 3], [4, 5, -6.5]])
GREY = np.random.default_rng(3).integers(0, 256, (20, 30), np.uint8)


@pytest.fixture
def check_kernel(tilewave):
    def check(content):
        Path("kernel.csv").write_bytes(content)
        tifffile.imwrite("in.tif", GREY)
        tilewave("apply", "convolve", "in.tif", "-o", "out.tif", "--kernel", "kernel.csv")
        expected = ndimage.convolve(GREY.astype(float), KERNEL)
        assert np.array_equal(tifffile.imread("out.tif")[1:-1, 1:-1], expected[1:-1, 1:-1])

    return check


@HOWEVER_SAVED
def test_a_kernel(check_kernel, save):
    check_kernel(save("0.5,-1,2\n0,1.25,3\n4,5,-6.5\n"))


@pytest.mark.parametrize(
    "text",
    [
        "0.5 \u22121\u00a0+2\n0   1.25 3e0\n4 5 -6.5",
        "0,5;-1;2\n0;1,25;3\n;;\n4;5;-6,5\n",
        "0,5\t-1\t2\n0\t1,25\t3\n4\t5\t-6,5\n",
        '"0,5",-1,2\n0,"1,25",3\n4,5,"-6,5"\n',
        "0.5,\t-1,\t2,\n0,\t1.25,\t3,\n4,\t5,\t-6.5",
        "0.5,-1,2;0,1.25,3;4,5,-6.5",
        "0,5 -1 2\n0 1,25 3\n4 5 -6,5",
        "sep=;\n# Mine\n;0,5;-1;2\n;0;1,250;3\n;4;5;-6,5",
        "0.5 -1 2;\n0 1.25 3;\n4 5 -6.5;",
    ],
)
def test_a_kernel_in_any_dialect(check_kernel, text):
    check_kernel(text.encode())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0,25;0,5;0,25", "semicolons"),
        ("1,,\n,1,\n,,1", "line 2 has an empty cell"),
        ("1\t\t\n\t1\t\n\t\t1", "line 2 has an empty cell"),
        ("1,,-1\n2,,-2\n1,,-1", "line 1 has an empty cell"),
        ("0,25\n0,5\n0,25", "ambiguous"),
        ('"1,040",2\n3,4', "'1,040' is ambiguous"),
        ("#DIV/0!,2\n3,4", "not a number"),
        ("1 2\n3", "differ in length"),
        ("a,b\n1,2", "'a' is not a number"),
        ("\n", "at least one number"),
    ],
)
def test_a_doubtful_kernel_is_refused(tilewave, slide, text, cause):
    Path("k.txt").write_text(text)
    error = tilewave(
        "apply", "convolve", slide, "-o", "a.tif", "--kernel", "k.txt", status=2
    ).stderr
    assert "k.txt" in error
    assert cause in error


@pytest.fixture
def slides_listed(tilewave):
    def names(list_name, content):
        Path("lists").mkdir()
        for name in ["é 1.png", "b, c.png", "lists/#d.png"]:
            Image.new("RGB", (9, 9), "white").save(name)
        Path("lists", list_name).write_bytes(content)
        tilewave("nuclei", Path("lists", list_name), "-o", "out", "--mpp", 0.5, "--write", "table")
        return {path.name for path in Path("out").iterdir() if path.is_dir()}

    return names


@HOWEVER_SAVED
def test_a_list_of_inputs(slides_listed, save):
    text = '# Today\né 1.png\n"b, c.png"\n#d.png\n'
    assert slides_listed("slides.txt", save(text)) == {"é 1", "b, c", "#d"}


@pytest.mark.parametrize("separator", ",;\t")
def test_a_table_of_inputs(slides_listed, separator):
    text = 'Case|"Path"|Note\n1|"b, c.png"|x\n||\n2| #d.png\n'.replace("|", separator)
    assert slides_listed("slides.csv", SAVED["notepad"](text)) == {"b, c", "#d"}


@pytest.mark.parametrize(
    "text",
    [
        'note,path\n"fold\nrescan",é 1.png\nfine,#d.png\n',
        'note,path\n5" block,é 1.png\n"fold\nrescan",#d.png\n',
        'Cohort "March\n\nFilename;Patient\né 1.png;P1\n;\n#d.png;P2\n',
        "sep=|\nFile Name|Note\né 1.png|a,b;c\nlists\\#d.png|\n",
        "path\né 1.png\npath\n#d.png\n",
        "e\u0301 1.png;;\n#d.png\n;;\n",
    ],
)
def test_a_list_as_people_write_it(slides_listed, text):
    assert slides_listed("slides.csv", text.encode()) == {"é 1", "#d"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"path,note\na.png,x\n,y\n", "line 3 of list.csv has no path"),
        (b'path,note\na.png,"open\nb.png,y\n', "quotation mark on line 2"),
        (b'note,path\n"5" block,b.png\nfine,"a.png"\n', "quotation mark on line 2"),
        (b"path,mpp\na.png,0,25\n", "line 2 of list.csv has more cells"),
        (b'path,mpp\na.png,"1,040"\n', "'1,040' is ambiguous"),
        (b"path\n\xe9.png\n", "not in UTF-8"),
        (b"a.png,P1\n", "a column named path"),
        (b"path,Path\na.png,a.png\n", "two columns"),
    ],
)
def test_a_doubtful_list_is_explained(tilewave, content, cause):
    Image.new("RGB", (9, 9), "white").save("a.png")
    Path("list.csv").write_bytes(content)
    assert cause in tilewave("nuclei", "list.csv", "-o", "out", "--mpp", 0.5, status=1).stderr


@pytest.mark.parametrize("kernel", ["1,,;,1,;,,1", "0,1 0,2 0,1"])
def test_a_doubtful_kernel_on_the_command_line(tilewave, slide, kernel):
    assert (
        "kernel"
        in tilewave("apply", "convolve", slide, "-o", "a.tif", "--kernel", kernel, status=2).stderr
    )


RING = [[400, 350], [700, 350], [700, 650], [400, 350]]
REGIONS = {
    "a.geojson": json.dumps({"type": "Polygon", "coordinates": [RING], "name": "[é"}, indent=1),
    "a.csv": "row,column,x,y,radius\n1,1,550,500,100\n1,2,800,500,90.5\n",
}


@pytest.mark.parametrize("name", REGIONS)
def test_regions(tilewave, slide, name):
    tables = set()
    for save in SAVED.values():
        Path(name).write_bytes(save(REGIONS[name]))
        tilewave("nuclei", slide, "-o", "out", "--write", "table", "--roi", name)
        tables.add(Path("out/synthetic/nuclei.csv").read_text())
    (table,) = tables
    assert table.count("\n") > 10


@pytest.mark.parametrize(
    "mark", [{"id": "PathCellObject"}, {"properties": {"object_type": "detection"}}]
)
def test_annotations_of_older_qupaths(tilewave, slide, mark):
    def feature(ring, more):
        return {"type": "Feature", "geometry": {"type": "Polygon", "coordinates": [ring]}, **more}

    measured = {"properties": {"measurements": [float("nan"), float("-inf")], "name": "NaN"}}
    everything = feature([[0, 0], [9000, 0], [0, 9000], [0, 0]], mark)
    Path("old.geojson").write_text(json.dumps([feature(RING, measured), everything]))
    Path("new.geojson").write_text(json.dumps(feature(RING, {"properties": {"name": "NaN"}})))
    for name in ["old", "new"]:
        tilewave("nuclei", slide, "-o", name, "--write", "table", "--roi", f"{name}.geojson")
    assert len({path.read_text() for path in Path().glob("*/synthetic/nuclei.csv")}) == 1
