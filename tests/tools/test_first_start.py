"""StarPU writes its calibration of the buses at the first start on a machine."""

from concurrent.futures import ThreadPoolExecutor

import pytest


@pytest.mark.parametrize("attempt", range(3))
def test_many_ranks_start_at_once(tilewave, tmp_path, attempt):
    tilewave("info", env={"STARPU_HOME": str(tmp_path)}, ranks=6)


def test_many_commands_start_at_once(tilewave, tmp_path):
    with ThreadPoolExecutor(6) as pool:
        starts = [
            pool.submit(tilewave, "info", env={"STARPU_HOME": str(tmp_path)}) for _ in range(6)
        ]
    assert len({start.result().stdout.splitlines()[0] for start in starts}) == 1


@pytest.mark.parametrize("ending", ["affinity", "latency", "bandwidth", "config"])
@pytest.mark.parametrize("kept", [0, 5])
def test_a_file_that_a_killed_start_has_left_is_made_again(tilewave, tmp_path, ending, kept):
    env = {"STARPU_HOME": str(tmp_path)}
    tilewave("info", env=env)
    (file,) = tmp_path.rglob(f"bus/*.{ending}")
    file.write_bytes(file.read_bytes()[:kept])
    tilewave("info", env=env, ranks=2)
    assert file.read_bytes().endswith(b"\n")
