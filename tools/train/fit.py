"""The loss, the optimisers and the loop of training."""

import copy
import time
from pathlib import Path

import torch
from examples import BadInputError
from network import OFFSET_UNIT, Network
from patches import Batch, Patches
from pruning import Pruner
from quantise import level_sizes
from torch.nn import functional

SAVE_EVERY = 500
# A fresh network is pruned to this many multiply-adds a pixel, over this stretch of its steps.
PRUNED_COST = 2900
PRUNE_FROM, PRUNE_UNTIL = 0.3, 0.55
# From this share of the steps on, the network learns to bear the rounding of its values.
ROUND_FROM = 0.93


def loss_of(maps: torch.Tensor, truth: Batch) -> torch.Tensor:
    inside, dx, dy, core, *centre = maps.contiguous().unbind(1)
    cross_entropy = functional.binary_cross_entropy_with_logits
    found, wanted = inside.sigmoid() * truth.valid, truth.inside * truth.valid
    dice = 1 - 2 * (found * wanted).sum() / (found.sum() + wanted.sum() + 1)
    is_nucleus = (truth.radius > 0) * truth.valid
    to_x, to_y = truth.offsets.unbind(-1)
    miss = ((dx - to_x / OFFSET_UNIT) ** 2 + (dy - to_y / OFFSET_UNIT) ** 2 + 0.005).sqrt()
    # A miss matters in proportion to the nucleus's size.
    weight = is_nucleus / (truth.radius + 4)
    spread = (0.45 * truth.radius).clamp(min=1.5)
    bell = (-(to_x**2 + to_y**2) / (2 * spread**2)).clamp(min=-20).exp() * is_nucleus
    return (
        cross_entropy(inside, truth.inside, truth.valid)
        + 0.7 * dice
        + 2 * (miss * weight).sum() / (weight.sum() + 10)
        + 2 * cross_entropy(core, truth.depth, truth.valid)
        # A fresh network learns this fifth map too, which is not kept.
        + sum(3 * cross_entropy(each, bell, truth.valid) for each in centre)
    )


class Muon(torch.optim.Optimizer):  # type: ignore[misc]
    """Keller Jordan's method: momentum, made nearly orthogonal.

    PyTorch's own takes no convolutions, and works in bfloat16, which is slow on most processors.
    """

    def __init__(self, weights: list[torch.Tensor], rate: float) -> None:
        super().__init__(weights, {"lr": rate})

    def step(self) -> None:
        rate = self.param_groups[0]["lr"]
        for weight in self.param_groups[0]["params"]:
            momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
            momentum.lerp_(weight.grad, 0.07)
            update = weight.grad.lerp(momentum, 0.93).flatten(1)
            is_tall = len(update) > update.shape[1]
            update = (update.T if is_tall else update) / (update.norm() + 1e-12)
            for _ in range(4):
                gram = update @ update.T
                update = 3.4445 * update + (2.0315 * gram @ gram - 4.775 * gram) @ update
            update = (update.T if is_tall else update).reshape(weight.shape)
            # Normalisation ignores a filter's length, so the step is relative to it.
            length = weight.data.norm()
            weight.data.sub_(update * (rate * length / (update.norm() + 1e-12)))
            weight.data.mul_(length / weight.data.norm())


def optimisers_for(network: Network, pace: float) -> list[torch.optim.Optimizer]:
    filters = [layer.weight for layer in network.convolutions.values()][1:-1]
    others = [p for p in network.parameters() if all(p is not weight for weight in filters)]
    return [
        Muon(filters, 0.007 * pace),
        torch.optim.AdamW(others, 3e-3 * pace, (0.9, 0.98), weight_decay=0.01, fused=True),
    ]


def start_rounding(network: Network, sample: torch.Tensor) -> None:
    with torch.no_grad():
        sizes = level_sizes(network.layers, network.activations(sample))
    network.rounding = {layer.name: sizes[layer.name].float() for layer in network.layers[:-1]}


def fit(
    network: Network,
    patches: Patches,
    steps: int,
    pace: float,
    state_file: Path,
    job: str,
) -> Network:
    """Gives the running mean of the weights. Goes on from a state of the same `job`.

    `pace` is 1 for a fresh network, which is also pruned, and less for one that has learned.
    """
    is_fresh = pace == 1
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    mean: Network = copy.deepcopy(network.to(device).train())
    optimisers = optimisers_for(network, pace)
    rates = [optimiser.defaults["lr"] for optimiser in optimisers]
    parts, done = [network, mean, *optimisers], 0
    if state_file.exists():
        done, patches.random.bit_generator.state, states, earlier = torch.load(state_file, device)
        if earlier != (job, steps):
            raise BadInputError(
                f"{state_file} is of other images or steps; remove it to start anew"
            )
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
        print(f"going on from step {done}, which {state_file} holds", flush=True)
    pairs = zip(mean.state_dict().values(), network.state_dict().values(), strict=True)
    averaged = [pair for pair in pairs if pair[0].is_floating_point()]
    pruner = Pruner(network)
    start, total = time.monotonic(), 0.0
    for step in range(done + 1, steps + 1):
        if step > ROUND_FROM * steps and not network.rounding:
            start_rounding(
                network, torch.cat([patches.batch().pixels for _ in range(8)]).to(device)
            )
        truth = patches.batch().to(device)
        loss = loss_of(network(truth.pixels), truth)
        network.zero_grad()
        loss.backward()
        pruner.mask_gradients()
        for optimiser, rate in zip(optimisers, rates, strict=True):
            optimiser.param_groups[0]["lr"] = rate * min(step / 50, 1.01 - step / steps)
            optimiser.step()
        if is_fresh and step % 100 == 0 and step > max(PRUNE_FROM * steps, done + 100):
            # Most at first, while there is much that matters little.
            left = max(0.0, (PRUNE_UNTIL - step / steps) / (PRUNE_UNTIL - PRUNE_FROM))
            pruner.prune_to(PRUNED_COST + left**2 * (pruner.dense_cost - PRUNED_COST))
        pruner.mask_weights()
        for average, value in averaged:
            average.lerp_(value, max(0.004, 10 / (step + 10)))
        total += loss.item()
        if step % SAVE_EVERY == 0:
            minutes = (time.monotonic() - start) / 60
            figures = f"loss {total / SAVE_EVERY:.4f}, {pruner.cost():.0f} multiply-adds a pixel"
            print(f"step {step} of {steps}, {minutes:.1f} minutes: {figures}", flush=True)
            total = 0
            states = [part.state_dict() for part in parts]
            partial = state_file.with_suffix(".partial")
            torch.save((step, patches.random.bit_generator.state, states, (job, steps)), partial)
            partial.replace(state_file)
    for average, value in averaged:
        average.mul_(value != 0)
    mean.cpu().eval()
    return mean
