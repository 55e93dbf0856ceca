"""A small file that claims too much is refused before memory is taken for it."""

import resource
import struct
import zlib
from pathlib import Path

import nibabel
import numpy as np
import pytest
from faults import ON_1_AND_3_RANKS

WIDTH, HEIGHT, SAMPLES, ROWS, TILE_WIDTH, TILE_HEIGHT = 256, 257, 277, 278, 322, 323


def tiff(changes, pages=1):
    tags = {WIDTH: 1, HEIGHT: 1, 258: 8, 259: 8, 262: 1, 273: 8, 279: 1, **changes}
    entries = b"".join(struct.pack("<HHII", tag, 4, 1, tags[tag]) for tag in sorted(tags))
    directory = struct.pack("<H", len(tags)) + entries
    following = [8 + page * (len(directory) + 4) for page in range(1, pages)] + [0]
    return b"II*\0\x08\0\0\0" + b"".join(directory + struct.pack("<I", at) for at in following)


def png(width, height):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(b"IDAT") + chunk(b"IEND")


def nifti(*shape):
    header = nibabel.Nifti2Header()
    header.set_data_shape(shape)
    header.set_data_offset(544)
    return header.binaryblock + bytes(100)


def keep_memory_small():
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


CLAIMS = {
    "side.tif": (lambda: tiff({WIDTH: 2**31}), "on a side"),
    "pixels.tif": (lambda: tiff({WIDTH: 2**29, HEIGHT: 2**29}), "in all"),
    "channels.tif": (lambda: tiff({SAMPLES: 60_000}), "60000 channels"),
    "strip.tif": (lambda: tiff({WIDTH: 10**5, HEIGHT: 10**5}), "4 GiB"),
    "tile.tif": (lambda: tiff({TILE_WIDTH: 2**17, TILE_HEIGHT: 2**17}), "4 GiB"),
    "strips.tif": (lambda: tiff({HEIGHT: 900_000, ROWS: 1}, pages=500), "more tiles or strips"),
    "pages.tif": (lambda: tiff({}, pages=200_001), "pages exceed"),
    "pixels.png": (lambda: png(10**5, 10**5), "4 GiB"),
    "side.png": (lambda: png(2**30, 1), "on a side"),
    "side.nii": (lambda: nifti(2**40, 2**40, 2**40), "on a side"),
    "volumes.nii": (lambda: nifti(2, 2, 2, 2**40, 2**40), "channels"),
    "short.nii": (lambda: nifti(9000, 9000, 9000), "truncated"),
}


@pytest.mark.parametrize("name", CLAIMS)
def test_a_header_beyond_the_limits(refused, name):
    make, cause = CLAIMS[name]
    Path(name).write_bytes(make())
    refused(["info", name], 1, [name, cause], preexec_fn=keep_memory_small)


@ON_1_AND_3_RANKS
def test_a_plan_beyond_the_limits(refused, slide, ranks):
    synth = ["synth", "-o", "a.svs", "--size"]
    refused([*synth, "200000x200000", "--tile", 16], 2, ["larger tiles"], ranks=ranks)
    refused([*synth, "9000x9000", "--tile", 8192, "--memory", "64M"], 2, ["64 MiB"], ranks=ranks)


def test_a_kernel_beyond_the_limit(refused, slide):
    np.savetxt("kernel.txt", np.ones((2049, 2049)), "%d")
    refused(["apply", "convolve", slide, "--kernel", "kernel.txt", "-o", "a.tif"], 2, ["limit"])


def test_json_beyond_the_limit(refused, tilewave, slide):
    deep = "[" * 300_000 + "]" * 300_000
    Path("deep.geojson").write_text(deep)
    refused(["nuclei", slide, "-o", "out", "--roi", "deep.geojson"], 1, ["100 levels"])

    command = ["nuclei", slide, "-o", "out", "--write", "table", "--resume"]
    tilewave(*command)
    report = Path("out/synthetic/report.json")
    report.write_text(report.read_text().replace("{", '{"deep": ' + deep + ",", 1))
    assert "written to" in tilewave(*command).stdout


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("resize --width 3000000 --height 3000000 -o a.tif", "in all"),
        ("pad --right 1000000000 --bottom 1000000000 -o a.tif", "too large"),
        ("resize --width 50000 --height 50000 -o a.nii.gz", "4 GiB"),
    ],
)
def test_an_output_beyond_the_limits(refused, slide, line, cause):
    name, *options = line.split()
    refused(["apply", name, slide, *options], 2, [cause], preexec_fn=keep_memory_small)
