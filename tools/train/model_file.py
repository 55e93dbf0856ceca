"""A network in integers, and its .safetensors file. docs/network.md describes the format."""

import json
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save

FORMAT = "tilewave-network-1"
OUTPUTS = "inside,offset-x,offset-y,core"
FRACTION = 1 << 16
PARTS = ("weight", "multiplier", "offset")


@dataclass
class IntegerLayer:
    # As the file lists it: name, input, stride, upsample, ceiling, and perhaps add.
    entry: dict[str, str | int]
    weight: np.ndarray
    multiplier: np.ndarray
    offset: np.ndarray


def write_model(path: Path, layers: list[IntegerLayer], mpp: float) -> None:
    listing = json.dumps([layer.entry for layer in layers])
    tensors = {
        f"{layer.entry['name']}.{part}": np.ascontiguousarray(getattr(layer, part))
        for layer in layers
        for part in PARTS
    }
    checksum = zlib.crc32(listing.encode() + b"".join(map(np.ndarray.tobytes, tensors.values())))
    metadata = {"format": FORMAT, "layers": listing, "outputs": OUTPUTS, "mpp": str(mpp)}
    path.write_bytes(save(tensors, metadata | {"crc32": str(checksum)}))


def read_model(path: Path) -> tuple[list[IntegerLayer], float]:
    """Gives the layers and the pixel size of a file that `tilewave nuclei` has accepted."""
    with safe_open(path, "numpy") as file:
        layers = [
            IntegerLayer(entry, *(file.get_tensor(f"{entry['name']}.{part}") for part in PARTS))
            for entry in json.loads(file.metadata()["layers"])
        ]
        return layers, float(file.metadata()["mpp"])
