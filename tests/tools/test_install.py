"""An installed Tilewave, moved elsewhere, serves its command and an outside project."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import scanners

ROOT = Path(__file__).resolve().parents[2]


def run(*command):
    result = subprocess.run(command, capture_output=True, text=True, timeout=100, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def first_block(page, language):
    return blocks(page, language)[0]


@pytest.fixture(scope="module")
def prefix(tilewave, tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", tilewave.path.parents[1], "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved here")


def test_the_installed_command_needs_nothing_of_the_build(tilewave, prefix, slide):
    installed = replace(tilewave, path=prefix / "bin/tilewave")
    assert re.fullmatch(r"tilewave \d+\.\d+\.\d+\n", installed("--version").stdout)
    tilewave("nuclei", slide, "-o", "built")
    installed("nuclei", slide, "-o", "installed", ranks=2)
    assert len({path.read_bytes() for path in Path().glob("*/synthetic/nuclei.csv")}) == 1

    for library in re.findall(r"=> (.*) \(0x|not found", run("ldd", installed.path)):
        assert library.startswith(("/lib", "/usr/lib", str(prefix))), library
    for file in [installed.path, *prefix.rglob("*.so*")]:
        assert not re.search(r"PATH.*[\[:]/", run("readelf", "--dynamic", file)), file
    assert not any(str(ROOT) in file.read_text() for file in prefix.rglob("*.cmake"))
    assert "MIT" in (prefix / "share/doc/tilewave/LICENSE").read_text()


@pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="needs dpkg-dev")
def test_the_debian_package_names_what_it_needs_and_runs(tilewave, slide):
    run("cpack", "--config", tilewave.path.parents[1] / "CPackConfig.cmake", "-B", ".")
    (package,) = Path().glob("*.deb")
    assert "libtiff" in run("dpkg-deb", "--field", package, "Depends")
    run("dpkg-deb", "--extract", package, "root")
    installed = replace(tilewave, path=Path("root/usr/bin/tilewave").resolve())
    installed("nuclei", slide, "-o", ".")
    assert Path("synthetic/nuclei.csv").read_text().count("\n") > 100
    scanners.dicom("dicom", "level", scanners.section(3))
    assert "12 nuclei" in installed("nuclei", "dicom", "-o", ".").stdout


def test_the_project_that_the_docs_show(tilewave, prefix, slide):
    project = first_block("docs/installing.md", "cmake")
    assert project.count("\n") == 5
    Path("CMakeLists.txt").write_text(project)
    Path("main.cpp").write_text(first_block("README.md", "cpp"))
    run("cmake", "-S", ".", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", "build")

    Path("elsewhere").mkdir()
    Path("elsewhere/slide.svs").symlink_to(slide)
    program, tables = replace(tilewave, path=Path("build/count").resolve()), set()
    for ranks in [1, 3]:
        program(cwd="elsewhere", ranks=ranks)
        tables.add(Path("elsewhere/nuclei.csv").rename("taken.csv").read_text())
    (table,) = tables
    assert table.count("\n") > 100


def test_every_command_of_the_tutorial(tilewave, prefix):
    Path("CMakeLists.txt").write_text(first_block("docs/installing.md", "cmake"))
    Path("main.cpp").write_text(first_block("docs/tutorial.md", "cpp"))
    shell = replace(tilewave, path=Path("bash"))
    installed = {"PATH": f"{prefix}/bin:{os.environ['PATH']}"}
    outputs = [
        shell("-e", "-c", block, env=installed).stdout for block in blocks("docs/tutorial.md", "sh")
    ]
    spots = Path("spots.csv").read_text().count("\n") - 1
    assert spots > 100
    assert outputs[-2].endswith(f"\n{spots} spots" * 2 + "\n")
    assert Path("cohort/summary.csv").read_text().count("\n") == 3
    for name in ["report.html", "nuclei.geojson", "overlay.jpg"]:
        assert Path("results/slide", name).exists()
    python = replace(tilewave, path=Path(sys.executable))
    assert python("-c", first_block("docs/tutorial.md", "python")).stdout.count("_median") >= 4
    shell("-c", "tilewave nuclei slide.svs -o results --write parquet", env=installed)
    assert Path("results/slide/nuclei.parquet").read_bytes().startswith(b"PAR1")


def test_the_tutorials_tables_are_the_tested_example():
    example = (ROOT / "workflows/examples/round_nuclei.cpp").read_text()
    assert example.endswith(blocks("docs/tutorial.md", "cpp")[1])


@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")
def test_the_installed_headers_serve_a_users_cuda_file(prefix):
    source = ROOT / "workflows/examples/own_functors.cu"
    run("nvcc", "-std=c++20", "-E", "-I", prefix / "include", source, "-o", "all.ii")
    assert "map_pixels" in Path("all.ii").read_text()
