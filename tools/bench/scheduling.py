"""Judges the performance models, dry runs, work that moves, resuming, and StarPU's policies."""

import argparse
import json
import os
import shutil
import signal
import statistics
import subprocess
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dense_slide import write_slide
from ratios import describe_ratios

PARTS = ["models", "forecasts", "slow", "resume", "policies"]
MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "core", "-np", "2"]


def ranks_of(launcher: subprocess.Popen[str]) -> list[int]:
    children = Path(f"/proc/{launcher.pid}/task/{launcher.pid}/children")
    return list(map(int, children.read_text().split()))


@dataclass
class Study:
    build: Path
    data: Path
    scratch: Path
    repeats: int

    def start(self, *command: object, **variables: str) -> subprocess.Popen[str]:
        own = {"STARPU_HOME": str(self.scratch), "STARPU_NCUDA": "0", "STARPU_CALIBRATE": "0"}
        env = os.environ | own | variables
        return subprocess.Popen(list(map(str, command)), env=env, stdout=subprocess.PIPE, text=True)

    def output(self, program: str, *arguments: object, **variables: str) -> str:
        process = self.start(self.build / "bin" / program, *arguments, **variables)
        text = process.communicate()[0]
        if process.returncode != 0:
            raise SystemExit(f"{program} has failed")
        return text

    def slide(self, name: str, side: int, layout: str = "") -> Path:
        path = self.scratch / f"{name}.svs"
        thumbnail = next(self.data.glob(f"thumbnails/*{layout}*")) if layout else None
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            write_slide(path, (side, side), self.data / "nuclei/monuseg", thumbnail)
        return path

    def nuclei(self, source: Path, *options: object) -> list[object]:
        """A command for an empty directory."""
        shutil.rmtree(self.scratch / "out", ignore_errors=True)
        return [
            self.build / "bin/tilewave",
            "nuclei",
            source,
            "-qo",
            self.scratch / "out",
            *options,
        ]

    def report(self) -> Any:
        return json.loads(next(self.scratch.glob("out/*/report.json")).read_text())

    def seconds(self, *command: object, stops: bool = False) -> float:
        """With `stops`, the last rank is stopped for 75 ms of every 100."""
        start = time.perf_counter()
        process = self.start(*command)
        while stops and process.poll() is None:
            with suppress(OSError, IndexError):
                rank = ranks_of(process)[1]
                os.kill(rank, signal.SIGSTOP)
                time.sleep(0.075)
                os.kill(rank, signal.SIGCONT)
            time.sleep(0.025)
        if process.wait() != 0:
            raise SystemExit("a run has failed")
        return time.perf_counter() - start

    def calibrate(self) -> None:
        if not list(self.scratch.rglob("*speed_of_a_worker*")):
            self.output("tilewave", "calibrate", STARPU_CALIBRATE="1")

    def judge_models(self, title: str, factor: float) -> None:
        lines = self.output("tilewave_models", self.slide("picture", 3072)).splitlines()
        rows = [line.split("\t") for line in lines]
        ratios = {call: float(predicted) / float(measured) for call, predicted, measured in rows}
        beyond = {call: ratio for call, ratio in ratios.items() if not 1 / factor < ratio < factor}
        error = statistics.median(abs(ratio - 1) for ratio in ratios.values())
        print(
            f"{title}: {len(ratios)} calls, median error {error:.0%}, {len(beyond)} beyond {factor}"
        )
        for call, ratio in beyond.items():
            print(f"  {call}: {ratio:.2f}")

    def models(self) -> None:
        self.judge_models("Seeds", 4)
        self.calibrate()
        self.judge_models("Calibrated", 2)

    def forecasts(self) -> None:
        self.calibrate()
        print("| Slide | Seconds | Forecast | Peak memory | Forecast | Output | Forecast |")
        for side, layout in [(16384, ""), (50000, "CMU-1"), (30000, "OS-2")]:
            command = self.nuclei(self.slide(layout or "full", side, layout))
            told = json.loads(self.start(*command, "--dry-run").communicate()[0])
            seconds, memory = self.seconds(*command), self.report()["peak_memory_bytes"]
            output = sum(self.report()["files"].values())
            print(
                f"| {side}², {layout or 'full'} | {seconds:.1f} | {told['seconds'] / seconds:.2f} "
                f"| {memory / 1e9:.2f} GB | {told['peak_memory_bytes'] / memory:.2f} "
                f"| {output / 1e9:.2f} GB | {told['output_bytes'] / output:.2f} |"
            )

    def slow(self) -> None:
        for number in range(8):
            cohort = self.slide(f"cohort/{number}", 6144).parent
        print("| Work | Seconds | Over the ideal, or over no moves | Range |")
        for name, source in [("a slide", self.slide("full", 16384)), ("eight slides", cohort)]:
            equal, fixed, slowed = [], [], []
            for _ in range(self.repeats):
                equal.append(self.seconds(*MPIRUN, *self.nuclei(source)))
                slowed.append(self.seconds(*MPIRUN, *self.nuclei(source), stops=True))
                if source != cohort:
                    fixed.append(self.seconds(*MPIRUN, *self.nuclei(source, "--no-move-work")))
            ideal = [seconds * 2 / 1.25 for seconds in equal]
            for title, own, other in [("one slow", slowed, ideal), ("equal", equal, fixed)]:
                if other:
                    ratios = describe_ratios(own, other)
                    print(f"| {name}, {title} | {statistics.median(own):.1f} | {ratios} |")

    def resume(self) -> None:
        slide = self.slide("full", 16384)
        for launcher, cause in [([], signal.SIGKILL), (MPIRUN, signal.SIGTERM)]:
            seconds = self.seconds(*launcher, *self.nuclei(slide))
            whole = self.report()
            command = [*launcher, *self.nuclei(slide)]
            process = self.start(*command)
            time.sleep(0.8 * seconds)
            # As Slurm does. mpirun would let its ranks go on for a second.
            for rank in ranks_of(process) if launcher else [process.pid]:
                os.kill(rank, cause)
            if process.wait() == 0:
                raise SystemExit("a run has ended before its signal")
            self.seconds(*command, "--resume")
            share = self.report()["decodes"] / whole["decodes"]
            print(
                f"{len(whole['ranks'])} rank(s), {cause.name} at 80%: {share:.0%} is decoded again"
            )

    def policies(self) -> None:
        worker = {"STARPU_NOPENCL": "1", "STARPU_NCPU": "1", "STARPU_CALIBRATE": "1"}
        worker |= {"STARPU_OPENCL_ON_CPUS": "1", "STARPU_HOME": str(self.scratch / "policies")}
        print("| Policy | No models | Seeded | Calibrated |")
        for policy in ["dmdas", "lws", "eager"]:
            times = [
                float(self.output("tilewave_policies", models, STARPU_SCHED=policy, **worker))
                for models in ["none", "seeded", "calibrated"]
            ]
            print(f"| `{policy}` |", *(f"{seconds:.2f} |" for seconds in times))


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/dev bench-scheduling", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--keep", type=Path, help="a directory whose slides and models are reused")
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if not (data := os.environ.get("TILEWAVE_TEST_DATA")):
        parser.error("TILEWAVE_TEST_DATA must name the tissue")
    with tempfile.TemporaryDirectory() as name:
        study = Study(arguments.build, Path(data), arguments.keep or Path(name), arguments.repeats)
        for part in arguments.only:
            getattr(study, part)()


if __name__ == "__main__":
    main()
