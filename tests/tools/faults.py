from pathlib import Path

import pytest
import tifffile

ON_1_AND_3_RANKS = pytest.mark.parametrize("ranks", [1, 3])


def all_files():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def damage_a_tile(source, name, tile=14, page=0):
    with tifffile.TiffFile(source) as tiff:
        start, length = tiff.pages[page].dataoffsets[tile], tiff.pages[page].databytecounts[tile]
    content = bytearray(Path(source).read_bytes())
    content[start : start + length // 2] = b"\xff" * (length // 2)
    Path(name).write_bytes(content)
