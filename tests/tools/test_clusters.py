"""Partitions, calibration, traces, and what the report says of ranks."""

import json
import re
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image

PARTITIONERS = ["auto", "grid", "kd", "quad", "ecb", "brb", "curve"]
FILES = ["nuclei.csv", "nuclei.geojson", "labels.ome.tif", "mask.ome.tif", "overlay.jpg"]
EVERYTHING = ["--write", "table,geojson,labels,mask,overlay"]


def read_json(path):
    return json.loads(Path(path).read_text())


def results_in(directory):
    return [Path(directory, "synthetic", name).read_bytes() for name in FILES]


@pytest.fixture(scope="module")
def on_one_rank(tilewave, slide, tmp_path_factory):
    directory = tmp_path_factory.mktemp("one")
    tilewave("nuclei", slide, "-o", directory, *EVERYTHING)
    return results_in(directory)


@pytest.mark.parametrize("partitioner", PARTITIONERS)
def test_no_partitioner_changes_a_file(tilewave, slide, on_one_rank, partitioner):
    # The last has two tiles for four ranks.
    for ranks, tile, cost in [
        (1, 300, "area"),
        (2, 200, "threshold"),
        (3, 150, "content"),
        (4, 1200, "content"),
    ]:
        options = ["--partitioner", partitioner, "--tile", tile, "--cost", cost]
        tilewave("nuclei", slide, "-o", ranks, *EVERYTHING, *options, ranks=ranks)
        assert results_in(str(ranks)) == on_one_rank
        assert read_json(f"{ranks}/synthetic/report.json")["partitioner"] == partitioner


@pytest.mark.parametrize("partitioner", ["auto", "ecb", "kd"])
def test_the_plan_is_what_ranks_do(tilewave, slide, partitioner, tmp_path):
    options = ["--tile", 64, "--partitioner", partitioner, "--method=morphological"]
    env = {"STARPU_NCPU": "1", "STARPU_NCUDA": "0", "STARPU_HOME": str(tmp_path)}
    tilewave("partition", slide, "--parts", 3, "-o", "plan.json", *options, env=env)
    tilewave(
        "nuclei",
        slide,
        "-o",
        ".",
        "--trace",
        "t.json",
        "--write=table",
        *options,
        ranks=3,
        env=env,
    )
    plan = read_json("plan.json")
    planned = Counter(
        (rank, *tile) for rank, part in enumerate(plan["parts"]) for tile in part["tiles"]
    )
    decoded = Counter(
        (event["pid"], event["args"]["x"] // 64, event["args"]["y"] // 64)
        for event in read_json("t.json")["traceEvents"]
        if event["name"] == "read"
        and event["args"]["image"] == f"{plan['width']} x {plan['height']}"
    )
    assert decoded == planned
    assert 0 < len(planned) < plan["columns"] * plan["rows"]


def test_a_saved_plan_is_followed(tilewave, refused, slide, on_one_rank):
    tilewave("partition", slide, "--speeds", "1,5", "--tile", 128, "-o", "plan.json")
    command = ["nuclei", slide, "-o", "out", *EVERYTHING, "--plan"]
    tilewave(*command, "plan.json", "--trace", "t.json", ranks=2)
    assert results_in("out") == on_one_rank
    assert {
        (event["pid"], event["args"]["x"] // 128, event["args"]["y"] // 128)
        for event in read_json("t.json")["traceEvents"]
        if event["name"] == "infer"
    } == {
        (rank, *tile)
        for rank, part in enumerate(read_json("plan.json")["parts"])
        for tile in part["tiles"]
    }
    refused([*command, "plan.json"], 1, ["2 parts", "1 rank"])
    refused([*command, "t.json"], 1, ["t.json", "no plan"])


def test_a_plan_of_the_first_release_is_followed(tilewave):
    released = Path(__file__).parents[1] / "released"
    plan = released / "0.1.0/plan.json"
    ranks = len(read_json(plan)["parts"])
    tilewave("nuclei", released / "first.svs", "-o", ".", "--plan", plan, ranks=ranks)
    assert read_json("first/report.json")["partitioner"] == "own"


def test_speeds_set_the_shares_and_the_picture_shows_them(tilewave, slide):
    options = ["--speeds", "1, 1,4", "--tile", 32, "--picture", "parts.png"]
    tilewave("partition", slide, "--parts", 3, "-o", "plan.json", *options)
    plan = read_json("plan.json")
    costs = np.array([part["cost"] for part in plan["parts"]])
    assert costs / costs.sum() == pytest.approx([1 / 6, 1 / 6, 4 / 6], abs=0.005)
    assert plan["balance"] == pytest.approx(costs.sum() / 6 / max(costs / [1, 1, 4]))

    picture = np.array(Image.open("parts.png"))
    scale = 32 * picture.shape[1] / plan["width"]
    colours = [
        np.median(
            [picture[int((y + 0.1) * scale), int((x + 0.1) * scale)] for x, y in part["tiles"]],
            axis=0,
        )
        for part in plan["parts"]
    ]
    assert all(abs(a - b).max() > 30 for a, b in pairwise(colours))


@pytest.mark.parametrize("memory", ["40M", "2G"])
def test_a_plan_has_the_tiles_that_the_run_takes(tilewave, slide, memory):
    tilewave("partition", slide, "--parts", 1, "-o", "plan.json", "--memory", memory)
    tilewave("nuclei", slide, "-o", ".", "--memory", memory)
    taken = read_json("synthetic/report.json")["tile_size"]
    assert read_json("plan.json")["tile_size"] == taken
    assert (taken < 960) == (memory == "40M")


def test_each_cost_function_sees_what_it_says(tilewave):
    pixels = np.full((256, 1024, 3), 243, np.uint8)
    pixels[:, :256] = (90, 40, 130)
    pixels[:, 256:490] = (225, 170, 205)
    tifffile.imwrite("in.tif", pixels)

    def costs(*options):
        tilewave(
            "partition",
            "in.tif",
            "--parts",
            1,
            "--mpp",
            0.5,
            "--tile",
            256,
            "-o",
            "p.json",
            *options,
        )
        return np.array(read_json("p.json")["parts"][0]["tile_costs"]) / 256**2

    assert costs("--cost", "area", "--no-tissue-mask") == pytest.approx([1, 1, 1, 1])
    assert costs("--cost", "threshold")[:2] == pytest.approx([1, 0], abs=0.01)
    dense, pale, edge = costs("--cost", "content")
    assert dense > 1.1 * pale
    assert pale > edge > 0.2


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ([], "--parts is required"),
        (["--parts", 0], "from 1 to"),
        (["--parts", 2, "--speeds", "1,2,3"], "has 3 numbers"),
        (["--speeds", "1,,2"], "numbers above 0"),
        (["--speeds", "1,nan"], "numbers above 0"),
        (["--parts", 2, "--partitioner", "metis"], "one of auto, grid"),
        (["--parts", 2, "--cost", "free"], "content, threshold or area"),
        (["--parts", 2, "--picture", "plan.json"], "two purposes"),
        (["--parts", 2, "--picture", "parts.gif"], "parts.gif"),
    ],
)
def test_a_wrong_plan_is_refused(tilewave, slide, options, words):
    (line,) = tilewave(
        "partition", slide, "-o", "plan.json", *options, status=2
    ).stderr.splitlines()
    assert words in line
    assert not list(Path().iterdir())


