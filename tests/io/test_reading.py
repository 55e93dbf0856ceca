"""Files are converted by `apply copy`, and compared with what other libraries read or wrote."""

import json
import subprocess

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps

RANDOM = np.random.default_rng(1)
RGB = RANDOM.integers(0, 256, (70, 90, 3), np.uint8)


@pytest.fixture
def read(tilewave):
    def through_tilewave(path):
        tilewave("apply", "copy", path, "-o", "copy.ome.tif", "--tile", "37")
        return tifffile.imread("copy.ome.tif")

    return through_tilewave


@pytest.fixture
def info(tilewave):
    return lambda path: json.loads(tilewave("info", path, "--json").stdout)


@pytest.mark.parametrize(
    ("dtype", "options"),
    [
        ("uint8", {"rowsperstrip": 7, "compression": "lzw"}),
        ("uint8", {"rowsperstrip": 1000, "compression": "zlib", "predictor": True}),
        ("uint16", {"tile": (32, 48), "byteorder": ">"}),
        ("int16", {"tile": (16, 16), "compression": "zstd", "bigtiff": True}),
        ("int32", {"compression": "packbits"}),
        ("float32", {"tile": (64, 32), "compression": "zlib", "predictor": True}),
    ],
)
def test_tiff_keeps_full_precision(read, dtype, options):
    pixels = (RGB[..., 0].astype(np.int64) * 251 - 999).astype(dtype)
    tifffile.imwrite("in.tif", pixels, **options)
    result = read("in.tif")
    assert result.dtype == pixels.dtype
    assert np.array_equal(result, pixels)


@pytest.mark.parametrize("tile", [None, (32, 32)])
def test_tiff_in_planes(read, tile):
    planes = RGB.transpose(2, 0, 1)
    tifffile.imwrite("in.tif", planes, photometric="rgb", planarconfig="separate", tile=tile)
    assert np.array_equal(read("in.tif"), RGB)


@pytest.mark.parametrize("colours", ["rgb", "ycbcr"])
@pytest.mark.parametrize("layout", [{"tile": (48, 48)}, {"rowsperstrip": 16}])
def test_tiff_with_jpeg(read, colours, layout):
    arguments = {"outcolorspace": colours}
    tifffile.imwrite("in.tif", RGB, compression="jpeg", compressionargs=arguments, **layout)
    assert np.array_equal(read("in.tif"), tifffile.imread("in.tif"))


def test_missing_tiles_are_glass(read):
    tiles = [RGB[:32, :32], None]
    tifffile.imwrite("in.tif", iter(tiles), shape=(32, 64, 3), dtype="uint8", tile=(32, 32))
    assert np.array_equal(read("in.tif"), np.hstack([tiles[0], np.full_like(tiles[0], 255)]))


@pytest.mark.parametrize("suffix", ["png", "tif"])
@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB", "RGBA", "LA"])
def test_pictures_look_as_in_a_viewer(read, suffix, mode):
    picture = Image.fromarray(np.dstack([RGB, RGB[::-1, :, 0]]) if "A" in mode else RGB)
    picture.convert(mode).save(f"in.{suffix}")
    with Image.open(f"in.{suffix}") as saved:
        white = Image.new("RGBA", saved.size, "white")
        shown = Image.alpha_composite(white, saved.convert("RGBA"))
    expected = np.array(shown.convert("RGB" if mode[0] in "PR" else "L"))
    assert np.abs(read(f"in.{suffix}") - expected.astype(int)).max() <= ("A" in mode)


def test_deep_png(read, tmp_path):
    pixels = RGB.astype(np.uint16) * 199
    (tmp_path / "in.png").write_bytes(imagecodecs.png_encode(pixels))
    assert np.array_equal(read("in.png"), pixels)


