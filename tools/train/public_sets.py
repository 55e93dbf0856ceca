"""The labelled sets that the built-in weights are trained on. docs/network.md has their credits."""

from dataclasses import dataclass
from pathlib import Path

from examples import Pair, find_pairs


@dataclass(frozen=True)
class PublicSet:
    name: str
    folder: str
    mpp: float
    weight: float
    # The organs or patients that are never trained on, by the start of their files' names.
    held_out: tuple[str, ...] = ()

    def pairs(self, data: Path, held_out: bool) -> list[Pair]:
        everything = find_pairs(data / self.folder, self.mpp)
        return [p for p in everything if p.picture.name.startswith(self.held_out) == held_out]


TRAINING_SETS = (
    PublicSet(
        "NuInsSeg",
        "training/nuinsseg",
        0.25,
        2.0,
        ("human-kidney", "human-pylorus", "mouse-spleen"),
    ),
    PublicSet("CoNSeP", "training/consep", 0.275, 5.2),
    PublicSet("TNBC", "nuclei/tnbc", 0.25, 2.5, ("02_", "06_")),
    # Their scale is unknown, and mixed.
    PublicSet("DSB 2018", "training/dsb2018-colour", 0.35, 0.3),
)


def fluorescence_pairs(data: Path, held_out: bool) -> list[Pair]:
    """Every fifth by name is held out. Names begin with the size, which tells the experiment."""
    everything = find_pairs(data / "training/dsb2018-fluorescence", None)
    return [pair for place, pair in enumerate(everything) if (place % 5 == 2) == held_out]
