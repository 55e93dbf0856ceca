"""Times the whole `tilewave nuclei` command against OpenSlide's mere reading of the same slide."""

import json
import os
import shutil
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from ratios import describe_ratios

YARDSTICK = "OpenSlide, reading only"
MORPHOLOGICAL = "morphological, table"
STAIN = "stain, table"
LEARNED = "learned, table"
AT_40X = "40x: learned, table"


@dataclass
class Contender:
    command: list[object]
    against: str | None = None
    workers: int = 1
    is_timed_once: bool = False

    def seconds(self) -> float:
        """All its threads share as many cores as it has workers."""
        cores = ",".join(map(str, sorted(os.sched_getaffinity(0))[: self.workers]))
        environment = os.environ | {"STARPU_NCPU": str(self.workers), "STARPU_NCUDA": "0"}
        start = time.perf_counter()
        subprocess.run(
            ["taskset", "-c", cores, *map(str, self.command)], env=environment, check=True
        )
        return time.perf_counter() - start


def contenders_for(programs: Path, slide: Path, picture: Path, out: Path) -> dict[str, Contender]:
    nuclei: list[object] = [programs / "tilewave", "nuclei", "-o", out, "--quiet"]
    table = [*nuclei, slide, "--write", "table"]
    morphological = [*table, "--method", "morphological"]
    return {
        "morphological, table, --ghost 100": Contender([*morphological, "--ghost", 100], YARDSTICK),
        MORPHOLOGICAL: Contender(morphological, YARDSTICK),
        YARDSTICK: Contender([programs / "tilewave_read_with_openslide", slide]),
        LEARNED: Contender(table, YARDSTICK),
        STAIN: Contender([*table, "--method", "stain"], YARDSTICK),
        "learned, with GeoJSON, overlay and report": Contender([*nuclei, slide], LEARNED),
        "learned, table, 2 workers": Contender(table, LEARNED, 2),
        "learned, table, --features full": Contender(
            [*table, "--features", "full"], LEARNED, is_timed_once=True
        ),
        "a PNG of 1000 x 1000, all outputs": Contender([*nuclei, picture, "--mpp", 0.5]),
    }


def contenders_at_40x(programs: Path, slide: Path, out: Path) -> dict[str, Contender]:
    yardstick = f"40x: {YARDSTICK}"
    table: list[object] = [programs / "tilewave", "nuclei", slide, "--write", "table"]
    return {
        yardstick: Contender([programs / "tilewave_read_with_openslide", slide]),
        AT_40X: Contender([*table, "-o", out, "--quiet"], yardstick),
    }


def print_profile(name: str, report_file: Path) -> None:
    report = json.loads(report_file.read_text())
    pixels = report["input"]["width"] * report["input"]["height"]
    print(f"\n{name}: {report['nuclei']} nuclei; ns per pixel of the slowest codelets")
    for codelet in sorted(report["operations"], key=lambda entry: -entry["seconds"])[:6]:
        print(f"{1e9 * codelet['seconds'] / pixels:6.1f}  {codelet['name'][:90]}")


def compare(
    programs: Path, scratch: Path, slide: Path, fine: Path | None, picture: Path, repeats: int
) -> None:
    out = scratch / "results"
    contenders = contenders_for(programs, slide, picture, out)
    if fine:
        contenders |= contenders_at_40x(programs, fine, out)
    times: dict[str, list[float]] = {name: [] for name in contenders}
    # They take turns, so that a change in the machine's load meets all.
    for turn in range(repeats):
        for name, contender in contenders.items():
            if turn > 0 and contender.is_timed_once:
                continue
            shutil.rmtree(out, ignore_errors=True)
            times[name].append(contender.seconds())
            if turn == repeats - 1 and name in (MORPHOLOGICAL, STAIN, LEARNED, AT_40X):
                print_profile(name, next(out.glob("*/report.json")))
    print(f"\nWhole processes, median of {repeats}\n| Work | Seconds | Ratio | Its range | To |")
    for name, contender in contenders.items():
        ratio = (
            describe_ratios(times[name], times[contender.against]) if contender.against else " | "
        )
        seconds = statistics.median(times[name])
        print(f"| {name} | {seconds:.2f} | {ratio} | {contender.against or ''} |", flush=True)
