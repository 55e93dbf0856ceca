"""Cuts batches of turned and stretched patches, with their targets, from labelled images."""

from dataclasses import dataclass

import cv2
import numpy as np
import torch
from examples import Example, glass_of
from fluorescence import empty_field, vary_glow
from stains import restain, vary_slightly

SIDE, BATCH = 96, 16
PIXELS = np.stack(np.meshgrid(np.arange(SIDE), np.arange(SIDE)), -1).astype(np.float32)


@dataclass
class Batch:
    """Indexed by patch, row and column; then by channel, where there are several."""

    pixels: torch.Tensor
    inside: torch.Tensor
    depth: torch.Tensor
    offsets: torch.Tensor
    radius: torch.Tensor
    valid: torch.Tensor

    def to(self, device: torch.device) -> "Batch":
        return Batch(**{name: plane.to(device) for name, plane in vars(self).items()})


class Patches:
    def __init__(
        self, sets: list[tuple[list[Example], float]], mpp: float, as_other_stains: bool
    ) -> None:
        """Each set comes with the weight by which it is drawn. `mpp` is that of the patches."""
        self.mpp, self.as_other_stains = mpp, as_other_stains
        self.random = np.random.default_rng(0)
        self.examples: list[tuple[Example, np.ndarray]] = []
        chances = []
        for examples, weight in sets:
            glass = glass_of(examples)
            self.examples += [(example, glass) for example in examples]
            # Crowded images teach more, but those without nuclei must be seen too.
            shares = np.sqrt([len(example.radii) + 10 for example in examples])
            chances.append(weight * shares / shares.sum())
        self.chances = np.concatenate(chances) / sum(weight for _, weight in sets)

    def placement(self, example: Example) -> np.ndarray:
        """An affine map from a patch's pixels to the example's."""
        uniform = self.random.uniform
        angle = uniform(0, 2 * np.pi)
        turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        # Cells in culture have nuclei twice as wide as those of a section.
        zoom = (
            self.random.triangular(-0.95, 0, 0.55)
            if example.pixels.ndim == 2
            else uniform(-0.3, 0.35)
        )
        stretch = np.exp(zoom + uniform(-0.12, 0.12, 2)) * self.mpp / example.mpp
        linear = turn * stretch[:, None] * (1, self.random.choice((-1, 1)))
        size = np.array(example.labels.shape[::-1])
        margin = np.minimum(0.42 * SIDE * stretch, size / 2)
        middle = uniform(margin, size - margin)
        return np.column_stack([linear, middle - linear @ (SIDE / 2, SIDE / 2)])

    def cut(self, example: Example, glass: np.ndarray) -> list[np.ndarray]:
        matrix = self.placement(example)

        def warp(image: np.ndarray, how: int, border: int) -> np.ndarray:
            flags = how | cv2.WARP_INVERSE_MAP
            return np.asarray(cv2.warpAffine(image, matrix, (SIDE, SIDE), None, flags, border))

        pixels = warp(example.pixels, cv2.INTER_LINEAR, cv2.BORDER_REFLECT)
        planes = warp(example.planes, cv2.INTER_LINEAR, cv2.BORDER_REFLECT) / np.float32(255)
        labels = warp(example.labels.view(np.float32), cv2.INTER_NEAREST, cv2.BORDER_REFLECT)
        labels = labels.view(np.int32)
        valid = warp(
            np.ones(example.labels.shape, np.uint8), cv2.INTER_NEAREST, cv2.BORDER_CONSTANT
        )
        back = cv2.invertAffineTransform(matrix).astype(np.float32)
        centres = example.centres @ back[:, :2].T + back[:, 2]
        radii = example.radii * np.sqrt(abs(np.linalg.det(back[:, :2])))
        if pixels.ndim == 2 and self.random.random() < 0.02:
            pixels, planes, labels = empty_field(SIDE, self.random), 0 * planes, 0 * labels
        elif pixels.ndim == 2:
            pixels = vary_glow(pixels, labels, self.random)
        elif self.as_other_stains:
            pixels = restain(pixels, glass, labels, planes[..., 2], self.random)
        else:
            pixels = vary_slightly(pixels, self.random)
        return [
            np.atleast_3d(pixels),
            planes[..., 0],
            planes[..., 1],
            centres.take(labels, axis=0) - PIXELS,
            np.where(labels > 0, radii.take(labels), np.float32(0)),
            valid.astype(np.float32),
        ]

    def batch(self) -> Batch:
        chosen = self.random.choice(len(self.examples), BATCH, p=self.chances)
        patches = [self.cut(*self.examples[index]) for index in chosen]
        return Batch(*(torch.from_numpy(np.stack(planes)) for planes in zip(*patches, strict=True)))
