"""Runs clang-tidy on every source file of the build, skipping those that have passed unchanged.

Nearly all of its time goes to the headers, so files with the same flags are joined and checked as
one. Where that finds anything, its halves are checked, down to the files at fault.
"""

import argparse
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MOST_FILES = 32
# What a line at namespace scope declares: the last word before a bracket, a base or a value.
DECLARED = re.compile(r"^(?=[A-Za-z_])[^\n=({]*?(\w+)(?: final)?(?: :| =| \{|\(|\{|;)", re.M)
KEYWORDS = {"namespace", "detail", "tilewave", "cpu", "cuda", "cli", "test", "emulator", "fs"}


@dataclass
class Source:
    path: Path
    directory: str
    flags: tuple[str, ...]
    stamp: Path
    text: str

    @property
    def names(self) -> set[str]:
        found = set(DECLARED.findall(self.text)) - KEYWORDS
        return {name for name in found if not name.isupper() and not name.startswith("__")}

    @property
    def includes_itself(self) -> bool:
        return "foreach_target.h" in self.text


def source_of(entry: dict[str, str], cache: Path, settings: bytes) -> Source:
    """Its stamp covers the command and every file that it reads, wherever the checkout lies."""
    words = shlex.split(entry["command"])
    words = words[: words.index("-o")]
    listing = subprocess.check_output([*words, "-M", entry["file"]], cwd=entry["directory"])
    digest = hashlib.sha256(settings + entry["command"].replace(str(ROOT), "").encode())
    for name in shlex.split(listing.decode().replace("\\\n", " "))[1:]:
        digest.update(Path(entry["directory"], name).read_bytes())
    # Options of GCC's optimiser would only keep files apart.
    flags = tuple(word for word in words[1:] if not word.startswith("-f"))
    path = Path(entry["file"])
    return Source(path, entry["directory"], flags, cache / digest.hexdigest(), path.read_text())


def join_into_units(sources: list[Source]) -> list[list[Source]]:
    """Files that declare the same name would not compile together. The largest come first."""
    units: list[tuple[list[Source], set[str]]] = []
    for source in sources:
        names = source.names
        for unit, taken in units:
            is_alone = source.includes_itself or unit[0].includes_itself
            fits = len(unit) < MOST_FILES and unit[0].flags == source.flags
            if fits and not is_alone and not names & taken:
                unit.append(source)
                taken |= names
                break
        else:
            units.append(([source], names))
    return sorted((unit for unit, _ in units), key=len, reverse=True)


def run_tidy(unit: list[Source], *options: str) -> subprocess.CompletedProcess[str]:
    # Joined as text, since some checks pass over what is included.
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as joined:
        joined.write("".join(source.text for source in unit))
        joined.flush()
        file = str(unit[0].path) if len(unit) == 1 else joined.name
        command = ["clang-tidy", "--quiet", f"--config-file={ROOT / '.clang-tidy'}", *options, file]
        command += ["--", *unit[0].flags, "-xc++", "-Wno-unknown-warning-option", "-Wno-error"]
        return subprocess.run(
            command, cwd=unit[0].directory, capture_output=True, text=True, check=False
        )


def count_faulty(unit: list[Source]) -> int:
    # One cheap check tells in seconds whether the files compile together.
    compiles = len(unit) == 1 or run_tidy(unit, "--checks=-*,google-runtime-int").returncode == 0
    if compiles and (result := run_tidy(unit)).returncode == 0:
        for source in unit:
            source.stamp.touch()
        return 0
    if len(unit) == 1:
        print(result.stdout or result.stderr, flush=True)
        return 1
    return count_faulty(unit[: len(unit) // 2]) + count_faulty(unit[len(unit) // 2 :])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("cache", type=Path)
    arguments = parser.parse_args()
    arguments.cache.mkdir(parents=True, exist_ok=True)

    entries = json.loads((arguments.build / "compile_commands.json").read_text())
    # clang-tidy meets the kernels as the emulator compiles them.
    entries = [entry for entry in entries if "-x cu " not in entry["command"]]
    version = subprocess.check_output(["clang-tidy", "--version"]).splitlines()[0]
    settings = version + (ROOT / ".clang-tidy").read_bytes()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        sources = list(
            pool.map(partial(source_of, cache=arguments.cache, settings=settings), entries)
        )
        units = join_into_units([source for source in sources if not source.stamp.exists()])
        faulty = sum(pool.map(count_faulty, units))
    print(f"clang-tidy: {len(sources) - faulty} of {len(sources)} files are clean")
    return 1 if faulty else 0


if __name__ == "__main__":
    sys.exit(main())
