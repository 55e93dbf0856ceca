"""Times the whole `tilewave nuclei` command against OpenSlide's mere reading of the same slide."""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from dense_slide import write_slide

YARDSTICK = "OpenSlide, reading only"


def make_slide(directory: Path, side: int, tilewave: Path) -> tuple[Path, str]:
    path = directory / "slide.svs"
    if data := os.environ.get("TILEWAVE_TEST_DATA"):
        write_slide(path, (side, side), Path(data, "nuclei/monuseg"))
        return path, "real tissue everywhere"
    subprocess.run([tilewave, "synth", "-o", path, "--size", f"{side}x{side}"], check=True)
    return path, "synthetic and half glass, so much easier; set TILEWAVE_TEST_DATA for real tissue"


def seconds_for(command: list[str], workers: int) -> float:
    start = time.perf_counter()
    subprocess.run(command, env={**os.environ, "STARPU_NCPU": str(workers)}, check=True)
    return time.perf_counter() - start


def compare(programs: Path, slide: Path, output: Path, repeats: int) -> None:
    nuclei = [str(programs / "tilewave"), "nuclei", str(slide), "-o", str(output), "--quiet"]
    table = [*nuclei, "--write", "table"]
    contenders = {
        YARDSTICK: ([str(programs / "tilewave_read_with_openslide"), str(slide)], 1),
        "morphological, table, 1 worker": ([*table, "--method", "morphological"], 1),
        "stain, full table, 1 worker": ([*table, "--features", "full"], 1),
        "stain, default outputs, 1 worker": (nuclei, 1),
        "stain, table, 2 workers": (table, 2),
        "stain, table, 1 worker": (table, 1),
    }
    # They take turns, so that a change in the machine's load meets all. The first turn warms up.
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(repeats + 1):
        for name, (command, workers) in contenders.items():
            for earlier in output.glob("*/*"):
                earlier.unlink()
            times[name].append(seconds_for(command, workers))

    report = json.loads(next(output.glob("*/report.json")).read_text())
    pixels = report["input"]["width"] * report["input"]["height"]
    print(f"{report['input']['width']} x {report['input']['height']}, {report['nuclei']} nuclei")
    print(f"\n{f'median of {repeats} whole processes':<36}seconds  ns/pixel  ratio to OpenSlide")
    for name, turns in times.items():
        median = statistics.median(turns[1:])
        ratio = median / statistics.median(times[YARDSTICK][1:])
        print(f"{name:<36}{median:7.2f}{1e9 * median / pixels:10.1f}{ratio:7.2f}")
    print("\nns/pixel of the slowest codelets, in the last run")
    for codelet in sorted(report["operations"], key=lambda entry: -entry["seconds"])[:8]:
        print(f"{1e9 * codelet['seconds'] / pixels:6.1f}  {codelet['name']}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/dev bench", description=__doc__)
    parser.add_argument("slide", type=Path, nargs="?", help="without one, a slide is made")
    parser.add_argument("--side", type=int, default=8192, help="of the slide that is made")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    programs = arguments.build / "bin"
    with tempfile.TemporaryDirectory() as name:
        slide, content = arguments.slide, str(arguments.slide)
        if slide is None:
            slide, content = make_slide(Path(name), arguments.side, programs / "tilewave")
        print(f"Slide: {content}", flush=True)
        compare(programs, slide, Path(name, "results"), arguments.repeats)


if __name__ == "__main__":
    main()
