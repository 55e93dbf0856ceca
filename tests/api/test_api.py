"""The library's interface and the tree's layout, so that a change to either is seen.

TILEWAVE_UPDATE_API=1 writes the two lists anew.
"""

import os
import re
import subprocess
from collections import Counter
from pathlib import Path

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
LAYERS = ["core", "io", "schedulers", "graph", "codelets", "workflows", "tools"]
STRING = "std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >"


def compare(name, lines):
    if os.environ.get("TILEWAVE_UPDATE_API"):
        (HERE / name).write_text("".join(f"{line}\n" for line in sorted(lines)))
    assert lines == set((HERE / name).read_text().splitlines())


def shortened(symbol):
    symbol = symbol.replace(STRING, "string").replace("[abi:cxx11]", "")
    symbol = re.sub(r"tilewave::|std::|__cxx11::|filesystem::|, 18446744073709551615ul", "", symbol)
    while (shorter := re.sub(r", allocator(<(?:[^<>]|<[^<>]*>)*>)", "", symbol)) != symbol:
        symbol = shorter
    return symbol.replace(" >", ">")


def test_the_exported_symbols(tilewave):
    library = tilewave.path.parents[1] / "lib/libtilewave.so"
    listing = subprocess.check_output(["nm", "-DC", "--defined-only", library], text=True)
    symbols = [line.split(" ", 2)[1:] for line in listing.splitlines()]
    assert all("tilewave::" in name for _, name in symbols)
    # Which inline functions are there too is the compiler's choice.
    compare("symbols.txt", {shortened(name) for kind, name in symbols if kind in "TDBR"})


def test_the_public_headers(tilewave):
    root = tilewave.path.parents[1] / "include/public/tilewave"
    compare("headers.txt", {str(path.relative_to(root)) for path in root.rglob("*.*")})


def test_no_folder_has_more_than_30_files():
    files = [path for layer in [*LAYERS, "tests"] for path in (ROOT / layer).rglob("*")]
    counts = Counter(path.parent for path in files if path.is_file() and path.suffix != ".pyc")
    assert [folder for folder, count in counts.items() if count > 30] == []
