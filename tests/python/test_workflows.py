import inspect
import io
import re
import threading
import traceback
from pathlib import Path

import duckdb
import numpy as np
import pytest
import tifffile
import tilewave as tw
from PIL import Image
from scipy import ndimage
from skimage import measure

RANDOM = np.random.default_rng(1)
GREY = RANDOM.integers(0, 256, (300, 410), np.uint8)
BLOBS = ndimage.gaussian_filter(GREY * 1.0, 3) > 135


def test_operators_and_keywords():
    flow = tw.Workflow()
    image = tw.cast(flow.read(GREY), type=np.float32)
    high = tw.dilate(image, shape="square", radius=2)
    results = [
        flow.collect(node)
        for node in [
            (3 - image) * np.float32(2) + high / 4 - 8 / (image + 1),
            (image > tw.mean(image)) & ~(high == image) | (image <= 3),
            tw.convolve(image, kernel=[[1, 0, -1]] * 2 + [[0, 0, 2]]),
        ]
    ]
    assert flow.run(tile=64)["tile_size"] == 64
    plain, most = GREY.astype("f4"), ndimage.maximum_filter(GREY, 5)
    assert results[0].get() == pytest.approx((3 - plain) * 2 + most / 4 - 8 / (plain + 1), abs=1e-4)
    assert results[1].get().dtype == bool
    assert np.array_equal(results[1].get(), (plain > plain.mean()) & (most != plain) | (plain <= 3))
    assert np.array_equal(
        results[2].get(), ndimage.convolve(plain, [[1, 0, -1]] * 2 + [[0, 0, 2]], mode="nearest")
    )


@pytest.mark.parametrize(
    ("array", "axes"),
    [
        (GREY[::-1, ::3], None),
        (GREY[5:90, 7:50], None),
        (GREY.T, None),
        (GREY[:1], None),
        (np.broadcast_to(GREY[0], (9, 410)), None),
        (GREY.astype(">u2"), None),
        (GREY.astype(np.int64) - 99, None),
        (BLOBS, None),
        (GREY.reshape(100, 410, 3), None),
        (GREY.reshape(10, 30, 410)[1::2], "zyx"),
        (GREY.reshape(10, 30, 410), "cyx"),
    ],
)
def test_arrays_of_any_layout(array, axes):
    found = tw.copy(tw.Workflow().read(array, axes=axes)).to_numpy()
    assert np.array_equal(found, np.moveaxis(array, 0, -1) if axes == "cyx" else array)


def test_an_array_is_read_where_it_lies():
    array = GREY.copy()
    total = tw.sum(tw.Workflow().read(array[10:200, 30:300]))
    array[...] = 1
    assert total.to_numpy() == [190 * 270]


def test_tables_go_through_arrow():
    flow = tw.Workflow()
    objects = tw.label(flow.read(BLOBS))
    table = tw.measure(objects, flow.read(GREY))
    table = table.with_column("bright", table["mean_intensity"] - 140 > 0)
    rows = flow.collect(table[table["area"] >= 30])
    flow.write(objects[table["area"] >= 30], "large.ome.tif")
    assert len(table.to_pandas()) == measure.label(BLOBS).max()
    assert not Path("large.ome.tif").exists()
    flow.run()
    expected = [part for part in measure.regionprops(measure.label(BLOBS), GREY) if part.area >= 30]
    frame = rows.get().to_pandas()
    assert frame.area.tolist() == [part.area for part in expected]
    assert frame.bright.tolist() == [part.intensity_mean > 140 for part in expected]
    assert duckdb.from_arrow(rows.get()).aggregate("sum(area)").fetchall() == [(frame.area.sum(),)]
    assert tifffile.imread("large.ome.tif").max() == len(expected)


def test_mistakes_are_named():
    flow = tw.Workflow()
    image = flow.read(GREY)
    for mistake, kind, cause in [
        (lambda: tw.gaussian(image, sigma=-1), tw.UsageError, "sigma must be"),
        (lambda: tw.gaussian(image, sigmas=1), TypeError, "sigmas"),
        (lambda: tw.gaussian(GREY), TypeError, "see Workflow.read"),
        (lambda: flow.read(np.zeros((9, 9, 9))), tw.UsageError, "needs axes="),
        (lambda: flow.read(np.full((2, 2), 2**40)), tw.UsageError, "do not fit"),
        (lambda: flow.read("absent.tif"), tw.Error, "no such file"),
        (lambda: flow.write(image, "a.gif"), tw.UsageError, "must end in"),
        (lambda: flow.collect(image).get(), tw.UsageError, "before its workflow had run"),
        (lambda: 1 < image < 3, TypeError, "neither true nor false"),
    ]:
        with pytest.raises(kind, match=cause):
            mistake()


def test_every_operation_has_a_function_with_its_help():
    reference = (Path(__file__).parents[2] / "docs/reference.md").read_text()
    names = re.findall(r"^## (.*)", reference, re.MULTILINE)
    assert {name.replace("-", "_") for name in names} == {
        name.rstrip("_") for name in tw.operations.__all__
    }
    assert "sigma: its standard deviation" in tw.gaussian.__doc__
    assert inspect.signature(tw.dilate).parameters["radius"].default == 1


@pytest.mark.parametrize("array", [GREY, GREY.reshape(20, 15, 410)])
def test_a_stencil_has_no_seams(array):
    def ranges(block):
        assert threading.current_thread() is not threading.main_thread()
        return (
            np.stack([ndimage.minimum_filter(block, 5), ndimage.maximum_filter(block, 5)], -1) / 2
        )

    flow = tw.Workflow()
    image = flow.read(array, axes="zyx"[-array.ndim :])
    result = flow.collect(tw.stencil(ranges, image, halo=2, dtype="float32", channels=2))
    flow.run(tile=19)
    assert np.array_equal(
        result.get()[..., 1] * 2, ndimage.maximum_filter(array, 5, mode="nearest")
    )
    with pytest.raises(tw.UsageError, match="state dtype and channels"):
        tw.stencil(ranges, image, halo=2).to_numpy()


def test_a_segmenter_keeps_each_object_once():
    objects = tw.segment(measure.label, tw.Workflow().read(BLOBS), block=100, halo=90)
    assert np.array_equal(objects.to_numpy(), measure.label(BLOBS))


def test_an_exception_reaches_the_caller_and_the_next_run_works():
    def faulty(block):
        return {}["missing"]

    image = tw.Workflow().read(GREY)
    with pytest.raises(KeyError, match="missing") as caught:
        tw.stencil(faulty, image, halo=0).to_numpy()
    assert traceback.extract_tb(caught.tb)[-1].name == "faulty"
    assert np.array_equal((image + 0).to_numpy(), GREY)


def test_pictures_for_a_notebook():
    flow = tw.Workflow()
    image = flow.read(GREY)
    assert np.array_equal(Image.open(io.BytesIO(image._repr_png_())), GREY)
    labels = np.array(Image.open(io.BytesIO(tw.label(flow.read(BLOBS))._repr_png_())))
    assert np.array_equal(labels.any(axis=2), BLOBS)
    wide = flow.read(np.linspace(0, 1, 9 * 1536).reshape(9, -1))
    assert Image.open(io.BytesIO(wide._repr_png_())).size == (768, 4)
    flow.collect(tw.gaussian(image))
    assert re.search("<svg.*gaussian", flow._repr_svg_(), re.DOTALL)
