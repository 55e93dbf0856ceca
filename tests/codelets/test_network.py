"""`infer` against NumPy, on files that the safetensors library reads and writes; `group-votes`."""

import json
from pathlib import Path

import numpy as np
import pytest
import tifffile
from numpy.lib.stride_tricks import sliding_window_view
from safetensors import safe_open
from safetensors.numpy import save_file
from scipy import ndimage

BUILT_IN = Path(__file__).parents[2] / "codelets/network/nuclei.safetensors"


def contents_of(path):
    with safe_open(path, "numpy") as file:
        return {name: file.get_tensor(name) for name in file.offset_keys()}, file.metadata()


def infer(path, image):
    """Doubles hold these sums exactly."""
    tensors, metadata = contents_of(path)
    height, width, _ = image.shape
    margins = (128, 128 + -height % 64), (128, 128 + -width % 64), (0, 0)
    images = {"input": np.pad(image, margins, "symmetric").astype(float)}
    for layer in json.loads(metadata["layers"]):
        weight, multiplier, offset = (
            tensors[f"{layer['name']}.{part}"] for part in ["weight", "multiplier", "offset"]
        )
        side, stride, up = weight.shape[1], layer["stride"], layer["upsample"]
        padded = np.pad(images[layer["input"]], [((side - stride) // 2,) * 2] * 2 + [(0, 0)])
        windows = sliding_window_view(padded, (side, side), axis=(0, 1))[::stride, ::stride]
        sums = np.tensordot(windows, weight.astype(float), [(3, 4, 2), (1, 2, 3)])
        levels = (sums * multiplier + offset) // 65536
        rows, columns, _ = levels.shape
        levels = levels.reshape(rows, columns, up, up, -1).swapaxes(1, 2)
        levels = levels.reshape(rows * up, columns * up, -1) + images.get(layer.get("add"), 0)
        images[layer["name"]] = result = levels.clip(0, layer["ceiling"])
    return result[128 : 128 + height, 128 : 128 + width]


def run_infer(tilewave, image, *options, **how):
    tifffile.imwrite("in.tif", image)
    return tilewave("apply", "infer", "in.tif", "-o", "maps.tif", *options, **how)


def maps_written(shape):
    maps = tifffile.imread("maps.tif")
    return maps if maps.shape[:2] == shape[:2] else np.moveaxis(maps, 0, -1)


@pytest.mark.parametrize(("tile", "ranks"), [(1000, 1), (37, 2)])
def test_the_built_in_network_equals_numpy(tilewave, slide, noise, tile, ranks):
    image = tifffile.imread(slide)[450:581, 600:801].copy()
    image[:40, :90] = noise("uint8", (40, 90, 3))
    run_infer(tilewave, image, "--tile", tile, ranks=ranks)
    expected = infer(BUILT_IN, image)
    assert 0.02 < (expected[..., 0] > 128).mean() < 0.9
    assert np.array_equal(maps_written(image.shape), expected)


def test_own_weights_are_used(tilewave, noise):
    tensors, metadata = contents_of(BUILT_IN)
    del metadata["crc32"]
    tensors["maps.multiplier"] //= 2
    save_file(tensors, "own.safetensors", metadata)
    image = noise("uint8", (30, 50, 3))
    run_infer(tilewave, image, "--model", "own.safetensors")
    assert np.array_equal(maps_written(image.shape), infer("own.safetensors", image))
    assert not np.array_equal(maps_written(image.shape), infer(BUILT_IN, image))


def changed(tensors=None, layer=None, **metadata):
    """The built-in model without its checksum, with changes to it and to its third layer."""

    def write(path):
        all_tensors, own = contents_of(BUILT_IN)
        for name, change in (tensors or {}).items():
            all_tensors[name] = np.ascontiguousarray(change(all_tensors[name]))
        layers = json.loads(own["layers"])
        layers[2] |= layer or {}
        del own["crc32"]
        save_file(all_tensors, path, own | {"layers": json.dumps(layers)} | metadata)

    return write


def edited(change):
    return lambda path: path.write_bytes(change(BUILT_IN.read_bytes()))


UNFIT = {
    "no such file": lambda path: None,
    "not a .safetensors": edited(lambda data: b"PK\3\4" + data[9:]),
    "truncated": edited(lambda data: data[:-100]),
    "checksum": edited(lambda data: data[:-9] + bytes([data[-9] ^ 1]) + data[-8:]),
    "header is damaged": edited(lambda data: data.replace(b'"shape"', b'"shapo"')),
    "format tilewave-network-1": changed(format="pt"),
    "list of layers is damaged": changed(layers="[{"),
    "as I8": changed({"stem.weight": lambda weight: weight.astype("f4")}),
    "16 bits": changed({"stem.weight": lambda weight: np.full_like(weight, 65)}),
    "32 bits": changed({"encode8.multiplier": lambda values: np.full_like(values, 1 << 20)}),
    "wrong size": changed({"encode8.offset": lambda values: values[1:]}),
    "channels of its input": changed({"encode8.weight": lambda weight: weight[..., 1:]}),
    "does not come before": changed(layer={"input": "maps"}),
    "another shape": changed(layer={"add": "stem"}),
    "whole stride": changed(layer={"stride": 3}),
    "mpp": changed(mpp="fine"),
}
UNFIT_FOR_NUCLEI = {
    "take RGB": changed({"stem.weight": lambda weight: weight[..., :2] // 2}),
    "have the outputs": changed(outputs="probability"),
    "state an mpp": changed(mpp=""),
}


@pytest.mark.parametrize("cause", UNFIT | UNFIT_FOR_NUCLEI)
def test_an_unfit_model_is_refused_by_name(tilewave, slide, cause):
    (UNFIT | UNFIT_FOR_NUCLEI)[cause](Path("mine.safetensors"))
    result = tilewave("nuclei", slide, "-o", "out", "--model", "mine.safetensors", status=1)
    (line,) = result.stderr.splitlines()
    assert "mine.safetensors: " in line
    assert cause in line
    assert not Path("out").exists()


def test_an_image_of_other_channels_is_refused(tilewave, noise):
    assert "takes 3 channel(s)" in run_infer(tilewave, noise("uint8"), status=2).stderr


def test_perfect_maps_give_their_objects_back(apply):
    y, x = np.mgrid[:90, :130]
    shapes = [
        np.hypot(x - 20, y - 14) < 9,
        np.hypot(x - 36, y - 17) < 9,
        np.hypot(x - 129, y - 30) < 8,
        np.hypot((x - 60) / 24, (y - 45) / 4) < 1,
        np.hypot(x - 30, y - 72) < 14,
    ]
    labels = np.select(shapes, range(1, 6))
    maps = np.tile([40.0, 128, 128, 40], (*labels.shape, 1))
    for label in range(1, 6):
        own = labels == label
        depth = ndimage.distance_transform_edt(own)[own]
        share = 0.02 + 0.9 * depth / depth.max()
        offsets = [128 + 4 * (place[own].mean() - place[own]) for place in (x, y)]
        maps[own] = np.c_[np.full(own.sum(), 200), *offsets, 128 + 16 * np.log(share / (1 - share))]
    maps[62:65, 28:31, 0] = 40  # A hole,
    maps[80:83, 60:63] = 200, 10, 100, 40  # and a stray speck that votes for the same centre.
    maps = maps.round().astype("u1")
    assert np.array_equal(apply("group-votes", maps, channels=True, tile=32), labels)

    maps[labels == 1, 0] = 140  # A confidence of 0.68.
    found = apply("group-votes", maps, channels=True, tile=32, min_confidence=0.69)
    assert np.array_equal(found, np.maximum(labels - 1, 0))
