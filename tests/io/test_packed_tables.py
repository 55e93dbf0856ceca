import gzip
import json
from pathlib import Path

import pytest


def features_in(path):
    with (gzip.open if path.suffix == ".gz" else open)(path) as file:
        return json.load(file)["features"]


@pytest.fixture(scope="module")
def plain(tilewave, slide, tmp_path_factory):
    directory = tmp_path_factory.mktemp("plain")
    tilewave("nuclei", slide, "-o", directory, "--write", "geojson")
    return directory / "synthetic/nuclei.geojson"


@pytest.mark.parametrize(("ranks", "tile"), [(1, 2000), (3, 150)])
def test_gzip_holds_the_same_text(tilewave, slide, plain, ranks, tile):
    tilewave("nuclei", slide, "-o", ".", "--gzip", "--tile", tile, ranks=ranks)
    packed = Path("synthetic/nuclei.geojson.gz").read_bytes()
    assert gzip.decompress(packed) == plain.read_bytes()
    assert len(packed) < plain.stat().st_size / 3


@pytest.mark.parametrize(
    ("size", "options", "ranks"), [(7, [], 1), (100, ["--gzip"], 3), (None, [], 2)]
)
def test_parts_are_whole_files_of_the_same_features(tilewave, slide, plain, size, options, ranks):
    features = features_in(plain)
    size = size or len(features)
    tilewave("nuclei", slide, "-o", ".", "--split", size, "--tile", 200, *options, ranks=ranks)
    parts = [features_in(path) for path in sorted(Path("synthetic").glob("nuclei-*.geojson*"))]
    assert parts == [features[first : first + size] for first in range(0, len(features), size)]


def test_no_nuclei_give_one_empty_part(tilewave, slide):
    tilewave("nuclei", slide, "-o", ".", "--split", 5, "--gzip", "--min-score", 2)
    assert features_in(Path("synthetic/nuclei-0001.geojson.gz")) == []
