"""Scores the nuclei methods against people's labels: outlines, coarse input, Ki67 and stains."""

import argparse
import csv
import os
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from examples import Pair, find_pairs
from public_sets import TRAINING_SETS
from scores import NAMES, Method, as_row, mean_scores, run, run_nuclei

H_AND_E = [each.folder for each in TRAINING_SETS] + ["nuclei/monuseg"]
IHC = ["ihc/epcam", "ihc/ki67-bcdata", "ihc/ki67-deepliif"]
MPP = {each.folder: each.mpp for each in TRAINING_SETS} | {"ihc/epcam": 0.5}


def run_histomicstk(python: Path, pictures: list[Path], _mpp: float) -> list[np.ndarray]:
    """Its default sizes are in pixels, whatever they measure."""
    with tempfile.TemporaryDirectory() as output:
        command = [python, Path(__file__).parent / "histomicstk_nuclei.py", output, *pictures]
        subprocess.run(list(map(str, command)), check=True)
        return [np.load(Path(output, f"{path.stem}.npy")) for path in pictures]


def summary_of(program: Path, data: Path, folder: str, *options: str) -> list[dict[str, str]]:
    files = sorted((data / folder).iterdir())
    pictures = [f for f in files if f.suffix in (".png", ".jpg") and ".labels" not in f.name]
    with tempfile.TemporaryDirectory() as output:
        mpp = MPP.get(folder, 0.25)
        run(program, "nuclei", *pictures, "-o", output, "--mpp", mpp, "--write", "table", *options)
        with Path(output, "summary.csv").open() as file:
            return list(csv.DictReader(file))


def print_outlines(methods: dict[str, Method], data: Path) -> None:
    sets: dict[str, list[Pair]] = {
        "MoNuSeg": find_pairs(data / "nuclei/monuseg", 0.25),
        "EpCAM": find_pairs(data / "ihc/epcam", 0.5),
    }
    sets |= {f"{s.name}, held out": s.pairs(data, True) for s in TRAINING_SETS if s.held_out}
    print(as_row("Images", "Method", *NAMES))
    for title, pairs in sets.items():
        for name, method in methods.items():
            if title != "EpCAM" or name in ("learned", "stain"):
                print(as_row(f"{title} ({len(pairs)})", name, *mean_scores(method, pairs)))


def print_coarse(methods: dict[str, Method], data: Path) -> None:
    pairs = find_pairs(data / "nuclei/monuseg", 0.25)
    print(as_row("MoNuSeg, um", "Method", *NAMES))
    for reduction in [3, 4, 6, 8]:
        for name in ["learned", "stain"]:
            print(as_row(str(reduction / 4), name, *mean_scores(methods[name], pairs, reduction)))


def print_ki67(program: Path, data: Path) -> None:
    print(as_row("Ki67 on BCData, points", "Mean absolute error", "Mean error"))
    for method in ["learned", "stain"]:
        errors = []
        for row in summary_of(program, data, "ihc/ki67-bcdata", "--method", method):
            with Path(row["path"]).with_suffix(".points.csv").open() as file:
                marked = [point["class"] == "positive" for point in csv.DictReader(file)]
            errors.append(100 * (float(row["positive_fraction"]) - np.mean(marked)))
        print(as_row(method, f"{np.abs(errors).mean():.1f}", f"{np.mean(errors):+.1f}"))


def print_stains(program: Path, data: Path) -> None:
    print(as_row("Folder", "Images", "Stain named rightly", "With tissue"))
    for folder in H_AND_E + IHC:
        rows = summary_of(program, data, folder)
        right = sum(row["stains"] == ("hdab" if folder in IHC else "he") for row in rows)
        with_tissue = sum(float(row["tissue_area_mm2"]) > 0 for row in rows)
        print(as_row(folder, str(len(rows)), str(right), str(with_tissue)))


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/dev bench-accuracy", description=__doc__)
    tables = ["outlines", "coarse", "ki67", "stains"]
    parser.add_argument("--only", nargs="+", choices=tables, default=tables)
    parser.add_argument("--histomicstk", type=Path, help="a Python that has it installed")
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if not (data := os.environ.get("TILEWAVE_TEST_DATA")):
        parser.error("TILEWAVE_TEST_DATA must name the labelled images")
    program = arguments.build / "bin/tilewave"
    methods: dict[str, Method] = {
        "learned": partial(run_nuclei, program, []),
        "stain": partial(run_nuclei, program, ["--method", "stain"]),
        "morphological": partial(run_nuclei, program, ["--method=morphological", "--stains=he"]),
    }
    if arguments.histomicstk:
        methods["HistomicsTK"] = partial(run_histomicstk, arguments.histomicstk)
    if "outlines" in arguments.only:
        print_outlines(methods, Path(data))
    if "coarse" in arguments.only:
        print_coarse(methods, Path(data))
    if "ki67" in arguments.only:
        print_ki67(program, Path(data))
    if "stains" in arguments.only:
        print_stains(program, Path(data))


if __name__ == "__main__":
    main()
