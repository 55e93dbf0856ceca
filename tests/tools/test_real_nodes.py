"""Slurm's variables, silent ranks, and two hosts in network namespaces."""

import json
import os
import shutil
import signal
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from processes import journal_bytes, ranks_of, started, wait_until

STEP = {"SLURM_JOBID": "1", "SLURM_NODELIST": "localhost", "SLURM_STEP_ID": "0"}


def test_a_step_of_slurm_without_pmix_runs_alone(tilewave):
    synth = ["synth", "-o", "a.png", "--size", "9x9"]
    assert tilewave(*synth, env=STEP).stderr == ""
    assert "--mpi=pmix" in tilewave(*synth, env=STEP | {"SLURM_STEP_NUM_TASKS": "2"}).stderr


@pytest.mark.parametrize(
    "limit",
    [{"SLURM_MEM_PER_NODE": "800"}, {"SLURM_MEM_PER_CPU": "200", "SLURM_CPUS_ON_NODE": "4"}],
)
@pytest.mark.parametrize("ranks", [1, 2])
def test_the_budget_is_half_of_the_jobs_memory(tilewave, limit, ranks):
    facts = json.loads(tilewave("info", "--json", env=limit, ranks=ranks).stdout)
    assert facts["memory_bytes"] == (400 << 20) / ranks


def test_srun_alone_states_its_memory_only_as_a_limit_of_the_process(tilewave):
    limited = ["prlimit", f"--rss={800 << 20}"]
    facts = json.loads(tilewave("info", "--json", env=STEP, within=limited).stdout)
    assert facts["memory_bytes"] == 400 << 20


def test_far_too_many_workers_get_a_warning(tilewave):
    options = {"env": {"STARPU_NCPU": "12"}, "within": ["taskset", "-c", "0"]}
    result = tilewave("synth", "-o", "a.png", "--size", "9x9", **options)
    assert "12 workers share 1 core" in result.stderr


@pytest.fixture(scope="module")
def long_slide(tilewave, tmp_path_factory):
    path = tmp_path_factory.mktemp("long") / "long.svs"
    tilewave("synth", "-o", path, "--size", "7000x7000")
    return path


def test_a_silent_rank_ends_the_job(tilewave, long_slide):
    command = ["nuclei", long_slide, "-o", "out", "--rank-timeout", 2, "--tile", 240]
    with started(tilewave, *command, ranks=2, stderr=subprocess.PIPE, text=True) as process:
        wait_until(journal_bytes, 40)
        os.kill(ranks_of(process, 2)[1], signal.SIGSTOP)
        errors = process.communicate(timeout=40)[1]
    assert process.returncode != 0
    assert "has not answered for 2 s" in errors


# The near host has the launcher. The far one is reached through a script in place of ssh.
TWO_HOSTS = """
hostname near && ip link set lo up
unshare --net --uts sh -c 'hostname far && ip link set lo up && exec sleep 100' >&- 2>&- &
far=$!
trap 'kill $far' EXIT
until [ "$(nsenter -t $far -u hostname)" = far ]; do sleep 0.01; done
ip link add near type veth peer name far netns $far
ip address add 10.9.0.1/24 dev near && ip link set near up
nsenter -t $far -n sh -c 'ip address add 10.9.0.2/24 dev far && ip link set far up'
printf '#!/bin/sh\\nshift\\nexec nsenter -t %s -n -u sh -c "$*"\\n' $far >agent && chmod +x agent
mpirun --quiet --host 10.9.0.1,10.9.0.2 --bind-to none --mca plm_rsh_agent "$PWD/agent" \\
  --mca pml ob1 --mca btl self,tcp "$@" &
[ -n "$CUT" ] || { wait $!; exit; }
until ls out/.*.journal >/dev/null 2>&1; do sleep 0.01; done
ip link set near down
# Only the ranks are waited for, since mpirun goes on waiting for its helper on the far host.
while grep -qs '(tilewave) [^Z]' /proc/[0-9]*/stat; do sleep 0.1; done
"""


@pytest.fixture
def on_two_hosts(tilewave):
    start = ["--map-root-user", "--net", "--uts", "--pid", "--fork", "--mount-proc", "--kill-child"]
    probe = ["unshare", *start, "ip", "link", "add", "near", "type", "veth"]
    if not shutil.which("ip") or subprocess.run(probe, capture_output=True, check=False).returncode:
        pytest.skip("cannot make network namespaces")
    launcher = replace(tilewave, path=Path("unshare"))
    return lambda *arguments, **options: launcher(
        *start, "sh", "-ec", TWO_HOSTS, "sh", tilewave.path, *arguments, **options
    )


def test_two_hosts_give_the_same_files_also_after_their_link_went_down(
    tilewave, on_two_hosts, long_slide
):
    command = ["nuclei", long_slide, "--tile", 480, "--rank-timeout", 3, "--resume", "-o"]
    tilewave(*command, "alone")
    errors = on_two_hosts(*command, "out", env={"CUT": "1"}).stderr
    assert "rank 1 on far has not answered" in errors
    on_two_hosts(*command, "out")
    for name in ["nuclei.csv", "nuclei.geojson", "overlay.jpg"]:
        assert Path("out/long", name).read_bytes() == Path("alone/long", name).read_bytes()
