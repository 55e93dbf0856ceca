"""GPUs that are busy or wrong, and an MPI that can reach their memory."""

import json
from pathlib import Path

import pytest


@pytest.fixture
def segment(tilewave, emulation, slide, tmp_path):
    """On a machine that StarPU has not seen. Gives the GPU's tasks, and the messages."""
    command = ["nuclei", slide, "--write", "table", "--region", "500,300,400,400", "--tile", 200]
    tilewave(*command, "-o", "cpu")

    def run(*options, ranks=1, **variables):
        env = {**emulation(), "STARPU_HOME": str(tmp_path), "STARPU_SCHED": "eager", **variables}
        errors = tilewave(*command, "-o", "out", *options, env=env, ranks=ranks).stderr
        tables = [Path(name, "synthetic/nuclei.csv").read_text() for name in ("out", "cpu")]
        assert tables[0] == tables[1]
        report = json.loads(Path("out/synthetic/report.json").read_text())
        return sum(operation["gpu_tasks"] for operation in report["operations"]), errors

    return run


def test_a_busy_gpu_is_left_alone(segment):
    assert segment(TILEWAVE_EMULATED_GPUS="2", TILEWAVE_EMULATED_BUSY="1") == (0, "")


def test_an_mpi_that_knows_cuda(segment):
    aware = {"TILEWAVE_EMULATED_CUDA_AWARE_MPI": "1", "ranks": 2}
    # StarPU would receive into the memory that has most room.
    options = ["--devices", "cpu", "--memory", "200M"]
    assert segment(*options, **aware) == (0, "")
    with pytest.raises(AssertionError):
        segment(*options, STARPU_MPI_GPUDIRECT="1", **aware)


def test_a_gpu_that_gives_other_bytes_is_left_out_from_then_on(segment):
    for variables in [{"TILEWAVE_EMULATOR_LOSE_LAUNCH": "3"}, {}]:
        tasks, errors = segment(**variables)
        assert tasks == 0
        assert "differed from the CPU's" in errors


def test_a_gpu_that_fails_its_trial_gets_another(segment):
    tasks, errors = segment(TILEWAVE_EMULATOR_FAIL_LAUNCH="1")
    assert tasks == 0
    assert "failed a short trial" in errors
    tasks, errors = segment()
    assert tasks > 0
    assert errors == ""
