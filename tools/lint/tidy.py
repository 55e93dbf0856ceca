"""Runs clang-tidy on every source file of the build, skipping those that have passed unchanged.

Nearly all of its time goes to the headers, so files with the same flags are joined and checked as
one. Those that do not compile together are parted.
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
from bisect import bisect_left
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, chain
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MOST_FILES = 48
# What a line at namespace scope declares: the last word before a bracket, a base or a value.
DECLARED = re.compile(
    r"^(?=[A-Za-z_])(?!using \w+::)[^\n=({]*?(\w+)(?: final)?(?: :| =| \{|\(|\{|;)", re.M
)
UNNAMED_NAMESPACE = re.compile(r"^namespace \{$(.*?)^\}  // namespace$", re.M | re.S)
ERROR = re.compile(r"^(.+?):(\d+):\d+:( error: .*)$", re.M)
OF_A_WHOLE_FILE = r"misc-unused-(using|alias)-decls|readability-redundant-declaration"
KEYWORDS = {"namespace", "detail", "tilewave", "cpu", "cuda", "cli", "test", "fs", "main", "tw"}


@dataclass
class Source:
    path: Path
    directory: str
    flags: tuple[str, ...]
    stamp: Path
    text: str

    @property
    def names(self) -> set[str]:
        """Those that are its own, which another file may have too."""
        is_program = "int main(" in self.text
        own = self.text if is_program else "".join(UNNAMED_NAMESPACE.findall(self.text))
        found = set(DECLARED.findall(own)) - KEYWORDS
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


def run_tidy(unit: list[Source]) -> list[str]:
    """Its errors, each at its place in the files as they are."""
    # Joined as text, since some checks pass over what is included.
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as joined:
        for number, source in enumerate(unit):
            joined.write(source.text.replace("int main(", f"int main_{number}("))
        joined.flush()
        file = str(unit[0].path) if len(unit) == 1 else joined.name
        command = ["clang-tidy", "--quiet", f"--config-file={ROOT / '.clang-tidy'}", file, "--"]
        command += [*unit[0].flags, "-xc++", "-w", "-Wno-unknown-warning-option", "-Wno-error"]
        result = subprocess.run(
            command, cwd=unit[0].directory, capture_output=True, text=True, check=False
        )
    if result.returncode == 0:
        return []
    starts = list(accumulate((source.text.count("\n") for source in unit), initial=0))
    errors = []
    for name, line, text in ERROR.findall(result.stdout):
        place = bisect_left(starts, int(line)) - 1
        errors.append(
            f"{unit[place].path}:{int(line) - starts[place]}:{text}"
            if name == joined.name
            else f"{Path(name).resolve()}:{line}:{text}"
        )
    return errors or [result.stderr]


def findings_in(unit: list[Source]) -> list[str]:
    errors = run_tidy(unit) if unit else []
    blamed = [source for source in unit if any(f"{source.path}:" in error for error in errors)]
    if len(unit) > 1 and any("clang-diagnostic-error" in error for error in errors):
        apart = blamed if 0 < len(blamed) < len(unit) else unit[::2]
        return findings_in(apart) + findings_in([one for one in unit if one not in apart])
    if len(unit) > 1:
        # Joining can itself cause these.
        doubtful = [error for error in errors if re.search(OF_A_WHOLE_FILE, error)]
        errors = [error for error in errors if error not in doubtful]
        for source in blamed:
            if any(f"{source.path}:" in error for error in doubtful):
                errors += run_tidy([source])
    if all(any(f"{source.path}:" in error for source in unit) for error in errors):
        for source in unit:
            if not any(f"{source.path}:" in error for error in errors):
                source.stamp.touch()
    return errors


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("cache", type=Path)
    arguments = parser.parse_args()
    arguments.cache.mkdir(parents=True, exist_ok=True)

    entries = json.loads((arguments.build / "compile_commands.json").read_text())
    # clang-tidy meets the kernels as the emulator compiles them.
    entries = [entry for entry in entries if "-x cu " not in entry["command"]]
    entries = [entry for entry in entries if Path(entry["file"]).is_relative_to(ROOT)]
    version = subprocess.check_output(["clang-tidy", "--version"]).splitlines()[0]
    settings = version + (ROOT / ".clang-tidy").read_bytes()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        sources = list(
            pool.map(partial(source_of, cache=arguments.cache, settings=settings), entries)
        )
        units = join_into_units([source for source in sources if not source.stamp.exists()])
        findings = sorted(set(chain.from_iterable(pool.map(findings_in, units))))
    print(*findings, f"clang-tidy: {len(findings)} findings in {len(sources)} files", sep="\n")
    return 1 if findings else 0


if __name__ == "__main__":
    sys.exit(main())
