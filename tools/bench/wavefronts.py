"""Times our reconstruction against the variants of Gomes and Teodoro (2015), on real tissue."""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

from dense_slide import write_slide


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/dev bench-wavefronts", description=__doc__)
    parser.add_argument("--side", type=int, default=2048, help="of the one tile")
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if not (data := os.environ.get("TILEWAVE_TEST_DATA")):
        parser.error("TILEWAVE_TEST_DATA must name the tissue")
    with tempfile.TemporaryDirectory() as name:
        slide = Path(name, "slide.svs")
        write_slide(slide, (arguments.side,) * 2, Path(data, "nuclei/monuseg"))
        subprocess.run([arguments.build / "bin/tilewave_wavefront_variants", slide], check=True)


if __name__ == "__main__":
    main()
