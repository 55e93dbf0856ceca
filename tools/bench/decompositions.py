"""Compares diffusion's slices and mesh: on two real ranks, and on simulated clusters."""

import argparse
import itertools
import json
import os
import statistics
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import tifffile
from simulator import FAST_NETWORK, Cluster, Network, Simulator

DECOMPOSITIONS = ["slice", "mesh"]
NETWORKS = {"fast": FAST_NETWORK, "slow": Network(25e-6, 125e6)}


def write_noise(path: Path, shape: tuple[int, ...]) -> None:
    """A step takes as long on any pixels."""
    pixels = np.random.default_rng(1).integers(0, 64, shape, np.uint8)
    tifffile.imwrite(path, pixels, photometric="minisblack", tile=(128, 128))


def real_run(program: Path, source: Path, ranks: int, decomposition: str) -> tuple[float, int, str]:
    """The seconds, the bytes that were sent, and the decomposition that was taken."""
    report = source.with_name("report.json")
    command = ["mpirun", "-np", ranks, program, "diffuse", source, "-o", source.with_name("o.nii")]
    command += ["--lambda", 8, "--steps", 20, "--decomposition", decomposition]
    subprocess.run(
        list(map(str, [*command, "--quiet", "--report", report])),
        env=os.environ | {"STARPU_NCPU": "1", "STARPU_NCUDA": "0"},
        check=True,
    )
    figures = json.loads(report.read_text())
    sent = sum(rank["bytes_sent"] for rank in figures["ranks"])
    return figures["seconds"], sent, figures["decomposition"]


def compare_real(program: Path, scratch: Path) -> None:
    print("| Image | Ranks | Decomposition | Seconds | Speed-up | MB sent |")
    cases = [(1, "mesh"), (2, "slice"), (2, "mesh"), (2, "auto")]
    source = scratch / "small.tif"
    for shape in [(6144, 6144), (384, 384, 384)]:
        write_noise(source, shape)
        turns = [[real_run(program, source, *case) for case in cases] for _ in range(3)]
        times = [statistics.median(run[0] for run in runs) for runs in zip(*turns, strict=True)]
        for (ranks, asked), seconds, (_, sent, taken) in zip(cases, times, turns[0], strict=True):
            name = taken if asked == taken else f"{asked}: {taken}"
            figures = f"{seconds:.2f} | {times[0] / seconds:.2f} | {sent / 1e6:.0f}"
            print(f"| {' x '.join(map(str, shape))} | {ranks} | {name} | {figures} |", flush=True)


def compare_simulated(study: Simulator, sizes: list[int]) -> None:
    """One at a time, since that of 256 processors takes more than 14 GB."""
    alone = Cluster(1, 1)
    study.rehearse("mesh", alone)
    serial = study.simulate("mesh", alone)
    print(f"Simulated speed-ups over the mesh on one processor, which takes {serial:.1f} s")
    print("| Network | Processors | Slice | Mesh | auto takes | Seconds of planning |")
    for name, nodes in itertools.product(NETWORKS, sizes):
        cluster = Cluster(nodes, 1, NETWORKS[name])
        plans = [study.rehearse(work, cluster) for work in DECOMPOSITIONS]
        times = [study.simulate(work, cluster) for work in DECOMPOSITIONS]
        speed_ups = " | ".join(f"{serial / seconds:.1f}" for seconds in times)
        planning = ", ".join(f"{plan['planning_seconds']:.3f}" for plan in plans)
        print(f"| {name} | {nodes} | {speed_ups} | {plans[0]['auto']} | {planning} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/dev bench-decompositions", description=__doc__)
    parser.add_argument("--only", choices=["real", "simulated"])
    parser.add_argument("--side", type=int, default=1024, help="of the simulated volume")
    parser.add_argument("--processors", type=int, nargs="+", default=[4, 16, 64, 256])
    parser.add_argument("--keep", type=Path, help="a directory whose tapes are kept, and reused")
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--starpu", type=Path, required=True, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    programs = arguments.build / "bin"
    with tempfile.TemporaryDirectory() as name:
        if arguments.only != "simulated":
            compare_real(programs / "tilewave", Path(name))
        if arguments.only == "real":
            return
        scratch = arguments.keep or Path(name)
        scratch.mkdir(parents=True, exist_ok=True)
        study = Simulator(programs, arguments.starpu, scratch, scratch / "volume.tif")
        study.compile()
        if not all(map(study.has_tape, DECOMPOSITIONS)):
            write_noise(study.image, (arguments.side,) * 3)
            for work in DECOMPOSITIONS:
                study.record(work)
        compare_simulated(study, arguments.processors)


if __name__ == "__main__":
    main()
