"""Writes small slides as scanners and converters do."""

import io
import struct
from pathlib import Path

import numpy as np
import pydicom
import tifffile
from PIL import Image
from pydicom import uid
from scipy import ndimage

HALF_A_MICROMETRE = {"resolution": (20000, 20000), "resolutionunit": "centimeter"}
TILED = {"tile": (256, 256), "compression": "zlib", "metadata": None}


def section(columns, rows=4, margin=48):
    """H&E with columns x rows nuclei, 32 pixels apart, on glass."""
    y, x = np.mgrid[: 32 * rows, : 32 * columns]
    discs = ndimage.gaussian_filter((np.hypot(y % 32 - 16, x % 32 - 16) <= 7) * 1.0, 0.7)[..., None]
    tissue = np.pad(discs, [(16, 16), (16, 16), (0, 0)]) * [-140, -120, -60] + [230, 170, 205]
    rgb = np.pad(tissue, [(margin, margin), (margin, margin), (0, 0)], constant_values=243)
    return (rgb + np.random.default_rng(columns).normal(0, 2, rgb.shape)).round().astype("u1")


def on_glass(rgb, size, corner):
    canvas = np.full((size[1], size[0], 3), 243, np.uint8)
    canvas[corner[1] :, corner[0] :][: rgb.shape[0], : rgb.shape[1]] = rgb
    return canvas


def reduced(rgb, factor):
    return np.array(Image.fromarray(rgb).reduce(factor))


def save_section(path, columns):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    dots = {"dpi": (50800, 50800)} if str(path).endswith(".png") else {}
    Image.fromarray(section(columns)).save(path, **dots)
    return str(path)


def aperio(path, *pages, **options):
    with tifffile.TiffWriter(path) as tiff:
        for number, pixels in enumerate(pages):
            note = "Aperio Image Library\n|AppMag = 20|MPP = 0.5"
            tiff.write(pixels, description=note, **{**TILED, **options})
            if number == 0:
                tiff.write(pixels[::8, ::8], description="Aperio Image Library\n", metadata=None)


def leica(path, planes, corner):
    """The scan lies at that corner of a glass of 5120 x 4096 pixels."""
    height, width, _ = planes[0].shape
    pages = [(z, r, reduced(rgb, 4**r)) for z, rgb in enumerate(planes) for r in range(3)]
    levels = "".join(
        f'<dimension sizeX="{rgb.shape[1]}" sizeY="{rgb.shape[0]}" r="{r}" z="{z}" ifd="{page}"/>'
        for page, (z, r, rgb) in enumerate(pages)
    )
    xml = (
        '<?xml version="1.0"?><scn xmlns="http://www.leica-microsystems.com/scn/2010/10/01">'
        f'<collection sizeX="2560000" sizeY="2048000"><image><pixels>{levels}</pixels>'
        f'<view sizeX="{500 * width}" sizeY="{500 * height}" offsetX="{500 * corner[0]}" '
        f'offsetY="{500 * corner[1]}"/><scanSettings><objectiveSettings><objective>20</objective>'
        "</objectiveSettings><illuminationSettings><illuminationSource>brightfield"
        "</illuminationSource></illuminationSettings></scanSettings></image></collection></scn>"
    )
    with tifffile.TiffWriter(path) as tiff:
        for *_, rgb in pages:
            tiff.write(rgb, description=xml, **TILED, **HALF_A_MICROMETRE)


def as_jpeg(rgb):
    stream = io.BytesIO()
    Image.fromarray(rgb).save(stream, "JPEG", quality=95, subsampling=0, restart_marker_blocks=4)
    return stream.getvalue()


