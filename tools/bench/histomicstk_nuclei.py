"""Segments pictures as HistomicsTK's NucleiDetection does by default, into label arrays."""

import argparse
from importlib import import_module
from pathlib import Path

import numpy as np
from PIL import Image

# The benchmark's own environment does not have it.
toolkit = import_module("histomicstk")

REFERENCE_MEANS = [8.63234435, -0.11501964, 0.03868433]
REFERENCE_DEVIATIONS = [0.57506023, 0.10403329, 0.01364062]


def segment(rgb: np.ndarray) -> np.ndarray:
    colours = toolkit.preprocessing
    normal = colours.color_normalization.reinhard(rgb, REFERENCE_MEANS, REFERENCE_DEVIATIONS)
    vectors = colours.color_deconvolution.stain_color_map
    stains = np.array([vectors[name] for name in ["hematoxylin", "eosin", "null"]]).T
    unmixed = colours.color_deconvolution.color_deconvolution(normal, stains)
    light = unmixed.Stains[..., 0].astype(float)
    labels: np.ndarray = toolkit.segmentation.nuclear.detect_nuclei_kofahi(
        light,
        light < 60,
        min_radius=6,
        max_radius=20,
        min_nucleus_area=80,
        local_max_search_radius=10,
    )
    return labels.astype(np.int32)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("pictures", type=Path, nargs="+")
    arguments = parser.parse_args()
    for path in arguments.pictures:
        with Image.open(path) as image:
            rgb = np.array(image)
        np.save(arguments.output / f"{path.stem}.npy", segment(rgb))


if __name__ == "__main__":
    main()
