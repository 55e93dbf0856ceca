import json
import shutil
from pathlib import Path

import ngff_zarr
import numcodecs
import numpy as np
import ome_zarr_models
import pandas as pd
import pytest
import tifffile
import zarr
from zarr import codecs

RANDOM = np.random.default_rng(1)
TYPES = {"t": "time", "c": "channel"}


def noise(shape, dtype):
    return RANDOM.integers(0, 120, shape).astype(dtype)


def info_of(tilewave, path, *options):
    return json.loads(tilewave("info", path, "--json", *options).stdout)


def copied(tilewave, path, *options):
    tilewave("apply", "copy", path, "-o", "copy.tif", "--tile", 48, *options)
    return tifffile.imread("copy.tif")


def write_by_hand(path, pixels, axes, version=3, **layout):
    scale = {"type": "scale", "scale": [250.0 if axis in "xy" else 1.0 for axis in axes]}
    described = [
        {"name": axis, "type": TYPES[axis]}
        if axis in TYPES
        else {"name": axis, "type": "space", "unit": "nanometer"}
        for axis in axes
    ]
    level = {"path": "s0", "coordinateTransformations": [scale]}
    image = {"multiscales": [{"axes": described, "datasets": [level]}]}
    group = zarr.create_group(
        path, zarr_format=version, attributes={"ome": image} if version == 3 else image
    )
    group.create_array("s0", shape=pixels.shape, dtype=pixels.dtype, **layout)[...] = pixels


@pytest.mark.parametrize(
    ("version", "options"), [("0.4", {}), ("0.5", {}), ("0.5", {"chunks_per_shard": 2})]
)
def test_what_ngff_zarr_writes(tilewave, version, options):
    pixels = noise((2, 5, 150, 170), "u2")
    image = ngff_zarr.to_ngff_image(
        pixels,
        dims=list("czyx"),
        scale={"z": 2.0, "y": 0.5, "x": 0.5},
        axes_units=dict.fromkeys("zyx", "micrometer"),
    )
    levels = ngff_zarr.to_multiscales(image, [], chunks=40)
    ngff_zarr.to_ngff_zarr("in.ome.zarr", levels, version=version, **options)
    assert np.array_equal(copied(tilewave, "in.ome.zarr/"), np.moveaxis(pixels, 0, -1))
    assert np.array_equal(
        copied(tilewave, "in.ome.zarr", "--plane", 4), np.moveaxis(pixels[:, 3], 0, -1)
    )
    facts = info_of(tilewave, "in.ome.zarr")
    assert (facts["mpp"], facts["slice_spacing"]) == (0.5, 2)


def sharded(**settings):
    inner = [codecs.BytesCodec(), codecs.GzipCodec(), codecs.Crc32cCodec()]
    serializer = codecs.ShardingCodec(chunk_shape=(16, 8), codecs=inner, **settings)
    return {"serializer": serializer, "compressors": None, "chunks": (32, 32)}


@pytest.mark.parametrize(
    ("version", "dtype", "layout"),
    [
        (2, ">u2", {"compressors": numcodecs.Zlib(), "order": "F"}),
        (2, "i8", {"compressors": numcodecs.Blosc("lz4", shuffle=2)}),
        (2, "f8", {"compressors": None, "chunk_key_encoding": {"name": "v2", "separator": "/"}}),
        (
            3,
            "i1",
            {"compressors": codecs.ZstdCodec(), "filters": codecs.TransposeCodec(order=(1, 0))},
        ),
        (
            3,
            "u4",
            {"compressors": codecs.BloscCodec(), "serializer": codecs.BytesCodec(endian="big")},
        ),
        (3, "f4", {"chunk_key_encoding": {"name": "default", "separator": "."}}),
        (3, "u1", sharded(index_location="start")),
        (3, "i2", sharded(index_codecs=[codecs.BytesCodec()])),
    ],
)
def test_codecs_types_and_missing_chunks(tilewave, version, dtype, layout):
    pixels = noise((70, 100), dtype)
    pixels[:50, 20:90] = 7
    write_by_hand(
        "in.zarr", pixels, "yx", version, **{"chunks": (20, 30), "fill_value": 7} | layout
    )
    assert np.array_equal(copied(tilewave, "in.zarr"), pixels)
    assert info_of(tilewave, "in.zarr")["mpp"] == 0.25


@pytest.mark.parametrize("axes", ["tczyx", "xyc"])
def test_axes_count_by_their_names(tilewave, axes):
    pixels = noise((60, 50, 3), "u1")
    stored = (
        pixels.transpose(1, 0, 2) if axes == "xyc" else np.moveaxis(pixels, 2, 0)[None, :, None]
    )
    write_by_hand(
        "in.zarr",
        stored,
        axes,
        chunks=tuple(min(side, 2 if side == 3 else 32) for side in stored.shape),
    )
    assert np.array_equal(copied(tilewave, "in.zarr"), pixels)


