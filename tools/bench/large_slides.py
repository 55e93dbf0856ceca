"""Runs `tilewave nuclei` on slides far beyond its memory, and on two ranks against two workers."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from dense_slide import write_slide


@dataclass
class Bench:
    tilewave: Path
    data: Path
    scratch: Path
    method: str

    def make(self, name: str, side: int, layout: str | None) -> float:
        """Returns the number of tissue pixels."""
        thumbnail = self.data / "thumbnails" / layout if layout else None
        images = self.data / "nuclei/monuseg"
        return (
            side * side * write_slide(self.scratch / f"{name}.svs", (side, side), images, thumbnail)
        )

    def run(self, name: str, *options: str, ranks: int = 1) -> tuple[float, dict[str, float]]:
        """Returns the whole command's seconds, and its report. There are two workers in all."""
        output = self.scratch / "results"
        launcher = ["mpirun", "--oversubscribe", "--bind-to", "none", "-np", str(ranks)]
        command = [
            str(self.tilewave),
            "nuclei",
            str(self.scratch / f"{name}.svs"),
            "-o",
            str(output),
        ]
        command += ["--method", self.method, "--quiet", "--scratch", str(self.scratch), *options]
        workers = {"STARPU_NCPU": str(2 // ranks), "STARPU_NCUDA": "0"}
        os.sync()
        start = time.perf_counter()
        subprocess.run(
            [*launcher, *command] if ranks > 1 else command, env=os.environ | workers, check=True
        )
        seconds = time.perf_counter() - start
        report = json.loads((output / name / "report.json").read_text())
        shutil.rmtree(output)
        return seconds, report

    def show(self, name: str, tissue: float) -> float:
        seconds, report = self.run(name, "--memory", "1G")
        cells = [name, report["nuclei"], f"{seconds:.0f}", f"{1e9 * seconds / tissue:.1f}"]
        cells += [f"{report[key] / 1e9:.2f}" for key in ("peak_memory_bytes", "spilled_bytes")]
        print(f"| {' | '.join(map(str, cells))} |", flush=True)
        return seconds


def compare_sizes(bench: Bench, side: int) -> None:
    print("| Slide | Nuclei | Seconds | ns per tissue pixel | Peak GB | Spilled GB |")
    tenth = bench.make("tenth", round(side / 10**0.5), "tupac-slide-pen.png")
    whole = bench.make("whole", side, "tupac-slide-pen.png")
    before, large, after = (
        bench.show("tenth", tenth),
        bench.show("whole", whole),
        bench.show("tenth", tenth),
    )
    ratio = statistics.mean([before, after]) / tenth / (large / whole)
    print(f"Time per tissue pixel, a tenth over the whole: {ratio:.2f}")
    (bench.scratch / "whole.svs").unlink()

    sparse = bench.show("sparse", bench.make("sparse", side, "openslide-CMU-1.jpg"))
    (bench.scratch / "sparse.svs").unlink()
    full = bench.show("full", bench.make("full", side, None))
    print(f"Time, sparse over full: {sparse / full:.2f}")
    (bench.scratch / "full.svs").unlink()


def compare_ranks(bench: Bench) -> None:
    times: dict[int, list[float]] = {1: [], 2: []}
    # A run is slowed by what the one before has left, so each follows each equally often.
    for count in [1, 2, 2, 1] * 3:
        times[count].append(bench.run("dense", "--write", "table", ranks=count)[0])
    workers, ranks = statistics.median(times[1]), statistics.median(times[2])
    print(
        f"Two ranks {ranks:.1f} s, two workers {workers:.1f} s: {ranks / workers:.2f}", flush=True
    )


def check_models(bench: Bench) -> None:
    errors = []
    for _ in range(3):
        subprocess.run([bench.tilewave, "calibrate", "--reset"], check=True, capture_output=True)
        start = time.perf_counter()
        subprocess.run([bench.tilewave, "calibrate"], check=True, capture_output=True)
        seconds = time.perf_counter() - start
        errors.append(f"{bench.run('dense', '--write', 'table')[1]['prediction_error']:.0%}")
    print(f"Median errors after calibrating, in {seconds:.0f} s: {', '.join(errors)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/dev bench-large", description=__doc__)
    parser.add_argument("--side", type=int, default=100_000, help="0 leaves out the large slides")
    parser.add_argument("--method", default="learned")
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if not (data := os.environ.get("TILEWAVE_TEST_DATA")):
        parser.error("TILEWAVE_TEST_DATA must name the thumbnails and the tissue")
    with tempfile.TemporaryDirectory() as name:
        bench = Bench(arguments.build / "bin/tilewave", Path(data), Path(name), arguments.method)
        os.environ["STARPU_HOME"] = name
        bench.make("dense", 16384, None)
        check_models(bench)
        compare_ranks(bench)
        if arguments.side > 0:
            compare_sizes(bench, arguments.side)


if __name__ == "__main__":
    main()
