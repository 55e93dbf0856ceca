"""Times cohorts of small pictures and of large slides against one such slide, by the pixel."""

import shutil
import statistics
from pathlib import Path

import numpy as np
import tifffile
from PIL import Image
from ratios import describe_ratios
from whole_slide import Contender

PICTURES, SIDE, SLIDES = 1000, 1000, 10


def write_pictures(folder: Path, rgb: np.ndarray) -> None:
    """As JPEG, so that they are decoded as the slide's tiles are."""
    folder.mkdir()
    corners = np.random.default_rng(1).integers(0, len(rgb) - SIDE, (PICTURES, 2))
    for number, (y, x) in enumerate(corners):
        picture = Image.fromarray(rgb[y : y + SIDE, x : x + SIDE])
        picture.save(folder / f"{number}.jpg", quality=70, keep_rgb=True)


def compare(programs: Path, scratch: Path, slide: Path, rgb: np.ndarray, repeats: int) -> None:
    pictures, slides, out = scratch / "pictures", scratch / "slides", scratch / "cohort"
    write_pictures(pictures, rgb)
    slides.mkdir()
    for number in range(SLIDES):
        shutil.copy(slide, slides / f"{number}.svs")
    with tifffile.TiffFile(slide) as file:
        one = file.series[0].size // 3
    alone = "one slide"
    works = {
        alone: (slide, one),
        f"{SLIDES} such slides": (slides, SLIDES * one),
        f"{PICTURES} pictures of {SIDE} x {SIDE}": (pictures, PICTURES * SIDE**2),
    }
    options: list[object] = ["-o", out, "--mpp", 0.5, "--write", "table", "--quiet"]
    times: dict[str, list[float]] = {name: [] for name in works}
    for _ in range(repeats):
        for name, (given, pixels) in works.items():
            shutil.rmtree(out, ignore_errors=True)
            contender = Contender([programs / "tilewave", "nuclei", given, *options], workers=2)
            times[name].append(1e9 * contender.seconds() / pixels)
    print(f"\nTwo workers, median of {repeats}\n| Work | ns per pixel | Ratio | Its range |")
    for name, own in times.items():
        ratio = describe_ratios(own, times[alone])
        print(f"| {name} | {statistics.median(own):.1f} | {ratio} |", flush=True)
