"""`--dry-run`, and what StarPU's variable does to the models. Benchmarks judge their accuracy."""

import json
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    "line",
    [
        "nuclei {} -o out --gzip --split 100 --write table,geojson,labels,overlay",
        "apply fill-holes {} -o out.tif --report report.json",
        "apply mean {} -o out.txt",
        "diffuse {} -o out.tif --lambda 8",
        "regions {} -o out.png --table out.csv",
        "cores {} -o out.csv",
        "synth --size 900x900 -o out.svs",
    ],
)
def test_a_dry_run_writes_nothing(tilewave, slide, line):
    forecast = json.loads(tilewave(*line.format(slide).split(), "--dry-run").stdout)
    assert list(forecast) == ["seconds", "peak_memory_bytes", "scratch_bytes", "output_bytes"]
    assert forecast["seconds"] > 0
    assert forecast["peak_memory_bytes"] > 10**7
    assert not list(Path().iterdir())


def test_a_forecast_follows_the_ranks_and_the_budget(tilewave):
    def forecast(*options):
        command = ["synth", "--size", "100000x100000", "-o", "out.svs", "--dry-run", *options]
        return json.loads(tilewave(*command, env={"STARPU_CALIBRATE": "0"}).stdout)

    assert forecast()["seconds"] == pytest.approx(8 * forecast("--ranks", 8)["seconds"], rel=0.5)
    assert (
        "--dry-run" in tilewave("synth", "--size", "9x9", "-oa.png", "--ranks=2", status=2).stderr
    )


def test_a_forecast_tells_whether_a_run_spills(tilewave, slide):
    for memory in ["1M", "1G"]:
        command = ["nuclei", slide, "-o", memory, "--method=morphological", "--tile", 100]
        command += ["--memory", memory]
        forecast = json.loads(tilewave(*command, "--dry-run").stdout)
        tilewave(*command)
        report = json.loads(Path(memory, "synthetic/report.json").read_text())
        assert (forecast["scratch_bytes"] > 0) == (report["spilled_bytes"] > 0) == (memory == "1M")


def test_starpu_calibrate_keeps_adds_to_or_drops_the_models(tilewave, slide, tmp_path):
    def samples_after(calibrate):
        env = {"STARPU_HOME": str(tmp_path), "STARPU_CALIBRATE": calibrate}
        # Else the machine's noise would decide which samples are spikes.
        env["STARPU_HISTORY_MAX_ERROR"] = "100000000"
        tilewave("apply", "invert", slide, "-o", "out.tif", "--tile", 400, env=env)
        texts = [file.read_text() for file in tmp_path.rglob("codelets/*/tilewave-invert-*")]
        rows = [line.split("\t") for text in texts for line in text.splitlines()]
        return sum(int(row[-1]) for row in rows if len(row) == 8 and row[-1].isdigit())

    assert samples_after("0") == 0
    first = samples_after("1")
    assert samples_after("0") == first > 0
    assert samples_after("1") == first + 12
    assert samples_after("2") == first
