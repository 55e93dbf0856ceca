import os
import subprocess
from pathlib import Path

import pytest

PACK = Path(__file__).parents[2] / "tools/gpu_bundle/pack"


@pytest.fixture
def run_bundle(tilewave):
    def run(pack_with, run_with):
        build = tilewave.path.parent.parent
        subprocess.run([PACK, build, "bundle"], env={**os.environ, **pack_with}, check=True)
        assert sum(file.stat().st_size for file in Path("bundle").iterdir()) < 50e6
        env = {"PATH": "/usr/bin:/bin", **run_with}
        result = subprocess.run(["bundle/run", "results", "300"], env=env, timeout=110, check=False)
        summary = Path("results/summary.txt").read_text()
        assert result.returncode == 0, summary
        return summary

    return run


def test_without_a_gpu_its_parts_are_skipped(run_bundle):
    summary = run_bundle({}, {"STARPU_NCUDA": "0"})
    assert "passed  learned-two-ranks gives the same" in summary
    for part in ["tests", "memcheck", "kernels", "cupy", "learned-gpu", "learned-both"]:
        assert f"skipped {part}:" in summary


def test_with_an_emulated_gpu_they_pass(run_bundle, emulation):
    # compute-sanitizer would refuse the emulator.
    summary = run_bundle(emulation(), {"TILEWAVE_TEST_CASES": "1", "CUDA_HOME": "/nowhere"})
    runs = ["learned-gpu", "learned-two-ranks", "morphological-gpu", "morphological-both"]
    for part in ["tests,", "kernels,", *(f"{name} gives the same" for name in runs)]:
        assert f"passed  {part}" in summary
    assert "reconstruct" in summary
