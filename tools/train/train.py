"""Fine-tunes the network of `tilewave nuclei` on a folder of labelled images.

Without a folder, it trains the built-in weights afresh, on the public sets in TILEWAVE_TEST_DATA.
If it is stopped, the same command goes on from where it was.
"""

import argparse
import os
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import tifffile
import torch
from examples import BadInputError, Pair, find_pairs, load_example, read_rgb
from fit import fit
from model_file import read_model, write_model
from network import Network, u_net
from patches import Patches
from PIL import Image
from public_sets import TRAINING_SETS, fluorescence_pairs
from quantise import dequantise, for_fluorescence, maps_as_bytes, quantise
from scores import NAMES, Method, as_row, fluorescence_scores, mean_scores, run, run_nuclei

BUILT_IN = Path(__file__).resolve().parents[2] / "codelets/network/nuclei.safetensors"
WORKING_MPP = 0.5
WIDTHS = (16, 32, 64, 64)
FRESH_STEPS, FLUORESCENCE_STEPS, TUNING_STEPS = 62000, 9000, 1500
FLUORESCENCE_PACE, TUNING_PACE = 0.4, 0.08
HEADER = as_row("Weights", "Images", *NAMES)


def run_in_floats(
    program: Path, network: Network, working_mpp: float, pictures: list[Path], mpp: float
) -> list[np.ndarray]:
    """The network as it was trained, with the product's own grouping of its maps."""
    found = []
    for path in pictures:
        picture = Image.fromarray(read_rgb(path))
        width, height = (round(side * mpp / working_mpp) for side in picture.size)
        rgb = np.array(picture.resize((width, height), Image.Resampling.BOX))
        rgb = np.pad(rgb, ((64, 64 + -height % 64), (64, 64 + -width % 64), (0, 0)), "symmetric")
        with torch.no_grad():
            maps = network(torch.from_numpy(rgb)[None])[0, :, 64 : 64 + height, 64 : 64 + width]
        with tempfile.TemporaryDirectory() as scratch:
            source, labels = Path(scratch, "maps.ome.tif"), Path(scratch, "labels.tif")
            layout = {"photometric": "minisblack", "metadata": {"axes": "CYX"}}
            tifffile.imwrite(source, maps_as_bytes(maps).numpy(), **layout)
            run(program, "apply", "group-votes", source, "-o", labels)
            found.append(tifffile.imread(labels))
    return found


def print_scores(title: str, method: Method, held_out: dict[str, list[Pair]]) -> None:
    for name, pairs in held_out.items():
        print(as_row(title, name, *mean_scores(method, pairs)), flush=True)


def split_own(folder: Path, mpp: float) -> tuple[list[Pair], list[Pair]]:
    """Holds out the last fifth by name, since neighbours by name are often of one patient."""
    pairs = find_pairs(folder, mpp)
    if len(pairs) < 2:
        raise BadInputError(f"{folder} needs at least two labelled images, since one is held out")
    count = max(1, round(len(pairs) / 5))
    print("held out:", ", ".join(pair.picture.name for pair in pairs[-count:]))
    return pairs[:-count], pairs[-count:]


def fit_and_write(
    network: Network,
    patches: Patches,
    steps: int,
    pace: float,
    pairs: list[Pair],
    arguments: argparse.Namespace,
) -> Network:
    state = arguments.output.with_name(arguments.output.name + ".state")
    files = [(str(pair.labels.resolve()), pair.mpp, pair.labels.stat().st_mtime) for pair in pairs]
    job = repr((files, arguments.start))
    network = fit(network, patches, arguments.steps or steps, pace, state, job)
    sample = torch.cat([patches.batch().pixels for _ in range(12)])
    write_model(arguments.output, quantise(network, sample), patches.mpp)
    state.unlink(missing_ok=True)
    print(f"{arguments.output} is written\n{HEADER}")
    return network


