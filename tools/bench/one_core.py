"""Runs the command on one core, for comparisons with other libraries."""

import json
import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Times:
    process: float
    codelets: dict[str, float]

    def computing(self) -> float:
        """All tasks but those that read and write files."""
        return sum(
            seconds
            for name, seconds in self.codelets.items()
            if not name.startswith(("read", "write"))
        )


def time_on_one_core(build: Path, scratch: Path, *arguments: object) -> Times:
    """The threads that submit tasks and serve MPI share that core."""
    report = scratch / "report.json"
    command = ["taskset", "-c", min(os.sched_getaffinity(0)), build / "bin/tilewave", *arguments]
    command += ["--quiet", "--report", report]
    start = time.perf_counter()
    subprocess.run(
        list(map(str, command)),
        env=os.environ | {"STARPU_NCPU": "1", "STARPU_NCUDA": "0"},
        check=True,
    )
    process = time.perf_counter() - start
    codelets = json.loads(report.read_text())["operations"]
    return Times(process, {entry["name"]: entry["seconds"] for entry in codelets})
