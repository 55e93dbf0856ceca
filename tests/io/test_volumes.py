"""NIfTI against NiBabel, and TIFF stacks against tifffile."""

import json
from pathlib import Path

import nibabel
import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal

VOLUME = np.random.default_rng(1).integers(0, 120, (13, 11, 9))
TURNED = np.array([[0, -0.6, 2.4, 30], [0.5, 0, 0, -20], [0, -0.8, -1.8, 7], [0, 0, 0, 1]])


def save(path="in.nii", volume=VOLUME, dtype="int16", kind=nibabel.Nifti1Image):
    nibabel.save(kind(volume.astype(dtype), TURNED, dtype=dtype), path)


@pytest.mark.parametrize("suffix", ["nii", "nii.gz"])
@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        ("uint8", "uint8"),
        ("int8", "int16"),
        ("uint16", "uint16"),
        ("int64", "int32"),
        ("float64", "float32"),
    ],
)
def test_nifti_keeps_values_spacing_and_orientation(tilewave, suffix, stored, shown):
    save(f"in.{suffix}", dtype=stored)
    tilewave("apply", "copy", f"in.{suffix}", "-o", f"out.{suffix}", "--tile", 5)
    copy = nibabel.load(f"out.{suffix}")
    assert_array_equal(np.asarray(copy.dataobj), VOLUME.astype(shown), strict=True)
    for form, code in [copy.get_sform(coded=True), copy.get_qform(coded=True)]:
        assert_allclose(form, TURNED, atol=1e-5)
        assert code == 2
    assert_allclose(copy.header.get_zooms(), [0.5, 1, 3])


@pytest.mark.parametrize("kind", [nibabel.Nifti1Image, nibabel.Nifti2Image])
def test_swapped_scaled_time_series_in_micrometres(tilewave, kind):
    series = np.stack([VOLUME, -VOLUME], -1) * 0.37 + 1000
    image = kind(series, None, kind.header_class(endianness=">"), dtype="int16")
    image.set_qform(TURNED, 1)
    image.header.set_xyzt_units("micron")
    nibabel.save(image, "in.nii")
    tilewave("apply", "copy", "in.nii", "-o", "out.nii", "--tile", 4, ranks=3)
    copy = nibabel.load("out.nii")
    assert_allclose(copy.get_fdata(), nibabel.load("in.nii").get_fdata(), 1e-6)
    assert_allclose(copy.affine[:3], TURNED[:3] / 1000, atol=1e-8)


@pytest.mark.parametrize(
    "operation",
    [
        "flip --axis y",
        "crop --x 2 --z 3 --width 9 --height 10",
        "rotate --degrees 90",
        "pad --top 4",
        "resize --width 39 --depth 27",
    ],
)
def test_a_voxel_stays_where_it_is_in_the_world(tilewave, operation):
    spot = np.zeros_like(VOLUME)
    spot[5, 6, 4] = 100
    save(volume=spot)
    name, *flags = operation.split()
    tilewave("apply", name, "in.nii", "-o", "out.nii", *flags)
    moved = nibabel.load("out.nii")
    place = np.unravel_index(moved.get_fdata().argmax(), moved.shape)
    assert_allclose(moved.affine @ [*place, 1], TURNED @ [5, 6, 4, 1], atol=1e-4)


def test_colour_and_long_sides_survive_nifti(tilewave):
    strip = np.random.default_rng(2).integers(0, 255, (2, 40000, 3), np.uint8)
    tifffile.imwrite("in.tif", strip)
    tilewave("apply", "copy", "in.tif", "-o", "long.nii")
    assert_array_equal(np.asarray(nibabel.load("long.nii").dataobj)["G"][..., 0].T, strip[..., 1])
    tilewave("apply", "copy", "long.nii", "-o", "out.tif")
    assert_array_equal(tifffile.imread("out.tif"), strip)


@pytest.mark.parametrize("suffix", ["nii", "nii.gz"])
@pytest.mark.parametrize("kept", [0.2, 0.99])
def test_a_truncated_nifti_is_named(tilewave, suffix, kept):
    path = Path(f"in.{suffix}")
    save(path, np.tile(VOLUME, (3, 3, 3)) + np.arange(27))
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    error = tilewave("apply", "copy", path, "-o", "out.nii", status=1).stderr
    assert ("truncated" in error, error.count("\n"), Path("out.nii").exists()) == (True, 1, False)


@pytest.mark.parametrize(("place", "value"), [(40, 9), (42, -1), (70, 3), (70, 32), (110, -1)])
def test_a_damaged_nifti_header_gives_one_line(tilewave, place, value):
    save()
    content = bytearray(Path("in.nii").read_bytes())
    content[place : place + 2] = np.int16(value).tobytes()
    Path("in.nii").write_bytes(content)
    error = tilewave("info", "in.nii", status=1).stderr
    assert ("NIfTI" in error, error.count("\n")) == (True, 1)


