"""Times a step of `tilewave diffuse` on one core against one of ITK's explicit steps."""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
import SimpleITK
import tifffile
from one_core import time_on_one_core


def noisy_blocks(shape: tuple[int, ...]) -> np.ndarray:
    random = np.random.default_rng(1)
    blocks = random.uniform(0, 200, [side // 32 + 1 for side in shape])
    picture = blocks[np.ix_(*(np.arange(side) // 32 for side in shape))]
    noisy: np.ndarray = (picture + random.normal(0, 10, shape)).astype(np.float32)
    return noisy


def itk_seconds(pixels: np.ndarray, steps: int) -> float:
    image = SimpleITK.GetImageFromArray(pixels)
    diffusion = SimpleITK.GradientAnisotropicDiffusionImageFilter()
    diffusion.SetTimeStep(0.05)
    diffusion.SetNumberOfIterations(steps)
    # Else it would estimate its conductance anew in each step, which ours does not.
    diffusion.SetConductanceScalingUpdateInterval(1000)
    start = time.perf_counter()
    diffusion.Execute(image)
    return time.perf_counter() - start


def compare(shape: tuple[int, ...], build: Path, scratch: Path, repeats: int) -> None:
    """A step is the difference between a longer and a shorter run, over that of their steps."""
    pixels = noisy_blocks(shape)
    tifffile.imwrite(scratch / "in.tif", pixels, photometric="minisblack")
    command = ["diffuse", scratch / "in.tif", "-o", scratch / "out.nii", "--lambda", 8, "--steps"]
    ours, theirs = [], []
    for _ in range(repeats):
        short, long = (time_on_one_core(build, scratch, *command, steps) for steps in [1, 21])
        ours.append((long.process - short.process) / 20)
        theirs.append((itk_seconds(pixels, 3) - itk_seconds(pixels, 1)) / 2)
    itk, aos = (1e9 * statistics.median(turns) / pixels.size for turns in [theirs, ours])
    print(
        f"| {' x '.join(map(str, shape))} | {itk:.1f} | {aos:.1f} | {itk / aos:.1f} |", flush=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/dev bench-diffusion", description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    SimpleITK.ProcessObject.SetGlobalDefaultNumberOfThreads(1)
    print(f"Nanoseconds per pixel and step, against ITK {SimpleITK.Version.ITKVersionString()}")
    print("| Image | ITK | Tilewave | Ratio |")
    with tempfile.TemporaryDirectory() as name:
        for shape in [(4096, 4096), (256, 256, 256)]:
            compare(shape, arguments.build, Path(name), arguments.repeats)


if __name__ == "__main__":
    main()
