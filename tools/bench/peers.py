"""The work of operations.cpp as other libraries do it, each by the fastest way that we know."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import metadata
from typing import Any

import cc3d
import cv2
import dask
import dask.array
import dask_image.ndfilters
import dask_image.ndmeasure
import diplib as dip
import edt
import numpy as np
import pyvips
import SimpleITK as sitk
import skimage
from scipy import ndimage

Images = dict[str, np.ndarray]
# Each call is timed, and gives its library's own kind of image.
Peers = dict[str, Callable[[], Any]]

OFFSETS = np.abs(np.arange(-9, 10))
OCTAGON = (OFFSETS[:, None] + OFFSETS <= 14).astype(np.uint8)
SQUARE = np.ones((3, 3), np.uint8)
FEATURES = ["centroid", "area", "bbox", "perimeter", "axis_major_length", "axis_minor_length"]
FEATURES += ["eccentricity", "orientation", "extent", "intensity_mean"]


def use_one_thread() -> None:
    cv2.setNumThreads(1)
    dip.SetNumberOfThreads(1)
    sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(1)
    pyvips.concurrency_set(1)
    pyvips.cache_set_max(0)
    dask.config.set(scheduler="synchronous")


def versions() -> str:
    vips = ".".join(str(pyvips.version(part)) for part in range(3))
    return (
        f"OpenCV {cv2.__version__}, scikit-image {skimage.__version__}, SimpleITK "
        f"{sitk.__version__}, DIPlib {dip.__version__}, libvips {vips}, dask-image "
        f"{metadata.version('dask-image')}, cc3d {metadata.version('connected-components-3d')}, "
        f"edt {metadata.version('edt')}"
    )


def as_array(result: Any) -> Any:
    if isinstance(result, sitk.Image):
        return sitk.GetArrayFromImage(result)
    return result if isinstance(result, dict) else np.asarray(result)


def in_chunks(pixels: np.ndarray) -> Any:
    return dask.array.from_array(pixels, chunks=2048)


def make_volumes(side: int) -> Images:
    """Smooth noise with some grain. A fifth of it lies in blobs about as wide as nuclei."""
    noise = np.random.default_rng(1).standard_normal((side,) * 3, np.float32)
    smooth = ndimage.gaussian_filter(noise, 3)
    volume = np.clip(128 + 35 * smooth / smooth.std() + 3 * noise, 0, 255).astype(np.uint8)
    return {
        "volume": volume,
        "eroded": ndimage.grey_erosion(volume, 7),
        "blobs": (smooth > np.quantile(smooth, 0.8)).astype(np.uint8),
    }


def make_inputs(rgb: np.ndarray) -> Images:
    """Steps of the morphological recipe, none of them by Tilewave."""
    dark = 255 - rgb[..., 0]
    marker = cv2.morphologyEx(dark, cv2.MORPH_OPEN, OCTAGON)
    candidates = dark - np.asarray(dip.MorphologicalReconstruction(marker, dark)) > 45
    clumps = ndimage.binary_opening(ndimage.binary_fill_holes(candidates))
    return make_volumes(round(dark.size ** (1 / 3))) | {
        "rgb": rgb,
        "corner": rgb[:2048, :2048].copy(),
        "dark": dark,
        "marker": marker,
        "floats": dark.astype(np.float32),
        "candidates": candidates.astype(np.uint8),
        "clumps": clumps.astype(np.uint8),
        "relief": cv2.GaussianBlur(255 - dark, (13, 13), 2),
        "seeds": ndimage.label(ndimage.binary_erosion(clumps, iterations=2))[0],
    }


def reconstruction(images: Images) -> Peers:
    pair = images["marker"], images["dark"]
    for_itk = [sitk.GetImageFromArray(pixels) for pixels in pair]
    return {
        "DIPlib": partial(dip.MorphologicalReconstruction, *pair, 2),
        "SimpleITK": partial(sitk.ReconstructionByDilation, *for_itk, fullyConnected=True),
        "scikit-image": partial(skimage.morphology.reconstruction, *pair),
    }


def opening(images: Images) -> Peers:
    dark = images["dark"]
    square, cross = np.ones((11, 11), np.uint8), cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))

    def in_steps() -> np.ndarray:
        eroded = cv2.erode(cv2.erode(dark, square), cross, iterations=4)
        return cv2.dilate(cv2.dilate(eroded, square), cross, iterations=4)

    return {
        "OpenCV": partial(cv2.morphologyEx, dark, cv2.MORPH_OPEN, OCTAGON),
        "OpenCV, decomposed": in_steps,
        "DIPlib": partial(dip.Opening, dark, dip.SE(dip.Image(OCTAGON > 0))),
        "scikit-image": partial(skimage.morphology.opening, dark, [(square, 1), (cross, 4)]),
    }


def distance(images: Images) -> Peers:
    clumps = images["clumps"]
    return {
        "OpenCV": partial(cv2.distanceTransform, clumps, cv2.DIST_L2, cv2.DIST_MASK_PRECISE),
        "DIPlib": partial(dip.EuclideanDistanceTransform, clumps > 0, "object", "separable"),
        "SciPy": partial(ndimage.distance_transform_edt, clumps),
    }


def fill_holes(images: Images) -> Peers:
    mask = images["candidates"]

    def by_flood() -> np.ndarray:
        padded = cv2.copyMakeBorder(mask, 1, 1, 1, 1, cv2.BORDER_CONSTANT, value=0)
        cv2.floodFill(padded, None, (0, 0), 2)
        return padded[1:-1, 1:-1] != 2

    return {
        "OpenCV": by_flood,
        "DIPlib": partial(dip.FillHoles, mask > 0, 1),
        "SimpleITK": partial(sitk.BinaryFillhole, sitk.GetImageFromArray(mask)),
        "SciPy": partial(ndimage.binary_fill_holes, mask),
    }


def watershed(images: Images) -> Peers:
    """Each starts from OpenCV's distance, which is the fastest."""
    clumps = images["clumps"]
    inside = clumps > 0
    heights = distance(images)["OpenCV"]

    def by_diplib() -> Any:
        flags = {"high first", "labels", "fast"}
        return dip.Watershed(heights(), inside, 2, maxDepth=1, flags=flags)

    def by_itk() -> Any:
        relief = sitk.GetImageFromArray(-heights())
        basins = sitk.MorphologicalWatershed(relief, 1, False, True)
        return sitk.GetArrayViewFromImage(basins) * inside

    def by_scikit_image() -> Any:
        height = heights()
        relief = skimage.morphology.reconstruction(height - 1, height)
        peaks = skimage.measure.label(skimage.morphology.local_maxima(relief))
        return skimage.segmentation.watershed(-relief, peaks, 2, mask=inside)

    return {"DIPlib": by_diplib, "SimpleITK": by_itk, "scikit-image": by_scikit_image}


