"""Runs work that could outgrow its pixels under `--memory 256M`, at one and at ten times a size."""

import json
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import imagecodecs
import numpy as np
import tifffile

TILE = 512


def write_square(path: Path, side: int, tile_at: Callable[[int, int], np.ndarray]) -> int:
    tiles = (tile_at(y, x) for y in range(0, side, TILE) for x in range(0, side, TILE))
    layout = {"tile": (TILE, TILE), "compression": "zstd"}
    tifffile.imwrite(path, tiles, shape=(side, side), dtype="uint8", **layout)
    return side**2


def disc(path: Path, side: int) -> int:
    def tile_at(top: int, left: int) -> np.ndarray:
        y, x = np.ogrid[top : top + TILE, left : left + TILE]
        return (np.hypot(y - side / 2, x - side / 2) < 0.49 * side).astype(np.uint8)

    return write_square(path, side, tile_at)


def noise(path: Path, side: int) -> int:
    sheet = (np.random.default_rng(1).random((2 * TILE, 2 * TILE)) < 0.1).astype(np.uint8)
    return write_square(path, side, lambda y, x: sheet[y % 499 :, x % 499 :][:TILE, :TILE].copy())


def volume(path: Path, side: int) -> int:
    voxels = np.random.default_rng(1).integers(0, 256, (side,) * 3, np.uint8)
    tifffile.imwrite(path, voxels)
    return side**3


def strips(path: Path, height: int) -> int:
    width, rows = 98304, 16
    strip = np.broadcast_to(np.uint8(np.arange(width) // 512)[:, None], (rows, width, 3))

    def encoded() -> Iterator[bytes]:
        yield from [bytes(imagecodecs.zstd_encode(strip.copy()))] * (height // rows)

    shape = height, width, 3
    tifffile.imwrite(
        path, encoded(), shape=shape, dtype="uint8", rowsperstrip=rows, compression="zstd"
    )
    return width * height


CASES: list[tuple[str, Callable[[Path, int], int], tuple[int, int], str]] = [
    ("distance", disc, (4096, 12952), "out.tif"),
    ("watershed", disc, (6476, 20480), "out.tif"),
    ("count", noise, (12288, 38858), "out.txt"),
    ("gaussian --sigma 100", volume, (41, 88), "out.tif"),
    ("copy", strips, (1024, 10240), "out.tif"),
]


def compare(programs: Path, scratch: Path) -> None:
    source, report = scratch / "growing.tif", scratch / "growing.json"
    print("\nUnder --memory 256M\n| Work | Input | Seconds | ns per pixel | Peak MB | Decodes |")
    for work, write, sizes, output in CASES:
        for size in sizes:
            pixels = write(source, size)
            command = [
                programs / "tilewave",
                "apply",
                *work.split(),
                source,
                "-o",
                scratch / output,
            ]
            command += ["--memory", "256M", "--scratch", scratch, "--report", report, "--quiet"]
            start = time.perf_counter()
            result = subprocess.run(
                list(map(str, command)), capture_output=True, text=True, check=False
            )
            seconds = time.perf_counter() - start
            outcome = result.stderr.strip()
            if result.returncode == 0:
                found = json.loads(report.read_text())
                outcome = f"{found['peak_memory_bytes'] / 1e6:.0f} | {found['decodes']}"
            cells = f"{write.__name__} of {size} | {seconds:.1f} | {1e9 * seconds / pixels:.1f}"
            print(f"| {work} | {cells} | {outcome} |", flush=True)
