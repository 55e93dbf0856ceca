"""What only says how to show an image changes no measurement, and no channel is dropped."""

import json
from pathlib import Path

import nibabel
import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal
from PIL import Image

MASK = np.kron(np.ones((3, 4), bool), np.pad(np.ones((4, 4), bool), 3))
VALUES = np.random.default_rng(5).integers(1, 250, (4, 40, 50))
INVERTED = np.tile(np.arange(255, -1, -1, dtype="u2") * 257, (3, 1))


def palette_png(name, **options):
    picture = Image.fromarray(MASK.astype("u1"), "P")
    picture.putpalette([255, 255, 255, 0, 0, 0])
    picture.save(name, "PNG", **options)


def on_clear_white(name, kind):
    Image.fromarray(
        np.where(MASK[..., None], [200, 0, 0, 90], [255, 255, 255, 0]).astype("u1")
    ).save(name, kind)


MASKS = {
    "bool": lambda name: tifffile.imwrite(name, MASK),
    "imagej": lambda name: tifffile.imwrite(
        name, MASK * np.uint8(255), imagej=True, colormap=INVERTED
    ),
    "palette": lambda name: tifffile.imwrite(name, MASK.astype("u1"), colormap=INVERTED),
    "min-is-white": lambda name: tifffile.imwrite(name, MASK.astype("u1"), photometric=0),
    "png palette": palette_png,
    "png clear palette": lambda name: palette_png(name, transparency=0),
    "png alpha": lambda name: on_clear_white(name, "PNG"),
    "tiff alpha": lambda name: on_clear_white(name, "TIFF"),
}


@pytest.mark.parametrize("kind", MASKS)
def test_a_mask_is_its_stored_values(tilewave, kind):
    MASKS[kind]("mask")
    tilewave("apply", "count", "mask", "-o", "count.txt")
    tilewave("apply", "fill-holes", "mask", "-o", "same.tif")
    assert Path("count.txt").read_text() == "12\n"
    assert_array_equal(tifffile.imread("same.tif") > 0, MASK)


@pytest.fixture
def copy(tilewave):
    def of_the_input():
        tilewave("apply", "copy", "in.tif", "-o", "out.tif")
        return tifffile.imread("out.tif")

    return of_the_input


@pytest.mark.parametrize("dialect", ["imagej", "ome"])
@pytest.mark.parametrize(
    ("dtype", "display"),
    [
        ("float32", {"photometric": "miniswhite"}),
        ("uint16", {"photometric": "miniswhite"}),
        ("uint8", {"colormap": INVERTED}),
        ("uint8", {"extratags": [(274, "H", 1, 3)]}),
    ],
)
def test_a_display_tag_changes_no_value(copy, dialect, dtype, display):
    description = {
        "imagej": "ImageJ=1.53t",
        "ome": '<OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06"><Image><Pixels/></Image></OME>',
    }[dialect]
    tifffile.imwrite(
        "in.tif", VALUES[0].astype(dtype), description=description, metadata=None, **display
    )
    assert_array_equal(copy(), VALUES[0])


def test_four_slices_are_not_rgb_with_alpha(copy):
    tifffile.imwrite("in.tif", VALUES.astype("u2"), photometric="rgb", planarconfig="separate")
    assert_array_equal(copy(), VALUES)


@pytest.mark.parametrize("extra", [["unassalpha"], ["unspecified"], ["unspecified"] * 2])
def test_channels_after_the_third_are_kept(copy, extra):
    pixels = np.moveaxis(np.resize(VALUES, (3 + len(extra), 40, 50)), 0, -1).astype("u2")
    tifffile.imwrite("in.tif", pixels, photometric="rgb", extrasamples=extra, planarconfig="contig")
    assert_array_equal(copy(), pixels)


@pytest.mark.parametrize("code", [33003, 33005, 34712])
@pytest.mark.parametrize(("dtype", "stream"), [("uint8", "JP2"), ("uint16", "J2K")])
def test_jpeg_2000_in_ome_tiff(copy, code, dtype, stream):
    pixels = (np.moveaxis(VALUES[:3], 0, -1) * (1 if dtype == "uint8" else 200)).astype(dtype)
    arguments = {"codecformat": stream, "reversible": True}
    tifffile.imwrite(
        "in.tif", pixels, ome=True, tile=(32, 32), compression=code, compressionargs=arguments
    )
    assert_array_equal(copy(), pixels)


def test_a_codec_that_is_not_read_is_named(tilewave):
    tifffile.imwrite("in.tif", VALUES[0].astype("u1"), compression="jpegxl")
    assert "JPEG XL" in tilewave("info", "in.tif", status=1).stderr


def test_pages_whose_metadata_lie_elsewhere_are_refused(tilewave):
    note = '<OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06"><BinaryOnly/></OME>'
    tifffile.imwrite("in.tif", VALUES.astype("u1"), photometric=1, description=note, metadata=None)
    assert "companion" in tilewave("info", "in.tif", status=1).stderr


def test_the_frames_of_a_png_are_not_dropped(tilewave):
    frames = [Image.fromarray(frame.astype("u1")) for frame in VALUES]
    frames[0].save("in.png", save_all=True, append_images=frames[1:])
    assert "4 frames" in tilewave("info", "in.png", status=1).stderr


@pytest.mark.parametrize(
    ("lines", "spacing"), [("unit=micron", 1), ("unit=\\u00B5m\nzunit=nm\nspacing=250", 0.25)]
)
def test_the_step_of_an_imagej_stack(tilewave, lines, spacing):
    options = {"description": f"ImageJ=1.54f\nimages=4\nslices=4\n{lines}\n", "metadata": None}
    tifffile.imwrite("in.tif", VALUES.astype("u1"), photometric=1, resolution=(5, 5), **options)
    facts = json.loads(tilewave("info", "in.tif", "--json").stdout)
    assert (facts["mpp"], facts["slice_spacing"]) == (0.2, spacing)


def test_a_nifti_without_an_offset_begins_after_its_header(tilewave):
    nibabel.save(nibabel.Nifti1Image(VALUES.astype("i2"), np.eye(4)), "in.nii")
    content = bytearray(Path("in.nii").read_bytes())
    content[108:112] = bytes(4)
    Path("in.nii").write_bytes(content)
    tilewave("apply", "copy", "in.nii", "-o", "out.nii")
    assert_array_equal(nibabel.load("out.nii").dataobj, VALUES)