def train_fluorescence(arguments: argparse.Namespace) -> None:
    program = arguments.build / "bin/tilewave"
    if arguments.folder is None:
        data = Path(os.environ["TILEWAVE_TEST_DATA"])
        pairs, held_out = fluorescence_pairs(data, False), fluorescence_pairs(data, True)
        layers, mpp = read_model(BUILT_IN)
        network = for_fluorescence(dequantise(layers))
        steps, pace = FLUORESCENCE_STEPS, FLUORESCENCE_PACE
    else:
        pairs, held_out = split_own(arguments.folder, arguments.mpp)
        start = (
            BUILT_IN.with_stem("fluorescence") if arguments.start == BUILT_IN else arguments.start
        )
        print(HEADER)
        print(
            as_row(
                "before", "held out", *fluorescence_scores(program, ["--model", start], held_out)
            )
        )
        layers, mpp = read_model(start)
        network, steps, pace = dequantise(layers), TUNING_STEPS, TUNING_PACE
    patches = Patches(
        [([load_example(pair, glows=True) for pair in pairs], 1)], mpp, as_other_stains=False
    )
    fit_and_write(network, patches, steps, pace, pairs, arguments)
    scores = fluorescence_scores(program, ["--model", arguments.output], held_out)
    print(as_row("after", "held out", *scores))


def train(arguments: argparse.Namespace) -> None:
    program, output = arguments.build / "bin/tilewave", arguments.output
    is_fresh = arguments.folder is None
    if is_fresh:
        data = Path(os.environ["TILEWAVE_TEST_DATA"])
        sets = [(each.pairs(data, False), each.weight) for each in TRAINING_SETS]
        held_out = {each.name: each.pairs(data, True) for each in TRAINING_SETS if each.held_out}
    else:
        own, kept = split_own(arguments.folder, arguments.mpp)
        sets, held_out = [(own, 1.0)], {"held out": kept}
    examples = [([load_example(pair) for pair in pairs], weight) for pairs, weight in sets]

    torch.manual_seed(0)
    if is_fresh:
        network, mpp = Network(u_net(*WIDTHS), normalised=True), WORKING_MPP
    else:
        print(HEADER)
        print_scores("before", partial(run_nuclei, program, ["--model", arguments.start]), held_out)
        layers, mpp = read_model(arguments.start)
        network = dequantise(layers)
    patches = Patches(examples, mpp, as_other_stains=is_fresh)
    steps, pace = (FRESH_STEPS, 1) if is_fresh else (TUNING_STEPS, TUNING_PACE)
    network = fit_and_write(
        network, patches, steps, pace, [p for s, _ in sets for p in s], arguments
    )
    print_scores("after, in floats", partial(run_in_floats, program, network, mpp), held_out)
    print_scores("after", partial(run_nuclei, program, ["--model", output]), held_out)


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/dev train", description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", help="NAME.png beside NAME.labels.png")
    parser.add_argument("-o", "--output", type=Path, required=True, help="a new .safetensors file")
    parser.add_argument("--mpp", type=float, help="the micrometres per pixel of the folder")
    parser.add_argument("--fluorescence", action="store_true", help="the other built-in network")
    parser.add_argument("--start", type=Path, default=BUILT_IN, help="the weights to fine-tune")
    parser.add_argument(
        "--steps", type=int, help=f"default: {TUNING_STEPS}, or {FRESH_STEPS} afresh"
    )
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.folder and not 0.05 <= (arguments.mpp or 0) <= 2:
        parser.error("a folder needs --mpp, from 0.05 to 2")
    if not arguments.folder and (arguments.mpp or arguments.start != BUILT_IN):
        parser.error("--mpp and --start need a folder to fine-tune on")
    if not arguments.folder and not os.environ.get("TILEWAVE_TEST_DATA"):
        parser.error("give a folder, or let TILEWAVE_TEST_DATA name the public sets")
    if arguments.steps is not None and arguments.steps < 1:
        parser.error("--steps must be at least 1")
    if arguments.output.exists():
        parser.error(f"{arguments.output} exists; choose another name")
    if not os.access(arguments.output.parent, os.W_OK):
        parser.error(f"cannot write to the directory {arguments.output.parent}")
    # Tiny gradients would be denormal, and slow.
    torch.set_flush_denormal(True)
    try:
        (train_fluorescence if arguments.fluorescence else train)(arguments)
    except BadInputError as error:
        raise SystemExit(f"tools/dev train: {error}") from error


if __name__ == "__main__":
    main()
