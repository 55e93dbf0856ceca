import sys
from dataclasses import replace
from pathlib import Path

import pytest


@pytest.fixture
def script(tilewave):
    """Runs a text in a Python of its own."""

    def run(text, **options):
        Path("script.py").write_text(text)
        return replace(tilewave, path=Path(sys.executable))("script.py", **options)

    return run
