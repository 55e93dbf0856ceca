import subprocess
from pathlib import Path

import pytest
import tifffile

ON_1_AND_3_RANKS = pytest.mark.parametrize("ranks", [1, 3])


def all_files():
    """But for the lists of failures, which even a run without results changes."""
    files = [path for path in Path().rglob("*") if path.is_file() and "failures" not in str(path)]
    return {path: path.read_bytes() for path in files if path.name != "index.html"}


def damage_a_tile(source, name, tile=14, page=0):
    with tifffile.TiffFile(source) as tiff:
        start, length = tiff.pages[page].dataoffsets[tile], tiff.pages[page].databytecounts[tile]
    content = bytearray(Path(source).read_bytes())
    content[start : start + length // 2] = b"\xff" * (length // 2)
    Path(name).write_bytes(content)


def on_a_small_disk(kibibytes, then='exec "$@"'):
    """Runs a command with the directory `small` as a disk of its own, with what it holds now."""
    script = f"cp -a small seed && mount -t tmpfs -o size={kibibytes}k tmpfs small"
    script += f" && cp -a seed/. small && rm -r seed && {then}"
    start = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    probe = [*start, "mount -t tmpfs tmpfs small"]
    if subprocess.run(probe, capture_output=True, timeout=20, check=False).returncode != 0:
        pytest.skip("cannot mount a small disk")
    return [*start, script, "sh"]
