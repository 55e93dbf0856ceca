"""Times single operations beside the peers on one core, and checks that the results agree."""

import os
import statistics
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import peers
import tifffile
from agreement import MEASURES
from network_peers import network
from ratios import describe_ratios

# A peer that takes this many times as long as another is timed only once.
HOPELESS = 3
# Work of fewer seconds than this needs a turn to warm up, and more turns against the noise.
BRIEF = 0.5


def time_ours(programs: Path, scratch: Path, name: str) -> float:
    command = [programs / "tilewave_operations", scratch, name, 1]
    environment = os.environ | {"STARPU_NCPU": "1", "STARPU_NCUDA": "0"}
    return float(subprocess.check_output(list(map(str, command)), env=environment, text=True))


def our_result(scratch: Path, work: peers.Work) -> np.ndarray:
    if work.agreement == "tables":
        return np.genfromtxt(scratch / "result.csv", delimiter=",", names=True)
    return tifffile.imread(scratch / "result.tif")


def time_peer(call: Callable[[], Any]) -> tuple[float, Any]:
    for _ in range(2):
        start = time.perf_counter()
        result = call()
        seconds = time.perf_counter() - start
        if seconds > BRIEF:
            break
    return seconds, result


def compare_one(
    programs: Path, scratch: Path, images: peers.Images, name: str, repeats: int
) -> None:
    work = peers.WORKS.get(name) or peers.Work(partial(network, programs.parent), 1.5, "maps", 1)
    calls = work.peers(images)
    own = [time_ours(programs, scratch, name)]
    ours = our_result(scratch, work)
    times: dict[str, list[float]] = {}
    worst = 0.0
    for peer, call in calls.items():
        seconds, theirs = time_peer(call)
        times[peer] = [seconds]
        difference = MEASURES[work.agreement](ours, peers.as_array(theirs))
        if not difference <= work.tolerance:
            raise SystemExit(f"{name}: {peer}'s {work.agreement} differ from ours by {difference}")
        worst = max(worst, difference)

    # They take turns, so that a change in the machine's load meets all.
    best = min(first for (first,) in times.values())
    rivals = [peer for peer in calls if times[peer][0] < HOPELESS * best]
    for _ in range((3 * repeats if best < BRIEF else repeats) - 1):
        own.append(time_ours(programs, scratch, name))
        for peer in rivals:
            times[peer].append(time_peer(calls[peer])[0])

    unit = 1e9 / (images["corner"][..., 0] if name == "network" else images["dark"]).size
    medians = {peer: unit * statistics.median(turns) for peer, turns in times.items()}
    ranking = sorted(medians, key=medians.__getitem__)
    others = "; ".join(f"{peer} {medians[peer]:.3g}" for peer in ranking)
    cells = f"{others} | {describe_ratios(times[ranking[0]], own)} | {work.target:g} | {worst:.2g}"
    print(f"| {name} | {unit * statistics.median(own):.3g} | {cells} |", flush=True)


def compare(programs: Path, scratch: Path, rgb: np.ndarray, names: list[str], repeats: int) -> None:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    peers.use_one_thread()
    images = peers.make_inputs(rgb)
    for stem, pixels in images.items():
        tifffile.imwrite(scratch / f"{stem}.tif", pixels, tile=(512, 512))
    print(f"\nns per pixel of {len(rgb)} x {len(rgb)}, medians; {peers.versions()}")
    print("| Work | Tilewave | Peers | Fastest over ours | Its range | Target | Difference |")
    for name in names:
        compare_one(programs, scratch, images, name, repeats)
    os.sched_setaffinity(0, cores)