def test_the_trace_has_every_task_and_the_report_every_rank(tilewave, slide):
    options = ["-o", "out.tif", "--tile", 200, "--trace", "trace.json", "--report", "report.json"]
    tilewave("apply", "open", slide, *options, ranks=2, env={"STARPU_NCPU": "2"})
    report = read_json("report.json")
    tasks = [event for event in read_json("trace.json")["traceEvents"] if event["ph"] == "X"]
    assert Counter(task["name"] for task in tasks) == {
        o["name"]: o["tasks"] for o in report["operations"]
    }
    lanes = defaultdict(list)
    for task in tasks:
        lanes[task["pid"], task["tid"]].append(task)
    assert {rank for rank, _ in lanes} == {0, 1}
    for lane in lanes.values():
        assert all(a["ts"] + a["dur"] <= b["ts"] + 1e-6 for a, b in pairwise(lane))
    for rank in report["ranks"]:
        assert rank["load"] * report["seconds"] + rank["wait_seconds"] == pytest.approx(
            report["seconds"]
        )
        assert rank["load"] > 0
        assert rank["bytes_sent"] > 0


def test_a_ghost_zone_changes_little_and_is_recorded(tilewave, slide):
    nuclei = ["nuclei", slide, *EVERYTHING, "--method", "morphological"]
    tilewave(*nuclei, "-o", "exact")
    tilewave(*nuclei, "-o", "wide", "--tile", 800, "--ghost", 1500)
    assert results_in("wide") == results_in("exact")
    tilewave(*nuclei, "-o", "narrow", "--tile", 100, "--ghost", 10, ranks=2)
    report = read_json("narrow/synthetic/report.json")
    assert (report["parameters"]["ghost"], report["wavefront_rounds"]) == (10, 0)
    exact, rough = (
        tifffile.imread(f"{name}/synthetic/mask.ome.tif") for name in ["wide", "narrow"]
    )
    assert 0 < (exact != rough).sum() < 0.2 * (exact > 0).sum()


@pytest.mark.timeout(240)
def test_calibration_fills_shows_and_resets_the_models(tilewave, slide, tmp_path):
    env = {"STARPU_HOME": str(tmp_path)}

    def models():
        return {file: file.read_bytes() for file in tmp_path.rglob("codelets/*/*")}

    output = tilewave("calibrate", slide, "--features=hull", env=env, ranks=2, seconds=150).stdout
    assert re.search(r"\d +\d+\.\d+ +\d+\.\d+  infer\n", output)
    assert len(re.findall("has a measured speed", output)) == 2
    filled = models()
    assert len(filled) > 30
    assert all(file.name.startswith("tilewave-") for file in filled)
    assert any("speed_of_a_worker" in file.name for file in filled)

    assert "median error" in tilewave("calibrate", "--show", env=env).stdout
    assert models() == filled
    tilewave("calibrate", "--reset", env=env)
    assert models() == {}


def test_models_that_are_cut_short_are_learnt_again(tilewave, slide, tmp_path):
    env = {"STARPU_HOME": str(tmp_path)}
    tilewave("nuclei", slide, "-o", ".", env=env)
    files = sorted(tmp_path.rglob("codelets/*/*"))
    assert len(files) > 12
    for index, file in enumerate(files):
        file.write_bytes(file.read_bytes()[: 13 * index].rstrip())
    tilewave("nuclei", slide, "-o", ".", env=env)
    assert all(file.read_bytes().endswith(b"\n\n") for file in files)
