"""Compares the partitioners, on estimated costs and on the measured times of a slide's tiles."""

import argparse
import json
import os
import subprocess
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from dense_slide import write_slide
from PIL import Image

TILE = 1024
WIDTH = 100_000
RUNS = 4
NODES = [1, 2, 4, 8, 16, 32]
PARTITIONERS = ["kd", "ecb", "brb", "curve", "auto"]

Tile = tuple[int, int]


@dataclass
class Programs:
    directory: Path
    scratch: Path

    def plan(self, slide: Path, parts: int, *options: str) -> dict[str, Any]:
        output = self.scratch / "plan.json"
        options = ("--method=stain", *options)
        self.run("partition", slide, "-o", output, "--parts", parts, "--tile", TILE, *options)
        plan: dict[str, Any] = json.loads(output.read_text())
        return plan

    def run(self, *arguments: object) -> None:
        command = [str(self.directory / "tilewave"), *map(str, arguments), "--quiet"]
        # With a core to spare, no other thread interrupts a task that is being timed.
        workers = {"STARPU_NCPU": str(max(1, len(os.sched_getaffinity(0)) - 1))}
        subprocess.run(command, env=os.environ | workers, check=True)

    def owners(self, costs: np.ndarray, parts: int, partitioner: str) -> np.ndarray:
        """Partitions a grid of any costs."""
        rows, columns = costs.shape
        text = f"{partitioner} {parts} {columns} {rows} " + " ".join(map(str, costs.ravel()))
        program = self.directory / "tilewave_partition_costs"
        return np.array(subprocess.check_output([program], input=text, text=True).split(), int)

    def estimates(self, slide: Path, *options: str) -> np.ndarray:
        plan = self.plan(slide, 1, *options)
        costs = np.zeros((plan["rows"], plan["columns"]))
        columns, rows = np.array(plan["parts"][0]["tiles"]).T
        costs[rows, columns] = plan["parts"][0]["tile_costs"]
        return costs

    def least_times(
        self, slide: Path, shape: tuple[int, ...], runs: int, *options: str
    ) -> np.ndarray:
        kept = slide.with_name(f"{slide.stem}{''.join(options)}.npy")
        if not kept.exists():
            np.save(kept, np.min([self.measure(slide, shape, *options) for _ in range(runs)], 0))
        seconds: np.ndarray = np.load(kept)
        return seconds

    def measure(self, slide: Path, shape: tuple[int, ...], *options: str) -> np.ndarray:
        """The seconds of all the tasks of each tile."""
        trace = self.scratch / "trace.json"
        outputs = ["-o", self.scratch, "--write", "table", "--trace", trace]
        self.run("nuclei", slide, "--method=stain", *outputs, "--tile", TILE, *options)
        tasks = [
            event
            for event in json.loads(trace.read_text())["traceEvents"]
            if event["ph"] == "X" and "args" in event
        ]
        # The small sample for the stain's statistics has tiles, and owners, of its own.
        ((whole, _),) = Counter(task["args"]["image"] for task in tasks).most_common(1)
        times: Counter[Tile] = Counter()
        for task in tasks:
            if task["args"]["image"] == whole:
                times[task["args"]["y"] // TILE, task["args"]["x"] // TILE] += task["dur"]
        seconds = np.zeros(shape)
        for tile, microseconds in times.items():
            seconds[tile] = microseconds / 1e6
        return seconds


def scaled(thumbnail: Path, width: int) -> tuple[int, int]:
    with Image.open(thumbnail) as image:
        return width, round(width * image.height / image.width)


def plan_thumbnails(programs: Programs, data: Path) -> None:
    print(f"Each thumbnail as a slide {WIDTH} pixels wide, with auto\n")
    print("| Layout | Tissue tiles | Estimated balance of 32 parts | ms to plan 1024 parts |")
    slide = programs.scratch / "layout.svs"
    for thumbnail in sorted((data / "thumbnails").iterdir()):
        write_slide(slide, scaled(thumbnail, WIDTH), data / "nuclei/monuseg", thumbnail)
        few, many = programs.plan(slide, 32), programs.plan(slide, 1024)
        tiles = sum(len(part["tiles"]) for part in few["parts"])
        if tiles == 0:
            raise SystemExit(f"{thumbnail}: the planner has found no tissue")
        figures = f"{tiles} | {few['balance']:.3f} | {1e3 * many['seconds']:.1f}"
        print(f"| {thumbnail.stem} | {figures} |", flush=True)


def compare_on(programs: Programs, slide: Path) -> None:
    estimates = programs.estimates(slide)
    # The least of several runs leaves out most of the machine's drift, which follows the parts.
    seconds = programs.least_times(slide, estimates.shape, RUNS)
    print(f"{np.count_nonzero(estimates)} tissue tiles of {estimates.size}, {seconds.sum():.0f} s")

    def longest(
        costs: np.ndarray, parts: int, partitioner: str, times: np.ndarray = seconds
    ) -> float:
        return float(np.bincount(programs.owners(costs, parts, partitioner), times.ravel()).max())

    def print_row(title: str, cells: list[str]) -> None:
        print(f"| {title} | {' | '.join(cells)} |", flush=True)

    print_row("Nodes: balance, speed-up over kd", PARTITIONERS)
    for parts in NODES:
        times = [longest(estimates, parts, name) for name in PARTITIONERS]
        even = seconds.sum() / parts
        print_row(str(parts), [f"{even / time:.2f}, {times[0] / time:.2f}" for time in times])

    print_row("Time of 32 nodes, over that with the defaults", PARTITIONERS)
    usual = np.array([longest(estimates, 32, name) for name in PARTITIONERS])

    def print_ratios(title: str, costs: list[np.ndarray], times: np.ndarray = seconds) -> None:
        found = np.mean([[longest(c, 32, name, times) for name in PARTITIONERS] for c in costs], 0)
        print_row(title, [f"{ratio:.2f}" for ratio in found / usual])

    for function in ["threshold", "area"]:
        print_ratios(f"--cost {function}", [programs.estimates(slide, "--cost", function)])
    random = np.random.default_rng(1)
    for error in [0.15, 0.3]:
        noise = random.uniform(1 - error, 1 + error, (20, *estimates.shape))
        print_ratios(f"each tile's estimate off by up to {error:.0%}", list(estimates * noise))
    with_glass = programs.estimates(slide, "--no-tissue-mask")
    on_glass = programs.least_times(slide, estimates.shape, 1, "--no-tissue-mask")
    print_ratios("--no-tissue-mask", [with_glass], np.where(estimates > 0, seconds, on_glass))


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/dev bench-partitions", description=__doc__)
    parser.add_argument("layouts", nargs="*", default=["openslide-CMU-1", "openslide-OS-2"])
    parser.add_argument("--width", type=int, default=WIDTH, help="of the slides that are run")
    parser.add_argument("--keep", type=Path, help="a directory for slides and times, to be reused")
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if not (data := os.environ.get("TILEWAVE_TEST_DATA")):
        parser.error("TILEWAVE_TEST_DATA must name the thumbnails and the tissue")
    with tempfile.TemporaryDirectory() as name:
        programs = Programs(arguments.build / "bin", Path(name))
        plan_thumbnails(programs, Path(data))
        for layout in arguments.layouts:
            (thumbnail,) = Path(data, "thumbnails").glob(f"{layout}.*")
            size = scaled(thumbnail, arguments.width)
            slide = Path(arguments.keep or name, f"{layout}-{arguments.width}.svs")
            if not slide.exists():
                slide.parent.mkdir(parents=True, exist_ok=True)
                write_slide(slide, size, Path(data, "nuclei/monuseg"), thumbnail)
            print(f"\n{layout}, {size[0]} x {size[1]}")
            compare_on(programs, slide)


if __name__ == "__main__":
    main()
