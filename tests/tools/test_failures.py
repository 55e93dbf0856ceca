"""Runs that are cut short from outside: by a full disk, a signal, or the loss of a rank."""

import os
import pty
import resource
import shutil
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest
from faults import ON_1_AND_3_RANKS, all_files, on_a_small_disk
from processes import is_running, ranks_of, started, wait_until


@ON_1_AND_3_RANKS
def test_a_full_scratch_disk(tilewave, slide, ranks):
    Path("small").mkdir()
    options = ["--memory", "1M", "--tile", 100, "--scratch", "small"]
    within = on_a_small_disk(256)
    result = tilewave("nuclei", slide, "-o", "out", *options, status=1, ranks=ranks, within=within)
    assert result.stderr.startswith("tilewave: small: the scratch disk is full")
    assert not all_files()


@ON_1_AND_3_RANKS
@pytest.mark.parametrize("last", ["nuclei.csv", "report.html"])
def test_a_full_output_disk_keeps_the_earlier_results(tilewave, slide, last, ranks):
    command = ["nuclei", slide, "--write", "table,overlay", "-o"]
    tilewave(*command, "small", "--method", "morphological")
    tilewave(*command, "roomy")
    order = ["nuclei.csv", "overlay.jpg", "report.html"]
    fitting = [Path("roomy/synthetic", name) for name in order[: order.index(last)]]
    fitting += [path for path in Path("small").rglob("*") if path.is_file()]
    room = sum(path.stat().st_size // 4096 + 1 for path in fitting) * 4 + 8
    within = on_a_small_disk(room, '{ "$@"; status=$?; cp -a small after; exit $status; }')
    result = tilewave(*command, "small", status=1, ranks=ranks, within=within)
    assert f"{last}: cannot write (no space left on device)" in result.stderr

    def files_in(folder):
        return {path.parts[1:]: text for path, text in all_files().items() if folder in path.parts}

    assert files_in("after") == files_in("small")


def test_a_write_that_fails_halfway_keeps_the_earlier_file(refused, slide):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))

    Path("out.tif").write_text("earlier")
    arguments = ["apply", "copy", slide, "-o", "out.tif"]
    # Several workers meet the limit at once.
    for workers in "2468":
        options = {"env": {"STARPU_NCPU": workers}, "preexec_fn": limit_file_size}
        refused(arguments, 1, ["out.tif", "cannot write"], **options)


def drafts_in(folder):
    with suppress(OSError):
        return list(Path().glob(f"{folder}/.tilewave-*.partial"))
    return []


@pytest.fixture(scope="module")
def cohort(tilewave, slide, tmp_path_factory):
    """The second slide spills, and takes long enough to be caught at it."""
    folder = tmp_path_factory.mktemp("cohort")
    shutil.copy(slide, folder / "first.svs")
    tilewave("synth", "-o", folder / "second.svs", "--size", "7000x7000")
    command = ["nuclei", folder, "--method", "morphological", "--write", "table,labels"]
    command += ["--memory", "24M", "--tile", 256, "--resume", "-o"]
    tilewave(*command, folder / "undisturbed", "--scratch", folder)
    return command, folder / "undisturbed"


@ON_1_AND_3_RANKS
@pytest.mark.parametrize("cause", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_cohort_that_is_cut_short_is_resumed(tilewave, cohort, cause, ranks):
    command, undisturbed = cohort
    command = [*command, "out", "--scratch", "scratch"]
    tilewave("nuclei", command[1] / "first.svs", *command[2:])
    with started(tilewave, *command, ranks=ranks) as process:
        wait_until(lambda: len(drafts_in("out/*.partial")) >= 2, 40)
        first = {path: path.read_bytes() for path in Path("out/first").iterdir()}
        workers = ranks_of(process, ranks)
        assert list(Path("scratch").iterdir())
        # The first rank owns the unfinished files, so its loss leaves the most behind.
        os.kill(workers[0] if cause == signal.SIGKILL else process.pid, cause)
        wait_until(lambda: not any(map(is_running, [process.pid, *workers])), 10)
        assert process.wait() != 0
    assert not Path("out/second").exists()
    assert bool(list(Path().rglob(".*"))) == (cause == signal.SIGKILL)

    assert "skipped as finished in out/first" in tilewave(*command, ranks=ranks).stdout
    assert not list(Path().rglob(".*"))
    assert {path: path.read_bytes() for path in Path("out/first").iterdir()} == first
    for name in ["second/nuclei.csv", "summary.csv"]:
        assert Path("out", name).read_bytes() == (undisturbed / name).read_bytes()


def test_the_unfinished_file_of_a_running_program_is_left_alone(tilewave):
    screen, terminal = pty.openpty()
    huge = ["synth", "-o", "huge.svs", "--size", "200000x200000"]
    with started(tilewave, *huge, stderr=terminal) as process, open(screen, "rb", 0) as shown:
        os.close(terminal)
        assert b"huge.svs [---" in shown.read(200)
        (draft,) = Path().iterdir()
        tilewave("synth", "-o", "small.png", "--size", "9x9")
        assert draft.exists()
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=10) == -signal.SIGINT
    assert list(Path().iterdir()) == [Path("small.png")]


@ON_1_AND_3_RANKS
@pytest.mark.parametrize("command", ["nuclei in.svs -o out", "apply median in.svs -o out.tif"])
def test_an_input_that_is_overwritten_gives_no_mixture(tilewave, cohort, command, ranks):
    shutil.copy(cohort[1].parent / "second.svs", "in.svs")
    before = os.stat("in.svs")
    with started(tilewave, *command.split(), ranks=ranks, stderr=subprocess.PIPE) as process:
        wait_until(lambda: drafts_in("out/*.partial") or drafts_in("."), 40)
        with open("in.svs", "r+b") as file:
            file.write(b"II")
        os.utime("in.svs", ns=(before.st_atime_ns, before.st_mtime_ns))
        assert b"in.svs: it was changed" in process.communicate(timeout=100)[1]
    assert not [*Path().glob("out/in"), *Path().glob("out.tif")]
