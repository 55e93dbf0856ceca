"""Prunes blocks of 16 filters by 4 channels, which the kernels then skip.

A pruned wide network costs what a narrow one does, but spends that where it helps.
"""

import torch
from network import INPUT, Network

FILTERS, CHANNELS = 16, 4


def blocks_of(weight: torch.Tensor) -> torch.Tensor:
    """A view by block of filters, filter, block of channels, channel, row and column."""
    return weight.unflatten(1, (-1, CHANNELS)).unflatten(0, (-1, FILTERS))


class Pruner:
    def __init__(self, network: Network) -> None:
        """Blocks that are zero already stay so."""
        self.weights, self.costs = [], []
        self.fixed_cost = self.dense_cost = 0.0
        scales = {INPUT: 1.0}
        for layer in network.layers:
            weight = network.convolutions[layer.name].weight
            spacing = scales[layer.input] * layer.stride
            scales[layer.name] = spacing / layer.upsample
            self.dense_cost += weight.numel() / spacing**2
            if layer.side > 1 and not (len(weight) % FILTERS or weight.shape[1] % CHANNELS):
                self.weights.append(weight)
                self.costs.append(FILTERS * CHANNELS / spacing**2)
            else:
                self.fixed_cost += weight.numel() / spacing**2
        self.kept = [blocks_of(w.data).abs().sum((1, 3), keepdim=True) > 0 for w in self.weights]
        self.importance = [torch.zeros_like(kept, dtype=torch.float32) for kept in self.kept]

    def cost(self) -> float:
        """In multiply-adds for each pixel."""
        pairs = zip(self.costs, self.kept, strict=True)
        return self.fixed_cost + sum(cost * int(kept.sum()) for cost, kept in pairs)

    def mask_gradients(self) -> None:
        """Also notes how much the loss would change without each block, to first order."""
        for weight, kept, importance in zip(self.weights, self.kept, self.importance, strict=True):
            change = blocks_of(weight.grad * weight.data).sum(3, keepdim=True)
            importance.lerp_(change.square().sum(1, keepdim=True), 0.01)
            blocks_of(weight.grad).mul_(kept)

    def mask_weights(self) -> None:
        for weight, kept in zip(self.weights, self.kept, strict=True):
            blocks_of(weight.data).mul_(kept)

    def prune_to(self, cost: float) -> None:
        """Drops the blocks that matter least for what they cost."""
        excess = self.cost() - cost
        candidates = [
            (value / self.costs[layer], layer, tuple(block))
            for layer, kept in enumerate(self.kept)
            for value, block in zip(
                self.importance[layer][kept].tolist(), kept.nonzero().tolist(), strict=True
            )
        ]
        for _, layer, block in sorted(candidates):
            if excess <= 0:
                break
            self.kept[layer][block] = False
            excess -= self.costs[layer]