def test_a_value_beyond_int32_is_an_error(tilewave):
    save(volume=VOLUME << 30, dtype="int64")
    assert "does not fit" in tilewave("apply", "copy", "in.nii", "-o", "out.nii", status=1).stderr


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"compression": "zlib", "rowsperstrip": 3},
        {"tile": (16, 16)},
        {"imagej": True},
        {"ome": True},
    ],
)
def test_a_stack_is_a_volume(tilewave, options):
    stack = VOLUME.astype("uint16")
    tifffile.imwrite("in.tif", stack, metadata={"axes": "ZYX"}, **options)
    for ranks, tile in [(1, 100), (2, 4)]:
        tilewave("apply", "copy", "in.tif", "-o", f"{ranks}.tif", "--tile", tile, ranks=ranks)
    assert_array_equal(tifffile.imread("1.tif"), stack, strict=True)
    assert Path("1.tif").read_bytes() == Path("2.tif").read_bytes()


@pytest.mark.parametrize(
    ("axes", "dialect"),
    [
        ("ZCYX", "imagej"),
        ("ZCYX", "ome"),
        ("CZYX", "ome"),
        ("CYX", "ome"),
        ("ZCYX", "shaped"),
        ("CZYX", "shaped"),
        ("CYX", "shaped"),
    ],
)
def test_channels_on_pages(tilewave, axes, dialect):
    stack = np.stack([VOLUME, 2 * VOLUME]).astype("float32")[(0,) * (4 - len(axes))]
    tifffile.imwrite(
        "in.tif",
        stack,
        metadata={"axes": axes},
        photometric="minisblack",
        **({} if dialect == "shaped" else {dialect: True}),
    )
    tilewave("apply", "copy", "in.tif", "-o", "out.tif", "--tile", 6)
    assert_array_equal(tifffile.imread("out.tif"), np.moveaxis(stack, axes.index("C"), -1))


def test_spacing_passes_through_a_stack(tilewave):
    save()
    tilewave("apply", "copy", "in.nii", "-o", "stack.ome.tif")
    facts = json.loads(tilewave("info", "stack.ome.tif", "--json").stdout)
    assert (facts["depth"], facts["slice_spacing"]) == (9, 3000)
    tilewave("apply", "copy", "stack.ome.tif", "-o", "out.nii")
    assert_allclose(nibabel.load("out.nii").header.get_zooms(), [0.5, 1, 3])


def test_what_takes_no_volume_says_so(tilewave):
    tifffile.imwrite(
        "series.tif", np.zeros((2, 5, 8, 8), np.uint8), ome=True, metadata={"axes": "TZYX"}
    )
    assert "in time" in tilewave("info", "series.tif", status=1).stderr
    tifffile.imwrite("in.tif", np.zeros((5, 8, 8, 3), np.uint8))
    assert "5 slices" in tilewave("nuclei", "in.tif", "-o", "out", "--mpp", 0.5, status=1).stderr
    for name in ["out.png", "out.svs"]:
        assert name in tilewave("apply", "copy", "in.tif", "-o", name, status=2).stderr


def test_three_volumes_in_time_stay_that(tilewave):
    image = nibabel.Nifti1Image(
        np.stack([VOLUME, VOLUME + 1, VOLUME + 2], -1).astype("uint8"), TURNED
    )
    image.header.set_xyzt_units("mm", "msec")
    image.header["pixdim"][4] = 2200
    nibabel.save(image, "in.nii")
    tilewave("apply", "flip", "in.nii", "-o", "out.nii", "--axis", "x")
    copy = nibabel.load("out.nii")
    assert_array_equal(copy.get_fdata(), image.get_fdata()[::-1])
    assert (copy.header.get_zooms()[3], copy.header.get_xyzt_units()[1]) == (
        pytest.approx(2.2),
        "sec",
    )


@pytest.mark.parametrize(("unit", "millimetres"), [("um", 1e-3), ("mm", 1), ("nm", 1e-6)])
def test_the_spacing_of_imagej_is_trusted(tilewave, unit, millimetres):
    metadata = {"axes": "ZYX", "unit": unit, "spacing": 500}
    tifffile.imwrite(
        "in.tif", VOLUME.astype("uint8"), imagej=True, resolution=(0.005, 0.004), metadata=metadata
    )
    tilewave(
        "apply", "crop", "in.tif", "-o", "slice.tif", "--width", 9, "--height", 9, "--depth", 1
    )
    for name in ["in.tif", "slice.tif"]:
        tilewave("apply", "copy", name, "-o", "out.nii")
        assert_allclose(
            nibabel.load("out.nii").header.get_zooms(),
            np.array([200, 250, 500]) * millimetres,
            1e-6,
        )


def test_a_given_pixel_size_also_changes_the_orientation(tilewave):
    save()
    tilewave("apply", "copy", "in.nii", "-o", "out.nii", "--mpp", 100)
    assert_allclose(nibabel.load("out.nii").affine, TURNED * [0.2, 0.1, 1, 1], atol=1e-6)


def test_a_thumbnail_is_no_slice(tilewave):
    with tifffile.TiffWriter("in.tif") as file:
        for kind in [0, 1]:
            file.write(VOLUME[kind].astype("uint8"), subfiletype=kind, metadata=None)
    tilewave("apply", "copy", "in.tif", "-o", "out.tif")
    assert_array_equal(tifffile.imread("out.tif"), VOLUME[0])


def test_the_tiles_of_a_volume_follow_the_budget(tilewave):
    save(volume=np.resize(VOLUME, (64, 64, 30, 40)))
    tilewave("apply", "copy", "in.nii", "-o", "out.nii", "--memory", "64M")
    assert_array_equal(nibabel.load("out.nii").dataobj, nibabel.load("in.nii").dataobj)
