"""Simulates `tilewave nuclei --write table` on clusters, from the tasks of one real run."""

import argparse
import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from dense_slide import write_slide
from simulator import Cluster, Simulator

CORES = 8


def compare(study: Simulator, sizes: list[int], gpu_counts: list[int]) -> None:
    plans = {nodes: study.rehearse("nuclei", Cluster(nodes, CORES)) for nodes in sizes}
    print(
        "| Nodes | GPUs of each | Seconds of tasks | Of planning | Simulated | Efficiency |",
        flush=True,
    )
    cases = [(nodes, gpus) for gpus in gpu_counts for nodes in sizes]
    node_seconds: dict[int, float] = {}
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        times = pool.map(
            lambda case: study.simulate("nuclei", Cluster(case[0], CORES), case[1]), cases
        )
        for (nodes, gpus), seconds in zip(cases, times, strict=True):
            efficiency = node_seconds.setdefault(gpus, nodes * seconds) / (nodes * seconds)
            plan = f"{plans[nodes]['task_seconds']:.0f} | {plans[nodes]['planning_seconds']:.2f}"
            print(f"| {nodes} | {gpus} | {plan} | {seconds:.2f} | {efficiency:.0%} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/dev bench-cluster", description=__doc__)
    parser.add_argument("--side", type=int, default=100_000, help="of the slide")
    parser.add_argument("--nodes", type=int, nargs="+", default=[1, 8, 32, 256])
    parser.add_argument(
        "--gpus", type=int, nargs="+", default=[0, 1], choices=range(4), help="of a node"
    )
    parser.add_argument("--gpu-speed", type=float, default=20, help="in cores")
    parser.add_argument("--disk", type=float, default=10, help="GB/s that all nodes write together")
    parser.add_argument("--keep", type=Path, help="a directory whose real run is kept, and reused")
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--starpu", type=Path, required=True, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if not (data := os.environ.get("TILEWAVE_TEST_DATA")):
        parser.error("TILEWAVE_TEST_DATA must name the tissue")
    with tempfile.TemporaryDirectory() as name:
        scratch = arguments.keep or Path(name)
        scratch.mkdir(parents=True, exist_ok=True)
        programs = arguments.build / "bin"
        slide, disk = scratch / "slide.svs", 1e9 * arguments.disk
        study = Simulator(programs, arguments.starpu, scratch, slide, arguments.gpu_speed, disk)
        study.compile()
        if not study.has_tape("nuclei"):
            write_slide(slide, (arguments.side,) * 2, Path(data, "nuclei/monuseg"))
            study.record("nuclei")
        compare(study, arguments.nodes, arguments.gpus)


if __name__ == "__main__":
    main()
