"""The size of Parquet beside GeoJSON, and what it adds to a run, with all features."""

import argparse
import os
import statistics
import tempfile
from pathlib import Path

from dense_slide import write_slide
from ratios import describe_ratios
from whole_slide import Contender

OUTPUTS: dict[str, list[object]] = {
    "nuclei.csv": ["--write", "table"],
    "nuclei.parquet": ["--write", "table,parquet"],
    "nuclei.geojson": ["--write", "table,geojson", "--geojson-columns", "all"],
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/dev bench-outputs", description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    program = parser.parse_args().build / "bin/tilewave"
    if not (data := os.environ.get("TILEWAVE_TEST_DATA")):
        parser.error("TILEWAVE_TEST_DATA must name the tissue")
    with tempfile.TemporaryDirectory() as name:
        slide = Path(name, "slide.svs")
        write_slide(slide, (8192, 8192), Path(data, "nuclei/monuseg"), None)
        command: list[object] = [program, "nuclei", slide, "-qo", name, "--features", "full"]
        runs = {file: Contender([*command, *more], workers=2) for file, more in OUTPUTS.items()}
        turns = [{file: run.seconds() for file, run in runs.items()} for _ in range(3)]
        print("| File | MB | Seconds of the run | Over the table alone | Range |")
        for file in OUTPUTS:
            own, alone = ([turn[key] for turn in turns] for key in (file, "nuclei.csv"))
            size = Path(name, "slide", file).stat().st_size / 1e6
            seconds = statistics.median(own)
            print(f"| {file} | {size:.1f} | {seconds:.1f} | {describe_ratios(own, alone)} |")


if __name__ == "__main__":
    main()
