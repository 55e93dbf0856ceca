"""The tests notice when any barrier that a result depends on is gone."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BARRIERS = [
    f"{path.relative_to(ROOT)}:{number}"
    for layer in ("core", "graph", "codelets")
    for path in sorted((ROOT / layer).rglob("*.cu*"))
    for number, line in enumerate(path.read_text().splitlines(), 1)
    if "__syncthreads()" in line and "No result depends on it" not in line
]
# These only save time: any other barrier meets the tests of all declared operations.
TESTS = {
    "core/cuda": "Components.*",
    "codelets/morphology": "Morphology.*",
    "codelets/objects": "Objects.Watershed*",
    "codelets/statistics": "Statistics.*",
    "codelets/wavefront": "Reconstruct.*",
}


@pytest.fixture
def run_without(example, emulation):
    def run(barrier):
        tests = TESTS.get(os.path.dirname(barrier), "Operations/*")
        variables = {"TILEWAVE_TEST_DEVICES": "gpu", "TILEWAVE_EMULATOR_SKIP_BARRIER": barrier}
        # A race need not show at once.
        options = ["--gtest_repeat=4", "--gtest_break_on_failure"]
        return subprocess.run(
            [example("tilewave_tests").path, f"--gtest_filter={tests}", *options],
            env={**os.environ, **emulation(), **variables},
            capture_output=True,
            timeout=100,
            check=False,
        )

    return run


def test_a_line_without_a_barrier_changes_nothing(run_without):
    assert len(BARRIERS) > 5
    assert run_without("codelets/statistics/histogram_cuda.cu:1").returncode == 0


@pytest.mark.parametrize("barrier", BARRIERS)
def test_removing_a_barrier_fails_a_test(run_without, barrier):
    assert run_without(barrier).returncode != 0