def seeded_watershed(images: Images) -> Peers:
    """OpenCV's floods the differences between neighbours, which is other work."""
    relief, seeds = images["relief"], images["seeds"].astype(np.uint32)
    for_itk = [sitk.GetImageFromArray(pixels) for pixels in (relief, seeds)]
    flags = {"labels", "no gaps"}
    return {
        "DIPlib": partial(dip.SeededWatershed, relief, seeds, None, 1, -1, 0, flags),
        "SimpleITK": partial(sitk.MorphologicalWatershedFromMarkers, *for_itk, False),
        "scikit-image": partial(skimage.segmentation.watershed, relief, seeds),
    }


def labelling(images: Images) -> Peers:
    clumps = images["clumps"]
    return {
        "OpenCV": lambda: cv2.connectedComponents(clumps)[1],
        "DIPlib": partial(dip.Label, clumps > 0, 2),
        "SimpleITK": partial(sitk.ConnectedComponent, sitk.GetImageFromArray(clumps), True),
        "scikit-image": partial(skimage.measure.label, clumps > 0),
        "dask-image": lambda: dask_image.ndmeasure.label(in_chunks(clumps), SQUARE)[0].compute(),
    }


def gaussian(images: Images) -> Peers:
    dark = images["dark"]
    for_vips = pyvips.Image.new_from_array(dark)
    return {
        "OpenCV": partial(cv2.GaussianBlur, dark, (13, 13), 2),
        "libvips": lambda: for_vips.gaussblur(2, min_ampl=0.011).numpy(),
        "DIPlib": partial(dip.Gauss, dark, [2], method="FIR"),
        "dask-image": lambda: dask_image.ndfilters.gaussian_filter(in_chunks(dark), 2).compute(),
    }


