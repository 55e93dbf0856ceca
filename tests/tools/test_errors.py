"""Each failure gives one line, the right status and no file, on one rank and on three."""

import os
import pty
import resource
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image

ON_1_AND_3_RANKS = pytest.mark.parametrize("ranks", [1, 3])


def all_files():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.fixture
def refused(tilewave):
    def check(arguments, status, words, **options):
        before = all_files()
        result = tilewave(*arguments, status=status, **options)
        assert len(result.stderr.splitlines()) == 1, result.stderr
        assert result.stderr.startswith("tilewave: ")
        assert all(word in result.stderr for word in words), result.stderr
        assert result.stdout == ""
        assert all_files() == before

    return check


def first_half(slide, name):
    pixels = tifffile.imread(slide)
    if name.endswith(".svs"):
        Path(name).write_bytes(slide.read_bytes())
    elif name.endswith(".tif"):
        tifffile.imwrite(name, pixels, tile=(256, 256))
    else:
        Image.fromarray(pixels).save(name)
    os.truncate(name, Path(name).stat().st_size // 2)


def damage_a_tile(slide, name):
    with tifffile.TiffFile(slide) as tiff:
        middle = tiff.pages[0].dataoffsets[14] + tiff.pages[0].databytecounts[14] // 2
    content = bytearray(slide.read_bytes())
    content[middle : middle + 2] = b"\xff\xd9"
    Path(name).write_bytes(content)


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
    refused(["nuclei", "a\nb.png", "-o", "out"], 1, ["a b.png", "--mpp"])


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


def test_a_write_that_fails_halfway_keeps_the_earlier_file(refused, slide):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))

    Path("out.tif").write_text("earlier")
    arguments = ["apply", "copy", slide, "-o", "out.tif"]
    # Several workers meet the limit at once.
    for workers in "2468":
        options = {"env": {"STARPU_NCPU": workers}, "preexec_fn": limit_file_size}
        refused(arguments, 1, ["out.tif", "cannot write"], **options)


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
        ("nuclei a.png -o out --contrast 30", ["--contrast", "--method morphological"]),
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
    assert {path.name for path in Path("out").iterdir()} == {"synthetic", "summary.csv"}
    assert Path("out/synthetic/nuclei.csv").exists()


@ON_1_AND_3_RANKS
def test_a_task_beyond_the_budget_is_refused_instead_of_waiting(refused, slide, ranks):
    tifffile.imwrite("full.tif", np.ones((1100, 1500), np.uint8))
    for arguments in [
        ["measure", "full.tif", slide, "-o", "out.csv"],
        ["dilate", slide, "--radius", 900, "-o", "out.png"],
    ]:
        refused(["apply", *arguments, "--memory", "4M"], 1, ["allow at least"], ranks=ranks)


@ON_1_AND_3_RANKS
def test_a_full_scratch_disk(tilewave, slide, ranks):
    Path("small").mkdir()
    mount = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    mount += ['mount -t tmpfs -o size=256k tmpfs small && exec "$@"', "sh"]
    if subprocess.run([*mount, "true"], capture_output=True, check=False).returncode != 0:
        pytest.skip("cannot mount a small disk")
    options = ["--memory", "1M", "--tile", 100, "--scratch", "small"]
    result = tilewave("nuclei", slide, "-o", "out", *options, status=1, ranks=ranks, within=mount)
    assert result.stderr.startswith("tilewave: small: the scratch disk is full")
    assert list(all_files()) == [Path("small")]


@pytest.mark.parametrize("mpp", [1e-9, 1000])
def test_a_pixel_size_that_shows_no_nuclei(refused, slide, mpp):
    refused(["nuclei", slide, "-o", "out", "--mpp", mpp], 1, ["--mpp"])


@pytest.mark.parametrize("dtype", [np.uint16, np.int32])
def test_labels_are_not_taken_for_a_mask(refused, dtype):
    tifffile.imwrite("labels.tif", np.array([[1, 2]], dtype))
    refused(["apply", "measure", "labels.tif", "labels.tif", "-o", "a.csv"], 2, ["would merge"])


def test_results_of_an_earlier_run_are_pointed_out(tilewave, slide):
    tilewave("nuclei", slide, "-o", "out", "--write", "mask", "--report", "out/copy.json")
    result = tilewave("nuclei", slide, "-o", "out", "--write", "table")
    assert "mask.ome.tif is from an earlier run" in result.stderr


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGTERM])
def test_long_work_shows_progress_and_cleans_up_when_interrupted(tilewave, interruption):
    screen, terminal = pty.openpty()
    command = tilewave.command("synth", "-o", "huge.svs", "--size", "200000x200000")

    def heed_the_signal():
        signal.signal(interruption, signal.SIG_DFL)

    with subprocess.Popen(command, stderr=terminal, preexec_fn=heed_the_signal) as process:
        os.close(terminal)
        try:
            shown = os.read(screen, 200)
            assert list(Path().iterdir()), "the unfinished file"
            process.send_signal(interruption)
            assert process.wait(timeout=20) == -interruption
        finally:
            process.kill()
            os.close(screen)
    assert b"huge.svs [---" in shown
    assert not list(Path().iterdir())
