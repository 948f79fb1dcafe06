"""Runs the sections that are asked for, and prints their tables in Markdown."""

import argparse
import os
import platform
import re
import sys
import time
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from . import agents, growth, networks, rates, scaling, startup, threads, training
from .method import Method

SECTIONS = {
    "rates": rates,
    "growth": growth,
    "threads": threads,
    "networks": networks,
    "scaling": scaling,
    "agents": agents,
    "startup": startup,
    "training": training,
}
USUAL = ("rates", "growth", "threads", "networks", "scaling")
LIBRARIES = ("wildsuit", "numba", "numpy", "torch", "open-spiel", "rlcard")


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.speed", description=__doc__)
    parser.add_argument(
        "sections", nargs="*", help=f"any of {', '.join(SECTIONS)} (default: {' '.join(USUAL)})"
    )
    parser.add_argument("--quick", action="store_true", help="short runs, to see that it works")
    parser.add_argument(
        "--cpu-time", action="store_true", help="time one-core work by the CPU, on a busy machine"
    )
    parser.add_argument("--chart", type=Path, metavar="FILE", help="draw the rates, as SVG or PNG")
    args = parser.parse_args()
    if unknown := set(args.sections) - set(SECTIONS):
        parser.error(f"no section {unknown.pop()!r}: choose from {', '.join(SECTIONS)}")
    try:
        versions = ", ".join(f"{name} {version(name)}" for name in LIBRARIES)
    except PackageNotFoundError as missing:
        sys.exit(f'{missing.name} is not installed: run pip install ".[peers]"')

    print(f"{_processor()}, {os.cpu_count()} cores, {platform.system()}")
    print(f"Python {platform.python_version()}, {versions}")
    clock = time.process_time if args.cpu_time else time.perf_counter
    method = Method(args.quick, clock)
    for name in dict.fromkeys(args.sections or USUAL):
        print(f"\n## {name.capitalize()}\n\n{SECTIONS[name].__doc__}".rstrip(), flush=True)
        results = SECTIONS[name].run(method)
        if name == "rates" and args.chart:
            from .chart import draw

            draw(results, args.chart)


def _processor() -> str:
    facts = Path("/proc/cpuinfo")
    found = facts.exists() and re.search(r"model name\s*: (.*)", facts.read_text())
    return found[1] if found else platform.processor() or platform.machine()


if __name__ == "__main__":
    main()
