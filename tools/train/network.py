"""The network in floats: a list of convolutions, as the model file holds them in integers."""

from dataclasses import dataclass

import torch
from torch import nn

INPUT = "input"
# Pixels from -2.5 to 1.5 keep the first layer's sums small.
INPUT_SCALE, INPUT_SHIFT = 4 / 255, -2.5
# Offsets are in units of this many pixels.
OFFSET_UNIT = 8.0


@dataclass(frozen=True)
class Layer:
    """A convolution, whose channels may be spread over 2 x 2 pixels; then a sum, then a ReLU."""

    name: str
    input: str
    channels: int
    side: int = 3
    stride: int = 1
    upsample: int = 1
    add: str | None = None


def u_net(half: int, quarter: int, eighth: int, sixteenth: int) -> list[Layer]:
    """Takes the channels at each size. Nothing is computed at full size."""
    return [
        Layer("stem", INPUT, half, side=4, stride=2),
        Layer("down4", "stem", quarter, side=4, stride=2),
        Layer("encode4", "down4", quarter, add="down4"),
        Layer("down8", "encode4", eighth, side=2, stride=2),
        Layer("encode8", "down8", eighth, add="down8"),
        Layer("down16", "encode8", sixteenth, side=2, stride=2),
        Layer("encode16", "down16", sixteenth, add="down16"),
        Layer("up8", "encode16", eighth, side=1, upsample=2, add="encode8"),
        Layer("decode8", "up8", eighth, add="up8"),
        Layer("up4", "decode8", quarter, side=1, upsample=2, add="encode4"),
        Layer("decode4", "up4", quarter),
        Layer("refine4", "decode4", quarter, add="up4"),
        Layer("up2", "refine4", half, side=1, upsample=2, add="stem"),
        Layer("decode2", "up2", half),
        Layer("maps", "decode2", 5, side=1, upsample=2),
    ]


def spread(image: torch.Tensor, factor: int) -> torch.Tensor:
    """Unlike in `pixel_shuffle`, each new pixel's channels lie together."""
    if factor == 1:
        return image
    count, _, height, width = image.shape
    cells = image.permute(0, 2, 3, 1).reshape(count, height, width, factor, -1).transpose(2, 3)
    return cells.reshape(count, height * factor, width * factor, -1).permute(0, 3, 1, 2)


class Network(nn.Module):  # type: ignore[misc]
    def __init__(self, layers: list[Layer], normalised: bool, input_channels: int = 3) -> None:
        """Batch normalisation helps to train from nothing, and is then folded away."""
        super().__init__()
        self.layers = layers
        # The size of a level in each channel, of the layers that are to round as integers will.
        self.rounding: dict[str, torch.Tensor] = {}
        self.convolutions, self.norms = nn.ModuleDict(), nn.ModuleDict()
        channels = {INPUT: input_channels}
        for layer in layers:
            outputs = layer.channels * layer.upsample**2
            has_norm = normalised and layer is not layers[-1]
            padding = (layer.side - layer.stride) // 2
            self.convolutions[layer.name] = nn.Conv2d(
                channels[layer.input], outputs, layer.side, layer.stride, padding, bias=not has_norm
            )
            self.norms[layer.name] = nn.BatchNorm2d(outputs) if has_norm else nn.Identity()
            channels[layer.name] = layer.channels
        self.to(memory_format=torch.channels_last)

    def activations(self, pixels: torch.Tensor) -> dict[str, torch.Tensor]:
        """Takes bytes by patch, row, column and channel; gives channels before rows."""
        images = {INPUT: (pixels * INPUT_SCALE + INPUT_SHIFT).permute(0, 3, 1, 2)}
        for layer in self.layers:
            sums = self.norms[layer.name](self.convolutions[layer.name](images[layer.input]))
            sums = spread(sums, layer.upsample)
            if layer.add:
                sums = sums + images[layer.add]
            if layer.name in self.rounding:
                size = self.rounding[layer.name][:, None, None]
                sums.data.div_(size).round_().mul_(size)
            images[layer.name] = sums if layer is self.layers[-1] else sums.relu_()
        return images

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        return self.activations(pixels)[self.layers[-1].name]
