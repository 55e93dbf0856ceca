"""StarPU writes its calibration of the buses at the first start on a machine."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from faults import on_a_small_disk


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


def test_lone_commands_do_not_share_open_mpis_directory(tilewave, tmp_path):
    def directories(number):
        trace = ["strace", "-f", "-e", "trace=mkdir", "-o", f"calls{number}"]
        tilewave("info", env={"TMPDIR": str(tmp_path / "temporary")}, within=trace)
        return set(re.findall(r'"(.*/ompi\..*)"', Path(f"calls{number}").read_text()))

    Path("temporary").mkdir()
    first, second = map(directories, range(2))
    assert first
    assert not first & second
    assert not list(Path("temporary").iterdir())


@pytest.mark.parametrize("variable", ["HOME", "STARPU_HOME", "STARPU_PERF_MODEL_DIR", "TMPDIR"])
@pytest.mark.parametrize(
    "fault", ["{ cat /dev/zero >small/full 2>&-; true; }", "mount -o remount,ro small"]
)
def test_a_directory_that_takes_no_files(tilewave, tmp_path, variable, fault):
    Path("small").mkdir()
    within = on_a_small_disk(
        64, f'{fault} && exec env -u STARPU_HOME -u XDG_CACHE_HOME {variable}="$PWD/small" "$@"'
    )
    homes = {"HOME": str(tmp_path), "TMPDIR": str(tmp_path)}
    assert (
        tilewave("synth", "-o", "a.png", "--size", "99x99", within=within, env=homes).stderr == ""
    )
    assert Path("a.png").exists()
