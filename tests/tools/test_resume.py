"""A slide that is interrupted goes on from its finished tiles."""

import json
import os
import random
import shutil
import signal
import time
from contextlib import suppress
from pathlib import Path

import pytest
from processes import is_running, journal_bytes, ranks_of, started, wait_until

FILES = ["nuclei.csv", "nuclei.geojson", "labels.ome.tif", "overlay.jpg"]
RUNS = int(os.environ.get("TILEWAVE_TEST_RUNS", 4))
BYTES_OF_A_NUCLEUS = 300  # In the journal, at least.


def files_in(folder):
    return [Path(folder, "slide", name).read_bytes() for name in FILES]


def report_of(folder):
    return json.loads(Path(folder, "slide/report.json").read_text())


@pytest.fixture(scope="module")
def work(tilewave, tmp_path_factory):
    """The command, and the folder of an undisturbed run."""
    folder = tmp_path_factory.mktemp("resume")
    tilewave("synth", "-o", folder / "slide.svs", "--size", "6000x5000")
    command = ["nuclei", folder / "slide.svs", "--write", "table,geojson,labels,overlay", "-o"]
    tilewave(*command, folder)
    return command, folder


def interrupt(tilewave, work, share, *options, ranks=1, cause=signal.SIGKILL, pause=0):
    """Once the journal has about that share of the nuclei, unless the run ends first."""
    command, undisturbed = work
    enough = journal_bytes() + share * BYTES_OF_A_NUCLEUS * report_of(undisturbed)["nuclei"]
    with started(tilewave, *command, "out", *options, ranks=ranks) as process:
        wait_until(lambda: journal_bytes() > enough or process.poll() is not None, 40)
        workers = []
        with suppress(AssertionError, OSError):
            workers = ranks_of(process, ranks)
            os.kill(workers[-1], signal.SIGSTOP)
            time.sleep(pause)
            os.kill(workers[-1], signal.SIGCONT)
            os.kill(workers[0], cause)
        wait_until(lambda: not any(map(is_running, [process.pid, *workers])), 20)


@pytest.mark.parametrize(
    ("cause", "before", "after"), [(signal.SIGKILL, 1, 3), (signal.SIGTERM, 2, 1)]
)
def test_other_ranks_go_on_where_it_stopped(tilewave, work, cause, before, after):
    command, undisturbed = work
    interrupt(tilewave, work, 0.6, "--tile", 512, ranks=before, cause=cause)
    assert not Path("out/slide").exists()
    tilewave(*command, "out", "--resume", ranks=after)
    assert files_in("out") == files_in(undisturbed)
    assert report_of("out")["tile_size"] == 512
    # Of 480 stored tiles. The survey and the overlay decode about 400 in either run.
    assert report_of(undisturbed)["decodes"] - report_of("out")["decodes"] > 100
    assert not list(Path().rglob(".*"))


def test_a_damaged_journal_counts_as_far_as_it_is_whole(tilewave, work):
    command, undisturbed = work
    interrupt(tilewave, work, 0.4, "--tile", 512)
    (journal,) = Path("out").glob(".*.journal/*")
    content = bytearray(journal.read_bytes())
    content[len(content) // 2] ^= 1
    journal.write_bytes(content[:-7])
    tilewave(*command, "out", "--resume")
    assert report_of("out")["tiles_resumed"] > 0
    assert files_in("out") == files_in(undisturbed)


def test_a_journal_of_other_parameters_is_not_used(tilewave, work):
    command, undisturbed = work
    interrupt(tilewave, work, 0.2, "--min-confidence", 0.99)
    assert journal_bytes() > 0
    tilewave(*command, "out", "--resume")
    assert report_of("out")["tiles_resumed"] == 0
    assert files_in("out") == files_in(undisturbed)
    assert not list(Path().rglob(".*"))


@pytest.mark.timeout(60 * RUNS)
def test_random_kills_pauses_and_ranks_give_the_same_files(tilewave, work):
    command, undisturbed = work
    choose = random.Random(1)
    for run in range(1, RUNS + 1):
        ranks = choose.randint(1, 3)
        if run % 4 == 0 or run == RUNS:
            tilewave(*command, "out", "--resume", ranks=ranks)
            assert files_in("out") == files_in(undisturbed)
            shutil.rmtree("out")
            continue
        options = ["--resume", *(["--tile", choose.randint(300, 1100)] if run % 4 == 1 else [])]
        cause = choose.choice([signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
        how = {"ranks": ranks, "cause": cause, "pause": choose.uniform(0, 0.2)}
        interrupt(tilewave, work, choose.uniform(0, 0.3), *options, **how)
