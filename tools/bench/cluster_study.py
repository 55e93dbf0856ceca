"""Simulates `tilewave nuclei --write table` on clusters, from the tasks of one real run."""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from dense_slide import write_slide

CORES = 8
PLATFORM = """<?xml version='1.0'?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4">
<AS id="cluster" routing="Full">
<cluster id="nodes" prefix="node" suffix="" radical="0-{last}" speed="1Gf" bw="10GBps" lat="1us"
         sharing_policy="SPLITDUPLEX"/>
</AS>
</platform>
"""


@dataclass
class Study:
    programs: Path
    starpu: Path
    scratch: Path
    gpu_speed: float
    disk_bandwidth: float

    @property
    def slide(self) -> Path:
        return self.scratch / "slide.svs"

    def compile_simulator(self) -> None:
        search = os.environ | {"PKG_CONFIG_PATH": str(self.starpu / "lib/pkgconfig")}
        query = ["pkg-config", "--cflags", "--libs", "--static", "starpumpi-1.4"]
        flags = shlex.split(subprocess.check_output(query, env=search, text=True))
        source = Path(__file__).parent / "cluster/simulate.cpp"
        flags += ["-I", str(self.programs.parent / "include/core")]
        output = self.scratch / "simulate"
        subprocess.run(
            ["smpicxx", "-std=c++20", "-O2", str(source), "-o", str(output), *flags], check=True
        )
        # StarPU writes beside its descriptions of machines.
        shutil.copytree(self.starpu / "sampling", self.scratch / "sampling", dirs_exist_ok=True)

    def record(self) -> None:
        command = [self.programs / "tilewave_record", self.slide, self.scratch]
        subprocess.run(command, env=os.environ | {"STARPU_NCUDA": "0"}, check=True)

    def rehearse(self, nodes: int) -> dict[str, float]:
        command = [self.programs / "tilewave_rehearse", self.slide, self.scratch, nodes, CORES]
        planned: dict[str, float] = json.loads(subprocess.check_output(list(map(str, command))))
        (self.scratch / f"platform-{nodes}.xml").write_text(PLATFORM.format(last=nodes - 1))
        (self.scratch / f"hosts-{nodes}").write_text("".join(f"node{n}\n" for n in range(nodes)))
        return planned

    def simulate(self, nodes: int, gpus: int) -> float:
        settings = {
            "STARPU_PERF_MODEL_DIR": str(self.scratch / "sampling"),
            "STARPU_HOSTNAME": "mirage",
            "STARPU_NCPU": str(CORES - gpus),
            "STARPU_NCUDA": str(gpus),
            "STARPU_NOPENCL": "0",
            "STARPU_SCHED": "dmdas",
            "STARPU_PREFETCH": "0",
            "STARPU_SILENT": "1",
            # SimGrid spends a quarter of its time in malloc otherwise.
            "GLIBC_TUNABLES": "glibc.malloc.tcache_count=60000",
        }
        # The simulator charges for these itself, in fewer steps.
        for cost in ["TASK_SUBMIT", "TASK_PUSH", "FETCHING_INPUT"]:
            settings[f"STARPU_SIMGRID_{cost}_COST"] = "0"
        platform, hosts = self.scratch / f"platform-{nodes}.xml", self.scratch / f"hosts-{nodes}"
        command = [self.starpu / "bin/starpu_smpirun", "-platform", platform, "-hostfile", hosts]
        command += ["-np", nodes, self.scratch / "simulate", self.scratch, self.gpu_speed]
        command += [self.disk_bandwidth, "--log=root.threshold:error"]
        # Each rank warns that SimGrid's MPI has no threads.
        result = subprocess.run(
            list(map(str, command)),
            env=os.environ | settings,
            capture_output=True,
            text=True,
            check=False,
        )
        if result.returncode != 0:
            raise SystemExit(f"the simulation of {nodes} nodes failed:\n{result.stderr}")
        return float(result.stdout.split()[-1])


def compare(study: Study, sizes: list[int], gpu_counts: list[int]) -> None:
    # These are timed, and so have the machine to themselves.
    plans = {nodes: study.rehearse(nodes) for nodes in sizes}
    print(
        "| Nodes | GPUs of each | Seconds of tasks | Of planning | Simulated | Efficiency |",
        flush=True,
    )
    cases = [(nodes, gpus) for gpus in gpu_counts for nodes in sizes]
    node_seconds: dict[int, float] = {}
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        times = pool.map(lambda case: study.simulate(*case), cases)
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
        study = Study(
            programs, arguments.starpu, scratch, arguments.gpu_speed, 1e9 * arguments.disk
        )
        study.compile_simulator()
        if not (scratch / "tape").exists():
            write_slide(study.slide, (arguments.side,) * 2, Path(data, "nuclei/monuseg"))
            study.record()
        compare(study, arguments.nodes, arguments.gpus)


if __name__ == "__main__":
    main()
