import re
import sys
from dataclasses import replace
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

ON_ALL_RANKS = """
import numpy as np, tilewave as tw
from scipy import ndimage
table = tw.nuclei("slide.svs", tile=256).to_pandas()
flow = tw.Workflow()
grey = tw.grey(flow.read("slide.svs"))
low = flow.collect(tw.stencil(lambda block: ndimage.minimum_filter(block, 3), grey, halo=1))
flow.run(tile=256)
def faulty(block):
    if tw.rank() == tw.ranks() - 1:
        raise ZeroDivisionError("mine")
    return block
flow.collect(tw.stencil(faulty, grey, halo=0))
try:
    flow.run(tile=256)
except (ZeroDivisionError, tw.Error) as error:
    assert "mine" in str(error)
    open(f"{tw.rank()}-of-{tw.ranks()}", "w").write(f"{table.to_csv()} {low.get().sum()}")
"""


def test_a_script_runs_unchanged_under_mpirun(script, slide):
    Path("slide.svs").symlink_to(slide)
    script(ON_ALL_RANKS)
    script(ON_ALL_RANKS, ranks=2)
    script(f"from mpi4py import MPI{ON_ALL_RANKS}assert MPI.COMM_WORLD.allreduce(1) == 3", ranks=3)
    outcomes = [path.read_text() for path in Path().glob("*-of-*")]
    assert len(outcomes) == 6
    assert len(set(outcomes)) == 1


INTERRUPTED = """
import os, signal, subprocess, sys, time, numpy as np, tilewave as tw
calls = []
def slow(block):
    calls.append(1)
    if len(calls) == 10:
        os.kill(os.getpid(), signal.SIGINT)
    time.sleep(0.15)
    return block
signal.signal(signal.SIGINT, signal.default_int_handler)
flow = tw.Workflow()
image = flow.read(np.random.default_rng(1).random((400, 400)))
flow.write(tw.stencil(slow, image, halo=0), "out.tif")
try:
    flow.run(tile=20, progress=True)
except KeyboardInterrupt:
    print(len(calls), tw.highest(image + 1).to_numpy()[0].round())
child = [sys.executable, "-c", "import tilewave; assert tilewave.ranks() == 2"]
subprocess.run(["mpirun", "-np", "2", *child], check=True)
"""


def test_ctrl_c_stops_a_run_and_leaves_the_process_usable(script):
    result = script(INTERRUPTED, env={"STARPU_NCPU": "2"})
    calls, highest = result.stdout.split()
    assert int(calls) < 100
    assert highest == "2.0"
    assert "workflow:" in result.stderr
    assert [path.name for path in Path().iterdir()] == ["script.py"]


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_manuals_examples_run_and_have_the_right_types(script, tilewave, slide, page):
    Path("slide.svs").symlink_to(slide)
    Path("slides").mkdir()
    Path("slides/first.svs").symlink_to(slide)
    examples = re.findall("```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    assert script("\n".join(examples)).stdout
    if page != "README.md":
        with Path("script.py").open("a") as file:
            file.write("tw.gaussian(tw.label(image), sigmas=2).to_pandas()\n")
        python = replace(tilewave, path=Path(sys.executable))
        findings = python(
            "-m", "mypy", "--ignore-missing-imports", "script.py", status=1, seconds=100
        ).stdout
        kinds = re.findall(r"^script.py.*error.*\[(.*)\]$", findings, re.MULTILINE)
        assert sorted(kinds) == ["arg-type", "attr-defined", "call-arg"]
        assert findings.count("error:") == 3