def hamamatsu_vms(folder, name, rgb):
    """The text is the same for all slides of one size and name."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}-0.jpg").write_bytes(as_jpeg(rgb))
    (folder / f"{name}_map.jpg").write_bytes(as_jpeg(reduced(rgb, 8)))
    (folder / f"{name}.vms").write_text(
        "[Virtual Microscope Specimen]\nNoLayers=1\nNoJpegColumns=1\nNoJpegRows=1\n"
        f"ImageFile={name}-0.jpg\nMapFile={name}_map.jpg\nSourceLens=20\n"
        f"PhysicalWidth={500 * rgb.shape[1]}\nPhysicalHeight={500 * rgb.shape[0]}\n",
        newline="\r\n",
    )


def hamamatsu_ndpi(path, planes, start=16):
    """After its link, each directory has the high half of each value."""
    with open(path, "wb") as file:
        file.write(b"II*\0")
        link = 4
        for height, rgb in enumerate(planes):
            jpeg = as_jpeg(rgb)
            file.seek(start)
            file.write(struct.pack("<II", 20000, 1) + jpeg + bytes(len(jpeg) % 2))
            (lens,) = struct.unpack("<I", struct.pack("<f", 20))
            tags = [(256, 4, rgb.shape[1]), (257, 4, rgb.shape[0]), (259, 3, 7), (262, 3, 6)]
            tags += [(273, 4, start + 8), (277, 3, 3), (278, 4, rgb.shape[0]), (279, 4, len(jpeg))]
            tags += [(282, 5, start), (283, 5, start), (296, 3, 3), (65420, 4, 1)]
            tags += [(65421, 11, lens), (65424, 9, 1000 * height)]
            directory = file.tell()
            file.write(struct.pack("<H", len(tags)))
            for tag, kind, value in tags:
                file.write(struct.pack("<HHII", tag, kind, 1, value & 0xFFFFFFFF))
            link, before = file.tell(), link
            file.write(bytes(8) + b"".join(struct.pack("<I", tag[2] >> 32) for tag in tags))
            start = file.tell()
            file.seek(before)
            file.write(struct.pack("<Q", directory))


def dicom(folder, name, rgb, in_jpeg=False):
    """With JPEG tiles, it still says that they are RGB."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    series = uid.generate_uid()
    for level, pixels in enumerate([rgb, reduced(rgb, 4)]):
        file = pydicom.Dataset()
        file.file_meta = pydicom.dataset.FileMetaDataset()
        file.file_meta.TransferSyntaxUID = (
            uid.JPEGBaseline8Bit if in_jpeg else uid.ExplicitVRLittleEndian
        )
        file.SOPClassUID, file.SOPInstanceUID = (
            uid.VLWholeSlideMicroscopyImageStorage,
            uid.generate_uid(),
        )
        # A series within a sequence is another file's.
        reference = pydicom.Dataset()
        reference.SeriesInstanceUID = "1.2.3"
        reference.is_undefined_length_sequence_item = True
        file.ReferencedSeriesSequence = [reference]
        file["ReferencedSeriesSequence"].is_undefined_length = True
        file.SeriesInstanceUID, file.DimensionOrganizationType = series, "TILED_FULL"
        file.ImageType = ["DERIVED", "PRIMARY", "VOLUME", "RESAMPLED" if level else "NONE"]
        file.Rows = file.TotalPixelMatrixRows = pixels.shape[0]
        file.Columns = file.TotalPixelMatrixColumns = pixels.shape[1]
        file.SamplesPerPixel, file.PhotometricInterpretation, file.NumberOfFrames = 3, "RGB", 1
        file.BitsAllocated, file.BitsStored, file.HighBit = 8, 8, 7
        file.PlanarConfiguration = file.PixelRepresentation = 0
        measures, shared = pydicom.Dataset(), pydicom.Dataset()
        measures.PixelSpacing = [0.0005 * 4**level] * 2
        shared.PixelMeasuresSequence = [measures]
        file.SharedFunctionalGroupsSequence = [shared]
        file.PixelData = (
            pydicom.encaps.encapsulate([as_jpeg(pixels)]) if in_jpeg else pixels.tobytes()
        )
        file.save_as(Path(folder, f"{name}{level}.dcm"), enforce_file_format=True)
