import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

BIN = Path(os.environ.get("TILEWAVE_BIN", Path(__file__).parent.parent / "build/bin"))
MPI_SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
}


@dataclass
class Program:
    path: Path

    def command(self, *arguments, ranks=1):
        # Without --quiet, mpirun adds its own lines to those of a program that fails.
        launcher = ["mpirun", "--quiet", "-np", str(ranks)] if ranks > 1 else []
        return [*launcher, str(self.path), *map(str, arguments)]

    def environment(self, changes=None):
        return {**os.environ, **MPI_SETTINGS, **(changes or {})}

    def __call__(self, *arguments, ranks=1, status=0, env=None, within=(), seconds=50, **options):
        # Unlike a kill, this lets mpirun take its ranks with it.
        limit = ["timeout", "--kill-after=5", str(seconds)]
        result = subprocess.run(
            [*limit, *within, *self.command(*arguments, ranks=ranks)],
            env=self.environment(env),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=seconds + 10,
            check=False,
            **options,
        )
        assert result.returncode == status, result.stderr
        return result


@pytest.fixture(scope="session")
def tilewave():
    return Program(BIN / "tilewave")


@pytest.fixture(scope="session")
def example():
    return lambda name: Program(BIN / name)


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("TILEWAVE_TEST_DATA"):
        pytest.skip("TILEWAVE_TEST_DATA is not set")
    return Path(os.environ["TILEWAVE_TEST_DATA"])


@pytest.fixture(scope="session")
def slide(tilewave, tmp_path_factory):
    path = tmp_path_factory.mktemp("slide") / "synthetic.svs"
    tilewave("synth", "-o", path, "--size", "1500x1100", "--seed", "4")
    return path


@pytest.fixture(autouse=True)
def work_in_an_empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