@pytest.mark.parametrize("name", ["in.jpg", "in.png"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_picture_is_turned_upright(read, name, orientation):
    exif = Image.Exif()
    exif[274] = orientation
    Image.fromarray(RGB).save(name, exif=exif, progressive=orientation % 2 == 0)
    with Image.open(name) as saved:
        assert np.array_equal(read(name), ImageOps.exif_transpose(saved))


def test_the_name_does_not_matter(read):
    name = "[tumeur, côté] -1.SVS"
    Image.fromarray(RGB).save(name, format="PNG")
    assert np.array_equal(read(name), RGB)


@pytest.mark.parametrize(
    ("options", "mpp"),
    [
        ({"description": "Aperio Image Library\n|AppMag = 20|MPP = 0,2525"}, 0.2525),
        ({"description": "Aperio Image Library\n|AppMag = 40|MPP = 1000"}, 0.25),
        ({"resolution": (20000, 20000), "resolutionunit": "centimeter"}, 0.5),
        ({"resolution": (2, 2), "description": "ImageJ=1.54\nunit=micron\n"}, 0.5),
        ({"resolution": (72, 72), "resolutionunit": "inch"}, None),
    ],
)
def test_pixel_size(info, options, mpp):
    tifffile.imwrite("in.tif", RGB, tile=(32, 32), metadata=None, **options)
    assert info("in.tif")["mpp"] == pytest.approx(mpp)


def test_labels_and_thumbnails_are_no_levels(info):
    with tifffile.TiffWriter("in.svs") as tiff:
        for pixels, note, tile in [
            (RGB, "full", (16, 16)),
            (RGB[::2, ::2], "thumbnail", None),
            (RGB[::3, ::3], "level", (16, 16)),
            (RGB[::5, ::5], "label", (16, 16)),
        ]:
            tiff.write(pixels, description=f"Aperio\n{note}", tile=tile, metadata=None)
    assert info("in.svs")["level_sizes"] == [[90, 70], [30, 24]]


def test_a_small_first_page_is_never_taken_for_the_image(tilewave, read):
    for name, kind in {"thumbnail.tif": 1, "label.ome.tif": 0}.items():
        with tifffile.TiffWriter(name) as tiff:
            tiff.write(RGB[::4, ::4], subfiletype=kind)
            tiff.write(RGB)
    assert np.array_equal(read("thumbnail.tif"), RGB)
    assert (
        "several images"
        in tilewave("apply", "copy", "label.ome.tif", "-o", "a.tif", status=1).stderr
    )


def test_a_stack_with_pages_missing_is_refused_rather_than_cut_short(tilewave):
    tifffile.imwrite("in.tif", np.zeros((5, 8, 8), np.uint8), imagej=True, truncate=True)
    assert "stack of 5" in tilewave("info", "in.tif", status=1).stderr


def test_an_aperio_slide_in_rgb_jpeg(read, info, data):
    path = data / "slides/CMU-1-Small-Region.svs"
    assert np.array_equal(read(path), tifffile.imread(path))
    facts = info(path)
    keys = ["width", "height", "depth", "channels", "type", "levels", "mpp"]
    assert [facts[key] for key in keys] == [2220, 2967, 1, 3, "uint8", 1, 0.499]


def test_ycbcr_tiles_that_claim_to_be_rgb(read, data):
    red, green, blue = read(data / "slides/OS-1-detail.ome.tif").mean(axis=(0, 1))
    assert green + 10 < min(red, blue), "the tissue is pink and purple"


def test_aperios_jpeg_2000_in_ycbcr(read):
    coded = np.array(Image.fromarray(RGB).convert("YCbCr"))
    arguments = {"codecformat": "J2K", "reversible": True, "mct": False}
    options = {"compression": 33003, "compressionargs": arguments, "metadata": None}
    tifffile.imwrite("in.svs", coded, tile=(32, 32), description="Aperio\n", **options)
    assert np.abs(read("in.svs") - RGB.astype(int)).max() <= 3


def test_a_real_slide_in_jpeg_2000(tilewave, data):
    path = data / "slides/TCGA-CR-7395-01A-01-TS1.svs"
    box = ["--x", 3000, "--y", 2000, "--width", 600, "--height", 500]
    tilewave("apply", "crop", path, "-o", "crop.tif", *box)
    expected = tifffile.imread(path)[2000:2500, 3000:3600].astype(int)
    assert expected.std() > 5
    assert np.abs(tifffile.imread("crop.tif") - expected).mean() < 1.5


def test_ome_planes_lie_where_the_description_says(read):
    planes = RGB.transpose(2, 0, 1)
    places = "".join(f'<TiffData FirstZ="{z}" IFD="{page}"/>' for page, z in enumerate([2, 0, 1]))
    description = (
        '<OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06"><Image><Pixels '
        f'DimensionOrder="XYCZT" SizeC="1" SizeZ="3" SizeT="1">{places}</Pixels></Image></OME>'
    )
    options = {"photometric": "minisblack", "description": description, "metadata": None}
    tifffile.imwrite("in.tif", planes[[2, 0, 1]], **options)
    assert np.array_equal(read("in.tif"), planes)


def test_a_decimal_comma_locale_changes_nothing(tilewave, slide, tmp_path):
    subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", "./de"], check=True, timeout=60)
    german = {"LOCPATH": str(tmp_path), "LC_ALL": "de"}
    assert subprocess.check_output(["/usr/bin/printf", "%.1f", "1"], env=german) == b"1,0"
    for folder, env in {"german": german, "plain": {}}.items():
        tilewave("nuclei", slide, "-o", folder, "--working-mpp", "0.75", env=env)
    for name in ["summary.csv", "synthetic/nuclei.csv", "synthetic/nuclei.geojson"]:
        assert (tmp_path / "german" / name).read_bytes() == (tmp_path / "plain" / name).read_bytes()
