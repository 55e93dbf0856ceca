"""Turns a network of floats into one of integers, and back."""

import torch
from model_file import FRACTION, IntegerLayer
from network import INPUT, INPUT_SCALE, INPUT_SHIFT, OFFSET_UNIT, Layer, Network
from torch import nn
from torch.nn import functional

# With 7 bits, no pair of products can overflow 16 bits, whatever the weights.
CEILING = 127
# The root mean square of a filter. Small weights let AVX2 sum more of them in 16 bits.
TYPICAL_WEIGHT = 10
# The maps' levels for a unit of the network's: logits in 16ths, and offsets in quarter pixels.
MAP_LEVELS = torch.tensor([16, 4 * OFFSET_UNIT, 4 * OFFSET_UNIT, 16])
ZERO_LEVEL = 128


def maps_as_bytes(maps: torch.Tensor) -> torch.Tensor:
    """Of one image, with its channels first."""
    levels = maps[: len(MAP_LEVELS)] * MAP_LEVELS[:, None, None] + ZERO_LEVEL
    return levels.round().clamp(0, 255).byte()


def folded(network: Network, layer: Layer) -> tuple[torch.Tensor, torch.Tensor]:
    """The weights and biases that take in the normalisation, and drop the maps of training."""
    convolution, norm = network.convolutions[layer.name], network.norms[layer.name]
    if isinstance(norm, nn.BatchNorm2d):
        convolution = nn.utils.fuse_conv_bn_eval(convolution, norm)
    kept = torch.ones(layer.channels * layer.upsample**2, dtype=torch.bool)
    if layer is network.layers[-1]:
        kept = torch.arange(len(kept)) % layer.channels < len(MAP_LEVELS)
    return convolution.weight[kept].double(), convolution.bias[kept].double()


