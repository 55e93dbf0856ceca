import json
from collections import Counter

import pytest


@pytest.fixture(scope="session")
def emulation(tilewave, tmp_path_factory):
    """Gives the variables for a number of emulated GPUs, which have been measured and tried."""
    known = {}

    def variables(gpus=1):
        if gpus not in known:
            known[gpus] = {
                "LD_LIBRARY_PATH": str(tilewave.path.parent.parent / "lib/emulated"),
                "STARPU_HOME": str(tmp_path_factory.mktemp("calibration")),
                "TILEWAVE_EMULATED_GPUS": str(gpus),
            }
            first = tmp_path_factory.mktemp("first") / "first.png"
            tilewave("synth", "-o", first, "--size", "9x9", env=known[gpus])
        return known[gpus]

    return variables


@pytest.fixture
def emulated(tilewave, emulation, tmp_path):
    """Runs the command, and gives its result with the emulator's counts, summed over the ranks."""

    def run(*arguments, gpus=1, env=None, **options):
        counts = tmp_path / "counts.jsonl"
        counts.write_text("")
        env = {**emulation(gpus), "TILEWAVE_EMULATOR_COUNTS": str(counts), **(env or {})}
        result = tilewave(*arguments, env=env, **options)
        lines = counts.read_text().splitlines()
        result.counts = sum((Counter(json.loads(line)) for line in lines), Counter())
        return result

    return run
