"""The commands that a wheel installs."""

import importlib.util
import os
import sys
from pathlib import Path

NATIVE = Path(__file__).parent / "native"


def command() -> None:
    os.execv(NATIVE / "bin/tilewave", ["tilewave", *sys.argv[1:]])


def train() -> None:
    if importlib.util.find_spec("torch") is None:
        sys.exit("tilewave-train: this needs the package's extra, tilewave[train]")
    script = NATIVE / "tools/train/train.py"
    os.execv(sys.executable, [sys.executable, str(script), "--build", str(NATIVE), *sys.argv[1:]])
