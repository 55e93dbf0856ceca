"""`tools/dev train`. It installs PyTorch, so it is run only if TILEWAVE_TEST_TRAINING is set."""

import importlib
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image
from skimage import measure

TOOLS = Path(__file__).parents[2] / "tools"
LABELS = np.kron([[0, 7, 0], [0, 0, 300]], np.ones((4, 4))).astype("u2")


@pytest.fixture
def module(monkeypatch):
    monkeypatch.syspath_prepend(TOOLS / "train")
    return importlib.import_module


def test_scores_of_a_case_worked_by_hand(module):
    truth = np.array([[1, 1, 1, 1, 0, 2, 2, 0, 0, 0]])
    found = np.array([[0, 1, 1, 1, 1, 0, 0, 0, 2, 0]])
    assert module("scores").score(truth, found) == pytest.approx([3 / 8, 6 / 11, 0.3, 0.5])


def test_pictures_and_labels_pair_up_in_any_letter_case(module):
    Image.new("RGB", (12, 8)).save("One.JPG", "JPEG")
    tifffile.imwrite("one.Labels.TIF", LABELS)
    examples = module("examples")
    (pair,) = examples.find_pairs(Path(), 0.5)
    assert examples.load_example(pair).centres[1:].tolist() == [[5.5, 1.5], [9.5, 5.5]]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "has no pictures"),
        ({"a.png": np.zeros((8, 12, 3), "u1")}, "has no a.labels.png"),
        ({"a.labels.png": LABELS}, "has no picture"),
        ({"a.png": np.zeros((8, 12), "u1"), "a.labels.png": LABELS}, "not an 8-bit RGB"),
        ({"a.png": np.zeros((9, 12, 3), "u1"), "a.labels.png": LABELS}, "differ in size"),
        ({"a.png": np.zeros((1, 3, 3), "u1"), "a.labels.png": np.uint8([[9, 0, 9]])}, "is a mask"),
    ],
)
def test_a_folder_that_cannot_be_trained_on_is_explained(module, files, cause):
    for name, pixels in files.items():
        Image.fromarray(pixels).save(name)
    examples = module("examples")
    with pytest.raises(examples.BadInputError, match=cause):
        list(map(examples.load_example, examples.find_pairs(Path(), 0.5)))


@pytest.mark.skipif("TILEWAVE_TEST_TRAINING" not in os.environ, reason="it needs PyTorch")
@pytest.mark.timeout(900)
def test_fine_tuning_learns_what_the_user_calls_a_nucleus(tilewave):
    Path("mine").mkdir()
    y, x = np.mgrid[:160, :160]
    for number in range(5):
        discs = np.hypot((x + 7 * number) % 32 - 16, y % 32 - 16) < 7
        red = np.where(discs[..., None], (215, 60, 70), (240, 225, 230))
        Image.fromarray(red.astype("u1")).save(f"mine/{number}.png")
        Image.fromarray(measure.label(discs).astype("u2")).save(f"mine/{number}.labels.png")
    train = [TOOLS / "dev", "train", "mine", "--mpp=0.5", "--steps=200", "-o", "mine.safetensors"]
    rows = [line.split(" | ") for line in subprocess.check_output(train, text=True).splitlines()]
    aji = {row[0]: float(row[2]) for row in rows if row[0] in ("| before", "| after")}
    assert aji["| before"] < 0.5 < 0.8 < aji["| after"]
    result = tilewave("nuclei", "mine/0.png", "-o", ".", "--mpp=0.5", "--model=mine.safetensors")
    assert " 25 nuclei" in result.stdout
