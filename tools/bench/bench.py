"""Times the command beside OpenSlide, and single operations beside their peers, on real tissue."""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

import cohorts
import growth
import operations
import tifffile
import whole_slide
from dense_slide import write_slide, write_slide_at_40x
from peers import WORKS
from PIL import Image

OPERATIONS = [*WORKS, "network"]
PARTS = ["slide", "cohorts", "growth", "wavefronts", *OPERATIONS]
OPERATIONS_SIDE = 4096
WAVEFRONTS_SIDE = 2048
COHORT_SIDE = 12288


def make_slide(path: Path, side: int, programs: Path) -> Path:
    if data := os.environ.get("TILEWAVE_TEST_DATA"):
        write_slide(path, (side, side), Path(data, "nuclei/monuseg"))
    else:
        print("The slide is synthetic, and much easier. Set TILEWAVE_TEST_DATA for real tissue.")
        size = f"{side}x{side}"
        subprocess.run([programs / "tilewave", "synth", "-o", path, "--size", size], check=True)
    return path


def run(arguments: argparse.Namespace, scratch: Path) -> None:
    programs = arguments.build / "bin"
    rgb = tifffile.imread(make_slide(scratch / "small.svs", OPERATIONS_SIDE, programs))
    if "slide" in arguments.only:
        slide = arguments.slide or make_slide(scratch / "slide.svs", arguments.side, programs)
        picture, fine = scratch / "picture.png", None
        Image.fromarray(rgb[:1000, :1000]).save(picture)
        if not arguments.slide and (data := os.environ.get("TILEWAVE_TEST_DATA")):
            fine = scratch / "fine.svs"
            write_slide_at_40x(fine, arguments.side * 3 // 2, Path(data, "nuclei/monuseg"))
        whole_slide.compare(programs, scratch, slide, fine, picture, arguments.repeats)
    if "cohorts" in arguments.only:
        large = make_slide(scratch / "large.svs", COHORT_SIDE, programs)
        cohorts.compare(programs, scratch, large, rgb, arguments.repeats)
    if "growth" in arguments.only:
        growth.compare(programs, scratch)
    if names := [name for name in OPERATIONS if name in arguments.only]:
        operations.compare(programs, scratch, rgb, names, arguments.repeats)
    if "wavefronts" in arguments.only:
        tile = scratch / "tile.tif"
        tifffile.imwrite(tile, rgb[:WAVEFRONTS_SIDE, :WAVEFRONTS_SIDE])
        print(flush=True)
        subprocess.run([programs / "tilewave_wavefront_variants", tile], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/dev bench", description=__doc__)
    parser.add_argument("slide", type=Path, nargs="?", help="without one, a slide is made")
    parser.add_argument(
        "--only", nargs="+", choices=PARTS, default=PARTS, metavar="PART", help=", ".join(PARTS)
    )
    parser.add_argument("--side", type=int, default=16384, help="of the slide that is made")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    with tempfile.TemporaryDirectory() as name:
        run(parser.parse_args(), Path(name))


if __name__ == "__main__":
    main()
