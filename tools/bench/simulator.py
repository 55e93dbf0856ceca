"""Records a real run, plans it again for a cluster, and plays that through in SimGrid."""

import json
import os
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

PLATFORM = """<?xml version='1.0'?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4">
<AS id="cluster" routing="Full">
<cluster id="nodes" prefix="node" suffix="" radical="0-{last}" speed="1Gf"
         bw="{network.bytes_per_second}Bps" lat="{network.latency}s" sharing_policy="SPLITDUPLEX"/>
</AS>
</platform>
"""


class Network(NamedTuple):
    """Of each node's link to a switch that never blocks."""

    latency: float
    bytes_per_second: float


FAST_NETWORK = Network(1e-6, 10e9)


class Cluster(NamedTuple):
    nodes: int
    cores: int
    network: Network = FAST_NETWORK


@dataclass
class Simulator:
    programs: Path
    starpu: Path
    scratch: Path
    image: Path
    gpu_speed: float = 1
    disk_bandwidth: float = 10e9

    def compile(self) -> None:
        search = os.environ | {"PKG_CONFIG_PATH": str(self.starpu / "lib/pkgconfig")}
        query = ["pkg-config", "--cflags", "--libs", "--static", "starpumpi-1.4"]
        flags = shlex.split(subprocess.check_output(query, env=search, text=True))
        source = Path(__file__).parent / "cluster/simulate.cpp"
        output = self.scratch / "simulate"
        subprocess.run(
            ["smpicxx", "-std=c++20", "-O2", str(source), "-o", str(output), *flags], check=True
        )
        # StarPU writes beside its descriptions of machines.
        shutil.copytree(self.starpu / "sampling", self.scratch / "sampling", dirs_exist_ok=True)

    def has_tape(self, work: str) -> bool:
        return (self.scratch / work / "tape").exists()

    def scripts(self, work: str, cluster: Cluster) -> Path:
        return self.scratch / work / f"{cluster.nodes}-{cluster.network.bytes_per_second:.0f}"

    def record(self, work: str) -> None:
        (self.scratch / work).mkdir(exist_ok=True)
        command = [self.programs / "tilewave_record", work, self.image, self.scratch / work]
        subprocess.run(list(map(str, command)), env=os.environ | {"STARPU_NCUDA": "0"}, check=True)

    def rehearse(self, work: str, cluster: Cluster) -> dict[str, Any]:
        """It times the planning, and so must have the machine to itself."""
        scripts = self.scripts(work, cluster)
        scripts.mkdir(exist_ok=True)
        platform = PLATFORM.format(last=cluster.nodes - 1, network=cluster.network)
        (scripts / "platform.xml").write_text(platform)
        (scripts / "hosts").write_text("".join(f"node{n}\n" for n in range(cluster.nodes)))
        command = [self.programs / "tilewave_rehearse", work, self.image, self.scratch / work]
        command += [scripts, cluster.nodes, cluster.cores, *cluster.network]
        planned: dict[str, Any] = json.loads(subprocess.check_output(list(map(str, command))))
        return planned

    def simulate(self, work: str, cluster: Cluster, gpus: int = 0) -> float:
        settings = {
            "STARPU_PERF_MODEL_DIR": str(self.scratch / "sampling"),
            "STARPU_HOSTNAME": "mirage",
            "STARPU_NCPU": str(cluster.cores - gpus),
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
        scripts = self.scripts(work, cluster)
        platform, hosts = scripts / "platform.xml", scripts / "hosts"
        command = [self.starpu / "bin/starpu_smpirun", "-platform", platform, "-hostfile", hosts]
        command += ["-np", cluster.nodes, self.scratch / "simulate", scripts, self.gpu_speed]
        command += [self.disk_bandwidth, *cluster.network, "--log=root.threshold:error"]
        # Each rank warns that SimGrid's MPI has no threads.
        result = subprocess.run(
            list(map(str, command)),
            env=os.environ | settings,
            capture_output=True,
            text=True,
            check=False,
        )
        if result.returncode != 0:
            raise SystemExit(f"the simulation of {cluster.nodes} nodes failed:\n{result.stderr}")
        return float(result.stdout.split()[-1])