@pytest.mark.parametrize("version", ["0.4", "0.5"])
@pytest.mark.parametrize(
    ("shape", "axes", "dtype"), [((2, 700, 1100), "CYX", "u2"), ((40, 150, 300), "ZYX", "i4")]
)
def test_ours_are_valid_and_read_back(tilewave, version, shape, axes, dtype):
    pixels = noise(shape, dtype)
    pixels[..., :600] = 0 if axes == "CYX" else pixels[..., :600]
    metadata = {"axes": axes, "PhysicalSizeX": 0.5, "PhysicalSizeY": 0.5, "PhysicalSizeZ": 3}
    if axes == "CYX":
        metadata["Channel"] = {"Name": ["DAPI", "CD8, é"]}
    tifffile.imwrite("in.ome.tif", pixels, metadata=metadata, photometric="minisblack")
    command = ["apply", "copy", "in.ome.tif", "--zarr-version", version, "-o"]
    tilewave(*command, "out.ome.zarr", "--tile", 100, ranks=3)
    group = zarr.open_group("out.ome.zarr", mode="r")
    image = ome_zarr_models.open_ome_zarr(group)
    assert type(image).__name__ in ("Image", "ImageLabel")
    assert image.ome_zarr_version == version
    assert np.array_equal(group["0"][...], pixels)
    quarters = [pixels[:, y::2, x::2].astype(int) for y in (0, 1) for x in (0, 1)]
    assert np.array_equal(
        group["1"][...], quarters[0] if dtype == "i4" else (sum(quarters) + 2) // 4
    )
    assert ngff_zarr.from_ngff_zarr("out.ome.zarr").images[1].scale["x"] == 1
    ours, theirs = (info_of(tilewave, path) for path in ["out.ome.zarr", "in.ome.tif"])
    for key in ["depth", "channel_names", "mpp", *(["slice_spacing"] if "Z" in axes else [])]:
        assert ours.get(key) == theirs.get(key)

    def files_in(folder):
        return {
            path.relative_to(folder): path.read_bytes()
            for path in Path(folder).rglob("*")
            if path.is_file()
        }

    tilewave(*command, "again.zarr")
    assert files_in("again.zarr") == files_in("out.ome.zarr")


def test_a_slide_and_its_labels_in_a_folder(tilewave, slide):
    Path("in").mkdir()
    tilewave("apply", "copy", slide, "-o", "in/a.ome.zarr/")
    tilewave("apply", "copy", slide, "-o", "in/b.ome.tif")
    tilewave("nuclei", "in", "-o", "out", "--write", "table,labels")
    # The pyramids end at other sizes, so the estimates of the glass differ slightly.
    ours, theirs = (pd.read_csv(f"out/{name}/nuclei.csv") for name in "ab")
    assert np.allclose(ours[["x", "y"]], theirs[["x", "y"]], rtol=0, atol=0.5)
    shutil.move("in", "moved")
    resumed = tilewave("nuclei", "moved/a.ome.zarr/", "-o", "out", "--write", "table", "--resume")
    assert "skipped as finished in out/a" in resumed.stdout
    tilewave("apply", "copy", "out/a/labels.ome.tif", "-o", "labels.zarr")
    tilewave("nuclei", "moved/a.ome.zarr", "--labels", "labels.zarr", "-o", "again")
    assert pd.read_csv("again/a/nuclei.csv").x.equals(pd.read_csv("out/a/nuclei.csv").x)


def test_a_failure_leaves_what_was_there(tilewave):
    pixels = noise((600, 700), "u1")
    write_by_hand("in.zarr", pixels, "yx", chunks=(100, 100))
    for _ in range(2):
        tilewave("apply", "copy", "in.zarr", "-o", "out.zarr")
    chunk = Path("in.zarr/s0/c/5/6")
    chunk.write_bytes(chunk.read_bytes()[:-9])
    errors = tilewave("apply", "invert", "in.zarr", "-o", "out.zarr", ranks=2, status=1).stderr
    assert f"{chunk}: this chunk cannot be read" in errors
    assert np.array_equal(zarr.open_array("out.zarr/0")[...], pixels)
    assert not list(Path().glob(".*"))
    pixels[500:, 600:] = 0
    assert np.array_equal(copied(tilewave, "in.zarr", "--skip-bad-tiles"), pixels)

    Path("out.zarr/labels").mkdir()
    errors = tilewave("apply", "copy", "copy.tif", "-o", "out.zarr", status=1).stderr
    assert "more than an image's levels" in errors


@pytest.mark.parametrize(("side", "shown"), [(4.5, "4.5"), (4e65, "4e+65")])
def test_a_side_must_be_a_whole_number(tilewave, side, shown):
    write_by_hand("in.zarr", np.ones((4, 4), "u1"), "yx")
    stated = Path("in.zarr/s0/zarr.json")
    stated.write_text(json.dumps(json.loads(stated.read_text()) | {"shape": [4, side]}))
    assert f"its shape is 4 x {shown}" in tilewave("info", "in.zarr", status=1).stderr


@pytest.mark.parametrize(
    ("pixels", "axes", "layout", "cause"),
    [
        (np.ones((2, 2, 4, 4), "u1"), "tcyx", {}, "several channels and several times"),
        (np.ones((4, 4), "c8"), "yx", {}, "of the type c8"),
        (np.full((4, 4), 2**31, "u4"), "yx", {}, "2147483648 does not fit"),
        (np.ones((4, 4), "u1"), "yx", {"compressors": numcodecs.BZ2()}, "the codec bz2"),
        (np.ones((4, 4), "u1"), "yx", {"filters": numcodecs.Delta("u1")}, "it has filters"),
        (np.ones((4, 4), "u1"), "zyx", {}, "another number of axes"),
    ],
)
def test_what_cannot_be_read_is_refused(tilewave, pixels, axes, layout, cause):
    write_by_hand("in.zarr", pixels, axes, 2, **layout)
    assert cause in tilewave("apply", "copy", "in.zarr", "-o", "out.tif", status=1).stderr
