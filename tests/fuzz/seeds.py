"""Small valid files, from which each fuzzer starts."""

import gzip
import io
import json

import nibabel
import numpy as np
import safetensors.numpy
import tifffile
from PIL import Image

RGB = np.random.default_rng(0).integers(0, 256, (18, 20, 3), np.uint8)


def tiff_of(pixels, **options):
    file = io.BytesIO()
    tifffile.imwrite(file, pixels, **options)
    return file.getvalue()


def pyramid(**options):
    file = io.BytesIO()
    with tifffile.TiffWriter(file) as tiff:
        tiff.write(RGB, tile=(16, 16), compression="jpeg", metadata=None, **options)
        tiff.write(RGB[::2, ::2], tile=(16, 16), subfiletype=1, metadata=None)
    return file.getvalue()


def saved(mode, kind, **options):
    file = io.BytesIO()
    exif = Image.Exif()
    exif[274] = 6
    Image.fromarray(RGB[:6, :9]).convert(mode).save(file, kind, exif=exif, **options)
    return file.getvalue()


def tiff():
    stack = np.arange(2 * 2 * 4 * 5, dtype=np.uint16).reshape(2, 2, 4, 5)
    axes = {"photometric": "minisblack", "metadata": {"axes": "ZCYX"}}
    return [
        pyramid(description="Aperio\n|AppMag = 20|MPP = 0.5"),
        pyramid(subifds=1),
        tiff_of(RGB[:4].T, photometric="rgb", planarconfig="separate", compression="lzw"),
        tiff_of(stack[0, 0] / 3, byteorder=">", bigtiff=True, rowsperstrip=2),
        tiff_of(stack[0, 0], bitspersample=12, photometric="miniswhite"),
        *(tiff_of(stack, **axes, **kind) for kind in [{}, {"imagej": True}, {"ome": True}]),
        *(saved(mode, "TIFF") for mode in ["1", "P", "CMYK", "RGBA", "LA"]),
    ]


def model():
    layers = [{"name": "a", "input": "input", "stride": 2}]
    layers += [{"name": "b", "input": "a", "upsample": 2, "add": "input", "ceiling": 255}]
    tensors = {"a.weight": np.ones((4, 2, 2, 1), "i1"), "b.weight": np.ones((4, 1, 1, 4), "i1")}
    tensors |= {f"{n}.{part}": np.ones(4, "i4") for n in "ab" for part in ["multiplier", "offset"]}
    metadata = {"format": "tilewave-network-1", "layers": json.dumps(layers), "mpp": "0.5"}
    return [safetensors.numpy.save(tensors, metadata)]


def nifti():
    volumes = np.arange(48).reshape(2, 3, 4, 2)
    files = [
        kind(volumes.astype(dtype), np.diag([1, 2, 3, 1]), dtype=dtype).to_bytes()
        for kind in [nibabel.Nifti1Image, nibabel.Nifti2Image]
        for dtype in ["u1", "i2", "i8", "f4"]
    ]
    return [*files, gzip.compress(files[1])]


def picture():
    pngs = [saved(mode, "PNG", dpi=(9e4, 9e4)) for mode in ["1", "P", "LA", "RGB"]]
    jpegs = [saved(mode, "JPEG", progressive=mode == "RGB") for mode in ["L", "RGB", "CMYK"]]
    return pngs + jpegs


def in_both_encodings(*texts):
    return [text.encode(encoding) for text in texts for encoding in ["utf-8-sig", "utf-16"]]


def annotations():
    ring = [[0, 0], [9, 0.5], [4, 7e1], [0, 0]]
    feature = {"geometry": {"type": "Polygon", "coordinates": [ring]}}
    feature["properties"] = {"objectType": "annotation"}
    several = {"geometries": [{"type": "MultiPolygon", "coordinates": [[ring, ring]]}]}
    corners = '<Vertex Order="1" X="0" Y="0"/><Vertex X="9,5" Y="1"/><Vertex X="4" Y="7e1"/>'
    region = f'<Region Type="0" NegativeROA="0"><Vertices>{corners}</Vertices></Region>'
    layers = (
        f'<Annotations><Annotation Name="a"><Regions>{region}</Regions></Annotation></Annotations>'
    )
    places = corners.replace("Vertex", "Coordinate")
    spline = f'<Annotation Type="Spline"><Coordinates>{places}</Coordinates></Annotation>'
    groups = f"<ASAP_Annotations><Annotations>{spline}</Annotations></ASAP_Annotations>"
    return in_both_encodings(
        json.dumps({"features": [feature]}), json.dumps([several]), layers, groups
    )


def array():
    return in_both_encodings("1,0,-1;2,0,-2", '"0,5";+1e3\r\n2;3\r\n', "1\t2\n/\n3\t4\n")


def cores():
    return in_both_encodings("row,column,x,y,radius\n1,1,5.5,6,7\n", '"x";y;Row;column;radius\r')


def paths():
    return in_both_encodings('# slides\r\n a.svs\r\n\r\n"b, c.svs"\r\n', "id;path\n1;a.svs\n")


def plan():
    parts = [{"tiles": [[0, 0], [1, 0]]}, {"tiles": [[2, 1]]}]
    saved = {"format_version": 1, "width": 300, "height": 200, "tile_size": 128, "parts": parts}
    return [json.dumps(saved).encode()]


def quantities():
    return [b"m1.5 GiB", b"s8000x6000", b"r1,2,30,40", b"v1,1,4.5"]


def record():
    report = {"format_version": 1, "tilewave_version": "0", "nuclei": 3, "nuclei_per_file": 0}
    report["input"] = {"path": "=a.svs", "file": {"real_path": "/a.svs"}}
    report["parameters"] = {"mpp": 0.5, "method": "stain"}
    report["signature"] = {"nuclei": 3, "area_mean": 1.5, "area_sd": None}
    return [json.dumps({**report, "files": {"nuclei.csv": 9}, "bad_tiles": []}).encode()]


def zarr():
    axes = [{"name": name, "type": "space", "unit": "micrometer"} for name in "yx"]
    level = {"path": "0", "coordinateTransformations": [{"type": "scale", "scale": [1, 0.5]}]}
    image = {"multiscales": [{"axes": axes, "datasets": [level]}]}
    image["omero"] = {"channels": [{"label": "a"}]}
    older = {"shape": [3, 4], "chunks": [2, 2], "dtype": ">u4", "order": "F", "fill_value": 0}
    older |= {"compressor": None, "filters": None, "dimension_separator": "."}

    def named(name, **settings):
        return {"name": name, "configuration": settings}

    plain = named("bytes", endian="little")
    inner = [named("transpose", order=[1, 0]), plain]
    shards = named("sharding_indexed", chunk_shape=[2, 2], codecs=inner, index_codecs=[plain])
    newer = {"shape": [3, 4], "data_type": "uint8", "fill_value": "NaN", "codecs": [shards]}
    newer["chunk_grid"] = named("regular", chunk_shape=[2, 4])
    newer["chunk_key_encoding"] = named("v2", separator=".")
    shard = b"abcd" + np.array([0, 4, -1, -1], "<i8").tobytes()
    return [
        f"2{json.dumps(image)}\n{json.dumps(older)}\n".encode() + bytes(16),
        f"3{json.dumps({'attributes': {'ome': image}})}\n{json.dumps(newer)}\n".encode() + shard,
    ]


ALL = [
    annotations,
    array,
    cores,
    model,
    nifti,
    paths,
    picture,
    plan,
    quantities,
    record,
    tiff,
    zarr,
]
