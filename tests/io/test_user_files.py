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
        "0.5 -1 2;\n0 1.25 3;\n4 5 -6.5;",
    ],
)
def test_a_kernel_in_any_dialect(check_kernel, text):
    check_kernel(text.encode())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0,25;0,5;0,25", "semicolons"),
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
