"""This checkout beside the one in `--against`, on one core. Each runs in a process of its own.

The network is the same file for both. The first runs are made at once on that core, so that they
meet the same noise, and are timed by the processor.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from . import ours
from .method import Method, Work, one_core, print_table, ratios, spread

HERE = Path(__file__).parents[2]
TABLES = 1024
FIRST_RUN = ("-m", "wildsuit", "eval", "trained", "heuristic", "--seed", "0")
# What is timed here, and what it is compared with there.
CONTESTS = {
    "make_tables, summary, copy=False": "make_vec",
    "make_tables, compact, copy=False": "make_vec",
    "make_vec": "make_vec",
    "evaluate, a network": "evaluate, a network",
}


def run(method: Method) -> None:
    if method.release is None:
        print("\nName a checkout with --against.")
        return
    network, rivals = next(method.release.rglob("crazy-eights-2p-win.*")), {*CONTESTS.values()}
    with one_core():
        with _worker(HERE, method, network) as here, _worker(method.release, method, network) as it:
            rates = method.in_turn(*map(here, CONTESTS), *map(it, rivals))
        theirs = dict(zip(rivals, rates[len(CONTESTS) :], strict=True))
        rows = [
            (work, spread(new), rival, spread(old), spread(ratios(new, old), "x"))
            for (work, rival), new in zip(CONTESTS.items(), rates, strict=False)
            for old in [theirs[rival]]
        ]
        print_table(("Here", "Steps or moves/s", "There", "Its rate", "Ratio"), rows)
        if not method.quick and os.name == "posix":
            new, old = _first_runs(HERE, method.release)
            print(f"\nA first `{' '.join(FIRST_RUN[2:5])}` takes {new:.1f} s against {old:.1f} s.")
            print(f"That is {new / old:.2f} times as long.")


def _variables(checkout: Path) -> dict[str, str]:
    return os.environ | {"PYTHONPATH": os.pathsep.join(map(str, (checkout, HERE / "benchmarks")))}


@contextmanager
def _worker(
    checkout: Path, method: Method, network: Path
) -> Iterator[Callable[[str], Callable[[], float]]]:
    """Gives, for a work's name, what measures it in that checkout."""
    command = [sys.executable, "-m", "speed.release"]
    with subprocess.Popen(
        [*command, method.clock.__name__, str(network), *["quick"] * method.quick],
        cwd=checkout,
        env=_variables(checkout),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:

        def measure(name: str) -> float:
            print(name, file=process.stdin, flush=True)
            return float(process.stdout.readline())

        yield lambda name: lambda: measure(name)


def _serve(clock: str, network: str, quick: str = "") -> None:
    """Answer each work's name with its rate."""
    if not Path(ours.wildsuit.__file__).resolve().is_relative_to(Path.cwd()):
        sys.exit(f"{Path.cwd()} is not a checkout of wildsuit")
    method, works = Method(bool(quick), getattr(time, clock)), {}
    for name in map(str.strip, sys.stdin):
        works[name] = works.get(name) or _work(name, method, network)
        print(method.rate(works[name]), flush=True)


def _work(name: str, method: Method, network: str) -> Work:
    if name.startswith("make_tables"):
        return ours.table_steps(name.split(", ")[1], TABLES, method.size(300))
    if name == "make_vec":
        return ours.vector_steps(ours.CRAZY_EIGHTS, TABLES, method.size(300))
    return ours.whole_games(method.size(4000), agent=network)


def _first_runs(*checkouts: Path) -> list[float]:
    with ExitStack() as stack:
        processes = []
        for checkout in checkouts:
            empty = {"NUMBA_CACHE_DIR": stack.enter_context(tempfile.TemporaryDirectory())}
            silent = dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL)
            command, variables = [sys.executable, *FIRST_RUN], _variables(checkout) | empty
            processes.append(subprocess.Popen(command, cwd=checkout, env=variables, **silent))
        return [_processor_seconds(process) for process in processes]


def _processor_seconds(process: subprocess.Popen[bytes]) -> float:
    before = os.times()
    if process.wait():
        raise RuntimeError(f"a first run ended with the status {process.returncode}")
    after = os.times()
    return sum(after[2:4]) - sum(before[2:4])  # Those of the children that have been waited for.


if __name__ == "__main__":
    _serve(*sys.argv[1:])
