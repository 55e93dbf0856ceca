"""Each failure gives one line, the right status and no file, on one rank and on three."""

import os
from pathlib import Path

import numpy as np
import pytest
import tifffile
from faults import ON_1_AND_3_RANKS, damage_a_tile
from PIL import Image


def first_half(slide, name):
    pixels = tifffile.imread(slide)
    if name.endswith(".svs"):
        Path(name).write_bytes(slide.read_bytes())
    elif name.endswith(".tif"):
        tifffile.imwrite(name, pixels, tile=(256, 256))
    else:
        Image.fromarray(pixels).save(name)
    os.truncate(name, Path(name).stat().st_size // 2)


BAD_INPUTS = {
    "missing.svs": (lambda *_: None, "no such file"),
    "empty.svs": (lambda _, name: Path(name).touch(), "is empty"),
    "text.svs": (lambda _, name: Path(name).write_text("id,x,y\n"), "not an image"),
    "folder.svs": (lambda _, name: Path(name).mkdir(), "directory"),
    "pipe.svs": (lambda _, name: os.mkfifo(name), "not a regular file"),
    "half.svs": (first_half, "truncated"),
    "half.tif": (first_half, "truncated"),
    "half.png": (first_half, "truncated"),
    "half.jpg": (first_half, "truncated"),
    "damaged.svs": (damage_a_tile, "the tile at x 512, y 512"),
    "grey.png": (lambda _, name: Image.new("L", (9, 9)).save(name), "8-bit RGB"),
}


@ON_1_AND_3_RANKS
def test_a_gpu_that_is_not_there(refused, slide, ranks):
    arguments = ["nuclei", slide, "-o", "out", "--devices"]
    refused([*arguments, "gpu"], 1, ["a GPU was asked for"], ranks=ranks, env={"STARPU_NCUDA": "0"})
    refused([*arguments, "cuda"], 2, ["all, cpu or gpu"], ranks=ranks)


@ON_1_AND_3_RANKS
@pytest.mark.parametrize("name", BAD_INPUTS)
def test_bad_input(refused, slide, name, ranks):
    make, cause = BAD_INPUTS[name]
    make(slide, name)
    options = ["--mpp", 0.5, "--tile", 256, "--write", "table,geojson,labels,mask"]
    refused(["nuclei", name, "-o", "new/out", *options], 1, [name, cause], ranks=ranks)


def test_an_unknown_pixel_size_names_the_flag(refused):
    Image.new("RGB", (9, 9)).save("a\nb.png", dpi=(72, 72))
    refused(["nuclei", "a\nb.png", "-o", "out"], 1, ["a b.png", "--default-mpp"])


@ON_1_AND_3_RANKS
def test_unwritable_output(refused, slide, ranks):
    Path("file").touch()
    Path("taken/synthetic/nuclei.geojson").mkdir(parents=True)
    for arguments, words in [
        (["nuclei", slide, "-o", "file/out"], ["file/out", "cannot create"]),
        (["nuclei", slide, "-o", "taken"], ["nuclei.geojson", "cannot write"]),
        (["nuclei", slide, "-o", "out", "--report", "absent/r.json"], ["absent/r.json"]),
        (["nuclei", slide, "-o", "out", "--memory", "4M", "--scratch", "file"], ["scratch"]),
        (["apply", "copy", slide, "-o", "absent/a.tif"], ["absent/a.tif", "cannot write"]),
    ]:
        refused(arguments, 1, words, ranks=ranks)


@ON_1_AND_3_RANKS
@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("", ["--help"]),
        ("nucleus a.png", ["unknown command 'nucleus'"]),
        ("nuclei a.png", ["--output is required"]),
        ("nuclei a.png --colour", ["unknown option '--colour'"]),
        ("nuclei a.png -o out --tile 0", ["--tile"]),
        ("nuclei a.png -o out --memory lots", ["--memory", "lots"]),
        ("nuclei a.png -o out --mpp -1", ["--mpp"]),
        ("nuclei a.png -o out --write table,pdf", ["--write", "pdf"]),
        ("nuclei a.png -o out --min-area 50 --max-area 9", ["max-area"]),
        (
            "nuclei a.png -o out --method stain --contrast 30",
            ["--contrast", "--method morphological"],
        ),
        ("nuclei a.png -o out --method morphological --min-score 0", ["--method stain"]),
        ("nuclei a.png -o out --method magic", ["stain or morphological", "magic"]),
        ("nuclei a.png -o out --max-radius-um nan", ["max-radius-um"]),
        ("nuclei a.png -o out --working-mpp 0", ["working-mpp"]),
        ("nuclei a.png -o out --region 1,2,3", ["--region", "X,Y,W,H"]),
        ("nuclei a.png -o out --region 1,2,0,4", ["--region"]),
        ("nuclei a.png -o out --target b.png", ["--normalize"]),
        ("nuclei a.png -o out --stains hdab --normalize macenko", ["for H&E"]),
        ("nuclei a.png -o out --gzip --write table", ["--gzip", "geojson"]),
        ("nuclei a.png b.png -o out --report r.json", ["single input"]),
        ("nuclei a.png -o out --report out/summary.csv", ["summary.csv", "another name"]),
        ("apply sharpen a.png -o b.png", ["unknown operation 'sharpen'"]),
        ("apply label a.png -o b.tif --connectivity 5", ["connectivity must be 4 or 8"]),
        ("apply copy a.png -o ./a.png", ["would replace an input"]),
        ("apply copy a.png -o b.png --report a.png", ["a.png", "another name"]),
        ("apply copy a.png -o b.png --report ./b.png", ["b.png", "another name"]),
        ("nuclei a.png -o out --report out/a/nuclei.csv", ["nuclei.csv", "another name"]),
        ("synth -o a.svs --size 100", ["--size"]),
    ],
)
def test_wrong_usage(refused, line, words, ranks):
    Image.new("RGB", (9, 9)).save("a.png")
    refused(line.split(), 2, words, ranks=ranks)


