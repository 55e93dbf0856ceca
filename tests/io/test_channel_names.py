import numpy as np
import pandas as pd
import pytest
import tifffile

NAMES = ["DAPI", "CD8, α", "Ki67"]  # noqa: RUF001
PLANES = np.random.default_rng(0).integers(0, 9000, (3, 40, 50), np.uint16)


def as_ome(path):
    metadata = {"axes": "CYX", "Channel": {"Name": NAMES}}
    tifffile.imwrite(path, PLANES, ome=True, photometric="minisblack", metadata=metadata)


def as_imagej(path):
    tifffile.imwrite(path, PLANES, imagej=True, metadata={"axes": "CYX", "Labels": NAMES})


def as_qptiff(path):
    root = "PerkinElmer-QPI-ImageDescription"
    with tifffile.TiffWriter(path) as file:
        for plane, name in zip(PLANES, NAMES, strict=True):
            text = f"<{root}><ImageType>FullResolution</ImageType><Name>{name}</Name></{root}>"
            file.write(plane, description=text.encode(), software="PerkinElmer-QPI", metadata=None)


@pytest.mark.parametrize("save", [as_ome, as_imagej, as_qptiff])
def test_names_survive_a_copy_and_name_the_columns(tilewave, save):
    save("in.tif")
    tilewave("apply", "copy", "in.tif", "-o", "copy.ome.tif")
    with tifffile.TiffFile("copy.ome.tif") as copy:
        assert np.array_equal(copy.asarray(), PLANES)
        channels = tifffile.xml2dict(copy.ome_metadata)["OME"]["Image"]["Pixels"]["Channel"]
    assert [channel["Name"] for channel in channels] == NAMES

    tifffile.imwrite("mask.tif", np.ones(PLANES.shape[1:], np.uint8))
    tilewave("apply", "measure", "mask.tif", "copy.ome.tif", "-o", "out.csv")
    row = pd.read_csv("out.csv").iloc[0]
    means = [row[f"mean_intensity_{name}"] for name in NAMES]
    assert means == pytest.approx(PLANES.mean(axis=(1, 2)))
