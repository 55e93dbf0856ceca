"""Runs clang-tidy on every source file of the build, skipping those that have passed unchanged."""

import argparse
import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def fingerprint(entry: dict[str, str], settings: bytes) -> str:
    """Covers the command and every file that it reads, wherever the checkout lies."""
    words = shlex.split(entry["command"])
    output = words.index("-o")
    listing = subprocess.run(
        [*words[:output], *words[output + 2 :], "-M"],
        cwd=entry["directory"],
        capture_output=True,
        text=True,
        check=True,
    ).stdout
    digest = hashlib.sha256(settings + entry["command"].replace(str(ROOT), "").encode())
    for name in shlex.split(listing.replace("\\\n", " "))[1:]:
        digest.update(Path(entry["directory"], name).read_bytes())
    return digest.hexdigest()


def passes(entry: dict[str, str], build: Path, cache: Path, settings: bytes) -> bool:
    stamp = cache / fingerprint(entry, settings)
    if stamp.exists():
        return True
    # The build's flags are GCC's.
    command = ["clang-tidy", "--quiet", "-p", str(build), entry["file"]]
    command += ["--extra-arg=-Wno-unknown-warning-option", "--extra-arg=-Wno-error"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
        return False
    stamp.touch()
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("cache", type=Path)
    arguments = parser.parse_args()
    arguments.cache.mkdir(parents=True, exist_ok=True)

    entries = json.loads((arguments.build / "compile_commands.json").read_text())
    # clang-tidy meets the kernels as the emulator compiles them.
    entries = [entry for entry in entries if "-x cu " not in entry["command"]]
    (arguments.build / "tidy").mkdir(exist_ok=True)
    (arguments.build / "tidy/compile_commands.json").write_text(json.dumps(entries))
    version = subprocess.check_output(["clang-tidy", "--version"]).splitlines()[0]
    settings = version + (ROOT / ".clang-tidy").read_bytes()
    check = partial(
        passes, build=arguments.build / "tidy", cache=arguments.cache, settings=settings
    )
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(check, entries))
    print(f"clang-tidy: {sum(results)} of {len(results)} files are clean")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