@ON_1_AND_3_RANKS
def test_a_bad_slide_does_not_stop_the_next(tilewave, slide, ranks):
    damage_a_tile(slide, "bad.svs")
    result = tilewave("nuclei", "bad.svs", slide, "-o", "out", status=1, ranks=ranks)
    assert "bad.svs" in result.stderr
    assert {path.name for path in Path("out").iterdir()} == {
        "synthetic",
        "summary.csv",
        "failures.csv",
        "index.html",
    }
    assert Path("out/synthetic/nuclei.csv").exists()


@ON_1_AND_3_RANKS
def test_a_task_beyond_the_budget_is_refused_instead_of_waiting(refused, slide, ranks):
    tifffile.imwrite("full.tif", np.ones((1100, 1500), np.uint8))
    for arguments in [
        ["measure", "full.tif", slide, "-o", "out.csv"],
        ["dilate", slide, "--radius", 900, "-o", "out.png"],
    ]:
        refused(["apply", *arguments, "--memory", "4M"], 1, ["allow at least"], ranks=ranks)


@pytest.mark.parametrize("mpp", [1e-3, 1000])
def test_a_pixel_size_that_shows_no_nuclei(refused, slide, mpp):
    refused(["nuclei", slide, "-o", "out", "--mpp", mpp], 1, ["--mpp"])


def test_side_outputs_may_lie_in_directories_that_are_yet_to_be_made(tilewave, slide):
    others = ["--trace", "out/synthetic/trace.json", "--dot", "out/graph.dot"]
    tilewave("nuclei", slide, "-o", "out", "--report", "out/copy.json", *others)
    assert Path("out/copy.json").read_text() == Path("out/synthetic/report.json").read_text()
    assert "out/synthetic/nuclei.csv" in Path("out/graph.dot").read_text()
    assert Path("out/synthetic/trace.json").exists()


def test_a_count_of_workers_that_is_no_number(refused):
    refused(["info"], 2, ["STARPU_NCPU", "'all'"], env={"STARPU_NCPU": "all"})


@ON_1_AND_3_RANKS
@pytest.mark.parametrize(
    "line",
    [
        "nuclei out/overlay/overlay.jpg -o out",
        "nuclei a.png out/a/overlay.jpg -o out",
        "nuclei link/overlay.jpg -o out",
        "nuclei a.png -o out --normalize macenko --target out/a/overlay.jpg",
        "nuclei a.png -o out --roi out/a/nuclei.geojson",
        "nuclei out/summary.csv -o out",
        "nuclei list.txt -o out --report list.txt",
        "apply convolve a.png --kernel kernel.txt -o b.tif --report kernel.txt",
        "apply mean picture.txt -o picture.txt",
        "regions a.png -o b.png --labels a.png",
        "cores a.png -o cores.csv --picture a.png",
    ],
)
def test_no_output_replaces_an_input(refused, line, ranks):
    for name in ["a.png", "picture.txt", "out/a/overlay.jpg", "out/overlay/overlay.jpg"]:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (9, 9)).save(name, "PNG")
    Path("link").symlink_to("out/overlay")
    Path("out/a/nuclei.geojson").write_text("{}")
    Path("out/summary.csv").write_text("path\na.png\n")
    Path("list.txt").write_text("a.png\n")
    Path("kernel.txt").write_text("1 2 1\n")
    refused(line.split(), 2, ["choose another"], ranks=ranks)
