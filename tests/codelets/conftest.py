import itertools

import numpy as np
import pytest
import tifffile


def text_of(value):
    if not isinstance(value, np.ndarray | list | tuple):
        return str(value)
    array = np.asarray(value, float)
    if array.ndim == 1:
        return ",".join(map(repr, array.tolist()))
    return ";/"[array.ndim - 2].join(map(text_of, array))


@pytest.fixture
def apply(tilewave):
    """Runs an operation on arrays, in tiles that are smaller than most halos."""

    def run(name, *arrays, tile=7, channels=False, output="out.tif", ranks=1, **parameters):
        names = [f"in{place}.tif" for place in range(len(arrays))]
        for path, array in zip(names, arrays, strict=True):
            pixels = array.astype(np.uint8) if array.dtype == bool else array
            layout = {"planarconfig": "contig", "extrasamples": [0] * (array.shape[-1] - 1)}
            tifffile.imwrite(path, pixels, photometric="minisblack", **(layout if channels else {}))
        flags = [f"--{key.replace('_', '-')}={text_of(value)}" for key, value in parameters.items()]
        tilewave("apply", name, *names, "-o", output, "--tile", tile, *flags, ranks=ranks)
        return np.loadtxt(output) if output.endswith(".txt") else tifffile.imread(output)

    return run


@pytest.fixture
def noise():
    """Pixels over a type's whole range, with its extremes. Odd floats include NaN and infinity."""
    seeds = itertools.count()

    def make(dtype, shape=(23, 37), odd=False):
        random = np.random.default_rng(next(seeds))
        if dtype == "float32":
            pixels = random.normal(0, 100, shape).astype(dtype)
            rare = [np.nan, np.inf, -np.inf, 3e38, 0] if odd else [0]
        else:
            limits = np.iinfo(dtype)
            pixels = random.integers(limits.min, limits.max, shape, dtype, endpoint=True)
            rare = [limits.min, limits.max, 0]
        places = random.random(shape) < 0.1
        pixels[places] = random.choice(rare, places.sum())
        return pixels

    return make


@pytest.fixture(params=["uint8", "uint16", "int16", "int32", "float32"])
def dtype(request):
    return request.param


@pytest.fixture
def saturated():
    def convert(values, dtype):
        with np.errstate(over="ignore"):
            if dtype == "float32":
                return values.astype(dtype)
        limits = np.iinfo(dtype)
        whole = np.floor(np.nan_to_num(values.astype(float), posinf=1e30, neginf=-1e30) + 0.5)
        return np.clip(whole, limits.min, limits.max).astype(dtype)

    return convert
