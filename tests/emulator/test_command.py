"""The whole command on emulated GPUs, through StarPU's own CUDA driver."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
import tifffile
from scipy import ndimage

FILES = ["nuclei.csv", "nuclei.geojson", "labels.ome.tif", "mask.ome.tif", "overlay.jpg"]
NUCLEI = ["nuclei", "--write", "table,geojson,labels,mask,overlay", "--quiet"]


def outputs(directory):
    return {name: next(Path(directory).glob(f"*/{name}")).read_bytes() for name in FILES}


def report_of(directory):
    return json.loads(next(Path(directory).glob("*/report.json")).read_text())


def busy_gpus(report):
    """For each rank, the numbers of the GPUs that ran a task."""
    return [
        {re.match(r"CUDA (\d+)", w["name"])[1] for w in rank["workers"] if w["gpu_tasks"]}
        for rank in report["ranks"]
    ]


@pytest.fixture(scope="module")
def small_slide(tilewave, tmp_path_factory):
    path = tmp_path_factory.mktemp("small") / "small.svs"
    tilewave("synth", "-o", path, "--size", "700x600", "--seed", "2")
    return path


@pytest.fixture(scope="module")
def on_cpu(tilewave, small_slide, tmp_path_factory):
    directory = tmp_path_factory.mktemp("cpu")
    tilewave(*NUCLEI, small_slide, "-o", directory, "--devices", "cpu")
    assert report_of(directory)["nuclei"] > 30
    return outputs(directory)


@pytest.mark.parametrize(
    ("gpus", "ranks", "env", "expected"),
    [
        (1, 1, {}, [{"0"}]),
        (1, 1, {"STARPU_NWORKER_PER_CUDA": "2"}, [{"0"}]),
        (1, 1, {"STARPU_CUDA_PIPELINE": "0"}, [{"0"}]),
        (2, 1, {}, [{"0", "1"}]),
        (2, 1, {"STARPU_NCUDA": "1"}, [{"0"}]),
        (2, 2, {}, [{"0"}, {"1"}]),
        (1, 2, {}, [{"0"}, {"0"}]),
    ],
)
def test_gpus_give_the_same_files(emulated, small_slide, on_cpu, gpus, ranks, env, expected):
    options = ["--devices", "gpu", "--tile", "200"]
    emulated(*NUCLEI, small_slide, "-o", "out", *options, gpus=gpus, ranks=ranks, env=env)
    assert outputs("out") == on_cpu
    assert busy_gpus(report_of("out")) == expected


def test_cpu_and_gpu_together_give_the_same_files(emulated, small_slide, on_cpu):
    emulated(*NUCLEI, small_slide, "-o", "out", "--tile", "100", env={"STARPU_SCHED": "eager"})
    assert outputs("out") == on_cpu
    assert any(0 < o["gpu_tasks"] < o["tasks"] for o in report_of("out")["operations"])


@pytest.mark.parametrize("method", ["learned", "morphological", "stain"])
def test_real_tissue_gives_the_same_files(tilewave, emulated, data, method):
    nuclei = [*NUCLEI, data / "slides/CMU-1-Small-Region.svs", "--method", method]
    if method != "morphological":
        nuclei += ["--region", "900,1000,300,300", "--tile", 500, "--normalize", "reinhard"]
    tilewave(*nuclei, "-o", "cpu", "--devices", "cpu")
    emulated(*nuclei, "-o", "gpu", "--devices", "gpu")
    assert outputs("gpu") == outputs("cpu")


def test_tasks_neither_allocate_nor_stop_the_device(emulated, small_slide):
    counts = emulated(*NUCLEI, small_slide, "-o", "out", "--devices", "gpu", "--tile", "80").counts
    assert sum(o["gpu_tasks"] for o in report_of("out")["operations"]) > 500
    assert counts["allocations"] + counts["pinned_allocations"] < 10
    assert counts["device_waits"] == counts["blocking_copies"] == 0


@pytest.mark.parametrize("operation", [["open", "--radius", "5"], ["h-maxima", "--height", "30"]])
def test_a_tile_goes_up_once_and_comes_down_once(emulated, operation):
    image = ndimage.gaussian_filter(np.random.default_rng(1).random((400, 400)), 2)
    tifffile.imwrite("in.tif", (image * 600 - 170).clip(0, 255).astype(np.uint8))
    options = ["-o", "out.png", "--devices", "gpu", "--tile", "200"]
    counts = emulated("apply", operation[0], "in.tif", *operation[1:], *options).counts
    assert counts["launches"] > 10
    assert counts["pinned_bytes_up"] == image.size
    # A wavefront's edges are compared on the CPU.
    assert image.size <= counts["pinned_bytes_down"] < 1.2 * image.size
    assert counts["other_bytes_up"] == counts["other_bytes_down"] == counts["stream_waits"] == 0


@pytest.mark.parametrize("operation", ["fill-holes", "watershed"])
def test_a_huge_tile_and_object_give_the_same_image(tilewave, emulated, operation):
    y, x = np.ogrid[:2900, :3000]
    mask = (np.hypot(x - 900, y - 400) < 200) | (np.hypot(x - 1250, y - 400) < 200)
    mask |= (abs(np.hypot(x % 500 - 40, y % 700 - 40) - 20) < 6) & (y > 700)
    tifffile.imwrite("in.tif", mask.astype(np.uint8))
    tilewave("apply", operation, "in.tif", "-o", "cpu.tif", "--devices", "cpu")
    emulated("apply", operation, "in.tif", "-o", "gpu.tif", "--devices", "gpu", "--tile", "3000")
    assert np.array_equal(tifffile.imread("gpu.tif"), tifffile.imread("cpu.tif"))


@pytest.mark.parametrize("launch", [1, 60, 120])
@pytest.mark.parametrize("ranks", [1, 2])
def test_a_failed_launch_is_one_clear_line(emulated, small_slide, launch, ranks):
    arguments = [*NUCLEI, small_slide, "-o", "out", "--devices", "gpu", "--tile", "200"]
    env = {"TILEWAVE_EMULATOR_FAIL_LAUNCH": str(launch)}
    (line,) = emulated(*arguments, env=env, ranks=ranks, status=1).stderr.splitlines()
    assert "the GPU failed to launch a kernel" in line
    assert [path.name for path in Path("out").iterdir()] == ["failures.csv"]


def test_no_room_for_scratch_memory_is_one_clear_line(emulated):
    tifffile.imwrite("in.tif", np.eye(2800, dtype=np.uint8))
    arguments = [
        "apply",
        "fill-holes",
        "in.tif",
        "-o",
        "out.png",
        "--devices",
        "gpu",
        "--tile",
        2800,
    ]
    env = {"TILEWAVE_EMULATED_MEBIBYTES": "130"}
    (line,) = emulated(*arguments, env=env, status=1).stderr.splitlines()
    assert "MiB of working memory" in line


def test_info_tells_of_the_gpus_or_why_there_are_none(emulated):
    def facts(**options):
        found = json.loads(emulated("info", "--json", **options).stdout)
        return found["built_with_cuda"], found["gpus"], found["gpu_status"]

    assert facts(gpus=2) == (True, 2, "in use")
    assert facts(env={"STARPU_NCUDA": "0"}) == (True, 0, "none, since STARPU_NCUDA is 0")
    assert "nearly full" in facts(env={"TILEWAVE_EMULATED_MEBIBYTES": "100"})[2]
    assert "no CUDA-capable device" in facts(gpus=0)[2]
