"""Runs each parser's fuzzer from its seeds. What they have learnt stays in BUILD/fuzz."""

import argparse
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import seeds

PARSERS = {make.__name__: make for make in seeds.ALL}


def survives(build, parser, seconds):
    directory = build / "fuzz" / parser
    (directory / "corpus").mkdir(parents=True, exist_ok=True)
    for number, content in enumerate(PARSERS[parser]()):
        (directory / f"corpus/seed-{number}").write_bytes(content)
    command = [build / f"bin/fuzz_{parser}", "corpus", f"-max_total_time={seconds}"]
    command += ["-max_len=4096", "-timeout=20", "-print_final_stats=1", "-close_fd_mask=2"]
    log = directory / "log"
    with log.open("w") as file:
        result = subprocess.run(
            command, cwd=directory, stderr=file, timeout=seconds + 300, check=False
        )
    runs = re.findall(r"executed_units: (\d+)", log.read_text(errors="replace")) or ["no"]
    verdict = "no finding" if result.returncode == 0 else f"FAILED, see {log}"
    print(f"{parser}: {runs[-1]} inputs, {verdict}", flush=True)
    return result.returncode == 0


def main():
    command_line = argparse.ArgumentParser(description=__doc__)
    command_line.add_argument("build", type=lambda name: Path(name).resolve())
    command_line.add_argument("seconds", type=int, nargs="?", default=600)
    command_line.add_argument("parsers", nargs="*", help=", ".join(PARSERS))
    arguments = command_line.parse_args()
    if unknown := set(arguments.parsers) - set(PARSERS):
        command_line.error(f"there is no parser {unknown.pop()}; choose from {', '.join(PARSERS)}")
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = pool.map(
            lambda parser: survives(arguments.build, parser, arguments.seconds),
            arguments.parsers or PARSERS,
        )
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
