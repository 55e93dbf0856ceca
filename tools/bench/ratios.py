"""Compares the times of two programs that took turns."""

import statistics


def describe_ratios(own: list[float], other: list[float]) -> str:
    """Each is of one turn, within which the machine's speed changes least."""
    ratios = [mine / theirs for mine, theirs in zip(own, other, strict=False)]
    return f"{statistics.median(ratios):.2f} | {min(ratios):.2f} to {max(ratios):.2f}"
