import io
import re
from pathlib import Path

import numpy as np
import onnx
import pandas as pd
import pytest
import tifffile
from scipy import ndimage, spatial
from skimage import graph, measure


def numbers_in(result):
    return [int(number) for number in re.findall(r"\d+", result.stdout)]


def test_own_functors(example):
    rgb = np.random.default_rng(1).integers(100, 165, (60, 70, 3), np.uint8)
    tifffile.imwrite("in.tif", rgb)
    example("own_functors")("in.tif", "out.tif")
    blue = rgb[..., 2] - rgb[..., 0].astype(float)
    tolls = 1 + sum(
        abs(ndimage.correlate1d(blue, [-1, 0, 1], axis, mode="nearest")) for axis in (0, 1)
    )
    ways = graph.MCP(np.where(blue > 60, 0, tolls), fully_connected=False)
    assert np.array_equal(tifffile.imread("out.tif"), ways.find_costs(np.argwhere(blue > 60))[0])


@pytest.mark.parametrize("ranks", [1, 2])
def test_with_opencv(example, ranks):
    assert numbers_in(example("with_opencv")(37, ranks=ranks)) == [0] * ranks


def test_skip_empty(example):
    rgb = np.full((640, 640, 3), 230, np.uint8)
    rgb[90:100, 90:100] = 20
    tifffile.imwrite("in.tif", rgb)
    assert numbers_in(example("skip_empty")("in.tif", "out.tif")) == [9, 100]
    assert tifffile.imread("out.tif")[[95, 110, 500], 95].tolist() == [20, 230, 255]


def test_sweep(example, slide):
    *counts, decodes = numbers_in(example("sweep")(slide))
    assert len(set(counts[::2])) == 3
    assert decodes == len(tifffile.TiffFile(slide).pages[0].dataoffsets)


@pytest.fixture
def labels(tilewave, slide):
    Path("slide.svs").symlink_to(slide)
    tilewave("nuclei", "slide.svs", "-o", "results", "--write", "table,labels", "--no-tissue-mask")
    return "results/slide/labels.ome.tif"


def tiles_of(*paths):
    return sum(len(tifffile.TiffFile(path).pages[0].dataoffsets) for path in paths)


def test_sweep_scores(example, labels):
    result = example("sweep_scores")("slide.svs", labels)
    scores = pd.read_csv(io.StringIO(result.stdout))
    assert scores.aji.nunique() == 6
    assert scores.dice.max() > 0.7
    assert result.stderr.startswith(f"{tiles_of('slide.svs', labels)} stored")


@pytest.mark.parametrize("ranks", [1, 3])
def test_round_nuclei(example, labels, ranks):
    lines = example("round_nuclei")(ranks=ranks).stdout.splitlines()
    printed = {name: float(value) for name, value in (line.split(": ") for line in lines)}
    nuclei = pd.read_csv("results/slide/nuclei.csv")
    kept = nuclei.query("circularity > 0.7 and mean_intensity < 80")
    assert 0 < len(kept) < len(nuclei)
    centres = kept[["x", "y"]].to_numpy() / 2
    counts = spatial.KDTree(centres).query_ball_point(centres, 25, return_length=True) - 1
    table = pd.read_csv("round.csv")
    assert list(table.area) == list(kept.area)
    assert list(table.neighbours_25um) == list(counts)
    means = kept.area_um2.groupby(counts >= 3).mean()
    expected = {"sparse": means[False], "crowded": means[True]}
    expected |= {"F1": 2 / (1 + len(nuclei) / len(kept)), "decoded": tiles_of("slide.svs", labels)}
    assert printed == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("ranks", [1, 2])
def test_with_onnx(example, ranks):
    """The network is one convolution: red, averaged over 3 x 3 pixels, is above a half."""
    red = ndimage.gaussian_filter(np.random.default_rng(1).normal(size=(600, 700)), 3) > 0.15
    tifffile.imwrite("in.tif", np.dstack([red, red, red]) * np.uint8(255))
    weights = np.zeros((1, 3, 3, 3), "f4")
    weights[0, 0] = 1 / 9
    make = onnx.helper
    layer = make.make_node("Conv", ["x", "w", "b"], ["y"], kernel_shape=[3, 3], pads=[1] * 4)
    ends = [
        [make.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, channels, "h", "w"])]
        for name, channels in [("x", 3), ("y", 1)]
    ]
    arrays = map(onnx.numpy_helper.from_array, [weights, np.float32([-0.5])], "wb")
    network = make.make_graph([layer], "net", *ends, list(arrays))
    onnx.save(make.make_model(network, opset_imports=[make.make_opsetid("", 11)]), "net.onnx")
    example("with_onnx")("net.onnx", "in.tif", "out.csv", ranks=ranks)
    expected = measure.label(ndimage.uniform_filter(red * 1.0, 3, mode="constant") > 0.5)
    assert list(pd.read_csv("out.csv").area) == list(np.bincount(expected.ravel())[1:])
