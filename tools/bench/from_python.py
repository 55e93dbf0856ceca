"""Passes an image of 1 GB through one workflow from NumPy and from C++, in turns."""

import argparse
import os
import statistics
import subprocess
import sys
from pathlib import Path

from ratios import describe_ratios

SCRIPT = """
import time, numpy as np, tilewave as tw
tw.start()
pixels = np.empty((32768, 32768), np.uint8)
pixels[...] = np.arange(32768) % 251
start = time.perf_counter()
result = tw.gaussian(tw.Workflow().read(pixels) + 3, sigma=2).to_numpy()
print(time.perf_counter() - start)
"""


def seconds_and_bytes(command: list[str], build: Path) -> tuple[float, float]:
    env = os.environ | {"PYTHONPATH": str(build / "python")}
    process = subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit("a run has failed")
    return float(process.communicate()[0]), usage.ru_maxrss * 1024


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/dev bench-python", description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    build = parser.parse_args().build
    commands = [[sys.executable, "-c", SCRIPT], [str(build / "bin/tilewave_in_memory")]]
    turns = [[seconds_and_bytes(command, build) for command in commands] for _ in range(5)]
    print("| | C++ | Python over that | Range |")
    for place, (name, unit) in enumerate([("seconds", 1), ("GB at the peak", 1e9)]):
        python, native = ([turn[side][place] / unit for turn in turns] for side in (0, 1))
        print(f"| {name} | {statistics.median(native):.2f} | {describe_ratios(python, native)} |")


if __name__ == "__main__":
    main()