def median(images: Images) -> Peers:
    dark = images["dark"]
    for_vips = pyvips.Image.new_from_array(dark)
    return {
        "OpenCV": partial(cv2.medianBlur, dark, 5),
        "libvips": lambda: for_vips.median(5).numpy(),
        "DIPlib": partial(dip.MedianFilter, dark, dip.Kernel(5, "rectangular")),
    }


def resize_linear(images: Images) -> Peers:
    """libvips blurs as it shrinks, which is other work."""
    rgb = images["rgb"]
    side = len(rgb) * 3 // 4
    return {
        "OpenCV": partial(cv2.resize, rgb, (side, side)),
        "scikit-image": partial(
            skimage.transform.resize, rgb, (side, side), anti_aliasing=False, preserve_range=True
        ),
    }


def resize_area(images: Images) -> Peers:
    rgb = images["rgb"]
    for_vips = pyvips.Image.new_from_array(rgb)
    return {
        "OpenCV": partial(cv2.resize, rgb, (len(rgb) // 4,) * 2, interpolation=cv2.INTER_AREA),
        "libvips": lambda: for_vips.shrink(4, 4).numpy(),
        "scikit-image": partial(skimage.transform.downscale_local_mean, rgb, (4, 4, 1)),
    }


def point_chain(images: Images) -> Peers:
    floats = images["floats"]
    for_vips = pyvips.Image.new_from_array(floats)
    result = np.empty_like(floats)

    def by_opencv() -> np.ndarray:
        cv2.absdiff(cv2.multiply(floats, 0.5, result), 20, result)
        return cv2.min(cv2.scaleAdd(cv2.sqrt(result, result), 3, floats, result), 200, result)

    def by_vips() -> Any:
        summed = (for_vips.linear(0.5, -20).abs() ** 0.5) * 3 + for_vips
        return summed.clamp(max=200).numpy()

    return {
        "OpenCV": by_opencv,
        "libvips": by_vips,
        "NumPy": lambda: np.minimum(np.sqrt(np.abs(floats * 0.5 - 20)) * 3 + floats, 200),
    }


def features(images: Images) -> Peers:
    """It gets the labels, which Tilewave has to find."""
    labels = skimage.measure.label(images["clumps"])
    table = partial(skimage.measure.regionprops_table, labels, images["rgb"], FEATURES)
    return {"scikit-image": table}


def labelling_3d(images: Images) -> Peers:
    """DIPlib 3.6 is left out, since it splits components that the others find whole."""
    blobs = images["blobs"] > 0
    return {
        "cc3d": partial(cc3d.connected_components, blobs, binary_image=True),
        "SciPy": lambda: ndimage.label(blobs, np.ones((3, 3, 3)))[0],
    }


def distance_3d(images: Images) -> Peers:
    blobs = images["blobs"] > 0
    return {
        "edt": partial(edt.edt, blobs),
        "DIPlib": partial(dip.EuclideanDistanceTransform, blobs, "object", "separable"),
        "SciPy": partial(ndimage.distance_transform_edt, blobs),
    }


def reconstruction_3d(images: Images) -> Peers:
    pair = images["eroded"], images["volume"]
    return {"DIPlib": partial(dip.MorphologicalReconstruction, *pair, 3)}


@dataclass
class Work:
    peers: Callable[[Images], Peers]
    target: float  # The fastest peer's time over ours.
    agreement: str  # A key of agreement.MEASURES.
    tolerance: float = 0


WORKS = {
    "reconstruction": Work(reconstruction, 10, "values"),
    "opening": Work(opening, 2, "inner values"),
    "distance": Work(distance, 2, "values", 1e-4),
    "fill-holes": Work(fill_holes, 2, "masks"),
    "watershed": Work(watershed, 2, "partitions", 0.1),
    "seeded-watershed": Work(seeded_watershed, 2, "partitions", 0.1),
    "labelling": Work(labelling, 1.2, "partitions"),
    "gaussian": Work(gaussian, 1, "inner values", 3),
    "median": Work(median, 1.2, "inner values"),
    "resize-linear": Work(resize_linear, 1.2, "inner values", 1),
    "resize-area": Work(resize_area, 1, "values", 1),
    "point-chain": Work(point_chain, 1.2, "values", 1e-4),
    "features": Work(features, 30, "tables", 1e-4),
    "labelling-3d": Work(labelling_3d, 1, "partitions"),
    "distance-3d": Work(distance_3d, 1, "values", 1e-4),
    "reconstruction-3d": Work(reconstruction_3d, 1, "values"),
}
