"""Slides as scanners and converters write them. Each holds a known number of nuclei."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
import scanners
import tifffile
from scanners import HALF_A_MICROMETRE, TILED, on_glass, reduced, section
from scipy import ndimage

SCAN = on_glass(section(8, 6), (512, 512), (64, 96))
BLURRED = ndimage.gaussian_filter(SCAN, (6, 6, 0))


def rows_of(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def counts(tilewave):
    def of_each_scene(name, *options):
        tilewave("nuclei", name, "-o", "out", "--write", "table", *options)
        rows = [row for row in rows_of("out/summary.csv") if row["path"] == name]
        return [int(row["nuclei"]) for row in rows]

    return of_each_scene


def test_coordinates_begin_at_the_bounds_as_in_qupath(counts):
    scanners.leica("in.scn", [SCAN], (3072, 2048))
    assert counts("in.scn") == [48]
    first = min((float(row["x"]) + float(row["y"]), row) for row in rows_of("out/in/nuclei.csv"))[1]
    assert [float(first["x"]), float(first["y"])] == pytest.approx([144, 176], abs=1)
    left_half = [[[0, 0], [256, 0], [256, 512], [0, 512], [0, 0]]]
    Path("roi.geojson").write_text(json.dumps({"type": "Polygon", "coordinates": left_half}))
    assert counts("in.scn", "--roi", "roi.geojson") == [24]


WIDE = on_glass(section(5), (8192, 512), (7000, 100))
WIDE[100:356, 500:756] = section(4)


def rewrite_tag(name, page, tag, change):
    with tifffile.TiffFile(name, mode="r+") as tiff:
        found = tiff.pages[page].tags[tag]
        found.overwrite(change(list(found.value)))


@pytest.mark.parametrize("fault", ["missing", "blank", "black", "damaged", "shifted", "mirrored"])
def test_a_reduced_level_that_lacks_tissue_loses_none(counts, fault):
    level = reduced(WIDE, 16)
    if fault in ("blank", "black"):
        level[:, 256:] = 255 * (fault == "blank")
    level = {"shifted": np.roll(level, 40, 1), "mirrored": level[:, ::-1]}.get(fault, level)
    scanners.aperio("in.svs", WIDE, reduced(WIDE, 4), level)
    scanners.aperio("sound.svs", WIDE, reduced(WIDE, 4), reduced(WIDE, 16))
    if fault in ("missing", "damaged"):
        rewrite_tag("in.svs", 3, "TileByteCounts", lambda old: [old[0], 9 * (fault == "damaged")])
    assert counts("in.svs") == counts("sound.svs") == [36]
    areas = [float(row["tissue_area_mm2"]) for row in rows_of("out/summary.csv")]
    assert areas[0] == pytest.approx(areas[1], rel=0.02)


def test_a_sound_level_spares_reading_the_glass(counts):
    scanners.aperio("in.svs", WIDE, reduced(WIDE, 8))
    assert counts("in.svs", "--tile", 256) == [36]
    assert json.loads(Path("out/in/report.json").read_text())["decodes"] < 64 * 3 / 4


@pytest.mark.parametrize("states_resolution", [True, False])
@pytest.mark.parametrize("side", [2304, 2048])
def test_a_level_that_is_padded_to_whole_tiles(counts, side, states_resolution):
    full = on_glass(section(7), (side, side), (1600, 1700))
    sizes = {"resolution": (1250, 1250), "resolutionunit": "centimeter"}
    with tifffile.TiffWriter("in.tif") as tiff:
        tiff.write(full, **TILED, **HALF_A_MICROMETRE)
        level = on_glass(reduced(full, 16), (256, 256), (0, 0))
        tiff.write(level, subfiletype=1, **TILED, **(sizes if states_resolution else {}))
    assert counts("in.tif") == [28]


def write_scenes(name, scenes):
    with tifffile.TiffWriter(name, ome=True) as tiff:
        for title, rgb, mpp in scenes:
            sizes = {"PhysicalSizeX": mpp, "PhysicalSizeY": mpp}
            tiff.write(rgb, tile=(128, 128), subifds=1, metadata={"Name": title, **sizes})
            tiff.write(reduced(rgb, 2), tile=(128, 128), subfiletype=1)


def test_each_scene_gets_its_own_results(tilewave, counts):
    fine = section(5).repeat(2, 0).repeat(2, 1)
    scenes = [("a", section(3), 0.5), ("label image", SCAN, 0.5), ("b", fine, 0.25)]
    write_scenes("in.ome.tif", scenes)
    assert counts("in.ome.tif") == [12, 20]
    rows = [(row["slide"], row["scene"], row["mpp"]) for row in rows_of("out/summary.csv")]
    assert rows == [("in-scene1", "1", "0.5"), ("in-scene2", "2", "0.25")]
    again = tilewave("nuclei", "in.ome.tif", "-o", "out", "--write", "table", "--resume")
    assert again.stdout.count("skipped") == 2

    copy = ["apply", "copy", "in.ome.tif", "-o", "copy.tif"]
    assert "--scene" in tilewave(*copy, status=1).stderr
    assert "from 1 to 2" in tilewave(*copy, "--scene", 3, status=1).stderr
    tilewave(*copy, "--scene", 2)
    assert np.array_equal(tifffile.imread("copy.tif"), fine)
    assert json.loads(tilewave("info", "in.ome.tif", "--json").stdout)["scenes"] == 2


@pytest.mark.parametrize("tile", [None, (64, 64)])
def test_a_smaller_page_is_a_scene_unless_it_shows_the_first(counts, tile):
    for name, second in {"two.tif": section(4), "one.tif": reduced(SCAN, 2)}.items():
        with tifffile.TiffWriter(name) as tiff:
            for rgb in [SCAN, second]:
                tiff.write(rgb, tile=tile, metadata=None, **HALF_A_MICROMETRE)
    assert (counts("two.tif"), counts("one.tif")) == ([48, 16], [48])


@pytest.mark.parametrize("compression", ["zlib", 33005])
def test_one_of_the_focal_planes_must_be_chosen(tilewave, counts, compression):
    planes = [BLURRED, SCAN, BLURRED]
    scanners.aperio("in.svs", *planes, *(reduced(p, 4) for p in planes), compression=compression)
    assert json.loads(tilewave("info", "in.svs", "--json").stdout)["depth"] == 3
    assert "--plane" in tilewave("nuclei", "in.svs", "-o", "out", status=1).stderr
    assert counts("in.svs", "--plane", 2) == [48]
    assert json.loads(tilewave("info", "in.svs", "--json", "--plane", 2).stdout)["levels"] == 2


@pytest.mark.parametrize("name", ["in.scn", "in.ndpi"])
def test_planes_that_openslide_passes_over_are_named(tilewave, counts, name):
    if name == "in.scn":
        scanners.leica(name, [SCAN, BLURRED], (512, 0))
    else:
        scanners.hamamatsu_ndpi(name, [SCAN, BLURRED])
    assert "2 focal plane" in tilewave("nuclei", name, "-o", "out", status=1).stderr
    assert counts(name, "--plane", 1) == [48]


def test_ndpi_beyond_4_gb(tilewave):
    scanners.hamamatsu_ndpi("in.ndpi", [SCAN], start=5 << 30)
    tilewave("apply", "copy", "in.ndpi", "-o", "copy.tif")
    assert np.abs(tifffile.imread("copy.tif") - SCAN.astype(int)).mean() < 2


@pytest.mark.parametrize("in_jpeg", [False, True])
def test_dicom(tilewave, counts, in_jpeg):
    scanners.dicom("in", "level", SCAN, in_jpeg)
    tilewave("apply", "copy", "in/level0.dcm", "-o", "copy.tif")
    assert np.abs(tifffile.imread("copy.tif") - SCAN.astype(int)).mean() < 2
    assert counts("in/level1.dcm") == [48]


@pytest.mark.parametrize("bits", [8, 12, 14, 16])
def test_sixteen_bits_give_what_eight_do(counts, bits):
    deep = (SCAN * ((2**bits - 1) / 255)).round().astype("u2")
    deep[0, 0] = 60000
    tifffile.imwrite("deep.tif", deep, **HALF_A_MICROMETRE)
    tifffile.imwrite("usual.tif", SCAN, **HALF_A_MICROMETRE)
    assert counts("deep.tif") == counts("usual.tif") == [48]
    assert Path("out/deep/nuclei.csv").read_text() == Path("out/usual/nuclei.csv").read_text()


def test_colours_on_pages_of_their_own_keep_their_pyramid(tilewave, counts):
    metadata = {"axes": "CYX", "PhysicalSizeX": 0.5, "PhysicalSizeY": 0.5}
    options = {"tile": (128, 128), "photometric": "minisblack", "compression": "jpeg2000"}
    with tifffile.TiffWriter("in.ome.tif") as tiff:
        tiff.write(SCAN.transpose(2, 0, 1), subifds=1, metadata=metadata, **options)
        tiff.write(reduced(SCAN, 4).transpose(2, 0, 1), subfiletype=1, **options)
    assert json.loads(tilewave("info", "in.ome.tif", "--json").stdout)["levels"] == 2
    assert counts("in.ome.tif") == [48]


def test_a_pixel_size_that_no_scanner_has(tilewave, counts):
    tifffile.imwrite("in.tif", SCAN, resolution=(400000, 400000), resolutionunit="centimeter")
    assert "--mpp" in tilewave("nuclei", "in.tif", "-o", "out", status=1).stderr
    assert counts("in.tif", "--mpp", 0.5) == [48]
