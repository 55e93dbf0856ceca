"""Times single operations beside the peers on one core, and checks that the results agree."""

import os
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import peers
import tifffile
from agreement import MEASURES

# A peer that takes this many times as long as an earlier one is timed only once.
HOPELESS = 4


def time_ours(programs: Path, scratch: Path, name: str, repeats: int) -> float:
    command = [programs / "tilewave_operations", scratch, name, repeats]
    environment = os.environ | {"STARPU_NCPU": "1", "STARPU_NCUDA": "0"}
    turns = subprocess.check_output(list(map(str, command)), env=environment, text=True)
    return statistics.median(map(float, turns.split()))


def our_result(scratch: Path, work: peers.Work) -> np.ndarray:
    if work.agreement == "tables":
        return np.genfromtxt(scratch / "result.csv", delimiter=",", names=True)
    return tifffile.imread(scratch / "result.tif")


def time_peer(call: Callable[[], Any], repeats: int, best: float) -> tuple[float, Any]:
    """The first turn warms up."""
    turns: list[float] = []
    while len(turns) <= repeats and not (turns and min(turns) > HOPELESS * best):
        start = time.perf_counter()
        result = call()
        turns.append(time.perf_counter() - start)
    return statistics.median(turns[1:] or turns), peers.as_array(result)


def compare_one(
    programs: Path, scratch: Path, images: peers.Images, name: str, repeats: int
) -> None:
    work = peers.WORKS[name]
    seconds = time_ours(programs, scratch, name, repeats)
    ours = our_result(scratch, work)
    times: dict[str, float] = {}
    worst = 0.0
    for peer, call in work.peers(images).items():
        times[peer], theirs = time_peer(call, repeats, min(times.values(), default=np.inf))
        difference = MEASURES[work.agreement](ours, theirs)
        if not difference <= work.tolerance:
            raise SystemExit(f"{name}: {peer}'s {work.agreement} differ from ours by {difference}")
        worst = max(worst, difference)
    unit = 1e9 / images["dark"].size
    ranking = sorted(times, key=times.__getitem__)
    others = "; ".join(f"{peer} {unit * times[peer]:.3g}" for peer in ranking)
    ratio = f"{times[ranking[0]] / seconds:.2f} | {work.target:g}"
    print(f"| {name} | {unit * seconds:.3g} | {others} | {ratio} | {worst:.2g} |", flush=True)


def compare(programs: Path, scratch: Path, rgb: np.ndarray, names: list[str], repeats: int) -> None:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    peers.use_one_thread()
    images = peers.make_inputs(rgb)
    for stem, pixels in images.items():
        tifffile.imwrite(scratch / f"{stem}.tif", pixels, tile=(512, 512))
    print(f"\nns per pixel of {len(rgb)} x {len(rgb)}, median of {repeats}; {peers.versions()}")
    print("| Work | Tilewave | Peers | Fastest over ours | Target | Difference |")
    for name in names:
        compare_one(programs, scratch, images, name, repeats)
    os.sched_setaffinity(0, cores)
