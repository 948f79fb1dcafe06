"""Exact exploitability on the tiny game, as docs/exploitability.md reports it.

python -m benchmarks.exact [--only TEXT] [--steps N]
"""

import argparse
import tempfile
import time
from contextlib import redirect_stdout
from io import StringIO

import wildsuit
from wildsuit.agents.experiments.exploitability import best_response
from wildsuit.commands import main as command

GAME, SEED = "crazy-eights-tiny", 0
LEARNER = "learner"
AGENTS = [
    *("random", "simple", "heuristic", "trained", "trained:temperature=1", "expert"),
    *(LEARNER, f"{LEARNER}:temperature=1"),
]


def train(folder: str, steps: int) -> None:
    flags = f"--game {GAME} --opponent self --reward win --steps {steps} --seed {SEED}"
    start = time.process_time()
    with redirect_stdout(StringIO()):
        if status := command(["train", *flags.split(), "--out", folder]):
            raise SystemExit(status)
    print(f"wildsuit train {flags}: {time.process_time() - start:.0f} processor seconds")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="the agents whose names have this text")
    parser.add_argument("--steps", type=int, default=5_000_000, help="of the learner's training")
    args = parser.parse_args()
    names, rules = [name for name in AGENTS if args.only in name], wildsuit.make_rules(GAME)
    with tempfile.TemporaryDirectory() as folder:
        if any(name.startswith(LEARNER) for name in names):
            train(folder, args.steps)
        print("| Agent | Exploitability | Seat 0 | Seat 1 | Seconds |\n|---|--:|--:|--:|--:|")
        for name in names:
            start = time.process_time()
            found = best_response(name.replace(LEARNER, folder), rules, seed=SEED)
            cells = [name, f"{100 * found.exploitability:.2f}"]
            cells += [
                *(f"{each:.2%}" for each in found.by_seat),
                f"{time.process_time() - start:.0f}",
            ]
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