def level_sizes(layers: list[Layer], images: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    """What one level stands for, in each channel of each layer."""
    sizes = {
        INPUT: torch.full(images[INPUT].shape[1:2], INPUT_SCALE),
        layers[-1].name: 1 / MAP_LEVELS,
    }
    for layer in layers[:-1]:
        values = images[layer.name].transpose(0, 1).flatten(1)
        highest = values.topk(values.shape[1] // 3000 + 1).values[:, -1]
        size = highest.clamp(min=highest.median() / 8) / CEILING
        # Images that are added to each other share one tensor of sizes.
        sizes[layer.name] = sizes[layer.add].clamp_(min=size) if layer.add else size
    return {name: size.double() for name, size in sizes.items()}


def round_in_turn(weights: torch.Tensor, inputs: torch.Tensor, limit: int) -> torch.Tensor:
    """Later weights make up for the rounding of earlier ones, as in Frantar and others' GPTQ."""
    covariance = inputs.T.cov().double()
    covariance += torch.eye(len(covariance)) * (0.003 * covariance.diag().mean() + 1e-6)
    factor = torch.linalg.cholesky(covariance.inverse(), upper=True)
    weights, is_kept = weights.clone(), weights != 0
    for index in range(weights.shape[1]):
        whole = weights[:, index].round().clamp(-limit, limit) * is_kept[:, index]
        error = (weights[:, index] - whole) / factor[index, index]
        weights[:, index + 1 :] -= error[:, None] * factor[index, index + 1 :]
        weights[:, index] = whole
    return weights


def quantise_layer(
    network: Network, layer: Layer, image: torch.Tensor, sizes: dict[str, torch.Tensor]
) -> IntegerLayer:
    weight, bias = folded(network, layer)
    is_first, is_last = layer.input == INPUT, layer is network.layers[-1]
    if is_first:
        image, bias = image - INPUT_SHIFT, bias + INPUT_SHIFT * weight.sum((1, 2, 3))
    # From here on, the inputs and the results count in levels.
    before, after = sizes[layer.input][:, None, None], sizes[layer.name].repeat(layer.upsample**2)
    exact = (weight * before).flatten(1) / after[:, None]
    bias = bias / after + (ZERO_LEVEL if is_last else 0)
    inputs = functional.unfold(image / before.float(), layer.side, stride=layer.stride)
    inputs = inputs.transpose(1, 2).flatten(0, 1)
    inputs = inputs[:: len(inputs) // 20000 | 1]

    # A pair of the first layer's weights meets pixels of 8 bits.
    limit = 64 if is_first else 127
    typical = TYPICAL_WEIGHT * (2 if exact.shape[1] <= 32 else 1)
    spread = (exact.square().sum(1) / exact.count_nonzero(1).clamp(min=1)).sqrt()
    step = torch.maximum(exact.abs().amax(1) / limit, spread / typical)
    multiplier = (step * FRACTION).ceil().clamp(min=1)
    whole = round_in_turn(exact / multiplier[:, None] * FRACTION, inputs, limit)
    bias += (exact - whole * multiplier[:, None] / FRACTION) @ inputs.mean(0).double()
    entry: dict[str, str | int] = {
        "name": layer.name,
        "input": layer.input,
        "stride": layer.stride,
        "upsample": layer.upsample,
        "ceiling": 255 if is_last else CEILING,
    }
    return IntegerLayer(
        entry | ({"add": layer.add} if layer.add else {}),
        whole.view(weight.shape).permute(0, 2, 3, 1).to(torch.int8).numpy(),
        multiplier.int().numpy(),
        ((bias + 0.5) * FRACTION).round().int().numpy(),
    )


def quantise(network: Network, pixels: torch.Tensor) -> list[IntegerLayer]:
    """The patches in `pixels` tell the range of each channel."""
    with torch.no_grad():
        images = network.eval().activations(pixels)
        sizes = level_sizes(network.layers, images)
        return [quantise_layer(network, each, images[each.input], sizes) for each in network.layers]


def dequantise(integers: list[IntegerLayer]) -> Network:
    """The same network in floats, to be trained further."""
    layers = []
    for each in integers:
        entry, upsample = each.entry, int(each.entry.get("upsample", 1))
        shape = len(each.weight) // upsample**2, each.weight.shape[1], int(entry.get("stride", 1))
        add = str(entry["add"]) if "add" in entry else None
        layers.append(Layer(str(entry["name"]), str(entry["input"]), *shape, upsample, add))
    network = Network(layers, normalised=False, input_channels=integers[0].weight.shape[3])
    # Keeps the values near 1, as the optimisers expect.
    hidden = 4 / CEILING
    for layer, each in zip(layers, integers, strict=True):
        is_first, is_last = layer.input == INPUT, layer is layers[-1]
        after = (1 / MAP_LEVELS).repeat(layer.upsample**2) if is_last else hidden
        gain = torch.tensor(each.multiplier) / FRACTION * after
        weight = torch.tensor(each.weight).permute(0, 3, 1, 2) * gain[:, None, None, None]
        weight /= INPUT_SCALE if is_first else hidden
        bias = (torch.tensor(each.offset) / FRACTION - 0.5 - (ZERO_LEVEL if is_last else 0)) * after
        if is_first:
            bias -= INPUT_SHIFT * weight.sum((1, 2, 3))
        network.convolutions[layer.name].load_state_dict({"weight": weight, "bias": bias})
    return network


def for_fluorescence(network: Network) -> Network:
    """A network of one channel, which at first sees a glow as this one sees a dark nucleus."""
    glowing, state = Network(network.layers, False, 1), network.state_dict()
    first = f"convolutions.{network.layers[0].name}"
    weight = state[f"{first}.weight"].sum(1, keepdim=True)
    state[f"{first}.bias"] += weight.sum((1, 2, 3)) * (255 * INPUT_SCALE + 2 * INPUT_SHIFT)
    glowing.load_state_dict(state | {f"{first}.weight": -weight})
    return glowing
