"""Times the work on a table beside the run that makes it, for few and for many nuclei."""

import argparse
import json
import math
import os
import subprocess
import tempfile
from pathlib import Path

from dense_slide import write_slide

PIXELS_PER_NUCLEUS = 626
GROUPS = (("filter", "join"), ("neighbours", "centroids"))


def measure(build: Path, images: Path, nuclei: int) -> str:
    side = round(math.sqrt(nuclei * PIXELS_PER_NUCLEUS))
    with tempfile.TemporaryDirectory() as name:
        slide = Path(name, "slide.svs")
        write_slide(slide, (side, side), images)
        command = [build / "bin/tilewave_tables", slide, Path(name, "out.csv")]
        report, found = json.loads(subprocess.check_output(command))
    seconds = {entry["name"]: entry["seconds"] for entry in report["operations"]}
    parts = [sum(seconds[name] for name in seconds if name.startswith(group)) for group in GROUPS]
    rest = sum(seconds.values()) - sum(parts)
    shares = " | ".join(f"{1e6 * part / found:.2f} | {part / rest:.1%}" for part in parts)
    memory = report["peak_memory_bytes"] / 1e9
    return f"| {found:,} | {report['seconds']:.1f} | {memory:.2f} GB | {shares} |"


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/dev bench-tables", description=__doc__)
    parser.add_argument("--nuclei", type=int, nargs="+", default=[300_000, 3_000_000])
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if not (data := os.environ.get("TILEWAVE_TEST_DATA")):
        parser.error("TILEWAVE_TEST_DATA must name the tissue")
    print("| Nuclei | Seconds | Peak memory | Filters and joins, µs | Add | Neighbours, µs | Add |")
    for nuclei in arguments.nuclei:
        print(measure(arguments.build, Path(data, "nuclei/monuseg"), nuclei), flush=True)


if __name__ == "__main__":
    main()
